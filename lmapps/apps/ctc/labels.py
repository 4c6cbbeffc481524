"""A speech model's labels as people have them, and the text that each one writes."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from lmapps.support.errors import InputError
from lmapps.support.output import PathLike
from lmapps.text.files import TextFile, plain_words, whole, why_unreadable

Labels = Iterable[str] | Mapping[str, int] | PathLike
"""In order of id, with their ids, or in a vocab.json or a tokens file."""

MAX_LENGTH = 1 << 24
_SPACE = re.compile(r"(?i)<(?:space|sp|spc)>|[▁Ġ]|</w>$")
_SILENT = re.compile(r"<[^<>]+>|\[[^\[\]]+\]|⁇?")
_BLANK = re.compile(r"(?i)[<\[]?(?:pad|(?:ctc_?)?blank|blk|eps(?:ilon)?|b)[>\]]|")
_WITH_NUMBER = re.compile(r"(.+?)[ \t](-?[\d.]+(?:e-?\d+)?)\s*")
_PLACES = {"first": 0, "last": -1}


def label_list(labels: Labels) -> list[str]:
    if isinstance(labels, str | os.PathLike):
        with (file := TextFile(labels)).blamed():
            return _checked(_read(file))
    return _checked(labels if isinstance(labels, Mapping) else list(labels))


def _checked(labels: Any) -> list[str]:
    try:
        listed = msgspec.convert(labels, list[str] | dict[str, int])
    except msgspec.ValidationError as error:
        problem = "give a list of labels, or each label's id, for one language"
        raise InputError(f"{plain_words(error)}; {problem}") from error
    if isinstance(listed, dict):
        if missing := set(range(len(listed))) - set(listed.values()):
            raise InputError(
                f"no label has the id {min(missing)}; the ids must run from 0, once each"
            )
        listed = sorted(listed, key=listed.__getitem__)
    if not listed:
        raise InputError("there are no labels")
    if len(set(listed)) < len(listed):
        raise InputError(f"the label {Counter(listed).most_common(1)[0][0]!r} is a duplicate")
    return list(listed)


def _read(file: TextFile) -> Any:
    text = whole(file.line_blocks(), "a file of labels", MAX_LENGTH)
    if re.match(r'\s*[\[{]\s*"', text) and not re.match(r'.\n"\n', text):
        try:
            value = msgspec.json.decode(text)
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"not valid JSON ({why_unreadable(error)})") from error
        is_alphabet = isinstance(value, dict) and isinstance(value.get("labels"), list)
        return value["labels"] if is_alphabet else value
    # One space is a label, and so is an empty line before the last label.
    lines = (
        re.sub(r"(?m)^(?! $)[ \t]+\n", "", text).rstrip("\n").split("\n") if text.strip() else []
    )
    pairs = [match.groups() for line in lines if (match := _WITH_NUMBER.fullmatch(line))]
    if len(pairs) < sum(bool(line.strip()) for line in lines) or not pairs:
        return [line.strip(" \t") or line[:1] for line in lines]
    labels = _checked([label for label, _ in pairs])
    if sorted(number for _, number in pairs) == sorted(map(str, range(len(pairs)))):
        return {label: int(number) for label, number in pairs}
    return labels  # the numbers are scores or counts


def written(labels: list[str], width: int, blank: int | str | None) -> list[str]:
    """Return what each of `width` columns writes: letters and spaces, or nothing for a blank.

    Labels such as <s> and <unk> write nothing, and so act as blanks.
    """
    is_wordpiece = any(len(label) > 2 and label.startswith("##") for label in labels)
    has_space = is_wordpiece or any(" " in _SPACE.sub(" ", label) for label in labels)

    def text_of(label: str) -> str:
        text = " " if label == "|" and not has_space else _SPACE.sub(" ", label)
        if _SILENT.fullmatch(text):
            return ""
        return (text[2:] if text.startswith("##") else f" {text}") if is_wordpiece else text

    texts = list(map(text_of, labels))
    named = next(filter(_BLANK.fullmatch, labels), None)
    if width > len(labels):
        if blank in labels or (blank is None and named is not None):
            raise InputError(
                f"the logits have a width of {width:,}, but there are {len(labels):,} labels,"
                " a blank among them; if none is missing, give the blank as first or last"
            )
        texts.insert(_place(labels, blank, width, default=-1), "")
    elif blank is not None or named is None:
        ends = [at for at in (0, -1) if labels[at] in "-_*ε" or not texts[at]]
        if blank is None and not ends:
            raise InputError(
                "no label is named like a blank, nor is a column spare; say which is the blank"
            )
        texts[_place(labels, blank, width, default=ends[0] if ends else 0)] = ""
    return texts


def _place(labels: list[str], blank: int | str | None, width: int, default: int) -> int:
    if isinstance(blank, str) and blank in labels:
        return labels.index(blank)
    if isinstance(blank, str) and blank.removeprefix("-").isdecimal():
        blank = int(blank)
    place = default if blank is None else _PLACES.get(blank) if isinstance(blank, str) else blank
    if place is None or not -width <= place < width:
        raise InputError(f"the blank is a label, an id, first or last, not {blank!r}")
    return place % width
