"""Save a fitted classifier as plain arrays."""

from collections.abc import Set
from dataclasses import asdict
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from lmapps.apps.classify.class_models import ClassModels
from lmapps.apps.classify.ensemble import LENGTH_POWERS, Ensemble, View
from lmapps.apps.classify.linear import Linear
from lmapps.apps.classify.ngrams import NgramIndex, Reading
from lmapps.lm.store.trie import Trie
from lmapps.support.archive import SIGNS_OF_DAMAGE, Archive, damaged, numbered_arrays
from lmapps.support.arrays import Array, checked
from lmapps.support.errors import InputError
from lmapps.support.output import PathLike
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import Vocabulary

KIND = "classifier"
_NUMBERS = ("weights", "intercepts", "steps", "bases", "shared", "scales")  # the rest are indices


def save(
    path: PathLike, ensemble: Ensemble, classes: list[Any], parameters: dict[str, Any]
) -> None:
    if not all(isinstance(label, str | int | float) for label in classes):
        raise InputError(
            "only strings, numbers and booleans can be saved as labels; pickle takes any"
        )
    arrays = {"weights": ensemble.weights, "intercepts": ensemble.intercepts}
    arrays |= numbered_arrays(map(_arrays_of, ensemble.views))
    readings = [asdict(view.index.reading) for view in ensemble.views]
    settings = {"classes": classes, "parameters": parameters, "readings": readings}
    Archive(KIND, settings, arrays).save(path)


def _arrays_of(view: View) -> dict[str, Array]:
    models, steps = view.models, view.models.steps
    return {
        "vocabulary": view.index.vocabulary.as_array(),
        **view.index.trie.arrays,
        "steps": steps.data,
        "classes": steps.indices,
        "first_step": steps.indptr,
        "bases": models.bases,
        "shared": models.shared,
        **(vars(view.linear) if view.linear else {}),
    }


def load(path: PathLike, known: Set[str]) -> tuple[Ensemble, list[Any], dict[str, Any]]:
    """Return the ensemble, the classes and the parameters, whose names must be `known`."""
    archive = Archive.open(path, KIND)
    try:
        settings, arrays = archive.settings, archive.arrays
        classes, parameters = settings["classes"], settings["parameters"]
        if not (len(set(classes)) == len(classes) > 1 and parameters.keys() <= known):
            raise ValueError("settings")
        for name, array in arrays.items():
            is_number = name.rpartition("/")[2] in _NUMBERS
            if is_number != (array.dtype in ("f4", "f8")) or (is_number and np.isnan(array).any()):
                raise ValueError(name)
        views = [
            _view(_reading(**reading), archive.numbered(number), len(classes))
            for number, reading in enumerate(settings["readings"])
        ]
        weights = arrays["weights"].reshape(len(views), len(LENGTH_POWERS) + 1)
        intercepts = arrays["intercepts"].reshape(len(classes))
        return Ensemble(views, weights, intercepts), list(classes), parameters
    except SIGNS_OF_DAMAGE as error:
        raise damaged(path) from error


def _reading(
    tokenizer: dict[str, str],
    order: int,
    sentence_markers: bool,
    skip_unknown: bool,
    length: Any,
    splits_unspaced: bool = False,
) -> Reading:
    flags = bool(sentence_markers), bool(skip_unknown)
    return Reading(
        Tokenizer.named(**tokenizer),
        int(order),
        *flags,
        int(length or 0) or None,
        bool(splits_unspaced),
    )


def _view(reading: Reading, arrays: dict[str, Array], classes: int) -> View:
    """Check all that compiled code takes on trust."""
    vocabulary = Vocabulary.from_bytes(arrays["vocabulary"].tobytes())
    index = NgramIndex(reading, vocabulary, Trie.from_arrays(arrays, len(vocabulary)))
    steps = csr_array(
        (arrays["steps"], arrays["classes"], arrays["first_step"]), (index.width, classes)
    )
    steps.check_format()
    models = ClassModels(
        steps, arrays["bases"].reshape(classes), arrays["shared"].reshape(len(vocabulary))
    )
    linear = None
    if "features" in arrays:
        features, scales = (
            checked(arrays["features"], "i4").reshape(index.width),
            arrays["scales"].ravel(),
        )
        if not 0 <= features.min() <= features.max() < len(scales):
            raise ValueError("features")
        linear = Linear(features, scales, arrays["weights"].reshape(len(scales), classes))
    return View(index, models, linear)
