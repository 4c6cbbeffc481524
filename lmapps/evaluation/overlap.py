"""Find test text that is also training text, whatever its case, punctuation or line breaks."""

from collections.abc import Iterator, Sequence

import numpy as np

from lmapps.support.arrays import Array, Flags, Ints
from lmapps.text.sources import Text
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import END, START, Vocabulary, mark_sentences

# Shorter texts recur by chance. A longer one is found if half of its runs of this many words are.
FEWEST_WORDS, RUN = 5, 8
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def found_in(texts: Sequence[str], training: Text) -> Flags:
    tokenizer, vocabulary = Tokenizer(), Vocabulary()
    ids = mark_sentences(vocabulary.add(tokenizer.prepare_sentences(texts)), False)
    owners = np.cumsum(ids == START) - 1
    widths = np.minimum(np.bincount(owners) - 1, RUN)
    runs, run_owners = [], []
    for width, hashes in run_hashes(ids):
        first, last = owners[: len(hashes)], owners[width - 1 :]
        is_run = (first == last) & (ids[: len(hashes)] != START) & (widths[first] == width)
        runs.append(hashes[is_run])
        run_owners.append(first[is_run])
    wanted, places = np.unique(np.concatenate(runs), return_inverse=True)
    is_met, tail = np.zeros(len(wanted), np.bool_), ids[:0]
    for block in tokenizer.prepare(training) if len(wanted) else ():
        words = vocabulary.encode(block)
        words = np.append(tail, words[words > END])
        for _, hashes in run_hashes(words):
            hashes = np.sort(hashes)  # so that the searches below stay in the cache
            is_met |= hashes.searchsorted(wanted, "right") > hashes.searchsorted(wanted)
        tail = words[-RUN:]
    whose = np.concatenate(run_owners)
    met, total = (np.bincount(whose, each, len(texts)) for each in (is_met[places], None))
    is_found: Flags = (met > 0) & (2 * met >= total)
    return is_found


def run_hashes(ids: Ints) -> Iterator[tuple[int, Array]]:
    """For each width that matters, yield a hash of the words that begin at each place."""
    words = hashes = ids.astype(np.uint64)
    for width in range(2, RUN + 1):
        hashes = hashes[:-1] * _MULTIPLIER + words[width - 1 :]
        if width >= FEWEST_WORDS:
            yield width, hashes
