"""A receipt says from what a file's outputs were made, so that a later run need not redo them."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np
from xxhash import xxh3_128_hexdigest

from lmapps.apps.filter.summary import Summary
from lmapps.support.output import atomic_write

RECEIPTS = ".lmapps-filter"


def digest(*parts: object) -> str:
    return xxh3_128_hexdigest(ascii(parts).encode())


def stamp(path: str | Path) -> tuple[int, int]:
    """This changes whenever the file does."""
    status = Path(path).stat()
    return status.st_size, status.st_mtime_ns


class _Contents(msgspec.Struct):
    seal: str
    summary: Summary


_encode = msgspec.msgpack.Encoder(enc_hook=np.ndarray.tolist).encode
_decode = msgspec.msgpack.Decoder(_Contents, dec_hook=lambda _, rows: np.array(rows)).decode


@dataclass(frozen=True)
class Receipt:
    path: Path
    cause: str
    """A digest of the input, the model and the settings."""
    outputs: Sequence[str]

    def summary(self) -> Summary | None:
        """Return what the earlier run did, if its outputs are still the right ones."""
        with suppress(OSError, ValueError, RecursionError):
            contents = _decode(self.path.read_bytes())
            if contents.seal == self._seal(contents.summary):
                return replace(contents.summary, resumed=1)
        return None

    def issue(self, summary: Summary) -> None:
        """Record that the outputs have been made."""
        for output in self.outputs:  # after a power cut, no receipt may outlive its output
            with Path(output).open("ab") as file:
                os.fsync(file.fileno())
        with atomic_write(self.path) as receipt:
            receipt.write(_encode(_Contents(self._seal(summary), summary)))

    def _seal(self, summary: Summary) -> str:
        return digest(self.cause, _encode(summary), *map(stamp, self.outputs))
