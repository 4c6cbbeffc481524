"""Time whole processes: python -m benchmarks.filtering.speed PROSE... --kenlm BIN"""

import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import click

from benchmarks.support.timing import LMAPPS, heading, process, row
from lmapps import NgramModel, load
from lmapps.text.splitting import split_corpus

LONG, SHORT = 3000, 1  # a document ends with the paragraph that reaches this many characters


def write_documents(paragraphs: list[str], length: int, megabytes: int, path: Path) -> Path:
    rng = random.Random(0)
    with path.open("wb") as file:
        while (size := file.tell()) < megabytes * 10**6:
            text = rng.choice(paragraphs)
            while len(text) < length:
                text += "\n" + rng.choice(paragraphs)
            record = {"id": size, "url": f"https://example.org/{size}", "text": text}
            file.write(json.dumps(record, ensure_ascii=False).encode() + b"\n")
    return path


def prepare(prose: Sequence[Path], tools: Path, megabytes: int, folder: Path) -> None:
    """Train on a fifth of the paragraphs, and make documents of the rest."""
    parts = split_corpus(prose, (20, 0, 0, 80), unit="paragraph")
    training, rest = (parts[name].split("\n\n") for name in ("train", "test"))
    NgramModel.train(training, 5, tokenizer="whitespace").save(folder / "whitespace.lm")
    for name, model in (("whitespace", folder / "whitespace.lm"), ("words", "english")):
        load(model).save(arpa := folder / "model.arpa")
        command = [tools / "build_binary", arpa, folder / f"{name}.bin"]
        subprocess.run(command, check=True, capture_output=True)
        arpa.unlink()
    write_documents(rest, LONG, megabytes, folder / "long.jsonl")
    write_documents(rest, SHORT, megabytes, folder / "short.jsonl")


@click.command()
@click.argument("prose", nargs=-1, required=True, type=Path)
@click.option("--kenlm", "tools", required=True, type=Path, help="The folder with build_binary.")
@click.option("--megabytes", default=300, show_default=True)
@click.option("--memory", is_flag=True, help="Only compare memory, at this size and ten times it.")
def main(prose: tuple[Path, ...], tools: Path, megabytes: int, memory: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        prepare(prose, tools, megabytes, folder := Path(scratch))
        (compare_memory if memory else compare_speed)(folder)


def compare_speed(folder: Path) -> None:
    heading("Model", "Documents", "json and kenlm", "`--plain`", "Default")
    loop, output = (sys.executable, "-m", "benchmarks.filtering.kenlm_loop"), folder / "out.jsonl"

    def seconds(*command: str | Path) -> float:
        output.unlink(missing_ok=True)
        return process(*command, output, repeats=1)[0]

    for tokenizer, model in (("whitespace", folder / "whitespace.lm"), ("words", "english")):
        for documents in (folder / "long.jsonl", folder / "short.jsonl"):
            theirs = seconds(*loop, folder / f"{tokenizer}.bin", tokenizer, documents)
            command = *LMAPPS, "filter", documents, "--model", model
            ours = (
                min(seconds(*command, *options, "-o") for _ in range(2))
                for options in (["--plain"], [])
            )
            cells = (f"{each:.1f} s, {theirs / each:.1f}x" for each in ours)
            row(tokenizer, documents.stem, f"{theirs:.1f} s", *cells)


def compare_memory(folder: Path) -> None:
    heading("Input", "Seconds", "Peak memory")
    once, tenfold = folder / "short.jsonl", folder / "tenfold.jsonl"
    with tenfold.open("wb") as file:
        file.writelines(once.read_bytes() for _ in range(10))
    for documents in (once, tenfold):
        options = "--model", folder / "whitespace.lm", "--keep", "0.3"
        seconds, peak = process(*LMAPPS, "filter", documents, *options, repeats=1)
        row(f"{documents.stat().st_size / 1e6:,.0f} MB", f"{seconds:.1f}", f"{peak:.0f} MB")


if __name__ == "__main__":
    main()
