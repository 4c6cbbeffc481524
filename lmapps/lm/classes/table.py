"""The store behind the class models, and how it scores a text under all of them.

A backoff score is a sum: each n-gram that a class has seen adds the step from its backed-off
probability to its own, and each context adds its backoff weight. So one product of a text's
n-gram counts with one sparse matrix scores it under every class.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from lmapps.lm.classes.index import Counts, NgramIndex, Tally, by_position
from lmapps.lm.combine.interpolation import Part
from lmapps.lm.scorer import LOG_PROB_FLOOR
from lmapps.lm.store.trie import Trie
from lmapps.support.arrays import Array, Floats, Ints, checked_numbers, offsets
from lmapps.support.instructions import get, prefetch
from lmapps.support.kernels import kernel
from lmapps.support.threads import slices
from lmapps.text.vocabulary import START

MOST_SCORES = 1 << 20  # texts or tokens, times classes, in one array


@dataclass(frozen=True)
class Background:
    """P = (1 - weight) P_class + weight P_background"""

    part: Part
    weight: float

    def mixed(self, log_probs: Floats, own: Floats) -> Floats:
        """Take the classes' log probabilities of some tokens, and the background's `own`."""
        mixture = (1 - self.weight) * np.exp(log_probs) + self.weight * own[:, None]
        logs: Floats = np.log(np.maximum(mixture, 10**LOG_PROB_FLOOR))
        return logs


@dataclass(frozen=True)
class ClassTable:
    """All numbers are natural logarithms."""

    index: NgramIndex
    steps: csr_array
    """By n-gram and class: its step, plus its backoff weight as the next word's context.

    Where a text can end at any word, or is scored a token at a time, a second half takes the
    backoff weights off again.
    """
    bases: Floats
    """What each class adds for any token."""
    shared: Floats
    """What each word adds for any class."""
    background: Background | None = None

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, Array], size: int, markers: bool, background: Background | None
    ) -> ClassTable:
        """Undo `arrays`, checking all that the kernels take on trust."""
        index = NgramIndex(Trie.from_arrays(arrays, size), markers)
        bases = checked_numbers(arrays["bases"], -1)
        parts = checked_numbers(arrays["steps"], -1), arrays["classes"], arrays["first_step"]
        steps = csr_array(parts, (2 * len(index.trie) if background else index.width, len(bases)))
        steps.check_format()
        if (np.diff(steps.indptr) < 0).any():  # SciPy skips this for a matrix that ends at 0
            raise ValueError("steps")
        return cls(index, steps, bases, checked_numbers(arrays["shared"], size), background)

    @property
    def arrays(self) -> dict[str, Array]:
        """Everything to save, but for the background."""
        return self.index.trie.arrays | {
            "steps": self.steps.data,
            "classes": self.steps.indices,
            "first_step": self.steps.indptr,
            "bases": self.bases,
            "shared": self.shared,
        }

    @property
    def classes(self) -> int:
        return len(self.bases)

    def log_likelihoods(self, ids: Ints, counts: Counts) -> tuple[Floats, Floats]:
        """Return log P(text | class) by text and class, and each text's number of tokens.

        `counts` are the index's for the stream `ids`.
        """
        if not self.background:
            return self._product(counts)
        totals = np.zeros((len(counts.indptr) - 1, self.classes))
        texts = by_position(np.arange(len(totals)), ids)
        for places, log_probs in self._token_log_probs(ids, self.background):
            numbers, firsts = np.unique(texts[places], return_index=True)
            totals[numbers] += np.add.reduceat(log_probs, firsts)
        return totals, np.bincount(texts, ids > START, len(totals)).astype(float)

    def leads(self, ids: Ints, counts: csr_array, first: int, second: int) -> Floats:
        """Split one class's lead over another, on one text, among the entries of its `counts`."""
        rows, size = counts.indices, self.index.vocabulary_size
        if self.background:  # a mixture has no steps, so a token's whole lead goes to its word
            by_word = np.zeros(size)
            for places, log_probs in self._token_log_probs(ids, self.background):
                np.add.at(by_word, ids[places], log_probs[:, first] - log_probs[:, second])
            return np.where(rows < size, by_word.take(rows, mode="clip"), 0)
        steps = self.steps[rows][:, [first, second]] @ np.array([1.0, -1.0])
        is_token = (rows > START) & (rows < size)
        leads: Floats = counts.data * (steps + is_token * (self.bases[first] - self.bases[second]))
        return leads

    def _token_log_probs(self, ids: Ints, background: Background) -> Iterator[tuple[slice, Floats]]:
        """Yield the scores of runs of positions: each is what its token adds to a text."""
        rows = np.array(self.index.trie.walk(ids))
        finals = self.index.as_finals(rows)
        columns = np.vstack([rows, finals, np.roll(finals, 1, axis=1)]).T
        signs = np.repeat(np.array([1, 1, -1], np.float32), len(rows))
        own = background.part.probabilities(ids)
        for places in slices(0, len(ids), max(MOST_SCORES // self.classes, 1)):
            is_found = columns[places] >= 0
            values = np.broadcast_to(signs, is_found.shape)[is_found]
            parts = values, columns[places][is_found], offsets(is_found.sum(axis=1)).astype("i4")
            log_probs, _ = self._product(Tally(*parts))
            log_probs[ids[places] == START] = 0
            yield places, background.mixed(log_probs, own[places])

    def _product(self, counts: Counts) -> tuple[Floats, Floats]:
        texts = counts.data, counts.indices, counts.indptr
        steps = self.steps.data, self.steps.indices, self.steps.indptr
        return _sum_steps(*texts, *steps, self.shared, self.bases)


@kernel
def _sum_steps(
    counts: Floats,
    rows: Ints,
    firsts: Ints,
    steps: Floats,
    owners: Ints,
    first_step: Ints,
    shared: Floats,
    bases: Floats,
) -> tuple[Floats, Floats]:
    """SciPy would build the product as a sparse matrix, in two passes; it is dense."""
    scores, tokens = np.zeros((len(firsts) - 1, len(bases))), np.zeros(len(firsts) - 1)
    for text in range(len(tokens)):
        totals, common = scores[text], 0.0
        for at in range(firsts[text], firsts[text + 1]):
            prefetch(first_step, get(rows, min(at + 16, len(rows) - 1)))
            soon = get(first_step, get(rows, min(at + 8, len(rows) - 1)))
            prefetch(steps, soon)
            prefetch(owners, soon)
            prefetch(steps, soon + 16)
            prefetch(owners, soon + 16)
            row, count = rows[at], np.float32(counts[at])
            if START < row < len(shared):
                tokens[text] += count
                common += count * shared[row]
            start, end = first_step[row], first_step[row + 1]
            if end - start == len(totals):  # every class has it, so they are in order
                for label in range(len(totals)):
                    totals[label] += count * get(steps, start + label)
            else:
                for entry in range(start, end):
                    totals[np.uint32(get(owners, entry))] += count * get(steps, entry)
        for label in range(len(bases)):
            totals[label] = totals[label] + common + tokens[text] * bases[label]
    return scores, tokens
