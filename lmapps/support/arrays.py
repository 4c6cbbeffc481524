"""Names for array types, and small array idioms."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]


def read_only[AnyArray: Array](array: AnyArray) -> AnyArray:
    """Freeze `array`, so that one compiled kernel serves it and a memory-mapped one alike."""
    array.flags.writeable = False
    return array


def checked(array: Array, item_type: str) -> Array:
    """Return a loaded array as kernels need it, or raise ValueError if it is of another kind."""
    if array.dtype != item_type or array.ndim != 1:
        raise ValueError(f"not a list of {item_type}")
    return read_only(np.ascontiguousarray(array))


def checked_numbers(array: Array, *shape: int) -> Floats:
    """Return loaded floats in this shape, or raise ValueError if they are not all finite."""
    if array.dtype not in ("f4", "f8") or not np.isfinite(array).all():
        raise ValueError("not finite numbers")
    return array.reshape(shape)


def offsets(sizes: Any) -> NDArray[np.int64]:
    """Return where consecutive runs of these sizes start, and where the last one ends."""
    result = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=result[1:])
    return result


def run_starts(values: Array) -> Flags:
    """Flag each value that differs from the one before it."""
    flags = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=flags[1:])
    return flags


def distinct_rows(matrix: Array) -> tuple[Ints, Ints]:
    """Return one place of each distinct row of a matrix, and which of those each row is."""
    rows = matrix.view(f"V{matrix[0].nbytes}").ravel()  # far quicker than `unique` by an axis
    return np.unique(rows, return_index=True, return_inverse=True)[1:]


def recurrences(
    values: Ints, wanted: Ints, places: Ints, windows: Iterable[tuple[int, int]]
) -> Iterator[Ints]:
    """For each window, count each of `wanted` in `values[place - before : place + after]`."""
    # Sorted by value and then by place, the occurrences in a window are one run of keys.
    keys = np.sort((values.astype(np.int64) << 32) + np.arange(len(values)))
    centres = (wanted.astype(np.int64) << 32) + places
    sorting = centres.argsort()  # searches in ascending order stay in the cache
    centres = centres[sorting]
    edges = cache(lambda shift: keys.searchsorted(centres + shift))
    for before, after in windows:
        counts = np.empty(len(wanted), np.int64)
        counts[sorting] = edges(after) - edges(-before)
        yield counts


def ranges(starts: Ints, sizes: Ints) -> NDArray[np.int64]:
    """Concatenate `arange(start, start + size)` for each start and size."""
    ends = np.cumsum(sizes, dtype=np.int64)
    shifts: NDArray[np.int64] = np.repeat(starts - ends + sizes, sizes)
    return shifts + np.arange(len(shifts))


def log10(probabilities: Any) -> Floats:
    """Return log10, quietly giving -inf for zero."""
    with np.errstate(divide="ignore"):
        logs: Floats = np.log10(probabilities)
    return logs


def exp10(logs: Any) -> Floats:
    """Return 10 ** logs in double precision, by a faster route than `power`."""
    powers: Floats = np.exp(np.multiply(logs, np.log(10), dtype=np.float64))
    return powers


def rank_in_runs(values: Array) -> NDArray[np.int64]:
    """Number the members of each run of equal values from 0."""
    places = np.arange(len(values))
    ranks: NDArray[np.int64] = places - np.maximum.accumulate(places * run_starts(values))
    return ranks
