"""Run the corrector's first stages over labelled text, to make examples for the judge."""

import json
import random
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np

from data import projects
from data.build_texts import is_manual
from data.errors import with_errors
from data.labelled import Record, gold_spans, read_records
from data.packages import WORK
from lmapps.apps.spelling.typed.protect import typed_passage
from lmapps.correct.judge.features import Features, spellings
from lmapps.correct.judge.shortlist import Shortlist
from lmapps.correct.judge.usage import Usage
from lmapps.correct.profile import Profile
from lmapps.correct.view import Span
from lmapps.support.arrays import Flags, Floats, Ints, offsets

FOLDS = 5
_PASSAGE_LENGTH = 100_000
# Typos are put into a project several times over, thinly each time, and weighted to a real rate.
ROUNDS, RATE_PUT_IN, REAL_RATE = 6, 15e-4, 4e-4
RATE_IN_NOTES = 2e-3
OWN_TYPO_WEIGHT = 0.5
_NOISY = re.compile(r"(answers|email|newsgroup|reviews|weblog|pep)\d")  # ewt and peps


def fold_of(document: str) -> int:
    return zlib.crc32(document.encode()) % FOLDS


@dataclass
class Examples:
    """The candidates of some records that were read as one file."""

    records: Sequence[Record]
    profile: Profile
    shortlist: Shortlist
    features: Features
    is_right: Flags
    weights: Floats
    folds: Ints
    is_unchecked: Flags
    """Whether it is from a set whose labels miss some typos, and has no label."""


def labelled_sets(folder: Path) -> dict[str, list[Record]]:
    """Return the records that may be fitted on. The other sets' terms allow only measuring."""
    sets = {name: read_records(folder / f"{name}.jsonl") for name in ("ewt", "peps", "clean")}
    sets["clean"] = [each for each in sets["clean"] if each.document.startswith(("pud-", "rust-"))]
    return sets


def generated_records(
    seed: int, labelled: dict[str, list[Record]], rates: Sequence[float]
) -> list[Record]:
    """Put errors into text that the language model has not seen."""
    rng = random.Random(seed)
    documents = {
        name: texts[: 12 if is_manual(name) else 900]
        for name, texts in json.loads((WORK / "heldout.json").read_text()).items()
    }
    records = [Record(name, text, text) for name, texts in documents.items() for text in texts]
    records += [record for name in ("ewt", "clean") for record in labelled[name]]
    generated = []
    for run in runs(records, 6_000):  # each run has one writer
        rate = rng.choice(rates)
        rate = min(rate, 0.02) if is_manual(run[0].document) else rate
        for name, group in groupby(run, lambda record: record.document):
            generated += with_errors(name, [record.target for record in group], rate, rng)
    return generated


def runs(records: Sequence[Record], length: int) -> Iterator[Sequence[Record]]:
    """Cut records into runs of about this many characters."""
    starts = offsets([len(record.source) + 2 for record in records])[:-1]
    for _, run in groupby(zip(starts // length, records, strict=True), lambda pair: pair[0]):
        yield [record for _, record in run]


def _places(profile: Profile, shortlist: Shortlist) -> tuple[Ints, Ints, list[tuple[str, str]]]:
    """Return where each candidate starts and ends, and what it reads as typed and as meant."""
    passage, candidates = shortlist.passage, shortlist.candidates
    pairs, places = spellings(shortlist, profile.language.lexicon)
    starts = passage.starts[candidates.positions]
    ends = passage.ends[candidates.positions + candidates.spans - 1]
    return starts, ends, [pairs[at] for at in places.tolist()]


def _are_right(
    gold: dict[Span, str], starts: Ints, ends: Ints, pairs: list[tuple[str, str]]
) -> Flags:
    spans = zip(starts.tolist(), ends.tolist(), strict=True)
    return np.array(
        [gold.get(span) == meant for span, (_, meant) in zip(spans, pairs, strict=True)]
    )


def examples(
    profile: Profile, records: Sequence[Record], length: int | None = None
) -> Iterator[Examples]:
    """Read the records as files of `length` characters, each by itself, or else as one file."""
    parts = [
        (run, typed_passage("\n\n".join(record.source for record in run)))
        for run in runs(records, length or _PASSAGE_LENGTH)
    ]
    whole = None if length else profile.within(Usage.of([[passage for _, passage in parts]]))
    for run, passage in parts:
        own = whole or profile.within(Usage.of([[passage]]))
        if not len(passage) or not len((shortlist := own.shortlist(passage)).candidates):
            continue
        gold = gold_spans(run)
        for (start, end), meant in list(gold.items()):  # a misplaced space shows as two edits
            for length_after in range(2, 20):
                if following := gold.get((end + 1, end + length_after)):
                    gold.setdefault((start, end + length_after), f"{meant} {following}")
        starts, ends, pairs = _places(own, shortlist)
        owners = (
            offsets([len(record.source) + 2 for record in run]).searchsorted(starts, "right") - 1
        )
        folds = np.array([fold_of(record.document) for record in run])[owners]
        is_noisy = np.array([bool(_NOISY.match(record.document)) for record in run])[owners]
        is_unchecked = is_noisy & ~np.isin(starts, [start for start, _ in gold])
        is_right, weights = _are_right(gold, starts, ends, pairs), np.ones(len(starts))
        yield Examples(
            run, own, shortlist, own.features(shortlist), is_right, weights, folds, is_unchecked
        )


def neighbours(shortlist: Shortlist) -> Iterator[tuple[str, str]]:
    """Yield the words on either side of each candidate."""
    passage, candidates = shortlist.passage, shortlist.candidates
    words = [*map(passage.types.words.__getitem__, passage.type_ids.tolist()), "-"]
    for at, span in zip(candidates.positions.tolist(), candidates.spans.tolist(), strict=True):
        yield words[at - 1], words[at + span]


def project_examples(profile: Profile, package: str) -> Iterator[Examples]:
    """Every round gives its new typos. The right words come from the first two.

    In the second round, and every third after it, each file is judged by itself.
    """
    project, own_typos = projects.read_project(package), projects.own_typos(package)
    for number in range(ROUNDS):
        files = list(projects.with_typos(project, RATE_PUT_IN, random.Random(f"{package}{number}")))
        is_alone = number % 3 == 1
        whole = None if is_alone else profile.within(Usage.of([each.passage] for each in files))
        weights = (2 / 3, 1 / 3, 0)[min(number, 2)], REAL_RATE / RATE_PUT_IN / ROUNDS
        for file in files:
            if number < 2 or file.meant:
                own = whole or profile.within(Usage.of([[file.passage]]))
                yield from _mistyped_examples(own, file, own_typos, *weights, fold_of(package))


def fresh_examples(profile: Profile, package: str) -> Iterator[Examples]:
    """Put typos into a project once, and others than those that the judge was fitted on."""
    project, own_typos = projects.read_project(package), projects.own_typos(package)
    files = list(projects.with_typos(project, RATE_PUT_IN, random.Random(f"opinion{package}")))
    whole, weights = (
        profile.within(Usage.of([each.passage] for each in files)),
        (1, REAL_RATE / RATE_PUT_IN),
    )
    for file in files:
        yield from _mistyped_examples(whole, file, own_typos, *weights, fold_of(package))


def paragraph_examples(profile: Profile, package: str) -> Iterator[Examples]:
    """A commit message or a note is technical text with nothing around it."""
    paragraphs = projects.short_paragraphs(projects.read_project(package))
    own_typos = projects.own_typos(package)
    for each in projects.with_typos(paragraphs, RATE_IN_NOTES, random.Random(package)):
        own = profile.within(Usage.of([[each.passage]]))
        yield from _mistyped_examples(own, each, own_typos, 1, 1, fold_of(package))


def _mistyped_examples(
    profile: Profile,
    mistyped: projects.Mistyped,
    own_typos: dict[tuple[str, str, str], str],
    weight: float,
    typo_weight: float,
    fold: int,
) -> Iterator[Examples]:
    if not len((shortlist := profile.shortlist(mistyped.passage)).candidates):
        return
    starts, ends, pairs = _places(profile, shortlist)
    is_right, weights = (
        _are_right(mistyped.meant, starts, ends, pairs),
        np.full(len(starts), weight, float),
    )
    for at, ((left, right), (typed, meant)) in enumerate(
        zip(neighbours(shortlist), pairs, strict=True)
    ):
        if (fix := own_typos.get((left, typed, right))) is not None:
            is_right[at] = fix == meant
            weights[at] *= OWN_TYPO_WEIGHT * (fix != projects.UNSURE)
    for start, end in mistyped.meant:
        weights[(starts < end) & (start < ends)] = typo_weight
    folds, nothing = np.full(len(starts), fold), np.zeros(len(starts), np.bool_)
    yield Examples(
        (), profile, shortlist, profile.features(shortlist), is_right, weights, folds, nothing
    )
