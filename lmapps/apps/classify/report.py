"""Show predictions and evaluations."""

import csv
import re
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import metrics

from lmapps import console
from lmapps.apps.classify.readers.columns import Example
from lmapps.apps.classify.readers.labels import label_name
from lmapps.support.errors import InputError

_WIDEST_MATRIX = 25
_FORMULA = re.compile(r"\s*[=+\-@]")
_NUMBER = re.compile(r"\s*[-+]?[\d.,]+(?:[eE][-+]?\d+)?%?\s*")


def _reasons(result: dict[str, Any]) -> str:
    return ", ".join(f"{each['ngram']!r} {each['weight']:+.2f}" for each in result["reasons"])


def show_record(example: Example, result: dict[str, Any]) -> None:
    console.show_json(result)


def show_label(example: Example, result: dict[str, Any]) -> None:
    label = " ".join(label_name(result["label"]).splitlines())
    detail = f"\t{result['probability']:.2f}\t{_reasons(result)}" if "reasons" in result else ""
    console.show(label + detail)


def csv_writer() -> Callable[[Example, dict[str, Any]], None]:
    writer, names = csv.writer(sys.stdout, lineterminator="\n"), list[str]()

    def write(example: Example, result: dict[str, Any]) -> None:
        result = result | {"reasons": _reasons(result)} if "reasons" in result else result
        own = [name for name, _ in example.fields]
        if not names:
            names.extend(own)
            taken = {name.strip().casefold() for name in own}
            added = [f"predicted_{name}" if name in taken else name for name in result]
            writer.writerow(map(_cell, own + added))
        values = [value for _, value in example.fields]
        if own != names:
            if extra := set(own) - set(names):
                raise InputError(f"{min(extra)!r} is not in the first record; use --format json")
            values = list(map(dict(example.fields).get, names))
        writer.writerow(map(_cell, [*values, *result.values()]))

    return write


def _cell(value: Any) -> str:
    """Keep a spreadsheet from running a text as a formula."""
    text = "" if value is None else label_name(value)
    text = "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
    return console.visible(text) if sys.stdout.isatty() else text


def show_evaluation(truth: list[str], predicted: list[str], as_json: bool) -> None:
    names = sorted({*truth, *predicted})
    figures = metrics.precision_recall_fscore_support(
        truth, predicted, labels=names, average=None, zero_division=0
    )
    keys = "precision", "recall", "f1", "support"
    by_class = {
        name: dict(zip(keys, row, strict=True))
        for name, *row in zip(names, *(each.tolist() for each in figures), strict=True)
    }
    matrix = np.zeros((len(names), len(names)), int)
    np.add.at(matrix, (np.searchsorted(names, truth), np.searchsorted(names, predicted)), 1)
    summary = {"accuracy": float(matrix.trace() / len(truth)), "macro_f1": float(figures[2].mean())}
    if as_json:
        details = {"classes": by_class, "labels": names, "confusion_matrix": matrix.tolist()}
        console.show_json({**summary, "texts": len(truth), **details})
        return
    console.show("accuracy {accuracy:.1%}, macro F1 {macro_f1:.1%}\n".format(**summary))
    console.show_table(
        [("class", *keys), *((name, *row.values()) for name, row in by_class.items())]
    )
    console.show("")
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
