"""Narrow a run to the findings that are new: on changed lines, and not in the baseline."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from lmapps import console
from lmapps.apps.spelling.ci.baseline import Baseline
from lmapps.apps.spelling.ci.changes import Changes
from lmapps.apps.spelling.files.documents import Document
from lmapps.apps.spelling.files.finding import Finding, findings_of
from lmapps.apps.spelling.files.ignoring import Rules, rules_of
from lmapps.correct.correction import Review
from lmapps.text.files import STANDARD_INPUT


class Selection:
    def __init__(
        self, paths: Sequence[str], mode: str, settings: Mapping[str, Any], given: Mapping[str, Any]
    ) -> None:
        """`settings` include what was `given` on the command line."""
        _check_usage(paths, mode, settings, given)
        self._paths, self._is_updating = paths, "update-baseline" in given
        self._file: str | None = settings.get("baseline")
        # A baseline in the settings is for the project's checks, not for a text piped through.
        is_plain = mode == "print" and settings.get("format") != "json"
        is_off = "no-baseline" in given or mode == "list-unknown" or is_plain
        self._baseline = self._changes = None
        if self._file is not None and ("baseline" in given or not is_off):
            self._baseline = Baseline(self._file, may_be_new=self._is_updating)
        if "changed-since" in given:
            named = [given["stdin-filename"] if each == STANDARD_INPUT else each for each in paths]
            self._changes = Changes(given["changed-since"], named)
        self.untouched = self._excused = 0

    @property
    def never_read(self) -> Rules:
        """The baseline's typos are neither findings nor the project's words."""
        if not self._file:
            return []
        file = Path(self._file)
        pattern = "/" + re.sub(r"[][*?\\ ]", r"\\\g<0>", file.name)
        return rules_of(file.parent, [pattern]) + rules_of(file.parent.resolve(), [pattern])

    def worth_reading(self, documents: list[Document]) -> list[Document]:
        if not self._changes or STANDARD_INPUT in self._paths:
            return documents
        touched = [each for each in documents if not self._changes.is_untouched(each.file.path)]
        self.untouched = len(documents) - len(touched)
        return touched

    def narrowed(self, path: str, reviews: Iterable[Review]) -> Iterable[Review]:
        if self._baseline and self._is_updating:
            self._baseline.record(path, _findings(path, reviews))
            return ()
        if not (self._changes or (self._baseline and self._baseline.lists(path))):
            return reviews
        reviews = list(reviews)
        old: list[Finding] = []
        new = _findings(path, reviews)
        if self._changes and new:
            lines = self._changes.lines(path, "".join(each.text for each in reviews))
            old = [each for each in new if not _is_on(lines, each)]
            new = [each for each in new if _is_on(lines, each)]
        kept = {each.correction for each in new}
        if self._baseline:  # of two alike, the one on an unchanged line is the listed one
            kept &= {each.correction for each in self._baseline.unlisted(path, old + new)}
            self._excused += len(new) - len(kept)
        return [
            review._replace(
                corrections=[each for each in review.corrections if each in kept],
                suspects=[each for each in review.suspects if each in kept],
            )
            for review in reviews
        ]

    def finish(self) -> None:
        if self._baseline and self._is_updating:
            self._baseline.forget_deleted(filter(os.path.isdir, self._paths))
            console.tell(f"{self._file} now lists {_counted(self._baseline.save())}")
        elif self._excused:
            console.tell(f"left out {_counted(self._excused)} that {self._file} lists")


def _findings(path: str, reviews: Iterable[Review]) -> list[Finding]:
    return [finding for review in reviews for finding in findings_of(path, review)]


def _is_on(lines: set[int], finding: Finding) -> bool:
    return not lines.isdisjoint(range(finding.correction.line, finding.end[0] + 1))


def _counted(findings: int) -> str:
    return f"{findings:,} finding{'s' * (findings != 1)}"


def _check_usage(
    paths: Sequence[str], mode: str, settings: Mapping[str, Any], given: Mapping[str, Any]
) -> None:
    for one, other in (
        ("baseline", "no-baseline"),
        ("update-baseline", "no-baseline"),
        ("update-baseline", "changed-since"),
        ("baseline", "list-unknown"),
        ("changed-since", "list-unknown"),
    ):
        if one in given and (other in given or other == mode):
            raise click.UsageError(f"--{one} and --{other} do not go together.")
    if settings.get("baseline") in ("", STANDARD_INPUT):
        raise click.UsageError("--baseline needs the name of a file.")
    if "update-baseline" in given and mode != "check":
        raise click.UsageError(f"--update-baseline and --{mode} do not go together.")
    if "update-baseline" in given and "baseline" not in settings:
        raise click.UsageError("--update-baseline needs --baseline FILE.")
    if "changed-since" in given and STANDARD_INPUT in paths and "stdin-filename" not in given:
        raise click.UsageError("--changed-since needs files, or --stdin-filename.")
