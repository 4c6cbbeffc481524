"""Vosk's results, one after another. Its `confidence` is a log score."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from lmapps.apps.rerank.lists import NBest, ReadOptions, checked_scores
from lmapps.apps.rerank.readers.shared import from_json, is_json_with, without
from lmapps.text.files import TextFile


class _Alternative(msgspec.Struct):
    text: str
    confidence: float | None = None


def recognises(path: Path, head: str) -> bool:
    return any(is_json_with(head, key, "text") for key in ("alternatives", "partial", "result"))


def read(file: TextFile, options: ReadOptions) -> Iterator[NBest]:
    return from_json(file, _convert, '{"alternatives": [{"text", "confidence"}]}')


def _convert(result: dict[str, Any], number: str) -> Iterator[NBest]:
    if "partial" not in result:
        alternatives = result["alternatives"] if "text" not in result else [result]
        found = msgspec.convert(alternatives, list[_Alternative], strict=False)
        scores = checked_scores([each.confidence for each in found])
        fields = without(result, "alternatives") if "text" not in result else None
        details = [without(each, "text") for each in alternatives]
        yield NBest(number, [each.text.strip() for each in found], scores, None, fields, details)
