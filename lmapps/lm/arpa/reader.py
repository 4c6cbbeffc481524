"""Read ARPA files, in all the forms that other tools write."""

import re
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from lmapps.lm.arpa.sections import Lines, Sections
from lmapps.lm.count.counting import trie_of
from lmapps.lm.store.lookup import NO_ROW
from lmapps.lm.store.table import HIGHEST_LOG, NgramTable
from lmapps.lm.store.trie import MAX_ORDER, Trie
from lmapps.support.arrays import Floats, Ints
from lmapps.support.errors import InputError
from lmapps.support.output import PathLike
from lmapps.support.threads import parallel_map
from lmapps.text.fields import lines_of, parse_numbers, split_fields
from lmapps.text.files import NotTextError, TextFile
from lmapps.text.vocabulary import END, SPECIAL_WORDS, START, UNKNOWN, Vocabulary

LOG_ZERO = -99
UNLISTED_UNKNOWN = -100  # KenLM's score for unknown words when a file has no <unk>
_INFINITY = re.compile(rb"(?i)-inf(?:inity)?")


class _Entries(NamedTuple):
    """N-grams of one order, their numbers, and the line of the file that each is on."""

    ngrams: Ints
    log_probs: Floats
    backoffs: Floats
    lines: Ints

    @property
    def order(self) -> int:
        return int(self.ngrams.shape[1])


def read_arpa(path: PathLike) -> tuple[Vocabulary, NgramTable]:
    file, vocabulary = TextFile(path, is_auxiliary=True), Vocabulary()
    parse = partial(_parse, file, vocabulary)
    entries: list[_Entries] = []
    try:
        sections = Sections(file)
        for are_words, parts in groupby(sections, lambda part: part.order == 1):
            # The unigrams make the vocabulary. The rest only read it, so threads can share them.
            entries += (map if are_words else parallel_map)(parse, parts)
    except NotTextError as error:
        raise InputError(f"{path}: not an lmapps model or an ARPA file, or damaged") from error
    by_order = groupby(entries, lambda part: part.order)
    sections.check_complete({n: sum(len(part.ngrams) for part in parts) for n, parts in by_order})
    vocabulary, entries = _with_lower_case_markers(vocabulary, entries)
    # An empty top order counts: it brings the backoffs of the order below into use.
    order = min(max(sections.declared), MAX_ORDER)
    return vocabulary, _table(file, entries, len(vocabulary), order)


def _with_lower_case_markers(
    vocabulary: Vocabulary, entries: list[_Entries]
) -> tuple[Vocabulary, list[_Entries]]:
    """Read <UNK> as <unk>, and <S> and </S> likewise unless the file has the lower-case ones."""
    unigrams = [part for part in entries if part.order == 1]
    renamed = {
        word.upper(): word
        for marker, word in enumerate(SPECIAL_WORDS)
        if word.upper() in vocabulary
        and (marker == UNKNOWN or not any(marker in part.ngrams for part in unigrams))
    }
    if not renamed:
        return vocabulary, entries
    words = [renamed.get(word, word) for word in vocabulary]
    vocabulary = Vocabulary(words)
    new_ids = vocabulary.ids(words)
    columns: list[Any] = [np.concatenate(column) for column in zip(*unigrams, strict=True)]
    ids = new_ids[_Entries(*columns).ngrams]
    is_kept = np.ones(len(ids), bool)
    is_kept[np.flatnonzero(ids == UNKNOWN)[:-1]] = False  # the last counts, as in KenLM
    entries = [_Entries(*(column[is_kept] for column in columns)), *entries[len(unigrams) :]]
    return vocabulary, [part._replace(ngrams=new_ids[part.ngrams]) for part in entries]


def _parse(file: TextFile, vocabulary: Vocabulary, part: Lines) -> _Entries:
    order, first_line, text = part
    starts, ends = split_fields(text)
    firsts, sizes = lines_of(starts, ends)
    lines = np.flatnonzero(sizes)
    firsts, sizes = firsts[lines], sizes[lines]

    def require(is_good: Any, problem: str) -> None:
        if not is_good.all():
            raise file.error(first_line + int(lines[is_good.argmin()]), problem)

    def logs(fields: Ints) -> Floats:
        values = parse_numbers(text, starts[fields], ends[fields])
        for place in np.flatnonzero(np.isnan(values)):
            if _INFINITY.fullmatch(text[starts[fields[place]] : ends[fields[place]]]):
                values[place] = LOG_ZERO
        values[(values == LOG_ZERO) | (values < -1e30)] = -np.inf
        return np.where(values >= HIGHEST_LOG, np.nan, values).astype(np.float32)

    shape = f"expected a log probability, {order} word(s) and perhaps a backoff"
    has_backoff = sizes == order + 2
    require(has_backoff | (sizes == order + 1), shape)
    log_probs, backoffs = logs(firsts), np.zeros(len(lines), np.float32)
    backoffs[has_backoff] = logs(firsts[has_backoff] + order + 1)
    require(~np.isnan(log_probs + backoffs), shape)
    require(log_probs < 1e-3, "a log probability cannot be above 0")

    fields = (firsts[:, None] + np.arange(1, order + 1)).ravel()
    spans = starts[fields], ends[fields]
    ids = vocabulary.add(text, spans) if order == 1 else vocabulary.find(text, *spans)
    ngrams = ids.reshape(-1, order)
    if (ids < 0).any():
        require((ngrams >= 0).all(axis=1), "a word here is not among the unigrams")
    return _Entries(ngrams, log_probs, backoffs, (first_line + lines).astype(np.uint32))


def _table(file: TextFile, entries: list[_Entries], size: int, order: int) -> NgramTable:
    entries = [part for part in entries if len(part.ngrams)]
    trie = trie_of([part.ngrams for part in entries], size, order)
    log_probs = np.full(len(trie), np.nan, np.float32)
    backoffs = np.zeros(len(trie.first_child) - 1, np.float32)

    def store(part: _Entries) -> int:
        rows = trie.find(part.ngrams)
        usable = rows != NO_ROW  # an n-gram with <s> inside it can never be asked for
        log_probs[rows[usable]] = part.log_probs[usable]
        if part.order < order:
            backoffs[rows[usable]] = part.backoffs[usable]
        return int(np.count_nonzero(usable))

    stored = sum(parallel_map(store, entries))
    if stored > np.count_nonzero(~np.isnan(log_probs)):  # some row was written twice
        _check_repeats_agree(file, entries, trie)
    for marker, unlisted in ((END, -np.inf), (UNKNOWN, UNLISTED_UNKNOWN)):
        if np.isnan(log_probs[marker]):
            log_probs[marker] = unlisted
    log_probs[START] = -np.inf
    table = NgramTable.of(trie, log_probs, backoffs)
    for length in range(2, order):  # a context that the file skipped gets its backed-off score
        level = trie.level(length)
        gaps = level.start + np.flatnonzero(np.isnan(log_probs[level]))
        log_probs[gaps] = backoffs[trie.parents_of(gaps)] + table.lower_scores(length, gaps)
    return table


def _check_repeats_agree(file: TextFile, entries: list[_Entries], trie: Trie) -> None:
    rows = np.concatenate([trie.find(part.ngrams) for part in entries])
    numbers = np.concatenate([np.c_[part.log_probs, part.backoffs] for part in entries])
    lines = np.concatenate([part.lines for part in entries])
    _, firsts, copies = np.unique(rows, return_index=True, return_inverse=True)
    differs = (numbers != numbers[firsts[copies]]).any(axis=1) & (rows != NO_ROW)
    if differs.any():
        place = differs.argmax()
        problem = f"line {lines[firsts[copies[place]]]} has this n-gram with other numbers"
        raise file.error(int(lines[place]), f"{problem} (<UNK> counts as <unk>); keep one of them")
