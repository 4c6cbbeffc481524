"""What `classify predict` says of each record."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from lmapps.apps.classify.classifier import LABEL_FROM, LanguageModelClassifier
from lmapps.apps.classify.readers.columns import Example
from lmapps.lm.classes.table import MOST_SCORES
from lmapps.support.arrays import Floats

Result = dict[str, Any]

_BATCH = 4096
_REASONS = 5


def predictions(
    model: LanguageModelClassifier, found: Iterator[Example], explain: bool = False
) -> Iterator[tuple[Example, Result]]:
    """Yield a label, which is None for an abstention, or else a list of labels."""
    labels = model.classes_.tolist()
    size = min(_BATCH, MOST_SCORES // len(labels) + 1)
    decide = _label_sets if model.multilabel_ else _classes
    while batch := list(islice(found, size)):
        probabilities = model.predict_proba([example.text for example in batch])
        results = decide(labels, probabilities, model.threshold)
        for example, result in zip(batch, results, strict=True):
            if explain:
                result["reasons"] = _reasons(model, example.text, result)
            yield example, result


def _classes(labels: list[Any], probabilities: Floats, threshold: float | None) -> Iterator[Result]:
    bests, highest = probabilities.argmax(axis=1), probabilities.max(axis=1).tolist()
    for best, probability in zip(bests, highest, strict=True):
        label = None if probability < (threshold or 0) else labels[best]
        yield {"label": label, "probability": round(probability, 6)}


def _label_sets(
    labels: list[Any], probabilities: Floats, threshold: float | None
) -> Iterator[Result]:
    for row in probabilities:
        given = np.flatnonzero(row >= (LABEL_FROM if threshold is None else threshold))
        given = given[np.argsort(-row[given], kind="stable")]
        yield {
            "labels": [labels[at] for at in given],
            "probabilities": row[given].round(6).tolist(),
        }


def _reasons(model: LanguageModelClassifier, text: str, result: Result) -> list[Result]:
    if "labels" not in result:
        return [reason._asdict() for reason in model.explain(text, _REASONS)]
    return [
        {"label": label, **reason._asdict()}
        for label in result["labels"]
        for reason in model.explain(text, _REASONS, label)
    ]
