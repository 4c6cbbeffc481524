"""Train within 2 GB beside KenLM: python -m benchmarks.large_corpus PROSE... --kenlm BIN"""

import tempfile
from pathlib import Path

import click

from benchmarks.support.sampled_text import write_sampled
from benchmarks.support.timing import LMAPPS, heading, process, row
from lmapps import load

OPTIONS = "--order", "5", "--tokenizer", "whitespace", "--prune", "0,1", "--memory", "2G"


def with_kenlm(corpus: Path, tools: Path) -> tuple[float, float, list[int]]:
    """Return the seconds, the peak megabytes, and the number of n-grams of each order."""
    arpa = corpus.with_suffix(".arpa")
    options = "-o", "5", "-S", "2G", "--prune", "0", "1", "--discount_fallback", "-T", corpus.parent
    counting = process(tools / "lmplz", *options, "--text", corpus, "--arpa", arpa, repeats=1)
    building = process(tools / "build_binary", arpa, corpus.with_suffix(".bin"), repeats=1)
    with arpa.open() as file:
        sizes = [int(line.partition("=")[2]) for line in [next(file) for _ in range(6)][1:]]
    return counting[0] + building[0], max(counting[1], building[1]), sizes


@click.command()
@click.argument("prose", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--kenlm", "tools", required=True, type=Path, help="Holds lmplz and build_binary.")
@click.option("--millions", multiple=True, type=int, default=(10, 100), help="Words. Repeatable.")
def main(prose: tuple[Path, ...], tools: Path, millions: tuple[int, ...]) -> None:
    heading("Words", "N-grams kept", "lmapps", "A word", "KenLM", "Ratio")
    for size in millions:
        with tempfile.TemporaryDirectory() as scratch:
            corpus, model = Path(scratch, "corpus.txt"), Path(scratch, "corpus.lm")
            write_sampled(prose, size * 10**6, corpus)
            ours, memory = process(*LMAPPS, "train", corpus, "-o", model, *OPTIONS, repeats=1)
            theirs, their_memory, sizes = with_kenlm(corpus, tools)
            assert load(model).description()["ngrams"] == sizes
        row(
            f"{size}M",
            f"{sum(sizes):,}",
            f"{ours:.1f} s, {memory:,.0f} MB",
            f"{ours / size:.2f} µs",
            f"{theirs:.1f} s, {their_memory:,.0f} MB",
            f"{theirs / ours:.1f}x",
        )


if __name__ == "__main__":
    main()
