"""What an evaluation found, and which of its differences are clear."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
lazy from scipy.stats import spearmanr

from lmapps.metrics.bootstrap import Interval
from lmapps.metrics.differences import Differences
from lmapps.support.arrays import Ints
from lmapps.task import Figure

FEWEST_TO_RANK = 3
NO_CLEAR_DIFFERENCE = "no clear difference"


@dataclass
class ModelResult:
    name: str
    series: str
    family: str
    order: int | None
    """None for a transformer."""
    training_words: int | None
    """None for a ready model."""
    is_whole: bool
    """Whether it had all the training text."""
    vocabulary: str
    """A letter. Perplexities are comparable only between models that have the same one."""
    cross_entropy: Interval
    perplexity: Interval
    unknown_rate: Interval
    bits_a_byte: Interval | None
    """None if the model does not predict the words as written, but their stems, say."""
    figures: dict[str, list[Figure]] = field(default_factory=dict)
    """By task."""
    skipped: dict[str, str] = field(default_factory=dict)
    """Why a task has no figures."""


class TaskInfo(NamedTuple):
    name: str
    description: str
    is_generated: bool

    @property
    def label(self) -> str:
        return self.name + " (generated errors)" * self.is_generated


class Ranking:
    """Models in order of one figure, best first, with the differences between them."""

    def __init__(self, scored: list[tuple[ModelResult, Figure]]) -> None:
        self.figure, _, self.higher_is_better = scored[0][1]
        direction = 1 if self.higher_is_better else -1
        order = np.argsort([-direction * each.interval.value for _, each in scored], kind="stable")
        self.models = [scored[at][0] for at in order]
        self.differences = Differences.between([scored[at][1].interval for at in order])
        self.places = {model.name: place for place, model in enumerate(self.models)}
        self.verdicts = direction * self.differences.signs
        """1 where the row's model is clearly better than the column's, and -1 where it is worse."""

    def verdicts_among(self, models: list[ModelResult]) -> Ints:
        places = [self.places[model.name] for model in models]
        return self.verdicts[np.ix_(places, places)]


class Correlation(NamedTuple):
    """How a task's main figure goes with perplexity, in one vocabulary."""

    task: str
    figure: str
    higher_is_better: bool
    vocabulary: str
    models: int
    spearman: float
    """NaN if no pair of models differs clearly in both, for it would then rank noise."""
    better: int
    """Pairs in which the model with the clearly lower perplexity is clearly better at the task."""
    worse: int
    unclear: int
    """All the other pairs."""

    @property
    def reading(self) -> str:
        pairs, most = self.better + self.worse + self.unclear, max(self.better, self.worse)
        way = "better" if self.better > self.worse else "worse"
        if not most:
            return NO_CLEAR_DIFFERENCE
        if most > pairs / 2:
            often = "nearly always" if most >= 0.9 * pairs else "mostly"
            return f"lower perplexity is {often} {way}"
        if min(self.better, self.worse) >= most / 4:
            return "sometimes better, sometimes worse"
        return f"sometimes {way}; often {NO_CLEAR_DIFFERENCE}"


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

    @cached_property
    def by_perplexity(self) -> dict[str, Ranking]:
        """For each vocabulary. Its differences are in bits: logs of ratios of perplexities."""
        scored = [(m, Figure("cross-entropy", m.cross_entropy, False)) for m in self.models]
        return {
            letter: Ranking([(m, figure) for m, figure in scored if m.vocabulary == letter])
            for letter in self.vocabularies
        }

    @cached_property
    def by_bytes(self) -> Ranking | None:
        """Across the vocabularies, if there are several."""
        scored = [(m, Figure("bits", m.bits_a_byte, False)) for m in self.models if m.bits_a_byte]
        return Ranking(scored) if len({model.vocabulary for model, _ in scored}) > 1 else None

    @cached_property
    def by_task(self) -> dict[str, Ranking]:
        """For each task that suited any model."""
        return {
            name: Ranking(scored)
            for name, *_ in self.tasks
            if (scored := [(m, m.figures[name][0]) for m in self.models if name in m.figures])
        }

    @cached_property
    def correlations(self) -> list[Correlation]:
        found = []
        for task, ranking in self.by_task.items():
            for letter, by_perplexity in self.by_perplexity.items():
                models = [each for each in by_perplexity.models if task in each.figures]
                if len(models) < FEWEST_TO_RANK:
                    continue
                agreement = by_perplexity.verdicts_among(models) * ranking.verdicts_among(models)
                pairs = agreement[np.triu_indices(len(models), 1)].tolist()
                rho = _spearman(models, task) if any(pairs) else np.nan
                about = task, ranking.figure, ranking.higher_is_better, letter, len(models)
                found.append(Correlation(*about, rho, *map(pairs.count, (1, -1, 0))))
        return found


def _spearman(models: list[ModelResult], task: str) -> float:
    rows = [(model.perplexity.value, model.figures[task][0].interval.value) for model in models]
    return float(spearmanr(rows).statistic)
