"""Count the right words that OCR repair changes: python -m benchmarks.clean_pages SPELLING_DATA

Edited prose is printed in ten fonts, clean or slightly worn, and read by Tesseract. Settings are
chosen on the design pages; the test pages have other text. The scans are kept between runs.
"""

import json
import random
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter
from rapidfuzz.distance import Indel

from benchmarks.support.timing import heading, row
from data import scans
from data.misreading import typeset
from data.packages import WORK
from lmapps import Reranker, SpellCorrector
from lmapps.metrics.word_errors import word_error_rate

FOLDER = WORK / "clean-pages"
PARTS = {"design": (("pud-", "rust-"), 30), "test": (("gum-",), 60)}
"""How the ids of a part's records begin, and its number of pages."""
FONTS = (
    *("NimbusRoman-Regular", "NimbusSans-Regular", "C059-Roman", "P052-Italic", "URWGothic-Book"),
    *("URWBookman-Light", "NimbusMonoPS-Regular", "NimbusSansNarrow-Regular", "P052-Roman"),
    "NimbusRoman-Bold",
)


class Wear(NamedTuple):
    blur: float
    scale: float
    grain: float


WEARS = Wear(0, 0.8, 0), Wear(0.8, 0.55, 5), Wear(1.1, 0.42, 8)


def texts(spelling_data: Path, part: str) -> list[list[str]]:
    prefixes, count = PARTS[part]
    records = map(json.loads, (spelling_data / "clean.jsonl").read_bytes().splitlines())
    prose = " ".join(each["target"] for each in records if each["id"].startswith(prefixes))
    rng = random.Random(0)
    lines = typeset(prose, scans.COLUMNS - 2, rng).splitlines()
    starts = rng.sample(range(0, len(lines) - scans.LINES, scans.LINES), count)
    return [lines[start : start + scans.LINES] for start in starts]


def slightly_worn(page: Image.Image, wear: Wear, rng: np.random.Generator) -> Image.Image:
    size = int(page.width * wear.scale), int(page.height * wear.scale)
    page = page.filter(ImageFilter.GaussianBlur(wear.blur)).resize(size, Image.Resampling.LANCZOS)
    pixels = np.asarray(page) + rng.normal(0, wear.grain, size[::-1])
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def pages(spelling_data: Path, part: str) -> Iterator[Path]:
    """Yield the stem of each page's files, scanning those that are missing."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    for number, lines in enumerate(texts(spelling_data, part)):
        stem = FOLDER / f"{part}{number:02}"
        if not stem.with_suffix(".gt.txt").exists():
            page = scans.printed(lines, scans.font_file(FONTS[number % len(FONTS)]))
            wear, rng = WEARS[number % len(WEARS)], np.random.default_rng(number)
            scans.recognise(slightly_worn(page, wear, rng), lines, stem)
        yield stem


def words(text: str) -> list[str]:
    """Keep case and punctuation, but not whether a quotation mark is curly."""
    return text.translate(str.maketrans("“”‘’", "\"\"''")).split()


def found(truth: list[str], reading: list[str]) -> set[int]:
    """Return the places of the true words that a reading has."""
    blocks = Indel.editops(truth, reading).as_matching_blocks()
    return {place for block in blocks for place in range(block.a, block.a + block.size)}


def measure(stems: list[Path], suffix: str, repair: Callable[[str], str]) -> list[str]:
    truths, before = (
        [words(stem.with_suffix(kind).read_text("utf-8")) for stem in stems]
        for kind in (".gt.txt", ".txt")
    )
    after = [words(repair(stem.with_suffix(suffix).read_text("utf-8"))) for stem in stems]
    right = list(map(found, truths, before, strict=True))
    changed = sum(
        len(was - now)
        for was, now in zip(right, map(found, truths, after, strict=True), strict=True)
    )
    rates = (word_error_rate(truths, each) for each in (before, after))
    return [f"{sum(map(len, right)):,}", str(changed), *(f"{rate:.2f}" for rate in rates)]


def main(spelling_data: Path) -> None:
    reranker, corrector = Reranker(), SpellCorrector(channel="ocr")
    repairs: dict[str, tuple[str, Callable[[str], str]]] = {
        "`rerank page.hocr`": (".hocr", lambda hocr: "\n".join(reranker.read_page(hocr))),
        "`spellfix --channel ocr`": (".txt", corrector.correct),
    }
    heading("Pages", "Command", "Right words", "Changed", "Word error rate before", "After")
    for part in PARTS:
        stems = list(pages(spelling_data, part))
        for name, repair in repairs.items():
            row(part, name, *measure(stems, *repair))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
