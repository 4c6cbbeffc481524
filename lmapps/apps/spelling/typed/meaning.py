"""Refuse candidates that could change what a sentence says. A missed typo is the lesser harm."""

from functools import lru_cache

import numpy as np
from rapidfuzz.distance import OSA

from lmapps.correct.judge.features import spellings
from lmapps.correct.judge.shortlist import Shortlist
from lmapps.correct.passage import Gap, Passage
from lmapps.correct.propose.lexicon import Lexicon, Trait
from lmapps.support.arrays import Flags
from lmapps.text.vocabulary import UNKNOWN

_PLAIN_NEGATIONS = ("un", "in", "im", "ir", "il", "non", "dis", "de")
NEGATIONS = (*_PLAIN_NEGATIONS, "a", "mis", "anti")
_SHORTEST_STEM = 5  # below this, "in" and "a" seldom negate: "inch", "abut"
_CONTRACTIONS = {"it's", "let's", "that's", "there's", "here's", "what's", "who's", "he's", "she's"}


def are_barred(shortlist: Shortlist, lexicon: Lexicon) -> Flags:
    pairs, places = spellings(shortlist, lexicon)
    is_barred = _may_reverse(pairs, lexicon) | [_is_no_typo(*pair) for pair in pairs]
    loses_owner = [_is_possessive(typed) and "'" not in meant for typed, meant in pairs]
    is_possessive = [
        loses_owner[pair] and _has_reason_to_be(shortlist.passage, position)
        for pair, position in zip(places, shortlist.candidates.positions.tolist(), strict=True)
    ]
    flags: Flags = is_barred[places] | is_possessive
    return flags


def _is_no_typo(typed: str, meant: str) -> bool:
    """Articles go by sound, and any verb in -ize may be written with -ise."""
    is_british = typed.replace("is", "iz") == meant.replace("is", "iz") and "iz" in meant[4:]
    return is_british or {typed, meant} == {"a", "an"}


def _is_possessive(word: str) -> bool:
    return word.endswith("'s") and word not in _CONTRACTIONS


def _has_reason_to_be(passage: Passage, position: int) -> bool:
    """A possessive may own code or a formula, or share its noun with an earlier possessive."""
    after = position + 1
    if after < len(passage) and passage.is_number[after] and passage.gaps[after] == Gap.SPACE:
        return True
    first = passage.sentences.searchsorted(passage.sentences[position])
    earlier = passage.type_ids[first:position].tolist()
    return any(_is_possessive(passage.types.words[word]) for word in earlier)


def _may_reverse(pairs: list[tuple[str, str]], lexicon: Lexicon) -> Flags:
    """Flag the pairs of typed and meant strings in which a negation may be lost or gained."""
    flags = np.array([_flips(*pair) for pair in pairs], np.bool_)
    rivals = [(at, rival) for at, pair in enumerate(pairs) for rival in _negated_rivals(*pair)]
    if rivals:
        ids = lexicon.vocabulary.ids([rival for _, rival in rivals], missing=UNKNOWN)
        is_word = lexicon.traits[ids] & (Trait.TARGET | Trait.TERM) > 0
        flags[np.array([at for at, _ in rivals])[is_word]] = True
    return flags


@lru_cache(1 << 16)
def _flips(typed: str, meant: str) -> bool:
    shorter, longer = sorted((typed, meant), key=len)
    if len(shorter) >= _SHORTEST_STEM and longer.removesuffix(shorter) in _PLAIN_NEGATIONS:
        return True
    return {typed, meant} == {"now", "not"} or longer in (f"{shorter}'t", f"{shorter}n't")


@lru_cache(1 << 16)
def _negated_rivals(typed: str, meant: str) -> tuple[str, ...]:
    """Return the opposites of `meant` that the typed string is as near to: `unecrypted`."""
    if len(meant) < _SHORTEST_STEM or (typed[0] == meant[0] and len(typed) <= len(meant)):
        return ()
    distance = min(OSA.distance(typed, meant), 3)
    rivals = (prefix + meant for prefix in NEGATIONS)
    return tuple(rival for rival in rivals if OSA.distance(typed, rival) <= distance)
