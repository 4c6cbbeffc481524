"""Put typing errors into clean text."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
import regex

from lmapps.correct.propose.lexicon import Partner, english_lexicon

KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
NEIGHBOURS = {
    key: "".join(
        other[max(column - 1, 0) : column + 2] for other in KEYBOARD[max(row - 1, 0) : row + 2]
    ).replace(key, "")
    for row, keys in enumerate(KEYBOARD)
    for column, key in enumerate(keys)
}
_WORD = regex.compile(r"(?<![\w'’/.@<-])\p{Ll}+(?:'\p{Ll}+)?(?![\w'’/@>-]|\.\w)")


def slip(word: str, rng: random.Random) -> str:
    """Omit, replace, double, add or swap a letter. A short word more often escapes."""
    if rng.random() > len(word) / 8 or len(word) < 2:
        return word
    at = rng.randrange(len(word)) if rng.random() < 0.3 else rng.randrange(1, len(word))
    before, letter, after = word[:at], word[at], word[at + 1 :]
    near = rng.choice(NEIGHBOURS.get(letter, letter) if rng.random() < 0.7 else "aeiouytnsrl")
    slips = (
        before + after,
        before + near + after,
        before + letter * 2 + after,
        before + letter + near + after,
    )
    return rng.choices([*slips, before + after[:1] + letter + after[1:]], (40, 17, 8, 13, 22))[0]


def mistyped(passages: Iterable[str], rate: float, seed: int) -> Iterator[str]:
    """Try an error on this share of the small words: a slip, or a word often confused with it."""
    rng, confusions = random.Random(seed), _confusions()

    def miswrite(match: regex.Match[str]) -> str:
        if rng.random() >= rate:
            return match[0]
        if match[0] in confusions and rng.random() < 0.5:
            return rng.choice(confusions[match[0]])
        return slip(match[0], rng)

    return (_WORD.sub(miswrite, passage) for passage in passages)


@cache
def _confusions() -> dict[str, list[str]]:
    """Return the English words that people write in place of each."""
    lexicon, written = english_lexicon(), defaultdict(list)
    for place in np.flatnonzero(lexicon.partner_kinds == Partner.OFTEN_CONFUSED):
        typed = int(lexicon.first_partner.searchsorted(place, "right")) - 1
        written[lexicon.vocabulary[lexicon.partners[place]]].append(lexicon.vocabulary[typed])
    return dict(written)
