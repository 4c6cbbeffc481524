"""Check the options that callers give."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Annotated, Any, get_args, get_origin

import numpy as np
from msgspec import Meta, ValidationError, convert

from lmapps.support.arrays import Floats
from lmapps.support.errors import InputError

Count = Annotated[int, Meta(ge=0, description="a whole number, 0 or more")]


def check_options(options: Any) -> None:
    """Check each field of a dataclass whose type has a `Meta`, which describes what is allowed."""
    for field in fields(options):
        if allowed := _description(field.type):
            value = getattr(options, field.name)
            try:
                convert(np.asarray(value).tolist(), field.type)  # NumPy's numbers will do too
            except (ValidationError, ValueError) as error:
                raise InputError(f"{field.name} must be {allowed}, not {value!r}") from error


def as_shares(weights: Sequence[float] | Floats, count: int, names: str) -> Floats:
    """Return `count` weights scaled to sum to one. `names` says in an error what they are."""
    values: Floats = np.asarray(weights, float)
    if values.shape != (count,) or not (values.min() >= 0 and 0 < values.sum() < np.inf):
        raise InputError(f"give {count} {names}, none below 0")
    return values / float(values.sum())


def _description(kind: object) -> str | None:
    if isinstance(kind, Meta):
        return kind.description
    inner = next(filter(None, map(_description, get_args(kind))), None)
    return f"a list, with each {inner}" if inner and get_origin(kind) is Sequence else inner
