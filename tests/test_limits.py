"""Input past a limit is refused in one line, under a cap on memory and time."""

import gzip
import io
import json
import subprocess
import sys
from compression import zstd

import numpy as np
import pyarrow.parquet
import pytest

from lmapps import InputError
from lmapps.apps.spelling.files.ignoring import matches, rules_of
from lmapps.apps.spelling.prose.markup import prose_view
from lmapps.apps.spelling.prose.markup.comments import code
from lmapps.support.archive import Archive
from tests.parsers import ARPA

resource = pytest.importorskip("resource")

WORD, WORDS = "ab" * 2_000_000, "a b " * 300_000
NPY = io.BytesIO()
np.lib.format.write_array_header_1_0(
    NPY, {"descr": "<f4", "fortran_order": True, "shape": (1 << 29, 4)}
)
DECODE = "--labels labels --model none"
CASES = {
    "logits bomb": (
        "f.npy.gz",
        gzip.compress(NPY.getvalue()) + gzip.compress(bytes(1 << 24)) * 512,
        f"decode f.npy.gz {DECODE}",
        "expands over",
    ),
    "logits header": ("f", b"\x93NUMPY\2\0\xff\xff\xff\xff", f"decode f {DECODE}", "not a whole"),
    "zstd bomb": ("f.zst", zstd.compress(b"a\n" * 2**23) * 600, "stats f.zst", "expands over"),
    "token": ("f", f"a {WORD} b", "train f -o m", "over the limit of 1 MB"),
    "token for NLTK": ("f", f"a {WORD}", "perplexity f --model m.arpa --tokenizer tweet", "1 MB"),
    "bomb": ("f.gz", gzip.compress(b"the cat\n" * 2**21) * 600, "spellfix f.gz", "expands over"),
    "header": ("f", ARPA.replace("2=2", "2=5000000000"), "info f", "more than the limit"),
    "order": ("f", "a", "train f -o m --order 1000000", "from 1 to 32"),
    "json": ("f.jsonl", '{"id":' * 99_999 + "1" + "}" * 99_999, "rerank f.jsonl", "too deeply"),
    "baseline path": (
        "f",
        json.dumps({"lmapps_baseline": 1, "findings": [{"path": "a/" * 10**6}]}),
        "spellfix labels --check --baseline f",
        "length <= 4096",
    ),
    "toml": ("f", "a=" + "[" * 99_999 + "]" * 99_999, "evaluate f", "not valid TOML"),
    "toml key": ("f", "a." * 400_000 + "a=1", "evaluate f", "nested too deeply"),
    "toml number": ("f", "a=" + "1" * 5000, "evaluate f", "not valid TOML"),
    "pairs": (
        "f",
        json.dumps({"source": WORDS, "target": WORDS + "c"}),
        "fit-channel f -o m",
        "500,000 words",
    ),
}


def refusal(folder, command):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))

    arguments = [sys.executable, "-m", "lmapps", *command.split()]
    done = subprocess.run(
        arguments, cwd=folder, preexec_fn=cap, capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 2 and "Traceback" not in done.stderr
    return done.stderr.splitlines()[-1]


@pytest.mark.parametrize("case", CASES)
def test_text_past_a_limit(case, tmp_path):
    name, contents, command, message = CASES[case]
    (tmp_path / name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    (tmp_path / "m.arpa").write_text(ARPA)
    (tmp_path / "labels").write_text("<blk>\n|\na\nb\n")
    assert message in refusal(tmp_path, command)


@pytest.mark.parametrize(("words", "rows"), [(1 << 22, 1000), (1, 1 << 27)], ids=["long", "many"])
def test_parquet_rows_that_repeat_one_text(words, rows, tmp_path):
    texts = pyarrow.DictionaryArray.from_arrays(
        np.zeros(min(rows, 1 << 20), "i1"), ["a b " * words]
    )
    table = pyarrow.table({"text": pyarrow.chunked_array([texts] * max(rows >> 20, 1))})
    pyarrow.parquet.write_table(table, tmp_path / "f.parquet", store_schema=False)
    (tmp_path / "m.arpa").write_text(ARPA)
    assert "expands over" in refusal(tmp_path, "filter f.parquet --model m.arpa -o out.parquet")


def test_parquet_whose_schema_and_statistics_disagree(tmp_path):
    pyarrow.parquet.write_table(pyarrow.table({"text": ["a b"]}), path := tmp_path / "f.parquet")
    optional, required = b"%\x02\x18\x04text", b"%\x00\x18\x04text"
    path.write_bytes(path.read_bytes().replace(optional, required))
    (tmp_path / "m.arpa").write_text(ARPA)
    assert "not a whole Parquet file" in refusal(tmp_path, "filter f.parquet --model m.arpa")


@pytest.mark.parametrize("compress", [False, True])
def test_a_saved_header_that_claims_billions(compress, tmp_path):
    class Boastful(np.ndarray):
        shape = (10**11,)

    Archive("n-gram model", {}, {"words": np.zeros(3, np.int32).view(Boastful)}).save(
        tmp_path / "f", compress
    )
    assert "damaged" in refusal(tmp_path, "info f")


# In quadratic time, each of these would take minutes.
@pytest.mark.parametrize(
    ("markup", "start", "repeated"),
    [
        ("rst", "A word.\n\n+--+\n|a", " " * 10),
        ("asciidoc", "A word.\n\n=", " " * 10),
        ("code:c", "// A word.\nint f(a)", " " * 10),
        ("code:java", "// A word.\n", "x /* abcdefghij;\n"),
        ("code:javascript", "// A word.\n", "x /* abcdefghij;\n"),
    ],
)
def test_long_runs_are_read(markup, start, repeated):
    assert "A word." in prose_view(start + repeated * 20_000, markup)


def test_code_that_its_lexer_cannot_get_through_is_refused(monkeypatch):
    monkeypatch.setattr(code, "_SPARE_SECONDS", 0.1)
    with pytest.raises(InputError, match="this Lua takes too long"):
        prose_view("--[[ a\n" * 200_000, "code:lua")


def test_a_pattern_with_a_run_of_stars(tmp_path):
    rules = rules_of(tmp_path, ["*" * 30 + ".log", "*?" * 20 + ".tmp", "a/**/b", r"\**?"])
    left_out = ["x.log", "x" * 20 + ".tmp", "a/b", "a/x/y/b", "*x"]
    for name in [*left_out, "x" * 60, "x" * 19 + ".tmp", "*", "xx"]:
        assert matches(rules, (tmp_path / name).as_posix(), False) == (name in left_out)
