"""Filtering on a real Dask scheduler and workers, all on loopback."""

from pathlib import Path

import pytest

from tests.test_cluster import Cluster
from tests.test_filter import parts, run  # noqa: F401 (a fixture)


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    for name in ("first", "second"):
        cluster.add_worker(name)
    cluster.client.wait_for_workers(2, timeout=60)
    yield f"--scheduler {cluster.address}"
    cluster.stop()


@pytest.mark.parametrize("selection", ["--max-perplexity 30", "--keep 0.3"])
def test_the_output_is_the_same(run, scheduler, selection):  # noqa: F811
    assert run(f"in {selection} {scheduler}") == run(f"in {selection}")
    here = run(f"in {selection} -o here --rejected not-here")
    assert run(f"in {selection} -o there --rejected not-there {scheduler}") == here
    for ours, theirs in (("here", "there"), ("not-here", "not-there")):
        assert list(map(Path.read_bytes, parts(ours))) == list(map(Path.read_bytes, parts(theirs)))
    again = run(f"in {selection} -o here --rejected not-here {scheduler}")
    assert "3 of 3 files finished earlier" in again.err


def test_a_worker_reports_bad_input(run, scheduler):  # noqa: F811
    Path("in/b.jsonl").write_text('{"text": "a"}\n{}\n')
    outcome = run(f"in -o out {scheduler}")
    assert outcome.status == 2 and outcome.err.startswith("lmapps: in/b.jsonl:2: ")
    assert "cannot read a pipe" in run(f"- {scheduler}", stdin="{}").err
