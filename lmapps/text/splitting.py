"""Divide a corpus into disjoint parts."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from lmapps.support.errors import InputError
from lmapps.support.options import as_shares
from lmapps.text.sources import Document, Text, documents
from lmapps.text.words import find_words

PARTS = ("train", "heldout", "dev", "test")
DEFAULT_SHARES = (70, 10, 10, 10)
UNITS = ("auto", "line", "paragraph", "sentence")
_FEWEST_UNITS = 20  # with fewer paragraphs than this, the shares could not be kept


def split_corpus(
    corpus: Text, shares: Sequence[float] = DEFAULT_SHARES, seed: int = 0, unit: str = "auto"
) -> dict[str, str]:
    """Deal out the units at random, keeping their order. Copies of a unit go to the same part."""
    weights = as_shares(shares, len(PARTS), f"shares, for {', '.join(PARTS)}")
    texts, units = [], []
    for document in documents(corpus):
        if document.has_records and unit == "auto":
            units += _whole_records(document)
        else:
            texts.append("".join(document.blocks(as_paragraphs=True)))
    text = "\n".join(texts)
    units += _units(text, _natural_unit(text) if unit == "auto" else unit)
    numbers: dict[str, int] = {}
    distinct = [numbers.setdefault(" ".join(each.split()), len(numbers)) for each in units]
    is_wanted = weights > 0
    if len(numbers) < is_wanted.sum():
        raise InputError(f"only {len(numbers)} distinct pieces of text: too few to split")

    sizes = np.maximum(np.rint(weights * len(numbers)).astype(int), is_wanted)
    sizes[sizes.argmax()] += len(numbers) - sizes.sum()
    part_of = np.random.default_rng(seed).permutation(np.repeat(np.arange(len(PARTS)), sizes))
    parts = part_of[distinct]
    return {
        name: "".join(units[place] for place in np.flatnonzero(parts == number))
        for number, name in enumerate(PARTS)
    }


def passages(text: Text) -> list[str]:
    """Return a text's records or lines or, if it is hard-wrapped, its paragraphs or sentences."""
    units: list[str] = []
    for document in documents(text):
        if document.has_records:
            units += _whole_records(document)
        else:
            whole = "".join(document.pieces)
            units += _units(whole, _natural_unit(whole))
    return units


def _whole_records(document: Document) -> list[str]:
    texts = [re.sub("\r\n?", "\n", text).strip("\n") for text in document.pieces if text.strip()]
    ending = "\n\n" if any("\n" in text for text in texts) else "\n"
    return [text + ending for text in texts]


def _natural_unit(text: str) -> str:
    """Hard-wrapped prose must not be cut at its line ends; other text is a sentence a line."""
    sample = text[:100_000]
    lines = max(len(re.findall(r"\S.*\n", sample)), 1)
    runs_on = len(re.findall(r"[\w,]\n[a-z]", sample))
    stops_within = len(re.findall(r"[a-z][.!?] +[A-Z]", sample))
    if min(runs_on, 3 * stops_within) < lines / 5:
        return "line"
    return "paragraph" if len(re.findall(r"\n\s*\n", text)) >= _FEWEST_UNITS else "sentence"


def _units(text: str, unit: str) -> Iterator[str]:
    if unit == "line":
        return (line + "\n" for line in text.split("\n") if line.strip())
    if unit == "paragraph":
        return (each.strip("\n") + "\n\n" for each in re.split(r"\n\s*\n", text) if each.strip())
    words = find_words(text)
    cuts = [0]
    for word in np.flatnonzero(words.breaks[:-1]):
        # An opening quotation mark goes with its sentence.
        gap = text[words.ends[word - 1] : words.starts[word]]
        cuts.append(words.ends[word - 1] + len(re.sub(r"(?<=\s)\S+\Z", "", gap)))
    sentences = (text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True))
    return (" ".join(sentence.split()) + "\n" for sentence in sentences if sentence.strip())
