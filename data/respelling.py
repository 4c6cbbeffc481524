"""Spell words by ear, as a weak speller would, from how English writes each sound."""

import random
from collections import Counter, defaultdict
from functools import cache

from data import word_lists

Alignment = list[tuple[str, str]]
VOWELS = {"AA", "AE", "AH", "AO", "AW", "AY", "EH", "ER", "EY", "IH", "IY", "OW", "OY", "UH", "UW"}
LOWEST_ZIPF = 3.2


def _align(
    word: str, phonemes: tuple[str, ...], chances: dict[tuple[str, str], float]
) -> Alignment:
    """Give each phoneme up to four letters, in the likeliest way."""
    best: dict[int, tuple[float, Alignment]] = {0: (1.0, [])}
    for phoneme in phonemes:
        reached: dict[int, tuple[float, Alignment]] = {}
        for at, (score, path) in best.items():
            for end in range(at, min(at + 4, len(word)) + 1):
                letters = word[at:end]
                suits = bool(letters) and (letters[0] in "aeiouy") == (phoneme in VOWELS)
                chance = chances.get((phoneme, letters), 0) + 1e-3 * 0.1 ** len(letters) * (
                    0.001 + suits
                )
                if score * chance > reached.get(end, (0.0,))[0]:
                    reached[end] = score * chance, [*path, (phoneme, letters)]
        best = reached
    return best.get(len(word), (0.0, []))[1]


@cache
def alignments() -> dict[str, Alignment]:
    """Align common words with their sounds, by Viterbi training."""
    sounds, zipfs = word_lists.pronunciations(), word_lists.zipf_frequencies("en")
    words = [
        w for w in sorted(sounds) if w in word_lists.scowl() and zipfs.get(w, 0) >= LOWEST_ZIPF
    ]
    chances: dict[tuple[str, str], float] = {}
    for _ in range(3):
        aligned = {word: _align(word, sounds[word][0], chances) for word in words}
        counts = Counter(pair for alignment in aligned.values() for pair in alignment)
        totals = Counter(phoneme for alignment in aligned.values() for phoneme, _ in alignment)
        chances = {pair: count / totals[pair[0]] for pair, count in counts.items()}
    return {word: alignment for word, alignment in aligned.items() if alignment}


@cache
def _spellings() -> dict[tuple[str, bool], Counter[str]]:
    """How often each sound is spelled each way, at the end of a word and elsewhere."""
    spellings: dict[tuple[str, bool], Counter[str]] = defaultdict(Counter)
    for alignment in alignments().values():
        for place, (phoneme, letters) in enumerate(alignment, 1):
            spellings[phoneme, place == len(alignment)][letters] += 1
    return spellings


def respell(word: str, rng: random.Random) -> str:
    """Return `word` with some sounds spelled afresh and perhaps a faint one left out."""
    alignment = alignments().get(word, [])
    daring = rng.choice((0.25, 0.4, 0.8))
    for _ in range(10 if alignment else 0):
        parts = []
        for place, (phoneme, letters) in enumerate(alignment, 1):
            if place > 1 and rng.random() < (0.12 if phoneme in ("AH", "IH") else 0.015):
                letters = ""
            elif rng.random() < daring:
                ways = _spellings()[phoneme, place == len(alignment)]
                (letters,) = rng.choices(list(ways), list(ways.values()))
            parts.append(letters)
        if "".join(parts) not in ("", word):
            return "".join(parts)
    return word
