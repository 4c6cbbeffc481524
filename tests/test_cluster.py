"""Training on a real Dask scheduler and workers, all on loopback."""

import json
import socket
import subprocess
import sys
import time

import pytest

from lmapps import NgramModel, SpellCorrector, load
from lmapps.lm.count import cluster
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
