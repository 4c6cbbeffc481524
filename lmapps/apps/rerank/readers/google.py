"""Google's results. Only the first alternative has a confidence, so the order is used."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lmapps.apps.rerank.lists import NBest, ReadOptions, checked_list
from lmapps.apps.rerank.readers.shared import from_json, is_json_with
from lmapps.text.files import TextFile


def recognises(path: Path, head: str) -> bool:
    return is_json_with(head, "transcript") or is_json_with(head, "totalBilledTime")


def read(file: TextFile, options: ReadOptions) -> Iterator[NBest]:
    return from_json(file, file.json_values(), _convert, '{"results": [{"alternatives": [...]}]}')


def _convert(response: dict[str, Any], number: str) -> Iterator[NBest]:
    if "alternative" in response:  # as the SpeechRecognition package returns it
        groups = [response["alternative"]]
    elif "results" in response or "totalBilledTime" in response:
        groups = [result.get("alternatives", []) for result in response.get("results", [])] or [[]]
    else:
        raise KeyError
    for part, alternatives in enumerate(groups, 1):
        texts = [each.get("transcript", "").strip() for each in alternatives]
        yield checked_list(f"{number}.{part}" if len(groups) > 1 else number, texts, ())
