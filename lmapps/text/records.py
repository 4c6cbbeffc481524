"""Corpora of JSON records, in which one field holds the text."""

import re
from collections.abc import Iterator
from typing import Any

from lmapps.text.files import TextFile

TEXT_FIELD = "text"
JSON_NAME = re.compile(r"\.(?:jsonl?|ndjson|jsonlines)(?:\.gz|\.zstd?)?\Z", re.IGNORECASE)
_FIRST_KEY = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
_FIELDS_SHOWN = 8


def holds_records(file: TextFile, text_field: str) -> bool:
    """Go by the file's name or its start. With no field, any file is plain text."""
    return bool(text_field and (JSON_NAME.search(file.path) or _FIRST_KEY.match(file.head())))


def text_records(file: TextFile, text_field: str) -> Iterator[dict[str, Any]]:
    """Yield the records, each known to have a string in `text_field`."""
    for line, record in file.json_values():
        if problem := why_no_text(record, text_field):
            raise file.error(line, problem)
        yield record


def why_no_text(record: object, text_field: str) -> str | None:
    if not isinstance(record, dict):
        return f'expected a JSON object, such as {{"{text_field}": "..."}}'
    if text_field not in record:
        fields = ", ".join(map(repr, list(record)[:_FIELDS_SHOWN])) or "nothing"
        return f"this record has no {text_field!r}, but {fields}; name the text with --text-field"
    if not isinstance(record[text_field], str):
        return f"{text_field!r} is not a string in this record"
    return None
