"""Read texts and labels from JSON, tables, fastText files, plain lines, or class folders."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lmapps.apps.classify.readers.columns import USUAL_NAMES, Columns, Example, Places, plain, tidy
from lmapps.apps.classify.readers.tables import looks_like_table, table_examples
from lmapps.support.errors import InputError
from lmapps.text.files import BYTE_ORDER_MARK, TextFile, without_surrogates
from lmapps.text.sources import files_below

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S*)\s*")
_SPLIT_NAMES = {"train", "training", "dev", "val", "valid", "validation", "test", "testing"}
_LIST_NAMES = ("labels", "tags", "categories", "classes", "topics", "intents")


def examples(file: TextFile, columns: Columns) -> Iterator[Example]:
    path = Path(file.path)
    if path.is_dir():
        return _from_class_folders(path) if columns.needs_label else _from_files(path)
    suffix, head = Path(path.name.lower().removesuffix(".gz")).suffix, file.head()
    if suffix == ".json":
        return _from_json(file, file.json_values(), columns)
    if suffix in (".jsonl", ".ndjson") or file.begins_with_a_record():
        return _from_json(file, file.records(), columns)
    lines = head.splitlines()
    first = next(filter(str.strip, lines), "")
    if suffix != ".csv" and _FASTTEXT_LABEL.search(first):
        return _from_fasttext(file, columns.needs_label)
    is_table = suffix in (".csv", ".tsv") or columns.needs_label or columns.text
    if is_table or (suffix != ".txt" and looks_like_table(lines, columns)):
        return table_examples(file, columns, suffix == ".tsv") if first else iter(())
    return (Example(line, None, [("text", line)]) for line in file.lines())


def _from_files(folder: Path, label: str | None = None) -> Iterator[Example]:
    for path in files_below(folder):
        text = "".join(TextFile(path).line_blocks()).removesuffix("\n")
        yield Example(text, label, [("path", without_surrogates(str(path)))])


def _from_class_folders(folder: Path) -> Iterator[Example]:
    """A file beside the classes' folders has no class, and is left out."""
    classes = sorted(each for each in folder.iterdir() if each.is_dir() and each.name[0] != ".")
    if classes and all(
        each.name.lower() in _SPLIT_NAMES and any(map(Path.is_dir, each.iterdir()))
        for each in classes
    ):
        raise InputError(
            f"{folder}: its folders are parts of a data set, not classes; name one of them,"
            f" such as {classes[-1]}"
        )
    for each in classes:
        if without_surrogates(each.name) != each.name:
            raise InputError(f"{folder}: the name {each.name!r} is not UTF-8; rename that folder")
        if not files_below(each):
            raise InputError(f"{each}: this class has no texts; add some, or remove the folder")
        yield from _from_files(each, tidy(each.name))


def _from_fasttext(file: TextFile, needs_label: bool) -> Iterator[Example]:
    """Any word of a line that starts with `__label__` is a label."""
    lines = (line.removeprefix(BYTE_ORDER_MARK) for line in file.lines())
    for number, line in enumerate(lines, 1):
        labels = list(dict.fromkeys(_FASTTEXT_LABEL.findall(line)))
        text = _FASTTEXT_LABEL.sub("", line).strip()
        fields = [("text", text), ("label", " ".join(labels))]
        if not needs_label:
            yield Example(text, None, fields, number)
        elif "__label__" in " ".join([text, *labels]):
            raise file.error(number, "a __label__ is joined to a word; put a space before it")
        elif line.strip():
            yield Places(0, 1).example(file, number, [("text", text), ("label", labels or "")])


def _from_json(
    file: TextFile, records: Iterator[tuple[int, Any]], columns: Columns
) -> Iterator[Example]:
    names: list[str] = []
    places, passed_over = None, set[str]()
    for line, record in records:
        if not isinstance(record, dict):
            raise file.error(line, "expected a JSON object")
        if places is None or list(record) != names:
            names = list(record)
            if (places := columns.find(names) or _with_list(columns, names)) is None:
                raise file.error(line, str(columns.complaint(names)))
            used = {role: names[at] for role, at in places._asdict().items() if at is not None}
            for role, name in used.items():
                if name in passed_over:  # "category" is no stand-in for an absent "label"
                    raise file.error(line, f"the {role} is missing")
            passed_over |= set(names) - set(used.values())
        yield places.example(file, line, list(record.items()))


def _with_list(columns: Columns, names: list[str]) -> Places | None:
    """Find the labels under a plural name, where the record has no usual one."""
    plurals = [name for name in names if plain(name) in _LIST_NAMES]
    if columns.label or any(plain(name) in USUAL_NAMES["label"] for name in names):
        return None
    name = next((each for each in plurals if plain(each) == "labels" or len(plurals) == 1), None)
    return columns._replace(label=name).find(names)
