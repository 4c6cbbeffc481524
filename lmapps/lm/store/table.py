"""The store behind every n-gram model: a probability and a backoff weight for each n-gram.

P(word | context) = probability(context word)                          if that row exists
                  = backoff(context) * P(word | context less its first)  if not
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, cast

import numpy as np

from lmapps.lm.store.backoff import Successors
from lmapps.lm.store.index import HashIndex
from lmapps.lm.store.lookup import NO_ROW, score_ids
from lmapps.lm.store.trie import Trie
from lmapps.support.arrays import Array, Floats, Ints, checked, exp10, log10, read_only
from lmapps.support.instructions import addresses
from lmapps.support.scratch import Sliceable, finished, pieces
from lmapps.support.threads import parallel_each, parallel_map, slices
from lmapps.text.vocabulary import NO_WORD, START

MODEL_KIND = "n-gram model"  # what the header of a saved table calls it
LOG_ZERO = -99.0  # as ARPA files write it
HIGHEST_LOG = 100  # far above any real backoff weight


@dataclass(frozen=True)
class NgramTable:
    trie: Trie
    log_probs: Floats
    backoffs: Floats
    """Both are float32 log10. The top order has no backoffs."""

    @classmethod
    def of(cls, trie: Trie, log_probs: Floats, backoffs: Floats) -> NgramTable:
        """Wrap these arrays without copying them, so that the caller can still fill them in."""
        return cls(trie, read_only(log_probs.view()), read_only(backoffs.view()))

    @classmethod
    def of_probabilities(
        cls, trie: Trie, probabilities: Sliceable, backoffs: Sliceable
    ) -> NgramTable:
        """Take over plain probabilities and weights, which may be on disk."""
        trie = trie.finished()

        def take_logs(values: Sliceable, rows: slice) -> None:
            values[rows] = log10(values[rows])

        for values in (probabilities, backoffs):
            parallel_each(partial(take_logs, values), pieces(slice(0, len(values))))
        return cls(trie, finished(probabilities), finished(backoffs))

    @classmethod
    def normalized(cls, trie: Trie, log_probs: Floats) -> NgramTable:
        """Return a table whose backoffs make every context sum to one. Takes over `log_probs`."""
        backoffs = np.zeros(len(trie.first_child) - 1, np.float32)
        table = cls.of(trie, log_probs, backoffs)
        log_probs[trie.level(1)] -= log10(exp10(log_probs[trie.level(1)]).sum())

        def normalize(order: int, parents: slice) -> None:
            rows = trie.children(parents)
            lower = exp10(table.lower_scores(order, rows))
            words = Successors(trie.fanouts(parents), exp10(log_probs[rows]), lower)
            log_probs[rows], backoffs[parents] = map(log10, words.renormalized())

        for order in range(2, trie.order + 1):
            parallel_each(partial(normalize, order), trie.families(trie.level(order - 1)))
        return table

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], vocabulary_size: int) -> NgramTable:
        """Undo `arrays`, checking all that the kernels take on trust."""
        trie = Trie.from_arrays(arrays, vocabulary_size)
        log_probs, backoffs = (checked(arrays[name], "f4") for name in ("log_probs", "backoffs"))
        if (len(log_probs), len(backoffs)) != (len(trie), trie.bounds[-2]):
            raise ValueError("sizes")
        parts = (
            each[rows] for each in (log_probs, backoffs) for rows in slices(0, len(each), 1 << 22)
        )
        if not all(highest < HIGHEST_LOG for highest in parallel_map(np.max, parts)):
            raise ValueError("numbers")
        return cls(trie, log_probs, backoffs)

    @property
    def arrays(self) -> dict[str, Array]:
        """Everything to save."""
        return {**self.trie.arrays, "log_probs": self.log_probs, "backoffs": self.backoffs}

    @cached_property
    def addresses(self) -> Ints:
        """Where the kernels find the arrays. Good only while this table lives."""
        own = addresses(self.log_probs, self.backoffs, self.index.address)
        return np.append(self.trie.addresses, own)

    @cached_property
    def index(self) -> HashIndex:
        # setdefault, so that threads that arrive together all get the one that is kept.
        index = HashIndex(self.trie, self.log_probs, self.backoffs)
        return cast(HashIndex, vars(self).setdefault("kept_index", index))

    def __reduce__(self) -> tuple[Any, ...]:
        return NgramTable.from_arrays, (self.arrays, int(self.trie.bounds[1]))

    def scores(self, ids: Ints) -> Floats:
        """Return log10 P(id | the ids before it) for a stream of ids in this vocabulary."""
        return score_ids(self.addresses, np.require(ids, np.int32, ("C", "W")))

    def lower_scores(self, order: int, rows: slice | Ints) -> Floats:
        """Return log10 P(last word | the others less the first) for some rows of one order."""
        return scored_apart(self.scores, self.trie.ngrams(order, rows)[:, 1:])[:, -1]

    def distribution(self, context: Ints) -> Floats:
        """Return the probability of every word after `context`."""
        weight, seen = 1.0, []
        for start in range(max(len(context) - self.trie.order + 1, 0), len(context)):
            row = int(self.trie.find(context[None, start:])[0])
            if row != NO_ROW:
                seen.append((self.trie.children(slice(row, row + 1)), weight))
                weight *= 10.0 ** float(self.backoffs[row])
        probabilities = self._unigram_probabilities * weight
        for rows, weight in reversed(seen):
            probabilities[self.trie.words[rows]] = exp10(self.log_probs[rows]) * weight
        probabilities[START] = 0
        return probabilities

    @cached_property
    def _unigram_probabilities(self) -> Floats:
        return exp10(self.log_probs[self.trie.level(1)])


def scored_apart(score_stream: Callable[[Ints], Floats], sequences: Ints) -> Floats:
    """Score each id of a matrix after those before it in its own row, in one call."""
    stream = np.full((len(sequences), sequences.shape[1] + 1), NO_WORD, np.int32)
    stream[:, 1:] = sequences
    return score_stream(stream.ravel()).reshape(stream.shape)[:, 1:]
