"""American or British spelling. A word that may be right in both, or be a name, is left."""

import re
from collections.abc import Iterator, Set
from functools import cache
from pathlib import Path

import numpy as np

from lmapps.apps.spelling.prose.markup.segments import Kind
from lmapps.apps.spelling.prose.pieces import Prose
from lmapps.apps.spelling.typed.house.casing import in_case_of
from lmapps.apps.spelling.typed.surroundings import gap_before, is_amid_english, neighbours, word_at
from lmapps.correct.correction import Alternative, Verdict
from lmapps.correct.passage import Case, Gap, Passage
from lmapps.correct.propose.lexicon import TECHNICAL_SIZE, english_lexicon
from lmapps.english import FOLDER
from lmapps.support.errors import InputError
from lmapps.text.vocabulary import UNKNOWN

AMERICAN, BRITISH = LOCALES = ("en-US", "en-GB")
CONFIDENCE = 0.99

_WORD = re.compile(r"[^\W\d_]+")
_PREFIX = re.compile(r"(?:un|re|de|pre|mis|non|sub|over|under|multi|auto|inter|co)(?=.{6})")
_SUFFIX = re.compile(r"(?<=...is)(?:ab(?:le|ility)|ers?|ations?)$")
# With a capital, these are names as often as not.
_NAMELIKE = re.compile(r"gr[ae]ys?|labou?r|tyre|honor|sab(?:er|re)s?|spect(?:er|re)|savior|saviour")
_ENDS_A_NAME = re.compile(
    r"(?:harbou?r|cent(?:er|re)|theat(?:er|re)|organisation|defen[cs]e|programme|arbor|honou?r)s?"
)
_JOINS_A_NAME = {"of", "for", "de"}
_STYLE_PROPERTY = re.compile(r"(?:background|border|text|font|outline|no)-color|color-scheme")


def locale_named(name: str) -> str:
    """Return one of `LOCALES`. Case does not matter, and `_` is as good as `-`."""
    for locale in LOCALES:
        if isinstance(name, str) and name.lower().replace("_", "-") == locale.lower():
            return locale
    raise InputError(f"unknown locale {name!r}; choose {' or '.join(LOCALES)}")


def table_path(locale: str) -> Path:
    return FOLDER / "locales" / f"{locale}.tsv"


@cache
def _table(locale: str) -> dict[str, str]:
    words = table_path(locale).read_text(encoding="utf-8").split()
    return dict(zip(words[::2], words[1::2], strict=True))


class Locale:
    def __init__(self, name: str, personal: Set[str]) -> None:
        self.name = locale_named(name)
        self._table, self._personal = _table(self.name), personal

    def spelling_of(self, word: str) -> str:
        """Return a word in lower case as this country spells it."""
        stem = word.removesuffix("'s")
        if stem in self._personal:
            return word
        return (self._table.get(stem) or self._derived(stem) or stem) + word[len(stem) :]

    def verdicts(self, prose: Prose) -> Iterator[Verdict]:
        """Yield a fix for each word that has the other country's spelling."""
        passage = prose.passage
        is_other = np.array([self.spelling_of(word) != word for word in passage.types], np.bool_)
        places = np.flatnonzero(is_other[passage.type_ids] & passage.is_editable)
        names = _Names(prose)
        for at in places.tolist():
            start, end = passage.starts.item(at), passage.ends.item(at)
            written = prose.piece.view[start:end]
            is_left = names.has(at) or _is_literal(passage, at) or _is_abroad(passage, at)
            is_left = is_left or written != passage.text[start:end]
            if not is_left and (right := self._respelled(written)) != written:
                yield Verdict(start, end, [Alternative(right, CONFIDENCE)])

    def localised(self, prose: Prose, verdicts: list[Verdict]) -> Iterator[Verdict]:
        """Put the corrector's own readings into this spelling, unless they mend a name."""
        names = _Names(prose)
        for verdict in verdicts:
            at = prose.passage.words_in(verdict.start, verdict.end).start
            readings = [Alternative(self._respelled(text), p) for text, p in verdict.readings]
            is_kept = not verdict.readings[0].confidence or readings == verdict.readings
            is_kept = is_kept or names.has(at, verdict.readings[0].replacement.lower())
            yield verdict if is_kept else verdict._replace(readings=readings)

    def _respelled(self, text: str) -> str:
        def respelled(word: re.Match[str]) -> str:
            right = self.spelling_of(word[0].lower())
            return word[0] if right == word[0].lower() else in_case_of(word[0], right)

        return _WORD.sub(respelled, text)

    def _derived(self, word: str) -> str | None:
        """Respell a word that is too new for the dictionary, such as *deserialisable*."""
        prefix, suffix = _PREFIX.match(word), _SUFFIX.search(word)
        for head in ("", prefix[0]) if prefix else ("",):
            root = word[len(head) :]
            right = self._table.get(root)
            if suffix and not right and (verb := self._table.get(root[: -len(suffix[0])] + "e")):
                right = verb[:-1] + suffix[0]
            if right and not _is_in_dictionary(word):
                return head + right
        return None


class _Names:
    """Tells the capital of a name or a title from that of a sentence or a heading."""

    def __init__(self, prose: Prose) -> None:
        self.passage = passage = prose.passage
        self._is_opening = passage.opens_sentence | (passage.gaps[:-1] & Gap.COLON > 0)
        self._is_heading = np.zeros(len(passage), np.bool_)
        for kind, start, end in prose.piece.guards:
            if kind is Kind.HEADING:
                self._is_heading[passage.words_in(start, end)] = True
        is_inner_capital = (passage.cases == Case.CAPITAL) & ~self._is_opening & ~self._is_heading
        self._as_name, self._as_word = (
            np.bincount(passage.type_ids, flags, len(passage.types))
            for flags in (is_inner_capital, passage.cases == Case.LOWER)
        )

    def has(self, at: int, meant: str = "") -> bool:
        passage, case = self.passage, self.passage.cases[at]
        if case != Case.CAPITAL:
            return bool(case != Case.LOWER and not passage.is_shouted[at])
        word, type_id = (meant or word_at(passage, at)).removesuffix("'s"), passage.type_ids[at]
        if _NAMELIKE.fullmatch(word):
            return True
        if self._is_opening[at] and not self._leads_to_a_capital(at):
            return bool(self._as_name[type_id] > self._as_word[type_id])
        is_ordinary = self._as_word[type_id] > self._as_name[type_id]
        return not (self._is_heading[at] and is_ordinary and not _ENDS_A_NAME.fullmatch(word))

    def _leads_to_a_capital(self, at: int) -> bool:
        passage = self.passage
        for place in range(at + 1, min(at + 3, len(passage))):
            if passage.gaps[place] & ~(Gap.SPACE | Gap.HYPHEN):
                break
            if passage.cases[place] != Case.LOWER:
                return True
            if word_at(passage, place) not in _JOINS_A_NAME:
                break
        return False


def _is_literal(passage: Passage, at: int) -> bool:
    """A word alone in quotation marks is a value or a mention. Style sheets are American."""
    before, after = gap_before(passage, at), gap_before(passage, at + 1).lstrip(",.")
    if before.endswith(tuple("\"“'‘")) and after.startswith(tuple("\"”'’")):
        return True
    first, last = max(at - 1, 0), min(at + 1, len(passage) - 1)
    return bool(_STYLE_PROPERTY.search(passage.view, passage.starts[first], passage.ends[last]))


def _is_abroad(passage: Passage, at: int) -> bool:
    """*Centre* is French too, and *color* Spanish."""
    lexicon, places = english_lexicon(), neighbours(passage, at)
    words = [word_at(passage, each) for each in places[passage.cases[places] == Case.LOWER]]
    foreign = lexicon.are_foreign(lexicon.vocabulary.ids(words, missing=UNKNOWN)).sum()
    return bool(foreign >= max(2, len(words) / 4) or (foreign and not is_amid_english(passage, at)))


def _is_in_dictionary(word: str) -> bool:
    lexicon = english_lexicon()
    word_id = lexicon.vocabulary.ids([word])[0]
    return bool(word_id >= 0 and lexicon.sizes[word_id] < TECHNICAL_SIZE)
