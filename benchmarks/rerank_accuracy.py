"""Measure the share of word errors removed: python -m benchmarks.rerank_accuracy RERANK_DATA

Anything that is fitted sees the first half of a set, and every figure is for the second half.
"""

import random
import sys
from pathlib import Path

from benchmarks.support.timing import heading, row
from lmapps import NgramModel, Reranker
from lmapps.apps.rerank.errors import Report
from lmapps.apps.rerank.lists import NBest
from lmapps.apps.rerank.readers import read_lists


def halves(items: list, groups: list[str]) -> tuple[list, list]:
    """Cut near the middle, between two speakers or articles."""
    middle = len(items) // 2
    cut = next((at for at in range(middle, len(items)) if groups[at] != groups[at - 1]), middle)
    return items[:cut], items[cut:]


def show(name: str, how: str, before: float, after: float, interval: str = "") -> None:
    row(name, how, f"{before:.2f}", f"{after:.2f}", f"{100 * (1 - after / before):.1f}%{interval}")


def show_lists(
    name: str, how: str, reranker: Reranker, lists: list[NBest], vote: bool = False
) -> None:
    report = Report.of([ranking.error_table() for ranking in reranker.rankings(lists, vote)])
    show(
        name,
        how,
        report.before.value,
        report.after.value,
        f" ({report.removed.low:.1f} to {report.removed.high:.1f})",
    )


def speech(folder: Path) -> None:
    for name in ("librispeech-clean", "librispeech-other", "dstc2", "whisper"):
        lists = list(read_lists(folder / f"{name}.jsonl"))
        development, test = halves(lists, [each.id.partition("-")[0] for each in lists])
        reranker = Reranker()
        show_lists(name, "defaults", reranker, test)
        show_lists(name, "defaults, shuffled", reranker, random.Random(0).sample(test, len(test)))
        show_lists(name, "defaults, `--vote`", reranker, test, vote=True)
        if name != "dstc2":
            reranker.tune(development)
            show_lists(name, "tuned", reranker, test)
            continue
        said = folder / "dstc2.train.txt"
        reranker = Reranker([NgramModel.train(said, tokenizer="whitespace"), "english"])
        for how, phrases in (("", None), (", and `--phrases`", said.read_text().splitlines())):
            reranker.tune(development, phrases)
            show_lists(name, f"tuned with its own model too{how}", reranker, test)


def main(folder: Path) -> None:
    heading("Set", "Settings", "Word error rate before", "After", "Errors removed (95% interval)")
    speech(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
