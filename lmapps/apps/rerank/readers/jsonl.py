"""lmapps' own format: {"id", "hypotheses": [{"text", "score"}], "reference"} on each line."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from lmapps.apps.rerank.lists import NBest, ReadOptions, checked_scores
from lmapps.apps.rerank.readers.shared import is_json_with
from lmapps.support.errors import InputError
from lmapps.text.files import TextFile


class _Hypothesis(msgspec.Struct, gc=False):
    text: str
    score: float | None = None


class _Record(msgspec.Struct, gc=False):
    hypotheses: list[_Hypothesis]
    id: Any = msgspec.UNSET
    reference: str | None = None


def recognises(path: Path, head: str) -> bool:
    return is_json_with(head, "hypotheses") or (
        path.suffix == ".jsonl"
        and not is_json_with(head, "alternatives")
        and not is_json_with(head, "NBest")
    )


def read(file: TextFile, options: ReadOptions) -> Iterator[NBest]:
    for number, (line, record) in enumerate(file.records(_Record), 1):
        name = str(number) if record.id is msgspec.UNSET else record.id
        texts = [each.text for each in record.hypotheses]
        try:
            scores = checked_scores([each.score for each in record.hypotheses])
        except InputError as error:
            raise file.error(line, str(error)) from error
        yield NBest(name, texts, scores, record.reference)
