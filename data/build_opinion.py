"""Fit the weights that combine the judge's opinion with a transformer's.

The judge's log odds keep a weight of 1. It was fitted on these documents, and would seem to deserve
more trust here than it does on others.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from data import projects
from data.examples import Examples, examples, fresh_examples, labelled_sets
from lmapps.apps.spelling.corrector import profile_for
from lmapps.correct.opinion.rejudging import WEIGHTS_FILE, hearing
from lmapps.correct.profile import Profile
from lmapps.correct.propose.channel import Channel
from lmapps.correct.propose.language import Language
from lmapps.lm.model import english
from lmapps.lm.transformer.model import Transformer

MODEL = "hf:HuggingFaceTB/SmolLM2-135M"


def all_examples(profile: Profile, folder: Path) -> Iterator[Examples]:
    for package in projects.PACKAGES:
        yield from fresh_examples(profile, package)
    for records in labelled_sets(folder).values():
        yield from examples(profile, records)


def columns(each: Examples, model: Transformer) -> dict[str, np.ndarray]:
    """Return the evidence on each doubtful candidate, with its kind, label and weight."""
    confidences = each.profile.confidences(each.shortlist)
    decision = each.profile.decision(each.shortlist, confidences)
    asked, is_real_word, log_odds, evidence = hearing(decision, model)
    may_be_unlabelled = each.is_unchecked[asked] & ~is_real_word
    discounts = np.where(may_be_unlabelled, (1 - confidences[asked]) ** 2, 1)
    return evidence | {
        "is_real_word": is_real_word,
        "log_odds": log_odds,
        "is_right": each.is_right[asked],
        "weight": each.weights[asked] * discounts,
    }


def fitted(table: dict[str, np.ndarray], rows: np.ndarray) -> dict[str, float]:
    """Fit a logistic regression that starts from the judge's log odds."""
    evidence = {name: column[rows] for name, column in table.items()}
    log_odds, is_right, weights = map(evidence.pop, ("log_odds", "is_right", "weight"))
    values, signs = np.column_stack(list(evidence.values())), np.where(is_right, -1, 1)

    def loss(factors: np.ndarray) -> float:
        return weights @ np.logaddexp(0, signs * (log_odds + values @ factors))

    best = minimize(loss, np.zeros(len(evidence))).x
    return dict(zip(evidence, best.round(2).tolist(), strict=True))


def main(folder: Path) -> None:
    profile = profile_for(Language.of(english(), Channel.load("typing")))
    model = Transformer.load(MODEL)
    parts = [columns(each, model) for each in all_examples(profile, folder)]
    table = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    is_real_word = table.pop("is_real_word")
    weights = {"word": fitted(table, is_real_word), "spelling": fitted(table, ~is_real_word)}
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
