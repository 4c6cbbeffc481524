"""Weigh what was measured into the terms of each hypothesis's total."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import repeat

import numpy as np

from lmapps.apps.rerank.encoding.ngrams import ngrams_of
from lmapps.apps.rerank.evidence import Evidence
from lmapps.apps.rerank.weights import Weights
from lmapps.support.arrays import Floats, Ints

_TIE_BREAK = 1e-9  # so that rounding cannot put a cut-off hypothesis ahead

MEASURES: dict[str, Callable[[Evidence], Floats | Ints]] = {
    "rank_penalty": lambda evidence: -evidence.log_ranks,
    "word_bonus": lambda evidence: evidence.tokens[0],
    "lm": lambda evidence: evidence.lm_scores,
    "unknown_penalty": lambda evidence: 0 - evidence.unknown,
    "rarity": lambda evidence: evidence.rarities,
    "cache": lambda evidence: evidence.cache_gains,
    "characters": lambda evidence: evidence.characters,
    "proposal": lambda evidence: 0.0 - evidence.is_proposed,
    "disagreement": lambda evidence: 0 - evidence.disagreements,
}
"""What these fields of `Weights` multiply. A field with several entries has a row for each."""


def parts_of(evidence: Evidence, weights: Weights) -> dict[str, Floats]:
    """Return the terms whose sum is each hypothesis's total."""

    def term(field: str, shares: Floats | float = 1.0) -> Floats:
        return _weighted(getattr(weights, field), MEASURES[field](evidence) * shares)

    is_idle = evidence.is_counted | evidence.is_foreign
    shares = np.where(is_idle, weights.recount, 1.0)  # of each model's weights
    share = shares.max(axis=0)
    bonuses = np.where(evidence.is_unscored, weights.unscored_word_bonus, weights.word_bonus)
    parts = {
        "recogniser": evidence.scores + term("rank_penalty"),
        "lm": term("lm", shares),
        "words": evidence.tokens[0] * bonuses * share,
        "unknown": term("unknown_penalty", shares),
    }
    if any(weights.rarity):
        parts["rarity"] = term("rarity", shares)
    if weights.cache:
        parts["cache"] = term("cache", share)
    for field in ("characters", "proposal", "disagreement"):
        if getattr(weights, field) not in (0, (0, 0)):
            parts[field] = term(field)
    if weights.variants:
        parts["variants"] = weights.variants * evidence.pooled_gains(parts["recogniser"])
    if weights.cut_off_penalty:
        # Every word costs probability, so a model would reward a text for what it leaves out.
        opinions = total_of(parts) - parts["recogniser"]
        gains = np.maximum(opinions - opinions[evidence.leaders] + _TIE_BREAK, 0)
        parts["cut_off"] = 0 - weights.cut_off_penalty * gains * evidence.is_cut_off
    if weights.ngrams:
        names, (numbers, edges) = ngrams_of(evidence.runs)
        by_number = np.fromiter(map(weights.ngrams.get, names, repeat(0.0)), float)
        rows = np.repeat(np.arange(len(evidence.texts)), np.diff(edges))
        parts["ngrams"] = 1.0 * np.bincount(rows, by_number[numbers], len(evidence.texts))
    if weights.risk:
        parts["risk"] = -weights.risk * evidence.risks(weights.sharpness * total_of(parts))
    return parts


def total_of(parts: dict[str, Floats]) -> Floats:
    total: Floats = reduce(np.add, parts.values())
    return total


def _weighted(weights: Sequence[float] | float, rows: Floats) -> Floats:
    # `dot` would wake BLAS's threads.
    total: Floats = np.einsum("m,mh->h", weights, rows) if rows.ndim > 1 else rows * weights
    return total
