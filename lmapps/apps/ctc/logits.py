"""Take logits from arrays, tensors and .npy files, a block of frames at a time."""

import gzip
import sys
import tokenize
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any, BinaryIO, cast

import numpy as np
from numpy.lib import format as npy

from lmapps.support.arrays import Array, Floats
from lmapps.support.errors import InputError
from lmapps.support.threads import slices
from lmapps.text.files import STANDARD_INPUT

Logits = Any
"""(frames, labels): an array, a tensor or nested lists."""

BLOCK_SIZE = 1 << 20  # numbers


def as_matrix(logits: Logits, labels: int) -> Array:
    if hasattr(logits, "detach"):  # a tensor, perhaps on a GPU, or of a type that NumPy lacks
        logits = logits.detach().cpu()
        logits = (logits if logits.element_size() > 2 else logits.float()).numpy()
    try:
        array = np.asarray(logits)
    except ValueError as error:
        raise InputError(
            "the frames differ in length; for several utterances use decode_batch"
        ) from error
    return array.reshape(checked_shape(array.shape, array.dtype, labels))


def checked_shape(shape: tuple[int, ...], kind: np.dtype[Any], labels: int) -> tuple[int, int]:
    """Return the number of frames and of columns. The labels may leave out the blank."""
    if kind.kind not in "fiu":
        raise InputError(f"logits are real numbers, not {kind.name}")
    if len(shape) == 3 and 1 in shape[:2]:  # a batch of one, first or second
        shape = shape[0] * shape[1], shape[2]
    if shape[:1] == (0,) and len(shape) <= 2:
        return 0, labels
    if len(shape) != 2:
        advice = "; decode a batch with decode_batch, or save a file for each" * (len(shape) == 3)
        raise InputError(f"logits have the shape (frames, labels), not {shape}{advice}")
    frames, width = shape
    if width - labels not in (0, 1):
        if frames - labels in (0, 1):
            raise InputError(f"these logits look transposed: {shape} should be (frames, labels)")
        raise InputError(f"the logits have a width of {width:,}, but there are {labels:,} labels")
    return frames, width


def blocks_of(matrix: Array) -> Iterator[Floats]:
    """Yield frames in the one form that the kernel is compiled for."""
    for rows in slices(0, len(matrix), BLOCK_SIZE // matrix.shape[1] + 1):
        with np.errstate(over="ignore"):
            block = np.ascontiguousarray(matrix[rows], np.float32)
        block.flags.writeable = False
        yield block


def read_blocks(path: Path, labels: int) -> Iterator[Array]:
    """Yield a file's frames. Only its header and plain numbers are read: nothing is unpickled."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    is_input = str(path) == STANDARD_INPUT
    with nullcontext(sys.stdin.buffer) if is_input else opener(path, "rb") as file:
        try:
            yield from _blocks_in(cast(BinaryIO, file), labels)
        except InputError:
            raise
        except (ValueError, EOFError, gzip.BadGzipFile, zlib.error, tokenize.TokenError) as error:
            raise InputError("not a whole .npy file; write it with numpy.save") from error


def _blocks_in(file: BinaryIO, labels: int) -> Iterator[Array]:
    is_first_version = npy.read_magic(file) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, is_by_column, kind = read_header(file)
    if kind.hasobject:
        raise InputError("this holds pickled objects, which are never loaded; save plain numbers")
    frames, width = checked_shape(shape, kind, labels)
    if is_by_column:
        yield np.frombuffer(file.read(), kind).reshape(width, frames).T
        return
    for rows in slices(0, frames, BLOCK_SIZE // width + 1):
        count = rows.stop - rows.start
        yield np.frombuffer(file.read(count * width * kind.itemsize), kind).reshape(count, width)
