"""Findings as one SARIF 2.1.0 log, for code scanning and its viewers."""

import hashlib
import json
import os
import re
import sys
from collections import Counter
from importlib.metadata import version
from pathlib import Path
from typing import Any, get_args
from urllib.parse import quote

from lmapps.apps.spelling.ci.context import context_of
from lmapps.apps.spelling.ci.root import Root
from lmapps.apps.spelling.files.finding import Finding, on_one_line, wording
from lmapps.apps.spelling.files.report import Reporter
from lmapps.correct.correction import Fault

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_ROOT = "%SRCROOT%"
_KINDS: tuple[str, ...] = get_args(Fault)
_DESCRIPTIONS = {
    "spelling": "A misspelled word",
    "word": "A real word in error",
    "repeat": "A doubled word",
    "article": "The wrong one of a and an",
}
_HELP = "Correct the text. To keep a word, add it to .lmapps-words."


class SarifReporter(Reporter):
    def __init__(self, root: Root) -> None:
        self._root = root
        self._results: list[dict[str, Any]] = []
        self._seen: Counter[str] = Counter()

    def show(self, finding: Finding) -> None:
        found, artifact = finding.correction, self._artifact(finding.path)
        end_line, end_column = finding.end
        start = {"startLine": found.line, "startColumn": found.column}
        region = start | {"endLine": end_line, "endColumn": end_column}
        quoted = region | {"snippet": {"text": found.original}}
        result = {
            "ruleId": found.kind,
            "ruleIndex": _KINDS.index(found.kind),
            "level": "warning" if finding.is_suspect else "error",
            "message": _message(wording(found, finding.is_suspect)),
            "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": quoted}}],
            "partialFingerprints": {"context/v1": self._fingerprint(artifact["uri"], finding)},
            "properties": {"confidence": found.confidence},
        }
        if found.replacement != found.original and not found.objection:
            result["fixes"] = [_fix(artifact, region, found.replacement)]
        self._results.append(result)

    def finish(self, read_everything: bool) -> None:
        driver = {"name": "lmapps", "version": version("lmapps"), "rules": [*map(_rule, _KINDS)]}
        run = {
            "tool": {"driver": driver},
            "invocations": [{"executionSuccessful": read_everything}],
            "originalUriBaseIds": {
                _ROOT: {"uri": self._root.folder.as_uri().removesuffix("/") + "/"}
            },
            "columnKind": "unicodeCodePoints",
            "results": self._results,
        }
        log = json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)
        sys.stdout.write(log.replace("##[", "##\\u005b") + "\n")  # a CI runner would obey that

    def _artifact(self, path: str) -> dict[str, str]:
        if way := self._root.way_to(path):
            return {"uri": quote(os.fsencode(way)), "uriBaseId": _ROOT}
        return {"uri": Path(os.path.realpath(path)).as_uri()}

    def _fingerprint(self, uri: str, finding: Finding) -> str:
        digest = hashlib.sha256(json.dumps([uri, context_of(finding)]).encode()).hexdigest()[:32]
        self._seen[digest] += 1
        return f"{digest}:{self._seen[digest]}"


def _rule(kind: str) -> dict[str, Any]:
    description = {"text": _DESCRIPTIONS.get(kind, f"A finding of the kind {kind}")}
    return {
        "id": kind,
        "shortDescription": description,
        "fullDescription": description,
        "help": {"text": _HELP},
    }


def _fix(artifact: dict[str, str], region: dict[str, int], text: str) -> dict[str, Any]:
    replacement = {"deletedRegion": region, "insertedContent": {"text": text}}
    return {
        "description": _message(f'Change to "{on_one_line(text)}"'),
        "artifactChanges": [{"artifactLocation": artifact, "replacements": [replacement]}],
    }


def _message(text: str) -> dict[str, str]:
    """Bare brackets would make a link, and single braces a placeholder."""
    return {"text": re.sub("[{}]", r"\g<0>\g<0>", re.sub(r"[][]", r"\\\g<0>", text))}
