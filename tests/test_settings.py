"""lmapps.toml, overrides by path, and standard input that stands for a file."""

import json
import os
from pathlib import Path

import pytest

from lmapps.apps.spelling.files import documents

TEXT = "We recieve the colour. It is definately on the whitelist.\n"


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


@pytest.fixture
def found(cli):
    def run(*arguments, stdin=""):
        outcome = cli("spellfix", *arguments, "--check", "--format", "json", stdin=stdin)
        assert outcome.status < 2, outcome.err
        by_path = {}
        for record in map(json.loads, outcome.out.splitlines()):
            by_path.setdefault(record["path"], []).append(record["original"])
        return by_path

    return run


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("lmapps.toml", "{keys}\n[corrections]"),
        ("lmapps.toml", "\ufeff[spellfix]\r\n{keys}\r\n[spellfix.corrections]"),
        ("pyproject.toml", "[tool.lmapps]\n{keys}\n[tool.lmapps.corrections]"),
        ("pyproject.toml", "[tool.lmapps.spellfix]\n{keys}\n[tool.lmapps.spellfix.corrections]"),
    ],
)
def test_settings_may_stand_in_either_file(found, name, form):
    settings = form.format(keys='locale = "en-US"\nwords = "w"') + '\nwhitelist = "allowlist"'
    write({name: settings, "w": "recieve", "docs/a.md": TEXT})
    assert found("docs") == {"docs/a.md": ["colour", "definately", "whitelist"]}


def test_its_own_file_comes_before_pyproject(found):
    write({"lmapps.toml": "", "pyproject.toml": "[tool.lmapps]\nthreshold = 1", "a.md": TEXT})
    assert found("a.md")


OVERRIDES = """
locale = "en-US"
words = "all.words"
corrections = { whitelist = "allowlist" }

[[overrides]]
paths = ["uk/", "*.uk.md"]
locale = "en-GB"

[[overrides]]
paths = "uk/old/"
words = "old.words"
corrections = { whitelist = "whitelist" }

[[overrides]]
paths = "src/"
comments = true
"""


def test_overrides_apply_in_order_to_their_paths(found, monkeypatch):
    write({"lmapps.toml": OVERRIDES, "all.words": "recieve", "old.words": "definately"})
    write(dict.fromkeys(["a.md", "d/b.uk.md", "uk/c.md", "uk/old/d.md"], TEXT))
    write(dict.fromkeys(["src/e.py", "f.py"], f"# {TEXT}"))
    american, british = ["colour", "definately", "whitelist"], ["definately", "whitelist"]
    expected = {"a.md": american, "src/e.py": american, "d/b.uk.md": british, "uk/c.md": british}
    assert found(".") == expected
    assert found("uk/c.md", "--locale", "en-US") == {"uk/c.md": american}
    monkeypatch.chdir("uk")
    assert found("c.md", "../a.md") == {"c.md": british, "../a.md": american}


NESTED = {
    "lmapps.toml": 'words = "w"\nexclude = ["old/"]',
    "w": "recieve",
    "own/lmapps.toml": 'locale = "en-US"\nexclude = ["made.md"]',
    "listed/.lmapps-words": "definately",
    **dict.fromkeys(["a.md", "old/a.md", "own/a.md", "own/made.md", "listed/a.md"], TEXT),
}


@pytest.mark.parametrize(
    "paths",
    [
        ".",
        "a.md own/a.md own/made.md listed/a.md old/a.md",
        "own/made.md own/a.md old/a.md listed/a.md a.md",
        "listed own a.md",
    ],
)
def test_each_file_has_its_nearest_settings_however_it_is_named(found, paths):
    write(NESTED)
    expected = {"a.md": ["definately"], "own/a.md": ["recieve", "colour", "definately"]}
    assert found(*paths.split()) == expected


def test_a_word_is_added_to_the_list_of_the_files_own_settings(cli):
    write({"lmapps.toml": "", "own/lmapps.toml": "", "own/a.md": "We recieve it.\n"})
    cli("spellfix", ".", "--interactive", stdin="a\n")
    assert Path("own/.lmapps-words").read_text() == "recieve\n"


def test_broken_settings_stop_only_a_check_of_their_own_files(cli, found):
    write({"pyproject.toml": "", "a.md": TEXT, "bad/lmapps.toml": "[", "bad/a.md": TEXT})
    assert found("a.md")
    assert "lmapps.toml" in cli("spellfix", ".", "--check").err


def test_a_bad_setting_is_reported_though_no_file_is_read(cli):
    write({"lmapps.toml": 'locale = "xx"\nexclude = ["a.md"]', "a.md": TEXT})
    outcome = cli("spellfix", "a.md", "--check", "--only-prose")
    assert outcome.status == 2 and "locale" in outcome.err


def test_words_from_a_pipe_reach_every_override(found):
    write(
        {
            "lmapps.toml": '[[overrides]]\npaths = "b.md"\nthreshold = 0.5',
            "a.md": TEXT,
            "b.md": TEXT,
        }
    )
    reading, writing = os.pipe()
    os.write(writing, b"recieve\ndefinately\n")
    os.close(writing)
    assert found(".", "--words", f"/dev/fd/{reading}") == {}
    os.close(reading)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("[[overrides]]\nthreshold = 0.9", "override 1: name its paths"),
        ('[[overrides]]\npaths = "a"\ncheck = true', "override 1: 'check' cannot be set here"),
        ("[correction]\na = 'b'", "'correction' cannot be set here"),
        ("corrections = { a = 1 }", "corrections: "),
        ("threshold = 2", "threshold: "),
        ("write = true", "'write' cannot be set here"),
        ("spellfix = 1", "cannot read"),
    ],
)
def test_a_mistake_names_its_file_and_key(cli, settings, cause):
    write({"lmapps.toml": settings})
    outcome = cli("spellfix", stdin=TEXT)
    assert (outcome.status, outcome.out) == (2, "")
    assert "lmapps.toml: " in outcome.err and cause in outcome.err


def test_standard_input_takes_a_files_markup_and_settings(cli, found):
    write({"book/lmapps.toml": 'locale = "en-US"\nexclude = "old/"', "book/a.md": "Saved."})
    text = "The colour of `recieve`.\n"
    for name in ("book/a.md", "book/new/b.md"):
        assert found("--stdin-filename", name, stdin=text) == {name: ["colour"]}
        assert cli("spellfix", "--stdin-filename", name, stdin=text).out == text.replace(
            "our", "or"
        )
    assert found("--stdin-filename", "book/old/c.md", "--only-prose", stdin=text) == {}
    assert Path("book/a.md").read_text() == "Saved."


def test_named_input_that_is_large_still_streams(cli, monkeypatch):
    monkeypatch.setattr(documents, "LARGEST_PROSE", 10)
    outcome = cli("spellfix", "--stdin-filename", "a.txt", stdin="We recieve it.\n" * 3)
    assert outcome.out == "We receive it.\n" * 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [("a.md b.md", "no other path"), ("a.md --write", "needs files"), ("a.py", "as code")],
)
def test_what_named_input_cannot_do(cli, arguments, cause):
    outcome = cli("spellfix", "--stdin-filename", *arguments.split(), stdin=TEXT)
    assert (outcome.status, outcome.out) == (2, "") and cause in outcome.err
