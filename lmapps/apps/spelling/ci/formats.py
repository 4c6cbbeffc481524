"""Choose how findings are printed."""

from collections.abc import Mapping, Sequence
from typing import Any

import click

from lmapps.apps.spelling.ci.github import GitHubReporter
from lmapps.apps.spelling.ci.root import Root
from lmapps.apps.spelling.ci.sarif import SarifReporter
from lmapps.apps.spelling.files.report import JsonReporter, Reporter, TextReporter

_FOR_ANY_MODE = {"text": TextReporter, "json": JsonReporter}
_FOR_CHECKS = {"github": GitHubReporter, "sarif": SarifReporter}
NAMES = (*_FOR_ANY_MODE, *_FOR_CHECKS)


def implies_check(given: Mapping[str, Any]) -> bool:
    return "strict" in given or "update-baseline" in given or given.get("format") in _FOR_CHECKS


def reporter(
    paths: Sequence[str], mode: str, settings: Mapping[str, Any], given: Mapping[str, Any]
) -> Reporter:
    name = settings.get("format", "text")
    if name not in NAMES:
        raise click.UsageError(f"No format is called {name!r}; choose from {', '.join(NAMES)}.")
    if name in _FOR_CHECKS and mode == "check":
        return _FOR_CHECKS[name](Root(paths))
    if name in _FOR_CHECKS and "format" in given:
        raise click.UsageError(f"--{mode} and --format {name} do not go together.")
    return _FOR_ANY_MODE.get(name, TextReporter)()
