"""The tables that the terminal and the page both show."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lmapps.evaluation.results import Results
from lmapps.metrics.bootstrap import Interval


class Table(NamedTuple):
    title: str
    caption: str
    heading: list[str]
    rows: list[list[str]]


def tables(results: Results) -> Iterator[Table]:
    for letter, description in results.vocabularies.items():
        rows = [
            [
                model.name,
                _shown(model.perplexity, 1),
                _shown(model.cross_entropy, 2),
                _shown(model.unknown_rate, 1),
            ]
            for model in sorted(results.in_vocabulary(letter), key=lambda each: each.perplexity)
        ]
        heading = ["model", "perplexity", "cross-entropy, bits", "unknown, %"]
        yield Table(f"Perplexity, vocabulary {letter}", description, heading, rows)
    for task in results.tasks:
        figures = {m.name: m.figures[task.name] for m in results.models if task.name in m.figures}
        ranked = sorted(
            figures, key=lambda name: (main := figures[name][0]).interval.value * (1 - 2 * main[2])
        )
        heading = list(dict.fromkeys(figure.name for each in figures.values() for figure in each))
        rows = []
        for name in ranked:
            cells = {figure.name: _shown(figure.interval, 2) for figure in figures[name]}
            rows.append([name, *(cells.get(column, "-") for column in heading)])
        yield Table(task.label, task.description, ["model", *heading], rows)


def correlation_table(results: Results) -> Table:
    labels = {task.name: task.label for task in results.tasks}
    rows = [
        [
            f"{labels[each.task]}, {each.figure}",
            each.vocabulary,
            str(each.models),
            "-" if np.isnan(each.spearman) else f"{each.spearman:+.2f}",
            each.reading,
        ]
        for each in results.correlations
    ]
    return Table(
        "Does lower perplexity do better?",
        "Spearman's rank correlation between perplexity and each task's main figure.",
        ["task", "vocabulary", "models", "correlation", "reading"],
        rows,
    )


def _shown(interval: Interval, digits: int) -> str:
    if not np.isfinite(interval.value):
        return "infinite" if interval.value > 0 else "-"
    return "{} ({} to {})".format(*(f"{each:,.{digits}f}" for each in interval))
