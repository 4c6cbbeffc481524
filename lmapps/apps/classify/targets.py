"""What is to be predicted: one class a text, or any number of labels."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse

from lmapps.apps.classify.validation import SEVERAL_LABELS, as_labels, label_array
from lmapps.support.arrays import Array, Flags, Ints
from lmapps.support.errors import InputError


@dataclass(frozen=True)
class Targets:
    classes: Array
    values: Array
    """Each text's class by number or, with several labels a text, flags by text and label."""

    @classmethod
    def of(cls, y: Any, count: int, classes: Array | None = None) -> Self:
        """Check `y`, for `count` texts. Without `classes`, they are those that it holds."""
        if not is_matrix(y):
            labels = as_labels(y, count)
            classes = distinct(labels) if classes is None else classes
            return cls(classes, _numbered(labels, classes))
        flags = _as_flags(y, count)
        names = label_array(list(getattr(y, "columns", range(flags.shape[1]))))
        if len(set(names.tolist())) < len(names):
            raise InputError("two columns of the indicator matrix have one name; rename one")
        if classes is None:
            return cls(names, flags)
        if len(classes) != len(names):
            raise InputError(
                f"the indicator matrix has {len(names)} columns, for {len(classes)} labels"
            )
        if hasattr(y, "columns") and classes.tolist() != list(range(len(classes))):
            flags = flags[:, np.argsort(_numbered(names, classes))]
        return cls(classes, flags)

    @property
    def is_multilabel(self) -> bool:
        return self.values.ndim == 2

    @property
    def choices(self) -> list[Ints]:
        """The answers for each ensemble to learn. Each label is a choice: absent or present."""
        if self.is_multilabel:
            return [column.astype(np.int8) for column in self.values.T]
        return [self.values]

    @property
    def options(self) -> int:
        """How many answers each choice has."""
        return 2 if self.is_multilabel else len(self.classes)

    def __getitem__(self, rows: Flags) -> Self:
        return type(self)(self.classes, self.values[rows])


def is_matrix(y: Any) -> bool:
    """Whether `y` has several columns. A tuple in a list is one label."""
    if hasattr(y, "shape"):
        return len(y.shape) == 2 and y.shape[1] > 1
    first = y[0] if isinstance(y, list | tuple) and y else None
    return isinstance(first, list | np.ndarray) and np.shape(np.array(first, object)) > (1,)


def distinct(labels: Array) -> Array:
    try:
        classes = np.unique(labels)
    except TypeError:  # they have no order, as enum members do not
        classes = np.fromiter(dict.fromkeys(labels), object)
    if len(classes) < 2:
        raise InputError(
            f"there is only one class, {classes.tolist()}; a classifier needs two or more"
        )
    return classes


def _numbered(labels: Array, classes: Array) -> Ints:
    numbers = {label: number for number, label in enumerate(classes.tolist())}
    try:
        return np.array([numbers[label] for label in labels.tolist()], np.int64)
    except KeyError as error:
        raise InputError(f"the label {error} is not among the classes") from error


def _as_flags(y: Any, count: int) -> Flags:
    try:
        matrix = np.asarray(y.toarray() if issparse(y) else y)
        flags: Flags = matrix == 1
        is_wrong = ~flags & (matrix != 0)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"y has missing values or rows of unequal length; {SEVERAL_LABELS}"
        ) from error
    if matrix.ndim != 2 or len(matrix) != count or not count:
        raise InputError(
            f"there are {count} texts and y has the shape {matrix.shape}; give a row for each,"
            " and at least one"
        )
    if is_wrong.any():
        row = is_wrong.any(axis=1).argmax()
        value = matrix[is_wrong].tolist()[0]
        raise InputError(f"row {row} of y holds {value!r}, not 0 or 1; {SEVERAL_LABELS}")
    return flags
