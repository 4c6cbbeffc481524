"""Rewrite a text's tokens, doing the slow work only once for each distinct one."""

from collections.abc import Callable

import numpy as np

from lmapps.support.arrays import Ints, offsets
from lmapps.support.instructions import prefetch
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
        self.rewritten: Ints = np.zeros(0, np.uint8)
        self.edges: Ints = offsets([])
        self.lines = 0

    @property
    def size(self) -> int:
        return int(self.edges[self.lines])

    def learn(self, rewrite: Rewrite) -> None:
        if new := self.types.spelled()[self.types_read :]:
            self.types_read += len(new)
            results = rewrite(str(new, "utf-8").split("\n")[:-1])
            lines = to_bytes(" \n".join([*results, ""]))
            self.rewritten = _with_room(self.rewritten, self.size + len(lines))
            self.edges = _with_room(self.edges, self.lines + lines.count(b"\n") + 1)
            self.lines = _append(lines, self.rewritten, self.edges, self.lines)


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
        if memory.size < _MOST_KEPT:
            self._idle.append(memory)
        return str(text.data, "utf-8")


def _with_room(array: Ints, length: int) -> Ints:
    """Grow by doubling, so that one new word does not cost a copy of all the others."""
    return array if length <= len(array) else np.pad(array, (0, length))


@kernel
def _append(lines: bytes, spelling: Ints, edges: Ints, count: int) -> int:
    """Put `lines` after the first `count`, and return how many there are now."""
    at = edges[count]
    for byte in lines:
        spelling[at] = byte
        at += 1
        if byte == _LINE_FEED:
            count += 1
            edges[count] = at
    return count


@kernel
def _spelled_out(ids: Ints, spelling: Ints, edges: Ints) -> Ints:
    size = 0
    for word in ids:
        prefetch(spelling, edges[max(word, 0)])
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
