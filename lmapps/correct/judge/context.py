"""Ask the language model how well each candidate fits between its neighbours."""

from typing import NamedTuple

import numpy as np

from lmapps.correct.passage import Passage
from lmapps.correct.propose.candidates import Candidates
from lmapps.correct.propose.language import Language
from lmapps.correct.propose.lexicon import ZIPF_STEP, Lexicon
from lmapps.decode.lattice import Arcs, best_paths, sequence_scores
from lmapps.lm.scorer import LOG_PROB_FLOOR
from lmapps.support.arrays import Floats, Ints, ranges
from lmapps.text.vocabulary import END, NO_WORD, START, UNKNOWN
from lmapps.text.words import NUMBER

UNSEEN_LOG_PROB = -9.5  # of a string that no corpus had
_LONGEST_CLUSTER = 24


class Fit(NamedTuple):
    """log10 probabilities of some words after their left context, and of the words that follow."""

    own: Floats
    following: Floats

    @property
    def total(self) -> Floats:
        return self.own + self.following

    def of(self, chosen: Ints) -> Fit:
        return Fit(self.own[chosen], self.following[chosen])


class Context:
    """A passage as the model's stream of ids. A word's *place* is its index in that stream."""

    def __init__(self, language: Language, passage: Passage, words: Ints) -> None:
        self.language, self.model = language, language.model
        self.reach = self.model.order - 1
        self.unknown_log_prob = sequence_scores(self.model, np.array([[UNKNOWN]]))[0, 0]
        self.places = np.arange(len(passage)) + 2 * passage.sentences + 1 + self.reach
        self.ids = np.full(self.places[-1] + 3 + self.reach, NO_WORD, np.int32)
        firsts = self.places[passage.opens_sentence]
        self.ids[firsts - 1] = START
        if self.model.sentence_markers:
            self.ids[np.append(firsts[1:] - 2, self.places[-1] + 1)] = END
        self.ids[self.places] = language.model_ids[words]
        self.ids[self.places[passage.is_number]] = self.model.vocabulary.ids([NUMBER], UNKNOWN)
        self.extras = np.zeros(len(self.ids))
        self.extras[self.places] = self._extras(words) * ~passage.is_number
        scores = np.maximum(self.model.stream_log_probs(self.ids), LOG_PROB_FLOOR)
        self._scores_before = np.append(0, np.cumsum(scores + self.extras))
        self._extras_before = np.append(0, np.cumsum(self.extras))
        # What each place shows to a word on its right, and to a word on its left.
        self.seen_from_right = self.seen_from_left = self.ids

    def sentence_scores(self, passage: Passage) -> Floats:
        starts = self.places[passage.opens_sentence] - 1
        scores: Floats = np.diff(self._scores_before[np.append(starts, -1)])
        return scores

    def typed_fit(self, candidates: Candidates) -> Fit:
        """Score the words as typed, between their neighbours as typed."""
        starts = self.places[candidates.positions]
        ends = starts + candidates.spans
        scores, extras, beyond = self._scores_before, self._extras_before, ends + self.reach
        return Fit(
            scores[ends] - scores[starts],
            scores[beyond] - scores[ends] - extras[beyond] + extras[ends],
        )

    def fit(self, candidates: Candidates) -> Fit:
        return self._fit(candidates, self._model_words(candidates), self._extras_of(candidates))

    def typed_fit_as_settled(self, candidates: Candidates) -> Fit:
        places = self.places[candidates.positions, None] + np.arange(2)
        is_used = np.arange(2) < candidates.spans[:, None]
        extras = (self.extras[places] * is_used).sum(axis=1)
        return self._fit(candidates, np.where(is_used, self.ids[places], NO_WORD), extras)

    def settle(self, candidates: Candidates, costs: Floats) -> Ints:
        """Choose among neighbouring candidates together, and return those that were chosen."""
        starts = self.places[candidates.positions]
        ends = starts + candidates.spans
        horizon = np.maximum.accumulate(ends + self.reach)
        opens = np.append(True, starts[1:] > horizon[:-1])
        firsts, lasts = starts[opens], horizon[np.append(opens[1:], True)]
        firsts, lasts = _shortened(firsts, lasts)
        kept = ranges(firsts, lasts - firsts)
        fits = ends <= lasts[firsts.searchsorted(starts, "right") - 1]
        usable = np.flatnonzero(fits & np.isin(starts, kept))
        as_typed = np.column_stack([self.ids[kept], np.full(len(kept), NO_WORD, np.int32)])
        words = self._model_words(candidates)
        arcs = Arcs(
            np.append(starts[usable], kept),
            np.append(ends[usable], kept + 1),
            np.vstack([words[usable], as_typed]),
            np.append((self._extras_of(candidates) - costs)[usable], self.extras[kept]),
        )
        contexts = self.ids[firsts[:, None] + np.arange(-self.reach, 0)]
        path = best_paths(self.model, arcs, firsts, lasts, contexts, beam=4)
        chosen: Ints = usable[path[path < len(usable)]]
        return chosen

    def assume(self, guesses: Candidates) -> None:
        """Let later fits see these readings in place of their typed neighbours."""
        starts = self.places[guesses.positions]
        self.seen_from_right, self.seen_from_left = as_seen(
            self.ids, starts, starts + guesses.spans, self._model_words(guesses)
        )

    def _fit(self, candidates: Candidates, words: Ints, extras: Floats) -> Fit:
        reach, starts = self.reach, self.places[candidates.positions]
        ends = starts + candidates.spans
        is_pair = words[:, 1] != NO_WORD
        # A single word shifts its window one column to the right, so that every window ends alike.
        windows = np.empty((len(starts), 2 * reach + 2), np.int32)
        windows[:, 0] = NO_WORD
        for step in range(reach):
            windows[:, 1 + step] = self.seen_from_right.take(starts + (step - reach))
            windows[:, reach + 2 + step] = self.seen_from_left.take(ends + step)
        windows[:, reach + 1] = words[:, 0]
        pairs = np.flatnonzero(is_pair)
        windows[pairs, : reach + 1] = windows[pairs, 1 : reach + 2]
        windows[pairs, reach + 1] = words[pairs, 1]
        scores = sequence_scores(self.model, windows)
        own = scores[:, reach + 1] + np.where(is_pair, scores[:, reach], 0) + extras
        return Fit(own, scores[:, reach + 2 :].sum(axis=1))

    def _model_words(self, candidates: Candidates) -> Ints:
        words = candidates.words
        return np.where(words == NO_WORD, np.int32(NO_WORD), self.language.model_ids[words])

    def _extras_of(self, candidates: Candidates) -> Floats:
        totals: Floats = self._extras(candidates.words).sum(axis=1)
        return totals

    def _extras(self, words: Ints) -> Floats:
        """Give a word that the model lacks its own frequency in place of that of `<unk>`."""
        is_lacking = (self.language.model_ids[words] == UNKNOWN) & (words != NO_WORD)
        log_probs = log_frequencies(self.language.lexicon, words)
        return np.where(is_lacking, log_probs - self.unknown_log_prob, 0)


def log_frequencies(lexicon: Lexicon, words: Ints) -> Floats:
    """Return each word's log10 probability in text of any kind."""
    steps = lexicon.frequencies[words]
    return np.where(steps > 0, ZIPF_STEP * steps - 9, UNSEEN_LOG_PROB)


def as_seen(ids: Ints, starts: Ints, ends: Ints, words: Ints) -> tuple[Ints, Ints]:
    """Return `ids` with stretches replaced, as they look from the right and from the left."""
    from_right, from_left = ids.copy(), ids.copy()
    last_words = np.where(words[:, 1] == NO_WORD, words[:, 0], words[:, 1])
    from_right[starts], from_right[ends - 1] = words[:, 0], last_words
    from_left[ends - 1], from_left[starts] = last_words, words[:, 0]
    return from_right, from_left


def _shortened(firsts: Ints, lasts: Ints) -> tuple[Ints, Ints]:
    """Cut long lattices, since the search takes as many steps as the longest has."""
    pieces = (lasts - firsts) // _LONGEST_CLUSTER + 1
    starts = np.repeat(firsts, pieces) + _LONGEST_CLUSTER * ranges(0 * pieces, pieces)
    return starts, np.minimum(starts + _LONGEST_CLUSTER - 1, np.repeat(lasts, pieces))
