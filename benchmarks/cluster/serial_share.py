"""Where a cluster's CPU time goes: python -m benchmarks.cluster.serial_share CORPUS...

The serial share is what this process and the scheduler spend, which more workers cannot shorten.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import click
import numpy as np
import psutil
from distributed import Client

from benchmarks.support.timing import heading, row
from lmapps import NgramModel
from lmapps.lm.training import Training
from lmapps.support.arrays import Floats

WORKERS = 2
STAGES = {
    "Read and tokenize": (Training, "_read_into"),
    "Count": (Training, "_count_stream"),
    "Smooth and prune": (Training, "estimate"),
    "Save": (NgramModel, "save"),
}
Clock = Callable[[], Floats]
"""Returns the CPU seconds so far of this process, the scheduler, and all the workers."""


@contextmanager
def local_cluster(folder: Path) -> Iterator[tuple[str, Clock]]:
    def start(*arguments: str | Path) -> psutil.Process:
        private = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        command = [sys.executable, "-m", "dask", *arguments, *private]
        process = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
        running.enter_context(process)
        running.callback(process.kill)
        return psutil.Process(process.pid)

    def clock() -> Floats:
        return np.array([sum(sum(each.cpu_times()[:2]) for each in group) for group in groups])

    with ExitStack() as running:
        file = folder / "scheduler.json"
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", file)
        options = "--no-nanny", "--nthreads", "1", "--local-directory", folder
        workers = [start("worker", "--scheduler-file", file, *options) for _ in range(WORKERS)]
        with Client(scheduler_file=str(file), set_as_default=False) as client:
            client.wait_for_workers(WORKERS, timeout=60)
        groups = [psutil.Process()], [scheduler], workers
        yield json.loads(file.read_text())["address"], clock


def by_stage(work: Callable[[], object], clock: Clock) -> dict[str, Floats]:
    seconds = {}

    def timed(stage: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            start, result = clock(), method(*arguments)
            seconds[stage] = clock() - start
            return result

        return call

    with ExitStack() as patches:
        for stage, (owner, name) in STAGES.items():
            patches.enter_context(patch.object(owner, name, timed(stage, getattr(owner, name))))
        start = clock()
        work()
        return {**seconds, "All": clock() - start}


@click.command()
@click.argument("corpus", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--tokenizer", "tokenizers", multiple=True, default=["words"], help="Repeatable.")
@click.option("--repeats", default=3, help="Each figure is the least of this many runs.")
def main(corpus: tuple[Path, ...], tokenizers: tuple[str, ...], repeats: int) -> None:
    heading("Tokenizer", "Stage", "Your machine", "Scheduler", "Workers", "Serial share")
    with tempfile.TemporaryDirectory() as scratch, local_cluster(Path(scratch)) as (address, clock):

        def train(tokenizer: str) -> None:
            options: dict[str, Any] = {"prune": [0, 1], "memory": "2G", "scheduler": address}
            NgramModel.train(corpus, 5, tokenizer=tokenizer, **options).save(Path(scratch, "m.lm"))

        train("words")  # so that every process has loaded its kernels
        for name in tokenizers:
            runs = [by_stage(lambda: train(name), clock) for _ in range(repeats)]  # noqa: B023
            for stage in runs[0]:
                seconds = np.min([run[stage] for run in runs], axis=0)
                share = seconds[:2].sum() / seconds.sum()
                row(name, stage, *(f"{each:.2f} s" for each in seconds), f"{share:.0%}")


if __name__ == "__main__":
    main()
