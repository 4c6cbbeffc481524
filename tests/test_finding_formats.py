"""Findings for GitHub, as SARIF and on a terminal; the action and the hooks that ask for them."""

import gzip
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest
import yaml
from identify import extensions, identify

from lmapps.apps.spelling.ci import sarif
from lmapps.apps.spelling.files import discovery
from lmapps.apps.spelling.prose import page_files
from lmapps.apps.spelling.prose.markup import FORMATS
from lmapps.correct.correction import Fault
from tests.test_new_findings import OTHER, commit
from tests.test_spellfix_command import RIGHT, WRONG, write

ROOT = Path(__file__).parents[1]
BROKEN = "🙂 The secnd line is in the\nthe middle of the page.\n"


def test_github_is_given_paths_in_the_repository(cli, monkeypatch):
    write("docs/a,b:%0A.md", BROKEN), commit(), monkeypatch.chdir("docs")
    result = cli("spellfix", ".", "--format", "github")
    assert result.status == 1
    assert result.out.splitlines() == [
        "::error file=docs/a%2Cb%3A%250A.md,line=1,col=7,endColumn=12,endLine=1,"
        'title=spellfix (spelling)::docs/a,b:%250A.md:1:7: "secnd" should be "second"',
        "::error file=docs/a%2Cb%3A%250A.md,line=1,endLine=2,"
        'title=spellfix (repeat)::docs/a,b:%250A.md:1:24: "the the" should be "the"',
    ]


@pytest.mark.parametrize("name", ["a\n::notice::b", "a\r::notice::b", "a\n \u200b::b::", "##[b]"])
@pytest.mark.parametrize("output_format", ["github", "sarif"])
def test_a_name_cannot_become_a_workflow_command(cli, name, output_format):
    write(f"{name}.md"), write(f"{name}.txt", b"\0\1")
    result = cli("spellfix", ".", "--format", output_format)
    assert result.status == 2 and "##[" not in result.out + result.err
    lines = (result.out + result.err).replace("\u200b", "").splitlines()
    commands = [line.split()[0] for line in lines if line.lstrip().startswith("::")]
    assert commands == ["::error"] * (output_format == "github")


def sarif_run(cli, *paths):
    jsonschema = pytest.importorskip("jsonschema")
    schema = gzip.decompress((ROOT / "tests/sarif-2.1.0-schema.json.gz").read_bytes())
    log = json.loads(cli("spellfix", *paths, "--format", "sarif").out)
    jsonschema.Draft4Validator(json.loads(schema)).validate(log)
    return log["runs"][0]


def test_sarif_fixes_give_the_corrected_text(cli):
    path = write("my docs/é#:.md", BROKEN)
    run, text = sarif_run(cli, path), BROKEN
    assert run["columnKind"] == "unicodeCodePoints"
    starts = [None, 0, text.index("\n") + 1]
    for result in reversed(run["results"]):
        assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
        (change,) = result["fixes"][0]["artifactChanges"]
        assert change["artifactLocation"]["uri"] == "my%20docs/%C3%A9%23%3A.md"
        (edit,) = change["replacements"]
        at = edit["deletedRegion"]
        start, end = (starts[at[f"{s}Line"]] + at[f"{s}Column"] - 1 for s in ("start", "end"))
        text = text[:start] + edit["insertedContent"]["text"] + text[end:]
    assert text == cli("spellfix", path).out != BROKEN


def test_sarif_fingerprints_are_distinct_and_survive_moves(cli):
    def fingerprints(text):
        results = sarif_run(cli, write("a.md", text))["results"]
        return {each["partialFingerprints"]["context/v1"] for each in results}

    before = fingerprints(f"{WRONG}\n{WRONG}\n{OTHER}")
    assert len(before) == 3 and before == fingerprints(f"# Title\n\n{OTHER}\n{WRONG}\n{WRONG}")


def test_sarif_is_whole_without_findings_and_after_a_bad_file(cli):
    for paths, succeeded in (([write("a.md", RIGHT)], True), (["a.md", "missing.md"], False)):
        run = sarif_run(cli, *paths)
        assert run["results"] == [] and run["invocations"] == [{"executionSuccessful": succeeded}]


def test_every_kind_of_finding_is_described():
    assert set(get_args(Fault)) <= set(sarif._DESCRIPTIONS)


@pytest.mark.parametrize(
    ("line", "shown", "indent"),
    [
        ("\tThe\tsecnd line is here.", "The    secnd line is here.", 7),
        ("日本 e\u0301 The secnd line is here.", "日本 e\u0301 The secnd line is here.", 11),
        ("\x1b[2J The secnd line is here.", "\\x1b[2J The secnd line is here.", 12),
        (
            "It is so. " * 50 + "The secnd line is here." + " It is so." * 50,
            "...It is so. The secnd line is here....",
            17,
        ),
    ],
    ids=["tabs", "widths", "controls", "long"],
)
def test_a_terminal_shows_the_line_and_marks_the_word(cli, monkeypatch, line, shown, indent):
    path = write("a.txt", f"{RIGHT}{line}\r\n{RIGHT}")
    (piped,) = cli("spellfix", path, "--check").out.splitlines()
    monkeypatch.setenv("NO_COLOR", "1"), monkeypatch.setenv("COLUMNS", "44")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    lines = cli("spellfix", path, "--check").out.splitlines()
    assert lines[0] == piped and lines[1].startswith(f"    {shown[:-3]}") and len(lines[1]) <= 44
    assert lines[2:] == [" " * (4 + indent) + "^^^^^"]


def hook(name):
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    return next(each for each in hooks if each["id"] == name)


def test_the_hooks_cover_every_markup():
    given = re.compile(hook("spellfix")["files"]).search
    assert all(given(f"docs/a.{suffix}") for suffix in discovery._MARKUP_OF_SUFFIX)
    assert {*FORMATS, *page_files.FORMATS} - {*discovery._MARKUP_OF_SUFFIX.values()} == {"commit"}
    assert hook("spellfix-commit-msg")["entry"].endswith("--markup commit")


def test_the_comments_hook_covers_every_language(cli):
    types = set(hook("spellfix-comments")["types_or"])
    assert types == set(discovery._LANGUAGE_OF_TAG)
    for name in [*extensions.NAMES, *(f"a.{suffix}" for suffix in extensions.EXTENSIONS)]:
        assert not discovery.is_source_code(Path(name)) or types & identify.tags_from_filename(name)
    arguments = hook("spellfix-comments")["entry"].split()[1:]
    assert cli(*arguments, write("a.py", f"# {WRONG}"), write("a.min.js", "x=1")).status == 1


def test_the_action_passes_its_inputs_as_data(cli, tmp_path):
    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    assert not any("${{" in step.get("run", "") for step in steps)
    (step,) = (each for each in steps if each.get("id") == "check")
    name = "-a $(b) *.md"
    write(name), write("b.md"), commit(), write(name, WRONG + OTHER)
    python = write("lmapps-action/venv/bin/python", f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    inputs = dict.fromkeys(set(step["env"]) - {"NUMBA_CPU_NAME"}, "") | {
        "RUNNER_TEMP": str(tmp_path),
        "PATHS": f"{name}\nb.md\n",
        "CHANGED_SINCE": "main",
        "OPTIONS": "--threshold 0.7\n--no-project",
        "SARIF_FILE": "out.sarif",
    }
    # With the caches that the tests already have, nothing is compiled again.
    script = re.sub(r"(?m)^export .*", "", step["run"]).replace("python -I", "python")
    command = "bash", "-eo", "pipefail", "-c", script
    done = subprocess.run(command, env=os.environ | inputs, capture_output=True, text=True)
    assert done.returncode == 1, done.stderr
    assert re.findall("file=(.*?),line=(.)", done.stdout) == [(name, "2")]
    assert len(json.loads(Path("out.sarif").read_text())["runs"][0]["results"]) == 1
