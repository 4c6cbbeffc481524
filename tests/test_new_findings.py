"""--baseline and --changed-since."""

import gzip
import json
import random
import subprocess
import textwrap
from pathlib import Path

import pytest

from lmapps import SpellCorrector
from lmapps.apps.spelling.ci.changes import changed_lines
from tests.test_spellfix_command import RIGHT, WRONG, write

OTHER = "We did not recieve your letter.\n"
UPDATE = "--baseline", "known.json", "--update-baseline"
KNOWN, SINCE = ("--baseline", "known.json"), ("--changed-since", "main")


def git(*arguments):
    author = "-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"
    subprocess.run(["git", *author, *arguments], check=True, capture_output=True)


def commit():
    git("init", "-b", "main")
    git("add", "-A")
    git("commit", "-m", "Work")


def places(cli, *arguments):
    result = cli("spellfix", *arguments, "--check", "--format", "json")
    found = [json.loads(line) for line in result.out.splitlines()]
    assert result.status == bool(found), result.err
    return [(each["path"], each["line"]) for each in found]


def listed():
    return [each["path"] for each in json.loads(Path("known.json").read_text())["findings"]]


@pytest.mark.parametrize("width", [1, 12, 30, 200])
def test_a_baseline_survives_moving_and_wrapping(cli, monkeypatch, width):
    write("docs/a.md", WRONG + OTHER)
    assert cli("spellfix", ".", *UPDATE)[:2] == (0, b"")
    wrapped = textwrap.fill(OTHER + WRONG, width, break_long_words=False)
    write("docs/a.md", f"# Title\n\n{wrapped}\n".replace("\n", "\r\n"))
    monkeypatch.chdir("docs")
    assert len(places(cli, "a.md")) == 2
    assert places(cli, "a.md", "--baseline", "../known.json") == []


def test_another_use_of_a_listed_typo_is_new(cli):
    write("a.md", WRONG)
    cli("spellfix", "a.md", *UPDATE)
    elsewhere = "She waited a secnd time for him.\n\n"
    for text, line in ((elsewhere + WRONG, 1), (WRONG + "\n" + WRONG, 3), (elsewhere + RIGHT, 1)):
        write("a.md", text)
        assert places(cli, "a.md", *KNOWN) == [("a.md", line)]
    write("a.md", "The secnd part was left out.\n")
    assert places(cli, "a.md", *KNOWN) == []
    assert places(cli, write("b.md", WRONG), *KNOWN) == [("b.md", 1)]


def test_an_update_changes_only_the_entries_of_what_was_checked(cli):
    for name in "dcba":
        write(f"{name}.md")
    cli("spellfix", "d.md", "c.md", "b.md", "a.md", *UPDATE)
    assert listed() == ["a.md", "b.md", "c.md", "d.md"]
    write("a.md", RIGHT), write("b.md", b"\0\1\2"), Path("c.md").unlink()
    assert "b.md" in cli("spellfix", "a.md", "b.md", *UPDATE).err
    assert listed() == ["b.md", "c.md", "d.md"]
    write("b.md", RIGHT)
    assert cli("spellfix", ".", *UPDATE).status == 0
    assert listed() == ["d.md"]


def test_a_baseline_is_not_itself_checked(cli):
    write("a.md")
    cli("spellfix", ".", "--baseline", "known [1].txt", "--update-baseline")
    assert places(cli, ".", "--baseline", "known [1].txt") == []


@pytest.mark.parametrize(
    "text",
    [
        WRONG,
        "",
        "[]",
        '{"lmapps_baseline": 1, "findings": [\n',
        '{"lmapps_baseline": 2, "findings": []}',
        '{"lmapps_baseline": 1, "findings": [{"path": 1}]}',
        b"\0\1",
    ],
)
@pytest.mark.parametrize("options", [KNOWN, UPDATE])
def test_a_damaged_baseline_is_refused_and_kept(cli, text, options):
    before = write("known.json", text).read_bytes()
    status, out, error = cli("spellfix", write("a.md"), "--check", *options)
    assert (status, out, error.count("\n")) == (2, b"", 1) and "known.json" in error
    assert Path("known.json").read_bytes() == before


def test_settings_name_a_baseline_but_never_write_one(cli):
    write("pyproject.toml", "[tool.lmapps.spellfix]\nbaseline = 'known.json'\n"), write("a.md")
    assert "no such baseline" in cli("spellfix", "a.md", "--check").err
    assert cli("spellfix", "a.md", "--update-baseline").status == 0
    assert places(cli, "a.md") == []
    assert places(cli, "a.md", "--no-baseline") == [("a.md", 1)]
    assert cli("spellfix", stdin=WRONG).out == RIGHT
    write("pyproject.toml", "[tool.lmapps.spellfix]\nupdate-baseline = true\n")
    assert cli("spellfix", "a.md", *KNOWN).status == 2


@pytest.mark.parametrize("options", [KNOWN, SINCE])
def test_only_what_is_reported_is_corrected(cli, options):
    write("a.md"), write("b.md")
    cli("spellfix", ".", *UPDATE), commit()
    write("a.md", WRONG + OTHER)
    mended = OTHER.replace("recieve", "receive")
    patch = cli("spellfix", ".", "--diff", *options).out
    assert patch.endswith(f" {WRONG}-{OTHER}+{mended}")
    cli("spellfix", "a.md", "b.md", "-o", "copies", *options)
    cli("spellfix", "a.md", "b.md", "--write", *options)
    for folder in (Path(), Path("copies")):
        assert [(folder / name).read_text() for name in ("a.md", "b.md")] == [WRONG + mended, WRONG]


def test_changes_are_the_branchs_own_work(cli, monkeypatch):
    odd = 'docs/-é "b"\t.md'
    for name in ("docs/a.md", odd, "docs/same.md"):
        write(name)
    write("old.md", OTHER * 5), write("loose.md", OTHER)
    commit()
    git("branch", "work"), write("docs/same.md", RIGHT), commit(), git("switch", "work")
    write("docs/a.md", OTHER + WRONG), commit()
    git("mv", "old.md", "docs/renamed.md"), write("docs/renamed.md", OTHER * 5 + WRONG)
    write(odd, WRONG + OTHER), write("docs/untracked.md"), Path("loose.md").rename("docs/moved.md")
    for setting in ("diff.noprefix=true", "diff.external=false", "diff.renames=false"):
        git("config", *setting.split("="))
    write(".gitattributes", "*.md -diff\n")
    monkeypatch.chdir("docs")
    expected = [(odd[5:], 2), ("a.md", 1), ("renamed.md", 6), ("untracked.md", 1)]
    assert places(cli, ".", *SINCE) == expected


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("a.txt", lambda text: text.encode("utf-16")),
        ("a.txt", lambda text: text.replace("\n", "\r").encode()),
        ("a.txt.gz", lambda text: gzip.compress(text.encode())),
    ],
)
def test_changed_lines_are_numbered_as_findings_are(cli, name, saved):
    write(name, saved(WRONG)), commit(), write(name, saved(WRONG + OTHER))
    assert places(cli, name, *SINCE) == [(name, 2)]


def test_unchanged_files_are_not_judged(cli, monkeypatch):
    write("a.md"), commit(), write("a.md", WRONG.replace("\n", "\r\n"))
    monkeypatch.delattr(SpellCorrector, "review_prose")
    assert places(cli, ".", *SINCE) == places(cli, "a.md", *SINCE) == []


def test_a_copy_above_a_listed_line_is_new_to_both_filters(cli):
    write("a.md", "Start.\n\n" + WRONG), cli("spellfix", ".", *UPDATE), commit()
    write("a.md", WRONG + "\nStart.\n\n" + WRONG)
    assert places(cli, ".", *KNOWN, *SINCE) == [("a.md", 1)]


def test_a_submodule_is_compared_with_its_recorded_commit(cli, monkeypatch):
    write("inner/a.md")
    with monkeypatch.context() as patch:
        patch.chdir("inner"), commit()
    commit(), write("inner/a.md", WRONG + OTHER)
    assert places(cli, ".", *SINCE) == [("inner/a.md", 2)]


def test_before_the_first_commit_every_line_is_new(cli):
    write("a.md", WRONG)
    git("init")
    git("add", "-A")
    assert places(cli, "a.md", "--changed-since", "HEAD") == [("a.md", 1)]


def test_a_bad_reference_is_refused(cli, tmp_path, monkeypatch):
    def error(reference):
        result = cli("spellfix", "a.md", "--check", f"--changed-since={reference}")
        assert result[:2] == (2, b"")
        return result.err

    write("a.md")
    assert "not in a git repository" in error("HEAD")
    commit(), write("b.md"), commit()
    for reference in ("nowhere", "", "--all", "--output=x", "^HEAD", "HEAD~1..HEAD", "HEAD:a.md"):
        assert "git knows no commit" in error(reference)
    git("clone", "--depth=1", tmp_path.as_uri(), "shallow"), monkeypatch.chdir("shallow")
    assert "fetch-depth: 0" in error("HEAD~1")


def test_exactly_the_inserted_lines_are_changed():
    rng = random.Random(1)
    for _ in range(100):
        old = [f"line {number}" for number in range(rng.randint(1, 30))]
        new = [line for line in old if rng.random() < 0.8]
        for _ in range(rng.randint(1, 5)):
            new.insert(rng.randint(0, len(new)), "new")
        expected = {number for number, line in enumerate(new, 1) if line == "new"}
        assert changed_lines("\n".join(old), "\r\n".join(new)) == expected


def test_lines_that_repeat_or_move_are_compared_quickly():
    old = [f"line {number % 200}" for number in range(200_000)]
    assert changed_lines("\n".join(old), "\n".join([*old[:999], old[5], *old[999:]])) == {1000}
    old = [f"line {number}" for number in range(50_000)]
    new = [line for at in range(0, len(old), 5) for line in (old[at + 4], *old[at : at + 4])]
    assert changed_lines("\n".join(old), "\n".join(new)) == set(range(1, 50_000, 5))
