"""Vote on each word among a list's hypotheses, as ROVER does among recognisers (Fiscus 1997)."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from rapidfuzz.distance import Levenshtein

from lmapps.metrics.alignment import check_alignable
from lmapps.metrics.word_errors import spoken_words

Said = tuple[str, ...]
"""The words of a stretch of text, without case or punctuation."""


def voted(texts: Sequence[str], chances: Sequence[float]) -> str:
    """Let the texts, best first, outvote the best one's words. It wins every tie.

    >>> voted(["a cat sad", "the cat sat", "a hat sat"], [0.4, 0.3, 0.3])
    'a cat sat'
    """
    if not texts:
        return ""
    split = [text.split() for text in texts]
    distinct = list(set().union(*split))
    said = dict(zip(distinct, _said(distinct), strict=True))
    ballots = [_aligned(split[0], words, said) for words in split]
    winners = [_winner(place, chances) for place in zip(*ballots, strict=True)]
    return texts[0] if winners == ballots[0] else " ".join(filter(None, winners))


def _aligned(best: list[str], words: list[str], said: Mapping[str, Said]) -> list[str]:
    """Return what `words` has before each word of the best, in its place, and at the end."""
    check_alignable(best, words)
    places = [""] * (2 * len(best) + 1)
    for edit in Levenshtein.opcodes([said[w] for w in best], [said[w] for w in words]):
        mine = words[edit.dest_start : edit.dest_end]
        if edit.tag == "insert":
            places[2 * edit.src_start] = " ".join(mine)
        elif mine:
            places[2 * edit.src_start + 1 : 2 * edit.src_end : 2] = mine
    return places


def _winner(written: Sequence[str], chances: Sequence[float]) -> str:
    """Ways of writing a word vote together, and the best text that has it says how to write it."""
    if len(set(written)) == 1:
        return written[0]
    votes: defaultdict[Said, float] = defaultdict(float)
    for words, chance in zip(said := _said(written), chances, strict=True):
        votes[words] += chance
    return written[said.index(max(votes, key=votes.__getitem__))]


def _said(texts: Sequence[str]) -> list[Said]:
    return list(map(tuple, spoken_words(texts)))
