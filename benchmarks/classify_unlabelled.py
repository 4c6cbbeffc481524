"""What unlabelled texts add to five a class: python -m benchmarks.classify_unlabelled DATA"""

from pathlib import Path

import click
import numpy as np

from benchmarks.classify import RIVALS, Examples, parts
from benchmarks.classify_few import draw, thinned
from benchmarks.peers.classifiers import read
from benchmarks.support.timing import heading, row
from lmapps import LanguageModelClassifier
from lmapps.metrics.calibration import calibration_error


def figures(few: Examples, rest: Examples, test: Examples) -> list[float]:
    classifier = LanguageModelClassifier().fit(*few)
    before = 100 * classifier.score(*test)
    is_right = classifier.add_unlabelled(rest[0]).predict(test[0]) == test[1]
    error = calibration_error(classifier.predict_proba(test[0]).max(axis=1), is_right)
    return [before, 100 * is_right.mean(), 100 * is_right.mean() - before, error]


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--samples", default=3, help="How many samples to draw.")
@click.option("--size", default=5, help="Labelled texts a class.")
def main(folder: Path, samples: int, size: int) -> None:
    heading("Set", "Accuracy", "With the rest unlabelled", "Gain", "Calibration error")
    rows = []
    for name in RIVALS:
        train, test = map(read, parts(folder, name))
        runs = [figures(*draw(train, size, seed), thinned(test)) for seed in range(samples)]
        rows.append(np.mean(runs, axis=0))
        row(name, *map("{:.1f}".format, rows[-1]))
    row("Mean", *map("{:.1f}".format, np.mean(rows, axis=0)))


if __name__ == "__main__":
    main()
