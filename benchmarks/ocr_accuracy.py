"""Measure the share of OCR errors removed: python -m benchmarks.ocr_accuracy RERANK_DATA

Anything that is fitted sees the first half of a set, and the figures are for the second half.
hOCR and ocr-mibio, which has a training part, are measured whole.
"""

import re
import sys
from pathlib import Path

from benchmarks.rerank_accuracy import halves, show
from benchmarks.support.timing import heading
from data.labelled import Record
from lmapps import Reranker, SpellCorrector
from lmapps.apps.spelling.fitting import fit_channel
from lmapps.correct.propose.channel import Channel
from lmapps.metrics.word_errors import word_error_rate
from lmapps.text.files import TextFile
from lmapps.text.layout import read_lines


def show_words(name: str, how: str, truth: list[str], before: list[str], after: list[str]) -> None:
    show(name, how, *(word_error_rate([truth], [each]) for each in (before, after)))


def pages(folder: Path) -> None:
    reranker, truth, before, after = Reranker(), [], [], []
    for path in sorted(folder.glob("*.hocr.gz")):
        hocr = "".join(TextFile(path).blocks())
        truth += path.with_name(path.name.replace(".hocr.gz", ".gt.txt")).read_text().split()
        before += [word.text for line in read_lines(hocr) for word in line.words]
        after += " ".join(reranker.read_page(hocr)).split()
    show_words("hOCR", "defaults", truth, before, after)


def plain_words(text: str) -> list[str]:
    """Ignore case and punctuation, and join words that a line's end has broken."""
    return re.findall(r"[a-z0-9]+", re.sub(r"(?<=\w)-\n|['’]", "", text).lower())


def printed_lines(path: Path) -> list[Record]:
    records = (record for _, record in TextFile(path).records())
    return [
        Record(each["id"].partition("-")[0], each["source"], each["target"]) for each in records
    ]


def texts(lines: list[Record]) -> tuple[str, str]:
    return "\n".join(line.source for line in lines), "\n".join(line.target for line in lines)


def ocr_text(folder: Path) -> None:
    for name in ("ocr-smh", "ocr-chronam", "ocr-mibio"):
        lines = printed_lines(folder / f"{name}.jsonl")
        training, test = halves(lines, [line.document for line in lines])
        if name == "ocr-mibio":
            training, test = printed_lines(folder / f"{name}.train.jsonl"), lines
        fitted = fit_channel([texts(training)], Channel.load("ocr")).channel
        source, target = texts(test)
        for how, channel in (("`--channel ocr`", "ocr"), ("after `fit-channel`", fitted)):
            corrected = SpellCorrector(channel=channel).correct(source)
            show_words(name, how, *map(plain_words, (target, source, corrected)))
        records = [record for _, record in TextFile(folder / f"{name}.jsonl").records()]
        if "overproof" in records[0]:
            theirs = "\n".join(record["overproof"] for record in records[-len(test) :])
            show_words(name, "overProof", *map(plain_words, (target, source, theirs)))
            source, target = texts(training)
            ours = SpellCorrector(channel="ocr").correct(source)
            theirs = "\n".join(record["overproof"] for record in records[: len(training)])
            for how, text in (("`--channel ocr`", ours), ("overProof", theirs)):
                show_words(f"{name}, first half", how, *map(plain_words, (target, source, text)))


def main(folder: Path) -> None:
    heading("Set", "Settings", "Word error rate before", "After", "Errors removed")
    pages(folder / "hocr")
    ocr_text(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
