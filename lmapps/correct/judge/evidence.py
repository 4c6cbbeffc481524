"""What the project's own usage says about each candidate. The place itself is left out."""

from typing import NamedTuple

import numpy as np

from lmapps.correct.judge.context import Fit, log_frequencies
from lmapps.correct.judge.features import Features, lead
from lmapps.correct.judge.shortlist import Shortlist
from lmapps.correct.judge.usage import ORDER, Usage
from lmapps.correct.propose.language import Language
from lmapps.correct.propose.lexicon import Partner, Trait
from lmapps.correct.propose.misspellings import are_known
from lmapps.support.arrays import Flags, Floats, Ints, exp10
from lmapps.text.vocabulary import END, NO_WORD, SPECIAL_WORDS, START, UNKNOWN

TERM_SETTINGS = 3  # a word in this many settings, or used as often in code, is a term
SURE_SETTINGS = 12  # and one in this many is never questioned
PERSONAL_SETTINGS = 30  # what a word of the user's own list counts as
_HABITUAL_USES = 3
_SHORTEST_TERM = 4
_SHORTEST_MISSPELLING = 5  # the shorter ones on the list are often abbreviations
_LOWEST_TERM_ZIPF = 1.5  # it rises with the term's uses

_CARELESS_MISSPELT_SHARE = 5e-3  # a project with more known misspellings can vouch for no word
_LENIENCE = 500  # words that are taken as right, so that one typo does not brand a short text

_REACH = ORDER - 1
_PRIOR_WORDS, _PRIOR_PER_SUCCESSOR = 20_000, 3  # how far each order leans on the one below
_PROJECT_SHARE = 0.3


class _Reading(NamedTuple):
    """The project's counts and scores for one or two words between their neighbours."""

    uses: Ints
    in_code: Ints
    with_left: Ints
    with_right: Ints
    in_trigrams: Ints
    fit: Fit


class Evidence:
    def __init__(self, language: Language, usage: Usage) -> None:
        self.usage = usage
        self.language = language.with_terms(self._vouch(language))
        words = self.language.lexicon.vocabulary.ids_of(usage.vocabulary, missing=UNKNOWN)
        self._by_word = np.argsort(words, kind="stable")
        self._words = words[self._by_word]

    def _vouch(self, language: Language) -> dict[str, float]:
        """Flag the words that are sure and those that are discredited. Return the terms."""
        usage, lexicon = self.usage, language.lexicon
        words = lexicon.vocabulary.ids_of(usage.vocabulary, missing=UNKNOWN)
        traits, uses = lexicon.traits[words], np.maximum(usage.settings, usage.in_code)
        is_odd = (traits & Trait.TARGET == 0) & (uses > 0)
        is_odd[: len(SPECIAL_WORDS)] = False
        odd = np.flatnonzero(is_odd)
        spelled = [usage.vocabulary[word] for word in odd.tolist()]
        lengths = np.array(list(map(len, spelled)), np.int64)

        # A known misspelling gains nothing by recurring.
        is_misspelt = (traits[odd] & (Trait.LISTED | Trait.PERSONAL) == 0) & language.is_english
        is_misspelt[is_misspelt] = are_known([spelled[at] for at in np.flatnonzero(is_misspelt)])
        self.is_discredited = np.zeros(len(words), np.bool_)
        self.is_discredited[odd] = is_misspelt & (lengths >= _SHORTEST_MISSPELLING)
        misspelt = usage.settings[odd[is_misspelt]].sum() / (usage.length + _LENIENCE)
        self.is_sure: Flags = (traits & Trait.LISTED == 0) & (usage.settings >= SURE_SETTINGS)
        self.is_sure &= misspelt < _CARELESS_MISSPELT_SHARE
        self.is_sure[odd[is_misspelt]] = False

        is_term = ~is_misspelt & (uses[odd] >= TERM_SETTINGS) & (lengths >= _SHORTEST_TERM)
        return {
            spelled[at]: _LOWEST_TERM_ZIPF + np.log10(uses[odd[at]])
            for at in np.flatnonzero(is_term).tolist()
        }

    def features(self, shortlist: Shortlist, general: Features) -> Features:
        passage, candidates = shortlist.passage, shortlist.candidates
        lexicon, own_ids = self.language.lexicon, passage.ids_in(self.usage.vocabulary)
        # Each word has an id in the project and one in the lexicon. Sentences stand well apart.
        places = np.arange(len(passage)) + 2 * _REACH * passage.sentences + _REACH
        stream = np.full((places[-1] + _REACH + 2, 2), NO_WORD, np.int32)
        stream[places[passage.opens_sentence] - 1] = START
        stream[places[np.append(passage.opens_sentence[1:], True)] + 1] = END
        stream[places] = np.column_stack([own_ids, shortlist.words])

        starts = places[candidates.positions, None]
        left = stream[starts + np.arange(-_REACH, 0)]
        right = stream[starts + candidates.spans[:, None] + np.arange(_REACH)]
        as_typed = stream[starts + np.arange(2)]
        as_typed[candidates.spans == 1, 1] = NO_WORD
        as_meant = np.dstack([self._ids_of(candidates.words), candidates.words])
        typed = self._reading(left, as_typed, right, is_counted=True)
        meant = self._reading(left, as_meant, right, is_counted=False)

        trust = ~self.is_discredited[as_typed[:, 0, 0]]
        # A writer who confuses two words does so again, so it takes several uses to vouch for one.
        is_confusion = candidates.partner_kinds == Partner.OFTEN_CONFUSED
        trust &= ~is_confusion | (typed.uses >= _HABITUAL_USES)
        typed_uses = typed.uses * trust
        is_personal = lexicon.traits[candidates.words[:, 0]] & Trait.PERSONAL > 0
        meant_uses = meant.uses + PERSONAL_SETTINGS * is_personal
        use_ratio = np.log10((meant_uses + 0.5) / (typed_uses + 0.5))
        gain = np.where(trust, meant.fit.total - typed.fit.total, general["gain"])
        mixed = _mixed(shortlist.fit, meant.fit) - _mixed(shortlist.typed_fit, typed.fit)
        odds = np.where(trust, mixed, general["gain"]) - candidates.costs
        return {
            "project_length": np.full(len(odds), min(self.usage.length, 30_000)),
            "typed_keyness": self._keyness(typed_uses, general["typed_zipf"]),
            "meant_keyness": self._keyness(meant_uses, general["zipf"]),
            "typed_uses": typed_uses,
            "meant_uses": meant_uses,
            "use_ratio": use_ratio,
            "typed_in_code": typed.in_code * trust,
            "meant_in_code": meant.in_code,
            "typed_pairs": (typed.with_left + typed.with_right) * trust,
            "typed_rarer_pair": np.minimum(typed.with_left, typed.with_right) * trust,
            "meant_pairs": meant.with_left + meant.with_right,
            "meant_rarer_pair": np.minimum(meant.with_left, meant.with_right),
            "typed_trigrams": typed.in_trigrams * trust,
            "meant_trigrams": meant.in_trigrams,
            "project_gain": gain,
            "project_gain_beyond_use": gain - use_ratio,
            "mixed_odds": odds,
            "mixed_lead": lead(odds, candidates.positions),
        }

    def _keyness(self, uses: Ints, zipfs: Floats) -> Floats:
        """How much more the project uses each word than people in general do."""
        keyness: Floats = np.log10((uses + 1) / (self.usage.length * exp10(zipfs - 9) + 1))
        return keyness

    def _ids_of(self, words: Ints) -> Ints:
        """Turn the lexicon's ids into the project's."""
        places = self._words.searchsorted(words).clip(max=len(self._words) - 1)
        ids = np.where(self._words[places] == words, self._by_word[places], UNKNOWN)
        return np.where(words == NO_WORD, NO_WORD, ids)

    def _reading(self, left: Ints, words: Ints, right: Ints, is_counted: bool) -> _Reading:
        """`is_counted` says that `words` are those typed, so that the project has counted them."""
        usage, trie, is_pair = self.usage, self.usage.trie, words[:, 1, 0] != NO_WORD
        # Every window has the last of `words` in one column, and begins with NO_WORD.
        last, gap = _REACH + 2, np.full((len(words), 2, 2), NO_WORD, np.int32)
        windows = np.hstack([gap, left, words[:, :1], right]).astype(np.int32)
        windows[is_pair, 1 : last + 1] = np.hstack([left, words])[is_pair]
        ids, columns = np.ascontiguousarray(windows[..., 0]), np.arange(windows.shape[1])
        firsts = last - is_pair

        counts, successors = [], []
        for order, rows in enumerate(trie.walk(ids.ravel()), 1):
            rows = rows.reshape(ids.shape)
            is_elsewhere = (columns < firsts[:, None]) | (columns - order >= last)
            seen = np.where(rows >= 0, usage.counts[rows], 0) - (is_counted | is_elsewhere)
            counts.append(np.maximum(seen, 0))
            if order < ORDER:
                successors.append(trie.first_child[rows + 1] - trie.first_child[rows])

        priors = exp10(log_frequencies(self.language.lexicon, windows[..., 1]))
        chances = ((counts[0] + _PRIOR_WORDS * priors) / (usage.length + _PRIOR_WORDS))[:, 1:]
        for histories, followers, ngrams in zip(counts, successors, counts[1:], strict=False):
            prior = _PRIOR_PER_SUCCESSOR * np.minimum(followers, histories)[:, :-1] + 1
            chances = (ngrams[:, 1:] + prior * chances) / (histories[:, :-1] + prior)
        scores = np.log10(chances) * (ids[:, 1:] != NO_WORD)

        each, (_, pairs, trigrams) = np.arange(len(ids)), counts
        settings = np.maximum(usage.settings[ids[:, last]] - is_counted, 0)
        return _Reading(
            np.where(is_pair, pairs[:, last], settings),
            usage.in_code[ids[:, last]] * ~is_pair,
            pairs[each, firsts] * (ids[each, firsts - 1] != START),
            pairs[:, last + 1] * (ids[:, last + 1] != END),
            trigrams[:, last:].sum(axis=1),
            Fit(scores[:, last - 1] + scores[:, last - 2] * is_pair, scores[:, last:].sum(axis=1)),
        )


def _mixed(general: Fit, own: Fit) -> Floats:
    """Score by an interpolation of the general model and the project's."""
    parts = (
        np.log10((1 - _PROJECT_SHARE) * exp10(first) + _PROJECT_SHARE * exp10(second))
        for first, second in zip(general, own, strict=True)
    )
    return next(parts) + next(parts)
