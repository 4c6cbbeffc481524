"""A file of records to read or to write, in the format that its name gives."""

import sys
from collections.abc import Callable, Iterator, Sequence
from compression import zstd
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, BinaryIO, NamedTuple, cast

from lmapps.apps.filter.formats import jsonl, parquet
from lmapps.apps.filter.formats.batch import Batch, Fields, Pending
from lmapps.support.arrays import Flags, Floats
from lmapps.support.output import atomic_write, text_output
from lmapps.support.unpacking import ZSTD_SUFFIXES
from lmapps.text.files import TextFile
from lmapps.text.records import JSON_NAME

STANDARD_OUTPUT = "-"
_NO_ONE_SCHEMA = "these records do not fit one Parquet schema; write JSON Lines"


def is_parquet(name: str) -> bool:
    return name.lower().endswith((".parquet", ".pq"))


def names_records(name: str) -> bool:
    return is_parquet(name) or bool(JSON_NAME.search(name))


@dataclass(frozen=True)
class Source:
    path: str
    name: str
    """What messages call it."""
    below: str
    """Its path in an output folder."""
    encoding: str | None

    def batches(self, fields: Fields) -> Iterator[Pending]:
        if is_parquet(self.path):
            return parquet.batches(self.path, fields)
        file = TextFile(self.path, encoding=self.encoding)
        file.name = self.name
        return jsonl.batches(file, fields)

    def schemas(self, fields: Fields) -> Iterator[Any]:
        """JSON has to be read through for this."""
        if is_parquet(self.path):
            yield parquet.schema_of(self.path)
        else:
            yield from (parse().as_table().schema for parse in self.batches(fields))


class Sink(NamedTuple):
    encode: Callable[[Batch, Floats, Flags], Any]
    """Any thread may call this. `write` takes its results in order."""
    write: Callable[[Any], object]


@contextmanager
def sink(path: str, sources: Sequence[Source], fields: Fields) -> Iterator[Sink]:
    """Open an output for the records of these sources. A file is written whole or not at all."""
    with ExitStack() as stack:
        if is_parquet(path):
            stack.enter_context(parquet.blamed(path, _NO_ONE_SCHEMA))
            schemas = (schema for source in sources for schema in source.schemas(fields))
            schema = parquet.output_schema(schemas, fields)
            file = stack.enter_context(atomic_write(path))
            add = stack.enter_context(parquet.writing(file, schema))
            yield Sink(lambda *records: parquet.as_rows(schema, fields, *records), add)
            return
        is_standard = path == STANDARD_OUTPUT
        file = sys.stdout.buffer if is_standard else stack.enter_context(text_output(path))
        if path.lower().endswith(ZSTD_SUFFIXES):
            options = {int(zstd.CompressionParameter.checksum_flag): 1}
            file = cast(BinaryIO, stack.enter_context(zstd.ZstdFile(file, "w", options=options)))
        yield Sink(lambda batch, scores, chosen: batch.as_lines(scores, chosen), file.write)
