"""Time reranking beside a loop over kenlm: python -m benchmarks.rerank_speed RERANK_DATA"""

import sys
import tempfile
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import kenlm

from benchmarks.ocr_accuracy import printed_lines, texts
from benchmarks.peers.kenlm_loop import best_by_kenlm
from benchmarks.support.timing import LMAPPS, best_seconds, heading, process, row
from lmapps import NgramModel, Reranker, SpellCorrector
from lmapps.apps.rerank.readers import read_lists
from lmapps.text.files import TextFile

LISTS, ROUNDS = 30_000, 11


def best_texts(reranker: Reranker, path: Path) -> list[str]:
    return [text for each in reranker.rankings(read_lists(path)) for text in each.best_texts()]


def main(folder: Path, scratch: Path) -> None:
    lines = [
        line
        for path in sorted(folder.glob("librispeech-*.jsonl"))
        for line in TextFile(path).lines()
    ]
    for name, count in (("lists", LISTS), ("more", 10 * LISTS), ("dev", 3000)):
        with (scratch / name).open("w", encoding="utf-8") as file:
            file.writelines(line + "\n" for line in islice(cycle(lines), count))
    lists, arpa = scratch / "lists", scratch / "english.arpa"
    NgramModel.english().save(arpa)
    peer = kenlm.Model(str(arpa))
    reranker = Reranker()
    works = {
        "300,000 hypotheses: a Python loop over kenlm": partial(best_by_kenlm, peer, lists),
        "lmapps with the same ARPA file": partial(best_texts, Reranker(arpa), lists),
        "lmapps with the built-in model": partial(best_texts, reranker, lists),
    }
    # In turn, since the machine's speed drifts. The early rounds earn the hash index.
    rounds = [[best_seconds(work, 1) for work in works.values()] for _ in range(ROUNDS)]
    times = [median(each) for each in zip(*rounds, strict=True)]
    heading("Work", "Time")
    for name, seconds in zip(works, times, strict=True):
        row(name, f"{seconds:.2f} s, {times[0] / seconds:.2f}x")
    for name, size in (("lists", "300,000"), ("more", "3,000,000")):
        seconds, memory = process(*LMAPPS, "rerank", scratch / name, repeats=1)
        row(
            f"`lmapps rerank`, {size} hypotheses with references",
            f"{seconds:.1f} s, {memory:.0f} MB",
        )
    seconds, _ = process(*LMAPPS, "rerank", scratch / "dev", "--tune", "-o", scratch / "weights")
    row("`--tune` on 3,000 lists, whole process", f"{seconds:.1f} s")

    pages = ["".join(TextFile(path).blocks()) for path in sorted(folder.glob("hocr/*.hocr.gz"))]
    seconds = best_seconds(lambda: list(map(reranker.read_page, pages)))
    row("An hOCR page, loaded", f"{seconds / len(pages):.2f} s")
    source, _ = texts(printed_lines(folder / "ocr-smh.jsonl"))
    fresh = [SpellCorrector(channel="ocr") for _ in range(3)]
    seconds = best_seconds(lambda: fresh.pop().correct(source))
    row(
        "ocr-smh with `--channel ocr`, loaded",
        f"{len(source.split()) / seconds:,.0f} words a second",
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
