"""One text, and a million: python -m benchmarks.classify_speed CLASSIFY_DATA PROSE...

The million are runs of twelve words, none overlapping or repeated. They are cut from the training
posts of 20ng, labelled by newsgroup, and from the PROSE files, labelled by file. The test texts
come from every twentieth post, and every twentieth stretch of 50,000 characters of a file.
"""

import random
import resource
import time
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import click
import numpy as np

from benchmarks.classify import RIVALS, Examples, measure, parts
from benchmarks.peers.classifiers import PEERS, FastText, read
from benchmarks.support.timing import heading, row
from lmapps import LanguageModelClassifier

CALLS, ROUNDS = 100, 5
PEER_TEXTS, PEER_CHARACTERS = 1000, 200_000
"""For one text, the character SVM learns only this much, which saves minutes and favours it."""
WINDOW, STRETCH, TEST_EVERY = 12, 50_000, 20
WARM_UP = 1000
FAST_TEXT = partial(FastText, dim=24, wordNgrams=2, bucket=2_000_000)
ON_A_MILLION = {
    "lmapps": LanguageModelClassifier,
    "lmapps, `char_order=0`": partial(LanguageModelClassifier, char_order=0),
    "fastText, 2 epochs": partial(FAST_TEXT, epoch=2, lr=1.0),
    "fastText, 5 epochs": partial(FAST_TEXT, epoch=5, lr=0.5),
    "fastText, 10 epochs": partial(FAST_TEXT, epoch=10, lr=0.25, bucket=10_000_000),
}
"""fastText was no more accurate with 25 epochs, or with subwords."""


def windows(documents: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Return each distinct run of words, and its label."""
    return {
        " ".join(words[at : at + WINDOW]): label
        for text, label in documents
        for words in [text.split()]
        for at in range(0, len(words) - WINDOW + 1, WINDOW)
    }


def short_texts(folder: Path, prose: Iterable[Path], count: int) -> tuple[Examples, Examples]:
    documents = list(zip(*read(parts(folder, "20ng")[0]), strict=True))
    for path in prose:
        text = path.read_text(encoding="utf-8")
        documents += [(text[at : at + STRETCH], path.stem) for at in range(0, len(text), STRETCH)]
    test = windows(documents[::TEST_EVERY])
    del documents[::TEST_EVERY]
    train = windows(documents)
    texts = [text for text in train if text not in test]
    if len(texts) < count:
        raise click.ClickException(f"the prose gives only {len(texts):,} texts; name more files")
    texts = random.Random(0).sample(texts, count)
    return (texts, [train[text] for text in texts]), (list(test), list(test.values()))


def microseconds_a_call(model: object, texts: list[str]) -> float:
    start = time.process_time()
    for text in texts:
        model.predict([text])
    return 1e6 * (time.process_time() - start) / len(texts)


def one_text(folder: Path) -> None:
    """Give the median over rounds, each on texts that no model has met."""
    heading("One text", "word SVM", "character SVM", "lmapps", "Against the faster")
    for name in RIVALS:
        (texts, labels), (new, _) = map(read, parts(folder, name))
        count = min(PEER_TEXTS, len(texts) * PEER_CHARACTERS // sum(map(len, texts)))
        few = texts[:: len(texts) // count], labels[:: len(texts) // count]
        models = [
            PEERS["word SVM"]().fit(texts, labels),
            PEERS["character SVM"]().fit(*few),
            LanguageModelClassifier().fit(texts, labels),
        ]
        new = random.Random(0).sample(new, CALLS * ROUNDS)
        rounds = [[microseconds_a_call(m, new[at::ROUNDS]) for m in models] for at in range(ROUNDS)]
        *theirs, ours = np.median(rounds, axis=0)
        row(name, *(f"{each:.0f} µs" for each in (*theirs, ours)), f"{min(theirs) / ours:.1f}x")


def many_texts(train: Examples, test: Examples) -> None:
    """The process's peak memory, texts included, says something only of the first classifier."""
    heading(f"{len(train[0]):,} texts", "Accuracy", "Fit and predict", "CPU time", "Peak memory")
    for place, (name, make) in enumerate(ON_A_MILLION.items()):
        start = time.process_time()
        accuracy, seconds = measure(make, train, test)[1:3]
        busy, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        memory = "" if place else f"{peak / 1024:.0f} MB"
        row(name, f"{accuracy:.1f}", f"{seconds:.1f} s", f"{busy:.1f} s", memory)


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.argument("prose", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--texts", "count", default=1_000_000, help="How many short texts to fit.")
def main(folder: Path, prose: tuple[Path, ...], count: int) -> None:
    """Time one text through `predict` and, given some PROSE, a fit on very many."""
    if prose:
        train, test = short_texts(folder, prose, count)
        LanguageModelClassifier().fit(*(each[:WARM_UP] for each in train)).predict(test[0][:1])
        many_texts(train, test)
    one_text(folder)


if __name__ == "__main__":
    main()
