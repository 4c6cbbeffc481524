"""Narrow a passage's candidates to those worth judging.

A candidate's *odds* are its gain under the model less its cost under the channel, in log10.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from lmapps.correct.judge.context import Context, Fit
from lmapps.correct.passage import Case
from lmapps.correct.propose.candidates import Candidates, LookedUp
from lmapps.correct.propose.language import Language
from lmapps.correct.propose.lexicon import ZIPF_STEP, Partner
from lmapps.support.arrays import Flags, Floats, Ints, rank_in_runs

# The lowest odds worth judging. Usual confusions get more room, as the judge has other witnesses.
FLOOR_IF_UNLISTED = -3.0
FLOORS_BY_PARTNER = np.full(Partner.STRAY + 1, -1.2)
FLOORS_BY_PARTNER[[Partner.SOUNDS_ALIKE, Partner.APOSTROPHE, Partner.OFTEN_CONFUSED]] -= 0.7, 1.8, 2
MOST_FOR_A_WORD, MOST_IF_DENSE, WIDEST_MARGIN = 5, 10, 4.0

# Nearly no replacement and its followers score above this. A word that is not common scores less.
BEST_POSSIBLE_FIT, COMMON_ZIPF, LOSS_PER_ZIPF = -3.0, 5.5, 0.7

# The prior odds against an error, and how far short of them a candidate may fall and be searched.
DOUBT_IF_LISTED, DOUBT_IF_NAME, DOUBT_IF_UNLISTED = 2.5, 3.0, 0.5
SHORTFALL_IF_LISTED, SHORTFALL_IF_UNLISTED = 0.5, 2.5


@dataclass(frozen=True)
class Shortlist(LookedUp):
    candidates: Candidates
    typed_fit: Fit
    fit: Fit
    guesses: Candidates
    """The best reading by channel and model alone."""
    assumed: Candidates
    """The guesses for unlisted words, which stood in for them as each candidate's neighbours."""


def narrowed(
    language: Language,
    text: LookedUp,
    candidates: Candidates,
    surcharges: Callable[[Candidates], Floats],
    is_dense: bool = False,
) -> Shortlist:
    """`surcharges` gives what to add to the costs of changing listed words, for ranking them."""
    context = Context(language, text.passage, text.words)
    candidates, odds = _plausible(context, text, candidates)
    guesses = _best_reading(context, text, candidates, odds)
    # Of two real words that clash either may be wrong, so each sees the other as typed.
    assumed = guesses[np.flatnonzero(~_replace_listed(text, guesses) | is_dense)]
    context.assume(assumed)

    typed_fit, fit = context.typed_fit_as_settled(candidates), context.fit(candidates)
    odds = fit.total - typed_fit.total - candidates.costs
    extra = surcharges(candidates) * _replace_listed(text, candidates)
    kept = _leaders(
        candidates.positions, odds - extra, MOST_IF_DENSE if is_dense else MOST_FOR_A_WORD
    )
    kept = kept[(odds > _floors(text, candidates))[kept]]
    return Shortlist(
        **vars(text),
        candidates=replace(candidates, costs=candidates.costs + extra)[kept],
        typed_fit=typed_fit.of(kept),
        fit=fit.of(kept),
        guesses=guesses,
        assumed=assumed,
    )


def prior_doubts(text: LookedUp, candidates: Candidates) -> Floats:
    """Return the odds against there being an error at all where each candidate stands."""
    is_name = (text.passage.cases != Case.LOWER) & ~text.passage.opens_sentence
    if_unlisted = np.where(is_name[candidates.positions], DOUBT_IF_NAME, DOUBT_IF_UNLISTED)
    return np.where(_replace_listed(text, candidates), DOUBT_IF_LISTED, if_unlisted)


def _plausible(
    context: Context, text: LookedUp, candidates: Candidates
) -> tuple[Candidates, Floats]:
    """Return the candidates that reach their floor among the words as typed, and their odds."""
    to_beat = context.typed_fit(candidates).total + candidates.costs
    is_real, floors = _replace_listed(text, candidates), _floors(text, candidates)
    zipfs = ZIPF_STEP * context.language.lexicon.frequencies[candidates.words[:, 0]]
    best_fits = BEST_POSSIBLE_FIT - LOSS_PER_ZIPF * np.maximum(COMMON_ZIPF - zipfs, 0) * is_real
    hopeful = np.flatnonzero(best_fits - to_beat > floors)  # the rest need not be scored
    odds = context.fit(candidates[hopeful]).total - to_beat[hopeful]
    # An unlisted word's candidates all stay for now, since a neighbour may be misspelled too.
    is_kept = ~is_real[hopeful] | (odds > floors[hopeful])
    return candidates[hopeful[is_kept]], odds[is_kept]


def _best_reading(
    context: Context, text: LookedUp, candidates: Candidates, odds: Floats
) -> Candidates:
    doubts, is_real = prior_doubts(text, candidates), _replace_listed(text, candidates)
    shortfalls = np.where(is_real, SHORTFALL_IF_LISTED, SHORTFALL_IF_UNLISTED)
    likely = np.flatnonzero(odds > doubts - shortfalls)
    if len(likely):
        likely = likely[context.settle(candidates[likely], (candidates.costs + doubts)[likely])]
    return candidates[likely]


def _leaders(positions: Ints, odds: Floats, most: int) -> Ints:
    """Return each word's few best candidates, best first."""
    order = np.lexsort((-odds, positions))
    ranks = rank_in_runs(positions[order])
    margins = odds[order][np.arange(len(order)) - ranks] - odds[order]
    leaders: Ints = order[(ranks < most) & (margins < WIDEST_MARGIN)]
    return leaders


def _replace_listed(text: LookedUp, candidates: Candidates) -> Flags:
    firsts = candidates.positions
    flags: Flags = text.is_listed[firsts] & text.is_listed[firsts + candidates.spans - 1]
    return flags


def _floors(text: LookedUp, candidates: Candidates) -> Floats:
    if_listed = FLOORS_BY_PARTNER[candidates.partner_kinds]
    return np.where(_replace_listed(text, candidates), if_listed, FLOOR_IF_UNLISTED)
