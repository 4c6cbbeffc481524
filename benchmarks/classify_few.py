"""Compare the classifiers on a few texts a class: python -m benchmarks.classify_few DATA"""

import random
from collections import defaultdict
from itertools import product
from pathlib import Path

import click
import numpy as np

from benchmarks.classify import RIVALS, Examples, parts
from benchmarks.peers.classifiers import PEERS, read
from benchmarks.support.timing import heading, row
from lmapps import LanguageModelClassifier
from lmapps.metrics.calibration import calibration_error

SIZES = (1, 5, 20)
SAMPLES = 10
SVMS = ("word SVM", "character SVM")
MOST_TEST_TEXTS, MOST_TEST_CHARACTERS = 1500, 1_000_000


def draw(examples: Examples, each: int, seed: int) -> tuple[Examples, Examples]:
    """Return a sample with `each` texts of every class, and the rest."""
    order = random.Random(seed).sample(range(len(examples[0])), len(examples[0]))
    by_class = defaultdict(list)
    for number in order:
        by_class[examples[1][number]].append(number)
    drawn = {number for numbers in by_class.values() for number in numbers[:each]}
    return (
        _chosen(examples, [number for number in order if number in drawn]),
        _chosen(examples, [number for number in order if number not in drawn]),
    )


def thinned(examples: Examples) -> Examples:
    """Return a fixed sample that is small enough to score many times."""
    texts = examples[0]
    count = min(len(texts) * MOST_TEST_CHARACTERS // sum(map(len, texts)), MOST_TEST_TEXTS)
    return _chosen(examples, random.Random(0).sample(range(len(texts)), min(count, len(texts))))


def _chosen(examples: Examples, numbers: list[int]) -> Examples:
    return [examples[0][n] for n in numbers], [examples[1][n] for n in numbers]


def figures(train: Examples, test: Examples) -> list[float]:
    """Return each SVM's accuracy, ours, and our calibration error."""
    models = [make().fit(*train) for make in (*map(PEERS.get, SVMS), LanguageModelClassifier)]
    rights = [model.predict(test[0]) == test[1] for model in models]
    error = calibration_error(models[-1].predict_proba(test[0]).max(axis=1), rights[-1])
    return [*(100 * each.mean() for each in rights), error]


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--samples", default=SAMPLES, help="How many samples to draw at each size.")
@click.option("--size", "sizes", default=SIZES, multiple=True, help="Texts a class.")
def main(folder: Path, samples: int, sizes: tuple[int, ...]) -> None:
    heading("Texts a class", "Set", *SVMS, "lmapps", "Calibration error", "Lead")
    data = {name: list(map(read, parts(folder, name))) for name in RIVALS}
    rows = defaultdict(list)
    for each, (name, (train, test)) in product(sizes, data.items()):
        scored = thinned(test)
        means = np.mean([figures(draw(train, each, seed)[0], scored) for seed in range(samples)], 0)
        rows[each].append([*means, means[2] - means[:2].max()])
        row(each, name, *map("{:.1f}".format, rows[each][-1]))
        if len(rows[each]) == len(data):
            row(each, "Mean", *map("{:.1f}".format, np.mean(rows[each], axis=0)))


if __name__ == "__main__":
    main()
