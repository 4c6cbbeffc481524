"""Review each document with its own settings, and with the evidence of its project."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

from lmapps.apps.spelling.corrector import Source, SpellCorrector
from lmapps.apps.spelling.files import project_cache
from lmapps.apps.spelling.files.documents import Document, Unsaved
from lmapps.apps.spelling.files.project import (
    CODE,
    LARGEST_PROSE,
    MOST_PROSE,
    Member,
    ProjectFinder,
)
from lmapps.apps.spelling.files.settings import Values
from lmapps.apps.spelling.prose import page_files
from lmapps.apps.spelling.prose.markup import PLAIN
from lmapps.apps.spelling.prose.markup.anchors import linked_anchors
from lmapps.apps.spelling.prose.pieces import Anchors, Prose
from lmapps.correct.correction import Review
from lmapps.correct.judge.usage import Usage, Wording
from lmapps.support.errors import InputError
from lmapps.support.unpacking import is_compressed
from lmapps.text.files import TextFile
from lmapps.text.layout import layout_format
from lmapps.text.vocabulary import Vocabulary


class Libraries:
    """Keeps a library for each group of documents that have the same settings."""

    def __init__(
        self,
        documents: Sequence[Document],
        finder: ProjectFinder,
        corrector_for: Callable[[Values, Path], SpellCorrector],
        may_be_strict: bool,
    ) -> None:
        self._settings, self._may_be_strict = finder.settings, may_be_strict
        groups: dict[int, list[Document]] = defaultdict(list)
        for document in documents:
            groups[id(self._settings.at(document.file.path))].append(document)
        self._libraries = {}
        for key, own in groups.items():
            settings = self._settings.of(own[0].file.path)
            values = settings.at(own[0].file.path)
            corrector = corrector_for(values, settings.folder)
            self._libraries[key] = Library(
                corrector, own, None if values.get("no-project") else finder
            )

    def prepare(self, document: Document, doubts: bool) -> Callable[[], Iterable[Review]]:
        values = self._settings.at(document.file.path)
        is_strict = self._may_be_strict and values.get("strict", False)
        return self._libraries[id(values)].prepare(document, doubts or is_strict)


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
                self._by_project[self._project_of(document.real_path)].append(document.real_path)
        scans = [each for each in documents if finder and self._is_collected(each)]
        self._collected = {each.real_path for each in scans} if len(scans) > 1 else set()
        self._in_collections = corrector.in_collections(scans, _opened_apart)

    def _is_collected(self, document: Document) -> bool:
        """A long text is a collection by itself."""
        path, markup = document.real_path, document.markup
        if path in self._small or not (markup and document.is_on_disk):
            return False
        return markup in page_files.FORMATS or Path(path).stat().st_size <= LARGEST_PROSE

    def prepare(self, document: Document, doubts: bool) -> Callable[[], Iterable[Review]]:
        """Learn the document's project if need be. Return the rest of the work, for any thread.

        Documents come in the order in which they were given.
        """
        if document.real_path in self._collected:
            return partial(_streamed, next(self._in_collections)[1], document, doubts)
        if isinstance(document.file, Unsaved) and document.file.is_small:
            return partial(self._reviewed_unsaved, document, doubts)
        if document.real_path not in self._small:
            return partial(_streamed, self._corrector, document, doubts)
        project, member = self._project_of(document.real_path), self._small[document.real_path][1]
        corrector = None
        if self._finder and project:
            members = self._finder.members(project) or {}
            corrector = self._corrector_in(project, members.get(document.real_path) != member)
        return partial(self._reviewed, corrector, document, doubts)

    def around(self, real_path: str, prose: list[Prose]) -> tuple[SpellCorrector, Anchors]:
        """Return the corrector and the project's links for text that stands in for a file."""
        project, passages = self._project_of(real_path), [each.passage for each in prose]
        links = partial(self._anchors_linked_in, project)
        if not self._corrector.learns_projects:
            return self._corrector, links
        vocabulary, wordings = self._kept(project) if project else (Vocabulary(), {})
        wordings[real_path] = Wording.of_prose(vocabulary, passages)
        return self._corrector.within(Usage(vocabulary, list(wordings.values()))), links

    def _reviewed_unsaved(self, document: Document, doubts: bool) -> Iterable[Review]:
        blocks, markup = _opened(document)
        if markup in page_files.FORMATS or not self._corrector.learns_projects:
            return self._corrector.review(blocks, markup, doubts)
        prose = self._corrector.read(blocks, markup)
        corrector, links = self.around(document.real_path, prose)
        return list(corrector.review_prose(linked(prose, links), doubts))

    def _project_of(self, real_path: str) -> Path | None:
        return self._finder.folder_for(Path(real_path).parent) if self._finder else None

    def _kept(self, project: Path) -> tuple[Vocabulary, dict[str, Wording]]:
        assert self._finder
        name = f"{project}{' with comments' * self._finder.settings.given.get('comments', False)}"
        return project_cache.wordings(name, self._finder.members(project) or {}, self._wording)

    def _learn(self, project: Path, with_guests: bool) -> SpellCorrector | None:
        """Guests are the files being checked that the project leaves out, such as ignored ones."""
        assert self._finder
        members = self._finder.members(project) or {}
        own = ((path, self._small[path][1]) for path in self._by_project[project])
        guests = {path: each for path, each in own if with_guests and members.get(path) != each}
        if sum(guest.size for guest in guests.values()) > MOST_PROSE:
            return None
        vocabulary, wordings = self._kept(project)
        added = [self._wording(vocabulary, *guest) for guest in guests.items()]
        return self._corrector.within(Usage(vocabulary, [*wordings.values(), *added]))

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
        links = partial(self._anchors_linked_in, self._project_of(path))
        return list(corrector.review_prose(linked(prose, links), doubts))

    def _find_linked_anchors(self, project: Path | None) -> set[str]:
        members = self._finder.members(project) if self._finder and project else None
        anchors = set()
        for path in {*(members or ()), *self._by_project[project]}:
            with suppress(InputError, OSError):  # it is reported if it is among the files to check
                anchors |= linked_anchors("".join(TextFile(path).blocks()))
        return anchors


def linked(prose: Iterable[Prose], links: Anchors) -> list[Prose]:
    return [
        each._replace(piece=each.piece._replace(links=(*each.piece.links, links))) for each in prose
    ]


def _as_member(document: Document) -> Member | None:
    """Pipes, archives and large files stream, and are judged a piece at a time."""
    path, markup = document.real_path, document.markup
    if (
        markup
        and markup not in page_files.FORMATS
        and not is_compressed(path)
        and document.is_on_disk
    ):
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
