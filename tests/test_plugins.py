import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

BROKEN = {
    "raises": "raise RuntimeError('out of order')",
    "exits": "raise SystemExit(3)",
    "mistyped": "APPLICATION = 7",
    "hollow": "APPLICATION = Application('x', [Command('hollow', 'x', 'gone:x')], 'gone:Task')",
    "clumsy": (
        "from dataclasses import dataclass\n"
        "APPLICATION = Application('x', [], 'clumsy:Task')\n"
        "@dataclass\nclass Task:\n    def load(self, corpus): return (lambda trial: 1 / 0), 'x'"
    ),
}


@pytest.fixture(scope="module")
def lmapps(tmp_path_factory):
    """Run the command with the demo plugin, and several broken ones, installed in a folder."""
    folder = tmp_path_factory.mktemp("plugins")
    site = folder / "site"
    source = shutil.copytree(Path(__file__).parents[1] / "demos/accents", folder / "source")
    options = "--no-deps", "--no-build-isolation", "--no-index", "--target", site
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *options, source], check=True)
    (info := site / "broken-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: broken\nVersion: 1\n")
    entries = "".join(f"{name} = {name}:APPLICATION\n" for name in BROKEN)
    (info / "entry_points.txt").write_text(f"[lmapps.apps]\n{entries}")
    for name, code in BROKEN.items():
        (site / f"{name}.py").write_text(f"from lmapps.plugin import *\n{code}\n")
    (folder / "train.txt").write_text("Il a été à Paris.\nElle a un café à midi.\n" * 9, "utf-8")
    (folder / "test.txt").write_text("Elle a été à midi.\nIl a un café.\n", "utf-8")

    def run(*arguments, stdin="", python=()):
        return subprocess.run(
            [sys.executable, *python, "-m", "lmapps", *arguments],
            input=stdin,
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(site)},
            capture_output=True,
            encoding="utf-8",
        )

    run.folder = folder
    return run


@pytest.mark.parametrize("command", ["apps", "--help"])
def test_a_plugin_is_listed_and_broken_ones_are_reported(lmapps, command):
    outcome = lmapps(command)
    assert outcome.returncode == 0
    assert all(name in outcome.stdout for name in ("accents", "spellfix", "rerank", "classify"))
    assert all(
        f"application {name} cannot" in outcome.stderr for name in ("raises", "exits", "mistyped")
    )


def test_help_imports_nothing_heavy(lmapps):
    imported = lmapps("--help", python=("-X", "importtime")).stderr
    assert not any(f" {name}\n" in imported for name in ("numpy", "numba", "nltk", "sklearn"))


def test_a_plugins_command_runs_and_a_missing_one_is_explained(lmapps):
    lmapps("train", "train.txt", "-o", "fr.lm")
    assert (
        lmapps("accents", "--model", "fr.lm", stdin="Il a ete a Paris!").stdout
        == "Il a été à Paris!\n"
    )
    outcome = lmapps("hollow")
    assert outcome.returncode == 2 and outcome.stderr.startswith("lmapps: gone:x: ModuleNotFound")


def test_a_plugins_task_is_in_the_report_beside_broken_ones(lmapps):
    (lmapps.folder / "e.toml").write_text(
        "corpus = {train = 'train.txt', test = 'test.txt'}\nmodels.order = [1, 2]\n"
        "tasks = {accents = {}, raises = {}, hollow = {}, clumsy = {}}"
    )
    report = json.loads(lmapps("evaluate", "e.toml", "-o", "r.html", "--format", "json").stdout)
    unigram, bigram = (
        model["tasks"]["accents"]["words right"]["value"] for model in report["models"]
    )
    assert unigram < bigram == 100
    assert all(
        each in " ".join(report["notes"]) for each in ("out of order", "gone:Task", "ZeroDivision")
    )
    assert "Perplexity against accents" in (lmapps.folder / "r.html").read_text("utf-8")
