"""Read gzip and zstd files, and refuse any that expands out of all proportion."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, BinaryIO, cast

from lmapps.support.errors import InputError, optional_module

MAX_RATIO, _SMALL = 200, 1 << 19  # a smaller file may expand as far as one of this size
ZSTD_SUFFIXES = (".zst", ".zstd")
_ZSTD_STEP = 1 << 11  # the library unpacks all that it is given, which may grow 30,000 times


def is_compressed(name: str) -> bool:
    return name.lower().endswith((".gz", *ZSTD_SUFFIXES))


def check_expansion(name: str, packed: int, unpacked: int, remedy: str) -> None:
    if unpacked > MAX_RATIO * max(packed, _SMALL):
        problem = f"this expands over {MAX_RATIO} times, as real data does not"
        raise InputError(f"{name}: {problem}; if it is meant to, {remedy}")


def unpacked_blocks(
    file: BinaryIO, name: str, blocks_of: Callable[[BinaryIO], Iterator[bytes]]
) -> Iterator[bytes]:
    kind = "zstd" if name.lower().endswith(ZSTD_SUFFIXES) else "gzip"

    def blocks() -> Iterator[bytes]:
        size = 0
        stream = gzip.GzipFile(fileobj=file) if kind == "gzip" else Joined(_unzstd(file, name))
        for data in blocks_of(cast(BinaryIO, stream)):
            size += len(data)
            if file.seekable():
                check_expansion(name, file.tell(), size, "unzip it first")
            yield data

    try:
        if file.seekable():  # look ahead, so that a bomb is refused before any work is done
            any(file.tell() > _SMALL for _ in blocks())
            file.seek(0)
        yield from blocks()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name}: not a whole {kind} file ({error})") from error


class Joined(io.BufferedIOBase):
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


def _unzstd(file: BinaryIO, name: str) -> Iterator[bytes]:
    """The library's own reader takes a file that was cut short for a whole one."""
    library = optional_module("zstandard", name)
    frames, frame = library.ZstdDecompressor(max_window_size=1 << 31), cast(Any, None)
    while data := file.read(_ZSTD_STEP):
        while data:
            frame = frame or frames.decompressobj()
            try:
                yield frame.decompress(data)
            except library.ZstdError as error:
                raise EOFError(error) from error
            data, frame = (frame.unused_data, None) if frame.eof else (b"", frame)
    if frame:
        raise EOFError("it ends too soon")
