"""The reranker that users call."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Any

import numpy as np

from lmapps.apps.rerank.encoding.cache import Cache
from lmapps.apps.rerank.encoding.matching import Matcher, matcher_for
from lmapps.apps.rerank.encoding.runs import Memory
from lmapps.apps.rerank.errors import Errors
from lmapps.apps.rerank.evidence import Evidence
from lmapps.apps.rerank.lists import Fields, NBest, batches, checked_list, with_preceding
from lmapps.apps.rerank.phrases import Proposer, counted_phrases
from lmapps.apps.rerank.terms import parts_of, total_of
from lmapps.apps.rerank.voting import voted
from lmapps.apps.rerank.weights import Weights
from lmapps.lm.builtin import ENGLISH
from lmapps.lm.loading import load
from lmapps.lm.scorer import Scorer
from lmapps.lm.transformer.model import Transformer
from lmapps.support.arrays import Ints
from lmapps.support.errors import InputError
from lmapps.support.output import PathLike
from lmapps.support.threads import parallel_map
lazy from lmapps.apps.rerank.page import PageReader
lazy from lmapps.apps.rerank.tuning import Tuning, tune

Hypotheses = Iterable[str | tuple[str, float] | Mapping[str, Any]]
"""Texts in the recogniser's order, pairs of a text and its natural-log score, or such dicts."""


@dataclass(frozen=True)
class Hypothesis:
    """All scores are natural logarithms, and higher is better."""

    text: str
    score: float
    """The recogniser's, or what stands for its rank."""
    lm_score: float
    """The mean of `lm_scores`, which has one for each model."""
    total: float
    lm_scores: list[float]
    parts: dict[str, float]
    """The weighted terms that sum to `total`."""


class Ranking:
    """A batch of lists, ranked. With `vote`, a list's best text is voted on word by word."""

    def __init__(self, evidence: Evidence, weights: Weights, vote: bool = False) -> None:
        self.evidence, self.parts = evidence, parts_of(evidence, weights)
        self.weights, self._vote = weights, vote
        self.totals = total_of(self.parts)

    @cached_property
    def _order(self) -> Ints:
        return self.evidence.ranking(self.totals)

    def best_texts(self) -> list[str]:
        """Return each list's winner. An empty list has the empty text."""
        if self._vote:
            return self._voted_texts
        texts, winners = self.evidence.texts, self.evidence.best(self.totals).tolist()
        return [texts[at] if at >= 0 else "" for at in winners]

    @cached_property
    def _voted_texts(self) -> list[str]:
        evidence, order = self.evidence, self._order
        texts = [evidence.texts[at] for at in order.tolist()]
        # Votes do their own pooling, and the risk is a vote already.
        own = self.totals - self.parts.get("variants", 0) - self.parts.get("risk", 0)
        chances = evidence.posteriors(self.weights.sharpness * own)[order].tolist()
        return [
            voted(texts[first:end], chances[first:end]) for first, end in pairwise(evidence.edges)
        ]

    def error_table(self) -> Ints:
        """Return what a `Report` needs to know of the lists that have references."""
        errors = Errors(self.evidence)
        after = errors.of_texts(self._voted_texts) if self._vote else errors.of_best(self.totals)
        return errors.table(after)

    def records(self) -> Iterator[dict[str, Any]]:
        """Yield each list as it is shown in JSON, with the other fields that the input gave it."""
        evidence = self.evidence
        places = (self._order - evidence.edges[evidence.owners]).tolist()
        rows = self._rows()
        lists = zip(evidence.lists, self.best_texts(), pairwise(evidence.edges), strict=True)
        for given, best, (first, end) in lists:
            shown = rows[first:end]
            if any(details := given.hypothesis_fields):
                shown = [_beside(rows[at], details[places[at]]) for at in range(first, end)]
            yield _beside({"id": given.id, "best": best, "hypotheses": shown}, given.fields or {})

    def hypotheses(self) -> Iterator[list[Hypothesis]]:
        """Yield each list, best first."""
        ranked = [Hypothesis(**row) for row in self._rows()]
        return (ranked[first:end] for first, end in pairwise(self.evidence.edges))

    def _rows(self) -> list[dict[str, Any]]:
        """Return the fields of every `Hypothesis`, by list and then best first."""
        evidence, order = self.evidence, self._order
        lm_scores = evidence.lm_scores.T[order]
        parts = np.array(list(self.parts.values())).T[order].tolist()
        columns = {
            "text": [evidence.texts[at] for at in order.tolist()],
            "score": self.parts["recogniser"][order].tolist(),
            "lm_score": lm_scores.mean(axis=1).tolist(),
            "total": self.totals[order].tolist(),
            "lm_scores": lm_scores.tolist(),
            "parts": [dict(zip(self.parts, terms, strict=True)) for terms in parts],
        }
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


class Reranker:
    """Adds language models' opinions to a recogniser's.

    >>> Reranker().rerank([("eye eight uh jerry", -10.0), ("i ate a cherry", -10.5)])[0].text
    'i ate a cherry'

    `models` is a model, a path, or a list of them. `weights` may be the path that `--tune` wrote.
    """

    def __init__(
        self,
        models: Scorer | PathLike | Sequence[Scorer | PathLike] = ENGLISH,
        weights: Weights | PathLike | None = None,
    ) -> None:
        several = (
            models if isinstance(models, Sequence) and not isinstance(models, str) else [models]
        )
        if not several:
            raise InputError("reranking needs at least one model")
        self.models = [
            load(each) if isinstance(each, str | os.PathLike) else each for each in several
        ]
        self._matchers, self._memory = list(map(matcher_for, self.models)), Memory()
        self._proposer: Proposer | None = None
        if isinstance(weights, str | os.PathLike):
            weights = Weights.load(weights)
        self._default = Weights.default(
            [
                None if isinstance(each, Transformer) else len(each.vocabulary)
                for each in self.models
            ]
        )
        self.weights = weights or self._default
        lm = self.weights.lm
        if len(lm) != len(self.models):
            raise InputError(
                f"the weights are for {len(lm)} model(s), not {len(self.models)};"
                " name those that were tuned"
            )

    def __reduce__(self) -> tuple[Any, ...]:
        return Reranker, (self.models, self.weights)

    def rerank(self, hypotheses: Hypotheses) -> list[Hypothesis]:
        """Return one list's hypotheses, best first."""
        return next(self._alone(hypotheses, vote=False).hypotheses())

    def vote(self, hypotheses: Hypotheses) -> str:
        """Return the text that wins a vote on each word. It may be none of the hypotheses."""
        return self._alone(hypotheses, vote=True).best_texts()[0]

    def _alone(self, hypotheses: Hypotheses, vote: bool) -> Ranking:
        lists = self._extended([_as_list(hypotheses)], self.weights.phrases)
        return Ranking(self._evidence(list(lists)), self.weights, vote)

    def rankings(self, lists: Iterable[NBest], vote: bool = False) -> Iterator[Ranking]:
        """Rank any number of lists, a batch at a time. Neighbouring lists inform one another."""
        weights = self.weights
        lists = self._in_turn(lists) if weights.cache else lists
        batched = batches(self._extended(lists, weights.phrases))
        # Encoding and scoring mostly release the GIL, and take about as long as all the rest.
        gathered = parallel_map(self._evidence, batched, threads=1)
        if weights.cache:
            gathered = self._with_neighbours(gathered)
        return (Ranking(each, weights, vote) for each in gathered)

    def _in_turn(self, lists: Iterable[NBest]) -> Iterable[NBest]:
        has_transformer = any(isinstance(each, Transformer) for each in self.models)
        return with_preceding(lists) if has_transformer else lists

    def _extended(self, lists: Iterable[NBest], phrases: Mapping[str, int]) -> Iterable[NBest]:
        if not phrases:
            return lists
        if not self._proposer or self._proposer.counts is not phrases:
            self._proposer = Proposer(phrases)
        return map(self._proposer.extended, lists)

    def _with_neighbours(self, gathered: Iterable[Evidence]) -> Iterator[Evidence]:
        """The cache belongs to the first model of words."""
        for place, matcher in enumerate(self._matchers):
            if isinstance(matcher, Matcher) and matcher.model.tokenizer.name != "char":
                return _cached(gathered, Cache(matcher.unigrams), place)
        return iter(gathered)

    def _evidence(self, lists: Sequence[NBest]) -> Evidence:
        if self._memory.is_full:
            self._memory = Memory()
        return Evidence(lists, self._matchers, self._memory)

    def tune(self, lists: Iterable[NBest], phrases: Iterable[str] | None = None) -> Tuning:
        """Adopt the weights that make the fewest word errors on lists that have references.

        `phrases` are whole utterances, as often as they are said. If it helps, the weights then
        add the nearest to each list, so that the winner may be none of the recogniser's.
        """
        lists = list(self._in_turn(lists))
        counts = {} if phrases is None else counted_phrases(phrases)
        gathered = [self._evidence(lists)]
        if counts:
            gathered.append(self._evidence(list(self._extended(lists, counts))))
        gathered = [next(self._with_neighbours([each])) for each in gathered]
        tuning = tune(gathered, self._default, counts)
        self.weights = tuning.weights
        return tuning

    def read_page(self, hocr: str) -> list[str]:
        """Return the best text of each printed line, from hOCR made with `lstm_choice_mode=2`."""
        return next(self.read_pages([hocr]))

    def read_pages(self, pages: Iterable[str]) -> Iterator[list[str]]:
        """Like `read_page` for each, but adapt to the pages together."""
        if isinstance(pages, str):
            raise InputError("expected several pages; for one, use read_page")
        reader = self.page_reader
        return (each.lines() for each in reader.repaired(map(reader.scan, pages)))

    @cached_property
    def page_reader(self) -> PageReader:
        if len(self.models) > 1 or self.models[0].tokenizer.name == "char":
            raise InputError("hOCR takes one model of words; lmapps mix makes one from several")
        return PageReader(self.models[0])


def _cached(gathered: Iterable[Evidence], cache: Cache, model: int) -> Iterator[Evidence]:
    """Hold each batch back until its neighbours are known, and fill in its gains."""
    waiting: deque[Evidence] = deque()
    for evidence in chain(gathered, [None]):
        if evidence:
            waiting.append(evidence)
            cache.add(evidence.streams[model], evidence.edges)
        for gains in cache.gains(is_last=evidence is None):
            waiting[0].cache_gains = gains
            yield waiting.popleft()


def _beside(ours: Fields, given: Fields) -> dict[str, Any]:
    """Add the input's fields to ours. One whose name is taken gets the prefix `input_`."""
    merged = dict(ours)
    for name, value in given.items():
        while name in merged:
            name = f"input_{name}"
        merged[name] = value
    return merged


def _as_list(hypotheses: Hypotheses) -> NBest:
    try:
        if isinstance(hypotheses, str):
            raise TypeError
        pairs = [
            (each, None)
            if isinstance(each, str)
            else (each["text"], each.get("score"))
            if isinstance(each, Mapping)
            else each
            for each in hypotheses
        ]
        texts, scores = [text for text, _ in pairs], [score for _, score in pairs]
    except (TypeError, ValueError, KeyError) as error:
        raise InputError("give a list of texts, or of (text, score) pairs") from error
    return checked_list(None, texts, scores)
