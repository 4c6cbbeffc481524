"""The error model: how likely one substring is to be written for another (Brill and Moore 2000)."""

import math
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import groupby, product
from typing import Annotated, Any

import msgspec
import numpy as np
lazy from rapidfuzz.distance import Levenshtein

from lmapps.decode.word_trie import CLOSING, OPENING
from lmapps.english import FOLDER
from lmapps.support.archive import Archive, checking
from lmapps.support.arrays import Floats, Ints, checked, read_only, run_starts
from lmapps.support.output import PathLike

KIND = "spelling channel"
BUILT_IN = ("typing", "ocr")
LONGEST = 4
KEY_BASE = 0x110003

# What an edit costs if the examples never showed it.
SUBSTITUTION, INSERTION, OMISSION, TRANSPOSITION, OMITTED_SPACE = 4.0, 4.0, 2.6, 2.6, 2.2
_DISCOUNT, _PRIOR_CHANCES = 0.8, 100
_DISCOUNT_A_LETTER = 0.25
_LEAST_SHARE = 0.8  # of its old chance that a rule keeps, since examples miss the harder errors
_HIGHEST_COST = 1000

_Count = Annotated[int, msgspec.Meta(ge=1, le=10**9)]
Rule = tuple[str, str]
"""What was typed, which is never empty, and what was meant."""


@dataclass(frozen=True)
class Channel:
    """Rules with their costs, -log10 P(typed | meant, the word has an error)."""

    typed: Ints
    meant: Ints
    """A row of code points for each rule, padded with zeros."""
    costs: Floats
    is_for_scans: bool = False
    words: Mapping[str, int] = field(default_factory=dict)
    """The unlisted words of the corrected text that it was fitted on, with their counts."""

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickle would unfreeze the arrays.
        return Channel.of, (self.rules(), self.is_for_scans, self.words)

    @classmethod
    def of(
        cls,
        rules: Mapping[Rule, float],
        is_for_scans: bool = False,
        words: Mapping[str, int] | None = None,
    ) -> Channel:
        typed, meant = (
            np.array([rule[side] for rule in rules], f"U{LONGEST}")
            .view(np.int32)
            .reshape(-1, LONGEST)
            for side in range(2)
        )
        costs = np.array(list(rules.values()), np.float32)
        order = np.lexsort((costs, _keys(typed)))
        sides = read_only(typed[order]), read_only(meant[order])
        return cls(*sides, read_only(costs[order]), is_for_scans, words or {})

    @classmethod
    def fit(cls, pairs: Iterable[tuple[str, str, float]]) -> Channel:
        """Learn from what was typed, what was meant, and the weight of each such example."""
        edits, chances = _counted(pairs)
        return cls.of(
            {
                rule: -math.log10((count - _DISCOUNT) / (chances[rule[1]] + _PRIOR_CHANCES))
                for rule, count in edits.items()
                if count >= max(map(len, rule))  # a longer rule needs more evidence
            }
        )

    @classmethod
    def load(cls, path: PathLike) -> Channel:
        """Open a saved channel, or a built-in one by name."""
        if path in BUILT_IN:
            return built_in_channel(path)
        archive = Archive.open(path, KIND)
        with checking(path):
            is_for_scans = bool(archive.settings.get("is_for_scans"))
            words = msgspec.convert(archive.settings.get("words", {}), dict[str, _Count])
            channel = cls(**archive.arrays, is_for_scans=is_for_scans, words=words)
            costs = checked(channel.costs, "f4")
            if not (np.abs(costs) < _HIGHEST_COST).all():
                raise ValueError("costs")
            for codes in (channel.typed, channel.meant):
                is_shaped = codes.dtype == "i4" and codes.shape == (len(costs), LONGEST)
                if not is_shaped or (codes.view(np.uint32) > sys.maxunicode).any():
                    raise ValueError("rules")
        return channel

    def save(self, path: PathLike) -> None:
        arrays = {"typed": self.typed, "meant": self.meant, "costs": self.costs}
        settings = {"is_for_scans": self.is_for_scans, "words": dict(self.words)}
        Archive(KIND, settings, arrays).save(path, compress=True)

    def rules(self) -> dict[Rule, float]:
        typed, meant = (
            side.view(f"U{LONGEST}").ravel().tolist() for side in (self.typed, self.meant)
        )
        return dict(zip(zip(typed, meant, strict=True), self.costs.tolist(), strict=True))

    def covering(self, alphabet: Iterable[str]) -> Channel:
        """Return a channel that allows every single edit among these characters."""
        rules, letters = self.rules(), list(alphabet)
        basic = {(letter, ""): INSERTION for letter in letters}
        for first, second in product(letters, [*letters, CLOSING]):
            basic[second, first + second] = OMITTED_SPACE if first == " " else OMISSION
            if second not in (first, CLOSING) and " " not in (first, second):
                basic[first, second] = SUBSTITUTION
                basic[first + second, second + first] = TRANSPOSITION
        rules |= {rule: min(cost, rules.get(rule, cost)) for rule, cost in basic.items()}
        return Channel.of(rules, self.is_for_scans, self.words)

    def adapted(self, pairs: Iterable[tuple[str, str, float]], prior: float) -> Channel:
        """Update each rule with these examples. Its old cost counts as `prior` chances to apply.

        A rule whose letters the examples seldom have therefore keeps its cost.
        """
        edits, chances = _counted(pairs)
        rules = self.rules()
        for rule in rules.keys() | edits.keys():
            if rule[1] in chances:
                before = 10 ** -rules.get(rule, math.inf)
                count = max(edits.get(rule, 0) - _DISCOUNT_A_LETTER * max(map(len, rule)), 0)
                after = (count + prior * before) / (chances[rule[1]] + prior)
                if chance := max(after, _LEAST_SHARE * before):
                    rules[rule] = -math.log10(chance)
        return Channel.of(dict(sorted(rules.items())), self.is_for_scans, self.words)

    def pruned(self) -> Channel:
        """Drop each rule that is no cheaper than the same edit with less context."""
        rules = self.rules()

        @cache
        def without_context(typed: str, meant: str) -> float:
            shorter = [(typed[1:], meant[1:])] * (typed[0] == meant[:1])
            shorter += [(typed[:-1], meant[:-1])] * (typed[-1] == meant[-1:])
            costs = (min(rules.get(r, math.inf), without_context(*r)) for r in shorter if r[0])
            return min(costs, default=math.inf)

        kept = {r: cost for r, cost in rules.items() if cost < without_context(*r)}
        return Channel.of(kept, self.is_for_scans, self.words)

    def mixed_with(self, other: Channel, share: float) -> Channel:
        """Return a channel that follows `other` for this share of errors."""
        chances: dict[Rule, float] = defaultdict(float)
        for channel, weight in ((self, 1 - share), (other, share)):
            for rule, cost in channel.rules().items():
                chances[rule] += weight * 10**-cost
        return Channel.of(
            {rule: -math.log10(chance) for rule, chance in chances.items()}, self.is_for_scans
        )

    @cached_property
    def index(self) -> tuple[Ints, Ints]:
        """The sorted keys of typed substrings, and where each one's rules begin and end."""
        keys = _keys(self.typed)
        firsts = np.flatnonzero(run_starts(keys))
        return keys[firsts], np.append(firsts, len(keys))


@cache
def built_in_channel(name: str) -> Channel:
    return Channel.load(FOLDER / f"{name}.channel")


def _keys(rows: Ints) -> Ints:
    keys = np.zeros(len(rows), np.int64)
    for codes in rows.T:
        keys = np.where(codes > 0, keys * KEY_BASE + codes, keys)
    return keys


def _counted(pairs: Iterable[tuple[str, str, float]]) -> tuple[dict[Rule, float], dict[str, float]]:
    """Return how often each rule applied, and how often each substring was meant."""
    edits: dict[Rule, float] = defaultdict(float)
    meanings: dict[str, float] = defaultdict(float)
    for typed, meant, weight in pairs:
        typed, meant = OPENING + typed + CLOSING, OPENING + meant + CLOSING
        meanings[meant] += weight
        for rule in _rules_shown(typed, meant):
            edits[rule] += weight
    chances: dict[str, float] = defaultdict(float)
    for meant, weight in meanings.items():
        for length in range(LONGEST + 1):
            for start in range(len(meant) - length + 1):
                chances[meant[start : start + length]] += weight
    return edits, chances


def _rules_shown(typed: str, meant: str) -> Iterator[Rule]:
    """Yield each stretch of the alignment that holds an edit, with and without its context."""
    columns: list[Rule] = []
    opcodes = Levenshtein.opcodes(typed, meant)
    for is_same, group in groupby(opcodes, lambda opcode: opcode.tag == "equal"):
        run = list(group)
        rule = (
            typed[run[0].src_start : run[-1].src_end],
            meant[run[0].dest_start : run[-1].dest_end],
        )
        columns += zip(*rule, strict=True) if is_same else [rule]
    for first in range(len(columns)):
        written = intended = ""
        for typed_part, meant_part in columns[first:]:
            written, intended = written + typed_part, intended + meant_part
            if max(len(written), len(intended)) > LONGEST:
                break
            if written and written != intended:
                yield written, intended
