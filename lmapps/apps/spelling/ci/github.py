"""Findings as GitHub Actions' workflow commands, which annotate a pull request."""

import sys
from dataclasses import dataclass

from lmapps import console
from lmapps.apps.spelling.ci.root import Root
from lmapps.apps.spelling.files.finding import Finding, wording
from lmapps.apps.spelling.files.report import Reporter

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


@dataclass
class GitHubReporter(Reporter):
    root: Root

    def show(self, finding: Finding) -> None:
        found, (end_line, end_column) = finding.correction, finding.end
        path = self.root.way_to(finding.path) or finding.path
        # The runner takes columns only within one line.
        columns = {"col": found.column, "endColumn": end_column} if end_line == found.line else {}
        place = {"file": path, "line": found.line, **columns, "endLine": end_line}
        properties = ",".join(
            f"{key}={str(value).translate(_IN_PROPERTY)}"
            for key, value in (place | {"title": f"spellfix ({found.kind})"}).items()
        )
        # The job's log shows the message alone, so that names the place too.
        message = f"{path}:{found.line}:{found.column}: {wording(found, finding.is_suspect)}"
        level = "warning" if finding.is_suspect else "error"
        command = f"::{level} {properties}::{message.translate(_IN_MESSAGE)}"
        sys.stdout.write(console.inert(command) + "\n")
