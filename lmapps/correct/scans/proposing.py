"""Candidates for the errors that only a scan makes: marks for letters, digits for words, specks."""

from dataclasses import replace

import numpy as np

from lmapps.correct.passage import Gap
from lmapps.correct.propose.candidates import Candidates, LookedUp, Proposer, flattened
from lmapps.correct.propose.lexicon import ZIPF_STEP, Lexicon, Partner, Trait
from lmapps.correct.propose.search import Effort
from lmapps.correct.scans.passage import ScannedPassage
from lmapps.support.arrays import Ints
from lmapps.text.vocabulary import NO_WORD

STRAY_COST = 1.5
RELIEF = 0.8  # for each edit after the first, since damage comes in patches
RELIEF_BY_WEAR = (0.01, 0.1), (0, 0.8)
_FROM_DIGITS = Effort(results=4, edits=2, cost=6.0, beam=16, margin=4.0)
_COMMON_ZIPF = 5.7
_LONGEST_FRAGMENT = 3  # a listed word this short may well be part of another


def scanned(text: LookedUp) -> ScannedPassage:
    assert isinstance(text.passage, ScannedPassage)
    return text.passage


def without_numbers(text: LookedUp) -> LookedUp:
    return replace(text, is_open=text.is_open & ~text.passage.is_number)


def without_needless_pairs(text: LookedUp, candidates: Candidates) -> Candidates:
    """Two words replace two only where a plain space has moved, so that no mark is lost."""
    firsts, seconds = candidates.positions, candidates.words[:, 1]
    is_needless = seconds == text.words.take(firsts + 1, mode="clip")
    is_needless |= text.passage.gaps[firsts + 1] != Gap.SPACE
    is_needless &= (candidates.spans > 1) & (seconds != NO_WORD)
    return candidates[np.flatnonzero(~is_needless)]


def with_relief(candidates: Candidates, wear: float) -> Candidates:
    """Lower the costs of further edits, and of all changes where many words are misread."""
    costs = np.maximum(candidates.costs - RELIEF * (candidates.edits - 1), candidates.costs / 2)
    costs -= np.interp(wear, *RELIEF_BY_WEAR)
    return replace(candidates, costs=costs.astype(np.float32))


def across_marks(text: LookedUp, proposer: Proposer) -> Candidates:
    """Read two words and the mark between them as one: *goner.il*, *th-y*."""
    passage = scanned(text)
    is_open = text.is_open[:-1] & text.is_open[1:]
    pairs = np.flatnonzero(is_open & passage.is_touching)
    is_whole = text.is_listed & (passage.ends - passage.starts > _LONGEST_FRAGMENT)
    pairs = pairs[~(is_whole[pairs] & is_whole[pairs + 1])]
    return _spelled(text, proposer, pairs, 2, proposer.efforts.unlisted)


def from_digits(text: LookedUp, proposer: Proposer) -> list[Candidates]:
    """Read a short number as a common word, or as a letter of its neighbour: *30*, *1 he*."""
    is_number, frequencies = text.passage.is_number, proposer.lexicon.frequencies
    alone = _spelled(text, proposer, np.flatnonzero(text.is_open & is_number), 1, _FROM_DIGITS)
    is_common = ZIPF_STEP * frequencies[alone.words[:, 0]] >= _COMMON_ZIPF
    pairs = text.pairs[is_number[text.pairs] != is_number[text.pairs + 1]]
    joined = _spelled(text, proposer, pairs, 2, proposer.efforts.pairs)
    return [alone[np.flatnonzero(is_common)], replace(joined, costs=joined.costs + STRAY_COST)]


def without_specks(text: LookedUp, lexicon: Lexicon) -> list[Candidates]:
    """A speck reads as a letter or two, often at a line's edge. Its neighbour absorbs it."""
    passage, words = scanned(text), text.words
    lengths = np.diff(passage.types.offsets)[passage.type_ids] - 1
    is_rare = lexicon.frequencies[words] * ZIPF_STEP < _COMMON_ZIPF
    is_at_edge = passage.breaks_line[:-1] | passage.breaks_line[1:]
    is_speck = (lengths <= 2) & (is_rare | (lengths == 1) & is_at_edge)
    is_word = (lexicon.traits[words] & Trait.LISTED > 0) & (lengths > 1)
    pairs, found = text.pairs[~passage.breaks_line[text.pairs + 1]], []
    for speck, kept in ((0, 1), (1, 0)):
        at = pairs[is_speck[pairs + speck] & is_word[pairs + kept]]
        found.append(Candidates.single_words(at, 2, words[at + kept], STRAY_COST, Partner.STRAY))
    return found


def _spelled(
    text: LookedUp, proposer: Proposer, positions: Ints, span: int, effort: Effort
) -> Candidates:
    """Return the single words that each stretch's shapes may be, other than its own parts."""
    strings = [scanned(text).shapes(at, at + span) for at in positions.tolist()]
    found = flattened(proposer.searcher.recalled(strings, effort), positions, span)
    is_new = found.words[:, 1] == NO_WORD
    for part in range(span):
        is_new &= found.words[:, 0] != text.words[found.positions + part]
    return found[np.flatnonzero(is_new)]
