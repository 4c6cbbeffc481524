"""JSON Lines. A score is spliced into the line's own bytes, so all else stays as it was written."""

import json
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import msgspec
import numpy as np

from lmapps.apps.filter.formats.batch import Fields, Pending
from lmapps.apps.filter.formats.splicing import spliced
from lmapps.support.arrays import Flags, Floats
from lmapps.support.errors import InputError, optional_module
from lmapps.text.files import TextFile, why_unreadable
from lmapps.text.records import why_no_text

LONGEST_RECORD = 1 << 26  # bytes


def batches(file: TextFile, fields: Fields) -> Iterator[Pending]:
    for block in file.utf8_line_blocks(LONGEST_RECORD, is_checked=False):
        yield partial(JsonBatch, block, fields)


@cache
def _decoder(text_field: str) -> Any:
    record = msgspec.defstruct("Record", [("text", str)], rename={"text": text_field}, gc=False)
    return msgspec.json.Decoder(record)


class JsonBatch:
    def __init__(self, block: bytes, fields: Fields) -> None:
        self._block, self._fields = block, fields
        lines = block.split(b"\n")[:-1]
        self.length, self.problems = len(lines), list[tuple[int, str]]()
        try:
            if not block.isascii():
                block.decode()  # msgspec does not check the fields that it skips
            self.texts = [record.text for record in map(_decoder(fields.text).decode, lines)]
        except ValueError, RecursionError:
            self._read_one_by_one(lines)

    def _read_one_by_one(self, lines: list[bytes]) -> None:
        self.texts, sound = [], []
        for place, line in enumerate(lines):
            try:
                if line.strip():
                    self.texts.append(_text_of(line, self._fields.text))
                    sound.append(line)
            except InputError as error:
                self.problems.append((place, str(error)))
        self._block = b"\n".join([*sound, b""])

    def as_lines(self, scores: Floats, chosen: Flags) -> memoryview:
        key = msgspec.json.encode(self._fields.score)
        numbers = msgspec.json.encode(scores[chosen].tolist())
        return np.asarray(spliced(self._block, chosen, key, key in self._block, numbers)).data

    def as_table(self) -> Any:
        arrow = optional_module("pyarrow", "Parquet")
        records = arrow.array(map(json.loads, self._block.split(b"\n")[:-1]))
        return arrow.Table.from_struct_array(records) if len(records) else arrow.table({})


def _text_of(line: bytes, field: str) -> str:
    """Python's own json is slower, but it takes what it writes: NaN, and half a surrogate pair."""
    try:
        record = json.loads(line.decode(), parse_int=float)
    except UnicodeDecodeError as error:
        stray = f"byte 0x{line[error.start]:02x} is not valid utf-8"
        raise InputError(f"{stray}; mend it, or name another --encoding") from error
    except (ValueError, RecursionError) as error:
        cause = why_unreadable(error).removesuffix(" at")
        raise InputError(f"not valid JSON ({cause}); give one object a line") from error
    if problem := why_no_text(record, field):
        raise InputError(problem)
    return str(record[field])
