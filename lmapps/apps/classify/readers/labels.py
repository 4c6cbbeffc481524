"""Keep one class from being read as two, and a missing label from being read as a class."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from lmapps.apps.classify.readers.columns import Example
from lmapps.support.errors import InputError
from lmapps.text.files import TextFile

_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:e[-+]\d{1,3})?")
_MISSING = ("na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n")
_TOTAL = re.compile(r"(?:grand |sub)?totals?:?|sum:?", re.IGNORECASE)
_LARGEST_EXACT_FLOAT = 2**53


def label_name(label: Any) -> str:
    return label if isinstance(label, str) else json.dumps(label)


def checked_labels(file: TextFile, examples: Sequence[Example]) -> list[Any]:
    """Return the labels, all of one type. Refuse any that look like slips."""
    labels = _single_labels(file, examples)
    if len(set(map(type, labels))) > 1:
        labels = list(map(_whole, labels))
    if len(kinds := set(map(type, labels))) > 1:
        convert = float if kinds == {int, float} and _fit_floats(labels) else label_name
        labels = list(map(convert, labels))
    firsts = _first_examples(labels, examples)
    spellings: dict[str | Decimal, str] = {}
    for name, example in firsts.items():
        if (other := spellings.setdefault(_likeness(name), name)) != name:
            raise _spelled_twice(file, example, other, name)
    words = [key for key in spellings if isinstance(key, str)]
    if len(spellings) - len(words) > 1 and words and all(word in _MISSING for word in words):
        name = spellings[words[0]]
        problem = f"the label is missing: it is {name!r}, and the others are numbers"
        raise _error(file, firsts[name], problem)
    _check_lone_classes(file, labels, firsts)
    return labels


def _check_lone_classes(file: TextFile, labels: Sequence[Any], firsts: dict[str, Example]) -> None:
    """A spreadsheet's row of units or totals would be a class of its own."""
    for name, count in Counter(map(label_name, labels)).items():
        text = firsts[name].text.strip()
        if count == 1 and (not text or (_TOTAL.fullmatch(text) and _NUMBER.fullmatch(name))):
            problem = f"{text!r} is the only text of the class {name!r}; is this row data?"
            raise _error(file, firsts[name], problem)


def names_among(file: TextFile, examples: Sequence[Example], classes: Sequence[Any]) -> list[str]:
    """Name each label as a classifier does, so that 1 in JSON is its class "1" or 1.0."""
    known = set(map(label_name, classes))
    spellings = {_likeness(name): name for name in map(label_name, classes)}
    labels, renamed = _single_labels(file, examples), {}
    for name, example in _first_examples(labels, examples).items():
        key = _likeness(name)
        renamed[name] = name if name in known else spellings.setdefault(key, name)
        if renamed[name] != name and isinstance(key, str):
            raise _spelled_twice(file, example, renamed[name], name)
    return [renamed[label_name(label)] for label in labels]


def _single_labels(file: TextFile, examples: Sequence[Example]) -> list[Any]:
    for each in examples:
        if isinstance(each.label, tuple):
            problem = f"this text has {len(each.label)} labels, but the classifier takes one a text"
            raise _error(file, each, problem)
    return [each.label for each in examples]


def _first_examples(labels: Sequence[Any], examples: Sequence[Example]) -> dict[str, Example]:
    firsts: dict[str, Example] = {}
    for label, example in zip(labels, examples, strict=True):
        firsts.setdefault(label_name(label), example)
    return firsts


def _whole(label: Any) -> Any:
    """In JSON, 1.0 and 1 are one number."""
    return int(label) if isinstance(label, float) and label.is_integer() else label


def _fit_floats(numbers: Sequence[float]) -> bool:
    return max(map(abs, numbers)) <= _LARGEST_EXACT_FLOAT


def _likeness(name: str) -> str | Decimal:
    """Return what all spellings of a label share: its value, or its visible letters."""
    visible = "".join(char for char in name if unicodedata.category(char) != "Cf")
    letters = " ".join(unicodedata.normalize("NFKC", visible).casefold().split())
    letters = letters.strip("'\"").rstrip(".") or letters
    return Decimal(letters.replace(",", ".")) if _NUMBER.fullmatch(letters) else letters


def _spelled_twice(file: TextFile, example: Example, first: str, second: str) -> InputError:
    problem = f"are {first!r} and {second!r} one class? Spell them alike, or else rename one"
    return _error(file, example, problem)


def _error(file: TextFile, example: Example, problem: str) -> InputError:
    if example.line is None:
        return InputError(f"{file.name}: {problem}")
    return file.error(example.line, problem)
