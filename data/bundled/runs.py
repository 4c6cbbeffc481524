"""Fingerprints of runs of words, which show whether two texts share a passage."""

import sys
import zlib
from pathlib import Path

import numpy as np

from lmapps.evaluation.overlap import RUN, run_hashes
from lmapps.metrics.word_errors import spoken_words
from lmapps.support.arrays import Array

SAMPLE = Path(__file__).with_name("learned_runs.npy")
"""`sampled` runs of all that the built-in files learned from, for the tests."""
ONE_IN = 512
MOST_SHARED = 0.1  # of a book's paragraphs; stock phrases and quotations explain no more


def runs_of(text: str) -> Array:
    """Hash each run of eight words, whatever its case, punctuation and line breaks."""
    (words,) = spoken_words([text])
    codes = np.fromiter(map(zlib.crc32, map(str.encode, words)), np.uint64, len(words))
    return next(hashes for width, hashes in run_hashes(codes) if width == RUN)


def unlearned(title: str, paragraphs: list[str], learned: Array) -> list[str]:
    """Drop each paragraph that has one of the sorted `learned` runs, and refuse a known book."""
    kept = [
        paragraph
        for paragraph, own in zip(paragraphs, map(runs_of, paragraphs), strict=True)
        if not (learned.take(learned.searchsorted(own), mode="clip") == own).any()
    ]
    shared = len(paragraphs) - len(kept)
    print(f"{title}: {shared} of {len(paragraphs)} paragraphs share a run with the training text")
    if shared > MOST_SHARED * len(paragraphs):
        sys.exit(f"{title} is training text; choose another book")
    return kept


def sampled(runs: Array) -> Array:
    """Keep a share of the hashes, chosen by value so that every text keeps the same runs."""
    return np.unique((runs[runs % ONE_IN == 0] >> 32).astype("<u4"))
