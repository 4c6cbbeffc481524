"""What the hypotheses have emitted: a lattice of nodes, each of which points to earlier ones."""

import heapq
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from lmapps.support.arrays import Array, Ints
from lmapps.support.kernels import kernel

NO_NODE = -1
NODE = np.dtype(
    [
        ("parent", np.int32),
        ("rival", np.int32),  # at a fork, the end of a worse path that has the same future
        ("label", np.int32),
        ("start", np.int32),
        ("end", np.int32),
        ("peak", np.float32),  # the label's highest probability in its frames
        ("loss", np.float32),  # at a fork, the rival's score less the parent's
        ("bonus_loss", np.float32),  # and the language's part in that
    ]
)


class Path(NamedTuple):
    score: float
    bonus: float
    emissions: Array
    """A NODE for each label, in order."""


def best_first(nodes: Array, ends: list[tuple[float, float, int]]) -> Iterator[Path]:
    """Yield the paths to `ends`: scores, bonuses and nodes. A path's forks offer the next."""
    order = count()
    nothing: Ints = np.zeros(0, np.int32)
    heap = [(-score, next(order), bonus, node, nothing) for score, bonus, node in ends]
    heapq.heapify(heap)
    while heap:
        cost, _, bonus, node, later = heapq.heappop(heap)
        path = np.concatenate([later, _ancestors(nodes, node)])
        steps = nodes.take(path)  # indexing would copy the records field by field
        is_fork = steps["rival"] != NO_NODE
        yield Path(-cost, bonus, steps.compress(~is_fork)[::-1])
        forks = len(later) + np.flatnonzero(is_fork[len(later) :])
        for at in forks.tolist():
            loss, bonus_loss, rival = steps[at][["loss", "bonus_loss", "rival"]].item()
            heapq.heappush(heap, (cost - loss, next(order), bonus + bonus_loss, rival, path[:at]))


@kernel
def _ancestors(nodes: Array, node: int) -> Ints:
    path, length = np.empty(node + 1, np.int32), 0
    while node != NO_NODE:
        path[length], node = node, nodes[node].parent
        length += 1
    return path[:length]


@kernel
def compact(nodes: Array, used: int, beam: Array) -> int:
    """Drop the nodes that no hypothesis leads back to, and return how many are left."""
    places = np.empty(used + 1, np.int32)  # the last is found by NO_NODE
    for node in range(used + 1):
        places[node] = 0
    for own in beam:
        places[own.node] = 1
    for node in range(used - 1, -1, -1):
        if places[node]:
            places[nodes[node].parent] = places[nodes[node].rival] = 1
    places[NO_NODE], kept = NO_NODE, 0
    for node in range(used):
        if places[node]:
            places[node], nodes[kept] = kept, nodes[node]
            moved = nodes[kept]
            moved.parent, moved.rival = places[moved.parent], places[moved.rival]
            kept += 1
    for own in beam:
        own.node = places[own.node]
    return kept
