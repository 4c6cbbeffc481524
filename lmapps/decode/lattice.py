"""Beam search through many lattices at once, with one call to the model for each step."""

from dataclasses import dataclass

import numpy as np

from lmapps.lm.scorer import LOG_PROB_FLOOR, Scorer
from lmapps.lm.store.table import scored_apart
from lmapps.support.arrays import Floats, Ints, ranges, rank_in_runs, run_starts
from lmapps.text.vocabulary import NO_WORD


@dataclass(frozen=True)
class Arcs:
    """Each arc leads from one node to a later one, reading some words."""

    sources: Ints
    targets: Ints
    words: Ints
    """A row of ids for each arc, padded on the right with NO_WORD."""
    scores: Floats
    """log10 P(observed | words)"""


def sequence_scores(model: Scorer, sequences: Ints) -> Floats:
    """Score each id of a matrix after those before it in its row."""
    return np.maximum(scored_apart(model.stream_log_probs, sequences), LOG_PROB_FLOOR)


def best_paths(
    model: Scorer,
    arcs: Arcs,
    firsts: Ints,
    lasts: Ints,
    contexts: Ints,
    weight: float = 1.0,
    beam: int = 8,
) -> Ints:
    """Return the arcs of the best path from each of `firsts` to the matching one of `lasts`.

    The lattices share no node. `contexts` has a row for each: the ids that precede it.
    """
    by_source = np.argsort(arcs.sources, kind="stable")
    sources = arcs.sources[by_source]
    lengths = np.count_nonzero(arcs.words != NO_WORD, axis=1)
    reach = contexts.shape[1]

    # Every hypothesis that was ever made, as its last arc and the number of its parent.
    made_arcs, made_parents = [np.full(len(firsts), -1)], [np.full(len(firsts), -1)]
    made = len(firsts)
    lattices = numbers = np.arange(len(firsts))
    nodes, scores, winners = firsts, np.zeros(len(firsts)), numbers.copy()
    while len(nodes):
        steps = nodes - firsts[lattices]
        is_due = steps == steps.min()
        due, waiting = np.flatnonzero(is_due), np.flatnonzero(~is_due)
        due = due[_survivors(nodes[due], contexts[due], scores[due], beam)]
        is_finished = nodes[due] == lasts[lattices[due]]
        best = due[is_finished & run_starts(nodes[due])]
        winners[lattices[best]] = numbers[best]

        due = due[~is_finished]
        low, high = (sources.searchsorted(nodes[due], side) for side in ("left", "right"))
        parents, taken = np.repeat(due, high - low), by_source[ranges(low, high - low)]
        sequences = np.hstack([contexts[parents], arcs.words[taken]])
        gains = (
            weight * sequence_scores(model, sequences)[:, reach:].sum(axis=1) + arcs.scores[taken]
        )
        made_arcs.append(taken)
        made_parents.append(numbers[parents])

        new_contexts = np.take_along_axis(sequences, lengths[taken, None] + np.arange(reach), 1)
        contexts = np.vstack([contexts[waiting], new_contexts])
        lattices = np.append(lattices[waiting], lattices[parents])
        nodes = np.append(nodes[waiting], arcs.targets[taken])
        scores = np.append(scores[waiting], scores[parents] + gains)
        numbers = np.append(numbers[waiting], np.arange(made, made + len(taken)))
        made += len(taken)
    return _trace(winners, np.concatenate(made_arcs), np.concatenate(made_parents))


def _survivors(nodes: Ints, contexts: Ints, scores: Floats, beam: int) -> Ints:
    """Keep, best first, each node's `beam` best hypotheses that differ in their last words."""
    states = nodes.astype(np.int64)
    for column in contexts.T:
        states = states * 0x9E3779B97F4A7C1 + column
    ranking = np.lexsort((-scores, nodes))
    ranking = ranking[np.sort(np.unique(states[ranking], return_index=True)[1])]
    return ranking[rank_in_runs(nodes[ranking]) < beam]


def _trace(hypotheses: Ints, arcs: Ints, parents: Ints) -> Ints:
    path: list[Ints] = [np.zeros(0, np.int64)]
    while len(hypotheses := hypotheses[parents[hypotheses] >= 0]):
        path.append(arcs[hypotheses])
        hypotheses = parents[hypotheses]
    return np.concatenate(path[::-1])
