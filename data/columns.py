"""Give held-out prose what newspapers have more of: rare names, headings, lists and figures."""

import random
import re
from functools import cache

import numpy as np

from lmapps.correct.propose.lexicon import ZIPF_STEP, Trait, english_lexicon

TITLES = ("Mr.", "Mr", "Mrs.", "Miss", "Dr.", "Captain", "Messrs.", "Rev.", "", "", "", "")
UNITS = ("tons", "cases", "bags", "acres", "feet", "miles", "p.m.", "a.m.", "per cent.", "years")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{3,}\b")


@cache
def _proper_names() -> tuple[list[str], list[float]]:
    lexicon = english_lexicon()
    ids = np.flatnonzero(lexicon.traits & Trait.PROPER).tolist()
    ids = [at for at in ids if re.fullmatch("[a-z]{3,11}", lexicon.vocabulary[at])]
    weights = 10 ** (0.75 * ZIPF_STEP * lexicon.frequencies[ids])
    return [lexicon.vocabulary[at].title() for at in ids], np.cumsum(weights).tolist()


def _name(rng: random.Random, coined: float) -> str:
    """Return a listed name or, with this chance, one that is spliced from two."""
    names, weights = _proper_names()
    first, second = rng.choices(names, cum_weights=weights, k=2)
    if rng.random() >= coined:
        return first
    return first[: rng.randint(3, 5)] + second[-rng.randint(1, 3) :].lower()


def _list(rng: random.Random, cast: list[str]) -> str:
    items, has_figures = [], rng.random() < 0.5
    for _ in range(rng.choice((1, 1, 2, 4, 10))):
        given = (rng.choice("ABCDEFGHIJLMPRSTW") + rng.choice((".", "")) for _ in range(2))
        first = _name(rng, 0) if rng.random() < 0.4 else " ".join(given)[: rng.choice((2, 5))]
        last = rng.choice(cast) if rng.random() < 0.3 else _name(rng, 0.25)
        figure = f"{int(10 ** rng.uniform(0, 2.3))} {rng.choice((*UNITS, '', '', '', ''))}"
        items.append(f"{rng.choice(TITLES)} {first} {last} {figure * has_figures}".strip())
    return ", ".join(items) + "."


def as_news(text: str, rng: random.Random) -> str:
    renamed = {
        name: _name(rng, 0.6) for name in dict.fromkeys(_NAME.findall(text)) if rng.random() < 0.2
    }
    text = re.sub(r"\w+", lambda word: renamed.get(word[0], word[0]), text)
    cast, sentences = [_name(rng, 0.5) for _ in range(2 + len(text) // 1500)], []
    for sentence in re.split(r"(?<=[a-z]\.) ", text):
        if len(sentence) < 60 and rng.random() < 0.15:
            sentence = rng.choice((sentence.upper(), sentence.title()))
        sentences.append(sentence)
        if rng.random() < 0.12:
            sentences.append(_list(rng, cast))
    return " ".join(sentences)
