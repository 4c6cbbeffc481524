"""Which files are read, and as what."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from lmapps.apps.spelling.files import discovery
from lmapps.apps.spelling.files.discovery import files_in, markup_of
from lmapps.apps.spelling.files.ignoring import rules_of
from lmapps.support.errors import InputError

NAMES = ["a.md", "b.txt", "v1.md", ":c.md", "docs/a.md", "docs/b.txt", "docs/old/c.md"]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / ".config"))


def make(*names, text=""):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def git(*arguments):
    return subprocess.run(["git", *arguments], check=True, capture_output=True, text=True).stdout


def listed(folder=".", excluded=(), most=None):
    rules = rules_of(Path(), excluded)
    return [path.as_posix() for path in files_in(Path(folder), rules, most)]


@pytest.mark.parametrize(
    ("markup", "names"),
    [
        ("text", "README NEWS notes.txt profile.txt my_file.txt BUILD.txt README.linux INSTALL"),
        ("markdown", "a.md README.MD requirements/a.md Dockerfile.md"),
        ("mdx", "a.mdx"),
        ("asciidoc", "a.adoc a.asciidoc a.asc"),
        ("quarto", "a.qmd a.Rmd"),
        ("notebook", "a.ipynb"),
        ("commit", ".git/COMMIT_EDITMSG MERGE_MSG TAG_EDITMSG"),
        (None, "a.py a.json a.eml a.sty a.xml CMakeLists.txt conanfile.txt Procfile justfile"),
        (None, "requirements/base.txt dev-requirements.txt a.egg-info/SOURCES.txt CODEOWNERS"),
    ],
)
@pytest.mark.parametrize("is_named", [False, True])
def test_a_name_gives_the_markup(markup, names, is_named):
    found = {name: markup_of(Path(name), is_named) for name in names.split()}
    assert found == dict.fromkeys(names.split(), markup)


def test_some_files_are_known_by_their_start():
    make("key.asc", text="-----BEGIN PGP PUBLIC KEY BLOCK-----\n")
    make("page.xml", text='<?xml version="1.0"?>\n<alto>')
    make("tool", text="#!/usr/bin/env python3\n")
    paths = [Path("key.asc"), Path("page.xml"), Path("tool")]
    assert [markup_of(path, False) for path in paths] == [None, "alto", None]
    assert markup_of(Path("tool"), False, comments=True) == "code:python"


def test_source_code_has_a_language():
    languages = {"a.py": "python", "a.h": "cpp", "a.c": "c", "a.R": "r", "Makefile": "make"}
    for name, language in languages.items():
        assert markup_of(Path(name), False, comments=True) == f"code:{language}"
        assert discovery.is_source_code(Path(name))
    for name in ("a.md", "a.json", "a.min.js", "pnpm-lock.yaml", "Cargo.lock"):
        assert not discovery.is_source_code(Path(name))


@pytest.mark.parametrize("batch", [2, 1000])
@pytest.mark.parametrize("folder", [".", "docs"])
@pytest.mark.parametrize(
    "patterns",
    ["*\n!*/\n!*.md", "docs/**\n!docs/a.md", "old/\n!c.md", "v[[:digit:]].md", "[z-a]\n!", "*.txt"],
)
def test_the_files_are_those_that_git_lists(monkeypatch, patterns, folder, batch):
    monkeypatch.setattr(discovery, "_ENTRIES_PER_QUESTION", batch)
    git("init"), make(*NAMES), make(".gitignore", text=patterns)
    git("add", "--force", "docs/b.txt")
    expected = git("ls-files", "--cached", "--others", "--exclude-standard", folder).split()
    assert set(listed(folder)) == set(expected) - {".gitignore"}


def test_core_excludes_file_is_obeyed():
    git("init"), make("a.md", "b.md"), make(".mine", text="a.md")
    git("config", "core.excludesFile", Path(".mine").absolute())
    assert listed() == ["b.md"]


def test_a_named_folder_is_read_although_git_ignores_it():
    git("init"), make(*NAMES), make(".gitignore", text="docs/")
    assert listed("docs/old") == ["docs/old/c.md"]


def test_a_nested_repository_is_entered_under_its_own_rules():
    git("init"), git("init", "inner"), git("init", "vendor")
    make("a.txt", "inner/a.txt", "inner/b.md", "vendor/a.md")
    make(".gitignore", text="*.txt\nvendor"), make("inner/.gitignore", text="*.md")
    assert listed() == ["inner/a.txt"]


def test_a_repository_cannot_make_git_run_a_program():
    git("init"), make("a.md", "b.txt"), make(".gitignore", text="*.txt"), git("add", "a.md")
    git("config", "core.fsmonitor", "touch ran; false")
    assert (listed(), Path("ran").exists()) == (["a.md"], False)


@pytest.mark.parametrize("is_repository", [False, True])
def test_ignore_files_are_obeyed_without_git(monkeypatch, is_repository):
    if is_repository:
        git("init")
    monkeypatch.setenv("PATH", "")
    make(*NAMES), make(".gitignore", text="!\n[z-a]\nold/\n*.md")
    make("docs/.gitignore", text="!*.md")
    assert listed() == ["b.txt", "docs/a.md", "docs/b.txt"]


def test_excluded_paths_are_left_out():
    make(*NAMES)
    assert listed("docs", ["old", "/docs/*.txt"]) == ["docs/a.md"]
    with pytest.raises(InputError, match="'!' is not a pattern"):
        listed(".", ["!"])


def test_the_bound_counts_only_what_is_not_ignored():
    git("init"), make(*(f"built/{n}.md" for n in range(50)), "a.md", "docs/b.md")
    make(".gitignore", text="built")
    assert listed(most=3) == ["a.md", "docs/b.md"]
    with pytest.raises(discovery.TooManyFilesError):
        listed(most=2)


def test_a_git_that_leaves_at_once_does_not_end_the_process():
    Path(".git").mkdir()  # no repository, so git reads none of the names
    for number in range(400):
        Path(f"{number:0200}.bin").touch()
    Path("a.txt").write_text("We recieve it.")
    command = [sys.executable, "-m", "lmapps", "spellfix", ".", "--check"]
    assert subprocess.run(command, capture_output=True).returncode == 1
