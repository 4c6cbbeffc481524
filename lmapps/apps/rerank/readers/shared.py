"""What several readers need."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from lmapps.apps.rerank.lists import Fields, NBest, as_score
from lmapps.support.errors import InputError
from lmapps.text.files import TextFile, plain_words


class Entry(NamedTuple):
    """A line that begins with a key."""

    file: TextFile
    line: int
    key: str
    value: str

    def error(self, message: str) -> InputError:
        return self.file.error(self.line, message)

    def score(self) -> float:
        try:
            return as_score(self.value)
        except InputError as error:
            raise self.error(str(error)) from error


def entries(file: TextFile) -> Iterator[Entry]:
    for number, line in enumerate(file.lines(), 1):
        if fields := line.split(None, 1):
            yield Entry(file, number, fields[0], "".join(fields[1:]).strip())


def side_by_side(*paths: Path) -> Iterator[list[Entry]]:
    """Read files that have the same keys in the same order."""
    streams = [entries(TextFile(path)) for path in paths]
    while any(row := [next(stream, None) for stream in streams]):
        first = next(filter(None, row))
        for path, entry in zip(paths, row, strict=True):
            if entry is None:
                raise first.error(f"{first.key} is missing from {path}")
            if entry.key != first.key:
                raise entry.error(
                    f"expected {first.key}, as in {first.file.name}, but found {entry.key}"
                )
        yield list(filter(None, row))


def from_json(
    file: TextFile, convert: Callable[[Any, str], Iterable[NBest]], shape: str
) -> Iterator[NBest]:
    """Convert each JSON value, which is given its number as a name, and say where a bad one is."""
    for number, (line, value) in enumerate(file.json_values(), 1):
        try:
            yield from convert(value, str(number))
        except InputError as error:
            raise file.error(line, str(error)) from error
        except msgspec.ValidationError as error:
            raise file.error(line, f"expected {shape} ({plain_words(error)})") from error
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            raise file.error(line, f"expected {shape}") from error


def is_json_with(head: str, *keys: str) -> bool:
    """Whether the text is JSON with these keys. The same words may also have been spoken."""
    return head.lstrip()[:1] in ("{", "[") and all(re.search(rf'"{key}"\s*:', head) for key in keys)


def numbered(number: str, parts: Sequence[Any]) -> Iterator[tuple[str, Any]]:
    """Name each part of the JSON value that has this number."""
    for at, part in enumerate(parts, 1):
        yield f"{number}.{at}" if len(parts) > 1 else number, part


def without(record: Fields, *keys: str) -> dict[str, Any]:
    return {key: value for key, value in record.items() if key not in keys}
