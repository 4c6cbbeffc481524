"""Narrow a passage's candidates to those worth judging."""

from dataclasses import dataclass, replace

import numpy as np

from lmapps.correct.judge.context import Context, Fit
from lmapps.correct.passage import Case, Passage
from lmapps.correct.propose.candidates import Candidates, Proposer
from lmapps.correct.propose.language import Language
from lmapps.correct.propose.lexicon import ZIPF_STEP, Lexicon, Partner, Trait
from lmapps.support.arrays import Flags, Floats, Ints, rank_in_runs
from lmapps.text.vocabulary import NO_WORD, UNKNOWN

# All in log10. A candidate's odds are its gain under the model less its cost under the channel.
LOWEST_ODDS = -1.2
ALLOWANCE = np.array(
    [0.0, 0.7, 1.8, 2.0, 0.0]
)  # by partner kind: the n-gram model is not the only witness
LOWEST_ODDS_IF_UNLISTED = -3.0
BEST_POSSIBLE_FIT = -3.0  # nearly no replacement and its followers score above this
COMMON_ZIPF = 5.5  # and for a word rarer than this, the limit falls with its frequency
MOST_FOR_A_WORD, WIDEST_MARGIN = 5, 4.0
# The prior odds against an error, used only to guess at a word's neighbours.
DOUBT_IF_LISTED, DOUBT_IF_NAME, DOUBT_IF_UNLISTED = 2.5, 3.0, 0.5
SLIP_SURCHARGE, HOMOPHONE_SURCHARGE, SURCHARGE_PER_ZIPF = 2.4, 1.2, 0.75


@dataclass(frozen=True)
class Shortlist:
    passage: Passage
    words: Ints
    """Each typed word's lexicon id."""
    is_listed: Flags
    is_open: Flags
    candidates: Candidates
    typed_fit: Fit
    fit: Fit
    guesses: Candidates
    """The best reading by channel and model alone."""
    assumed: Candidates
    """The guesses for unlisted words, which stood in for them as each candidate's neighbours."""


def shortlist(
    language: Language, proposer: Proposer, passage: Passage, is_accepted: Flags
) -> Shortlist:
    """`is_accepted` flags the types that are right whatever the lexicon says."""
    lexicon = language.lexicon
    type_words = lexicon.vocabulary.ids_of(passage.types, missing=UNKNOWN)
    words = type_words[passage.type_ids]
    is_listed = (lexicon.traits[words] & Trait.LISTED > 0) | is_accepted[passage.type_ids]
    is_open = passage.is_editable & ~is_accepted[passage.type_ids]

    context = Context(language, passage, words)
    candidates = proposer.propose(passage, type_words, is_open)
    is_real = (
        is_listed[candidates.positions] & is_listed[candidates.positions + candidates.spans - 1]
    )
    floors = np.where(
        is_real, LOWEST_ODDS - ALLOWANCE[candidates.partner_kinds], LOWEST_ODDS_IF_UNLISTED
    )
    needed = context.typed_fit(candidates).total + candidates.costs + floors
    rarity = np.maximum(COMMON_ZIPF - ZIPF_STEP * lexicon.frequencies[candidates.words[:, 0]], 0)
    hopeful = np.flatnonzero(needed < BEST_POSSIBLE_FIT - 0.7 * rarity * is_real)
    candidates, is_real, floors = candidates[hopeful], is_real[hopeful], floors[hopeful]
    odds = context.fit(candidates).total - needed[hopeful] + floors

    # An unlisted word's candidates all stay for now, since a neighbour may be misspelled too.
    passing = np.flatnonzero(~is_real | (odds > floors))
    candidates, is_real = candidates[passing], is_real[passing]
    floors, odds = floors[passing], odds[passing]
    is_name = (passage.cases != Case.LOWER) & ~passage.opens_sentence
    doubts = np.where(
        is_real,
        DOUBT_IF_LISTED,
        np.where(is_name[candidates.positions], DOUBT_IF_NAME, DOUBT_IF_UNLISTED),
    )
    likely = np.flatnonzero(odds - doubts > np.where(is_real, -0.5, -2.5))
    if len(likely):
        likely = likely[context.settle(candidates[likely], (candidates.costs + doubts)[likely])]
    # Of two real words that clash either may be wrong, so each sees the other as typed.
    guesses, assumed = candidates[likely], candidates[likely[~is_real[likely]]]
    context.assume(assumed)

    if language.is_typed_english:
        surcharges = _surcharges(candidates, lexicon) * is_real
        candidates = replace(candidates, costs=candidates.costs + surcharges)
        floors = floors - surcharges
    typed_fit, fit = context.typed_fit_as_settled(candidates), context.fit(candidates)
    odds = fit.total - typed_fit.total - candidates.costs
    order = np.lexsort((-odds, candidates.positions))
    ranks = rank_in_runs(candidates.positions[order])
    margins = odds[order][np.arange(len(order)) - ranks] - odds[order]
    order = order[(ranks < MOST_FOR_A_WORD) & (margins < WIDEST_MARGIN) & (odds > floors)[order]]
    typed_fit, fit = (Fit(each.own[order], each.following[order]) for each in (typed_fit, fit))
    kept = candidates[order]
    return Shortlist(passage, words, is_listed, is_open, kept, typed_fit, fit, guesses, assumed)


def _surcharges(candidates: Candidates, lexicon: Lexicon) -> Floats:
    """Put the costs of real-word errors on one scale, so that rivals compare fairly.

    The channel gives the chance of an edit in a word known to be wrong, which overrates slips
    beside confusions. Few writers mix up the other homophones. And the commonest words are
    confused less often, each time they are used.
    """
    commonness = np.maximum(
        ZIPF_STEP * lexicon.frequencies[candidates.words[:, 0]] - COMMON_ZIPF, 0
    )
    is_swap = (candidates.spans == 1) & (candidates.words[:, 1] == NO_WORD)
    surcharges: Floats = SURCHARGE_PER_ZIPF * commonness
    surcharges[candidates.partner_kinds == Partner.SOUNDS_ALIKE] += HOMOPHONE_SURCHARGE
    surcharges[candidates.partner_kinds == 0] = SLIP_SURCHARGE
    surcharges[~is_swap] = 0
    return surcharges
