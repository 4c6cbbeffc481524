"""Fit the OCR channel and the judges of a first and a second reading."""

import random
from collections.abc import Iterator

import numpy as np

from data.boosting import Table, fit
from data.columns import as_news
from data.misreading import BLOTS, Engine, typeset
from data.scans import SCANS, held_out_prose
from lmapps.apps.spelling.fitting import misread_words
from lmapps.correct.judge.features import Features, spellings
from lmapps.correct.judge.shortlist import Shortlist
from lmapps.correct.profile import Profile
from lmapps.correct.propose.channel import Channel
from lmapps.correct.propose.language import Language
from lmapps.correct.scans import proposing
from lmapps.correct.scans.passage import ScannedPassage, as_letters
from lmapps.correct.scans.profile import Scanned
from lmapps.english import FOLDER
from lmapps.lm.model import english
from lmapps.metrics.alignment import edits
from lmapps.support.arrays import Flags

Page = tuple[str, str]
"""As read, and as printed."""

RATES = (0, 0.002, 0.006, 0.015, 0.03, 0.04, 0.05, 0.06, 0.08, 0.1)
SIZES = (1, 1, 1, 2, 4, 8, 16, 30)  # of a collection, in pages
LETTERS = " 'abcdefghijklmnopqrstuvwxyz"
BLOT_COST = 3.3
PAGE_LENGTH = 3000


def scanned_pages() -> list[Page]:
    """Return Tesseract's readings, less those too poor to align."""
    truths = sorted(SCANS.glob("*.gt.txt"))
    pages = [
        (path.with_suffix("").with_suffix(".txt").read_text(), path.read_text()) for path in truths
    ]
    return [
        (read, printed)
        for read, printed in pages
        if len(set(read.split()) & set(printed.split())) > 50
    ]


def simulated(seed: int, sizes: tuple[int, ...] = SIZES) -> Iterator[Page]:
    """Yield the held-out text, misread, as collections of pages."""
    rng, text = random.Random(seed), " ".join(held_out_prose())
    start = 0
    while start < len(text):
        part = text[start : start + PAGE_LENGTH * rng.choice(sizes)]
        start += len(part)
        part = as_news(part, rng) if rng.random() < 0.6 else part
        engine, rate, width = Engine(rng), rng.choice(RATES), rng.choice((36, 45, 55, 70))
        lines = typeset(part, width, rng).split("\n")
        step = PAGE_LENGTH // width
        pages = ["\n".join(lines[at : at + step]) for at in range(0, len(lines), step)]
        read = [engine.misread(page, rate * rng.gammavariate(4, 1 / 4)) for page in pages]
        yield "\n".join(read), "\n".join(pages)


def snippets(seed: int) -> Iterator[Page]:
    """Yield a line or two with nothing around them."""
    for page in simulated(seed, (1,)):
        read, printed = (text.split("\n") for text in page)
        for at in range(0, len(read) - 2, 12):
            lines = slice(at, at + 1 + at // 12 % 2)
            yield "\n".join(read[lines]), "\n".join(printed[lines])


def examples(first: Scanned, page: Page, is_second: bool) -> Iterator[tuple[Features, Flags]]:
    read, printed = page
    if not (passage := first.read(read, read)).is_editable.any():
        return
    profile = first.adapted_to([passage]) if is_second else first
    if len((shortlist := profile.shortlist(passage)).candidates):
        yield profile.features(shortlist), are_right(profile, shortlist, printed)


def are_right(profile: Profile, shortlist: Shortlist, truth: str) -> Flags:
    typed, right = proposing.scanned(shortlist).spelled(), ScannedPassage(truth, truth).spelled()
    # What should stand at each word's place, and where an edit that spans words is not cut.
    meant, is_boundary = [(word,) for word in typed], np.ones(len(typed) + 1, np.bool_)
    for start, end, new in edits(typed, right):
        if start < end:
            meant[start:end] = [new, *[()] * (end - start - 1)]
            is_boundary[start + 1 : end] = False
    pairs, places = spellings(shortlist, profile.language.lexicon)
    starts, ends = (
        shortlist.candidates.positions,
        shortlist.candidates.positions + shortlist.candidates.spans,
    )
    wanted = (
        " ".join(word for each in meant[start:end] for word in each)
        for start, end in zip(starts, ends, strict=True)
    )
    is_right = np.array([text == pairs[at][1] for text, at in zip(wanted, places, strict=True)])
    return is_right & is_boundary[starts] & is_boundary[ends]


def fit_channel(scanned: list[Page]) -> Channel:
    pages = [*scanned, *(page for seed in range(4) for page in simulated(seed, (1,)))]
    rules = Channel.fit((*pair, 1.0) for pair in misread_words(pages)).rules()
    for blot in f"{BLOTS}{as_letters(BLOTS + '{}[]¡¿#$+°¢®')}0123456789àáâäãçèéêëìíîïñòóôöùúûü":
        for meant in ("", *LETTERS[2:]):
            rules[blot, meant] = min(rules.get((blot, meant), BLOT_COST), BLOT_COST)
    return Channel.of(rules, is_for_scans=True).covering(LETTERS).pruned()


def fit_judge(channel: Channel, name: str, pages: list[Page], trees: int) -> None:
    first = Scanned(Language.of(english(), channel))
    found = (each for page in pages for each in examples(first, page, name != first.judge))
    fit(Table.of(found), trees=trees, caution=30.0).save(FOLDER / f"{name}.judge")


def main() -> None:
    scanned = scanned_pages()
    channel = fit_channel(scanned[::2])
    channel.save(FOLDER / "ocr.channel")
    fit_judge(channel, "ocr", [*scanned[1::2], *simulated(4), *snippets(5)], trees=150)
    collections = (page for seed in range(6, 9) for page in simulated(seed))
    fit_judge(channel, "collection", [*scanned[1::2], *collections, *snippets(9)], trees=400)


if __name__ == "__main__":
    main()
