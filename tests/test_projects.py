"""A project's own words and phrases are evidence, whichever of its files are checked."""

import json
import os
import random
import stat
from itertools import product
from pathlib import Path

import pytest

from lmapps import SpellCorrector
from lmapps.apps.spelling.files import project, project_cache
from lmapps.apps.spelling.files.library import Library
from lmapps.apps.spelling.files.project import ProjectFinder
from lmapps.apps.spelling.files.settings import SettingsFinder

OPENINGS = "Every", "A new", "The first", "This", "One more", "Our last", "No other"
ENDINGS = "holds a queue", "waits for work", "needs a name", "can be stopped", "logs its errors"


def guide(term):
    return "".join(f"{a} {term} {b}.\n\n" for a, b in product(OPENINGS, ENDINGS))


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


@pytest.fixture
def check(cli, tmp_path, monkeypatch):
    """Start in a project of its own, and return a function that lists findings."""
    monkeypatch.setattr(project_cache, "user_cache_path", lambda name: tmp_path / "cache")
    write("project/pyproject.toml", "")
    monkeypatch.chdir("project")

    def findings(*arguments, whole=False):
        outcome = cli("spellfix", "--check", "--format", "json", *arguments)
        assert outcome.status == bool(outcome.out), outcome.err
        found = list(map(json.loads, outcome.out.splitlines()))
        return found if whole else [(each["original"], each["replacement"]) for each in found]

    return findings


@pytest.fixture
def files_read(monkeypatch):
    names, read = [], Library._wording

    def spy(self, vocabulary, path, member):
        names.append(Path(path).name)
        return read(self, vocabulary, path, member)

    monkeypatch.setattr(Library, "_wording", spy)
    return names


def test_a_coined_verb_is_kept_once_the_project_conjugates_it(check):
    write("a.md", "Each of the nexted values is kept in a list, unless the timer has stoped.\n")
    assert check("a.md") == [("nexted", "nested"), ("stoped", "stopped")]
    write("b.md", "Nexting a value is quick. There is no way of stoping it.\n")
    assert check("a.md") == [("stoped", "stopped")]


def test_a_term_is_kept_where_the_project_uses_it(check):
    write("docs/page.md", "Start the schedulor before you send any work.\n")
    assert check("docs/page.md") == [("schedulor", "scheduler")]
    write("guide.md", guide("schedulor"))
    assert check("docs/page.md") == []
    assert check("docs/page.md", "--no-project") == [("schedulor", "scheduler")]


def test_a_term_is_offered_as_a_fix(check):
    write("guide.md", guide("wombulator"))
    write("page.md", "Start the wombultaor before you send any work.\n")
    assert check(".") == [("wombultaor", "wombulator")]
    assert check(".", "--no-project") == []


def test_an_identifier_is_offered_as_a_fix(check):
    for name in "abcd":
        write(f"src/{name}.py", "def start_wombulator(wombulator):\n    return NewWombulator()\n")
    write("page.md", "Start the wombultaor before you send any work.\n")
    assert check("page.md") == [("wombultaor", "wombulator")]


def test_personal_words_are_offered_as_fixes():
    corrector = SpellCorrector(words=["wombulator"])
    assert corrector.correct("Start the wombultaor first.") == "Start the wombulator first."


def test_a_real_misspelling_is_fixed_however_often_it_recurs(check):
    write("guide.md", guide("seperate worker"))
    assert check(".") == [("seperate", "separate")] * len(OPENINGS) * len(ENDINGS)


def test_copies_of_a_sentence_do_not_vouch_for_its_typo(check):
    for version in range(20):
        write(f"v{version}/page.md", "Start the schedulor before you send any work.\n")
    assert check(".") == [("schedulor", "scheduler")] * 20


def test_one_file_gets_the_findings_of_a_run_over_its_project(check, monkeypatch):
    rng = random.Random(0)
    words = "wombulator", "wombultaor", "schedulor", "recieve", "worker", "form", "their"
    for number in range(6):
        lines = (guide(word).split("\n\n") for word in words)
        write(f"part{number % 2}/{number}.md", "\n\n".join(map(rng.choice, lines)))
    write("guide.md", guide("wombulator"))
    together = check(".", whole=True)
    assert len(together) >= 6
    for path in Path().glob("part*/*.md"):
        expected = [each for each in together if each["path"] == str(path)]
        assert check(path, whole=True) == expected
        with monkeypatch.context() as inside:
            inside.chdir(path.parent)
            assert check(path.name, whole=True) == [each | {"path": path.name} for each in expected]


def test_only_changed_files_are_read_again(check, files_read):
    write("guide.md", guide("schedulor"))
    write("other.md", "Nothing is here.\n")
    write("page.md", "Start the schedulor before you send any work.\n")
    assert check("page.md") == []
    files_read.clear()
    write("other.md", "Nothing much is here.\n")
    assert check("page.md") == []
    assert files_read == ["other.md"]
    Path("guide.md").unlink()
    assert check("page.md") == [("schedulor", "scheduler")]


def test_the_cache_is_private_and_forgets_deleted_text(check, tmp_path):
    write("secret.md", "The password is xyzzyplugh.\n")
    write("guide.md", guide("worker"))
    write("page.md", "All is well.\n")
    check(".")
    (cache,) = (tmp_path / "cache/projects").iterdir()
    if os.name == "posix":
        assert [stat.S_IMODE(each.stat().st_mode) for each in (cache, cache.parent)] == [
            0o600,
            0o700,
        ]
    assert b"xyzzyplugh" in cache.read_bytes()
    Path("secret.md").unlink()
    check("page.md")
    assert b"xyzzyplugh" not in cache.read_bytes()
    assert sorted(map(str, Path().iterdir())) == ["guide.md", "page.md", "pyproject.toml"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:-80] + bytes(reversed(data[-80:])),
        lambda data: data.replace(b"members", b"mangled"),
    ],
)
def test_a_damaged_cache_is_rebuilt(check, tmp_path, damage):
    write("guide.md", guide("wombulator"))
    write("page.md", "Start the wombultaor before you send any work.\n")
    before = check("page.md")
    (cache,) = (tmp_path / "cache/projects").iterdir()
    sound = cache.read_bytes()
    cache.write_bytes(damage(sound))
    assert check("page.md") == before == [("wombultaor", "wombulator")]
    assert cache.read_bytes() == sound


def test_it_works_with_no_writable_cache(check, tmp_path):
    (tmp_path / "cache").write_text("a file in the folder's place")
    write("guide.md", guide("wombulator"))
    write("page.md", "Start the wombultaor before you send any work.\n")
    assert check("page.md") == [("wombultaor", "wombulator")]


def test_a_home_folder_is_no_project(check, files_read, monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    write("diary/day.md", guide("schedulor"))
    write("page.md", "Start the schedulor before you send any work.\n")
    assert check("page.md") == [("schedulor", "scheduler")]
    assert "day.md" not in files_read


@pytest.mark.parametrize(("limit", "value"), [("MOST_ENTRIES", 8), ("MOST_PROSE", 3000)])
def test_in_a_huge_project_the_largest_folder_within_the_limits_counts(
    check, monkeypatch, limit, value
):
    monkeypatch.setattr(project, limit, value)
    for number in range(10):
        write(f"vendor/{number}.md", guide("worker"))
    write("docs/guide.md", guide("worker"))
    write("docs/deep/page.md", "All is well.\n")
    assert (
        ProjectFinder([], SettingsFinder(Path()), []).folder_for(Path.cwd() / "docs/deep")
        == Path.cwd() / "docs"
    )


def test_excluded_files_are_no_evidence(check):
    write("pyproject.toml", '[tool.lmapps.spellfix]\nexclude = ["old/"]\n')
    write("old/guide.md", guide("schedulor"))
    write("page.md", "Start the schedulor before you send any work.\n")
    assert check("page.md") == [("schedulor", "scheduler")]


def test_an_unreadable_neighbour_does_not_stop_a_file(check):
    write("broken.ipynb", "{not json")
    Path("binary.md").write_bytes(bytes(range(256)))
    write("page.md", "We did not recieve the letter.\n")
    assert check("page.md") == [("recieve", "receive")]


@pytest.mark.parametrize(("word", "typo"), [("PyTorch", "pytorh"), ("Kubernetes", "kuberntes")])
def test_a_listed_word_is_offered_once_and_in_its_own_case(word, typo):
    corrector = SpellCorrector(words=[word])
    (found,) = corrector.corrections(f"We deployed it with {typo} today.")
    assert found.replacement == word and found.confidence > 0.6
    assert word not in [each.replacement for each in found.alternatives]
