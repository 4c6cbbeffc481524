"""Time calls and whole processes, and print the results as Markdown."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

LMAPPS = (sys.executable, "-m", "lmapps")

# A small parent, since a child's peak memory starts from that of whatever forked it.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
print(status.returncode, seconds, usage.ru_maxrss / 1024)
"""


def best_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def process(
    *command: str | Path, repeats: int = 3, ok: Sequence[int] = (0,)
) -> tuple[float, float]:
    """Return the best wall time of a command in seconds, and its peak memory in MB."""
    runs = []
    for _ in range(repeats):
        report = subprocess.check_output([sys.executable, "-c", _LAUNCHER, *command], text=True)
        status, seconds, megabytes = map(float, report.split())
        if status not in ok:
            raise subprocess.CalledProcessError(int(status), [str(part) for part in command])
        runs.append((seconds, megabytes))
    return min(runs)[0], max(megabytes for _, megabytes in runs)


def printed(*command: str | Path, repeats: int = 3) -> tuple[str, float]:
    """Return what a command prints, and its best wall time in seconds."""
    outputs = []

    def run() -> None:
        outputs.append(subprocess.run(command, capture_output=True, check=True).stdout.decode())

    seconds = best_seconds(run, repeats)
    return outputs[-1], seconds


def heading(*columns: str) -> None:
    print()
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
