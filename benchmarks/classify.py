"""Compare the classifier with each set's best peer: python -m benchmarks.classify CLASSIFY_DATA"""

import random
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import fasttext
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.support.timing import LMAPPS, heading, process, row
from lmapps import LanguageModelClassifier
from lmapps.metrics.calibration import calibration_error
from lmapps.text.files import TextFile


def svm(**options: object) -> object:
    return make_pipeline(TfidfVectorizer(sublinear_tf=True, **options), LinearSVC())


CHARACTER_SVM = "character SVM", lambda: svm(analyzer="char", ngram_range=(2, 5))
PEERS = {
    "20ng": ("word SVM", lambda: svm(ngram_range=(1, 2))),
    "banking77": CHARACTER_SVM,
    "langid": (
        "character naive Bayes",
        lambda: make_pipeline(
            CountVectorizer(analyzer="char", ngram_range=(1, 5)), MultinomialNB(alpha=0.01)
        ),
    ),
    "sst2": CHARACTER_SVM,
    "trec": CHARACTER_SVM,
}


class FastText:
    def fit(self, texts: list[str], labels: list[str]) -> "FastText":
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            lines = list(map("__label__{} {}\n".format, labels, self._lines(texts)))
            random.Random(0).shuffle(lines)  # it learns in file order, and some sets are sorted
            file.writelines(lines)
            file.flush()
            self.model = fasttext.train_supervised(file.name, verbose=0, thread=2)
        return self

    def predict(self, texts: list[str]) -> list[str]:
        return [
            labels[0].removeprefix("__label__")
            for labels in self.model.predict(self._lines(texts))[0]
        ]

    def _lines(self, texts: list[str]) -> list[str]:
        return [" ".join(text.lower().split()) for text in texts]


def read(folder: Path, name: str, part: str) -> tuple[list[str], list[str]]:
    records = [
        record for _, record in TextFile(next(folder.glob(f"{name}.{part}.jsonl*"))).records()
    ]
    return [each["text"] for each in records], [str(each["label"]) for each in records]


def measure(make: Callable, train: tuple, test: tuple) -> tuple[object, float, float, float]:
    """Return the model, its accuracy, and the times of fit plus predict and of predict."""
    start = time.perf_counter()
    model = make().fit(*train)
    fitted = time.perf_counter()
    predicted = model.predict(test[0])  # only once, since lmapps remembers the words that it splits
    end = time.perf_counter()
    return model, 100 * np.mean(np.array(predicted) == test[1]), end - start, end - fitted


def small_classes(count: int) -> str:
    """Return a table with three texts a class, each of two words of its own and three others."""
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghiklmnoprstu", k=6)) for _ in range(2 * count)]
    return "text,label\n" + "".join(
        " ".join(words[2 * n : 2 * n + 2] + rng.sample(words, 3)) + f",item{n}\n"
        for n in range(count)
        for _ in range(3)
    )


def main(folder: Path) -> None:
    warm_up = read(folder, "trec", "test")
    LanguageModelClassifier().fit(*warm_up).predict(warm_up[0])
    heading("Set", "Classifier", "Accuracy", "Fit and predict", "Predict", "Calibration error")
    for name, (peer, make) in PEERS.items():
        train, test = read(folder, name, "train"), read(folder, name, "test")
        _, accuracy, total, predicting = measure(make, train, test)
        row(name, peer, f"{accuracy:.1f}", f"{total:.2f} s", f"{predicting:.3f} s", "")
        _, *figures = measure(FastText, train, test)
        row("", "fastText", *map(str.format, ("{:.1f}", "{:.2f} s", "{:.3f} s"), figures), "")
        model, accuracy, ours, alone = measure(LanguageModelClassifier, train, test)
        times = f"{ours:.2f} s, {total / ours:.1f}x", f"{alone:.3f} s, {predicting / alone:.1f}x"
        gap = calibration_error(
            model.predict_proba(test[0]).max(1), model.predict(test[0]) == test[1]
        )
        row("", "**lmapps**", f"{accuracy:.1f}", *times, f"{gap:.1f}")
    print()
    with tempfile.TemporaryDirectory() as scratch:
        items = Path(scratch, "items.csv")
        items.write_text(small_classes(3000), encoding="utf-8")
        sets = {"20ng": next(folder.glob("20ng.train.*")), "3,000 small classes": items}
        for name, data in sets.items():
            seconds, memory = process(
                *LMAPPS, "classify", "train", data, "-o", Path(scratch, "c"), repeats=1
            )
            print(f"`lmapps classify train` on {name}: {seconds:.1f} s, {memory:.0f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
