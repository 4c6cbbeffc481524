"""Azure's simple, detailed, batch and fast results.

Confidences run from 0 to 1, unsorted; the first hypothesis is the service's choice.
"""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lmapps.apps.rerank.lists import NBest, ReadOptions, as_score, checked_list
from lmapps.apps.rerank.readers.shared import from_json, is_json_with, numbered, without
from lmapps.support.errors import InputError
from lmapps.text.files import TextFile

_LOWEST_CONFIDENCE = 1e-6
_MARKS = ("NBest", "nBest", "RecognitionStatus", "combinedRecognizedPhrases", "combinedPhrases")
_PHRASES = ("recognizedPhrases", "RecognizedPhrases", "phrases")
_JOINED_PHRASES = ("combinedRecognizedPhrases", "CombinedRecognizedPhrases", "combinedPhrases")
_FAILURES = ("Error", "Failure", "BadRequest", "Forbidden", "TooManyRequests")


def recognises(path: Path, head: str) -> bool:
    return any(is_json_with(head, key) for key in _MARKS)


def read(file: TextFile, options: ReadOptions) -> Iterator[NBest]:
    shape = 'Azure\'s "NBest", "DisplayText" or "recognizedPhrases"'
    return from_json(file, _convert, shape)


def _convert(result: dict[str, Any], number: str) -> Iterator[NBest]:
    if key := next((key for key in _PHRASES if key in result), None):
        response = without(result, key, *_JOINED_PHRASES)
        for name, phrase in numbered(number, result[key]):
            yield _phrase(phrase | {"response": response}, name)
    elif not _is_progress(result):
        yield _phrase(result, result.get("Id", number))


def _is_progress(message: dict[str, Any]) -> bool:
    """Whether this is a stream's interim guess or its closing message."""
    status = message.get("RecognitionStatus")
    return status == "EndOfDictation" or (status is None and {"Text", "Offset"} <= message.keys())


def _phrase(phrase: dict[str, Any], name: str) -> NBest:
    status = _value(phrase, "recognitionStatus")
    if status in _FAILURES:
        raise InputError(f"Azure's status for {name} is {status}; recognise it again")
    fields = without(phrase, "NBest", "nBest")
    if found := _value(phrase, "nBest"):
        texts = [_value(each, "display", "displayText", "lexical") for each in found]
        return checked_list(name, texts, _scores(found), fields, found)
    if (text := _value(phrase, "displayText", "text")) is not None:
        return checked_list(name, [text], (), fields)
    if found is None and status is None:
        raise KeyError
    return NBest(name, [], fields=fields)


def _scores(found: list[dict[str, Any]]) -> list[float]:
    confidences = [_value(each, "confidence") for each in found]
    if None in confidences:
        return []
    scores = [math.log(max(as_score(each), _LOWEST_CONFIDENCE)) for each in confidences]
    return [max(scores), *scores[1:]]  # its choice must not start behind


def _value(record: dict[str, Any], *keys: str) -> Any:
    """Return the first of these fields. Only some of Azure's services capitalise them."""
    spellings = (each for key in keys for each in (key, key[0].upper() + key[1:]))
    return next((record[key] for key in spellings if record.get(key) is not None), None)
