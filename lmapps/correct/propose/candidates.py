"""Propose what each word, or pair of words, may have been meant to be."""

from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lmapps.correct.passage import Case, Passage
from lmapps.correct.propose.channel import Channel, built_in_channel
from lmapps.correct.propose.lexicon import Lexicon, Trait, english_lexicon
from lmapps.correct.propose.neighbours import Neighbours, english_neighbours
from lmapps.correct.propose.search import Effort, Found, Searcher
from lmapps.support.arrays import Flags, Floats, Ints, ranges
from lmapps.text.vocabulary import NO_WORD, UNKNOWN


class Efforts(NamedTuple):
    """How far to search from each kind of string."""

    listed: Effort
    names: Effort
    unlisted: Effort
    pairs: Effort
    most_capitals: int
    """The highest `Case` of an unlisted word that is searched together with its neighbours."""


AMONG_TERMS = Effort(results=3, edits=2, cost=6.5, beam=24, margin=4.0)
JOIN_COST = 1.0


@dataclass(frozen=True)
class LookedUp:
    """A passage's words, as the lexicon has them."""

    passage: Passage
    type_words: Ints
    words: Ints
    """The lexicon's id for each type, and for each word."""
    is_listed: Flags
    is_open: Flags
    """Whether each word may be changed."""

    @classmethod
    def of(cls, passage: Passage, lexicon: Lexicon, is_accepted: Flags) -> LookedUp:
        """`is_accepted` flags the types that are right whatever the lexicon says."""
        type_words = lexicon.vocabulary.ids_of(passage.types, missing=UNKNOWN)
        words, is_accepted = type_words[passage.type_ids], is_accepted[passage.type_ids]
        is_listed = (lexicon.traits[words] & Trait.LISTED > 0) | is_accepted
        return cls(passage, type_words, words, is_listed, passage.is_editable & ~is_accepted)

    @property
    def pairs(self) -> Ints:
        """The places of the words that may be joined to the next."""
        return np.flatnonzero(self.is_open[:-1] & self.is_open[1:] & self.passage.may_join)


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

    @classmethod
    def single_words(
        cls, positions: Ints, span: int, words: Ints, costs: Floats | float, kind: int = 0
    ) -> Candidates:
        ones = np.ones(len(words), np.int32)
        alone = np.column_stack([words, NO_WORD * ones])
        costs = np.full(len(words), costs, np.float32)
        return cls(positions, span * ones, alone, costs, ones, kind * ones)

    @classmethod
    def merged(cls, *parts: Candidates) -> Candidates:
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        merged = cls(*map(np.concatenate, columns))
        return merged[np.argsort(merged.positions, kind="stable")]

    def cheapest(self) -> Candidates:
        """Keep one of the candidates that put the same words in the same place."""
        by_cost = np.argsort(self.costs, kind="stable")
        keys = np.column_stack([self.positions, self.spans, self.words])[by_cost]
        return Candidates.merged(self[by_cost[np.unique(keys, axis=0, return_index=True)[1]]])

    @property
    def is_swap(self) -> Flags:
        """Whether each puts one word for one."""
        flags: Flags = (self.spans == 1) & (self.words[:, 1] == NO_WORD)
        return flags

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, chosen: Ints) -> Candidates:
        return Candidates(*(column.take(chosen, axis=0) for column in vars(self).values()))


class Proposer:
    def __init__(self, lexicon: Lexicon, channel: Channel, efforts: Efforts) -> None:
        self.lexicon, self.searcher, self.efforts = lexicon, Searcher(lexicon, channel), efforts
        is_built_in = lexicon is english_lexicon() and channel is built_in_channel("typing")
        ready = english_neighbours() if is_built_in else None
        self.neighbours = Neighbours(self.searcher, self.efforts.listed, ready)
        self.among_terms: Searcher | None = None

    def with_terms(self, lexicon: Lexicon) -> Proposer:
        """Return a proposer for what `Lexicon.with_terms` made. It shares this one's searches."""
        if lexicon is self.lexicon:
            return self
        wider = copy(self)
        wider.lexicon, wider.among_terms = lexicon, Searcher(lexicon, self.searcher.channel)
        return wider

    def propose(self, text: LookedUp) -> Candidates:
        passage, type_words = text.passage, text.type_words
        positions = np.flatnonzero(text.is_open)
        types = np.unique(passage.type_ids[positions])
        is_listed = self.lexicon.traits[type_words] & Trait.LISTED > 0
        listed, unlisted = types[is_listed[types]], types[~is_listed[types]]
        # What only ever has a capital in mid-sentence is nearly always a name: look less hard.
        is_no_name = (passage.cases == Case.LOWER) | passage.opens_sentence | passage.is_shouted
        is_plain = np.bincount(passage.type_ids, is_no_name, len(type_words)) > 0
        parts = [self._for_listed(listed, type_words[listed])]
        for group, effort in (
            (unlisted[is_plain[unlisted]], self.efforts.unlisted),
            (unlisted[~is_plain[unlisted]], self.efforts.names),
        ):
            if len(group):
                spelled = [passage.types.words[each] for each in group.tolist()]
                parts.append(flattened(self.searcher.recalled(spelled, effort), group, span=1))
        has_twins = False
        if self.among_terms and len(unlisted):
            spelled = [passage.types.words[each] for each in unlisted.tolist()]
            terms = flattened(self.among_terms.recalled(spelled, AMONG_TERMS), unlisted, span=1)
            is_other = terms.words[:, 0] != type_words[terms.positions]
            parts.append(terms[np.flatnonzero(is_other & (terms.words[:, 1] == NO_WORD))])
            has_twins = any(self.lexicon.traits[parts[-1].words[:, 0]] & Trait.TARGET)
        by_type = Candidates.merged(*parts)
        if has_twins:  # a user's word that is known anyway would split its confidence with itself
            by_type = by_type.cheapest()
        low = by_type.positions.searchsorted(passage.type_ids[positions])
        high = by_type.positions.searchsorted(passage.type_ids[positions], "right")
        singles = by_type[ranges(low, high - low)]
        singles.positions[:] = np.repeat(positions, high - low)
        return Candidates.merged(singles, *self._for_pairs(text))

    def _for_listed(self, types: Ints, words: Ints) -> Candidates:
        table, sizes = self.neighbours.of(words)
        ones = np.ones(len(table), np.int64)
        return Candidates(
            np.repeat(types, sizes), ones, table["words"], table["cost"], ones, table["kind"]
        )

    def _for_pairs(self, text: LookedUp) -> list[Candidates]:
        """Join any two words that make a third. Beside an unlisted word, look further."""
        passage, words, pairs = text.passage, text.words, text.pairs
        edges, types = passage.types.offsets, passage.type_ids
        lengths = np.diff(edges) - 1
        both = np.column_stack([types[pairs], types[pairs + 1]]).ravel()
        letters = passage.types.spelling[ranges(edges[both], lengths[both])].tobytes()
        sizes = lengths[types[pairs]] + lengths[types[pairs + 1]]
        ends = np.cumsum(sizes, dtype=np.int32)
        joined = self.lexicon.vocabulary.find(letters, (ends - sizes).astype(np.int32), ends)
        is_word = self.lexicon.traits[np.maximum(joined, UNKNOWN)] & Trait.TARGET > 0

        is_odd = self.lexicon.traits[words] & Trait.LISTED == 0
        is_odd &= passage.cases <= self.efforts.most_capitals
        doubtful = pairs[~is_word & (is_odd[pairs] | is_odd[pairs + 1])]
        found = [Candidates.single_words(pairs[is_word], 2, joined[is_word], JOIN_COST)]
        if not len(doubtful):
            return found
        names = passage.types.words
        spelled = [
            names[a] + names[b] for a, b in zip(types[doubtful], types[doubtful + 1], strict=True)
        ]
        near = self.searcher.recalled(spelled, self.efforts.pairs)
        near.costs[:] += JOIN_COST + 1
        near.edits[:] += 1
        inexact = flattened(near, doubtful, span=2)
        is_new = inexact.words[:, 0] != words[inexact.positions]
        return [*found, inexact[np.flatnonzero(is_new)]]


def flattened(found: Found, owners: Ints, span: int) -> Candidates:
    is_found = found.words[:, :, 0] != NO_WORD
    positions = np.repeat(owners.astype(np.int64), is_found.sum(axis=1))
    spans, kinds = np.full(len(positions), span), np.zeros(len(positions), np.int32)
    words, costs, edits = (part[is_found] for part in found)
    return Candidates(positions, spans, words, costs, edits, kinds)
