"""Rewrite a text's tokens, doing the slow work only once for each distinct one."""

from collections.abc import Callable

import numpy as np

from lmapps.support.arrays import Ints, offsets
from lmapps.support.kernels import kernel
from lmapps.text.vocabulary import Vocabulary, to_bytes
from lmapps.text.word_index import LINE_END

Rewrite = Callable[[list[str]], list[str]]

_MOST_KEPT = 1 << 24  # bytes of rewritten tokens
_LINE_FEED = ord("\n")


class _Memory:
    """The types met so far, and what each becomes: a line of `rewritten`."""

    def __init__(self) -> None:
        self.types, self.types_read = Vocabulary(), 0
        self.rewritten, self.edges = bytearray(), offsets([])

    def learn(self, rewrite: Rewrite) -> None:
        if new := self.types.spelled()[self.types_read :]:
            self.types_read += len(new)
            lines = to_bytes(" \n".join([*rewrite(str(new, "utf-8").split("\n")[:-1]), ""]))
            ends = np.flatnonzero(np.frombuffer(lines, np.uint8) == _LINE_FEED) + 1
            self.edges = np.append(self.edges, len(self.rewritten) + ends)
            self.rewritten += lines


class ByType:
    """Takes lines, and returns them with each run between spaces rewritten."""

    def __init__(self, rewrite: Rewrite) -> None:
        self._rewrite, self._idle = rewrite, list[_Memory]()

    def __call__(self, lines: str) -> str:
        try:  # a memory is out of the list while in use, so no other thread has it
            memory = self._idle.pop()
        except IndexError:
            memory = _Memory()
        ids = memory.types.add(to_bytes(lines))
        memory.learn(self._rewrite)
        text = _spelled_out(ids, memory.rewritten, memory.edges)
        if len(memory.rewritten) < _MOST_KEPT:
            self._idle.append(memory)
        return str(text.data, "utf-8")


@kernel
def _spelled_out(ids: Ints, spelling: bytearray, edges: Ints) -> Ints:
    size = 0
    for word in ids:
        size += 1 if word == LINE_END else edges[word + 1] - edges[word]
    text, at = np.empty(size, np.uint8), 0
    for word in ids:
        if word == LINE_END:
            text[at] = _LINE_FEED
            at += 1
        else:
            for place in range(edges[word], edges[word + 1] - 1):
                text[at] = spelling[place]
                at += 1
    return text[:at]
