"""Pair n-best lists with a file of what was really said."""

from collections.abc import Iterable, Iterator
from itertools import chain

from lmapps.apps.rerank.lists import NBest
from lmapps.support.errors import InputError
from lmapps.text.files import TextFile


def with_references(lists: Iterable[NBest], file: TextFile) -> Iterator[NBest]:
    """The file has `id text` lines, JSON Lines, or a plain line for each list."""
    lists = iter(lists)
    if (first := next(lists, None)) is None:
        return
    by_id, in_order = _read(file, str(first.id))
    used = 0
    for used, each in enumerate(chain([first], lists), 1):
        reference = by_id.get(str(each.id)) if by_id else "".join(in_order[used - 1 : used])
        if reference is None or (not by_id and used > len(in_order)):
            raise InputError(f"{file.name}: no reference for the list {each.id}")
        yield each._replace(reference=reference)
    if len(in_order) > used:
        raise file.error(
            used + 1, f"more references than the {used} lists, and none has the id {first.id}"
        )


def _read(file: TextFile, first_id: str) -> tuple[dict[str, str], list[str]]:
    """Return the references either by id or in order."""
    if file.head().lstrip().startswith("{"):
        names, texts = [], []
        for line, record in file.records():
            if not isinstance(text := record.get("reference", record.get("text")), str):
                raise file.error(line, 'expected a "reference" or a "text"')
            names.append(record.get("id"))
            texts.append(text)
        return (
            ({}, texts) if None in names else (dict(zip(map(str, names), texts, strict=True)), [])
        )
    lines = list(file.lines())
    pairs = [[*line.split(None, 1), ""][:2] for line in lines if line.strip()]
    by_id = {pair[0]: pair[1] for pair in pairs}
    # A plain line may begin with a number, but then the other lines do not.
    is_numbered = first_id.isdecimal() and all(map(str.isdecimal, by_id))
    if is_numbered or (not first_id.isdecimal() and (first_id in by_id or _look_like_ids(by_id))):
        return by_id, []
    while lines and not lines[-1].strip():
        lines.pop()
    return {}, lines


def _look_like_ids(keys: Iterable[str]) -> bool:
    return all(any(map(str.isdigit, key)) for key in keys)
