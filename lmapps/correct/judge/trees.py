"""Boosted trees, stored as plain arrays, that turn a candidate's features into a probability."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from lmapps.correct.judge.features import Features
from lmapps.english import FOLDER
from lmapps.support.archive import Archive
from lmapps.support.arrays import Floats, Ints
from lmapps.support.instructions import get
from lmapps.support.kernels import kernel
from lmapps.support.output import PathLike

KIND = "spelling judge"
_BLOCK = 64
# What the first trees rate this low, the rest do not rescue.
_FIRST_TREES, _HOPELESS = 120, -7.0


@dataclass(frozen=True)
class Judge:
    """Full binary trees, a row each. Node i has the children 2i and 2i + 1; the root is 1."""

    names: list[str]
    features: Ints
    thresholds: Floats
    leaves: Floats
    """Their sum over the trees is the natural log of the odds."""

    def save(self, path: PathLike) -> None:
        arrays = {"features": self.features, "thresholds": self.thresholds, "leaves": self.leaves}
        Archive(KIND, {"names": self.names}, arrays).save(path, compress=True)

    def probabilities(self, features: Features) -> Floats:
        table = np.array([features[name] for name in self.names], np.float32).T.copy()
        log_odds = self._sums(table, slice(_FIRST_TREES))
        hopeful = np.flatnonzero(log_odds > _HOPELESS)
        log_odds[hopeful] += self._sums(table[hopeful], slice(_FIRST_TREES, None))
        probabilities: Floats = 1 / (1 + np.exp(-log_odds))
        return probabilities

    def _sums(self, table: Floats, trees: slice) -> Floats:
        return _sum_of_leaves(
            table, self.features[trees], self.thresholds[trees], self.leaves[trees]
        )


@cache
def built_in_judge(name: str) -> Judge:
    archive = Archive.open(FOLDER / f"{name}.judge", KIND)
    return Judge(archive.settings["names"], **archive.arrays)


@kernel
def _sum_of_leaves(table: Floats, features: Ints, thresholds: Floats, leaves: Floats) -> Floats:
    sums, nodes = np.empty(len(table)), np.empty(_BLOCK, np.int32)
    width, size = table.shape[1], leaves.shape[1]
    for first in range(0, len(table), _BLOCK):
        count = min(_BLOCK, len(table) - first)
        for row in range(count):
            sums[first + row] = 0.0
        for base in range(0, leaves.size, size):
            # A level at a time for a block of rows: their steps do not wait for one another.
            for row in range(count):
                nodes[row] = 1
            while nodes[0] < size:
                for row in range(count):
                    node = nodes[row]
                    value = get(table, (first + row) * width + get(features, base + node))
                    nodes[row] = 2 * node + (value > get(thresholds, base + node))
            for row in range(count):
                sums[first + row] += get(leaves, base + nodes[row] - size)
    return sums
