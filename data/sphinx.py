"""Decode CMU Sphinx's binary trigram trie. pocketsphinx's own ARPA writer truncates it."""

import math
import struct
from pathlib import Path

import numpy as np

from lmapps.support.arrays import Ints

MAGIC = b"Trie Language Model\x03"
TO_LOG10 = math.log10(1.0001)  # Sphinx's logarithms are to base 1.0001
CODE_BITS = 16  # probabilities and backoffs are indices into three float32 tables
UNIGRAM = np.dtype([("prob", "<f4"), ("backoff", "<f4"), ("next", "<u4")])


def write_arpa(source: Path, target: Path) -> None:
    data = source.read_bytes()
    if not data.startswith(MAGIC):
        raise ValueError(f"{source} is not a Sphinx trigram trie")
    n1, n2, n3 = struct.unpack_from("<3I", data, len(MAGIC))
    tables = np.frombuffer(data, "<f4", 3 << CODE_BITS, 36).reshape(3, -1) * np.float64(TO_LOG10)
    unigrams_at = 36 + (12 << CODE_BITS)
    unigrams = np.frombuffer(data, UNIGRAM, n1 + 1, unigrams_at)

    word_bits, next_bits = n1.bit_length(), n3.bit_length()
    bigram_fields = word_bits, CODE_BITS, CODE_BITS, next_bits
    trigram_fields = word_bits, CODE_BITS
    bigrams_at = unigrams_at + unigrams.nbytes
    trigrams_at = bigrams_at + ((1 + n2) * sum(bigram_fields) + 7) // 8 + 8
    words_at = trigrams_at + ((1 + n3) * sum(trigram_fields) + 7) // 8 + 8 + 4
    words = np.array(data[words_at:].decode("latin-1").split("\0")[:n1], dtype=object)
    windows = np.ndarray((len(data) - 7,), "<i8", data, strides=(1,))

    def records(start: int, count: int, widths: tuple[int, ...]) -> list[Ints]:
        bits, fields = np.arange(count) * sum(widths), []
        for width in widths:
            fields.append(windows[start + (bits >> 3)] >> (bits & 7) & ((1 << width) - 1))
            bits = bits + width
        return fields

    # The trie runs backwards, from an n-gram's last word. The header's bigram count is too high.
    n2 = int(unigrams["next"][-1])
    last = words[np.repeat(np.arange(n1), np.diff(unigrams["next"].astype(np.int64)))]
    *bigrams, children = records(bigrams_at, n2 + 1, bigram_fields)
    middle, backoff, prob = (field[:-1] for field in bigrams)
    first, top = records(trigrams_at, int(children[-1]), trigram_fields)
    pairs = words[middle] + " " + last
    sections = [
        (unigrams["prob"][:-1] * TO_LOG10, words, unigrams["backoff"][:-1] * TO_LOG10),
        (tables[0][prob], pairs, tables[1][backoff]),
        (tables[2][top], words[first] + " " + np.repeat(pairs, np.diff(children)), 0 * top),
    ]
    with target.open("w", encoding="utf-8") as out:
        out.write("\\data\\\n")
        out.writelines(f"ngram {n}={len(each[0])}\n" for n, each in enumerate(sections, 1))
        for order, section in enumerate(sections, 1):
            out.write(f"\n\\{order}-grams:\n")
            out.writelines(f"{p:.4f}\t{w}\t{b:.4f}\n" for p, w, b in zip(*section, strict=True))
        out.write("\n\\end\\\n")
