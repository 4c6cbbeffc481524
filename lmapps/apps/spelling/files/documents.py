"""List the files to check."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from lmapps.apps.spelling.files import discovery
from lmapps.apps.spelling.files.ignoring import Rules
from lmapps.apps.spelling.files.project import LARGEST_PROSE
from lmapps.apps.spelling.files.settings import SettingsFinder
from lmapps.apps.spelling.prose.markup import PLAIN, SOURCE_CODE
from lmapps.text.files import STANDARD_INPUT, TextFile


class Unsaved(TextFile):
    """Standard input, under the name of the file that it stands for."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self._rest = TextFile(STANDARD_INPUT).byte_blocks()
        self._start: list[bytes] = []
        while self.is_small and (block := next(self._rest, b"")):
            self._start.append(block)

    @property
    def is_small(self) -> bool:
        return sum(map(len, self._start)) <= LARGEST_PROSE

    def byte_blocks(self) -> Iterator[bytes]:
        return chain(self._start, self._rest)


class Document(NamedTuple):
    file: TextFile
    markup: str | None
    """None for source code and data."""
    is_named: bool
    real_path: str

    @property
    def is_on_disk(self) -> bool:
        """Whether it is a file that can be read twice, as a pipe or standard input cannot."""
        is_input = self.real_path == STANDARD_INPUT or isinstance(self.file, Unsaved)
        return not is_input and os.path.isfile(self.real_path)  # noqa: PTH113


class Listing(NamedTuple):
    documents: list[Document]
    passed_over: int
    """How many files in folders hold no prose."""
    barren: list[str]
    """The named folders that hold none at all."""


def listing(
    paths: Sequence[str],
    excluded: Rules | None,
    settings: SettingsFinder,
    input_name: str | None = None,
) -> Listing:
    """List the files that `paths` name or hold, each once. Standard input may have a name.

    `excluded` adds to what the settings exclude. With None, nothing is left out.
    """
    found: dict[str, Document] = {}
    passed_over: set[Path] = set()
    barren = []

    def own_markup(path: Path, is_named: bool) -> str | None:
        markup = discovery.markup_of(path, is_named, settings.at(path).get("comments", False))
        is_found_code = markup and markup.startswith(SOURCE_CODE) and not is_named
        return None if is_found_code and discovery.is_generated(path) else markup

    def add(file: TextFile, own: str | None, is_named: bool) -> None:
        real_path = STANDARD_INPUT if file.path == STANDARD_INPUT else os.path.realpath(file.path)
        markup = settings.at(file.path).get("markup") or own
        found.setdefault(real_path, Document(file, markup, is_named, real_path))

    for name in paths:
        is_input = name == STANDARD_INPUT
        path = Path(input_name if is_input and input_name else name)
        outer = settings.of_folder(path)
        rules = [] if excluded is None else outer.excluded + excluded
        if is_input and not input_name:
            add(TextFile(name), PLAIN, is_named=True)
        elif not is_input and os.path.isdir(path):  # noqa: PTH112 (it is quiet about permissions)
            markups = {
                file: own_markup(file, False)
                for file in discovery.files_in(path, rules)
                if (inner := settings.of(file)) is outer or not inner.excludes(file)
            }
            barren += [] if any(markups.values()) else [name]
            for file, own in markups.items():
                if own or os.path.isdir(file):  # noqa: PTH112 (one that could not be listed)
                    add(TextFile(file), own or PLAIN, is_named=False)
                else:
                    passed_over.add(file)
        elif not discovery.is_matched(path, rules):
            named = Unsaved(input_name) if is_input and input_name else TextFile(name)
            add(named, own_markup(path, True), is_named=True)
    return Listing(list(found.values()), len(passed_over), barren)
