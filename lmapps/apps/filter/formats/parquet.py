"""Parquet, through pyarrow."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import numpy as np

from lmapps.apps.filter.formats.batch import Batch, Fields, Pending
from lmapps.support.arrays import Flags, Floats
from lmapps.support.errors import InputError, optional_module
from lmapps.support.unpacking import check_expansion
from lmapps.text.files import BLOCK_SIZE
from lmapps.text.records import why_no_text

_ROW_GROUP_SIZE = 1 << 25  # bytes
_ROWS_READ = 256  # few, since rows may be long; they are gathered into larger batches
_MOST_READ = 1 << 27  # bytes, if every row were as long as it could be
_encode_lines = msgspec.json.Encoder(enc_hook=str, decimal_format="number").encode_lines


def _arrow(part: str = "") -> Any:
    return optional_module(f"pyarrow{part}", "Parquet")


@contextmanager
def blamed(name: str, problem: str) -> Iterator[None]:
    try:
        yield
    except (_arrow().ArrowException, OverflowError, ValueError, OSError) as error:
        if isinstance(error, InputError) or getattr(error, "errno", None):
            raise
        raise InputError(f"{name}: {problem} ({' '.join(str(error).split())[:200]})") from error


@contextmanager
def _opened(path: str) -> Iterator[Any]:
    # Given a name, pyarrow would take some for addresses on the network.
    with Path(path).open("rb") as file, blamed(path, "not a whole Parquet file"):
        yield _arrow(".parquet").ParquetFile(file, buffer_size=BLOCK_SIZE, pre_buffer=False)


def schema_of(path: str) -> Any:
    with _opened(path) as file:
        return file.schema_arrow


def batches(path: str, fields: Fields) -> Iterator[Pending]:
    with _opened(path) as file:
        if problem := why_no_text(dict.fromkeys(file.schema_arrow.names, ""), fields.text):
            raise InputError(f"{path}: {problem.replace('this record', 'this file')}")
        check = partial(
            check_expansion, path, Path(path).stat().st_size, remedy="write it as JSON Lines"
        )
        indices = range(file.num_row_groups)
        # A rough check comes first, since listing the columns unpacks a page of each.
        check(sum(file.metadata.row_group(index).total_byte_size for index in indices))
        groups = [_columns_of(file, index) for index in indices]
        check(sum(max(each.total_uncompressed_size, each.num_values) for each in chain(*groups)))
        parts = (
            part
            for group, columns in enumerate(groups)  # read together, they would all stay in memory
            for part in file.iter_batches(_rows_to_read(columns), [group], use_threads=False)
        )
        text_size = 0
        for table in map(_arrow().Table.from_batches, _gathered(parts)):
            # A value that many rows share is stored once, so only reading shows what it comes to.
            check(text_size := text_size + table.column(fields.text).nbytes)
            yield partial(TableBatch, table, fields, path)


def _columns_of(file: Any, index: int) -> list[Any]:
    # On damaged metadata, `column` aborts the process, whereas reading a row raises an error.
    next(file.iter_batches(1, [index], use_threads=False), None)
    group = file.metadata.row_group(index)
    return list(map(group.column, range(group.num_columns)))


def _rows_to_read(columns: list[Any]) -> int:
    """A row may hold all of a column's dictionary, and so may every other row."""
    longest = sum(
        (each.data_page_offset - each.dictionary_page_offset)
        * each.total_uncompressed_size
        // max(each.total_compressed_size, 1)
        for each in columns
        if each.has_dictionary_page and each.dictionary_page_offset
    )
    return max(min(_MOST_READ // max(longest, 1), _ROWS_READ), 1)


def _gathered(parts: Iterable[Any]) -> Iterator[list[Any]]:
    waiting, size = [], 0
    for part in parts:
        waiting.append(part)
        if (size := size + part.get_total_buffer_size()) >= BLOCK_SIZE:
            yield waiting
            waiting, size = [], 0
    if waiting:
        yield waiting


class TableBatch:
    def __init__(self, table: Any, fields: Fields, path: str) -> None:
        with blamed(path, "its text cannot be read"):
            values = table.column(fields.text).to_pylist()
        self.texts = [value for value in values if isinstance(value, str)]
        self.length, self.problems = len(values), list[tuple[int, str]]()
        self._table, self._fields, self._path = table, fields, path
        if len(self.texts) < len(values):
            problems = [why_no_text({fields.text: value}, fields.text) for value in values]
            self.problems = [(row, problem) for row, problem in enumerate(problems) if problem]
            self._table = table.filter([not problem for problem in problems])

    def as_lines(self, scores: Floats, chosen: Flags) -> bytes:
        with blamed(self._path, "JSON cannot hold one of its values; write Parquet"):
            rows = self._table.filter(chosen).to_pylist()
        for row, score in zip(rows, scores[chosen].tolist(), strict=True):
            row[self._fields.score] = score
        return _encode_lines(rows)

    def as_table(self) -> Any:
        return self._table


def output_schema(schemas: Iterable[Any], fields: Fields) -> Any:
    """Return a schema that holds the columns of all these, and the score."""
    arrow = _arrow()
    score, whole = arrow.field(fields.score, arrow.float64()), None
    for schema in schemas:
        if fields.score in schema.names:
            schema = schema.set(schema.get_field_index(fields.score), score)
        whole = arrow.unify_schemas([whole or schema, schema], promote_options="permissive")
    whole = whole or arrow.schema([(fields.text, arrow.string())])
    return whole if fields.score in whole.names else whole.append(score)


def as_rows(schema: Any, fields: Fields, batch: Batch, scores: Floats, chosen: Flags) -> Any:
    """Return the chosen records as a table of this schema."""
    arrow, table = _arrow(), batch.as_table()
    columns = dict(zip(table.column_names, table.columns, strict=True))
    columns[fields.score] = arrow.array(scores, mask=np.isnan(scores))
    arrays = [columns.get(each.name, arrow.nulls(len(scores), each.type)) for each in schema]
    table = arrow.Table.from_arrays(arrays, schema=schema)
    return table if chosen.all() else table.filter(chosen)


@contextmanager
def writing(file: BinaryIO, schema: Any) -> Iterator[Callable[[Any], None]]:
    """Yield a function that adds a table to the file."""
    waiting, size = list[Any](), 0

    def flush() -> None:
        if waiting:
            writer.write_table(_arrow().concat_tables(waiting))
            waiting.clear()

    def add(table: Any) -> None:
        nonlocal size
        waiting.extend([table] if len(table) else [])
        if (size := size + table.get_total_buffer_size()) >= _ROW_GROUP_SIZE:
            flush()
            size = 0

    with _arrow(".parquet").ParquetWriter(file, schema) as writer:
        yield add
        flush()
