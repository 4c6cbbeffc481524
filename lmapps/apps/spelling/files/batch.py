"""Run the corrector over files, in one of the command's modes."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from lmapps import console
from lmapps.apps.spelling.corrector import THREADS
from lmapps.apps.spelling.files import report
from lmapps.apps.spelling.files.discovery import is_source_code
from lmapps.apps.spelling.files.documents import Document, Unsaved
from lmapps.apps.spelling.files.finding import Finding, findings_of
from lmapps.apps.spelling.files.interactive import Dialogue
from lmapps.apps.spelling.files.library import Libraries
from lmapps.apps.spelling.files.rewriting import rewrite, version_of
from lmapps.correct.correction import Review
from lmapps.support.errors import InputError
from lmapps.support.output import shared_folder, text_output
from lmapps.support.threads import parallel_map
from lmapps.text.files import NotTextError, TextFile


class _Begun(NamedTuple):
    """A document whose reviews were made ahead, or will be made as they are read."""

    version: tuple[int, int]
    reviews: Iterable[Review]


class Selector(Protocol):
    """Decides which findings count."""

    untouched: int
    """How many files had no need to be read."""

    def narrowed(self, path: str, reviews: Iterable[Review]) -> Iterable[Review]: ...

    def finish(self) -> None: ...


@dataclass
class Batch:
    library: Libraries
    reporter: report.Reporter
    selector: Selector
    mode: str
    as_json: bool
    dialogue: Dialogue
    copies: dict[str, Path]
    """Where each file's corrected copy goes."""
    only_prose: bool
    """Whether a named file may hold no prose."""
    files_read: int = 0
    findings: int = 0
    failures: int = 0
    unknown: set[str] = field(default_factory=set)

    def run(self, all_documents: Sequence[Document]) -> None:
        # A reader that leaves, such as `head`, ends the process. So change files first, then tell.
        with console.held_back() if self.mode in ("write", "output") else nullcontext():
            self._run(all_documents)
        self.selector.finish()
        self.reporter.finish(read_everything=not self.failures)

    def _run(self, all_documents: Sequence[Document]) -> None:
        doubts = self.mode == "list-unknown"
        work = ((each, self.library.prepare(each, doubts)) for each in all_documents)
        begun = parallel_map(lambda job: self._begin(*job), work, THREADS)
        for (file, markup, is_named, _), outcome in zip(all_documents, begun, strict=True):
            if self.dialogue.has_quit:
                break
            try:
                with file.blamed():
                    if isinstance(outcome, Exception):
                        raise outcome
                    if markup:
                        self._process(file, *outcome)
                        self.files_read += 1
                    else:
                        self.failures += self.mode == "print" or not self.only_prose
                        console.tell(f"{file.name}: skipped as code or data; {_remedy(file)}")
            except BrokenPipeError:
                raise
            except (InputError, OSError) as error:
                if is_named or Path(file.path).suffix or not isinstance(error, NotTextError):
                    self.failures += 1
                    message = console.describe(error)
                    console.tell(message if file.name in message else f"{file.name}: {message}")
        for word in sorted(self.unknown) if self.mode == "list-unknown" else ():
            console.show_json({"word": word}) if self.as_json else console.show(word)

    def _begin(
        self, document: Document, review: Callable[[], Iterable[Review]]
    ) -> _Begun | InputError | OSError:
        """Return any error, so that it is reported in its turn and stops no other file."""
        try:
            if document.markup is None:
                if not isinstance(document.file, Unsaved):
                    Path(document.file.path).stat()
                return _Begun((0, 0), ())
            changes_it = self.mode in ("write", "interactive")
            return _Begun(version_of(document.file) if changes_it else (0, 0), review())
        except (InputError, OSError) as error:
            return error

    def _process(self, file: TextFile, version: tuple[int, int], reviews: Iterable[Review]) -> None:
        reviews = self.selector.narrowed(file.path, reviews)
        only_reports = self.mode in ("check", "list-unknown") or self.as_json
        if self.mode == "write" or not only_reports:
            reviews = _without_objections(file, reviews)
        if self.mode == "list-unknown":
            self.unknown.update(*(review.unknown for review in reviews))
        elif self.mode in ("write", "interactive"):
            self._write(file, reviews, version)
        elif self.mode == "output":
            self._copy(file, self._reported(file, reviews) if self.as_json else reviews)
        elif self.mode == "check" or self.as_json:
            for _ in self._reported(file, reviews):
                pass
        elif self.mode == "diff":
            report.show_diff(file, reviews)
        else:
            report.show_text(file, reviews)

    def _reported(self, file: TextFile, reviews: Iterable[Review]) -> Iterator[Review]:
        for review in reviews:
            self._show(findings_of(file.path, review))
            yield review

    def _show(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            self.findings += 1
            self.reporter.show(finding)

    def _write(self, file: TextFile, reviews: Iterable[Review], version: tuple[int, int]) -> None:
        made = []
        if self.mode == "interactive":
            corrections = self.dialogue.accepted(file, reviews)
        else:
            made = [each for review in reviews for each in findings_of(file.path, review)]
            corrections = [each.correction for each in made if not each.is_suspect]
        if corrections:
            rewrite(file, corrections, version)
        self._show(made)

    def _copy(self, file: TextFile, reviews: Iterable[Review]) -> None:
        target = self.copies[file.path]
        target.parent.mkdir(parents=True, exist_ok=True)
        with text_output(target, mode_of=file.path) as output:
            output.writelines(file.encoded(review.corrected for review in reviews))


def _remedy(file: TextFile) -> str:
    if is_source_code(Path(file.path)):
        return "--comments would read its comments"
    return "--markup text would read it"


def _without_objections(file: TextFile, reviews: Iterable[Review]) -> Iterator[Review]:
    """Tell of the corrections that would break the document, and leave them out."""
    for review in reviews:
        for found in review.corrections:
            if found.objection:
                report.tell_objection(file, found)
        yield review._replace(corrections=[c for c in review.corrections if not c.objection])


def plan_copies(
    paths: Sequence[str], all_documents: Sequence[Document], folder: Path
) -> dict[str, Path]:
    """Mirror the files below the folder that they share, and never over one of them."""
    root = shared_folder(paths)
    copies = {file.path: folder / os.path.relpath(file.path, root) for file, *_ in all_documents}
    if {target.resolve() for target in copies.values()} & {Path(path).resolve() for path in copies}:
        raise InputError(f"{folder}: the copies would replace the originals; for that use --write")
    return copies
