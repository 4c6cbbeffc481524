"""Check a buffer: all of it as the command would, or quickly, only around an edit."""

import re
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lmapps.apps.spelling.corrector import SpellCorrector
from lmapps.apps.spelling.files.finding import Finding, findings_of
from lmapps.apps.spelling.files.library import Library, linked
from lmapps.apps.spelling.files.project import LARGEST_PROSE
from lmapps.apps.spelling.prose.pieces import Anchors, Piece, pieces
from lmapps.apps.spelling.server.buffers import Buffer
from lmapps.apps.spelling.server.workspace import Setup
from lmapps.correct.correction import Review
from lmapps.support.errors import InputError
from lmapps.text.words import code_points

# In characters: how far from an edit findings may change, and how much more the judge is shown.
_REACH, _CONTEXT = 300, 3000
_LARGEST_QUICK_EDIT = 20_000
_SPACE = re.compile(r"\s|\Z")


class Project(NamedTuple):
    """What the last whole check learned."""

    corrector: SpellCorrector
    links: Anchors
    seconds: float
    """How long that check took."""


class Checked(NamedTuple):
    buffer: Buffer
    setup: Setup
    findings: list[Finding]
    is_whole: bool = True
    view: str = ""
    project: Project | None = None
    problem: str = ""


def check_whole(buffer: Buffer, setup: Setup, library: Library) -> Checked:
    if setup.markup is None:
        return Checked(buffer, setup, [])
    began = time.perf_counter()
    try:
        _refuse_what_is_no_prose(buffer.text)
        prose = setup.corrector.read([buffer.text], setup.markup)
    except InputError as error:
        name = buffer.path.name if buffer.path else buffer.uri
        return Checked(buffer, setup, [], problem=f"{name} is not checked: {error}")
    corrector, links = library.around(str(buffer.path and buffer.path.resolve()), prose)
    findings = _findings(corrector.review_prose(linked(prose, links), setup.is_strict))
    view = "".join(each.piece.view for each in prose)
    project = Project(corrector, links, time.perf_counter() - began)
    return Checked(buffer, setup, findings, True, view, project)


def check_edit(buffer: Buffer, last: Checked) -> Checked | None:
    """Judge what lies near the change, with the project as it was. None if that will not do."""
    setup, project = last.setup, last.project
    if not (project and setup.markup):
        return None
    try:
        _refuse_what_is_no_prose(buffer.text)
        parts = list(pieces([buffer.text], setup.markup))  # one mark can change how the rest reads
    except InputError:
        return None
    view = "".join(piece.view for piece in parts)
    shift = len(view) - len(last.view)
    starts, ends = zip(
        _change(last.view, view), _change(last.buffer.text, buffer.text), strict=True
    )
    low, high = min(starts) - _REACH, max(ends) + _REACH
    if high - low > _LARGEST_QUICK_EDIT:
        return None
    windows = (_window(piece, low - _CONTEXT, high + _CONTEXT) for piece in parts)
    prose = [project.corrector.prose_of(window) for window in windows if window.text]
    near = _findings(project.corrector.review_prose(linked(prose, project.links), setup.is_strict))
    findings = [
        *(each for each in last.findings if each.correction.start < low),
        *(each for each in near if low <= each.correction.start < high),
        *(_moved(each, shift) for each in last.findings if each.correction.start + shift >= high),
    ]
    return Checked(buffer, setup, _sound(findings, buffer.text), False, view, project)


def _refuse_what_is_no_prose(text: str) -> None:
    if len(text) > LARGEST_PROSE:
        raise InputError(f"it has over {LARGEST_PROSE:,} characters; use lmapps spellfix")
    if "\0" in text:
        raise InputError("it is not text")


def span_of(finding: Finding) -> tuple[int, int]:
    return finding.correction.start, finding.correction.end


def _moved(finding: Finding, by: int) -> Finding:
    start, end = span_of(finding)
    return finding._replace(correction=replace(finding.correction, start=start + by, end=end + by))


def _findings(reviews: Iterable[Review]) -> list[Finding]:
    return [finding for review in reviews for finding in findings_of("", review)]


def _change(old: str, new: str) -> tuple[int, int]:
    """Return the span of `new` outside which it is the same as `old`, or one that is reversed."""
    if old == new:
        return len(new), 0
    before, after, size = code_points(old), code_points(new), min(len(old), len(new))
    start = int(np.append(before[:size] != after[:size], True).argmax())
    size -= start
    kept = int(np.append(before[::-1][:size] != after[::-1][:size], True).argmax())
    return start, len(new) - kept


def _window(piece: Piece, start: int, end: int) -> Piece:
    """Return the part of a piece between two offsets of its document, in whole words."""
    low, high = (min(max(at - piece.start, 0), len(piece.text)) for at in (start, end))
    low, high = (at and next(_SPACE.finditer(piece.view, at)).start() for at in (low, high))
    guards = tuple(
        guard._replace(start=max(guard.start - low, 0), end=guard.end - low)
        for guard in piece.guards
        if guard.start < high and low < guard.end
    )
    text, view = piece.text[low:high], piece.view[low:high]
    return piece._replace(text=text, view=view, start=piece.start + low, guards=guards)


def _sound(findings: list[Finding], text: str) -> list[Finding]:
    """Where old and new findings meet, drop any that overlaps or no longer shows its text."""
    kept, end = [], 0
    for each in findings:
        if each.correction.start >= end and text[slice(*span_of(each))] == each.correction.original:
            kept.append(each)
            end = each.correction.end
    return kept
