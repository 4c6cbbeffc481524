"""The spelling corrector that users call."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from contextlib import suppress
from copy import copy
from functools import partial

from lmapps.apps.spelling.prose import page_files
from lmapps.apps.spelling.prose.markup import PLAIN
from lmapps.apps.spelling.prose.pieces import Piece, Prose, advance, pieces
from lmapps.apps.spelling.typed.profile import Typed, TypedEnglish
from lmapps.correct.correction import Alternative, Correction, Review, Verdict
from lmapps.correct.judge.usage import Usage
from lmapps.correct.page import Choices, Page
from lmapps.correct.passage import Passage
from lmapps.correct.profile import Findings, Profile
from lmapps.correct.propose.channel import BUILT_IN, Channel
from lmapps.correct.propose.language import Language
from lmapps.correct.scans.profile import Scanned
from lmapps.lm.builtin import ENGLISH
from lmapps.lm.loading import load_word_model
from lmapps.lm.scorer import Scorer
from lmapps.lm.stored import HUB_PREFIX, is_transformer_name
from lmapps.lm.transformer.model import Transformer
from lmapps.support.errors import InputError
from lmapps.support.output import PathLike
from lmapps.support.threads import parallel_map
from lmapps.text.files import TextFile
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.words import NUMBER
lazy from lmapps.apps.spelling.typed.house.style import HouseStyle

Source = tuple[Iterable[str], str]
"""A document's blocks of text, and its markup."""

THREADS = 3  # more would only queue for the GIL
_Parts = tuple[
    Scorer,
    Channel | PathLike,
    float | None,
    set[str],
    Transformer | None,
    str | None,
    Mapping[str, str],
]


def profile_for(language: Language, personal: Set[str] = frozenset()) -> Profile:
    if language.channel.is_for_scans:
        return Scanned(language, personal)
    return (TypedEnglish if language.is_english else Typed)(language, personal)


class SpellCorrector:
    """Corrects misspellings, and real words used in error, from the words around them.

    >>> SpellCorrector().correct("I got a letter form my bank.")
    'I got a letter from my bank.'

    `model` is a path or a model. `threshold` is the confidence that a correction needs.
    `words` are never changed, and are offered as fixes: a list, or a file with one a line.
    `channel` is the error model: "typing", "ocr", or one that `fit-channel` learned.
    `second_opinion` is a transformer, or its name "hf:NAME", that rejudges the doubtful places.
    `locale` is "en-US" or "en-GB", and makes the other country's spelling an error.
    `corrections` maps words or phrases to what must always replace them.
    """

    _profile_for: Callable[[Language, Set[str]], Profile] = staticmethod(profile_for)

    def __init__(
        self,
        model: Scorer | PathLike = ENGLISH,
        *,
        threshold: float | None = None,
        words: Iterable[str] | PathLike = (),
        channel: Channel | PathLike = "typing",
        second_opinion: Transformer | str | None = None,
        locale: str | None = None,
        corrections: Mapping[str, str] | None = None,
    ) -> None:
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError(f"the threshold is a probability from 0 to 1, not {threshold}")
        if not (isinstance(channel, Channel) or channel in BUILT_IN):
            channel = Channel.load(channel)
        scorer = load_word_model(model) if isinstance(model, str | os.PathLike) else model
        listed = personal_words(words, normalize="none")
        transformer = None if second_opinion is None else _transformer(second_opinion, channel)
        table = {} if corrections is None else corrections
        self.__setstate__((scorer, channel, threshold, listed, transformer, locale, table))

    def __getstate__(self) -> _Parts:
        """The rest is derived from these, so it need not travel."""
        model, transformer = self._profile.language.model, self._profile.second_opinion
        return (
            model,
            self._channel,
            self.threshold,
            self._as_listed,
            transformer,
            self.locale,
            self._table,
        )

    def __setstate__(self, parts: _Parts) -> None:
        scorer, self._channel, threshold, listed, transformer, self.locale, self._table = parts
        self._as_listed, self.words = listed, personal_words(listed)
        self._mixed_case = {word.lower(): word for word in sorted(listed) if _has_mixed_case(word)}
        language = Language.of(scorer, _opened(self._channel))
        self._profile = self._profile_for(language, self.words)
        self._profile.second_opinion = transformer
        self._style = None
        if self.locale is not None or self._table != {}:
            # Its patterns take some milliseconds to compile, which most runs need not pay.
            self._style = HouseStyle(self.locale, self._table, self.words, language.is_english)
            self._table = dict(self._table)
            if self._style.locale:
                self.locale = self._style.locale.name
                self._profile.spelling_of = self._style.locale.spelling_of
        self.threshold = self._profile.threshold if threshold is None else threshold

    @property
    def second_opinion(self) -> Transformer | None:
        return self._profile.second_opinion

    @property
    def learns_projects(self) -> bool:
        return self._profile.learns_projects

    def correct(self, text: str, markup: str = PLAIN) -> str:
        """Return `text` corrected. `markup` is a name that `spellfix --markup` takes."""
        return "".join(review.corrected for review in self.review([_checked(text)], markup))

    def correct_all(self, texts: Iterable[str], markup: str = PLAIN) -> Iterator[str]:
        """Yield each text corrected. Scanned ones are read together, as one collection."""
        if isinstance(texts, str):
            raise InputError("expected several texts; for one, use correct")
        for text, corrector in self.in_collections(texts, lambda text: ([_checked(text)], markup)):
            yield corrector.correct(text, markup)

    def corrections(self, text: str, markup: str = PLAIN) -> list[Correction]:
        reviews = self.review([_checked(text)], markup)
        return [correction for review in reviews for correction in review.corrections]

    def review(
        self, blocks: Iterable[str], markup: str = PLAIN, doubts: bool = False
    ) -> Iterator[Review]:
        """Correct a document as it streams by. `doubts` adds suspects and unknown words."""
        if markup in page_files.FORMATS:
            return page_files.review(blocks, partial(self._review_page, doubts))

        def review_piece(piece: Piece) -> Review:
            return self._review(doubts, self.prose_of(piece))

        return parallel_map(review_piece, pieces(blocks, markup), THREADS)

    def read(self, blocks: Iterable[str], markup: str) -> list[Prose]:
        """Parse a document once, so that it can be counted and then reviewed."""
        return list(map(self.prose_of, pieces(blocks, markup)))

    def within(self, usage: Usage) -> SpellCorrector:
        """Return a corrector for the documents of a project, which `usage` has counted."""
        corrector = copy(self)
        corrector._profile = self._profile.within(usage)
        return corrector

    def in_collections[Document](
        self, documents: Iterable[Document], opened: Callable[[Document], Source]
    ) -> Iterator[tuple[Document, SpellCorrector]]:
        """Pair each document with a corrector which, for scans, has adapted to its collection."""
        if not isinstance(self._profile, Scanned):
            yield from ((document, self) for document in documents)
            return

        def passages_of(document: Document) -> list[Passage]:
            with suppress(InputError, OSError):  # it is raised when the document is reviewed
                blocks, markup = opened(document)
                if markup in page_files.FORMATS:
                    return [each.passage for each in self._of_page(page_files.read(blocks))]
                return [each.passage for each in self.read(blocks, markup)]
            return []

        for document, profile in self._profile.in_collections(documents, passages_of):
            corrector = copy(self)
            corrector._profile = profile
            yield document, corrector

    def __copy__(self) -> SpellCorrector:
        twin = object.__new__(type(self))  # without the rebuilding that a pickle needs
        vars(twin).update(vars(self))
        return twin

    def review_prose(self, prose: Iterable[Prose], doubts: bool) -> Iterator[Review]:
        return parallel_map(partial(self._review, doubts), prose, THREADS)

    def _review(self, doubts: bool, prose: Prose) -> Review:
        piece, passage = prose
        fixes, suspects, unknown = self._profile.review(passage, self.threshold, doubts)
        fixes, suspects = (
            list(map(self._in_listed_case, _clear_of_markup(piece, each)))
            for each in (fixes, suspects)
        )
        findings = Findings(fixes, suspects, unknown)
        fixes, suspects, unknown = self._style.applied(prose, findings) if self._style else findings
        return Review(
            piece.text, piece.start, _located(piece, fixes), _located(piece, suspects), unknown
        )

    def _in_listed_case(self, verdict: Verdict) -> Verdict:
        readings = [
            Alternative(text if text.isupper() else self._mixed_case.get(text.lower(), text), p)
            for text, p in verdict.readings
        ]
        return verdict._replace(readings=readings)

    def _review_page(self, doubts: bool, page: Page) -> Iterator[Review]:
        return self.review_prose(self._of_page(page), doubts)

    def _of_page(self, page: Page) -> Iterator[Prose]:
        return (
            self.prose_of(piece, page.choices(piece.start, piece.start + len(piece.text)))
            for piece in pieces([page.text], PLAIN)
        )

    def prose_of(self, piece: Piece, choices: Choices | None = None) -> Prose:
        return Prose(piece, self._profile.read(piece.text, piece.view, choices))


def personal_words(words: Iterable[str] | PathLike, normalize: str = "lower") -> set[str]:
    """Return the words of a list or a file as the corrector sees them. `#` begins a comment."""
    lines = TextFile(words).lines() if isinstance(words, str | os.PathLike) else words
    text = "\n".join(line.partition(" #")[0] for line in lines if not line.startswith("#"))
    return set(Tokenizer(normalize=normalize).tokens(text)) - {NUMBER}


def _has_mixed_case(word: str) -> bool:
    """A first capital may only have begun a sentence, but PyTorch is always spelled so."""
    return not word.isupper() and word[1:] != word[1:].lower()


def _opened(channel: Channel | PathLike) -> Channel:
    return channel if isinstance(channel, Channel) else Channel.load(channel)


def _transformer(given: Transformer | str, channel: Channel | PathLike) -> Transformer:
    if _opened(channel).is_for_scans:
        raise InputError("a second opinion is for typed text; leave it out with an OCR channel")
    if isinstance(given, Transformer):
        return given
    if not is_transformer_name(given):
        raise InputError(
            f"a second opinion comes from a transformer: name {HUB_PREFIX}NAME or"
            f" {HUB_PREFIX}FOLDER, not {given!r}"
        )
    return Transformer.load(given)


def _checked(text: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"expected a string to correct, not a {type(text).__name__}")
    return text


def _clear_of_markup(piece: Piece, verdicts: list[Verdict]) -> list[Verdict]:
    """A join would swallow the markup between its words."""
    text, view = piece.text, piece.view
    return [each for each in verdicts if text[each.start : each.end] == view[each.start : each.end]]


def _located(piece: Piece, verdicts: list[Verdict]) -> list[Correction]:
    corrections, line, column, at = [], piece.line, piece.column, 0
    for start, end, readings, kind in verdicts:
        original = piece.text[start:end]
        best, *others = readings
        if best.replacement == original and best.confidence:
            continue  # "well-known", broken at its hyphen
        objection = piece.objection(start, end, best.replacement)
        others = [each for each in others if not piece.objection(start, end, each.replacement)]
        (line, column), at = advance(line, column, piece.text[at:start]), start
        span = piece.start + start, piece.start + end
        corrections.append(
            Correction(line, column, *span, original, *best, tuple(others), kind, objection)
        )
    return corrections
