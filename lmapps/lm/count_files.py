"""Read Google Web 1T and SRILM count files: an n-gram and its count on each line."""

from collections.abc import Iterable, Iterator

import numpy as np

from lmapps.support.arrays import Ints
from lmapps.text.fields import lines_of, parse_numbers, split_fields
from lmapps.text.files import TextFile
from lmapps.text.normalizers import normalizer
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import SPECIAL_WORDS, Vocabulary, to_bytes

MAX_COUNT = 2**53  # the parser's doubles are exact up to here


def read_counts(
    files: Iterable[TextFile], tokenizer: Tokenizer, vocabulary: Vocabulary, order: int
) -> Iterator[tuple[Ints, Ints]]:
    """Yield matrices of n-grams up to `order` and their counts, adding words to `vocabulary`."""
    normalize = normalizer(tokenizer.normalize)
    for file in files:
        line = 1
        for block in file.line_blocks():
            for special in SPECIAL_WORDS:  # Web 1T writes them in capitals
                block = block.replace(special.upper(), special)
            text = to_bytes(normalize(block))
            starts, ends = split_fields(text)
            firsts, sizes = lines_of(starts, ends)
            lasts = firsts + sizes - 1
            counts = parse_numbers(text, starts[lasts], ends[lasts])
            is_count = (counts == np.floor(counts)) & (counts >= 0) & (counts < MAX_COUNT)
            if (bad := (sizes == 1) | (sizes > 0) & ~is_count).any():
                problem = "expected an n-gram and then its count, a whole number"
                raise file.error(line + int(bad.argmax()), problem)
            for length in range(1, order + 1):
                lines = np.flatnonzero((sizes == length + 1) & (counts > 0))
                fields = (firsts[lines, None] + np.arange(length)).ravel()
                ids = vocabulary.add(text, (starts[fields], ends[fields]))
                yield ids.reshape(-1, length), counts[lines].astype(np.int64)
            line += len(sizes)
