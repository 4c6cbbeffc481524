import re
from pathlib import Path

import pytest

from lmapps.evaluation.config import Config

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = [
    pytest.param(code, id=page.name)
    for page in PAGES
    for code in re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S)
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_python_examples_hold(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code, {})  # each example makes its own assertions


def test_the_readme_shows_a_real_correction(corrector):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    before, after = re.search(r"```diff\n- (.*)\n\+ (.*)\n", readme).groups()
    assert corrector.correct(before) == after


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"(?m)^.*bin/pytest$", (ROOT / "README.md").read_text(encoding="utf-8"))
    assert command in (ROOT / ".ci/run").read_text()


def test_the_documented_configuration_is_sound(tmp_path):
    page = (ROOT / "docs/evaluation.md").read_text(encoding="utf-8")
    (config,) = re.findall(r"```toml\n(.*?)```", page, re.S)
    for name in re.findall(r'"(\w+\.[\w.]+)"', config):
        (tmp_path / name).touch()
    (tmp_path / "e.toml").write_text(config)
    read = Config.read(tmp_path / "e.toml")
    assert len(read.candidates) == 13 and len(read.tasks) == 3


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_documented_commands_and_links_exist(page, cli):
    text = page.read_text(encoding="utf-8")
    for line in re.findall(
        r"(?m)^lmapps (?!accents)([^#\n]*)", "".join(re.findall(r"```sh\n(.*?)```", text, re.S))
    ):
        words = line.split()
        help_text = cli(*words[: 1 + (words[0] == "classify")], "--help").out
        assert "Example: lmapps" in help_text
        assert all(word in help_text for word in words if word.startswith("--")), line
    for target, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            assert f"# {anchor.replace('-', ' ')}\n" in linked.read_text(encoding="utf-8").lower()
