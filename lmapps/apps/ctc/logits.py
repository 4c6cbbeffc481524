"""Take logits from arrays, tensors and .npy files, a block of frames at a time."""

import io
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy

from lmapps.support.arrays import Array, Floats
from lmapps.support.errors import InputError
from lmapps.support.threads import slices
from lmapps.text.files import TextFile

Logits = Any
"""(frames, labels): an array, a tensor or nested lists."""

BLOCK_SIZE = 1 << 20  # numbers
# NumPy evaluates a header as Python, whose parser calls deep nesting a lack of memory.
_PARSING_ERRORS = SyntaxError, TokenError, TypeError, LookupError, RecursionError, MemoryError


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
    file = _Joined(TextFile(path).byte_blocks())
    try:
        yield from _blocks_in(file, labels)
    except InputError:
        raise
    except ValueError as error:
        raise InputError("not a whole .npy file; write it with numpy.save") from error
    if file.read(1):  # this also has a compressed file's checksum tested
        raise InputError("more follows the first array; save each utterance in a file of its own")


def _blocks_in(file: _Joined, labels: int) -> Iterator[Array]:
    shape, is_by_column, kind = _header_of(file)
    if kind.hasobject:
        raise InputError("this holds pickled objects, which are never loaded; save plain numbers")
    frames, width = checked_shape(shape, kind, labels)
    counts = (rows.stop - rows.start for rows in slices(0, frames, BLOCK_SIZE // width + 1))
    blocks = (
        np.frombuffer(file.read(count * width * kind.itemsize), kind).reshape(count, width)
        for count in counts
    )
    if not (is_by_column and frames):
        yield from blocks
        return
    with tempfile.TemporaryFile() as copy:  # no frame is whole until the last column has come
        copy.writelines(block.data for block in blocks)
        copy.flush()
        yield np.memmap(copy, kind, "r", shape=(frames, width), order="F")


def _header_of(file: _Joined) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    is_first_version = npy.read_magic(file) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    try:
        shape, is_by_column, kind = read_header(file)
    except _PARSING_ERRORS as error:
        raise ValueError from error
    if any(isinstance(size, bool) or size < 0 for size in shape):
        raise ValueError
    return shape, is_by_column, kind


class _Joined(io.BufferedIOBase):
    """Blocks of bytes as one file. Asking it for more than there is takes no memory."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks, self._ready = filter(None, blocks), bytearray()

    def read(self, size: int | None = -1) -> bytes:
        assert size is not None and size >= 0
        while len(self._ready) < size and (data := next(self._blocks, b"")):
            self._ready += data
        result = bytes(memoryview(self._ready)[:size])
        del self._ready[:size]
        return result
