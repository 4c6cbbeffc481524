"""A file's labelled texts, whether each has one label or a list of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lmapps.apps.classify.readers.columns import Columns, Example
from lmapps.apps.classify.readers.datasets import examples
from lmapps.apps.classify.readers.labels import checked_labels, names_among
from lmapps.support.arrays import Array, Flags
from lmapps.support.errors import InputError
from lmapps.text.files import TextFile


@dataclass(frozen=True)
class Labelled:
    file: TextFile
    examples: list[Example]

    @classmethod
    def read(cls, file: TextFile, text: str | None, label: str | None) -> Self:
        found = examples(file, Columns(text, label, needs_label=True))
        # Other fields only take room, but a text with no line is known by its path.
        kept = [each._replace(fields=[]) if each.line else each for each in found]
        if not kept:
            raise InputError(f"{file.name}: it has no labelled texts")
        return cls(file, kept)

    @property
    def texts(self) -> Array:
        return np.array([each.text for each in self.examples], object)

    @property
    def is_multilabel(self) -> bool:
        return any(isinstance(each.label, tuple) for each in self.examples)

    def indicators(self, classes: Sequence[Any] = ()) -> tuple[list[Any], Flags]:
        """Return the distinct labels, and flags by text and label.

        Given a classifier's `classes`, the labels are names, spelled as it spells them.
        """
        rows, singles = [], []
        for row, each in enumerate(self.examples):
            for label in each.label if isinstance(each.label, tuple) else [each.label]:
                rows.append(row)
                singles.append(each._replace(label=label))
        file = self.file
        labels = names_among(file, singles, classes) if classes else checked_labels(file, singles)
        columns = {label: column for column, label in enumerate(sorted(set(labels)))}
        flags = np.zeros((len(self.examples), len(columns)), bool)
        flags[rows, [columns[label] for label in labels]] = True
        if not classes and (len(columns) < 2 or flags.all()):
            raise InputError(
                f"{file.name}: lists need two or more labels in all, and not the same in every row"
            )
        return list(columns), flags

    def place(self, row: int) -> tuple[str, int | None]:
        """Return the file and the line of a text."""
        example = self.examples[row]
        return (self.file.name, example.line) if example.line else (example.fields[0][1], None)
