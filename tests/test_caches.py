"""No state of a cache stops a run or changes its result."""

import os
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

import lmapps
from lmapps import NgramModel
from lmapps.correct.rehearsal import rehearse_correcting
from lmapps.lm import builtin
from lmapps.lm.model import english
from lmapps.support.kernels import kernel
from lmapps.support.kernels.first_run import start_rehearsing

SOURCES = {
    "sample_constants": "import numpy as np\nSTEP = 1\nTABLE = np.array([10])\nEXTRA = 100\n",
    "sample_helpers": """
from lmapps.support.kernels import inline
from sample_constants import STEP

@inline
def stepped(x):
    return x + STEP
""",
    "sample_kernels": """
import sample_constants
from lmapps.support.kernels import kernel
from sample_constants import TABLE
from sample_helpers import stepped

@kernel
def total(x):
    return stepped(x) + TABLE[0] + sample_constants.EXTRA
""",
}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    for name, text in SOURCES.items():
        (tmp_path / f"{name}.py").write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def fresh_run():
    """Import the sample anew, and return its result and whether the cache supplied the code."""
    try:
        total = __import__("sample_kernels").total
        return total(0), bool(total.stats.cache_hits)
    finally:
        for name in SOURCES:
            sys.modules.pop(name, None)


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("module", "old", "new", "result"),
    [
        ("sample_constants", "STEP = 1", "STEP = 2", 112),
        ("sample_constants", "[10]", "[20]", 121),
        ("sample_constants", "100", "200", 211),
        ("sample_helpers", "x + STEP", "x - STEP", 109),
        ("sample_kernels", "+ TABLE", "- TABLE", 91),
    ],
)
def test_an_upgrade_never_serves_stale_code(module, old, new, result, cache):
    assert fresh_run() == (111, False)
    edit(cache.parent / f"{module}.py", old, new)
    assert [fresh_run(), fresh_run()] == [(result, False), (result, True)]
    assert len(list(cache.rglob("*.nbc"))) == 1


def test_an_edit_with_no_bearing_on_a_kernel_keeps_its_code(cache):
    fresh_run()
    edit(cache.parent / "sample_kernels.py", "@kernel", "OTHER = 5\n@kernel")
    assert fresh_run() == (111, True)


DAMAGES = {
    "emptied": lambda data: b"",
    "cut": lambda data: data[: len(data) // 2],
    "flipped": lambda data: data[:400] + bytes([data[400] ^ 1]) + data[401:],
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_damaged_code_is_replaced(damage, cache):
    fresh_run()
    (path,) = cache.rglob("*.nbc")
    path.write_bytes(DAMAGES[damage](path.read_bytes()))
    assert [fresh_run(), fresh_run()] == [(111, False), (111, True)]


def test_a_cache_that_cannot_be_rewritten_is_passed_over(cache):
    fresh_run()
    (path,) = cache.rglob("*.nbc")
    path.unlink()
    path.mkdir()  # unlike permissions, this stops every user
    assert fresh_run() == (111, False)


def test_a_full_cache_is_passed_over_and_left_clean(cache):
    resource = pytest.importorskip("resource")
    result = subprocess.run(
        [sys.executable, "-B", "-c", "import sample_kernels; print(sample_kernels.total(0))"],
        cwd=cache.parent,
        env=os.environ | {"NUMBA_CACHE_DIR": str(cache)},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512)),
        capture_output=True,
        text=True,
    )
    assert (result.stdout, result.stderr) == ("111\n", "")
    assert not [path for path in cache.rglob("*") if path.is_file()]


def test_a_cached_kernel_that_hashes_text_runs_in_a_new_process(tmp_path):
    (tmp_path / "hashing.py").write_text(
        "from lmapps.support.kernels import kernel\n"
        "@kernel\ndef hashed(text):\n    return hash(text)\n"
        "assert hashed('some words') == hash('some words')\nprint(len(hashed.stats.cache_hits))"
    )
    runs = [subprocess.check_output([sys.executable, tmp_path / "hashing.py"]) for _ in range(2)]
    assert list(map(int, runs)) == [0, 1]


def test_a_cached_kernel_raises_what_a_fresh_one_does(tmp_path):
    (tmp_path / "raising.py").write_text(
        "import numpy as np\nfrom lmapps.support.kernels import kernel\n"
        "@kernel\ndef fill(target, source):\n    target[:] = source\n"
        "@kernel\ndef filled(size):\n    fill(np.empty(2), np.zeros(size))\n"
        "try:\n    filled(3)\nexcept ValueError as error:\n"
        "    print(len(filled.stats.cache_hits), error)"
    )
    runs = [subprocess.check_output([sys.executable, tmp_path / "raising.py"]) for _ in range(2)]
    assert [run[:1] for run in runs] == [b"0", b"1"] and runs[0][1:] == runs[1][1:]


def test_a_kernel_serves_both_python_and_other_kernels():
    inner = kernel(eval("lambda x: np.arange(x)", {"np": np}))
    outer = kernel(eval("lambda x: inner(x)[-1] + inner(2 * x)[-1]", {"inner": inner}))
    assert outer(3) == 7 and not inner.signatures  # it got no machine code of its own
    assert inner(3).tolist() == [0, 1, 2]


def test_a_kernel_with_nowhere_to_be_cached_runs():
    assert kernel(eval("lambda x: x + 1"))(1) == 2


def test_every_kernel_has_the_same_fingerprint_in_every_process():
    package = Path(lmapps.__file__).parent
    modules = [
        ".".join(path.relative_to(package.parent).with_suffix("").parts)
        for path in sorted(package.rglob("*.py"))
        if "\n@kernel" in path.read_text(encoding="utf-8")
    ]
    script = """
import importlib, sys
from lmapps.support.kernels.fingerprint import fingerprint
for module in sys.argv[1:]:
    for name, value in vars(importlib.import_module(module)).items():
        if hasattr(value, "py_func"):
            print(module, name, fingerprint(value).hex())
"""
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script, *modules], env=os.environ | {"PYTHONHASHSEED": seed}
        ).splitlines()
        for seed in "12"
    )
    assert first and first == second


@pytest.fixture
def model_cache(tmp_path, monkeypatch):
    builtin.pack(NgramModel.train("The cat sat. The dog ran.").archive(), tmp_path / "model.packed")
    monkeypatch.setattr(builtin, "FOLDER", tmp_path)
    monkeypatch.setattr(builtin, "user_cache_path", lambda name: tmp_path / "cache")
    return tmp_path / "cache"


def fresh_model():
    """Return a score, and whether the cache supplied the model."""
    model = english.__wrapped__()
    return model.score("The cat ran."), model.origin is not None


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_copy_of_the_built_in_model_is_replaced(damage, model_cache):
    score, _ = fresh_model()
    (path,) = model_cache.iterdir()
    path.write_bytes(DAMAGES[damage](path.read_bytes()))
    assert [fresh_model(), fresh_model()] == [(score, False), (score, True)]


def test_the_built_in_model_needs_no_cache(model_cache):
    score, _ = fresh_model()
    (path,) = model_cache.iterdir()
    path.unlink()
    path.mkdir()
    assert fresh_model() == (score, False)
    path.rmdir()
    model_cache.rmdir()
    model_cache.touch()
    assert fresh_model() == (score, False)


def test_new_code_unpacks_the_model_again_and_removes_old_copies(model_cache, monkeypatch):
    score, _ = fresh_model()
    (old,) = model_cache.iterdir()
    os.utime(old, (0, 0))
    (recent := model_cache / f"english-{'0' * 16}.lm").touch()
    monkeypatch.setattr(builtin, "_UNPACKING_CODE", ("builtin.py",))
    assert fresh_model() == (score, False)
    assert recent.exists() and not old.exists()


PAGE = "Teh letter came form my bank. It said that my acount was overdrawn by 12 pounds.\n"
WATCHED_PAGE = """
import gc
from lmapps.cli.main import run
run(["spellfix"])
for each in gc.get_objects():
    if type(each).__name__ == "_Kernel" and each.signatures:
        print(each.__name__, len(each.stats.cache_hits))
"""


def test_a_rehearsal_compiles_what_a_page_needs_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "numba.py").write_text("raise SystemExit(1)")  # a checked file is never run
    assert start_rehearsing([rehearse_correcting, builtin.rehearse_reading]).wait() == 0
    rehearsed = {path.name for path in tmp_path.rglob("*.nbc")}
    result = subprocess.run(
        [sys.executable, "-P", "-c", WATCHED_PAGE], input=PAGE, capture_output=True, text=True
    )
    assert result.stdout.startswith("The letter came from my bank.")
    used = dict(map(str.split, result.stdout.splitlines()[1:]))
    assert {name for name, hits in used.items() if hits == "0"} == {"score_ids"}
    assert len(rehearsed) == sum(map(int, used.values()))
