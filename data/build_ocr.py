"""Fit the OCR channel and its judge."""

import random
from collections.abc import Iterator, Sequence

import numpy as np

from data.boosting import Table, fit
from data.misreading import misread, typeset
from data.scans import SCANS, held_out_prose
from lmapps.apps.spelling.fitting import miswritten_words
from lmapps.correct.judge.features import Features, spellings
from lmapps.correct.judge.shortlist import Shortlist
from lmapps.correct.profile import Profile
from lmapps.correct.propose.channel import Channel
from lmapps.correct.propose.language import Language
from lmapps.correct.scans.passage import as_words
from lmapps.correct.scans.profile import Scanned
from lmapps.english import FOLDER
from lmapps.lm.model import english
from lmapps.metrics.alignment import edits
from lmapps.support.arrays import Flags

Page = tuple[str, str]
"""As read, and as printed."""

RATES = (0, 0.002, 0.006, 0.015, 0.03, 0.05, 0.05, 0.08, 0.08, 0.12)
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


def simulated_pages(seed: int) -> Iterator[Page]:
    rng = random.Random(seed)
    for text in held_out_prose():
        for start in range(0, len(text) - 500, PAGE_LENGTH):
            page = typeset(text[start : start + PAGE_LENGTH], rng.choice((36, 45, 70)), rng)
            yield misread(page, rng.choice(RATES), rng), page


def examples(profile: Profile, pages: Sequence[Page]) -> Iterator[tuple[Features, Flags]]:
    read, printed = map("\n\n".join, zip(*pages, strict=True))
    passage = profile.read(read, read)
    if len(passage) and len((shortlist := profile.shortlist(passage)).candidates):
        yield profile.features(shortlist), are_right(profile, shortlist, printed)


def are_right(profile: Profile, shortlist: Shortlist, truth: str) -> Flags:
    read, printed = shortlist.passage, profile.read(truth, truth)
    typed, right = ([each.types.words[word] for word in each.type_ids] for each in (read, printed))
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


def main() -> None:
    scanned = scanned_pages()
    words = miswritten_words([*scanned[::2], *simulated_pages(0), *simulated_pages(1)], as_words)
    rules = Channel.fit((*pair, 1.0) for pair in words).rules()
    channel = Channel.of(rules, is_for_scans=True).covering(" 'abcdefghijklmnopqrstuvwxyz")
    channel.save(FOLDER / "ocr.channel")

    profile, simulated = Scanned(Language.of(english(), channel)), list(simulated_pages(2))
    documents = [[page] for page in (*scanned[1::2], *simulated[::2])]
    documents += [simulated[1::2][at : at + 8] for at in range(0, len(simulated) // 2, 8)]
    for read, printed in simulated_pages(3):  # and a few lines with nothing around them
        documents += [
            [line] for line in list(zip(read.split("\n"), printed.split("\n"), strict=True))[::6]
        ]
    found = (each for pages in documents for each in examples(profile, pages))
    fit(Table.of(found), trees=300).save(FOLDER / "ocr.judge")


if __name__ == "__main__":
    main()
