"""Read ARPA files, in all the forms that other tools write."""

from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from lmapps.lm.arpa.assembly import table_of
from lmapps.lm.arpa.entries import Entries, parse_entries
from lmapps.lm.arpa.sections import Sections
from lmapps.lm.store.lookup import MAX_ORDER
from lmapps.lm.store.table import NgramTable
from lmapps.support.errors import InputError
from lmapps.support.output import PathLike
from lmapps.support.threads import parallel_map
from lmapps.text.files import NotTextError, TextFile
from lmapps.text.vocabulary import SPECIAL_WORDS, UNKNOWN, Vocabulary


def read_arpa(path: PathLike) -> tuple[Vocabulary, NgramTable]:
    file, vocabulary = TextFile(path, is_auxiliary=True), Vocabulary()
    parse = partial(parse_entries, file, vocabulary)
    entries: list[Entries] = []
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
    return vocabulary, table_of(file, entries, len(vocabulary), order)


def _with_lower_case_markers(
    vocabulary: Vocabulary, entries: list[Entries]
) -> tuple[Vocabulary, list[Entries]]:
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
    ids = new_ids[Entries(*columns).ngrams]
    is_kept = np.ones(len(ids), bool)
    is_kept[np.flatnonzero(ids == UNKNOWN)[:-1]] = False  # the last counts, as in KenLM
    entries = [Entries(*(column[is_kept] for column in columns)), *entries[len(unigrams) :]]
    return vocabulary, [part._replace(ngrams=new_ids[part.ngrams]) for part in entries]
