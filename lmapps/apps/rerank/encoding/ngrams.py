"""The words and pairs of words in hypotheses, to which tuning may give weights."""

import numpy as np

from lmapps.apps.rerank.encoding.runs import Rows, Runs
from lmapps.support.arrays import offsets, ranges
from lmapps.text.vocabulary import END, NO_WORD, START


def ngrams_of(runs: Runs) -> tuple[list[str], Rows]:
    """Return the distinct n-grams, and for each text the places of its own among them."""
    ids, _ = stream = runs.converted(runs.memory.word_ids, [START], [END])
    words = stream.sizes - 2
    edges = offsets(2 * words + 1)
    of_words, of_pairs = ranges(edges[:-1], words), ranges(edges[:-1] + words, words + 1)
    ngrams = np.full((edges[-1], 2), NO_WORD, np.int32)
    before, last = ngrams.T
    last[of_words] = ids[ids > END]
    before[of_pairs], last[of_pairs] = ids[ids != END], ids[ids != START]

    firsts = Rows.of_pairs(ngrams).first_equal(np.zeros(len(ngrams), np.int64))
    is_new, spelling = firsts == np.arange(len(firsts)), runs.memory.words()
    names = [
        spelling[word] if previous == NO_WORD else f"{spelling[previous]} {spelling[word]}"
        for previous, word in zip(before[is_new].tolist(), last[is_new].tolist(), strict=True)
    ]
    return names, Rows((np.cumsum(is_new) - 1)[firsts], edges)
