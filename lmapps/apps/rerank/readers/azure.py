"""Azure's detailed results. Confidences run from 0 to 1, unsorted; the first is its choice."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lmapps.apps.rerank.lists import NBest, ReadOptions, as_score, checked_list
from lmapps.apps.rerank.readers.shared import from_json, is_json_with
from lmapps.text.files import TextFile

_LOWEST_CONFIDENCE = 1e-6


def recognises(path: Path, head: str) -> bool:
    return is_json_with(head, "NBest") or is_json_with(head, "RecognitionStatus")


def read(file: TextFile, options: ReadOptions) -> Iterator[NBest]:
    return from_json(file, file.json_values(), _convert, '{"NBest": [{"Confidence", "Display"}]}')


def _convert(result: dict[str, Any], number: str) -> list[NBest]:
    found = result.get("NBest", []) if "RecognitionStatus" in result else result["NBest"]
    texts = [each["Display"] if "Display" in each else each["Lexical"] for each in found]
    scores = [math.log(max(as_score(each["Confidence"]), _LOWEST_CONFIDENCE)) for each in found]
    scores[:1] = [max(scores)] if scores else []  # its choice must not start behind
    return [checked_list(result.get("Id", number), texts, scores)]
