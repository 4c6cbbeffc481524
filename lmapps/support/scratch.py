"""Arrays that move to temporary files when they would not fit in memory."""

import mmap
import sys
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO, Any, Protocol

import numpy as np
from numpy.typing import DTypeLike

from lmapps.support.arrays import Array, read_only
from lmapps.support.output import PathLike
from lmapps.support.threads import parallel_each, slices

_ITEMS_AT_A_TIME = 1 << 16
_LIVE_ARRAYS = 12  # training never has more long arrays than this at once


class Sliceable(Protocol):
    """An array or a `Column`. It may be on disk, so it is touched only by an index or a slice."""

    @property
    def dtype(self) -> np.dtype[Any]: ...

    def __len__(self) -> int: ...

    def __getitem__(self, items: slice | int, /) -> Any: ...

    def __setitem__(self, items: slice, values: Array, /) -> None: ...


class Column:
    """An array in a file that has no name, so that nothing is left however the process ends."""

    def __init__(self, dtype: DTypeLike, folder: PathLike | None, spool: int = 1) -> None:
        """The first `spool` bytes are held in memory."""
        self.dtype, self._length = np.dtype(dtype), 0
        self._folder, self._lock = str(folder) if folder else None, threading.Lock()
        self._file = tempfile.SpooledTemporaryFile(spool, dir=self._folder)  # noqa: SIM115
        weakref.finalize(self, _discard, self._file)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, items: slice | int) -> Any:
        if not isinstance(items, slice):
            return self[items : items + 1][0]
        start, stop, _ = items.indices(self._length)
        values = np.empty(max(stop - start, 0), self.dtype)
        with self._at(start):
            self._file.readinto(values.data)
        return values

    def __setitem__(self, items: slice, values: Array) -> None:
        self._write(items.start, values)

    def append(self, values: Array) -> slice:
        """Add to the end, and return where that was."""
        start = self._length
        self._write(start, values)
        self._length += values.size
        return slice(start, self._length)

    def lengthen(self, length: int) -> None:
        """Add zeros."""
        with self._at(0):
            self._file.truncate(length * self.dtype.itemsize)
        self._length = length

    def mapped(self) -> Array:
        with self._at(0):
            whole = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)
        return np.frombuffer(whole, self.dtype)

    def _write(self, start: int, values: Array) -> None:
        data = np.ascontiguousarray(values, self.dtype).reshape(-1).view(np.uint8)
        with self._at(start):
            self._file.write(data.data)
            self._file.flush()

    @contextmanager
    def _at(self, item: int) -> Iterator[None]:
        try:
            with self._lock:
                self._file.seek(int(item) * self.dtype.itemsize)
                yield
        except OSError as error:
            problem = (
                f"{error.strerror} while writing temporary files; make room, or set --temp-dir"
            )
            raise OSError(error.errno, problem, self._folder or tempfile.gettempdir()) from error


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # a full disk has been reported already
        file.close()


def finished(values: Sliceable) -> Array:
    """Return a read-only array. One on disk is mapped, not loaded."""
    return values.mapped() if isinstance(values, Column) else read_only(np.asarray(values))


def pieces(items: slice) -> Iterator[slice]:
    return slices(items.start, items.stop, _ITEMS_AT_A_TIME)


@dataclass(frozen=True)
class Workspace:
    """Makes long arrays, and looks things up in them, within a budget of bytes."""

    memory: int = sys.maxsize
    folder: PathLike | None = None

    def holds(self, size: int) -> bool:
        """Whether an array of this many bytes may be in memory."""
        return size <= self.memory // _LIVE_ARRAYS

    def array(self, length: int, dtype: DTypeLike, fill: float = 0) -> Sliceable:
        if self.holds(length * np.dtype(dtype).itemsize):
            return np.full(length, fill, dtype) if fill else np.zeros(length, dtype)
        column = Column(dtype, self.folder)
        column.lengthen(length)
        for items in pieces(slice(0, length if fill else 0)):
            column[items] = np.full(items.stop - items.start, fill, dtype)
        return column

    def column(self, dtype: DTypeLike, fellows: int = 1) -> Column:
        """Return an empty column, which shares one array's allowance with its fellows."""
        return Column(dtype, self.folder, max(self.memory // _LIVE_ARRAYS // fellows, 1))

    def joined(self, parts: Iterable[Array], dtype: DTypeLike) -> Sliceable:
        """Concatenate. The parts are read one at a time."""
        held: list[Array] = [np.zeros(0, dtype)]
        parts, size = iter(parts), 0
        for part in parts:
            held.append(part)
            if not self.holds((size := size + len(part)) * held[0].itemsize):
                column = Column(dtype, self.folder)
                while held:
                    column.append(held.pop(0))
                for later in parts:
                    column.append(later)
                return column
        return np.concatenate(held, dtype=dtype, casting="unsafe")

    def window(self, item_size: int) -> int:
        """Return how many items of a column may be loaded for random access."""
        return max(self.memory // 2 // item_size, 1)

    def gathered(
        self, source: Sliceable, span: slice, places: Sliceable, items: slice
    ) -> Callable[[slice], Array]:
        """Return a reader of `source[places[part]]`. `places[items]` all point into `span`."""
        if isinstance(source, np.ndarray):
            return lambda part: source.take(places[part])
        windows = list(slices(span.start, span.stop, self.window(source.dtype.itemsize)))
        if len(windows) == 1:
            loaded: Array = source[span]
            return lambda part: loaded.take(places[part] - span.start)
        found = Column(source.dtype, self.folder)
        found.lengthen(items.stop)

        def fill_from(window: slice) -> None:
            loaded = source[window]

            def fill(part: slice) -> None:
                at = places[part] - window.start
                found[part] = np.where(at >= 0, loaded.take(at, mode="clip"), found[part])

            parallel_each(fill, pieces(items))

        for window in windows:  # in ascending order, so that a place's own window writes last
            fill_from(window)
        return found.__getitem__

    def tally(
        self,
        totals: Sliceable,
        span: slice,
        places: Sliceable,
        items: slice,
        amounts: Sliceable | None = None,
    ) -> None:
        """Set `totals[span]` to how many of `places[items]` point at each, or to their amounts."""
        size = self.window(2 * totals.dtype.itemsize)  # two may run at once
        for window in slices(span.start, span.stop, size):
            length = window.stop - window.start
            sums = np.zeros(length + 2, totals.dtype)  # the ends take what is outside the window
            for part in pieces(items):
                at = (places[part] - (window.start - 1)).clip(0, length + 1)
                np.add.at(sums, at, sums.dtype.type(1) if amounts is None else amounts[part])
            totals[window] = sums[1:-1]
            del sums
