"""Measure a batch of hypotheses."""

from array import array
from collections.abc import Sequence
from functools import cached_property, reduce
from operator import iadd

import numpy as np

from lmapps.apps.rerank.encoding.matching import AnyMatcher, TransformerMatcher
from lmapps.apps.rerank.encoding.runs import Memory, Rows, Runs
from lmapps.apps.rerank.lists import NBest
from lmapps.lm.foreign import is_foreign, is_only_for_english
from lmapps.metrics.word_errors import Words, spoken_words, word_errors
from lmapps.support.arrays import (
    Flags,
    Floats,
    Ints,
    offsets,
    ranges,
    rank_in_runs,
    run_starts,
)
from lmapps.support.instructions import get
from lmapps.support.kernels import kernel
from lmapps.text.vocabulary import END, UNKNOWN

RIVALS = 20  # how many hypotheses, by total, the risk is taken over
# Hearing the same sounds as other words seldom shortens a text by more characters than this.
MOST_CHARACTERS_LOST = 10
RANK_DECAY = 1.5  # in a disagreement, the hypothesis of rank r counts r to the minus this


class Evidence:
    """Arrays with an entry for each hypothesis of all the lists. Scores are natural logs."""

    def __init__(
        self, lists: Sequence[NBest], matchers: Sequence[AnyMatcher], memory: Memory
    ) -> None:
        self.lists = lists
        self.texts = reduce(iadd, [each.texts for each in lists], list[str]())
        self.sizes = np.array([len(each.texts) for each in lists], np.int64)
        self.edges = offsets(self.sizes)
        self.owners: Ints = np.repeat(np.arange(len(lists)), self.sizes)
        scores = [each.scores or [0.0] * len(each.texts) for each in lists]
        self.scores = np.frombuffer(array("d", reduce(iadd, scores, list[float]())))
        self.is_unscored = np.array([each.scores is None for each in lists], np.bool_)[self.owners]
        self._listed = self.sizes - np.array([each.proposed for each in lists], np.int64)
        places, listed = rank_in_runs(self.owners), self._listed[self.owners]
        self.is_proposed: Flags = places >= listed
        self.log_ranks = np.log2(1 + np.minimum(places, listed)) * self.is_unscored
        self.cache_gains: Floats = np.zeros(len(self.texts))
        """Whoever knows the neighbouring lists fills these in."""

        self.characters: Ints = np.fromiter(map(len, self.texts), np.int64, len(self.texts))
        self.runs = Runs.of(self.texts, memory)
        self._matchers = matchers
        self.are_transformers = [isinstance(each, TransformerMatcher) for each in matchers]
        self.streams = [each.encode_lists(self.texts, self.runs, self.owners) for each in matchers]
        counts = np.array([_counts(*stream) for stream in self.streams])
        self.tokens, self.unknown = counts[:, 0], counts[:, 1]
        pairs = zip(matchers, self.streams, strict=True)
        log_probs = [matcher.scores(lists, stream) for matcher, stream in pairs]
        self.lm_scores: Floats = np.array(log_probs) * np.log(10)
        """Like `unknown` and `tokens`, this has a row for each model."""

    @cached_property
    def rarities(self) -> Floats:
        pairs = zip(self._matchers, self.streams, strict=True)
        return np.array([matcher.rarities(stream) for matcher, stream in pairs])

    @cached_property
    def is_counted(self) -> Flags:
        """For each model, whether the recogniser's score of each hypothesis already includes it."""
        outlines = [each.scored_by for each in self.lists]
        is_counted = np.zeros((len(self._matchers), len(self.texts)), np.bool_)
        for outline in filter(None, set(outlines)):
            models = [matcher.is_outlined_by(outline) for matcher in self._matchers]
            is_counted |= np.outer(
                models, np.array([outline == each for each in outlines])[self.owners]
            )
        return is_counted

    @cached_property
    def is_foreign(self) -> Flags:
        """For each model, whether most of a hypothesis's list is in a language that it lacks."""
        flags = np.zeros((len(self._matchers), len(self.texts)), np.bool_)
        for at, matcher in enumerate(self._matchers):
            if is_only_for_english(matcher.model):
                is_odd = is_foreign(self.unknown[at], self.tokens[at])
                odd = np.bincount(self.owners[is_odd], minlength=len(self.lists))
                flags[at] = (2 * odd > self.sizes)[self.owners]
        return flags

    @cached_property
    def words(self) -> list[Sequence[int]]:
        """Each hypothesis's words, without case or punctuation."""
        return self.runs.spoken_words().split()

    @cached_property
    def leaders(self) -> Ints:
        """For each hypothesis, the recogniser's own choice in its list."""
        return self.best(self.scores)[self.owners]

    @cached_property
    def is_cut_off(self) -> Flags:
        """Whether a hypothesis leaves out speech that its leader has, rather than rewording it."""
        words, leaders = self.tokens[0].astype(np.int64), self.leaders
        is_cut_off: Flags = (words < words[leaders]) & (
            (2 * words <= words[leaders])
            | (self.characters[leaders] - self.characters > MOST_CHARACTERS_LOST)
            | _begins_its_leader(*self.streams[0], words, leaders)
        )
        return is_cut_off

    def pooled_gains(self, scores: Floats) -> Floats:
        """Return what each score gains if the ways of writing its words pool their probability."""
        gains = np.zeros(len(self.texts))
        places, groups = self._variants()
        if len(places):
            order = _ordered(groups, scores[places])
            places, groups = places[order], groups[order]
            # A text that is given twice counts once, at its best.
            hashes = np.fromiter(map(hash, map(self.texts.__getitem__, places.tolist())), np.int64)
            texts = Rows.of_pairs(hashes.view(np.int32)).first_equal(groups)
            best = np.full(len(places), -np.inf)
            np.maximum.at(best, texts, scores[places])
            is_first = run_starts(groups)
            firsts = np.flatnonzero(is_first)
            pooled = np.logaddexp.reduceat(best, firsts) - np.maximum.reduceat(best, firsts)
            gains[places] = pooled[np.cumsum(is_first) - 1]
        return gains

    def _variants(self) -> tuple[Ints, Ints]:
        """Return the hypotheses that share their words within a list, and the group of each."""
        # A model of words gives them the same score, which rules out most others at little cost.
        alike = self.tokens[0] if self.are_transformers[0] else self.lm_scores[0]
        tied = _shared(Rows.of_pairs(alike.view(np.int32)).first_equal(self.owners))
        groups = self.runs.only(tied).spoken_words().first_equal(self.owners[tied])
        shared = _shared(groups)
        return tied[shared], groups[shared]

    def ranking(self, totals: Floats) -> Ints:
        """Order the hypotheses by list, and then best first. Ties keep the recogniser's order."""
        return _ordered(self.owners, -totals)

    def best(self, totals: Floats) -> Ints:
        """Return the hypothesis that `ranking` puts first in each list, or -1 if it is empty."""
        return _highest(totals, self.edges)

    def posteriors(self, log_odds: Floats) -> Floats:
        """Turn scores into probabilities that sum to 1 in each list."""
        return self.normalised(log_odds)[1]

    def normalised(self, log_odds: Floats) -> tuple[Floats, Floats]:
        """Return the log of each list's summed odds, and the posteriors."""
        best = np.append(log_odds, 0)[self.best(log_odds)]  # an empty list takes the 0
        odds: Floats = np.exp(log_odds - best[self.owners])
        sums = np.bincount(self.owners, odds, len(self.lists)).clip(1)
        return best + np.log(sums), odds / sums[self.owners]

    def risks(self, log_odds: Floats) -> Floats:
        """Return the word errors to expect of each hypothesis, if the likely ones may be right."""
        if self.sizes.max(initial=0) <= RIVALS:
            mine, rivals, distances = self._all_distances
        else:
            mine, rivals, distances = self._distances(self.ranking(log_odds))
        expected = np.bincount(mine, distances * self.posteriors(log_odds)[rivals], len(self.texts))
        return expected.astype(float)

    @cached_property
    def _all_distances(self) -> tuple[Ints, Ints, Ints]:
        return self._distances(np.arange(len(self.texts)))

    def _distances(self, ranking: Ints) -> tuple[Ints, Ints, Ints]:
        mine, rivals = self._pairs(ranking, self.sizes)
        return mine, rivals, _errors_between(self.words, mine, rivals)

    def _pairs(self, ranking: Ints, sizes: Ints) -> tuple[Ints, Ints]:
        """Pair each hypothesis with the best of the first `sizes` in its list."""
        counts = np.minimum(sizes, RIVALS)[self.owners]
        mine = np.repeat(np.arange(len(self.texts)), counts)
        return mine, ranking[ranges(self.edges[self.owners], counts)]

    @cached_property
    def disagreements(self) -> Floats:
        """The mean distance from the recogniser's hypotheses: a row in words and one in letters."""
        mine, rivals = self._pairs(self.ranking(self.scores), self._listed)
        shares = (1.0 + rank_in_runs(mine)) ** -RANK_DECAY
        shares /= np.bincount(mine, shares)[mine]
        letters = list(map(" ".join, spoken_words(self.texts)))
        return np.array(
            [
                np.bincount(mine, shares * _errors_between(texts, mine, rivals), len(self.texts))
                for texts in (self.words, letters)
            ]
        )


def _shared(groups: Ints) -> Ints:
    """Return the places of those that are not alone in their group."""
    return np.flatnonzero(np.bincount(groups)[groups] > 1)


def _errors_between(texts: Sequence[Words], mine: Ints, rivals: Ints) -> Ints:
    return word_errors(*([texts[at] for at in side.tolist()] for side in (rivals, mine)))


def _ordered(groups: Ints, values: Floats) -> Ints:
    """Complex numbers sort by one part and then the other, and far faster than `lexsort` does."""
    pairs = np.empty(len(groups), complex)
    pairs.real, pairs.imag = groups, values
    return pairs.argsort(kind="stable")


@kernel
def _highest(totals: Floats, edges: Ints) -> Ints:
    best = np.full(len(edges) - 1, -1)
    for row in range(len(best)):
        for at in range(edges[row], edges[row + 1]):
            if best[row] < 0 or totals[at] > totals[best[row]]:
                best[row] = at
    return best


@kernel
def _counts(ids: Ints, edges: Ints) -> Floats:
    """Count each sentence's tokens, and those that are unknown."""
    counts = np.empty((2, len(edges) - 1))
    for row in range(len(edges) - 1):
        tokens = unknown = 0
        for at in range(edges[row], edges[row + 1]):
            tokens += get(ids, at) > END
            unknown += get(ids, at) == UNKNOWN
        counts[0, row], counts[1, row] = tokens, unknown
    return counts


@kernel
def _begins_its_leader(ids: Ints, edges: Ints, words: Ints, leaders: Ints) -> Flags:
    begins = np.zeros(len(words), np.bool_)
    for row, leader in enumerate(leaders):
        if words[row] < words[leader]:
            shared = 0  # the START of each counts too
            while shared <= words[row] and ids[edges[row] + shared] == ids[edges[leader] + shared]:
                shared += 1
            begins[row] = shared > words[row]
    return begins
