"""Run the shell examples of the README and docs/, each in a fresh copy of a reader's folder.

A TOML block that names its file, just before an example, is saved there first. A text or JSON
block just after it shows lines that the example must print.
"""

import json
import re
import shlex
import shutil
import tomllib
from contextlib import chdir
from itertools import groupby, pairwise
from pathlib import Path

import pytest

from lmapps import plugin
from lmapps.evaluation import running
from tests.manual_files import ROOT, make_files
from tests.test_docs import PAGES

PASSED_OVER = re.compile(
    r"(\.venv/bin/)?pip install|python3 -m venv|cd editors/vscode|npm |code --install"  # installs
    r"|python demos/whisper_beams|python -m benchmarks"  # need a download
    r"|tesseract |\.venv/bin/pytest"  # other projects' programs
)
EXAMPLE = re.compile(
    r"(?:```toml\n# (?P<file>\S+)\n(?P<settings>[^`]*)```\n\n)?"
    r"```sh\n(?P<script>[^`]*)```"
    r"(?:\n\n```(?:text|json)\n(?P<shown>[^`]*)```)?"
)
EXAMPLES = [
    pytest.param(example, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, example in enumerate(EXAMPLE.finditer(page.read_text("utf-8")), 1)
]
WRITTEN_AFTER = {"-o", "--rejected", "--plot", ">"}


@pytest.fixture(scope="module")
def readers_folder(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("reader")):
        make_files()
    return folder


@pytest.fixture
def scheduler(tmp_path_factory):
    import dask
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with (
        dask.config.set(temporary_directory=tmp_path_factory.mktemp("dask")),
        LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **options) as cluster,
    ):
        yield cluster.scheduler_address


@pytest.fixture
def accents_plugin(tmp_path_factory, monkeypatch):
    """Stands for `pip install ./demos/accents`, which test_plugins.py does."""
    source, site = ROOT / "demos/accents", tmp_path_factory.mktemp("site")
    project = tomllib.loads((source / "pyproject.toml").read_text())["project"]
    target = project["entry-points"]["lmapps.apps"]["accents"]
    (info := site / "accents-1.dist-info").mkdir()
    (info / "entry_points.txt").write_text(f"[lmapps.apps]\naccents = {target}\n")
    for folder in (source, site):
        monkeypatch.syspath_prepend(folder)
    plugin.installed.cache_clear()
    yield
    plugin.installed.cache_clear()


def with_stand_ins(script, request, monkeypatch):
    """Put the tests' own transformer and cluster in place of those that the script names."""
    fixture = request.getfixturevalue
    if "demos/accents" in script:
        fixture("accents_plugin")
    if "lmapps evaluate -o" in script:  # it is slow, so the whole suite shares one run
        results = fixture("bundled_results")
        monkeypatch.setattr(running, "evaluate", {running.EXAMPLE: results}.__getitem__)
    script = re.sub(r"hf:\S+", lambda _: shlex.quote(fixture("tiny_transformer")), script)
    return re.sub(r"tcp://\S+", lambda _: fixture("scheduler"), script)


def split_at(words, operator):
    return [list(part) for is_operator, part in groupby(words, operator.__eq__) if not is_operator]


def times_written():
    files = (path for path in Path().rglob("*") if path.is_file() and path.stat().st_size)
    return {path: path.stat().st_mtime_ns for path in files}


def run_lmapps(cli, words, stdin):
    before = times_written()
    outcome = cli(*split_at(words, ">")[0][1:], stdin=stdin)
    if "pip install" in outcome.err:
        pytest.skip(outcome.err)
    checks, lists_old_typos = "--check" in words, "--baseline" in words
    assert outcome.status == (checks and not lists_old_typos), (words, outcome.err)
    if "json" in words:
        assert [json.loads(line) for line in outcome.out.splitlines()]
    if ">" in words:
        Path(words[-1]).write_bytes(outcome.raw)
    changed = [path for path, time in times_written().items() if time != before.get(path)]
    assert outcome.out or changed or (checks and lists_old_typos), f"{words} did nothing"
    for option, name in pairwise(words):
        if option in WRITTEN_AFTER:
            assert any(path.is_relative_to(name) for path in changed), f"{name} was not written"
    if WRITTEN_AFTER.isdisjoint(words):
        assert any(path in before for path in changed) == ("--write" in words), words
    return "" if ">" in words else outcome.out


def run_pipeline(cli, words):
    printed = ""
    for command in split_at(words, "|"):
        if command[0] == "echo":
            printed = " ".join(command[1:]) + "\n"
        else:
            assert Path(command[0]).name == "lmapps", f"no rule passes over {command}"
            printed = run_lmapps(cli, command, printed)
    return printed


@pytest.mark.parametrize("example", EXAMPLES)
def test_shell_examples_run(example, cli, readers_folder, request, monkeypatch):
    shutil.copytree(readers_folder, ".", dirs_exist_ok=True)
    if example["file"]:
        Path(example["file"]).write_text(example["settings"], "utf-8")
    printed = "".join(
        run_pipeline(cli, words)
        for line in with_stand_ins(example["script"], request, monkeypatch).splitlines()
        for words in split_at(shlex.split(line, comments=True), "&&")
        if not PASSED_OVER.match(" ".join(words))
    )
    assert set((example["shown"] or "").splitlines()) <= set(printed.splitlines()), printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_command_or_output_stands_outside_an_example(page):
    rest = EXAMPLE.sub("", page.read_text("utf-8"))
    assert not re.search(r"```(sh|bash|console|text|json)\n", rest)
