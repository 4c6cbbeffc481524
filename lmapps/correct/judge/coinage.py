"""Rate an unlisted string as a new word: by its letters, and by the listed words inside it."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from lmapps.correct.judge.features import Features
from lmapps.correct.propose.lexicon import ZIPF_STEP, Lexicon, Trait
from lmapps.english import FOLDER
from lmapps.lm.base import scores_by_ids
from lmapps.lm.model import NgramModel
from lmapps.support.arrays import Flags, Floats, Ints
from lmapps.text.vocabulary import UNKNOWN

_PREFIXES = """
    anti auto bi bio co counter cross cyber de dis eco geo hyper inter intra macro mega meta micro
    mid mini mis mono multi nano neo neuro non out over poly post pre pro pseudo re self semi sub
    super trans tri ultra un under up
"""
PREFIXES = frozenset(_PREFIXES.split())
# Each suffix, and what the stem may have lost to it.
SUFFIXES = {
    **dict.fromkeys(
        ("'s", "s", "less", "like", "ness", "ful", "ly", "wise", "ment", "ship"), ("",)
    ),
    **dict.fromkeys(
        ("ed", "ing", "er", "ers", "or", "ors", "able", "ability", "ish", "y"), ("", "e")
    ),
    **dict.fromkeys(
        ("ize", "ise", "ized", "ised", "izes", "izing", "ization", "ify"), ("", "e", "y")
    ),
    **dict.fromkeys(("ism", "ist", "ists", "ic", "al", "ity", "ation", "esque"), ("", "e", "y")),
}
_FORMATIONS = "prefixed", "suffixed", "compound"
_PREFIXED, _SUFFIXED, _COMPOUND = range(len(_FORMATIONS))
_NAMES = "letter_score", "letter_gain", *_FORMATIONS


def coinage_features(
    lexicon: Lexicon, pairs: list[tuple[str, str]], places: Ints, is_listed: Flags
) -> Features:
    table = np.zeros((len(pairs), len(_NAMES)), np.float32)
    if len(odd := np.unique(places[~is_listed])):  # the tests are slow, so only these get them
        typed, meant = zip(*(pairs[each] for each in odd), strict=True)
        as_typed, as_meant = scores_by_ids(_letter_model(), [*typed, *meant]).reshape(2, -1)
        per_letter = as_typed / [len(word) + 1 for word in typed]
        table[odd] = np.column_stack([per_letter, as_meant - as_typed, _formations(lexicon, typed)])
    return dict(zip(_NAMES, table[places].T, strict=True))


@cache
def _letter_model() -> NgramModel:
    return NgramModel.load(FOLDER / "letters.lm")


def _formations(lexicon: Lexicon, words: tuple[str, ...]) -> Floats:
    """For each word and way to form it, return the Zipf value of the rarer part, at best."""
    numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
    best = np.zeros((len(numbers), len(_FORMATIONS)))
    if found := [(number, *each) for word, number in numbers.items() for each in _analyses(word)]:
        owners, formations, firsts, seconds = zip(*found, strict=True)
        ids = lexicon.vocabulary.ids(firsts + seconds, missing=UNKNOWN).reshape(2, -1)
        is_word = lexicon.traits[ids] & (Trait.LISTED | Trait.TERM) > 0
        zipfs = ZIPF_STEP * lexicon.frequencies[ids] * is_word
        np.maximum.at(best, (np.array(owners), np.array(formations)), zipfs.min(axis=0))
    return best[[numbers[word] for word in words]]


def _analyses(word: str) -> Iterator[tuple[int, str, str]]:
    """Yield each way to form `word`, with the two words that it needs, or the one twice."""
    for cut in range(3, len(word) - 2):
        yield _COMPOUND, word[:cut], word[cut:]
    for cut in range(2, len(word) - 2):
        if word[:cut] in PREFIXES:
            yield _PREFIXED, word[cut:], word[cut:]
        for lost in SUFFIXES.get(word[cut + 1 :], ()):
            yield _SUFFIXED, word[: cut + 1] + lost, word[: cut + 1] + lost
    if word.endswith("s"):
        yield _SUFFIXED, word[:-1], word[:-1]
