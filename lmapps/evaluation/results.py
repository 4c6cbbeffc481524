"""What an evaluation found."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from lmapps.metrics.bootstrap import Interval
from lmapps.task import Figure

FEWEST_TO_RANK = 3


@dataclass
class ModelResult:
    name: str
    series: str
    family: str
    order: int
    training_words: int | None
    """None for a ready model."""
    is_whole: bool
    """Whether it had all the training text."""
    vocabulary: str
    """A letter. Perplexities are comparable only between models that have the same one."""
    cross_entropy: Interval
    perplexity: Interval
    unknown_rate: Interval
    figures: dict[str, list[Figure]] = field(default_factory=dict)
    """By task."""
    skipped: dict[str, str] = field(default_factory=dict)
    """Why a task has no figures."""

    def as_json(self) -> dict[str, Any]:
        return {
            **{
                key: getattr(self, key) for key in ("name", "order", "training_words", "vocabulary")
            },
            **{
                key: getattr(self, key)._asdict()
                for key in ("cross_entropy", "perplexity", "unknown_rate")
            },
            "tasks": {
                task: {figure.name: figure.interval._asdict() for figure in figures}
                for task, figures in self.figures.items()
            },
            "skipped": self.skipped,
        }


class TaskInfo(NamedTuple):
    name: str
    description: str
    is_generated: bool

    @property
    def label(self) -> str:
        return self.name + " (generated errors)" * self.is_generated


class Correlation(NamedTuple):
    """Spearman's coefficient between perplexity and a task's main figure, in one vocabulary."""

    task: str
    figure: str
    higher_is_better: bool
    vocabulary: str
    models: int
    spearman: float
    """NaN if either is the same for all the models."""

    @property
    def reading(self) -> str:
        agreement = -self.spearman if self.higher_is_better else self.spearman
        if np.isnan(agreement):
            return "no difference between the models"
        if abs(agreement) < 0.4:
            return "perplexity says little"
        often = "nearly always" if abs(agreement) >= 0.9 else "mostly"
        return f"lower perplexity is {often} {'better' if agreement > 0 else 'worse'}"


@dataclass
class Results:
    title: str
    tasks: list[TaskInfo]
    models: list[ModelResult]
    vocabularies: dict[str, str]
    """A description of each, by its letter."""
    notes: list[str]

    def in_vocabulary(self, letter: str) -> list[ModelResult]:
        return [model for model in self.models if model.vocabulary == letter]

    @property
    def correlations(self) -> list[Correlation]:
        found = []
        for task in self.tasks:
            for letter in self.vocabularies:
                models = [each for each in self.in_vocabulary(letter) if task.name in each.figures]
                if len(models) >= FEWEST_TO_RANK:
                    figures = [model.figures[task.name][0] for model in models]
                    rho = _spearman(
                        [model.perplexity.value for model in models],
                        [figure.interval.value for figure in figures],
                    )
                    name, _, is_higher = figures[0]
                    found.append(Correlation(task.name, name, is_higher, letter, len(models), rho))
        return found

    def as_json(self) -> dict[str, Any]:
        return {
            "title": self.title,
            "vocabularies": self.vocabularies,
            "tasks": [task._asdict() for task in self.tasks],
            "models": [model.as_json() for model in self.models],
            "correlations": [each._asdict() for each in self.correlations],
            "notes": self.notes,
        }

    def as_html(self) -> str:
        from lmapps.evaluation.page import page

        return page(self)


def _spearman(first: list[float], second: list[float]) -> float:
    from scipy.stats import spearmanr

    is_constant = min(len(set(first)), len(set(second))) == 1
    return np.nan if is_constant else float(spearmanr(first, second).statistic)
