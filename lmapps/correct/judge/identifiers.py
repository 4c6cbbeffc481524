"""The words inside code: `parse_header` and `parseHeader` both hold *parse* and *header*."""

import numpy as np

from lmapps.correct.view import LONGEST_RUN
from lmapps.support.arrays import Flags, Ints
from lmapps.text.vocabulary import Vocabulary
from lmapps.text.words import code_points

SHORTEST, LONGEST = 3, 28


def identifier_words(vocabulary: Vocabulary, text: str, view: str | None = None) -> Ints:
    """Add to `vocabulary` the words of `text` that `view` hides, and return an id for each use."""
    codes = code_points(text)
    data = np.zeros(len(codes) + 2, np.uint8)
    data[1:-1] = np.minimum(codes, 255)
    if view is not None:
        data[1:-1] *= codes != code_points(view)
    spaces = np.flatnonzero(data <= ord(" "))
    for run in np.flatnonzero(np.diff(spaces) > LONGEST_RUN).tolist():
        data[spaces[run] : spaces[run + 1]] = 0

    is_small, is_capital = data - ord("a") < 26, data - ord("A") < 26
    is_letter = is_small | is_capital | (data > 127)
    opens, closes = is_letter[1:] & ~is_letter[:-1], is_letter[:-1] & ~is_letter[1:]
    humps = is_small[:-1] & is_capital[1:]
    wholes, parts = _fields(opens, closes), _fields(opens | humps, closes | humps)
    is_piece = humps[parts[0] - 1] | humps[parts[1] - 1]
    starts, ends = np.hstack([wholes, parts[:, is_piece]])
    foreign = np.flatnonzero(data > 127)
    is_word = (ends - starts >= SHORTEST) & (ends - starts <= LONGEST)
    is_word &= foreign.searchsorted(starts) == foreign.searchsorted(ends)
    return vocabulary.add(data.tobytes().lower(), (starts[is_word], ends[is_word]))


def _fields(opens: Flags, closes: Flags) -> Ints:
    return np.array([np.flatnonzero(opens), np.flatnonzero(closes)], np.int32) + np.int32(1)
