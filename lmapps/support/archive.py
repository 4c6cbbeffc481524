"""The format of every saved file: named arrays behind a JSON header, with no pickle.

    magic (8 bytes) | header length (8) | header checksum (8) | header | arrays, each aligned

The header gives the format version, the kind of thing saved, its settings, and each array's
type, shape and checksum. Plain arrays are memory-mapped; compressed ones are unpacked.
"""

import json
import lzma
import math
import mmap
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np
from xxhash import xxh3_64_intdigest as checksum

from lmapps.support import inputs
from lmapps.support.arrays import Array, read_only
from lmapps.support.errors import InputError
from lmapps.support.memory import release
from lmapps.support.output import PathLike, atomic_write
from lmapps.support.threads import parallel_map, slices

MAGIC = b"\x89lmapps\n"
VERSION = 1
_PREFIX = struct.Struct("<8sQQ")
_ALIGNMENT = 64
_CHECKSUM_BLOCK = 1 << 24  # blocks let threads share the work
_LONGEST_HEADER = _MOST_UNPACKED = 1 << 28  # bytes; only our own small files are compressed

# What reading a file's header, settings and arrays may raise if they are not what was saved.
_SIGNS_OF_DAMAGE = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    ArithmeticError,
    RecursionError,
    msgspec.ValidationError,
    lzma.LZMAError,
    struct.error,
)


_Count = Annotated[int, msgspec.Meta(ge=0)]


class _Entry(msgspec.Struct):
    name: str
    type: Annotated[str, msgspec.Meta(pattern=r"^[<|][biuf][1248]\Z")]
    shape: list[_Count]
    bytes: _Count

    def unpacked_size(self) -> int:
        return math.prod(self.shape) * np.dtype(self.type).itemsize


class _Versioned(msgspec.Struct):
    """All that the header of a later format is sure to have."""

    version: int


class Header(_Versioned):
    kind: str
    settings: dict[str, Any]
    compressed: bool
    arrays: list[_Entry]
    checksum: int


class Origin(NamedTuple):
    """The file that something was opened from, by which another process can open the same."""

    path: str
    checksum: int

    @classmethod
    def of(cls, path: PathLike, header: Header) -> Origin:
        return cls(str(Path(path).resolve()), checksum(repr(header).encode()))

    def is_intact(self) -> bool:
        with suppress(OSError, InputError):
            return Origin.of(self.path, read_header(self.path)[0]) == self
        return False

    def open(self, kind: str) -> Archive:
        if self.is_intact() and (archive := Archive.open(self.path, kind)).origin == self:
            return archive
        raise InputError(
            f"{self.path}: a pickled {kind} refers to this file, which is missing or has changed;"
            " put the same file at that path"
        )


@dataclass(frozen=True)
class Archive:
    kind: str
    settings: dict[str, Any]
    arrays: Mapping[str, Array]
    origin: Origin | None = None

    def save(self, path: PathLike, compress: bool = False) -> None:
        payloads = [_payload(array, compress) for array in self.arrays.values()]
        entries = [
            _Entry(name, array.dtype.str, list(array.shape), len(payload))
            for (name, array), payload in zip(self.arrays.items(), payloads, strict=True)
        ]
        total = _checksum(payloads, _checksum_and_release)
        fields = Header(VERSION, self.kind, self.settings, compress, entries, total)
        # Unlike msgspec, json keeps infinite numbers and the odd bytes of a file's name.
        header = json.dumps(fields, default=msgspec.structs.asdict).encode()
        with atomic_write(path) as file:
            written = file.write(_PREFIX.pack(MAGIC, len(header), checksum(header)) + header)
            for payload in payloads:
                written += file.write(bytes(-written % _ALIGNMENT))
                for block in _blocks([payload]):
                    written += file.write(block)
                    release(block)

    def settings_as[Settings](self, kind: type[Settings]) -> Settings:
        """Return the settings as a `msgspec.Struct`, or raise what `checking` expects."""
        return msgspec.convert(self.settings, kind, strict=False)

    def numbered(self, number: int) -> dict[str, Array]:
        """Return the arrays that `numbered_arrays` gave this number."""
        named = ((name.partition("/"), array) for name, array in self.arrays.items())
        return {name: array for (owner, _, name), array in named if owner == str(number)}

    @classmethod
    def open(cls, path: PathLike, kind: str) -> Archive:
        """Open a file that holds a `kind`, after checking every byte of it."""
        header, at = read_header(path)
        if header.kind != kind:
            raise InputError(f"{path}: expected a saved {kind}, but this is a {header.kind}")
        with Path(path).open("rb") as file:
            contents = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        with checking(path):
            payloads = []
            for entry in header.arrays:
                start = at + -at % _ALIGNMENT
                if any(contents[at:start]):
                    raise ValueError("padding")
                at = start + entry.bytes
                payloads.append(contents[start:at])
            if at != len(contents) or _checksum(payloads) != header.checksum:
                raise ValueError("checksum")
            if header.compressed and sum(map(_Entry.unpacked_size, header.arrays)) > _MOST_UNPACKED:
                raise ValueError("size")
            arrays = {
                entry.name: _array(entry, payload, header.compressed)
                for entry, payload in zip(header.arrays, payloads, strict=True)
            }
            inputs.note(path)
            return cls(kind, header.settings, arrays, Origin.of(path, header))


def numbered_arrays(parts: Iterable[Mapping[str, Array]]) -> dict[str, Array]:
    """Name several parts' arrays so that they can share an archive."""
    return {f"{n}/{name}": array for n, part in enumerate(parts) for name, array in part.items()}


@contextmanager
def checking(path: PathLike) -> Iterator[None]:
    """Report anything that is amiss with a file's contents as damage to it."""
    try:
        yield
    except _SIGNS_OF_DAMAGE as error:
        problem = "the file is damaged or cut short; restore it or make it again"
        raise InputError(f"{path}: {problem}") from error


def read_header(path: PathLike) -> tuple[Header, int]:
    """Return the header of a saved file, and where it ends."""
    with Path(path).open("rb") as file:
        prefix = file.read(_PREFIX.size)
        if not prefix.startswith(MAGIC):
            raise InputError(f"{path}: not a file saved by lmapps")
        with checking(path):
            _, length, expected = _PREFIX.unpack(prefix)
            text = file.read(min(length, _LONGEST_HEADER, Path(path).stat().st_size))
            if checksum(text) != expected:
                raise ValueError("checksum")
            fields = json.loads(text)
            if (version := msgspec.convert(fields, _Versioned).version) <= VERSION:
                return msgspec.convert(fields, Header), _PREFIX.size + length
    raise InputError(f"{path}: saved in format {version}; upgrade lmapps to read it")


def _blocks(payloads: list[memoryview]) -> list[memoryview]:
    return [data[part] for data in payloads for part in slices(0, len(data), _CHECKSUM_BLOCK)]


def _checksum(payloads: list[memoryview], of_block: Callable[[memoryview], int] = checksum) -> int:
    return checksum(np.array(list(parallel_map(of_block, _blocks(payloads))), "<u8").tobytes())


def _checksum_and_release(block: memoryview) -> int:
    """A model that was trained on disk may be larger than memory."""
    result = checksum(block)
    release(block)
    return result


def _payload(array: Array, compress: bool) -> memoryview:
    data = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
    if not compress:
        return data.data
    # All first bytes, then all second bytes: like bytes compress far better together.
    return memoryview(lzma.compress(data.reshape(-1, array.itemsize).T.tobytes()))


def _array(entry: _Entry, payload: memoryview, compressed: bool) -> Array:
    item = np.dtype(entry.type)
    if not compressed:
        return np.frombuffer(payload, item).reshape(entry.shape)
    data = lzma.LZMADecompressor(memlimit=_MOST_UNPACKED).decompress(payload, entry.unpacked_size())
    planes = np.frombuffer(data, np.uint8).reshape(item.itemsize, -1)
    array: Array = planes.T.copy().view(item).reshape(entry.shape)
    return read_only(array)
