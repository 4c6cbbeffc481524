"""Write ARPA files."""

from functools import partial

import numpy as np

from lmapps.lm.store.table import LOG_ZERO, NgramTable
from lmapps.support.arrays import Floats, Ints
from lmapps.support.kernels import inline, kernel
from lmapps.support.memory import release
from lmapps.support.output import PathLike, text_output
from lmapps.support.progress import track
from lmapps.support.scratch import pieces
from lmapps.support.threads import parallel_map
from lmapps.text.vocabulary import Vocabulary

_DECIMALS = 7
_NUMBER_WIDTH = 24
_TAB, _LINE_FEED, _SPACE, _MINUS, _POINT, _ZERO = b"\t\n -.0"


def write_arpa(vocabulary: Vocabulary, table: NgramTable, path: PathLike) -> None:
    trie = table.trie
    lengths = np.diff(vocabulary.offsets)

    def lines(order: int, rows: slice) -> Ints:
        ngrams = trie.ngrams(order, rows)
        text = np.empty(lengths[ngrams].sum() + 2 * _NUMBER_WIDTH * len(ngrams), np.uint8)
        log_probs, backoffs = np.minimum(table.log_probs[rows], 0), table.backoffs[rows]
        size = _format(text, ngrams, log_probs, backoffs, vocabulary.spelling, vocabulary.offsets)
        for array in table.arrays.values():
            release(array)
        return text[:size]

    with text_output(path) as file:
        file.write(b"\\data\\\n")
        for order, size in enumerate(np.diff(trie.bounds), 1):
            file.write(b"ngram %d=%d\n" % (order, size))
        for order in range(1, trie.order + 1):
            file.write(b"\n\\%d-grams:\n" % order)
            parts = list(pieces(trie.level(order)))
            texts = parallel_map(partial(lines, order), parts)
            for text in track(texts, f"writing {order}-grams", len(parts)):
                file.write(text.data)
        file.write(b"\n\\end\\\n")


@inline
def _put_number(text: Ints, at: int, value: float) -> int:
    value = min(value, 1e9) if value > -1e9 else LOG_ZERO
    digits, decimals = int(abs(value) * 10**_DECIMALS + 0.5), _DECIMALS
    text[at] = _MINUS
    at += value < 0 and digits > 0
    while decimals and digits % 10 == 0:
        digits, decimals = digits // 10, decimals - 1
    width, limit = 1, 10
    while width <= decimals or digits >= limit:
        width, limit = width + 1, limit * 10
    end = place = at + width + (decimals > 0)
    for written in range(width):
        if written == decimals and decimals:
            place -= 1
            text[place] = _POINT
        place -= 1
        text[place] = _ZERO + digits % 10
        digits //= 10
    return end


@kernel
def _format(
    text: Ints, ngrams: Ints, log_probs: Floats, backoffs: Floats, spelling: Ints, offsets: Ints
) -> int:
    """Fill `text` with a line for each n-gram. `backoffs` is empty at the top order."""
    at = 0
    for row in range(len(ngrams)):
        at = _put_number(text, at, float(log_probs[row]))
        for column in range(ngrams.shape[1]):
            text[at] = _SPACE if column else _TAB
            at += 1
            word = ngrams[row, column]
            for place in range(offsets[word], offsets[word + 1] - 1):
                text[at] = spelling[place]
                at += 1
        if len(backoffs):  # zeros too: some readers drop a line that has no backoff
            text[at] = _TAB
            at = _put_number(text, at + 1, float(backoffs[row]))
        text[at] = _LINE_FEED
        at += 1
    return at
