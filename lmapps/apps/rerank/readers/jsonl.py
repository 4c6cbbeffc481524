"""lmapps' own format: {"id", "hypotheses": [{"text", "score"}], "reference"} on each line."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from lmapps.apps.rerank.lists import NBest, ReadOptions, checked_scores
from lmapps.apps.rerank.readers.shared import is_json_with, without
from lmapps.support.errors import InputError
from lmapps.text.files import TextFile, plain_words


class _Hypothesis(msgspec.Struct, gc=False):
    text: str
    score: float | None = None


class _Record(msgspec.Struct, gc=False):
    hypotheses: list[_Hypothesis]
    id: Any = msgspec.UNSET
    reference: str | None = None
    scored_by: Any = None


def recognises(path: Path, head: str) -> bool:
    return is_json_with(head, "hypotheses")


def read(file: TextFile, options: ReadOptions) -> Iterator[NBest]:
    records = file.records(dict if options.needs_fields else _Record)
    for number, (line, record) in enumerate(records, 1):
        try:
            yield _with_fields(record, number) if options.needs_fields else _list(record, number)
        except msgspec.ValidationError as error:
            raise file.error(line, plain_words(error)) from error
        except InputError as error:
            raise file.error(line, str(error)) from error


def _list(record: _Record, number: int) -> NBest:
    name = str(number) if record.id is msgspec.UNSET else record.id
    texts = [each.text for each in record.hypotheses]
    scores = checked_scores([each.score for each in record.hypotheses])
    outline = record.scored_by if isinstance(record.scored_by, str) else None
    # This skips the constructor, which would take a tenth of the reading.
    return tuple.__new__(NBest, (name, texts, scores, record.reference, None, (), outline, 0, ""))


def _with_fields(record: dict[str, Any], number: int) -> NBest:
    return _list(msgspec.convert(record, _Record, strict=False), number)._replace(
        fields=without(record, "id", "hypotheses"),
        hypothesis_fields=[without(each, "text", "score") for each in record["hypotheses"]],
    )
