"""The tables that the terminal and the page both show."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from lmapps.evaluation.results import NO_CLEAR_DIFFERENCE, Ranking, Results
from lmapps.metrics.bootstrap import Interval
from lmapps.metrics.differences import FEWEST_ITEMS
from lmapps.support.arrays import Flags

LEGEND = (
    "Intervals are 95%, from resampling the test items. Differences are paired, item by item, and"
    " widened to hold for all of a table's pairs at once. A difference is clear if its interval"
    " leaves out zero."
)
_BY_BYTES = (
    "A model of words also pays to spell out those that it lacks, but not for what its tokenizer"
    " drops, such as case or punctuation. That favours it over a transformer."
)
Cells = dict[str, str]
"""A row, by its columns' headings."""


class Table(NamedTuple):
    title: str
    caption: str
    heading: list[str]
    rows: list[list[str]]


def tables(results: Results, is_brief: bool) -> Iterator[Table]:
    """Brief tables give an interval only for their main figure."""
    for letter, ranking in results.by_perplexity.items():
        rows = [
            {
                "perplexity": _shown(model.perplexity, 1),
                "bits a token": _shown(model.cross_entropy, 2, is_brief),
                "unknown": _shown(model.unknown_rate, 1, is_brief, "%"),
            }
            for model in ranking.models
        ]
        title, caption = f"Perplexity, vocabulary {letter}", results.vocabularies[letter] + "."
        yield _ranked(title, caption, ranking, rows, lambda bits: f"{np.exp2(bits) - 1:+,.1%}")
    if by_bytes := results.by_bytes:
        rows = [
            {"bits a byte": _shown(model.bits_a_byte, 3), "vocabulary": model.vocabulary}
            for model in by_bytes.models
            if model.bits_a_byte
        ]
        yield _ranked("Bits a byte, all vocabularies", _BY_BYTES, by_bytes, rows, "{:+.3f}".format)
    for task in results.tasks:
        if task.name in results.by_task:
            ranking = results.by_task[task.name]
            rows = [
                {
                    figure.name: _shown(figure.interval, 2, is_brief and place > 0)
                    for place, figure in enumerate(model.figures[task.name])
                }
                for model in ranking.models
            ]
            yield _ranked(task.label, task.description, ranking, rows, "{:+,.2f}".format)


def correlation_table(results: Results) -> Table:
    labels = {task.name: task.label for task in results.tasks}
    rows = [
        [
            labels[each.task] + f", vocabulary {each.vocabulary}" * (len(results.vocabularies) > 1),
            *map(str, (each.better, each.worse, each.unclear)),
            "-" if np.isnan(each.spearman) else f"{each.spearman:+.2f}",
            each.reading,
        ]
        for each in results.correlations
    ]
    return Table(
        "Does lower perplexity do better?",
        "The pairs of models in which clearly lower perplexity goes with a clearly better or worse"
        " main figure, and the rank correlation between the two.",
        ["task", "better", "worse", "unclear", "correlation", "reading"],
        rows,
    )


def _ranked(
    title: str, caption: str, ranking: Ranking, rows: list[Cells], signed: Callable[[float], str]
) -> Table:
    """Put the comparisons after the main figure, and what never varies in the caption."""
    main, *others = dict.fromkeys(name for row in rows for name in row)
    if len(rows) > 1:
        shared = [name for name in others if len({row.get(name) for row in rows}) == 1]
        others = [name for name in others if name not in shared]
        if shared:
            facts = ", ".join(f"{name} {rows[0][name]}" for name in shared)
            caption += f" For every model: {facts}."
        if np.isinf(ranking.differences.margins).all():
            caption += f" Comparing models takes {FEWEST_ITEMS} or more test items."
        else:
            others = ["against the first", "clearly beats", *others]
            for place, row in enumerate(rows):
                row["against the first"] = _against_first(ranking, place, signed)
                row["clearly beats"] = _places(ranking.verdicts[place] > 0)
    width = len(str(len(rows)))
    body = [
        [f"{place:{width}}. {model.name}", *(row.get(name, "-") for name in (main, *others))]
        for place, (model, row) in enumerate(zip(ranking.models, rows, strict=True), 1)
    ]
    return Table(title, caption, ["model", main, *others], body)


def _against_first(ranking: Ranking, place: int, signed: Callable[[float], str]) -> str:
    interval = ranking.differences.interval(place, 0)
    if not place or not np.isfinite(interval.value):
        return "-"
    value, low, high = map(signed, interval)
    return f"{value if ranking.verdicts[place, 0] else NO_CLEAR_DIFFERENCE} ({low} to {high})"


def _places(is_chosen: Flags) -> str:
    """Number the chosen from 1, as in "2, 4-7"."""
    edges = np.flatnonzero(np.diff(is_chosen, prepend=False, append=False)).reshape(-1, 2)
    spans = (str(end) if end == start + 1 else f"{start + 1}-{end}" for start, end in edges)
    return ", ".join(spans) or "none"


def _shown(interval: Interval, digits: int, is_brief: bool = False, unit: str = "") -> str:
    if not np.isfinite(interval.value):
        return "infinite" if interval.value > 0 else "-"
    value, low, high = (f"{each:,.{digits}f}{unit}" for each in interval)
    return value if is_brief else f"{value} ({low} to {high})"
