"""Count word errors before and after reranking."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lmapps.apps.rerank.encoding.runs import Runs
from lmapps.apps.rerank.evidence import Evidence
from lmapps.metrics.bootstrap import Interval, ratio_interval
from lmapps.metrics.word_errors import word_errors
from lmapps.support.arrays import Floats, Ints


class Errors:
    """The errors of every hypothesis of a batch. A list without a reference has none."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        said = [each.reference for each in evidence.lists]
        self.has_reference = np.array([text is not None for text in said], np.bool_)
        references = Runs.of([text or "" for text in said], evidence.runs.memory).spoken_words()
        self.lengths, self._references = references.sizes, references.split()
        paired = [self._references[owner] for owner in evidence.owners.tolist()]
        is_counted = self.has_reference[evidence.owners]
        self.by_hypothesis = word_errors(paired, evidence.words) * is_counted

    def of_best(self, totals: Floats | Ints) -> Ints:
        """Return the errors of each list's highest total. An empty list misses every word."""
        errors, is_full = self.lengths.copy(), self.evidence.sizes > 0
        errors[is_full] = self.by_hypothesis[self.evidence.best(1.0 * totals)[is_full]]
        return errors

    def of_texts(self, texts: Sequence[str]) -> Ints:
        """Return the errors of any text for each list."""
        words = Runs.of(texts, self.evidence.runs.memory).spoken_words().split()
        return word_errors(self._references, words)

    def table(self, after: Ints) -> Ints:
        """Return, for each reference, its length and the errors before, after and at best."""
        before = self.of_best(self.evidence.scores)
        columns = self.lengths, before, after, self.of_best(-self.by_hypothesis)
        return np.column_stack(columns)[self.has_reference]


class Report(NamedTuple):
    """Word error rates in percent, and the percentage of the errors that reranking removed."""

    before: Interval
    after: Interval
    oracle: Interval
    removed: Interval

    @classmethod
    def of(cls, tables: Sequence[Ints]) -> Report:
        lengths, before, after, oracle = np.vstack(tables).T
        return cls(
            ratio_interval(before, lengths, 100),
            ratio_interval(after, lengths, 100),
            ratio_interval(oracle, lengths, 100),
            ratio_interval(before - after, before, 100),
        )

    def __str__(self) -> str:
        shown = {
            name: f"{each.value:.2f}% ({each.low:.2f} to {each.high:.2f})"
            for name, each in self._asdict().items()
        }
        removed = shown.pop("removed")
        rates = ", ".join(f"{name} {rate}" for name, rate in shown.items())
        return f"word error rate {rates}; errors removed {removed}"
