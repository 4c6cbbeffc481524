"""lmapps' own format: {"id", "hypotheses": [{"text", "score"}], "reference"} on each line."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lmapps.apps.rerank.lists import NBest, ReadOptions, checked_list
from lmapps.apps.rerank.readers.shared import from_json, is_json_with
from lmapps.text.files import TextFile


def recognises(path: Path, head: str) -> bool:
    return is_json_with(head, "hypotheses") or (
        path.suffix == ".jsonl"
        and not is_json_with(head, "alternatives")
        and not is_json_with(head, "NBest")
    )


def read(file: TextFile, options: ReadOptions) -> Iterator[NBest]:
    return from_json(
        file, file.records(), _convert, '{"hypotheses": [{"text": ..., "score": ...}]}'
    )


def _convert(record: dict[str, Any], number: str) -> list[NBest]:
    hypotheses = record["hypotheses"]
    if not isinstance(hypotheses, list):
        raise TypeError
    texts, scores = (
        [each["text"] for each in hypotheses],
        [each.get("score") for each in hypotheses],
    )
    return [checked_list(record.get("id", number), texts, scores, record.get("reference"))]
