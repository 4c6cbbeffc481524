"""Which fields of a record are its text and its label."""

import math
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

from lmapps.support.errors import InputError
from lmapps.text.files import TextFile

USUAL_NAMES = {
    "text": (
        "text",
        "sentence",
        "message",
        "body",
        "content",
        "review",
        "comment",
        "question",
        "document",
        "tweet",
    ),
    "label": ("label", "class", "category", "target", "intent", "sentiment", "topic", "language"),
}


class Example(NamedTuple):
    text: str
    label: Any
    """A tuple, if the text has none or several."""
    fields: list[tuple[str, Any]]
    """Everything in its record, by name."""
    line: int | None = None


class Places(NamedTuple):
    text: int
    label: int | None
    """None if no label is wanted."""

    def example(self, file: TextFile, line: int, fields: list[tuple[str, Any]]) -> Example:
        text = fields[self.text][1]
        if not isinstance(text, str):
            raise file.error(line, "the text is missing, or is not a string")
        if self.label is None:
            return Example(text, None, fields, line)
        given = fields[self.label][1]
        if not isinstance(given, list):
            return Example(text, _checked(file, line, given), fields, line)
        labels = tuple(dict.fromkeys(_checked(file, line, each) for each in given))
        if len(labels) < len(given) and set(labels) <= {0, 1}:
            raise file.error(line, "this list looks like flags; list the labels' names instead")
        return Example(text, labels[0] if len(labels) == 1 else labels, fields, line)


def _checked(file: TextFile, line: int, label: Any) -> Any:
    label = tidy(label) if isinstance(label, str) else label
    is_nan = isinstance(label, float) and not math.isfinite(label)
    if label == "" or is_nan or not isinstance(label, str | int | float):
        raise file.error(line, "the label is missing, or is not a string or a number")
    return label


class Columns(NamedTuple):
    """The names that the user gave, if any."""

    text: str | None
    label: str | None
    needs_label: bool

    def find(self, names: Sequence[str]) -> Places | None:
        text = place(names, "text", self.text)
        label = place(names, "label", self.label) if self.needs_label else None
        if text is None or text == label or (label is None and self.needs_label):
            return None
        return Places(text, label)

    def complaint(self, names: Sequence[str]) -> InputError:
        """Say why `find` found nothing."""
        role = "text" if place(names, "text", self.text) is None else "label"
        shown = ", ".join(repr(name[:30]) for name in names[:12])
        return InputError(
            f"cannot tell which of {shown} is the {role}; name it with --{role}-column"
        )


def place(names: Sequence[str], role: str, given: str | None = None) -> int | None:
    """Find a column by the name given or else by a usual one, if only one has it."""
    plain_names = list(map(plain, names))
    for wanted in ((plain(given),),) if given else ((role,), USUAL_NAMES[role]):
        if places := [at for at, name in enumerate(plain_names) if name in wanted]:
            return places[0] if len(places) == 1 else None
    return None


def tidy(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip())


def plain(name: str) -> str:
    return tidy(name).casefold()
