"""Read the labelled spelling sets, and score a corrector on them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lmapps.apps.spelling.measure.scoring import WORD, changes, score
from lmapps.metrics.calibration import bands
from lmapps.support.arrays import Flags, Floats
from lmapps.text.files import TextFile

REAL_WORDS = Path("/usr/share/dict/american-english")  # Debian's wamerican
CONFIDENCES = 0.6, 0.75, 0.85, 0.95, 1


class Record(NamedTuple):
    document: str
    source: str
    target: str


def read_records(path: Path) -> list[Record]:
    records = (record for _, record in TextFile(path).records())
    return [
        Record(each["id"].partition(":")[0], each["source"], each["target"]) for each in records
    ]


def real_words() -> set[str]:
    return {word.lower() for word in TextFile(REAL_WORDS).lines()}


def gold_spans(records: Sequence[Record]) -> dict[tuple[int, int], str]:
    """Return what each wrong stretch should be, by offsets into the records as paragraphs."""
    gold, base = {}, 0
    for record in records:
        spans = [match.span() for match in WORD.finditer(record.source)]
        for start, end, new in changes(record.source, record.target):
            if start < end:
                gold[base + spans[start][0], base + spans[end - 1][1]] = " ".join(new)
        base += len(record.source) + 2
    return gold


def scores(records: Sequence[Record], outputs: Sequence[str]) -> dict[str, float]:
    texts = zip(records, outputs, strict=True)
    return score(((each.source, each.target, output) for each, output in texts), real_words())


def show_calibration(
    confidences: Floats, is_right: Flags, edges: Sequence[float] = CONFIDENCES
) -> None:
    for band in bands(confidences, is_right, edges):
        print(
            f"Confidence {band.low} to {band.high}: {band.answers:,} corrections,",
            f"mean {band.confidence:.2f}, right {band.accuracy:.2f}",
        )
