import io
import random
import sys
from typing import NamedTuple

import pytest

import lmapps
from lmapps import SpellCorrector
from lmapps.apps.spelling.files import project_cache
from lmapps.cli.main import run
from tests.transformers_made import make_transformer


class Outcome(NamedTuple):
    status: int
    raw: bytes
    err: str

    @property
    def out(self):
        return self.raw.decode()


@pytest.fixture(autouse=True, scope="session")
def _scratch_project_cache(tmp_path_factory):
    """The tests' projects must not push the developer's own out of the cache."""
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(project_cache, "user_cache_path", lambda name: folder)
        yield


@pytest.fixture
def cli(capsysbinary, monkeypatch, tmp_path):
    """Run a command line in this process, inside an empty folder."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, stdin=b""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        status = run([str(argument) for argument in arguments])
        out, err = capsysbinary.readouterr()
        return Outcome(status, out, err.decode())

    return invoke


def zipf_lines(seed, sentences=300, types=40):
    """Return prepared text whose words have a skewed frequency and depend on the word before."""
    rng = random.Random(seed)
    weights = [1 / rank**1.3 for rank in range(1, types + 1)]
    lines = []
    for _ in range(sentences):
        word, words = 0, []
        for step in rng.choices(range(types), weights, k=rng.randint(1, 12)):
            word = (step + word % 3) % types
            words.append(f"w{word}")
        lines.append(" ".join(words))
    return lines


@pytest.fixture(scope="session")
def corrector():
    return SpellCorrector()


@pytest.fixture(scope="session")
def bundled_results():
    return lmapps.evaluate()


@pytest.fixture(scope="session")
def tiny_transformer(tmp_path_factory):
    """The name, hf:FOLDER, of a transformer with random weights."""
    return make_transformer(tmp_path_factory.mktemp("transformer"))
