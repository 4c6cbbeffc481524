"""Time training and scoring beside KenLM: python -m benchmarks.ngram_speed PROSE... --kenlm BIN"""

import random
import tempfile
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from itertools import starmap
from pathlib import Path

import click
import kenlm
import numpy as np

from benchmarks.support.timing import LMAPPS, best_seconds, heading, process, row
from lmapps import NgramModel, load
from lmapps.lm.smoothing import SMOOTHERS
from lmapps.text.splitting import split_corpus
from lmapps.text.tokenizers import SPLITTERS

SIZES = (1_000_000, 2_000_000, 10_000_000)
ORDER = 5


def sentences_of(prose: Sequence[Path]) -> tuple[list[str], list[str]]:
    """Return shuffled sentences to train on, and a twentieth to test on."""
    parts = split_corpus(prose, (95, 0, 0, 5), unit="sentence")
    # lmplz aborts on a literal marker.
    lines, test = (parts[name].replace("<", "‹").split("\n")[:-1] for name in ("train", "test"))
    for sentences in (lines, test):
        random.Random(0).shuffle(sentences)
    return lines, test


def lmplz_command(tools: Path, corpus: Path) -> tuple[str | Path, ...]:
    files = "--text", corpus, "--arpa", corpus.with_suffix(".arpa")
    return tools / "lmplz", "-o", str(ORDER), "-S", "2G", *files


def train_command(corpus: Path) -> tuple[str | Path, ...]:
    options = "--order", str(ORDER), "--tokenizer", "whitespace"
    return *LMAPPS, "train", corpus, "-o", corpus.with_suffix(".lm"), *options


def first_words(lines: list[str], words: int) -> list[str]:
    totals = np.cumsum([line.count(" ") + 1 for line in lines])
    if totals[-1] < words:
        raise click.ClickException(f"the corpus is too small for {words:,} words")
    return lines[: totals.searchsorted(words) + 1]


def train(corpus: Path, tokenizer: str = "whitespace", smoothing: str = "kneser-ney") -> Path:
    path = corpus.with_suffix(".lm")
    path.unlink(missing_ok=True)
    NgramModel.train(corpus, ORDER, smoothing, tokenizer=tokenizer).save(path)
    return path


def compare(work: str, theirs: float, ours: float, unit: str = "s", note: str = "") -> None:
    row(work, f"{theirs:.3g} {unit}", f"{ours:.3g} {unit}{note}", f"{theirs / ours:.2f}x")


def beside_kenlm(corpus: Path, test: list[str], tools: Path, whole_process: bool) -> None:
    arpa, binary, saved = (corpus.with_suffix(suffix) for suffix in (".arpa", ".bin", ".lm"))
    heading(f"{corpus.stem} words", "KenLM", "lmapps", "Ratio")
    theirs, _ = process(*lmplz_command(tools, corpus), repeats=2)
    if whole_process:
        ours, memory = process(*train_command(corpus))
        compare("Train, whole process", theirs, ours, note=f", {memory:.0f} MB")
    else:
        compare("Train, warm process", theirs, best_seconds(partial(train, corpus)))
    theirs, _ = process(tools / "build_binary", arpa, binary, repeats=2)
    compare("Read ARPA", theirs, best_seconds(partial(load, arpa), 2))
    compare("Model file", binary.stat().st_size / 1e6, saved.stat().st_size / 1e6, "MB")
    opening = (best_seconds(partial(kenlm.Model, str(binary))), best_seconds(partial(load, saved)))
    compare("Open", *(1000 * seconds for seconds in opening), "ms")

    scoring(kenlm.Model(str(binary)), saved, test)


def scoring(peer: kenlm.Model, saved: Path, test: list[str]) -> None:
    """Time the trie, with which a model starts, and then the index that much text brings."""
    model, unindexed = NgramModel.load(saved), NgramModel.load(saved)
    unindexed.table.index.is_awaited = False
    assert np.allclose([peer.score(line) for line in test], unindexed.score_batch(test), 1e-4, 1e-3)
    NgramModel.train("a b").build_index()  # loads the kernel
    seconds = best_seconds(model.build_index, 1)
    row("Build the index", "", f"{seconds:.3g} s, {model.table.index.size / 1e6:.0f} MB", "")
    assert np.array_equal(model.score_batch(test), unindexed.score_batch(test))

    def each(method: Callable[[str], object]) -> Callable[[], object]:
        return lambda: deque(map(method, test), maxlen=0)

    peer_words = each(lambda line: list(peer.full_scores(line)))
    per_token = 1e9 / sum(line.count(" ") + 2 for line in test)
    for name, theirs, ours in (
        ("`score_batch`", each(peer.score), partial(model.score_batch, test)),
        ("`score_batch` with no index", each(peer.score), partial(unindexed.score_batch, test)),
        ("`score`", each(peer.score), each(model.score)),
        ("`score` with no index", each(peer.score), each(unindexed.score)),
        ("`score_words`, beside `full_scores`", peer_words, each(model.score_words)),
        ("`perplexity`", each(peer.perplexity), each(model.perplexity)),
    ):
        times = (per_token * best_seconds(work, 5) for work in (theirs, ours))
        compare(f"{name}, a token", *times, unit="ns")

    ngrams = [words[:ORDER] for words in map(str.split, test) if len(words) >= ORDER]
    queries = [(words[-1], " ".join(words[:-1])) for words in ngrams]
    for name, method in (
        ("`log_prob`", model.log_prob),
        ("`log_prob` with no index", unindexed.log_prob),
        ("`probability`", model.probability),
    ):
        seconds = best_seconds(lambda method=method: deque(starmap(method, queries), maxlen=0), 5)
        row(f"{name}, a call", "", f"{1e6 * seconds / len(queries):.2f} µs", "")


def variants(corpus: Path, test: list[str]) -> None:
    heading(f"Tokenizer, {corpus.stem} words", "Train", "`score_batch`")
    for name in SPLITTERS:
        training = best_seconds(partial(train, corpus, name), 2)
        model = NgramModel.load(corpus.with_suffix(".lm"))
        model.build_index()
        seconds = best_seconds(partial(model.score_batch, test))
        row(name, f"{training:.2f} s", f"{1000 * seconds:.0f} ms")
    heading(f"Smoother, {corpus.stem} words", "Train")
    for name in SMOOTHERS:
        row(name, f"{best_seconds(partial(train, corpus, smoothing=name)):.2f} s")


def built_in(test: list[str]) -> None:
    model = NgramModel.english()
    contexts = [" ".join(line.split()[:4]) for line in test[:1000]]
    heading("Built-in model", "A word")
    seconds = best_seconds(lambda: list(map(model.predict, contexts)))
    row("`predict`", f"{1000 * seconds / len(contexts):.2f} ms")
    seconds = best_seconds(lambda: [model.log_prob("the", context) for context in contexts])
    row("`log_prob`, after raw text", f"{1e6 * seconds / len(contexts):.1f} µs")
    words = sum(len(model.generate(seed).split()) + 1 for seed in range(100))
    seconds = best_seconds(lambda: list(map(model.generate, range(100))))
    row("`generate`", f"{1000 * seconds / words:.2f} ms")


@click.command()
@click.argument("prose", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--kenlm", "tools", required=True, type=Path, help="Holds lmplz and build_binary.")
def main(prose: tuple[Path, ...], tools: Path) -> None:
    lines, test = sentences_of(prose)
    print(f"{len(test):,} test sentences of {np.mean([len(s.split()) for s in test]):.1f} words")
    with tempfile.TemporaryDirectory() as scratch:
        corpora = [Path(scratch, f"{size // 10**6}M.txt") for size in SIZES]
        for size, corpus in zip(SIZES, corpora, strict=True):
            corpus.write_text("\n".join(first_words(lines, size)) + "\n", encoding="utf-8")
            beside_kenlm(corpus, test, tools, whole_process=size == SIZES[-1])
        variants(corpora[1], test)
    built_in(test)


if __name__ == "__main__":
    main()
