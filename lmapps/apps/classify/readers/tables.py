"""Read examples from CSV and TSV, without taking data for a header or a header for data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from lmapps.apps.classify.readers.columns import Columns, Example, Places, place, plain, tidy
from lmapps.apps.classify.readers.rows import TAB, Row, cells_of, rows
from lmapps.text.files import BYTE_ORDER_MARK, TextFile

_DELIMITERS = ",;\t|"
_TITLE_ROWS = 20  # how far down a header is looked for
_SAMPLE_ROWS = 200  # how many rows show whether it is one
_LONGEST_NAME = 20


@dataclass(frozen=True)
class Header:
    titles: list[str]
    """The lines above it."""
    delimiter: str
    names: list[str]
    places: Places

    @property
    def line(self) -> int:
        return len(self.titles) + 1

    def label_in(self, cells: Sequence[str]) -> str:
        at = self.places.label
        return "" if at is None or at >= len(cells) else tidy(cells[at])

    def is_repeated_by(self, cells: Sequence[str]) -> bool:
        """Files joined end to end keep their headers. With one column, nothing can tell."""
        return len(self.names) > 1 and all(
            at < len(cells) and plain(cells[at]) == plain(name)
            for at, name in enumerate(self.names)
        )


def looks_like_table(lines: list[str], columns: Columns) -> bool:
    """Whether the first line names a text column, and most of the next have as many cells."""
    header = _header_in(lines[:1], columns, _DELIMITERS)
    if header is None or len(header.names) == 1:
        return False
    below = [line for line in lines[1:_SAMPLE_ROWS] if line.strip()]
    is_quoted = any(line.startswith('"') or f'{header.delimiter}"' in line for line in below)
    return is_quoted or 2 * sum(header.delimiter in line for line in below) >= len(below)


def table_examples(file: TextFile, columns: Columns, is_tsv: bool) -> Iterator[Example]:
    lines = (line.removeprefix(BYTE_ORDER_MARK) for line in file.lines())
    top = list(islice(lines, _TITLE_ROWS))
    delimiters = TAB + _DELIMITERS if is_tsv else _DELIMITERS
    if (header := _header_in(top, columns, delimiters)) is None:
        number, line = next((each for each in enumerate(top, 1) if each[1].strip()), (1, ""))
        complaint = columns.complaint(cells_of(line, max(delimiters, key=line.count)))
        raise file.error(number, f"{complaint}, or add a header row")
    lines_below = chain(top[header.line :], lines)
    body = (
        row
        for row in rows(file, lines_below, header.line + 1, header.delimiter, len(header.names))
        if not _is_blank(row, header) and not header.is_repeated_by(row.cells)
    )
    sample = list(islice(body, _SAMPLE_ROWS))
    _check_titles(file, header, sample)
    if not columns.needs_label and not columns.text:
        _check_header_is_not_data(file, header, sample)

    labels, long_rows = set(), []
    for row in chain(sample, body):
        _check_row(file, header, row, columns)
        cells = row.cells + [""] * len(header.names)
        yield header.places.example(file, row.number, list(zip(header.names, cells, strict=False)))
        if columns.needs_label:
            labels.add(header.label_in(cells))
            long_rows += [row] * (len(row.lines) > 1)
    for row in long_rows:
        _check_no_rows_inside(file, header, row, labels)


def _header_in(lines: list[str], columns: Columns, delimiters: str) -> Header | None:
    """Find the first line that names the columns."""
    for number, line in enumerate(lines):
        for rank, delimiter in enumerate(sorted(delimiters, key=line.count, reverse=True)):
            names = cells_of(line, delimiter)
            if (rank == 0 or delimiter in line) and (places := columns.find(names)):
                return Header(lines[:number], delimiter, names, places)
    return None


def _is_blank(row: Row, header: Header) -> bool:
    is_empty_text = len(header.names) == 1 and row.lines == ['""']
    return not is_empty_text and not "".join(row.cells).strip()


def _check_titles(file: TextFile, header: Header, sample: list[Row]) -> None:
    """Refuse to skip a line above the header that may be data."""
    labels = {header.label_in(row.cells) for row in sample} - {""}
    blank = header.delimiter + " "
    is_set_apart = bool(header.titles) and not header.titles[-1].strip(blank)
    for number, line in enumerate(header.titles, 1):
        cells = cells_of(line, header.delimiter)
        filled = [at for at, cell in enumerate(cells) if cell.strip()]
        is_like_a_row = (
            len(cells) == len(header.names)
            and len(filled) >= min(len(cells), 2)
            and all(at in filled for at in header.places if at is not None)
            and not line.startswith(("#", "sep="))
        )
        if header.label_in(cells) in labels or (is_like_a_row and not is_set_apart):
            raise file.error(
                number,
                f"this looks like data, but line {header.line} looks like the header;"
                " put a header row first",
            )


def _check_header_is_not_data(file: TextFile, header: Header, sample: list[Row]) -> None:
    """One usual name proves little: "question" or "review" may be the first row's label."""
    at = header.places.text
    if len(header.names) == 1 or place(header.names, "label") is not None:
        return
    column = [plain(row.cells[at]) for row in sample if at < len(row.cells)]
    if any(map(_is_prose, column)):
        return
    if plain(header.names[at]) in column or any(map(_is_prose, header.names)):
        raise file.error(
            header.line,
            f"is this row a header, or is {header.names[at]!r} its label?"
            " Add a header row, or name the column with --text-column",
        )


def _is_prose(cell: str) -> bool:
    return " " in cell.strip() or len(cell.encode()) > _LONGEST_NAME


def _check_row(file: TextFile, header: Header, row: Row, columns: Columns) -> None:
    cells, width = row.cells, len(header.names)
    if "".join(cells[width:]).strip() or len(cells) <= header.places.text:
        problem = f"this row has {len(cells)} cell{'s' * (len(cells) > 1)}, not {width}"
        raise file.error(row.number, f"{problem}; quote the text")
    if len(cells[header.places.text]) > _LONGEST_NAME:
        return
    is_reordered = len(cells) == width > 1 and {*map(plain, cells)} == {*map(plain, header.names)}
    is_renamed = columns.needs_label and not columns.text and columns.find(cells)
    if is_reordered or is_renamed:
        raise file.error(
            row.number, f"this looks like another header, unlike that on line {header.line}"
        )


def _check_no_rows_inside(file: TextFile, header: Header, row: Row, labels: set[str]) -> None:
    """Two stray quotation marks can pair up, and make one text of all the rows between them."""
    assert header.places.label is not None
    at = header.places.label
    at -= len(header.names) * (at > header.places.text)  # from the end: a text may hold delimiters
    lines = [line.split(header.delimiter) for line in row.lines if line.strip()]
    labelled = sum(len(cells) >= len(header.names) and tidy(cells[at]) in labels for cells in lines)
    if labelled > max(len(lines) / 2, 1):
        raise file.error(
            row.number,
            f"a quotation mark joins this row to line {row.number + len(row.lines) - 1}, but the"
            " lines look like rows; quote the text, and double the quotation marks in it",
        )
