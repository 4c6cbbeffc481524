"""Fit the corrector's judges, and cross-validate them."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from data import projects
from data.boosting import Table, fit
from data.examples import (
    FOLDS,
    Examples,
    examples,
    generated_records,
    labelled_sets,
    paragraph_examples,
    project_examples,
)
from data.labelled import Record, scores, show_calibration
from data.packages import WORK
from lmapps import NgramModel
from lmapps.apps.spelling.corrector import profile_for
from lmapps.correct.judge.trees import Judge
from lmapps.correct.profile import Profile
from lmapps.correct.propose.channel import Channel
from lmapps.correct.propose.language import Language
from lmapps.correct.view import overwrite
from lmapps.english import FOLDER
from lmapps.lm.model import english
from lmapps.support.arrays import Flags, Floats

FILE_WEIGHT, PAGE_WEIGHT, GENERATED_WEIGHT, PROJECT_WEIGHT, NOTE_WEIGHT = 10.0, 4.0, 0.15, 4.0, 1.0
MIXED = (0, 0.002, 0.002, 0.006, 0.006, 0.02, 0.02, 0.06, 0.06, 0.12, 0.2)
CAREFUL, STRUGGLING = (0, 0.0005, 0.002), (0.03, 0.06, 0.06, 0.12)
# The writers' error rates, the files' length, the step between the records used, and the weight.
GENERATED = (
    *((MIXED, length, 1, GENERATED_WEIGHT) for length in (100_000, 6_000, 1_000)),
    (STRUGGLING, 100_000, 1, GENERATED_WEIGHT),
    (STRUGGLING, 30_000, 1, GENERATED_WEIGHT),
    (CAREFUL, 30_000, 1, 4 * GENERATED_WEIGHT),
    (MIXED, 50, 3, GENERATED_WEIGHT / 2),
    ((0.0005, 0.003), 50, 1, 4 * GENERATED_WEIGHT),
)
Part = tuple[Table, Flags]
"""Weighted examples, and which of them may be typos that the labels miss."""


def gathered(parts: Iterable[Examples], weight: float) -> Part:
    names: list[str] = []
    columns = []
    for each in parts:
        names, kept = list(each.features), np.flatnonzero(each.weights)
        values = np.array(list(each.features.values()), np.float32).T
        is_doubtful = each.is_unchecked & ~each.features["is_listed"]
        own = values, each.is_right, weight * each.weights, each.folds, is_doubtful
        columns.append([column[kept] for column in own])
    *table, is_doubtful = map(np.concatenate, zip(*columns, strict=True))
    return Table(names, *table), is_doubtful


def joined(parts: Sequence[Part]) -> Part:
    columns = zip(*((*table[1:], is_doubtful) for table, is_doubtful in parts), strict=True)
    *table, is_doubtful = map(np.concatenate, columns)
    return Table(parts[0][0].names, *table), is_doubtful


def thinned(generated: Sequence[Part], others: Sequence[Part] = ()) -> Table:
    """Discount the typos that have no label, and keep only a sample of the easy cases."""
    rng = np.random.default_rng(0)
    # The pilot sees only generated errors, so that it tells cross-validation nothing.
    table, is_doubtful = joined(generated)
    is_drawn = ~is_doubtful & (table.labels | (rng.random(len(is_doubtful)) < 0.3))
    pilot = fit(table._replace(weights=is_drawn * np.where(table.labels, 0.15, 0.5)), trees=100)
    table, is_doubtful = joined([*generated, *others])
    guesses = table.judged_by(pilot)
    weights = table.weights * np.where(is_doubtful, (1 - guesses) ** 2, 1)
    share = np.where(table.labels, 1, np.clip(guesses * 30, 0.015, 1))
    return table._replace(weights=weights / share).rows(rng.random(len(share)) < share)


def unseen_confidences(judges: Sequence[Judge], each: Examples) -> Floats:
    """Judge each candidate with the trees that were fitted without its document."""
    probabilities = np.choose(each.folds, [judge.probabilities(each.features) for judge in judges])
    return each.profile.reconciled(probabilities, each.features, each.shortlist)


def corrected(each: Examples, confidences: Floats) -> list[str]:
    verdicts = each.profile.decision(each.shortlist, confidences).fixes(each.profile.threshold)
    text = "\n\n".join(record.source for record in each.records)
    pieces = ((start, end, readings[0].replacement) for start, end, readings, _ in verdicts)
    return overwrite(text, pieces).split("\n\n")


def cross_validate(judges: Sequence[Judge], sets: dict[str, list[Examples]]) -> None:
    shown, outcomes = [], []
    for name, parts in sets.items():
        records, outputs = [], []
        for each in parts:
            confidences = unseen_confidences(judges, each)
            records += each.records
            outputs += corrected(each, confidences)
            shown.append(confidences)
            outcomes.append(each.is_right)
        figures = (f"{kind} {value:.2f}" for kind, value in scores(records, outputs).items())
        print(f"{name}, cross-validated:", "; ".join(figures))
    show_calibration(np.concatenate(shown), np.concatenate(outcomes))


def generated_parts(profile: Profile, labelled: dict[str, list[Record]]) -> Iterator[Part]:
    """People correct files, pages and single sentences, so the judge sees all three."""
    for seed, (rates, length, step, weight) in enumerate(GENERATED):
        records = generated_records(seed, labelled, rates)[::step]
        yield gathered(examples(profile, records, length), weight)


def labelled_parts(profile: Profile, sets: dict[str, list[Examples]]) -> Iterator[Part]:
    whole = [each for parts in sets.values() for each in parts]
    yield gathered(whole, FILE_WEIGHT)
    records = [record for each in whole for record in each.records]
    yield gathered(examples(profile, records, 700), PAGE_WEIGHT)


def project_parts(profile: Profile) -> Iterator[Part]:
    for name in projects.PACKAGES:
        yield gathered(project_examples(profile, name), PROJECT_WEIGHT)
        yield gathered(paragraph_examples(profile, name), NOTE_WEIGHT)


def general_parts(channel: Channel, labelled: dict[str, list[Record]]) -> Iterator[Part]:
    """Users' models come in all sizes, and bring no word list."""
    paragraphs = (WORK / "general.txt").read_text(encoding="utf-8").split("\n\n")
    for seed, step in enumerate((1, 8, 60)):
        model = NgramModel.train("\n\n".join(paragraphs[::step]))
        profile = profile_for(Language.from_model_alone(model, channel))
        records = generated_records(10 + seed, labelled, MIXED)
        yield gathered(examples(profile, records[1::3], 6_000), GENERATED_WEIGHT)
        yield gathered(examples(profile, records[2::3], 100_000), GENERATED_WEIGHT)
        yield gathered(examples(profile, records[::6], 50), GENERATED_WEIGHT)


def main(folder: Path) -> None:
    labelled, channel = labelled_sets(folder), Channel.load("typing")
    profile = profile_for(Language.of(english(), channel))
    sets = {name: list(examples(profile, records)) for name, records in labelled.items()}
    table = thinned(
        list(generated_parts(profile, labelled)),
        [*labelled_parts(profile, sets), *project_parts(profile)],
    )
    fit(table).save(FOLDER / "english.judge")
    fit(thinned(list(general_parts(channel, labelled))), trees=400).save(FOLDER / "general.judge")
    cross_validate([fit(table, fold) for fold in range(FOLDS)], sets)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
