"""A team's own corrections: a table of wrong = right."""

from collections.abc import Mapping

from lmapps.support.errors import InputError


def checked_corrections(table: Mapping[str, str]) -> dict[str, str]:
    if not isinstance(table, Mapping):
        raise InputError(f"corrections are a table of wrong = right, not a {type(table).__name__}")
    for wrong, right in table.items():
        if fault := _fault(wrong, right):
            raise InputError(f"the correction {wrong!r} = {right!r} {fault}")
    return {wrong.strip(): right.strip() for wrong, right in table.items()}


def _fault(wrong: object, right: object) -> str:
    if not (isinstance(wrong, str) and isinstance(right, str)):
        return "needs a string on each side"
    if not (wrong + right).replace("\xa0", " ").isprintable():
        return "has a line break or a control character; write each side as one line"
    if not (any(map(str.isalnum, wrong)) and right.strip()):
        return "needs a word on each side"
    return ""
