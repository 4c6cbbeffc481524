"""Training on a real Dask scheduler and workers, all on loopback."""

import gzip
import json
import random
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from lmapps import InputError, NgramModel, SpellCorrector, load
from lmapps.lm.count import cluster, reading
from lmapps.lm.count.parts import SharedFile
from lmapps.text import files, tokenizers
from lmapps.text.files import TextFile
from lmapps.text.sources import documents
from lmapps.text.tokenizers import Tokenizer
from tests import reference
from tests.conftest import zipf_lines
from tests.test_large_corpora import LINES, assert_same

distributed = pytest.importorskip("distributed")


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        file = folder / "scheduler.json"
        self.start(
            "scheduler",
            "--port",
            "0",
            "--dashboard-address",
            "127.0.0.1:0",
            "--scheduler-file",
            file,
        )
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = distributed.Client(self.address, set_as_default=False)

    def start(self, *arguments):
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
        ]
        self.processes.append(subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL))
        return self.processes[-1]

    def add_worker(self, name):
        options = "--no-nanny", "--nthreads", "1", "--dashboard-address", "127.0.0.1:0"
        return self.start(
            "worker", self.address, "--name", name, "--local-directory", self.folder, *options
        )

    def stop(self):
        self.client.close()
        for process in self.processes:
            process.kill()
            process.wait()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    running = Cluster(tmp_path_factory.mktemp("cluster"))
    yield running
    running.stop()


def test_a_scheduler_without_workers_is_reported(dask, cli, monkeypatch):
    monkeypatch.setattr(cluster, "TIMEOUT", 1)
    outcome = cli("train", "-", "-o", "m", "--scheduler", dask.address, stdin="a b")
    assert outcome.status == 2 and "no workers" in outcome.err


@pytest.fixture(scope="module")
def workers(dask):
    started = {name: dask.add_worker(name) for name in ("first", "second")}
    dask.client.wait_for_workers(2, timeout=60)
    return started


@pytest.mark.parametrize("options", [{}, {"memory": "4M", "prune": [0, 1], "smoothing": "katz"}])
def test_the_cluster_gives_the_model_that_one_machine_gives(dask, workers, options):
    options = {"order": 4, "tokenizer": "whitespace", **options}
    expected = NgramModel.train(LINES * 3, **options)
    assert_same(expected, NgramModel.train(LINES * 3, scheduler=dask.address, **options))


BLOCK = 400


def prose(seed, words=1500):
    """Wrapped lines, with the sentence ends on which the tokenizers disagree."""
    rng = random.Random(seed)
    vocabulary = [*(f"w{n}" for n in range(150)), "café", "£5", "Dr.", "isn't", "<unk>", "The"]
    gaps = [" "] * 40 + ["\n"] * 6 + [". ", "!\n", "\n\n", '?\n" ', "!\r\n) ", " finished.\n"]
    return "".join(rng.choice(vocabulary) + rng.choice(gaps) for _ in range(words))


def as_records(text):
    return "".join(json.dumps({"body": each}) + "\n" for each in text.split("!"))


@pytest.mark.parametrize("name", ["words", "whitespace"])
def test_parts_give_the_blocks_that_one_reading_gives(name, tmp_path, monkeypatch):
    monkeypatch.setattr(tokenizers, "_LONGEST_SENTENCE", 150)
    tokenizer, path, cut = Tokenizer.named(name), tmp_path / "t", 0
    atoms = ["a", " b", "\n", "\n", "\r\n", "!\n", "é", "語", "。\n", "😀", "\ufeff"]
    for seed in range(150):
        rng = random.Random(seed)
        monkeypatch.setattr(files, "BLOCK_SIZE", rng.randrange(30, 70))
        path.write_bytes("".join(rng.choices(atoms + ["\r"] * (seed % 2), k=400)).encode())
        expected = list(tokenizer.sentence_blocks(next(documents(path))))
        parts, found = SharedFile(TextFile(path), "text").parts(tokenizer, 1 + seed % 3), []
        try:
            for part in parts:
                found += part.sentence_blocks(tokenizer)
        except InputError:
            expected = expected[: len(found)]
        else:
            cut += len(parts) > 1
        assert found == expected, seed
    assert cut > 50


@pytest.fixture
def sent(dask, workers, monkeypatch):
    """Make blocks small, here and on the workers, and collect the text that this machine sends."""

    def set_block_size(size):
        from lmapps.text import files

        files.BLOCK_SIZE = size

    def texts(*arguments):
        for blocks in original(*arguments):
            collected.extend(blocks)
            yield blocks

    collected, original, usual = [], reading.ClusterReader._texts, files.BLOCK_SIZE
    monkeypatch.setattr(reading.ClusterReader, "_texts", texts)
    monkeypatch.setattr(files, "BLOCK_SIZE", BLOCK)
    dask.client.run(set_block_size, BLOCK)
    yield collected
    dask.client.run(set_block_size, usual)


def assert_same_on(dask, corpus, **options):
    expected = NgramModel.train(corpus, 2, **options)
    assert_same(expected, NgramModel.train(corpus, 2, scheduler=dask.address, **options))


@pytest.mark.parametrize(
    "options",
    [
        *({"tokenizer": name} for name in tokenizers.SPLITTERS),
        {"unk_first": True, "sentence_markers": False},
        {"min_count": 9, "vocabulary": ["w1", "w2", "café", "other"], "normalize": "stem"},
    ],
)
def test_workers_share_a_large_file(dask, sent, tmp_path, options):
    (tmp_path / "t").write_bytes(prose(0).encode("utf-8-sig"))
    assert len(SharedFile(TextFile(tmp_path / "t"), "text").parts(Tokenizer(), 4)) > 3
    assert_same_on(dask, tmp_path / "t", **options)
    assert not sent


def test_workers_read_records_gzip_and_small_files_but_not_strings(dask, sent, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.jsonl").write_text(as_records(prose(1)))
    (tmp_path / "in/b.gz").write_bytes(gzip.compress(prose(2).encode()))
    (tmp_path / "in/c").write_bytes(prose(3, 50).encode("utf-16"))
    (tmp_path / "in/d").write_text(as_records(prose(4, 50)))
    (tmp_path / "in/e").touch()
    assert_same_on(dask, ["first", tmp_path / "in", "last"], text_field="body")
    assert sent == ["first\n", "last\n"]


@pytest.mark.parametrize(("encoding", "is_cut"), [("cp1252", True), ("utf-16", False)])
def test_a_named_encoding_reaches_the_workers(dask, sent, cli, tmp_path, encoding, is_cut):
    (tmp_path / "t").write_bytes(prose(5).replace("é", "Ã©").replace("£", "").encode(encoding))
    for output, more in (("here", ()), ("there", ("--scheduler", dask.address))):
        assert cli("train", "t", "-o", output, "--encoding", encoding, *more).status == 0
    assert_same(load("here"), load("there"))
    assert "cafã" in load("there").vocabulary and bool(sent) != is_cut


ASCII = prose(6).encode("ascii", "ignore")
RECORDS = as_records(prose(7)).encode()


@pytest.mark.parametrize(
    "content",
    [
        ASCII + prose(8).encode("cp1252"),
        ASCII + b"no sentence ends here\n" * 200 + ASCII,
        RECORDS + json.dumps([{"body": line} for line in LINES[:80]], indent=1).encode() + RECORDS,
    ],
    ids=["a guessed encoding", "no sentence end", "a document on many lines"],
)
def test_the_rest_is_sent_from_where_a_file_cannot_be_cut(dask, sent, tmp_path, content):
    (tmp_path / "t").write_bytes(content)
    assert_same_on(dask, tmp_path / "t", text_field="body")
    assert 0 < sum(map(len, sent)) < 0.8 * len(content)


def test_a_file_that_would_swamp_one_worker_is_sent(dask, sent, tmp_path):
    words = b"".join(b"%0100d\n" % number for number in range(2000))
    (tmp_path / "t.gz").write_bytes(gzip.compress(words))
    assert_same_on(dask, tmp_path / "t.gz", tokenizer="whitespace", memory="400K")
    assert sent


@pytest.mark.skipif(sys.platform != "linux", reason="needs a name that each process reads its way")
@pytest.mark.parametrize("theirs", ["absent", "shorter", "one word changed", "a copy"])
def test_a_worker_reads_its_own_file_only_if_it_is_a_copy(
    dask, sent, tmp_path, monkeypatch, theirs
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / theirs).write_bytes(text := ASCII + b" ours " + ASCII)
    contents = {
        "shorter": ASCII,
        "one word changed": text.replace(b"ours", b"mine"),
        "a copy": text,
    }
    if theirs in contents:
        (dask.folder / theirs).write_bytes(contents[theirs])
    assert_same_on(dask, Path("/proc/self/cwd", theirs))
    assert bool(sent) == (theirs != "a copy")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t", prose(9).encode() + b"\xff\n" + ASCII),
        ("t", ASCII + b"\0" + ASCII),
        ("t.jsonl", RECORDS + b'{"body": \n' + RECORDS),
        ("t.jsonl", RECORDS + b'{"title": "x"}\n' + RECORDS),
        ("t.gz", gzip.compress(ASCII)[:-20]),
        ("t.gz", gzip.compress(b"x" * (2 << 20))),
    ],
    ids=["stray byte", "binary", "broken line", "no text", "cut short", "long token"],
)
def test_the_first_fault_is_reported_as_on_one_machine(dask, sent, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    (tmp_path / "later").write_bytes(ASCII * 3 + b"\0")
    corpus, messages = [tmp_path / name, tmp_path / "later"], []
    for scheduler in (None, dask.address):
        with pytest.raises(InputError) as raised:
            NgramModel.train(corpus, text_field="body", scheduler=scheduler)
        messages.append(str(raised.value))
    assert messages[0] == messages[1] and "later" not in messages[0]


def test_a_worker_may_be_lost_while_reading(dask, sent, tmp_path, monkeypatch):
    (tmp_path / "t").write_text(prose(10, 4000))
    doomed, original, lost = dask.add_worker("third"), reading.ClusterReader._result, []
    dask.client.wait_for_workers(3, timeout=60)
    [address] = [
        address
        for address, worker in dask.client.scheduler_info()["workers"].items()
        if worker["name"] == "third"
    ]

    def kill_once_it_has_read(*arguments):
        if not lost:
            wait_until(lambda: lost.extend(dask.client.has_what()[address]) or lost)
            doomed.kill()
        return original(*arguments)

    monkeypatch.setattr(reading.ClusterReader, "_result", kill_once_it_has_read)
    assert_same_on(dask, tmp_path / "t")
    assert lost and not sent


def test_it_totals_count_files(dask, workers, tmp_path):
    counts = reference.count(LINES, 2).items()
    (tmp_path / "c").write_text("".join(f"{' '.join(ngram)}\t{n << 33}\n" for ngram, n in counts))
    options = {"order": 2, "smoothing": "witten-bell", "counts": True}
    expected = NgramModel.train(tmp_path / "c", **options)
    assert_same(expected, NgramModel.train(tmp_path / "c", scheduler=dask.address, **options))


def test_models_and_correctors_work_on_workers(dask, workers, tmp_path):
    NgramModel.train(LINES, tokenizer="whitespace").save(tmp_path / "m")
    model = load(tmp_path / "m")
    assert dask.client.submit(model.score, LINES[0]).result() == model.score(LINES[0])
    assert dask.client.submit(SpellCorrector().correct, "my frend").result() == "my friend"


def test_the_model_is_the_same_when_a_worker_is_killed(dask, workers, monkeypatch):
    lines, options = zipf_lines(0, 6000, 300), {"order": 4, "tokenizer": "whitespace"}
    lost = []
    gather = distributed.Client.gather

    def kill_once_shards_are_counted(client, futures, *arguments, **keywords):
        results = gather(client, futures, *arguments, **keywords)
        if not lost:
            held = client.has_what()
            names = {a: w["name"] for a, w in client.scheduler_info()["workers"].items()}
            busiest = max(held, key=lambda address: len(held[address]))
            lost.extend(held[busiest])
            workers[names[busiest]].kill()
        return results

    monkeypatch.setattr(distributed.Client, "gather", kill_once_shards_are_counted)
    found = NgramModel.train(lines, scheduler=dask.address, memory="16M", **options)
    assert lost and len(dask.client.scheduler_info()["workers"]) == 1
    assert_same(NgramModel.train(lines, **options), found)


def test_an_unreachable_scheduler_is_reported(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "TIMEOUT", 1)
    (tmp_path / "m").write_text("the old model")
    with socket.socket() as ours:  # bound, so that the port is nobody else's, but not listening
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        outcome = cli("train", "-", "-o", "m", "--scheduler", address, stdin="a b")
    assert outcome.status == 2 and outcome.err.startswith(f"lmapps: {address}: no Dask scheduler")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("m", "the old model")
    ]
