"""Describe each candidate to the judge. `english_features` adds what only English has."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from rapidfuzz.distance import OSA, Postfix, Prefix

from lmapps.correct.judge.shortlist import Shortlist
from lmapps.correct.passage import Case, Gap, Passage
from lmapps.correct.propose.language import Language
from lmapps.correct.propose.lexicon import ZIPF_STEP, Lexicon
from lmapps.support.arrays import Array, Floats, Ints, offsets, recurrences, run_starts
from lmapps.text.vocabulary import NO_WORD

Features = dict[str, Array]

CLOSE, NEAR, FAR, DOCUMENT = 4, 25, 250, 2000  # words on each side
# Where more than this share of words has a capital, as in German, it does not mark a name.
_MANY_CAPITALS = 0.18
_MANY_USES = 4
_POOR_ODDS = -3.0

# Gaps ranked from a plain space up to those that hint that the word is only part of something.
GAP_KINDS = np.zeros(2 * Gap.SENTENCE, np.int8)
for _kind, _bits in enumerate(
    (
        Gap.COMMA | Gap.COLON,
        Gap.SENTENCE,
        Gap.OPEN | Gap.CLOSE,
        Gap.QUOTE,
        Gap.OTHER,
        Gap.APOSTROPHE,
    ),
    1,
):
    GAP_KINDS[np.arange(len(GAP_KINDS)) & _bits > 0] = _kind
GAP_KINDS[Gap.HYPHEN] = GAP_KINDS.max() + 1


def spellings(shortlist: Shortlist, lexicon: Lexicon) -> tuple[list[tuple[str, str]], Ints]:
    """Return the distinct pairs of typed and meant strings, and each candidate's pair."""
    candidates, passage = shortlist.candidates, shortlist.passage
    following = passage.type_ids.take(candidates.positions + 1, mode="clip")
    seconds = np.where(candidates.spans > 1, following, NO_WORD)
    keys = zip(
        passage.type_ids[candidates.positions].tolist(),
        seconds.tolist(),
        *candidates.words.T.tolist(),
        strict=True,
    )
    numbers: dict[tuple[int, ...], int] = {}
    places = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
    typed, meant = passage.types.words, lexicon.vocabulary
    pairs = [
        (
            typed[a] if b < 0 else f"{typed[a]} {typed[b]}",
            meant[c] if d < 0 else f"{meant[c]} {meant[d]}",
        )
        for a, b, c, d in numbers
    ]
    return pairs, places


def by_pair(
    names: tuple[str, ...],
    describe: Callable[..., tuple[float, ...]],
    pairs: list[tuple[str, str]],
    places: Ints,
) -> Features:
    table = np.array([describe(*pair) for pair in pairs], np.float32)[places]
    return dict(zip(names, table.T, strict=True))


def lead(scores: Floats, positions: Ints) -> Floats:
    """Return how far each score is ahead of the best other one for the same word."""
    firsts = np.flatnonzero(run_starts(positions))
    sizes = np.diff(firsts, append=len(scores))
    best = np.repeat(np.maximum.reduceat(scores, firsts), sizes)
    others = np.where(scores < best, scores, best - 8)
    second = np.repeat(np.maximum.reduceat(others, firsts), sizes)
    return scores - np.where(scores < best, best, second)


def best_at(scores: Floats, positions: Ints, length: int) -> Floats:
    """Return each word's best score, or a poor one. Both -1 and `length` index one more."""
    best = np.full(length + 1, _POOR_ODDS)
    np.maximum.at(best, positions, scores)
    return best


def around(values: Array, positions: Ints, reach: int, passage: Passage | None = None) -> Floats:
    """Return the mean of `values` around each position, leaving out its own and tending to 0.

    With a passage, stay within the sentence.
    """
    low, high = np.maximum(positions - reach, 0), np.minimum(positions + reach + 1, len(values))
    if passage is not None:
        sentences = passage.sentences[positions]
        low = np.maximum(low, passage.sentences.searchsorted(sentences))
        high = np.minimum(high, passage.sentences.searchsorted(sentences, "right"))
    totals = offsets(values)
    means: Floats = (totals[high] - totals[low] - values[positions]) / (high - low + reach / 10)
    return means


def _other_uses(types: Ints, positions: Ints) -> Ints:
    """Count a few other uses of each word. A copy of the same phrase is no evidence."""
    phrases = types.astype(np.int64) << 42
    phrases[1:] += types[:-1].astype(np.int64) << 21
    phrases[:-1] += types[1:]
    phrases.sort()
    uses = np.bincount(phrases[run_starts(phrases)] >> 42)
    return np.minimum(uses[types[positions]] - 1, _MANY_USES)


def telling_cases(passage: Passage, is_english: bool) -> Ints:
    """Return each word's case, or LOWER where its surroundings explain its capitals."""
    cases = passage.cases.copy()
    cases[(cases == Case.UPPER) & passage.is_shouted] = Case.LOWER
    is_capital = (cases == Case.CAPITAL) & ~passage.opens_sentence
    if not is_english:
        shares = around(is_capital, np.arange(len(cases)), DOCUMENT)
        shares *= 1 + DOCUMENT / 10 / len(cases)  # undo its leaning towards 0
        cases[is_capital & (shares > _MANY_CAPITALS)] = Case.LOWER
    return cases


_SHAPE = (
    "length",
    "distance",
    "length_change",
    "same_start",
    "same_end",
    "apostrophes_added",
    "only_apostrophe",
    "only_s",
    "drops_possessive",
    "shortest_part",
)


@lru_cache(1 << 14)
def _shape(typed: str, meant: str) -> tuple[float, ...]:
    start = Prefix.similarity(typed, meant)
    return (
        len(typed),
        OSA.distance(typed, meant),
        len(meant) - len(typed),
        start,
        min(Postfix.similarity(typed, meant), 4),
        meant.count("'") - typed.count("'"),
        typed.replace("'", "") == meant.replace("'", ""),
        typed + "s" == meant or typed == meant + "s",
        typed.endswith("'s") and "'" not in meant,
        min(map(len, f"{typed} {meant}".split())),
    )


def general_features(
    shortlist: Shortlist, language: Language, pairs: list[tuple[str, str]], places: Ints
) -> Features:
    passage, candidates, words = shortlist.passage, shortlist.candidates, shortlist.words
    firsts = candidates.positions
    lasts = firsts + candidates.spans - 1
    is_split = candidates.words[:, 1] != NO_WORD
    last_words = np.where(is_split, candidates.words[:, 1], candidates.words[:, 0])
    frequencies = language.lexicon.frequencies
    typed_zipf = ZIPF_STEP * np.minimum(frequencies[words[firsts]], frequencies[words[lasts]])
    zipf = ZIPF_STEP * np.minimum(frequencies[candidates.words[:, 0]], frequencies[last_words])
    gain = shortlist.fit.total - shortlist.typed_fit.total
    odds = gain - candidates.costs

    cases = telling_cases(passage, language.is_english)
    is_opening_capital = passage.opens_sentence[firsts] & (cases[firsts] == Case.CAPITAL)
    is_marked = (cases != Case.LOWER) & ~passage.opens_sentence
    is_unlisted = ~shortlist.is_listed & ~passage.is_number
    best_odds = best_at(odds, firsts, len(passage))
    is_typo = is_unlisted & (best_odds[:-1] > 2.5) & (cases == Case.LOWER)
    is_strange = is_unlisted & (best_odds[:-1] < 1)
    is_guessed = np.zeros(len(passage), np.bool_)
    is_guessed[shortlist.guesses.positions] = True
    starts_small = passage.opens_sentence & (passage.cases == Case.LOWER) & ~passage.is_number
    beside = np.array([firsts - 1, lasts + 1])  # both -1 and the length index the appended value
    rivals = best_odds[beside].max(axis=0)
    joins = best_at(odds[lasts > firsts], lasts[lasts > firsts], len(passage))

    windows = [(DOCUMENT, DOCUMENT), (NEAR, NEAR)]
    elsewhere, close_by = recurrences(words, last_words, firsts, windows)
    return by_pair(_SHAPE, _shape, pairs, places) | {
        "cost": candidates.costs,
        "edits": candidates.edits,
        "words_gained": is_split - candidates.spans + 1,
        "span": candidates.spans,
        "gain": gain,
        "gain_own": shortlist.fit.own - shortlist.typed_fit.own,
        "gain_following": shortlist.fit.following - shortlist.typed_fit.following,
        "gain_beyond_frequency": gain - zipf + typed_zipf,
        "fit_own": shortlist.fit.own - zipf,
        "fit_following": shortlist.fit.following,
        "typed_fit_own": shortlist.typed_fit.own - typed_zipf,
        "typed_fit": shortlist.typed_fit.total,
        "odds": odds,
        "lead": lead(odds, firsts),
        "lead_over_neighbours": odds - rivals,
        "lead_over_join": odds - joins[firsts],
        "zipf": zipf,
        "typed_zipf": typed_zipf,
        "zipf_gain": zipf - typed_zipf,
        "is_listed": shortlist.is_listed[firsts] & shortlist.is_listed[lasts],
        "case": np.maximum(cases[firsts] * ~is_opening_capital, cases[lasts] * (lasts > firsts)),
        "opens_sentence": passage.opens_sentence[firsts] * (1 + (cases[firsts] > 0)),
        "capitals_beside": np.append(is_marked, 0)[beside].sum(axis=0),
        "numbers_beside": np.append(passage.is_number, 0)[beside].sum(axis=0),
        "before": GAP_KINDS[passage.gaps[firsts]],
        "after": GAP_KINDS[passage.gaps[lasts + 1]],
        "typed_again": _other_uses(passage.type_ids, firsts),
        "meant_elsewhere": elsewhere,
        "meant_close_by": close_by,
        "words_around": np.full(len(firsts), min(len(passage), DOCUMENT)),
        "typos_near": around(is_typo, firsts, NEAR),
        "typos_far": around(is_typo, firsts, FAR),
        "guesses_far": around(is_guessed & shortlist.is_listed, firsts, FAR),
        "strange_close": around(is_strange, firsts, CLOSE, passage),
        "strange_near": around(is_strange, firsts, NEAR),
        "unlisted_close": around(is_unlisted, firsts, CLOSE, passage),
        "unlisted_far": around(is_unlisted, firsts, FAR),
        "small_starts_far": around(starts_small, firsts, FAR // 2),
    }
