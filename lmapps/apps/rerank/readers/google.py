"""Google's responses, streams, operations and batches.

Only the first alternative has a confidence, so the order is used. Google leaves out empty and
false fields, and its Python client writes the names in snake case.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from lmapps.apps.rerank.lists import NBest, ReadOptions
from lmapps.apps.rerank.readers.shared import from_json, is_json_with, numbered, without
from lmapps.support.errors import InputError
from lmapps.text.files import TextFile

_FINAL = ("isFinal", "is_final")
_EVENT = ("speechEventType", "speech_event_type")
_BILLING = (
    "totalBilledTime",
    "total_billed_time",
    "totalBilledDuration",
    "total_billed_duration",
    "requestId",
    "request_id",
)
_MARKS = ("transcript", "resultEndTime", "resultEndOffset", *_EVENT, *_BILLING)


class _Alternative(msgspec.Struct):
    transcript: str = ""


def recognises(path: Path, head: str) -> bool:
    return any(is_json_with(head, key) for key in _MARKS) or (
        is_json_with(head, "@type") and "google.cloud.speech" in head
    )


def read(file: TextFile, options: ReadOptions) -> Iterator[NBest]:
    head = file.head()
    is_stream = any(is_json_with(head, key) for key in (*_FINAL, "stability"))
    convert = partial(_convert, is_stream=is_stream)
    return from_json(file, convert, '{"results": [{"alternatives": [...]}]}')


def _convert(response: dict[str, Any], number: str, is_stream: bool) -> Iterator[NBest]:
    response = _unwrapped(response)
    if "alternative" in response:  # as the SpeechRecognition package returns it
        yield _list(response, "alternative", number)
        return
    results = list(_results(response))
    if is_stream or any(response.get(key) for key in _EVENT):
        results = [each for each in results if any(each.get(key) for key in _FINAL)]
    else:
        results = results or [{}]  # silence keeps its line
    others = without(response, "results")
    for name, result in numbered(number, results):
        yield _list(result | ({"response": others} if others else {}), "alternatives", name)


def _unwrapped(document: dict[str, Any]) -> dict[str, Any]:
    """Return a long-running operation's response, or the document if it is not one."""
    _check_success(document)
    if "response" in document:
        return dict(document["response"])
    if "name" in document and "results" not in document:
        raise InputError("this operation has no response yet; fetch it again when it is done")
    return document


def _results(response: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if isinstance(results := response.get("results", []), dict):  # a batch, by audio file
        for uri, outcome in results.items():
            found = _inline_transcript(uri, outcome).get("results") or [{}]
            yield from (each | {"uri": uri} for each in found)
    elif "results" in response or response.keys() <= {"@type", "metadata", *_BILLING}:
        yield from results
    elif not any(key in response for key in _EVENT):
        raise KeyError


def _inline_transcript(uri: str, outcome: dict[str, Any]) -> Any:
    _check_success(outcome, f" for {uri}")
    for holder in (outcome.get("inlineResult"), outcome.get("inline_result"), outcome):
        if holder and "transcript" in holder:
            return holder["transcript"]
    stored = outcome.get("cloudStorageResult") or outcome.get("cloud_storage_result") or outcome
    raise InputError(f"the results for {uri} are in {stored['uri']}; download that and rerank it")


def _check_success(outcome: dict[str, Any], subject: str = "") -> None:
    error = outcome.get("error") or {}
    if problem := error.get("message") or error.get("code"):
        raise InputError(f"Google reported an error{subject}: {' '.join(str(problem).split())}")


def _list(result: dict[str, Any], key: str, name: str) -> NBest:
    alternatives = result.get(key, [])
    texts = [each.transcript.strip() for each in msgspec.convert(alternatives, list[_Alternative])]
    details = [without(each, "transcript") for each in alternatives]
    return NBest(name, texts, fields=without(result, key), hypothesis_fields=details)
