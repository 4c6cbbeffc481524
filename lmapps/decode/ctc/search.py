"""One utterance's search, which takes frames as they come."""

import math
from collections.abc import Iterator

import numpy as np

from lmapps.decode.ctc.beam import HYPOTHESIS, TALLY, Beam, Limits, conclude, read_frames
from lmapps.decode.ctc.frames import BLANK, NOT_A_NUMBER
from lmapps.decode.ctc.history import NO_NODE, NODE, Path, best_first, compact
from lmapps.decode.ctc.language import Language
from lmapps.decode.word_trie import ROOT
from lmapps.lm.model import NgramModel
from lmapps.lm.store.lookup import NO_ROW
from lmapps.support.arrays import Floats
from lmapps.support.errors import InputError
from lmapps.text.vocabulary import START

FIRST_NODES = 1 << 13
_EMPTY_TEXT = np.zeros((), HYPOTHESIS)
_EMPTY_TEXT[["chance", "row", "hot_word"]] = 1, ROOT, ROOT
_EMPTY_TEXT[["hot_phrase", "node", "label"]] = NO_ROW, NO_NODE, BLANK


class Search:
    def __init__(self, language: Language, model: NgramModel, limits: Limits) -> None:
        self.language, self.limits = language, limits
        self._model = model  # `language` has only the addresses of its arrays
        room = limits.width * (limits.labels + 1) + 1
        self.beam = Beam(
            np.empty(room, HYPOTHESIS),
            np.empty((room, model.order - 1), np.int32),
            np.zeros(2 << room.bit_length(), np.int32),
            np.empty(FIRST_NODES + 2 * limits.width, NODE),
            np.array([(0.0, 1, 0, 0, True)], TALLY),
        )
        self.beam.hypotheses[0], self.beam.states[0] = _EMPTY_TEXT, NO_ROW
        self.beam.states[0, :1] = START

    def read(self, frames: Floats) -> None:
        """`frames` is a C-ordered float32 matrix with a column for each label."""
        while (done := read_frames(self.language, self.limits, self.beam, frames)) < len(frames):
            if done == NOT_A_NUMBER:
                frame = self.beam.tally["frames"][0]
                raise InputError(f"frame {frame:,} has NaN or infinity; did the model overflow?")
            frames = frames[done:]
            self._make_room()

    def paths(self, is_end: bool) -> Iterator[Path]:
        """Yield the readings so far, best first. They are good until more frames are read."""
        width, tally = self.limits.width, self.beam.tally[0]
        if tally["nodes"] + width > len(self.beam.nodes):
            self._make_room()
        count = conclude(self.language, self.limits, self.beam, is_end)
        scale, ends = float(tally["log_scale"]), self.beam.hypotheses[width : width + count]
        columns = zip(*(ends[name].tolist() for name in ("chance", "bonus", "node")), strict=True)
        scored = [(scale + math.log(p), bonus, node) for p, bonus, node in columns if p]
        return best_first(self.beam.nodes, scored)

    def _make_room(self) -> None:
        nodes, tally = self.beam.nodes, self.beam.tally[0]
        tally["nodes"] = used = compact(
            nodes, tally["nodes"], self.beam.hypotheses[: tally["size"]]
        )
        if (wanted := 2 * used + 4 * self.limits.width) > len(nodes):
            self.beam = self.beam._replace(nodes=np.empty(wanted * 3 // 2, NODE))
            self.beam.nodes[:used] = nodes[:used]
