"""What `evaluate` returns: the results, and the forms in which they are handed over."""

from itertools import combinations
from typing import Any

from lmapps.evaluation.results import ModelResult, Ranking, Results
lazy from lmapps.evaluation.page import page


class Report(Results):
    def as_html(self) -> str:
        return page(self)

    def as_json(self) -> dict[str, Any]:
        return {
            "title": self.title,
            "vocabularies": self.vocabularies,
            "tasks": [task._asdict() for task in self.tasks],
            "models": list(map(_model, self.models)),
            "differences": {
                "cross_entropy": {name: _pairs(each) for name, each in self.by_perplexity.items()},
                "bits_a_byte": _pairs(self.by_bytes) if self.by_bytes else [],
                "tasks": {name: _pairs(each) for name, each in self.by_task.items()},
            },
            "correlations": [
                {**each._asdict(), "reading": each.reading} for each in self.correlations
            ],
            "notes": self.notes,
        }


def _model(model: ModelResult) -> dict[str, Any]:
    facts = "name", "order", "training_words", "vocabulary"
    intervals = "cross_entropy", "perplexity", "unknown_rate"
    return {
        **{key: getattr(model, key) for key in facts},
        **{key: getattr(model, key)._asdict() for key in intervals},
        "bits_a_byte": model.bits_a_byte._asdict() if model.bits_a_byte else None,
        "tasks": {
            task: {figure.name: figure.interval._asdict() for figure in figures}
            for task, figures in model.figures.items()
        },
        "skipped": model.skipped,
    }


def _pairs(ranking: Ranking) -> list[dict[str, Any]]:
    """Each model less each one that ranks above it."""
    return [
        {
            "model": ranking.models[lower].name,
            "against": ranking.models[upper].name,
            **ranking.differences.interval(lower, upper)._asdict(),
            "is_clear": bool(ranking.verdicts[lower, upper]),
        }
        for upper, lower in combinations(range(len(ranking.models)), 2)
    ]
