"""Read texts and labels from JSON Lines, CSV, TSV, plain lines, or a folder for each class."""

import csv
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from lmapps.support.errors import InputError
from lmapps.text.files import MAX_LINE_LENGTH, TextFile
from lmapps.text.sources import files_below

USUAL_NAMES = {
    "text": (
        "text",
        "sentence",
        "message",
        "body",
        "content",
        "review",
        "comment",
        "question",
        "document",
        "tweet",
    ),
    "label": ("label", "class", "category", "target", "intent", "sentiment", "topic", "language"),
}
_TITLE_ROWS = 20  # how far down a header is looked for


class Columns(NamedTuple):
    """The names that the user gave, if any."""

    text: str | None
    label: str | None
    needs_label: bool


class Example(NamedTuple):
    text: str
    label: Any
    fields: list[tuple[str, Any]]
    """Everything in its record, by name."""


def examples(file: TextFile, columns: Columns) -> Iterator[Example]:
    path = Path(file.path)
    if path.is_dir():
        return _from_folders(path, columns)
    suffix, head = Path(path.name.lower().removesuffix(".gz")).suffix, file.head()
    if suffix == ".json":
        return _from_json(file, file.json_values(), columns)
    if suffix in (".jsonl", ".ndjson") or file.begins_with_a_record():
        return _from_json(file, file.records(), columns)
    is_table = suffix in (".csv", ".tsv") or columns.needs_label or columns.text
    if is_table or (suffix != ".txt" and _header_in(head.splitlines(True)[:1], columns, ",;\t", 2)):
        return _from_table(file, columns) if head.strip() else iter(())
    return (Example(line, None, [("text", line)]) for line in file.lines())


def check_distinct(file: TextFile, labels: Iterable[str]) -> None:
    """Refuse labels that look like one class spelled in two ways."""
    spellings: dict[str, str] = {}
    for label in dict.fromkeys(labels):
        other = spellings.setdefault(
            unicodedata.normalize("NFKC", label).casefold().rstrip("."), label
        )
        if other != label:
            raise InputError(
                f"{file.name}: are {other!r} and {label!r} one class? Spell them alike"
            )


def _from_folders(folder: Path, columns: Columns) -> Iterator[Example]:
    for path in files_below(folder):
        label, *rest = path.relative_to(folder).parts
        if rest or not columns.needs_label:  # a file beside the classes' folders has no class
            text = "".join(TextFile(path).line_blocks()).removesuffix("\n")
            yield Example(text, unicodedata.normalize("NFC", label), [("path", str(path))])


def _place(names: Sequence[str], role: str, given: str | None) -> int | None:
    """Find a column by the name given or else by a usual one, if only one has it."""
    plain = [name.strip().casefold() for name in names]
    for wanted in ((given.strip().casefold(),),) if given else ((role,), USUAL_NAMES[role]):
        if places := [place for place, name in enumerate(plain) if name in wanted]:
            return places[0] if len(places) == 1 else None
    return None


def _places(names: Sequence[str], columns: Columns) -> tuple[int, int | None]:
    text, label = _place(names, "text", columns.text), _place(names, "label", columns.label)
    if text is None or (label is None and columns.needs_label):
        role = "text" if text is None else "label"
        shown = ", ".join(repr(name[:30]) for name in names[:12])
        raise InputError(
            f"cannot tell which of {shown} is the {role}; name it with --{role}-column"
        )
    return text, label


def _example(
    file: TextFile,
    line: int,
    fields: list[tuple[str, Any]],
    places: tuple[int, int | None],
    columns: Columns,
) -> Example:
    text, label = (None if place is None else fields[place][1] for place in places)
    label = unicodedata.normalize("NFC", label.strip()) if isinstance(label, str) else label
    if not isinstance(text, str):
        raise file.error(line, "the text is missing, or is not a string")
    if columns.needs_label and (label == "" or not isinstance(label, str | int | float)):
        raise file.error(line, "the label is missing, or is not a string or a number")
    return Example(text, label, fields)


def _from_json(
    file: TextFile, records: Iterator[tuple[int, Any]], columns: Columns
) -> Iterator[Example]:
    known: dict[tuple[str, ...], tuple[int, int | None]] = {}
    for line, record in records:
        if not isinstance(record, dict):
            raise file.error(line, "expected a JSON object")
        if (names := tuple(record)) not in known:
            try:
                known = {names: _places(names, columns)}
            except InputError as error:
                raise file.error(line, str(error)) from error
        yield _example(file, line, list(record.items()), known[names], columns)


def _header_in(
    lines: list[str], columns: Columns, delimiters: str, fewest: int = 1
) -> tuple[int, str] | None:
    """Return the first line, and the delimiter, that names the columns."""
    for number, line in enumerate(lines):
        for delimiter in sorted(delimiters, key=line.count, reverse=True)[:1]:
            with suppress(InputError, csv.Error):
                names = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                if len(names) >= fewest and _places(names, columns):
                    return number, delimiter
    return None


def _from_table(file: TextFile, columns: Columns) -> Iterator[Example]:
    csv.field_size_limit(MAX_LINE_LENGTH)
    lines = (line + "\n" for line in file.lines())
    top = list(islice(lines, _TITLE_ROWS))
    delimiters = "\t,;|" if ".tsv" in file.path.lower() else ",;\t|"
    skipped, delimiter = _header_in(top, columns, delimiters) or (
        0,
        max(delimiters, key=top[0].count),
    )
    rows = csv.reader(
        chain(top[skipped:], lines),
        delimiter=delimiter,
        skipinitialspace=delimiter != "\t",
        strict=True,
    )
    line = skipped + 1
    try:
        names = next(rows)
        with file.blamed():
            places = _places(names, columns)
        while True:
            line = skipped + rows.line_num + 1
            if (row := next(rows, None)) is None:
                return
            if "".join(row[len(names) :]).strip():
                raise file.error(
                    line,
                    f"this row has {len(row)} cells, not {len(names)}; quote the text",
                )
            if "".join(row).strip():
                yield _example(
                    file,
                    line,
                    list(zip(names, row + [""] * len(names), strict=False)),
                    places,
                    columns,
                )
    except csv.Error as error:
        raise file.error(
            line, f"the quotation marks from this row on do not pair up ({error})"
        ) from error
