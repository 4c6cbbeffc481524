"""Readers of recognisers' output. To add one, write a module like these and list it here.

A module has `recognises(path, head)`, where `head` is the start of the file or empty for a
folder, and `read(file, options)`, which yields `NBest` lists.
"""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from lmapps.apps.rerank.lists import NBest, ReadOptions
from lmapps.support.errors import InputError
from lmapps.support.output import PathLike
from lmapps.text.files import TextFile
from lmapps.text.layout import layout_format

FORMATS = ("jsonl", "kaldi", "espnet", "moses", "nemo", "vosk", "google", "azure")
HOCR = "hocr"  # a lattice of characters, not a list


def format_of(file: TextFile) -> str:
    path = Path(file.path)
    head = "" if path.is_dir() else file.head()
    if layout := layout_format(head):
        if layout != HOCR:
            raise InputError(
                f"{file.name}: ALTO has no alternatives; use lmapps spellfix --channel ocr"
            )
        return HOCR
    if not (head.strip() or path.is_dir()):
        return FORMATS[0]
    found = [name for name in FORMATS if import_module(f"{__name__}.{name}").recognises(path, head)]
    if not found and path.suffix == ".jsonl":
        return FORMATS[0]  # its reader says what the first record lacks
    if len(found) != 1 and FORMATS[0] not in found:
        raise InputError(
            f"{file.name}: cannot tell the format; give --input-format {'|'.join(found or FORMATS)}"
        )
    return found[0]


def read_lists(
    source: PathLike | TextFile, input_format: str | None = None, options: ReadOptions | None = None
) -> Iterator[NBest]:
    """Yield the n-best lists of a file or folder, recognising its format if none is given."""
    file = source if isinstance(source, TextFile) else TextFile(source)
    name = input_format or format_of(file)
    if name not in FORMATS:
        raise InputError(
            f"{file.name}: {name} is not a format of lists; those are {', '.join(FORMATS)}"
        )
    reader = import_module(f"{__name__}.{name}")
    lists: Iterator[NBest] = reader.read(file, options or ReadOptions())
    return lists
