"""Facts about single words, from the source packages."""

import gzip
import re
import unicodedata
from collections import defaultdict
from functools import cache

import msgpack

from data import packages

LARGEST_SCOWL_SIZE = 70
_VARIETIES = re.compile(r"(english|american|british|british_z|(british_)?variant_1|special)-")
WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")


@cache
def scowl() -> dict[str, int]:
    """Return each entry, in its own case, with the smallest dictionary size that has it."""
    sizes: dict[str, int] = {}
    folder = packages.debian("scowl") / "usr/share/dict/scowl"
    for path in sorted(folder.iterdir(), key=lambda path: (int(path.suffix[1:]), path.name)):
        if _VARIETIES.match(path.name):
            for word in path.read_text(encoding="utf-8").split():
                # SCOWL has "attachés" and leaves "attaches" to be derived.
                plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
                for form in (word, plain):
                    sizes.setdefault(form, int(path.suffix[1:]))
    return sizes


@cache
def regional_words() -> set[str]:
    """Return the spellings that belong to one country."""
    folder = packages.debian("scowl") / "usr/share/dict/scowl"
    paths = (
        path
        for name in ("american", "british", "british_z")
        for path in folder.glob(f"{name}-words.*")
    )
    return {word for path in paths for word in path.read_text(encoding="utf-8").split()}


@cache
def listed_words() -> set[str]:
    """Return the lower-cased words that count as correctly spelled."""
    entries = (word for word, size in scowl().items() if size <= LARGEST_SCOWL_SIZE)
    return {word.lower() for word in entries if WORD.fullmatch(word)}


@cache
def zipf_frequencies(language: str, size: str = "large") -> dict[str, float]:
    """Return wordfreq's log10 occurrences in a billion words."""
    path = packages.pypi("wordfreq") / f"wordfreq/data/{size}_{language}.msgpack.gz"
    _, *bands = msgpack.unpackb(gzip.decompress(path.read_bytes()))
    return {
        w: 9 - band / 100 for band, words in enumerate(bands) for w in words if WORD.fullmatch(w)
    }


@cache
def misspellings() -> list[tuple[str, str]]:
    """Return codespell's pairs of what was typed and what was meant."""
    path = packages.pypi("codespell") / "codespell_lib/data/dictionary.txt"
    pairs = []
    for line in path.read_text(encoding="utf-8").lower().splitlines():
        typed, _, meanings = line.partition("->")
        meant = meanings.split(",")[0].strip()
        if WORD.fullmatch(typed) and all(map(WORD.fullmatch, meant.split(" "))):
            pairs.append((typed, meant))
    return pairs


@cache
def pronunciations() -> dict[str, list[tuple[str, ...]]]:
    """Return each word's phonemes, from the CMU Pronouncing Dictionary."""
    path = packages.pypi("pocketsphinx") / "pocketsphinx/model/en-us/cmudict-en-us.dict"
    sounds = defaultdict(list)
    for line in path.read_text(encoding="utf-8").splitlines():
        word, *phonemes = line.split()
        sounds[word.partition("(")[0]].append(tuple(phonemes))
    return dict(sounds)
