"""Compare predictions with the true labels, and show the figures."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
from sklearn import metrics

from lmapps import console
from lmapps.support.arrays import Flags, Ints

_WIDEST_MATRIX = 25
_KEYS = "precision", "recall", "f1", "support"
_TITLES = {"macro_f1": "macro F1", "micro_f1": "micro F1"}


def show_classes(
    truth: list[str], predicted: list[str], is_answered: Flags | None, as_json: bool
) -> None:
    """With `is_answered`, all figures but the coverage are of the texts that it flags."""
    summary: dict[str, float | None] = {}
    sizes = {"texts": len(truth)}
    if is_answered is not None:
        summary["coverage"], sizes["answered"] = float(is_answered.mean()), int(is_answered.sum())
        truth, predicted = (list(compress(each, is_answered)) for each in (truth, predicted))
    names = sorted({*truth, *predicted})
    by_class = _by_class(truth, predicted, names, names) if truth else {}
    matrix = np.zeros((len(names), len(names)), int)
    np.add.at(matrix, (np.searchsorted(names, truth), np.searchsorted(names, predicted)), 1)
    summary["accuracy"] = float(matrix.trace() / len(truth)) if truth else None
    summary["macro_f1"] = _macro_f1(by_class)
    _show(summary, by_class, as_json, **sizes, labels=names, confusion_matrix=matrix.tolist())
    if truth and not as_json:
        console.show("")
        _show_confusions(names, matrix)


def show_label_sets(truth: list[set[str]], predicted: list[set[str]], as_json: bool) -> None:
    """The accuracy is the share of texts whose whole set of labels is right."""
    names = sorted(set().union(*truth, *predicted))
    by_class: dict[str, dict[str, float]] = {}
    for name in names:
        true, given = ([name in labels for labels in each] for each in (truth, predicted))
        by_class |= _by_class(true, given, [True], [name])
    pairs = list(zip(truth, predicted, strict=True))
    shared, total = sum(len(a & b) for a, b in pairs), sum(len(a) + len(b) for a, b in pairs)
    summary = {
        "accuracy": sum(a == b for a, b in pairs) / len(pairs),
        "micro_f1": 2 * shared / total if total else None,
        "macro_f1": _macro_f1(by_class),
    }
    _show(summary, by_class, as_json, texts=len(truth), labels=names)


def _by_class(
    truth: Sequence[Any], predicted: Sequence[Any], values: Sequence[Any], names: list[str]
) -> dict[str, dict[str, float]]:
    figures = metrics.precision_recall_fscore_support(
        truth, predicted, labels=values, average=None, zero_division=0
    )
    columns = *figures[:3], figures[3].astype(int)
    rows = zip(names, *(each.tolist() for each in columns), strict=True)
    return {name: dict(zip(_KEYS, row, strict=True)) for name, *row in rows}


def _macro_f1(by_class: dict[str, dict[str, float]]) -> float | None:
    return float(np.mean([each["f1"] for each in by_class.values()])) if by_class else None


def _show(
    summary: dict[str, float | None],
    by_class: dict[str, dict[str, float]],
    as_json: bool,
    **details: Any,
) -> None:
    if as_json:
        console.show_json({**summary, **details, "classes": by_class})
        return
    known = ((key, value) for key, value in summary.items() if value is not None)
    console.show(", ".join(f"{_TITLES.get(key, key)} {value:.1%}" for key, value in known))
    if by_class:
        console.show("")
        rows = ((name, *row.values()) for name, row in by_class.items())
        console.show_table([("class", *_KEYS), *rows])


def _show_confusions(names: list[str], matrix: Ints) -> None:
    if len(names) <= _WIDEST_MATRIX:
        rows = [
            (f"{number} {name}", *row)
            for number, (name, row) in enumerate(zip(names, matrix.tolist(), strict=True), 1)
        ]
        console.show_table([("true, predicted as", *range(1, len(names) + 1)), *rows])
    else:
        np.fill_diagonal(matrix, 0)
        worst = np.argsort(-matrix, None, "stable")[:_WIDEST_MATRIX].tolist()
        cells = (divmod(place, len(names)) for place in worst)
        confusions = [(names[a], names[b], int(matrix[a, b])) for a, b in cells if matrix[a, b]]
        console.show_table([("commonest confusions", "predicted as", "texts"), *confusions])
