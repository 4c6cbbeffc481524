"""Read gzip and zstd files, and refuse any that expands out of all proportion."""

import gzip
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from typing import BinaryIO, cast

from lmapps.support.errors import InputError

MAX_RATIO, _SMALL = 200, 1 << 19  # a smaller file may expand as far as one of this size
ZSTD_SUFFIXES = (".zst", ".zstd")
_LONG_WINDOWS = {int(zstd.DecompressionParameter.window_log_max): 31}  # as `zstd --long=31` writes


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
        stream = (
            gzip.GzipFile(fileobj=file)
            if kind == "gzip"
            else zstd.ZstdFile(file, options=_LONG_WINDOWS)
        )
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
    except (gzip.BadGzipFile, EOFError, zlib.error, zstd.ZstdError) as error:
        raise InputError(f"{name}: not a whole {kind} file ({error})") from error
