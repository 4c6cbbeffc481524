"""Scan pages as books print them, from clean to worn, to show the worth of Tesseract's choices."""

import json
import random
import re
from collections.abc import Iterator

import numpy as np

from data import scans
from data.build_texts import is_manual
from data.misreading import typeset
from data.packages import WORK

BOOK_SCANS = WORK / "book-scans"
PROSE_PAGES, MANUAL_PAGES = 380, 60
OTHER_FONTS = ("NimbusSans-Regular", "NimbusRoman-Italic", "P052-Bold", "URWGothic-Demi")
CLEAN, WORN = (0.55, 0.8), (0.33, 0.48)
# Some of the corpus has spaces inside its quotation marks and brackets.
TIDYING = (
    *((r"([(“]) ", r"\1"), (r" ([)”,.;:?!])", r"\1"), ("[“”]", '"'), ("[‘’]", "'")),
    (r'(?<= )" ([^"]{1,200}?) "(?!\w)', r'"\1"'),
)
TYPOGRAPHY = (
    *((r'(?<![^\s(\[])"', "“"), ('"', "”"), (r"(?<![^\s(\[“])'", "‘"), ("'", "’")),
    (" ?--+ ?", "—"),
)


def pages(texts: list[str], count: int, rng: random.Random) -> Iterator[list[str]]:
    """Every other page has curly quotation marks and dashes."""
    lines = typeset(_rewritten(" ".join(texts), TIDYING), scans.COLUMNS - 2, rng).splitlines()
    starts = rng.sample(range(0, len(lines) - scans.LINES, scans.LINES), count)
    for number, start in enumerate(starts):
        page = "\n".join(lines[start : start + scans.LINES])
        yield _rewritten(page, TYPOGRAPHY * (number % 2)).splitlines()


def _rewritten(text: str, rules: tuple[tuple[str, str], ...]) -> str:
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text


def main() -> None:
    BOOK_SCANS.mkdir(exist_ok=True)
    documents, rng = json.loads((WORK / "heldout.json").read_text()), random.Random(1)
    manuals = [" ".join(texts) for name, texts in documents.items() if is_manual(name)]
    prose = pages(scans.held_out_prose(), PROSE_PAGES, rng)
    for number, lines in enumerate([*prose, *pages(manuals, MANUAL_PAGES, rng)]):
        is_clean = rng.random() < (0.2 if number < PROSE_PAGES else 0.8)
        font = scans.font_file(rng.choice(scans.FONTS * 2 + OTHER_FONTS))
        wear = np.random.default_rng(1000 + number)
        page = scans.worn(scans.printed(lines, font), wear, CLEAN if is_clean else WORN)
        scans.recognise(page, lines, BOOK_SCANS / f"page{number:03}")


if __name__ == "__main__":
    main()
