"""Train a peer and print its labels: python -m benchmarks.peers.classifiers PEER TRAIN TEST"""

import gzip
import json
import random
import re
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any, Self

TUTORIAL = {"lr": 1.0, "epoch": 25, "dim": 50, "wordNgrams": 2, "bucket": 200_000}
"""The settings at which fastText's tutorial ends."""
VARIANTS = {
    "tutorial": {},
    "100 epochs": {"epoch": 100},
    "single words, 100 epochs": {"wordNgrams": 1, "epoch": 100},
    "subwords": {"minn": 2, "maxn": 5},
}
_TOKEN = re.compile(r"\w+|[^\w\s]")


def svm(analyzer: str, lengths: tuple[int, int]) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    features = TfidfVectorizer(analyzer=analyzer, ngram_range=lengths, sublinear_tf=True)
    return make_pipeline(features, LinearSVC(random_state=0))


def naive_bayes() -> Any:
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    features = CountVectorizer(analyzer="char", ngram_range=(1, 5))
    return make_pipeline(features, MultinomialNB(alpha=0.01))


class FastText:
    """As its tutorial advises, the text is lower-cased and its punctuation is set apart."""

    def __init__(self, **settings: object) -> None:
        self.settings = settings

    def fit(self, texts: list[str], labels: list[str]) -> Self:
        import fasttext

        lines = list(map("__label__{} {}\n".format, labels, map(self._line, texts), strict=True))
        random.Random(0).shuffle(lines)  # it learns in file order, and some sets are sorted
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            file.writelines(lines)
            file.flush()
            self.model = fasttext.train_supervised(file.name, verbose=0, thread=2, **self.settings)
        return self

    def predict(self, texts: list[str]) -> list[str]:
        labels, _ = self.model.predict(list(map(self._line, texts)))
        return [each[0].removeprefix("__label__") for each in labels]

    @staticmethod
    def _line(text: str) -> str:
        return " ".join(_TOKEN.findall(text.lower()))


PEERS = {
    "word SVM": partial(svm, "word", (1, 2)),
    "character SVM": partial(svm, "char", (2, 5)),
    "character naive Bayes": naive_bayes,
    **{
        f"fastText, {name}": partial(FastText, **TUTORIAL | each) for name, each in VARIANTS.items()
    },
}


def read(path: Path) -> tuple[list[str], list[str]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        records = list(map(json.loads, file))
    return [each["text"] for each in records], [str(each["label"]) for each in records]


if __name__ == "__main__":
    peer, train, test = sys.argv[1:]
    print(*PEERS[peer]().fit(*read(Path(train))).predict(read(Path(test))[0]), sep="\n")
