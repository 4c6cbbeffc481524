"""N-best lists, as every reader gives them."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from lmapps.support.errors import InputError

Fields = Mapping[str, Any]


class NBest(NamedTuple):
    """One utterance's hypotheses, with the recogniser's own choice first."""

    id: Any
    texts: Sequence[str]
    scores: Sequence[float] | None = None
    """Natural logarithms; higher is better. Without them, the order is all that is known."""
    reference: str | None = None
    fields: Fields | None = None
    """Whatever else the input says of the utterance, such as its speaker."""
    hypothesis_fields: Sequence[Fields] = ()
    """The same for each hypothesis, such as its word times."""
    scored_by: str | None = None
    """The `outline` of an n-gram model that the scores already include."""
    proposed: int = 0
    """How many hypotheses, at the end, are not the recogniser's."""
    preceding: str = ""
    """The recogniser's choice in the list before, which a transformer reads first."""


@dataclass(frozen=True)
class ReadOptions:
    acoustic_scale: float = 0.1
    beam_size: int | None = None
    needs_fields: bool = False
    """Whether to keep the other fields of JSON Lines, which takes longer."""


def as_score(value: object) -> float:
    """Return a finite number, which may be written as a string."""
    try:
        if not isinstance(value, bool) and math.isfinite(score := float(value)):  # type: ignore[arg-type]
            return score
    except TypeError, ValueError, OverflowError:
        pass
    raise InputError(f"the score {str(value)[:40]!r} is not a number")


def checked_list(
    name: Any,
    texts: Sequence[Any],
    scores: Sequence[Any],
    fields: Fields | None = None,
    hypothesis_fields: Sequence[Fields] = (),
) -> NBest:
    """Build a list from untrusted values."""
    if not all(isinstance(text, str) for text in texts):
        raise InputError("a hypothesis's text is not a string")
    numbers = checked_scores([s if s is None else as_score(s) for s in scores])
    return NBest(name, texts, numbers, None, fields, hypothesis_fields)


def checked_scores(scores: list[Any]) -> list[float] | None:
    """Return a list's scores, which are floats or None, if it has them."""
    try:
        if scores:
            return scores if math.isfinite(sum(scores)) else list(map(as_score, scores))
    except TypeError:  # quicker than looking for a None
        pass
    if any(score is not None for score in scores):
        raise InputError("only some hypotheses have a score; give every one a score, or none")
    return None


def with_preceding(lists: Iterable[NBest]) -> Iterator[NBest]:
    preceding = ""
    for each in lists:
        yield each._replace(preceding=preceding)
        preceding = each.texts[0] if each.texts else ""


def batches(lists: Iterable[NBest], hypotheses: int = 2000) -> Iterator[list[NBest]]:
    """Group lists into batches of about this many hypotheses."""
    batch, size = [], 0
    for each in lists:
        batch.append(each)
        size += len(each.texts) + 1
        if size >= hypotheses:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
