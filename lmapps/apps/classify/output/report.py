"""Show predictions, and rows whose labels look wrong."""

import csv
import re
import sys
from collections.abc import Callable
from itertools import groupby
from typing import Any

from lmapps import console
from lmapps.apps.classify.readers.columns import Example
from lmapps.apps.classify.readers.labels import label_name
from lmapps.support.errors import InputError

_SHOWN_LENGTH = 100
_FORMULA = re.compile(r"\s*[=+\-@]")
_NUMBER = re.compile(r"\s*[-+]?[\d.,]+(?:[eE][-+]?\d+)?%?\s*")


def _reasons(result: dict[str, Any]) -> str:
    parts = []
    for label, reasons in groupby(result["reasons"], lambda each: each.get("label")):
        listed = ", ".join(f"{each['ngram']!r} {each['weight']:+.2f}" for each in reasons)
        parts.append(listed if label is None else f"{_named(label)}: {listed}")
    return "; ".join(parts)


def _named(label: Any) -> str:
    """Put a label, a list of them or an abstention on one line."""
    if isinstance(label, list):
        return ", ".join(map(_named, label))
    return "" if label is None else " ".join(label_name(label).splitlines())


def show_record(example: Example, result: dict[str, Any]) -> None:
    console.show_json(result)


def show_label(example: Example, result: dict[str, Any]) -> None:
    line = _named(result.get("labels", result.get("label")))
    if "reasons" in result:
        probabilities = result.get("probabilities", [result.get("probability")])
        line += "\t" + ", ".join(f"{each:.2f}" for each in probabilities) + "\t" + _reasons(result)
    console.show(line)


def show_suspect(record: dict[str, Any]) -> None:
    place = record["path"] + (f":{record['line']}" if record["line"] else "")
    given, likely = (_named(record[key]) or "(none)" for key in ("given", "likely"))
    text = " ".join(record["text"].split())
    text = text[:_SHOWN_LENGTH] + "..." * (len(text) > _SHOWN_LENGTH)
    console.show(f"{place}: {given} -> {likely} ({record['probability']:.2f})\t{text}")


def csv_writer() -> Callable[[Example, dict[str, Any]], None]:
    writer, names = csv.writer(sys.stdout, lineterminator="\n"), list[str]()

    def write(example: Example, result: dict[str, Any]) -> None:
        result = result | {"reasons": _reasons(result)} if "reasons" in result else result
        own = [name for name, _ in example.fields]
        if not names:
            names.extend(own)
            taken = {name.strip().casefold() for name in own}
            added = [f"predicted_{name}" if name in taken else name for name in result]
            writer.writerow(map(_cell, own + added))
        values = [value for _, value in example.fields]
        if own != names:
            if extra := set(own) - set(names):
                raise InputError(f"{min(extra)!r} is not in the first record; use --format json")
            values = list(map(dict(example.fields).get, names))
        writer.writerow(map(_cell, [*values, *result.values()]))

    return write


def _cell(value: Any) -> str:
    """Keep a spreadsheet from running a text as a formula."""
    text = "" if value is None else label_name(value)
    text = "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
    return console.visible(text) if sys.stdout.isatty() else text
