"""Read count files: an n-gram and its count on each line, as in Google Web 1T and SRILM."""

from collections.abc import Iterator, Sequence

import numpy as np

from lmapps.lm.count.counts import NgramCounts
from lmapps.lm.count.google_books import has_years, summed_over_years
from lmapps.lm.count.shards import Records, ShardCounter, Source, count_in_shards
from lmapps.support.arrays import Ints
from lmapps.support.errors import InputError
from lmapps.support.scratch import Workspace, pieces
from lmapps.text.fields import lines_of, parse_numbers, split_fields
from lmapps.text.files import TextFile
from lmapps.text.normalizers import normalizer
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import END, SPECIAL_WORDS, START, Vocabulary, to_bytes

MAX_COUNT = 2**53  # the parser's doubles are exact up to here
MAX_TOTAL = 2**62


class CountFiles:
    """The files' n-grams as records, kept so that they can be counted under any vocabulary."""

    def __init__(
        self,
        files: Sequence[TextFile],
        tokenizer: Tokenizer,
        order: int,
        with_markers: bool,
        space: Workspace,
    ) -> None:
        self.vocabulary, self.order, self.space = Vocabulary(), order, space
        self._ngrams, self._counts = space.column(np.int32), space.column(np.int64)
        total, longest = 0.0, 0
        for file in files:
            for ngrams, counts in _read(file, tokenizer, self.vocabulary, order):
                longest = max(longest, ngrams.shape[1] if len(counts) else 0)
                # Nothing is predicted across the start of a sentence.
                is_used = (ngrams[:, 1:] > START if with_markers else ngrams > END).all(axis=1)
                total += counts[is_used].sum(dtype=float)
                self._keep(ngrams[is_used], counts[is_used])
        names = ", ".join(file.name for file in files[:3])
        if longest < order or not total:
            raise InputError(f"{names}: no {order}-grams; give the order of the counts")
        if total > MAX_TOTAL:
            raise InputError(f"{names}: the counts add up to more than {MAX_TOTAL:.1e}")
        self._total = 2 * int(total)

    def _keep(self, ngrams: Ints, counts: Ints) -> None:
        """Add these n-grams and, with count 0 so that they have rows, their suffixes."""
        for start in range(ngrams.shape[1]):
            suffixes = ngrams[:, start:]
            padding = (0, 0), (0, self.order - suffixes.shape[1])
            self._ngrams.append(np.pad(suffixes, padding, constant_values=START))
            self._counts.append(np.zeros_like(counts) if start else counts)

    def counted(self, new_ids: Ints, words: int, counter: ShardCounter) -> NgramCounts:
        """Total the records, with each word's id replaced. Missing lower orders are derived."""
        order, space = self.order, self.space

        def read(rows: slice) -> Records:
            ngrams = self._ngrams[rows.start * order : rows.stop * order].reshape(-1, order)
            return Records(new_ids[ngrams], self._counts[rows])

        source = Source(len(self._counts), read, Records._make, self._total)
        trie, counts = count_in_shards(source, words, order, space, counter)
        ngrams = NgramCounts(trie, counts, space=space)
        _derive_lower_orders(ngrams)
        ngrams.sentence_markers = bool(counts[END])
        ngrams.cut_off = not any((counts[rows] == 1).any() for rows in pieces(trie.level(order)))
        return ngrams


def _derive_lower_orders(ngrams: NgramCounts) -> None:
    """An n-gram occurs at least as often as it was listed, and as the longer ones that hold it."""
    trie, counts, space = ngrams.trie, ngrams.counts, ngrams.space
    # Counting added each record to its prefixes too. Take that back, to leave what was listed.
    for parents in trie.families_below(trie.order):
        counts[parents] -= trie.child_totals(counts, parents)
    as_suffix = space.array(int(trie.bounds[-2]), counts.dtype)
    for order in range(trie.order - 1, 0, -1):
        space.tally(as_suffix, trie.level(order), ngrams.suffixes, trie.level(order + 1), counts)
        for rows in trie.families(trie.level(order)):
            as_prefix = trie.child_totals(counts, rows)
            counts[rows] = np.maximum(counts[rows], np.maximum(as_prefix, as_suffix[rows]))


def _read(
    file: TextFile, tokenizer: Tokenizer, vocabulary: Vocabulary, order: int
) -> Iterator[tuple[Ints, Ints]]:
    """Yield matrices of n-grams up to `order` and their counts, adding words to `vocabulary`."""
    normalize, line, is_by_year = normalizer(tokenizer.normalize), 1, has_years(file)
    for lines_read in file.line_blocks():
        block = summed_over_years(file, line, lines_read) if is_by_year else lines_read
        for special in SPECIAL_WORDS:  # Web 1T writes them in capitals
            block = block.replace(special.upper(), special)
        text = to_bytes(normalize(block))
        starts, ends = split_fields(text)
        firsts, sizes = lines_of(starts, ends)
        lasts = firsts + sizes - 1
        counts = parse_numbers(text, starts[lasts], ends[lasts])
        is_count = (counts == np.floor(counts)) & (counts >= 0) & (counts < MAX_COUNT)
        if (bad := (sizes == 1) | (sizes > 0) & ~is_count).any():
            problem = "expected an n-gram and then its count, a whole number below 2^53"
            raise file.error(line + int(bad.argmax()), problem)
        for length in range(1, order + 1):
            lines = np.flatnonzero((sizes == length + 1) & (counts > 0))
            fields = (firsts[lines, None] + np.arange(length)).ravel()
            ids = vocabulary.add(text, (starts[fields], ends[fields]))
            yield ids.reshape(-1, length), counts[lines].astype(np.int64)
        line += lines_read.count("\n")
