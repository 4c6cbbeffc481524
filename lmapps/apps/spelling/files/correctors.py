"""Make the corrector that a file's settings ask for, and keep the lists of words that it reads."""

import os
from collections.abc import Hashable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

from lmapps.apps.spelling.corrector import SpellCorrector, personal_words
from lmapps.apps.spelling.files.settings import WORDS_FILE, Values
from lmapps.lm.builtin import ENGLISH
from lmapps.lm.loading import load_word_model
from lmapps.support import inputs
from lmapps.support.output import atomic_write
from lmapps.text.files import TextFile

_AS_GIVEN = ("threshold", "channel", "locale")


class Correctors:
    """Equal settings get the same corrector, until a file that it was made from changes."""

    def __init__(self, most: int | None = None, second_opinion: str | None = None) -> None:
        self._second_opinion: Any = second_opinion
        self._made = lru_cache(most)(self._make)
        self._models = lru_cache(most)(lambda path, stamp: load_word_model(path))
        self._words = lru_cache(most)(lambda path, stamp: _words_in(path))

    def of(self, values: Values, folder: Path, adds_words: bool = False) -> SpellCorrector:
        """With `adds_words`, the list that new words go into need not exist yet."""
        named = word_files(values, folder)
        optional = [folder / WORDS_FILE, *named[:adds_words]]
        lists = tuple(each for each in named if each not in optional or each.exists())
        model = values.get("model", ENGLISH)
        options = tuple((key, values[key]) for key in _AS_GIVEN if key in values)
        corrections = tuple(values["corrections"].items())
        stamped = tuple((each, _stamp(each)) for each in lists)
        channel = _stamp(values.get("channel", ""))
        return self._made((model, _stamp(model)), stamped, options, corrections, channel)

    def _make(
        self,
        model: tuple[str, Hashable],
        lists: Iterable[tuple[Path, Hashable]],
        options: Iterable[tuple[str, Any]],
        corrections: Iterable[tuple[str, str]],
        channel_stamp: Hashable,  # only for the cache's key
    ) -> SpellCorrector:
        corrector = SpellCorrector(
            self._models(*model),
            words=set().union(*(self._words(*each) for each in lists)),
            corrections=dict(corrections),
            second_opinion=self._second_opinion,
            **dict(options),
        )
        self._second_opinion = corrector.second_opinion  # now loaded
        return corrector


def word_files(values: Values, folder: Path) -> list[Path]:
    """New words go into the first."""
    return [*map(Path, values["words"]), folder / WORDS_FILE]


def add_word(path: Path, word: str) -> None:
    """Append a line, in the list's own encoding and line ends."""
    file = TextFile(path, is_auxiliary=True)
    text = "".join(file.blocks()) if path.exists() else ""
    newline = "\r\n" if "\r\n" in text else "\n"
    text += newline * (text[-1:] not in ("", "\n")) + word + newline
    inputs.release(path)
    with atomic_write(path) as output:
        output.writelines(file.encoded([text]))


def _words_in(path: Path) -> set[str]:
    return personal_words(TextFile(path, is_auxiliary=True).lines(), normalize="none")


def _stamp(path: str | Path) -> Hashable:
    if not os.path.isfile(path):  # noqa: PTH113 (a built-in name, or a pipe that is read only once)
        return None
    status = Path(path).stat()
    return status.st_ino, status.st_size, status.st_mtime_ns
