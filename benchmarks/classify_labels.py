"""Measure class weights and finding wrong labels: python -m benchmarks.classify_labels DATA"""

from pathlib import Path

import click
import numpy as np
from sklearn.metrics import recall_score

from benchmarks.classify import Examples, parts
from benchmarks.peers.classifiers import read
from benchmarks.support.timing import heading, row
from lmapps import LanguageModelClassifier

SETS = ("sst2", "trec", "banking77")
RARE_SHARE, FLIPPED_SHARE = 0.1, 0.05


def recalls(train: Examples, test: Examples) -> list[str]:
    """Make every other class rare. Return their mean recall and that of all, either way."""
    texts, labels = np.array(train[0], object), np.array(train[1])
    rare = np.unique(labels)[::2]
    is_kept = ~np.isin(labels, rare) | (np.random.default_rng(0).random(len(texts)) < RARE_SHARE)
    models = (LanguageModelClassifier(class_weight=each) for each in (None, "balanced"))
    answers = [model.fit(texts[is_kept], labels[is_kept]).predict(test[0]) for model in models]
    return [
        " to ".join(
            f"{100 * recall_score(test[1], each, labels=classes, average='macro'):.0f}"
            for each in answers
        )
        for classes in (rare, None)
    ]


def flips_found(texts: list[str], labels: list[str]) -> list[str]:
    """Return the precision and recall on flipped labels, and the share listed with none flipped."""
    classes, numbers = np.unique(labels, return_inverse=True)
    random, find = np.random.default_rng(0), LanguageModelClassifier().find_mislabelled
    is_flipped = random.random(len(texts)) < FLIPPED_SHARE
    flipped = (numbers + is_flipped * random.integers(1, len(classes), len(texts))) % len(classes)
    hits = is_flipped[[each.row for each in find(texts, flipped)]]
    shares = hits.mean(), hits.sum() / is_flipped.sum(), len(find(texts, numbers)) / len(texts)
    return [f"{100 * share:.0f}" for share in shares]


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
def main(folder: Path) -> None:
    flips = "Precision on changed labels", "Recall of them", "Rows listed with none changed"
    heading("Set", "Rare classes' recall", "Mean recall", *flips)
    for name in SETS:
        train, test = map(read, parts(folder, name))
        row(name, *recalls(train, test), *flips_found(*train))


if __name__ == "__main__":
    main()
