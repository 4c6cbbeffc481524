"""The kernels that move a beam on by a frame.

A hypothesis is a text with its last label, and its probability sums over all their alignments.
Probabilities are kept relative to the best, so that summing needs no logarithms.
"""

import math
from typing import NamedTuple

import numpy as np

from lmapps.decode.ctc.frames import BLANK, NOT_A_NUMBER, PADDING, likely_labels
from lmapps.decode.ctc.history import NO_NODE
from lmapps.decode.ctc.language import FIELDS, Hypothesis, Language, close_text, mixed, spell
from lmapps.support.arrays import Array, Floats, Ints
from lmapps.support.kernels import inline, kernel

HYPOTHESIS = np.dtype(
    [
        *FIELDS,
        ("chance", np.float64),
        ("largest_part", np.float64),  # of `chance`; that alignment's history is the one kept
        ("key", np.int64),
        ("slot", np.int32),
        ("node", np.int32),
        ("label", np.int32),  # the label that is still sounding, since `start`
        ("start", np.int32),
        ("peak", np.float32),
    ],
    align=True,
)
TALLY = np.dtype(
    [
        ("log_scale", np.float64),
        ("size", np.int64),
        ("nodes", np.int64),
        ("frames", np.int64),
        ("is_silent", np.int64),
    ]
)
_BISECTIONS = 12
_LARGEST_GAIN = 300.0  # its exponential is still finite


class Limits(NamedTuple):
    width: int
    """The most hypotheses kept, and the most labels tried, in a frame."""
    labels: int
    beam_floor: float
    """The natural log of a hypothesis's least probability beside the best's, and of a label's."""
    label_floor: float


class Beam(NamedTuple):
    hypotheses: Array
    states: Ints
    """A row for each hypothesis. The next frame's candidates follow the first `width` of both."""
    slots: Ints
    """A hash table of the candidates. It is never cleared, since each remembers its slot."""
    nodes: Array
    tally: Array


@kernel
def read_frames(language: Language, limits: Limits, beam: Beam, frames: Floats) -> int:
    """Return how many frames were read before the nodes ran out, or else NOT_A_NUMBER."""
    labels, chances = np.empty(limits.labels, np.int32), np.empty(limits.labels)
    scratch, tally = np.empty((4, beam.states.shape[1]), np.int32), beam.tally[0]
    for at in range(len(frames)):
        if tally.nodes + 2 * limits.width > len(beam.nodes):
            return at
        count = likely_labels(frames[at], language.is_blank, limits.label_floor, labels, chances)
        if count == NOT_A_NUMBER:
            return NOT_A_NUMBER
        is_silent = count == PADDING or (count == 1 and labels[0] == BLANK)
        if count == PADDING:
            count, labels[0], chances[0] = 1, BLANK, 1.0
        if is_silent and tally.is_silent:  # most frames: nothing can change
            tally.log_scale += math.log(chances[0])
        else:
            _keep_best(
                limits, beam, _extend(language, limits, beam, labels, chances, count, scratch)
            )
            if is_silent and tally.size > 1:
                _keep_best(limits, beam, _recombine(limits, beam))
        tally.is_silent, tally.frames = is_silent, tally.frames + 1
    return len(frames)


@kernel
def conclude(language: Language, limits: Limits, beam: Beam, is_end: bool) -> int:
    """Make a candidate of each text as if it ended here, and return how many. The beam is kept."""
    scratch, end = np.empty((4, beam.states.shape[1]), np.int32), limits.width
    used = beam.tally[0].nodes
    for number in range(beam.tally[0].size):
        source, own = beam.hypotheses[number], _copy(beam, number, end)
        own.node, own.label = _emit(beam, source), BLANK
        close_text(language, own, beam.states[end], scratch, is_end)
        own.chance *= _gain(source, own)
        end = _add(limits, beam, end, own.text)
    beam.tally[0].nodes = used
    return end - limits.width


@inline
def _extend(
    language: Language,
    limits: Limits,
    beam: Beam,
    labels: Ints,
    chances: Floats,
    count: int,
    scratch: Ints,
) -> int:
    """Follow each hypothesis with each label. Return where the candidates end."""
    end, least, ratio = limits.width, 0.0, math.exp(limits.beam_floor)
    for number in range(beam.tally[0].size):
        source = beam.hypotheses[number]
        emitted = _emit(beam, source)
        for rank in range(count):
            label, chance = labels[rank], chances[rank]
            if rank and source.chance * chance < least:
                break
            own = _copy(beam, number, end)
            own.chance *= chance
            if label == source.label:
                own.peak = max(own.peak, chance)
            else:
                own.node, own.label, own.start, own.peak = (
                    emitted,
                    label,
                    beam.tally[0].frames,
                    chance,
                )
                if label != BLANK:
                    spell(language, own, beam.states[end], scratch, label)
                    own.chance *= _gain(source, own)
            least = max(least, own.chance * ratio)
            end = _add(limits, beam, end, mixed(mixed(own.text, own.spelling), label))
    return end


@inline
def _recombine(limits: Limits, beam: Beam) -> int:
    """Keep the best of the hypotheses that have one future, with a fork to each of the others."""
    end, tally = limits.width, beam.tally[0]
    for number in range(tally.size):
        own = _copy(beam, number, end)
        key = mixed(own.spelling, own.hot_phrase)
        for row in beam.states[end]:
            key = mixed(key, row)
        twin = _twin(limits, beam, end, key)
        if twin == end:
            end += 1
            continue
        best, rival = (end, twin) if own.chance > beam.hypotheses[twin].chance else (twin, end)
        winner, loser, fork = beam.hypotheses[best], beam.hypotheses[rival], beam.nodes[tally.nodes]
        if loser.node != NO_NODE:
            fork.parent, fork.rival = winner.node, loser.node
            fork.loss, fork.bonus_loss = (
                math.log(loser.chance / winner.chance),
                loser.bonus - winner.bonus,
            )
            winner.node, tally.nodes = tally.nodes, tally.nodes + 1
        _copy(beam, best, twin)
    return end


@inline
def _keep_best(limits: Limits, beam: Beam, end: int) -> None:
    candidates, tally, best = beam.hypotheses, beam.tally[0], limits.width
    for at in range(limits.width, end):
        best = at if candidates[at].chance > candidates[best].chance else best
    highest = candidates[best].chance
    least = max(highest * math.exp(limits.beam_floor), 1e-300)
    if _count_above(limits, beam, end, least) > limits.width:
        too_low, least = least, highest
        for _ in range(_BISECTIONS):
            middle = math.sqrt(too_low) * math.sqrt(least)
            is_enough = _count_above(limits, beam, end, middle) <= limits.width
            too_low, least = (too_low, middle) if is_enough else (middle, least)
    _copy(beam, best, 0).chance = 1.0  # first, so that the next frame soon knows what to skip
    tally.size, tally.log_scale = 1, tally.log_scale + math.log(highest)
    for at in range(limits.width, end):
        if at != best and candidates[at].chance >= least and tally.size < limits.width:
            _copy(beam, at, tally.size).chance /= highest
            tally.size += 1


@inline
def _count_above(limits: Limits, beam: Beam, end: int, least: float) -> int:
    count = 0
    for at in range(limits.width, end):
        count += beam.hypotheses[at].chance >= least
    return count


@inline
def _add(limits: Limits, beam: Beam, end: int, key: int) -> int:
    """Keep the candidate at `end`, or add it to its twin. Return the new end."""
    own, at = beam.hypotheses[end], _twin(limits, beam, end, key)
    own.largest_part = own.chance
    if at == end:
        return end + 1
    twin = beam.hypotheses[at]
    total = twin.chance + own.chance
    if own.chance > twin.largest_part:
        _copy(beam, end, at)
    twin.chance = total
    return end


@inline
def _twin(limits: Limits, beam: Beam, end: int, key: int) -> int:
    """Return the candidate that has this key, which is the one at `end` if no other has."""
    mask, own = len(beam.slots) - 1, beam.hypotheses[end]
    own.key, own.slot = key, key & mask
    at = beam.slots[own.slot]
    while at >= limits.width and at < end and beam.hypotheses[at].slot == own.slot:
        if beam.hypotheses[at].key == key:
            return int(at)
        own.slot = (own.slot + 1) & mask
        at = beam.slots[own.slot]
    beam.slots[own.slot] = end
    return end


@inline
def _emit(beam: Beam, own: Hypothesis) -> int:
    """Return the node that a hypothesis would have if its label ended before this frame."""
    if own.label == BLANK:
        return int(own.node)
    tally = beam.tally[0]
    node = beam.nodes[tally.nodes]
    node.parent, node.rival, node.label = own.node, NO_NODE, own.label
    node.start, node.end, node.peak = own.start, tally.frames, own.peak
    tally.nodes += 1
    return int(tally.nodes - 1)


@inline
def _copy(beam: Beam, source: int, target: int) -> Hypothesis:
    beam.hypotheses[target] = beam.hypotheses[source]
    for column in range(beam.states.shape[1]):
        beam.states[target, column] = beam.states[source, column]
    return beam.hypotheses[target]


@inline
def _gain(source: Hypothesis, own: Hypothesis) -> float:
    return math.exp(max(min(own.bonus - source.bonus, _LARGEST_GAIN), -_LARGEST_GAIN))
