"""What the reader of each format gives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from lmapps.support.arrays import Flags, Floats


@dataclass(frozen=True)
class Fields:
    """Where a record has its text, and where it gets its score."""

    text: str
    score: str


class Batch(Protocol):
    """Consecutive records. The bad ones are left out, and each has a line in `problems`."""

    texts: list[str]
    problems: list[tuple[int, str]]
    """The place in the batch, from 0, and what is wrong."""
    length: int
    """How many lines or rows it takes up, bad and blank ones included."""

    def as_lines(self, scores: Floats, chosen: Flags) -> bytes | memoryview:
        """Return the chosen records as JSON Lines, with their scores."""

    def as_table(self) -> Any:
        """Return the records as a table of Arrow."""


Pending = Callable[[], Batch]
"""A batch that has been read, and that any thread may parse."""
