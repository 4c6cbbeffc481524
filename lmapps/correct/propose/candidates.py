"""Propose what each word, or pair of words, may have been meant to be."""

from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lmapps.correct.passage import Case, Passage
from lmapps.correct.propose.channel import Channel, built_in_channel
from lmapps.correct.propose.lexicon import ZIPF_STEP, Lexicon, Partner, Trait, english_lexicon
from lmapps.correct.propose.neighbours import Neighbours, english_neighbours
from lmapps.correct.propose.search import Effort, Found, Searcher
from lmapps.support.arrays import Flags, Floats, Ints, ranges
from lmapps.text.vocabulary import NO_WORD, UNKNOWN


class Efforts(NamedTuple):
    listed: Effort
    names: Effort
    unlisted: Effort
    pairs: Effort


TYPED = Efforts(
    listed=Effort(results=8, edits=1, cost=3.5, beam=48, margin=6.5),
    names=Effort(results=6, edits=2, cost=5.0, beam=16, margin=3.5),
    unlisted=Effort(results=14, edits=4, cost=8.5, beam=40, margin=3.5),
    pairs=Effort(results=4, edits=1, cost=3.0, beam=16, margin=5.0),
)
SCANNED = Efforts(
    listed=Effort(results=10, edits=2, cost=3.9, beam=24, margin=5.0),
    names=Effort(results=10, edits=3, cost=7.5, beam=24, margin=4.5),
    unlisted=Effort(results=16, edits=4, cost=9.0, beam=32, margin=5.0),
    pairs=Effort(results=4, edits=2, cost=4.1, beam=8, margin=4.0),
)
AMONG_TERMS = Effort(results=3, edits=2, cost=6.5, beam=24, margin=4.0)
STRAY_COST = 1.5
_COMMON_ZIPF = 5.7
JOIN_COST = 1.0


@dataclass(frozen=True)
class Candidates:
    """Parallel arrays, sorted by position."""

    positions: Ints
    spans: Ints
    """How many typed words are replaced: 1 or 2."""
    words: Ints
    """Two lexicon ids each; the second may be NO_WORD."""
    costs: Floats
    edits: Ints
    partner_kinds: Ints

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, chosen: Ints) -> "Candidates":
        return Candidates(*(column.take(chosen, axis=0) for column in vars(self).values()))


class Proposer:
    def __init__(self, lexicon: Lexicon, channel: Channel) -> None:
        self.lexicon, self.searcher = lexicon, Searcher(lexicon, channel)
        self.efforts = SCANNED if channel.is_for_scans else TYPED
        is_built_in = lexicon is english_lexicon() and channel is built_in_channel("typing")
        ready = english_neighbours() if is_built_in else None
        self.neighbours = Neighbours(self.searcher, self.efforts.listed, ready)
        self.among_terms: Searcher | None = None

    def with_terms(self, lexicon: Lexicon) -> "Proposer":
        """Return a proposer for what `Lexicon.with_terms` made. It shares this one's searches."""
        if lexicon is self.lexicon:
            return self
        wider = copy(self)
        wider.lexicon, wider.among_terms = lexicon, Searcher(lexicon, self.searcher.channel)
        return wider

    def propose(self, passage: Passage, type_words: Ints, is_open: Flags) -> Candidates:
        """`type_words` gives each type's lexicon id; only words flagged `is_open` may change."""
        positions = np.flatnonzero(is_open)
        types = np.unique(passage.type_ids[positions])
        is_listed = self.lexicon.traits[type_words] & Trait.LISTED > 0
        listed, unlisted = types[is_listed[types]], types[~is_listed[types]]
        # What only ever has a capital in mid-sentence is nearly always a name: look less hard.
        is_plain = np.zeros(len(type_words), np.bool_)
        is_plain[
            passage.type_ids[
                (passage.cases == Case.LOWER) | passage.opens_sentence | passage.is_shouted
            ]
        ] = True
        parts = [self._for_listed(listed, type_words[listed])]
        for group, effort in (
            (unlisted[is_plain[unlisted]], self.efforts.unlisted),
            (unlisted[~is_plain[unlisted]], self.efforts.names),
        ):
            if len(group):
                spelled = [passage.types.words[each] for each in group.tolist()]
                parts.append(_flattened(self.searcher.recalled(spelled, effort), group, span=1))
        if self.among_terms and len(unlisted):
            spelled = [passage.types.words[each] for each in unlisted.tolist()]
            terms = _flattened(self.among_terms.recalled(spelled, AMONG_TERMS), unlisted, span=1)
            is_other = terms.words[:, 0] != type_words[terms.positions]
            parts.append(terms[np.flatnonzero(is_other & (terms.words[:, 1] == NO_WORD))])
        by_type = _merged(*parts)
        low, high = (
            by_type.positions.searchsorted(passage.type_ids[positions], side)
            for side in ("left", "right")
        )
        singles = by_type[ranges(low, high - low)]
        singles.positions[:] = np.repeat(positions, high - low)
        return _merged(singles, *self._for_pairs(passage, type_words[passage.type_ids], is_open))

    def _for_listed(self, types: Ints, words: Ints) -> Candidates:
        table, sizes = self.neighbours.of(words)
        ones = np.ones(len(table), np.int64)
        return Candidates(
            np.repeat(types, sizes), ones, table["words"], table["cost"], ones, table["kind"]
        )

    def _for_pairs(self, passage: Passage, words: Ints, is_open: Flags) -> list[Candidates]:
        """Join any two words that make a third. Beside an unlisted word, look further."""
        pairs = np.flatnonzero(is_open[:-1] & is_open[1:] & passage.may_join)
        edges, types = passage.types.offsets, passage.type_ids
        lengths = np.diff(edges) - 1
        both = np.column_stack([types[pairs], types[pairs + 1]]).ravel()
        text = passage.types.spelling[ranges(edges[both], lengths[both])].tobytes()
        sizes = lengths[types[pairs]] + lengths[types[pairs + 1]]
        ends = np.cumsum(sizes, dtype=np.int32)
        joined = self.lexicon.vocabulary.find(text, (ends - sizes).astype(np.int32), ends)
        is_word = self.lexicon.traits[np.maximum(joined, UNKNOWN)] & Trait.TARGET > 0

        is_odd = self.lexicon.traits[words] & Trait.LISTED == 0
        is_odd &= (passage.cases == Case.LOWER) | (passage.breaks_line is not None)
        doubtful = pairs[~is_word & (is_odd[pairs] | is_odd[pairs + 1])]
        found = [_flattened(_one_each(joined[is_word], JOIN_COST), pairs[is_word], span=2)]
        if passage.breaks_line is not None:
            found += self._without_strays(pairs, words, lengths[types], passage.breaks_line)
        if not len(doubtful):
            return found
        names = passage.types.words
        spelled = [
            names[a] + names[b] for a, b in zip(types[doubtful], types[doubtful + 1], strict=True)
        ]
        near = self.searcher.recalled(spelled, self.efforts.pairs)
        near.costs[:] += JOIN_COST + 1
        near.edits[:] += 1
        inexact = _flattened(near, doubtful, span=2)
        is_new = inexact.words[:, 0] != words[inexact.positions]
        return [*found, inexact[np.flatnonzero(is_new)]]

    def _without_strays(
        self, pairs: Ints, words: Ints, lengths: Ints, breaks_line: Flags
    ) -> list[Candidates]:
        """A speck reads as a letter or two, often at a line's edge. Its neighbour absorbs it."""
        is_listed = self.lexicon.traits[words] & Trait.LISTED > 0
        is_rare = self.lexicon.frequencies[words] * ZIPF_STEP < _COMMON_ZIPF
        is_speck = (lengths <= 2) & (
            is_rare | (lengths == 1) & (breaks_line[:-1] | breaks_line[1:])
        )
        pairs, found = pairs[~breaks_line[pairs + 1]], []
        for speck, kept in ((0, 1), (1, 0)):
            owners = pairs[
                is_speck[pairs + speck] & is_listed[pairs + kept] & (lengths[pairs + kept] > 1)
            ]
            strays = _flattened(_one_each(words[owners + kept], STRAY_COST), owners, span=2)
            strays.partner_kinds[:] = Partner.STRAY
            found.append(strays)
        return found


def _one_each(words: Ints, cost: float) -> Found:
    lines = np.column_stack([words, np.full(len(words), NO_WORD, np.int32)])[:, None]
    return Found(
        lines, np.full((len(words), 1), cost, np.float32), np.ones((len(words), 1), np.int32)
    )


def _flattened(found: Found, owners: Ints, span: int) -> Candidates:
    lines, ranks = np.nonzero(found.words[:, :, 0] != NO_WORD)
    words, costs, edits = (
        found.words[lines, ranks],
        found.costs[lines, ranks],
        found.edits[lines, ranks],
    )
    kinds = np.zeros(len(lines), np.int32)
    return Candidates(
        owners[lines].astype(np.int64), np.full(len(lines), span), words, costs, edits, kinds
    )


def _merged(*parts: Candidates) -> Candidates:
    columns = zip(*(vars(part).values() for part in parts), strict=True)
    merged = Candidates(*map(np.concatenate, columns))
    return merged[np.argsort(merged.positions, kind="stable")]
