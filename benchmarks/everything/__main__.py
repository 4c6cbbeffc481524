"""Time every command and public call at three sizes: python -m benchmarks.everything PROSE...

The inputs are sampled afresh from PROSE, so nothing was tuned to them. A sound row grows no more
than tenfold from the usual size to the large. The times are the processor's, summed over threads.
The other benchmarks compare with peers in depth, and time the server and the transformers.
"""

import re
import resource
import tempfile
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Any

import click

from benchmarks.everything.calls import CALLS, Call, Given
from benchmarks.everything.commands import COMMANDS, make_inputs, run
from benchmarks.everything.inputs import write_inputs
from benchmarks.support.sampled_text import write_sampled
from benchmarks.support.timing import heading, row

SIZES = (500, 50_000, 500_000)  # words
_LONGEST_START = 3.0  # seconds; a command that takes longer on the small input was compiling

Cell = tuple[float, str]
"""Seconds, and a remark."""


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    def spent() -> float:
        users = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(usage.ru_utime + usage.ru_stime for usage in users)

    start, result = spent(), work()
    return spent() - start, result


def command_cell(command: str, words: int) -> Cell:
    make_inputs(command)
    seconds, memory = timed(partial(run, command))
    if words == SIZES[0] and seconds > _LONGEST_START:
        seconds, memory = timed(partial(run, command))
    return seconds, f", {memory:.0f} MB"


def call_cell(call: Call, givens: dict[int, Given], words: int) -> Cell:
    def best(work: Callable[[Given], object]) -> float:
        return min(timed(partial(work, givens[words]))[0] for _ in range(2))

    seconds = best(call.work)
    if not call.peers_work or words != SIZES[1]:
        return seconds, ""
    return seconds, f", {best(call.peers_work) / seconds:.2f}x {call.peer}"


def shown(seconds: float, remark: str) -> str:
    return (f"{1000 * seconds:.1f} ms" if seconds < 0.1 else f"{seconds:.2f} s") + remark


@click.command()
@click.argument("prose", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--only", default="", metavar="PATTERN", help="The rows in which this is found.")
def main(prose: tuple[Path, ...], only: str) -> None:
    givens = {words: Given() for words in SIZES}
    rows = {f"`{command}`": partial(command_cell, command) for command in COMMANDS}
    rows |= {name: partial(call_cell, call, givens) for name, call in CALLS.items()}
    with tempfile.TemporaryDirectory() as scratch:
        write_sampled(prose, SIZES[-1], sampled := Path(scratch, "sampled"))
        lines = [line for line in sampled.read_text("utf-8").splitlines() if line]
        real = "".join(path.read_text("utf-8") for path in prose)
        folders = {words: Path(scratch, str(words)) for words in SIZES}
        for words, folder in folders.items():
            folder.mkdir()
            with chdir(folder):
                write_inputs(lines[: len(lines) * words // SIZES[-1]], real)
        heading("Work", *(f"{words:,} words" for words in SIZES), "Growth")
        for name in filter(re.compile(only).search, rows):
            cells = []
            for words, folder in folders.items():
                with chdir(folder):
                    cells.append(rows[name](words))
            row(name, *(shown(*cell) for cell in cells), f"{cells[2][0] / cells[1][0]:.1f}x")


if __name__ == "__main__":
    main()
