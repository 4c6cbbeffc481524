"""Utterances that are .npy files."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lmapps.apps.ctc.decoder import CtcDecoder
from lmapps.apps.ctc.logits import read_blocks
from lmapps.apps.ctc.stream import Stream
from lmapps.support import inputs
from lmapps.support.arrays import Array
from lmapps.support.errors import InputError
from lmapps.text.files import STANDARD_INPUT, TextFile
from lmapps.text.sources import files_below

SUFFIXES = ".npy", ".npy.gz"


class Utterance(NamedTuple):
    id: str
    path: Path
    reference: str = ""

    def decoded(self, decoder: CtcDecoder) -> Stream:
        stream = decoder.stream()
        with TextFile(self.path).blamed():
            for block in read_blocks(self.path, len(decoder.labels)):
                stream.feed(block)
        stream.close()
        return stream

    def logits(self, labels: int) -> Array:
        with TextFile(self.path).blamed():
            return np.concatenate(list(read_blocks(self.path, labels)) or [np.zeros((0, labels))])


def utterances(paths: Iterable[str | Path]) -> Iterator[Utterance]:
    """A folder stands for the .npy files below it, sorted. A file's id is its name."""
    for path in map(Path, paths):
        if not (files := _files_in(path) if path.is_dir() else [path]):
            raise InputError(f"{path}: this folder has no .npy files")
        for file in files:
            if str(file) != STANDARD_INPUT:
                file.stat()
            inputs.note(file)
            yield Utterance(Path(file.name.removesuffix(".gz")).stem, file)


def _files_in(folder: Path) -> list[Path]:
    return [each for each in files_below(folder) if each.name.lower().endswith(SUFFIXES)]
