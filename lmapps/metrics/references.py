"""Pair utterances, such as n-best lists, with a file of what was really said."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple, Protocol, Self

from lmapps.support.errors import InputError
from lmapps.text.files import TextFile

_TRN_LINE = re.compile(r"(.*)\(\s*([^\s()]+)\s*\)\s*")
_TRN_ALTERNATION = re.compile(r"\{[^{}/]*/")
_SENTENCE_MARKER = re.compile(r"</?s>")
_FIRST_FIELD = re.compile(r'\s*"?([^\s,;|"]*)')


class _Utterance(Protocol):
    @property
    def id(self) -> Any: ...

    def _replace(self, *, reference: str) -> Self: ...


class _Reference(NamedTuple):
    line: int
    id: str | None
    text: str


def with_references[Item: _Utterance](
    utterances: Iterable[Item], file: TextFile, tell: Callable[[str], None] | None = None
) -> Iterator[Item]:
    """The file has `id text` lines, NIST's `text (id)`, JSON, or a plain line for each utterance.

    `tell` hears of references that went unused.
    """
    utterances = iter(utterances)
    if (first := next(utterances, None)) is None:
        return
    utterances, references = chain([first], utterances), _read(file, str(first.id))
    if all(each.id is None for each in references):
        yield from _in_order(utterances, references, file)
        return
    by_id = _by_id(references, file)
    unused = dict.fromkeys(by_id)
    for each in utterances:
        if (name := str(each.id)) not in by_id:
            raise InputError(
                f"{file.name}: no reference for the id {name};"
                f" the ids here are like {references[0].id}"
            )
        unused.pop(name, None)
        yield each._replace(reference=by_id[name].text)
    if unused and tell:
        tell(
            f"{file.name}: {len(unused):,} of {len(by_id):,} references match nothing and are not"
            f" counted, such as {next(iter(unused))}"
        )


def _by_id(references: Iterable[_Reference], file: TextFile) -> dict[str, _Reference]:
    by_id: dict[str, _Reference] = {}
    for each in references:
        if each.id is None:
            raise file.error(each.line, "this reference has no id; give every one an id, or none")
        earlier = by_id.setdefault(each.id, each)
        if earlier.text.split() != each.text.split():
            raise file.error(
                each.line, f"{each.id} already has another reference, on line {earlier.line}"
            )
    return by_id


def _in_order[Item: _Utterance](
    utterances: Iterable[Item], references: Sequence[_Reference], file: TextFile
) -> Iterator[Item]:
    remaining = iter(references)
    for each in utterances:
        if (reference := next(remaining, None)) is None:
            raise InputError(f"{file.name}: no reference for the id {each.id}")
        name, opening = str(each.id), _FIRST_FIELD.findall(reference.text)[0]
        if opening == name and not name.isdecimal():  # it would be counted as a missed word
            raise file.error(
                reference.line,
                f"this begins with the id {name}; begin every line with an id and a space",
            )
        yield each._replace(reference=reference.text)
    if extra := next((each for each in remaining if each.text.strip()), None):
        raise file.error(
            extra.line, "more references than utterances, and no ids that match theirs"
        )


def _read(file: TextFile, first_id: str) -> list[_Reference]:
    if file.begins_with_a_record() or re.match(r'\s*\[\s*"', file.head()):
        return list(_from_json(file))
    lines = [_Reference(number, None, line) for number, line in enumerate(file.lines(), 1)]
    filled = [each for each in lines if each.text.strip() and not each.text.startswith(";;")]
    if _is_trn(filled, first_id, file):
        return [_from_trn(each, file) for each in filled]
    keyed = [_Reference(each.line, *[*each.text.split(None, 1), ""][:2]) for each in filled]
    has_columns = all("\t" in each.text.strip() for each in filled)
    return keyed if has_columns or _are_ids([str(each.id) for each in keyed], first_id) else lines


def _from_json(file: TextFile) -> Iterator[_Reference]:
    for line, value in file.json_values():
        record = value if isinstance(value, dict) else {"text": value}
        if not isinstance(text := record.get("reference", record.get("text")), str):
            raise file.error(line, 'expected a "reference" or a "text"')
        name = record.get("id")
        yield _Reference(line, name if name is None else str(name), text)


def _is_trn(lines: Sequence[_Reference], first_id: str, file: TextFile) -> bool:
    names = [match[2] for each in lines if (match := _TRN_LINE.fullmatch(each.text))]
    return (
        file.name.lower().removesuffix(".gz").endswith(".trn")
        or (first_id in names and not first_id.isdecimal())
        or (len(names) == len(lines) and _are_ids(names, first_id))
    )


def _from_trn(line: _Reference, file: TextFile) -> _Reference:
    if not (match := _TRN_LINE.fullmatch(line.text)):
        raise file.error(line.line, "expected a text and then its id in parentheses")
    if _TRN_ALTERNATION.search(match[1]):
        raise file.error(line.line, "alternatives like { a / b } cannot be scored; keep one")
    return _Reference(line.line, match[2], _SENTENCE_MARKER.sub("", match[1]).strip())


def _are_ids(keys: Sequence[str], first_id: str) -> bool:
    # A plain line may begin with a number, but then the other lines do not.
    return (first_id in keys and not first_id.isdecimal()) or all(
        re.search(r"[\d_/]", key) for key in keys
    )
