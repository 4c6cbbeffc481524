"""The corrector reads a *view* of a text: a string of the same length that shows only its prose.

Markup is FILLER. Each piece of code is a number, whose spelling tells a language model nothing.
"""

import re
from collections.abc import Iterable

Span = tuple[int, int]

FILLER = "\ue000"
STAND_IN = "0"
ADDRESS = re.compile(r"://|www\.|\w@\w")
LONGEST_RUN = 200  # without a space; anything longer is data
_EDGES = "\"'“”‘’()[],.;:!?" + FILLER


def stand_in(length: int) -> str:
    return STAND_IN.ljust(length, FILLER)[: max(length, 0)]


def inside_punctuation(run: str, at: int = 0) -> Span:
    """Return where a run that begins at `at` lies, less the punctuation around it."""
    return at + len(run) - len(run.lstrip(_EDGES)), at + len(run.rstrip(_EDGES))


def as_code(view: str, spans: Iterable[Span]) -> str:
    return overwrite(view, ((start, end, stand_in(end - start)) for start, end in spans))


def overwrite(text: str, pieces: Iterable[tuple[int, int, str]]) -> str:
    """Replace stretches of `text`, which are given in order and do not overlap."""
    parts: list[str] = []
    at = 0
    for start, end, replacement in pieces:
        if start <= end:
            parts += text[at:start], replacement
            at = end
    return "".join([*parts, text[at:]])
