"""Compare the classifier with its peers: python -m benchmarks.classify CLASSIFY_DATA"""

import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import click
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split

from benchmarks.peers.classifiers import PEERS, read
from benchmarks.support.timing import LMAPPS, heading, process, row
from lmapps import LanguageModelClassifier
from lmapps.metrics.calibration import calibration_error

RIVALS = {
    "20ng": ("word SVM", "fastText, single words, 100 epochs"),
    "banking77": ("character SVM", "fastText, subwords"),
    "langid": ("character naive Bayes", "fastText, subwords"),
    "sst2": ("character SVM", "fastText, tutorial"),
    "trec": ("character SVM", "fastText, tutorial"),
}
"""Each set's best peer, and the fastText that `--tune` chose."""
LONG_TEXT = 1000  # characters on average; fastText would take many minutes over their subwords

Examples = tuple[list[str], list[str]]


def parts(folder: Path, name: str) -> list[Path]:
    return [next(folder.glob(f"{name}.{part}.jsonl*")) for part in ("train", "test")]


def measure(make: Callable, train: Examples, test: Examples) -> tuple[object, float, float, float]:
    """Return the model, its accuracy, and the times of fit plus predict and of predict."""
    start = time.perf_counter()
    model = make().fit(*train)
    fitted = time.perf_counter()
    predicted = model.predict(test[0])  # only once, since lmapps remembers the words that it splits
    end = time.perf_counter()
    return model, 100 * accuracy_score(test[1], predicted), end - start, end - fitted


def tune(folder: Path) -> None:
    heading("Set", "Settings", "Accuracy on a fifth of the training part")
    for name in sorted(RIVALS, reverse=True):
        texts, labels = read(parts(folder, name)[0])
        split = train_test_split(texts, labels, test_size=0.2, random_state=0, stratify=labels)
        is_long = sum(map(len, texts)) > LONG_TEXT * len(texts)
        for peer, make in PEERS.items():
            if peer.startswith("fastText") and not (is_long and "subwords" in peer):
                row(name, peer, f"{measure(make, split[::2], split[1::2])[1]:.1f}")


def compare(folder: Path) -> None:
    warm_up = read(parts(folder, "trec")[1])
    for make in (LanguageModelClassifier, *(PEERS[peer] for peer in RIVALS["trec"])):
        measure(make, warm_up, warm_up)
    heading("Set", "Classifier", "Accuracy", "Fit and predict", "Predict", "Calibration error")
    for name, peers in RIVALS.items():
        train, test = map(read, parts(folder, name))
        for peer in (*peers, "lmapps"):
            make = PEERS.get(peer, LanguageModelClassifier)
            model, accuracy, total, predicting = measure(make, train, test)
            cells = [f"{accuracy:.1f}", f"{total:.2f} s", f"{predicting:.3f} s", ""]
            if peer == "lmapps":
                confidences = model.predict_proba(test[0]).max(axis=1)
                is_right = model.predict(test[0]) == test[1]
                cells[-1] = f"{calibration_error(confidences, is_right):.1f}"
            row(name, peer, *cells)


def small_classes(count: int) -> str:
    """Return a table with three texts a class, each of two words of its own and three others."""
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghiklmnoprstu", k=6)) for _ in range(2 * count)]
    return "text,label\n" + "".join(
        " ".join(words[2 * n : 2 * n + 2] + rng.sample(words, 3)) + f",item{n}\n"
        for n in range(count)
        for _ in range(3)
    )


def peak_memory(folder: Path) -> None:
    heading("`lmapps classify train`", "Whole process")
    with tempfile.TemporaryDirectory() as scratch:
        items = Path(scratch, "items.csv")
        items.write_text(small_classes(3000), encoding="utf-8")
        for name, data in {"20ng": parts(folder, "20ng")[0], "3,000 small classes": items}.items():
            command = *LMAPPS, "classify", "train", data, "-o", Path(scratch, "c")
            row(name, "{:.1f} s, {:.0f} MB".format(*process(*command, repeats=1)))


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--tune", "is_tuning", is_flag=True, help="Try fastText's settings instead.")
def main(folder: Path, is_tuning: bool) -> None:
    if is_tuning:
        tune(folder)
    else:
        compare(folder)
        peak_memory(folder)


if __name__ == "__main__":
    main()
