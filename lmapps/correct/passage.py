"""A stretch of prose as arrays: one entry for each word."""

import unicodedata
from collections.abc import Iterable

import numpy as np

from lmapps.correct.view import FILLER, Span
from lmapps.support.arrays import Flags, Ints
from lmapps.text.vocabulary import UNKNOWN, Vocabulary, to_bytes
from lmapps.text.words import find_words, spell_out

LONGEST_WORD = 28


# Plain integers, since NumPy is slow with enum members.
class Gap:
    """Bits for what stands between two words."""

    SPACE, HYPHEN, COMMA, STOP, COLON, QUOTE = 1, 2, 4, 8, 16, 32
    APOSTROPHE, OPEN, CLOSE, OTHER, SENTENCE = 64, 128, 256, 512, 1024


class Case:
    LOWER, CAPITAL, UPPER, MIXED = range(4)


_GAP_CHARACTERS = {
    0: FILLER,
    Gap.SPACE: " \t\r\n\xa0\u2029",
    Gap.HYPHEN: "-‐‑–—",
    Gap.COMMA: ",",
    Gap.STOP: ".!?…",
    Gap.COLON: ":;",
    Gap.QUOTE: '"“”«»',
    Gap.APOSTROPHE: "'‘’",
    Gap.OPEN: "([",
    Gap.CLOSE: ")]",
}
_EMOJI = slice(0x1F300, 0x1FB00)  # they decorate a sentence, and say nothing of its words
_GAP_OF_CODE = np.full(_EMOJI.stop + 1, Gap.OTHER, np.uint16)
_GAP_OF_CODE[_EMOJI] = 0
for _gap, _characters in _GAP_CHARACTERS.items():
    _GAP_OF_CODE[list(map(ord, _characters))] = _gap


class Passage:
    """The words of `view`, which is a view of `text`. Those within `fixed` are never changed."""

    def __init__(self, text: str, view: str, fixed: Iterable[Span] = ()) -> None:
        self.text, self.view = text, view
        words = find_words(self.view + " ")
        self.starts, self.ends = words.starts, words.ends
        self.opens_sentence: Flags = words.breaks[:-1] > 0
        self.opens_sentence[:1] = True
        self.sentences: Ints = np.cumsum(self.opens_sentence) - 1

        # Each distinct word is a type, so that most work is done once however often it occurs.
        self.prepared = to_bytes(unicodedata.normalize("NFC", spell_out(words)).lower())
        self.types = Vocabulary()
        type_ids = self.types.add(self.prepared)
        self.type_ids: Ints = type_ids[type_ids >= 0]

        edges = np.column_stack([self.starts, self.ends]).ravel()
        marks = np.bitwise_or.reduceat(_GAP_OF_CODE.take(words.codes, mode="clip"), edges)[1::2]
        self.gaps: Ints = np.append(Gap.SPACE, marks)
        """Before each word, and after the last."""
        self.gaps[np.append(self.opens_sentence, True)] |= Gap.SENTENCE
        has_space_after = words.codes[self.ends[:-1]] == ord(" ")
        self.may_join: Flags = has_space_after & (self.starts[1:] == self.ends[:-1] + 1)

        lengths = self.ends - self.starts
        is_capital = np.strings.isupper(words.codes.view("U1"))
        capitals = np.add.reduceat(is_capital, edges, dtype=np.int32)[::2]
        is_small = np.strings.islower(words.codes.view("U1"))
        is_all_capitals = ~np.logical_or.reduceat(is_small, edges)[::2]
        self.cases: Ints = np.where(is_all_capitals, Case.UPPER, Case.MIXED)
        self.cases[(capitals == 1) & is_capital[self.starts]] = Case.CAPITAL
        self.cases[capitals == 0] = Case.LOWER

        shouted = np.bincount(self.sentences, self.cases == Case.UPPER)
        quiet = np.bincount(self.sentences, ~is_all_capitals)
        self.is_shouted: Flags = (shouted > 2 * quiet + 1)[self.sentences]
        """Whether the sentence is in capitals, which then do not mark an acronym."""

        self.is_number = words.is_number
        self.is_editable: Flags = ~words.is_number & (lengths <= LONGEST_WORD)
        self._settle(words.codes, edges, capitals)
        self.is_editable &= self.cases != Case.MIXED
        for start, end in fixed:
            self.is_editable[self.words_in(start, end)] = False

    def _settle(self, codes: Ints, edges: Ints, capitals: Ints) -> None:
        """Let another kind of text revise `cases` and `may_join`."""

    def ids_in(self, vocabulary: Vocabulary) -> Ints:
        return vocabulary.ids_of(self.types, missing=UNKNOWN)[self.type_ids]

    def written_at(self, place: int) -> str:
        return self.view[self.starts[place] : self.ends[place]]

    def words_in(self, start: int, end: int) -> slice:
        """Return the places of the words that overlap `view[start:end]`."""
        first = self.ends.searchsorted(np.int32(start), "right")
        return slice(first, self.starts.searchsorted(np.int32(end)))

    def __len__(self) -> int:
        return len(self.starts)
