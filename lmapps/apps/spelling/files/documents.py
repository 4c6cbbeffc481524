"""List the files to check, and review each with the evidence of its project."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from lmapps.apps.spelling.corrector import Source, SpellCorrector
from lmapps.apps.spelling.files import discovery, project_cache
from lmapps.apps.spelling.files.ignoring import Rules
from lmapps.apps.spelling.files.project import (
    CODE,
    LARGEST_PROSE,
    MOST_PROSE,
    Member,
    ProjectFinder,
)
from lmapps.apps.spelling.prose import page_files
from lmapps.apps.spelling.prose.markup import PLAIN
from lmapps.apps.spelling.prose.markup.anchors import linked_anchors
from lmapps.apps.spelling.prose.pieces import Prose
from lmapps.correct.correction import Review
from lmapps.correct.judge.usage import Usage, Wording
from lmapps.support.errors import InputError
from lmapps.text.files import STANDARD_INPUT, TextFile, is_compressed
from lmapps.text.layout import layout_format
from lmapps.text.vocabulary import Vocabulary


class Document(NamedTuple):
    file: TextFile
    markup: str | None
    """None for source code and data."""
    is_named: bool
    real_path: str


class Listing(NamedTuple):
    documents: list[Document]
    passed_over: int
    """How many files in folders hold no prose."""
    barren: list[str]
    """The named folders that hold none at all."""


def listing(paths: Sequence[str], excluded: Rules, markup: str | None, comments: bool) -> Listing:
    """List the files that `paths` name or hold, each once."""
    found: dict[str, Document] = {}
    passed_over: set[Path] = set()
    barren = []

    def add(name: str | Path, markup: str | None, is_named: bool) -> None:
        real_path = STANDARD_INPUT if name == STANDARD_INPUT else os.path.realpath(name)
        found.setdefault(real_path, Document(TextFile(name), markup, is_named, real_path))

    for name in paths:
        path = Path(name)
        if name == STANDARD_INPUT:
            add(name, markup or PLAIN, is_named=True)
        elif os.path.isdir(path):  # noqa: PTH112 (it is quiet about permissions)
            files = discovery.files_in(path, excluded)
            markups = {file: discovery.markup_of(file, False, comments) for file in files}
            barren += [] if any(markups.values()) else [name]
            for file, own in markups.items():
                if own or os.path.isdir(file):  # noqa: PTH112 (one that could not be listed)
                    add(file, markup or own or PLAIN, is_named=False)
                else:
                    passed_over.add(file)
        elif not discovery.is_matched(path, excluded):
            add(name, markup or discovery.markup_of(path, True, comments), is_named=True)
    return Listing(list(found.values()), len(passed_over), barren)


class Library:
    """Reviews documents. One that fits in memory is read once, to be counted and then judged."""

    def __init__(
        self, corrector: SpellCorrector, documents: Sequence[Document], finder: ProjectFinder | None
    ) -> None:
        self._corrector, self._finder = corrector, finder
        self._small: dict[str, tuple[Document, Member]] = {}
        self._by_project: dict[Path | None, list[str]] = defaultdict(list)
        self._parsed: dict[str, list[Prose]] = {}
        self._anchors_linked_in = lru_cache(4)(self._find_linked_anchors)
        self._corrector_in = lru_cache(4)(self._learn)
        for document in documents if corrector.learns_projects else ():
            if member := _as_member(document):
                self._small[document.real_path] = document, member
                self._by_project[self._project_of(document)].append(document.real_path)
        scans = [each for each in documents if finder and self._is_collected(each)]
        self._collected = {each.real_path for each in scans} if len(scans) > 1 else set()
        self._in_collections = corrector.in_collections(scans, _opened_apart)

    def _is_collected(self, document: Document) -> bool:
        """Pipes cannot be read twice, and a long text is a collection by itself."""
        path = Path(document.real_path)
        is_file = document.real_path != STANDARD_INPUT and os.path.isfile(path)  # noqa: PTH113
        if document.real_path in self._small or not (document.markup and is_file):
            return False
        return document.markup in page_files.FORMATS or path.stat().st_size <= LARGEST_PROSE

    def prepare(self, document: Document, doubts: bool) -> Callable[[], Iterable[Review]]:
        """Learn the document's project if need be. Return the rest of the work, for any thread.

        Documents come in the order in which they were given.
        """
        if document.real_path in self._collected:
            return partial(_streamed, next(self._in_collections)[1], document, doubts)
        if document.real_path not in self._small:
            return partial(_streamed, self._corrector, document, doubts)
        project, member = self._project_of(document), self._small[document.real_path][1]
        corrector = None
        if self._finder and project:
            members = self._finder.members(project) or {}
            corrector = self._corrector_in(project, members.get(document.real_path) != member)
        return partial(self._reviewed, corrector, document, doubts)

    def _project_of(self, document: Document) -> Path | None:
        return self._finder.folder_for(Path(document.real_path).parent) if self._finder else None

    def _learn(self, project: Path, with_guests: bool) -> SpellCorrector | None:
        """Guests are the files being checked that the project leaves out, such as ignored ones."""
        assert self._finder
        members = self._finder.members(project) or {}
        own = ((path, self._small[path][1]) for path in self._by_project[project])
        guests = {path: each for path, each in own if with_guests and members.get(path) != each}
        if sum(guest.size for guest in guests.values()) > MOST_PROSE:
            return None
        name = f"{project}{' with comments' * self._finder.comments}"
        vocabulary, wordings = project_cache.wordings(name, members, self._wording)
        wordings += [self._wording(vocabulary, *guest) for guest in guests.items()]
        return self._corrector.within(Usage(vocabulary, wordings))

    def _wording(self, vocabulary: Vocabulary, path: str, member: Member) -> Wording:
        document, as_found = self._small.get(path, (None, None))
        file = document.file if document and as_found == member else TextFile(path)
        prose = []
        with suppress(InputError, OSError):  # it is reported if it is among the files to check
            if member.markup == CODE:
                return Wording.of_code(vocabulary, "".join(file.blocks()))
            if not _page_format(file, member.markup):
                prose = self._corrector.read(file.blocks(), member.markup)
                if as_found == member:
                    self._parsed[path] = prose
        return Wording.of_prose(vocabulary, (each.passage for each in prose))

    def _reviewed(
        self, corrector: SpellCorrector | None, document: Document, doubts: bool
    ) -> Iterable[Review]:
        path, (_, member) = document.real_path, self._small[document.real_path]
        prose = self._parsed.pop(path, None)
        if prose is None or Member.at(path, member.markup) != member:
            if _page_format(document.file, member.markup):
                return _streamed(self._corrector, document, doubts)
            prose = self._corrector.read(document.file.blocks(), member.markup)
        corrector = corrector or self._corrector.within(
            Usage.of([(each.passage for each in prose)])
        )
        links = partial(self._anchors_linked_in, self._project_of(document))
        prose = [
            each._replace(piece=each.piece._replace(links=(*each.piece.links, links)))
            for each in prose
        ]
        return list(corrector.review_prose(prose, doubts))

    def _find_linked_anchors(self, project: Path | None) -> set[str]:
        members = self._finder.members(project) if self._finder and project else None
        anchors = set()
        for path in {*(members or ()), *self._by_project[project]}:
            with suppress(InputError, OSError):  # it is reported if it is among the files to check
                anchors |= linked_anchors("".join(TextFile(path).blocks()))
        return anchors


def _as_member(document: Document) -> Member | None:
    """Pipes, archives and large files stream, and are judged a piece at a time."""
    path, markup = document.real_path, document.markup
    is_plain_file = path != STANDARD_INPUT and not is_compressed(path)
    if markup and markup not in page_files.FORMATS and is_plain_file and os.path.isfile(path):  # noqa: PTH113
        member = Member.at(path, markup)
        return member if member.size <= LARGEST_PROSE else None
    return None


def _page_format(file: TextFile, markup: str) -> str | None:
    return layout_format(file.head()) if markup in (PLAIN, "html") else None


def _streamed(corrector: SpellCorrector, document: Document, doubts: bool) -> Iterator[Review]:
    yield from corrector.review(*_opened(document), doubts)


def _opened(document: Document) -> Source:
    file, markup = document.file, document.markup or PLAIN
    markup = _page_format(file, markup) or markup
    return file.blocks(), markup


def _opened_apart(document: Document) -> Source:
    """A reading that fails leaves no trace for the next."""
    return _opened(document._replace(file=TextFile(document.file.path)))
