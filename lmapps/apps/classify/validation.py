"""Turn what scikit-learn passes into texts, labels and weights, or say what is wrong."""

from numbers import Real
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.utils import check_array

from lmapps.support.arrays import Array, Flags, Floats
from lmapps.support.errors import InputError

SEVERAL_LABELS = "several labels a text need an indicator matrix, as MultiLabelBinarizer makes"
_COLLECTIONS = (list, set, dict, np.ndarray)


def as_texts(texts: Any) -> list[str]:
    if isinstance(texts, str | bytes):
        raise InputError("expected a list of texts, not a single string; wrap it in a list")
    if issparse(texts) or getattr(getattr(texts, "dtype", None), "kind", "O") in "biufc":
        raise InputError("expected raw texts, not numbers; leave out the vectorizer")
    column = _column(texts, "texts").tolist()
    for row, text in enumerate(column):
        if not isinstance(text, str):
            problem = "missing" if _is_missing(text) else f"a {type(text).__name__}"
            raise InputError(f"text {row} is {problem}; every text must be a string")
    return list(column)


def as_labels(labels: Any, count: int) -> Array:
    if labels is None or isinstance(labels, str):
        raise InputError("the classifier requires y to be passed: a label for each text")
    labels = labels.toarray() if issparse(labels) else labels
    column = _column(labels, "labels")
    if len(column) != count or not count:
        raise InputError(
            f"there are {count} texts and {len(column)} labels; give one for each, and at least one"
        )
    is_plain = set(map(type, column)) <= {str, int}  # a million checks would take a second
    for row, label in enumerate([] if is_plain else column):
        if isinstance(label, _COLLECTIONS):
            raise InputError(f"label {row} is a {type(label).__name__}; {SEVERAL_LABELS}")
        if _is_missing(label):
            raise InputError(f"label {row} is missing")
    if len({isinstance(label, str) for label in column}) > 1:
        raise InputError("the labels mix strings with other types; make them all alike")
    typed = label_array(column.tolist())
    has_fractions = typed.dtype.kind == "f" and (typed % 1 != 0).any()
    if has_fractions and len(np.unique(typed)) > max(20, count / 2):
        raise InputError("the labels are continuous; this is a classifier")
    keeps_own_type = hasattr(labels, "dtype") and typed.dtype.kind in "UMO"
    return np.asarray(labels).reshape(-1) if keeps_own_type else typed


def without_unlabelled(labels: Any, count: int) -> tuple[Flags, list[Any]]:
    """Flag the rows that are not marked with -1, and return their labels."""
    column = _column(labels, "labels")
    if len(column) != count:
        raise InputError(f"there are {count} texts and {len(column)} labels; give one for each")
    # NumPy makes a string of a -1 among strings.
    has_label = np.array([str(label) not in ("-1", "-1.0") for label in column], np.bool_)
    return has_label, column[has_label].tolist()


def as_classes(classes: Any) -> Array:
    return label_array(_column(classes, "labels").tolist())


def label_array(labels: list[Any]) -> Array:
    """Return labels in a type that holds them exactly. NumPy would round large integers."""
    if set(map(type, labels)) <= {str, int} or all(map(np.isscalar, labels)):
        plain = [each.item() if isinstance(each, np.generic) else each for each in labels]
        typed = np.array(labels)
        if typed.dtype.kind == "f" and all(isinstance(each, int) for each in plain):
            typed = np.array(plain, np.uint64 if min(plain, default=0) >= 0 else object)
        if typed.dtype.kind in "Mm" or typed.tolist() == plain:
            return typed
    return np.fromiter(labels, object)


def as_weights(weights: Any, count: int) -> Floats:
    if weights is None or np.isscalar(weights):
        weights = np.full(count, 1.0 if weights is None else weights)
    try:
        values: Floats = check_array(
            weights, dtype=float, ensure_2d=False, ensure_non_negative=True
        )
    except (TypeError, ValueError) as error:
        raise InputError(f"sample_weight: {error}") from error
    if values.shape != (count,) or not values.any():
        raise InputError(f"sample_weight needs {count} numbers, not all zero")
    return values


def as_threshold(threshold: Any) -> float | None:
    if threshold is not None and not (isinstance(threshold, Real) and 0 <= float(threshold) <= 1):
        raise InputError(f"threshold must be a probability from 0 to 1, not {threshold!r}")
    return None if threshold is None else float(threshold)


def _column(values: Any, name: str) -> Array:
    try:
        is_table = hasattr(values, "shape") or hasattr(values, "__array__")
        items = values if is_table else list(values)
    except TypeError as error:
        raise InputError(f"expected a list of {name}, not a {type(values).__name__}") from error
    if not is_table and items and isinstance(items[0], tuple) and name == "labels":
        return np.fromiter(items, object)
    array = np.asarray(items, object)
    if array.ndim != 1 and array.shape[1:] != (1,):
        raise InputError(f"expected one column of {name}, not the shape {array.shape}")
    return array.reshape(-1)


def _is_missing(value: object) -> bool:
    # NaN differs from itself, and pandas' NA is not even sure.
    return value is None or str(value != value) != "False"
