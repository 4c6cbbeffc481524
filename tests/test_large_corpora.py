import errno
import gzip
import os
import signal
import subprocess
import sys
import tempfile
import tracemalloc

import numpy as np
import pytest

from lmapps import InputError, NgramModel, load
from lmapps.lm.smoothing import SMOOTHERS
from lmapps.lm.store import trie as trie_module
from lmapps.support import memory, scratch
from lmapps.text import files
from tests import reference
from tests.conftest import zipf_lines

LINES, HELD = zipf_lines(0, 700, 80), zipf_lines(1, 60, 80)
TINY = "16K"


def assert_same(first, second):
    expected, found = first.archive().arrays, second.archive().arrays
    for name in expected:
        np.testing.assert_array_equal(found[name], expected[name], err_msg=name)


def both_ways(corpus, order, smoothing="kneser-ney", **options):
    options.setdefault("tokenizer", "whitespace")
    spilled = NgramModel.train(corpus, order, smoothing, memory=TINY, **options)
    assert_same(NgramModel.train(corpus, order, smoothing, **options), spilled)
    return spilled


@pytest.mark.parametrize("smoothing", SMOOTHERS)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"prune": [0, 1]},
        {"prune": [1, 3, 1]},
        {"prune": [0, 0, 1], "prune_entropy": 1e-4},
        {"sentence_markers": False},
    ],
)
def test_spilling_gives_the_model_that_memory_gives(smoothing, options):
    if smoothing == "mle" and "prune" in options:
        options = {"min_count": sum(options["prune"]) + 1}
    both_ways(LINES, 4, smoothing, **options)


@pytest.mark.parametrize("order", [1, 2, 7])
@pytest.mark.parametrize(
    "options",
    [
        {"unk_first": True},
        {"vocabulary": ["w1", "w2", "other"]},
        {"prune_entropy": 1e-4},
        {"tokenizer": "char"},
        {"smoothing": "interpolated", "heldout": HELD},
    ],
)
def test_so_it_does_with_other_orders_and_options(order, options, monkeypatch):
    expected = NgramModel.train(LINES[:300], order, **{"tokenizer": "whitespace"} | options)
    monkeypatch.setattr(files, "BLOCK_SIZE", 500)
    monkeypatch.setattr(scratch, "_ITEMS_AT_A_TIME", 333)
    monkeypatch.setattr(trie_module, "ROWS_AT_A_TIME", 200)
    assert_same(expected, both_ways(LINES[:300], order, **options))


def test_one_line_repeated_does_not_swamp_a_shard():
    both_ways(["the same old line again"] * 3000 + LINES[:20], 4)


def test_pruning_brings_more_rows_than_a_model_holds_within_the_limit(monkeypatch):
    expected = NgramModel.train(LINES, 4, tokenizer="whitespace", prune=[0, 1])
    monkeypatch.setattr(trie_module, "MAX_ROWS", 2 * len(expected.table.trie))
    assert_same(
        expected, NgramModel.train(LINES, 4, tokenizer="whitespace", prune=[0, 1], memory=TINY)
    )
    with pytest.raises(InputError, match="prune it or lower the order"):
        NgramModel.train(LINES, 4, tokenizer="whitespace", memory=TINY)


@pytest.mark.parametrize("options", [{}, {"min_count": 9}, {"prune": [0, 2]}])
def test_count_files_spill_too(tmp_path, options):
    counts = reference.count(LINES, 3).items()
    (tmp_path / "c").write_text("".join(f"{' '.join(ngram)}\t{n}\n" for ngram, n in counts))
    both_ways(tmp_path / "c", 3, counts=True, **options)


def test_counts_beyond_32_bits_are_exact(tmp_path):
    big = 2**40
    lines = [f"a b\t{big}", f"a c\t{big + 1}", *(f"a d\t{2**31 - 1}" for _ in range(600))]
    (tmp_path / "c").write_text("\n".join(lines))
    total = 600 * (2**31 - 1)
    for threshold, bigrams in ((big - 1, 3), (big, 2), (big + 1, 1), (total - 1, 1), (total, 0)):
        model = both_ways(tmp_path / "c", 2, "witten-bell", counts=True, prune=[0, threshold])
        assert model.description()["ngrams"][1] == bigrams


def test_memory_stays_flat_as_the_corpus_grows(tmp_path):
    rng = np.random.default_rng(0)
    peaks = []
    for blocks in (1, 50, 200):
        np.savetxt(tmp_path / "t", rng.integers(999, size=(500 * blocks, 20)), "%d")
        tracemalloc.start()
        NgramModel.train(tmp_path / "t", 4, tokenizer="whitespace", memory="40M").save(
            tmp_path / "m"
        )
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1] and peaks[2] < (tmp_path / "m").stat().st_size


def test_the_command_streams_folders_and_gzip(cli, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text("\n".join(LINES[:300]))
    (tmp_path / "in/b.gz").write_bytes(gzip.compress("\n".join(LINES[300:]).encode()))
    for name in ("m.lm", "m.arpa"):
        assert (
            cli("train", "in", "-o", name, "--tokenizer", "whitespace", "--memory", TINY).status
            == 0
        )
    expected = NgramModel.train(LINES, tokenizer="whitespace")
    assert_same(expected, load("m.lm"))
    assert load("m.arpa").perplexity(HELD) == pytest.approx(expected.perplexity(HELD))
    assert sorted(os.listdir(tmp_path)) == ["in", "m.arpa", "m.lm"]  # noqa: PTH208


@pytest.mark.parametrize(
    ("text", "size"), [("2G", 2 << 30), ("1.5 GiB", 3 << 29), ("500mb", 500 << 20), (4096, 4096)]
)
def test_sizes(text, size):
    assert memory.size_in_bytes(text) == size


@pytest.mark.parametrize("text", ["2", "lots", "-1G", "", "2X"])
def test_bad_sizes(text):
    with pytest.raises(InputError, match="such as 2G"):
        memory.size_in_bytes(text)


@pytest.mark.skipif(sys.platform != "linux", reason="control groups are Linux's")
def test_the_default_limit_heeds_a_container(tmp_path, monkeypatch):
    (tmp_path / "memory.max").write_text(f"{600 << 20}\n")
    monkeypatch.setattr(memory, "_CONTROL_GROUPS", tmp_path)
    assert memory.safe_memory() == 300 << 20


@pytest.fixture
def job(tmp_path):
    """Start training over an existing output, and check afterwards that nothing has changed."""
    (tmp_path / "m.lm").write_text("the old model")
    command = [sys.executable, "-m", "lmapps", "train", "-", "-o", "m.lm", "--memory", "1M"]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "cwd": tmp_path}
    yield lambda **options: subprocess.Popen(
        [*command, "--tokenizer", "whitespace"], **pipes, **options
    )
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("m.lm", "the old model")
    ]


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_leaves_nothing_behind(job):
    process = job()
    process.stdin.write("\n".join(LINES * 300))  # this returns only once most has been spilled
    process.send_signal(signal.SIGINT)
    message = process.communicate()[1]
    assert (process.returncode, message.strip()) == (130, "lmapps: interrupted")


@pytest.mark.parametrize("limit", [2_000, 100_000])
def test_a_limit_on_file_size_is_reported(job, limit):
    resource = pytest.importorskip("resource")
    process = job(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    message = process.communicate("\n".join(zipf_lines(0, 3000, 500)))[1]
    assert (
        process.returncode == 2 and len(message.splitlines()) == 1 and "File too large" in message
    )


def test_a_full_disk_is_reported(cli, tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", refuse)
    outcome = cli(
        "train", "-", "-o", "m", "--memory", TINY, "--temp-dir", tmp_path, stdin="\n".join(LINES)
    )
    assert outcome.status == 2 and outcome.err.startswith(f"lmapps: {tmp_path}: No space left")
