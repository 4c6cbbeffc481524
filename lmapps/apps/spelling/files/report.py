"""Ways to show what the corrector found."""

import os
import shutil
import sys
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import asdict

import click

from lmapps import console
from lmapps.apps.spelling.files.excerpt import excerpt
from lmapps.apps.spelling.files.finding import Finding, on_one_line
from lmapps.correct.correction import Correction, Review
from lmapps.support.errors import InputError
from lmapps.support.unpacking import is_compressed
from lmapps.text.files import TextFile

DIFF_CONTEXT = 3
_INDENT = "    "


def painted(text: str, colour: str) -> str:
    """Return `text` safe for a terminal, and in colour if it is going to one."""
    text = console.visible(text)
    has_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    return click.style(text, colour) if has_colour else text


class Reporter(ABC):
    """One format of findings."""

    @abstractmethod
    def show(self, finding: Finding) -> None: ...

    def finish(self, read_everything: bool) -> None:  # noqa: B027 (most formats have no ending)
        """Called once, after the last file."""


class TextReporter(Reporter):
    def show(self, finding: Finding) -> None:
        found, is_suspect = finding.correction, finding.is_suspect
        place = console.visible(f"{finding.path}:{found.line}:{found.column}").replace("\n", "\\n")
        colour = "yellow" if is_suspect else "green"
        fix = f"-> {painted(on_one_line(found.replacement), colour)} ({found.confidence:.2f})"
        has_fix = found.replacement != found.original
        note = fix + " suspected" * is_suspect if has_fix else "suspected typo"
        sys.stdout.write(f"{place}: {painted(on_one_line(found.original), 'red')} {note}\n")
        if sys.stdout.isatty():
            line = excerpt(finding, shutil.get_terminal_size().columns - len(_INDENT))
            sys.stdout.write(f"{_INDENT}{line.before}{painted(line.word, 'red')}{line.after}\n")
            sys.stdout.write(f"{_INDENT}{painted(line.marks, 'red')}\n")


class JsonReporter(Reporter):
    def show(self, finding: Finding) -> None:
        found = finding.correction
        alternatives = [each._asdict() for each in found.alternatives]
        record = {"path": finding.path, **asdict(found), "alternatives": alternatives}
        if not found.objection:
            del record["objection"]
        console.show_json(record | {"suspected": True} if finding.is_suspect else record)


def tell_objection(file: TextFile, found: Correction) -> None:
    fix = " -> ".join(map(on_one_line, (found.original, found.replacement)))
    console.tell(f"{file.name}:{found.line}:{found.column}: fix {fix} by hand: {found.objection}")


def show_text(file: TextFile, reviews: Iterable[Review]) -> None:
    if not sys.stdout.isatty():
        sys.stdout.flush()
        sys.stdout.buffer.writelines(file.encoded(review.corrected for review in reviews))
        return
    for review in reviews:
        at = 0
        for fix in review.corrections:
            before, at = review.text[at : fix.start - review.start], fix.end - review.start
            sys.stdout.write(console.visible(before) + painted(fix.replacement, "green"))
        sys.stdout.write(console.visible(review.text[at:]))


def show_diff(file: TextFile, reviews: Iterable[Review]) -> None:
    """Print a unified diff, in the file's own encoding so that `patch -p0` applies it."""
    for number, line in enumerate(_hunks(_line_pairs(file, reviews))):
        if file.encoding.startswith(("utf-16", "utf-32")) or is_compressed(file.path):
            raise InputError(
                f"{file.name}: patch cannot change such a file; use --write or --check"
            )
        if number == 0:
            name = console.visible(file.path).replace("\n", "\\n") + "\t" * (" " in file.path)
            sys.stdout.flush()  # the text layer would write line ends as the system does
            sys.stdout.buffer.write(os.fsencode(f"--- {name}\n+++ {name}\n"))
        if not line.endswith("\n"):
            line += "\n\\ No newline at end of file\n"
        if sys.stdout.isatty():
            colour = {"-": "red", "+": "green", "@": "cyan"}.get(line[0], "reset")
            sys.stdout.write(painted(line, colour))
        else:
            sys.stdout.buffer.write(file.encode(line))


def _line_pairs(file: TextFile, reviews: Iterable[Review]) -> Iterator[tuple[str, str]]:
    """Yield each line before and after. Corrections never add or remove a line."""
    unfinished: list[tuple[str, str]] = []
    for review in reviews:
        if review.start == 0:
            unfinished.append((file.byte_order_mark, file.byte_order_mark))
        *lines, rest = zip(review.text.split("\n"), review.corrected.split("\n"), strict=True)
        for pair in lines:
            old, new = map("".join, zip(*unfinished, pair, strict=True))
            unfinished.clear()
            yield old + "\n", new + "\n"
        unfinished.append(rest)
    old, new = map("".join, zip(*unfinished, ("", ""), strict=True))
    if old:
        yield old, new


def _hunks(pairs: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Lines correspond one to one, so this needs neither difflib's search nor the whole file."""
    hunk: list[str] = []
    unchanged: deque[str] = deque(maxlen=DIFF_CONTEXT)
    first = last_change = number = 0
    for number, (old, new) in enumerate(pairs, 1):
        if old != new:
            first = first if hunk else number - len(unchanged)
            hunk += *unchanged, "-" + old, "+" + new
            unchanged.clear()
            last_change = number
        elif hunk and number - last_change <= DIFF_CONTEXT:
            hunk.append(" " + old)
        else:
            unchanged.append(" " + old)
            if hunk and len(unchanged) == DIFF_CONTEXT:
                yield from _finished(hunk, first, last_change + DIFF_CONTEXT)
                hunk = []
    if hunk:
        yield from _finished(hunk, first, min(last_change + DIFF_CONTEXT, number))


def _finished(hunk: list[str], first: int, last: int) -> list[str]:
    span = f"{first},{last - first + 1}"
    return [f"@@ -{span} +{span} @@\n", *hunk]
