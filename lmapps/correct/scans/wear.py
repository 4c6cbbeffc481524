"""Lower the odds of a misreading where the text around shows few others.

The judge for scans learned mostly from worn pages, on which an odd word is usually misread.
"""

from typing import NamedTuple

import numpy as np

from lmapps.correct.judge.features import Features, around
from lmapps.correct.judge.shortlist import Shortlist
from lmapps.correct.passage import Case, Gap
from lmapps.correct.scans.passage import has_stray_marks
from lmapps.correct.scans.proposing import scanned
from lmapps.support.arrays import Flags, Floats


class Caution(NamedTuple):
    """Odds fall by `discount`, in log10, on a clean page, and not at all on a worn one."""

    discount: float
    clean: float
    worn: float
    """The shares of misread words at which a page counts as each."""

    def at(self, shares: Floats) -> Floats:
        discounts: Floats = np.interp(shares, (self.clean, self.worn), (self.discount, 0))
        return discounts


# Chosen on the design pages of benchmarks/clean_pages.py, and the first halves of the OCR sets.
ORDINARY = Caution(discount=0.9, clean=0.003, worn=0.015)
DELICATE = Caution(discount=2.1, clean=0.005, worn=0.04)
BY_CONFIDENCE = Caution(discount=0.8, clean=0.07, worn=0.13)  # by how far x_wconf is below 100%
BY_RANK = (0, 0.2, 0.5, 1), (-0.2, -0.1, 0.2, 0.8)  # discounts, from the least sure word up
REACH = 500  # words on each side


def allowing_for_confidence(estimates: Floats, features: Features) -> Floats:
    """On a page that the recogniser is sure of, harm counts for more than a missed error."""
    return _discounted(estimates, BY_CONFIDENCE.at(1 - features["confidence_around"] / 100))


def by_word_confidence(estimates: Floats, shortlist: Shortlist) -> Floats:
    """Engines' confidences have no common scale, so go by a word's rank in its passage."""
    if (confidences := scanned(shortlist).word_confidences) is None:
        return estimates
    firsts, ordered = shortlist.candidates.positions, np.sort(confidences)
    own = np.minimum(confidences[firsts], confidences[firsts + shortlist.candidates.spans - 1])
    places = ordered.searchsorted(own) + ordered.searchsorted(own, "right")
    return _discounted(estimates, np.interp(places / (2 * len(ordered)), *BY_RANK))


def allowing_for_wear(estimates: Floats, features: Features, shortlist: Shortlist) -> Floats:
    positions, misread = shortlist.candidates.positions, np.zeros(len(shortlist.passage))
    np.maximum.at(misread, positions, estimates**2)  # so that many faint doubts are not wear
    shares = around(misread, positions, REACH)
    is_delicate = _is_delicate(features, shortlist)
    discounts = np.where(is_delicate, DELICATE.at(shares), ORDINARY.at(shares))
    return _discounted(estimates, discounts)


def _discounted(estimates: Floats, discounts: Floats) -> Floats:
    lowered: Floats = estimates / (estimates + (1 - estimates) * 10**discounts)
    return lowered


def _is_delicate(features: Features, shortlist: Shortlist) -> Flags:
    """Flag the changes to names, codes, numbers and the word I, and joins that lose punctuation."""
    passage, firsts = shortlist.passage, shortlist.candidates.positions
    types, first_types = passage.types.words, passage.type_ids[firsts]
    is_code_or_i = np.array([word == "i" or any(map(str.isdigit, word)) for word in types])
    is_name = features["case"] != Case.LOWER
    is_name |= is_code_or_i[first_types] & (passage.cases[firsts] != Case.LOWER)
    is_name |= features["has_number"]
    is_name &= ~np.array(list(map(has_stray_marks, types)))[first_types]
    between = passage.gaps[firsts + 1] * (shortlist.candidates.spans > 1)
    is_compound = (between & Gap.HYPHEN > 0) & features["is_listed"]
    is_delicate: Flags = is_name | is_compound | (between & (Gap.STOP | Gap.COMMA | Gap.COLON) > 0)
    return is_delicate
