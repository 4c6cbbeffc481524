"""Ask a transformer about the doubtful candidates, and weigh its answer with the judge's.

A candidate's *gain* is log10 of how much likelier the transformer finds the prose with it than as
typed. That is a likelihood ratio whatever the model, so one set of weights serves them all. They
move the judge's log odds: up by the gain, and down by the part of it that the judge already knew.
"""

import json
from functools import cache
from typing import NamedTuple

import numpy as np

from lmapps.correct.decision import Decision
from lmapps.correct.opinion.excerpts import excerpts
from lmapps.english import FOLDER
from lmapps.lm.transformer.model import Transformer
from lmapps.support.arrays import Flags, Floats, Ints

WEIGHTS_FILE = FOLDER / "opinion.json"
# Outside these confidences a second opinion seldom changes the outcome.
HOPELESS, SURE = 0.003, 0.99
LIKELY = 0.6  # such a fix is made in the prose that the transformer sees around other places
MOST_GAIN = 6.0  # it limits what a model with odd tastes can overrule


class Hearing(NamedTuple):
    """Both opinions on each doubtful candidate."""

    candidates: Ints
    is_real_word: Flags
    log_odds: Floats
    """The judge's."""
    evidence: dict[str, Floats]


def hearing(decision: Decision, model: Transformer) -> Hearing:
    shortlist, confidences = decision.shortlist, decision.confidences
    positions = shortlist.candidates.positions
    is_settled = np.isin(positions, positions[confidences >= SURE])
    asked = decision.allowed((confidences >= HOPELESS) & ~is_settled)
    doubts = [decision.writer.verdict({at: 0.0}) for at in asked.tolist()]
    fixes = decision.fixes(LIKELY)
    texts = [text for doubt in doubts for text in excerpts(shortlist.passage, fixes, doubt)]
    as_typed, as_meant = model.score_starts(texts, is_rough=True).reshape(-1, 2).T
    gains = np.nan_to_num(as_meant - as_typed)
    best_gains = np.full(len(shortlist.passage), -np.inf)
    np.maximum.at(best_gains, positions[asked], gains)
    ngram_gains = (shortlist.fit.total - shortlist.typed_fit.total)[asked]
    evidence = {
        "gain": gains.clip(-MOST_GAIN, MOST_GAIN),
        "behind_rival": (best_gains[positions[asked]] - gains).clip(max=MOST_GAIN),
        "ngram_gain": ngram_gains.clip(-MOST_GAIN, MOST_GAIN),
        "channel_cost": shortlist.candidates.costs[asked],
        "bias": np.ones(len(asked)),
    }
    is_real_word = np.array([doubt.kind == "word" for doubt in doubts], np.bool_)
    log_odds = np.log(confidences[asked] / (1 - confidences[asked]))
    return Hearing(asked, is_real_word, log_odds, evidence)


def rejudged(decision: Decision, model: Transformer) -> Floats:
    """Return an estimate for every candidate: the judge's, except where that was in doubt."""
    asked, is_real_word, log_odds, evidence = hearing(decision, model)
    for_words, for_others = _weights()["word"], _weights()["spelling"]
    log_odds += sum(
        np.where(is_real_word, for_words[name], for_others[name]) * values
        for name, values in evidence.items()
    )
    estimates = decision.confidences.copy()
    estimates[asked] = 1 / (1 + np.exp(-log_odds))
    return _with_clashes_settled(decision, estimates, asked[is_real_word])


def _with_clashes_settled(decision: Decision, estimates: Floats, real_words: Ints) -> Floats:
    """Either of two neighbours may mend a phrase. Each was heard with the other as typed."""
    unmade = real_words[decision.confidences[real_words] < LIKELY]
    positions = decision.shortlist.candidates.positions[unmade]
    best = np.zeros(len(decision.shortlist.passage) + 1)  # -1 and the length index a spare place
    np.maximum.at(best, positions, estimates[unmade])
    rivals = np.maximum(best[positions - 1], best[positions + 1])
    estimates[unmade] *= 1 - rivals * (rivals > estimates[unmade])
    return estimates


@cache
def _weights() -> dict[str, dict[str, float]]:
    return dict(json.loads(WEIGHTS_FILE.read_bytes()))
