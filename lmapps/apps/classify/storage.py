"""Save a fitted classifier as plain arrays."""

from collections.abc import Mapping, Set
from dataclasses import astuple
from typing import Annotated, Any

import msgspec
import numpy as np

from lmapps.apps.classify.model.ensemble import TERMS, Ensemble, View
from lmapps.apps.classify.model.labelwise import Labelwise
from lmapps.apps.classify.model.linear import Linear
from lmapps.apps.classify.model.meanings import Meanings
from lmapps.apps.classify.model.reading import Reading
from lmapps.apps.classify.trainer import Model
from lmapps.lm.classes.table import Background, ClassTable
from lmapps.lm.combine.interpolation import Part, SavedPart
from lmapps.lm.stored import StoredModel
from lmapps.support.archive import Archive, checking, numbered_arrays
from lmapps.support.arrays import Array, checked_numbers
from lmapps.support.errors import InputError
from lmapps.support.output import PathLike
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import Vocabulary

KIND = "classifier"


class _Background(SavedPart):
    """The word view's. Its arrays are numbered after those of the views."""

    weight: Annotated[float, msgspec.Meta(ge=0, lt=1)]


class _Estimator(msgspec.Struct):
    classes: Annotated[list[str | bool | int | float], msgspec.Meta(min_length=2)]
    parameters: dict[str, Any]


class _Settings(_Estimator):
    readings: Annotated[list[Reading], msgspec.Meta(min_length=1)]
    background: _Background | None = None


class _Labelwise(_Estimator):
    """An archive for each label. Arrays that equal the first label's are saved only there."""

    labels: list[dict[str, Any]]


def save(path: PathLike, model: Model, classes: list[Any], parameters: dict[str, Any]) -> None:
    abstention = parameters["abstain_label"]
    labels = classes if abstention is None else [*classes, abstention]
    if not all(isinstance(label, str | int | float | np.number) for label in labels):
        raise InputError(
            "only strings, numbers and booleans can be saved as labels; pickle takes any"
        )
    parameters = parameters | {"class_weight": _packed(parameters["class_weight"])}
    if not isinstance(model, Labelwise):
        return _archive(model, classes, parameters).save(path)
    archives = [_archive(each, [0, 1], {}) for each in model.ensembles]
    first = archives[0].arrays
    own = [
        {name: array for name, array in each.arrays.items() if not _is_in(first, name, array)}
        for each in archives[1:]
    ]
    settings = _Labelwise(classes, parameters, [each.settings for each in archives])
    return Archive(KIND, _plain(settings), numbered_arrays([first, *own])).save(path)


def _is_in(arrays: Mapping[str, Array], name: str, array: Array) -> bool:
    return name in arrays and np.array_equal(arrays[name], array)


def _packed(weights: Any) -> Any:
    """JSON would turn the keys of `class_weight` into strings."""
    if isinstance(weights, Mapping):
        return {"pairs": list(weights.items())}
    return list(map(_packed, weights)) if isinstance(weights, list) else weights


def _unpacked(weights: Any) -> Any:
    if isinstance(weights, dict):
        return dict(weights["pairs"])
    return list(map(_unpacked, weights)) if isinstance(weights, list) else weights


def _plain(settings: msgspec.Struct) -> Any:
    return msgspec.to_builtins(settings, enc_hook=lambda value: np.array(value).tolist())


def _archive(ensemble: Ensemble, classes: list[Any], parameters: dict[str, Any]) -> Archive:
    settings = _Settings(classes, parameters, [view.reading for view in ensemble.views])
    parts: list[Mapping[str, Array]] = list(map(_arrays_of, ensemble.views))
    if background := ensemble.views[0].models.background:
        if not isinstance(model := background.part.model, StoredModel):
            raise InputError("this background cannot be saved; give a model that can be")
        inner = model.archive()
        settings.background = _Background(inner.kind, inner.settings, background.weight)
        parts.append(inner.arrays)
    arrays = {"weights": ensemble.weights, "intercepts": ensemble.intercepts}
    arrays |= vars(ensemble.meanings) if ensemble.meanings else {}
    return Archive(KIND, _plain(settings), arrays | numbered_arrays(parts))


def _arrays_of(view: View) -> dict[str, Array]:
    linear = vars(view.linear) if view.linear else {}
    return {"vocabulary": view.vocabulary.as_array(), **view.models.arrays, **linear}


def load(path: PathLike, known: Set[str]) -> tuple[Model, list[Any], dict[str, Any]]:
    """Return the model, the classes and the parameters, whose names must be `known`."""
    archive = Archive.open(path, KIND)
    with checking(path):
        is_labelwise, settings = "labels" in archive.settings, archive.settings_as(_Estimator)
        classes, parameters = settings.classes, settings.parameters
        if len(set(classes)) < len(classes) or parameters.keys() - known:
            raise ValueError("settings")
        parameters["class_weight"] = _unpacked(parameters.get("class_weight"))
        model = _labelwise(archive) if is_labelwise else _ensemble(archive)
    first = model.ensembles[0] if isinstance(model, Labelwise) else model
    if background := first.views[0].models.background:
        parameters["background"] = background.part.model
    return model, classes, parameters


def _labelwise(archive: Archive) -> Labelwise:
    settings, first = archive.settings_as(_Labelwise), archive.numbered(0)
    ensembles = [
        _ensemble(Archive(KIND, own, first | archive.numbered(number)))
        for number, own in enumerate(settings.labels)
    ]
    if [len(each.intercepts) for each in ensembles] != [2] * len(settings.classes):
        raise ValueError("labels")
    return Labelwise(ensembles)


def _ensemble(archive: Archive) -> Ensemble:
    settings = archive.settings_as(_Settings)
    views = [_view(archive, settings, number) for number in range(len(settings.readings))]
    weights = checked_numbers(archive.arrays["weights"], len(views), TERMS)
    intercepts = checked_numbers(archive.arrays["intercepts"], len(settings.classes))
    has_meanings = "directions" in archive.arrays
    meanings = Meanings.from_arrays(archive.arrays, len(intercepts)) if has_meanings else None
    return Ensemble(views, weights, intercepts, meanings)


def _view(archive: Archive, settings: _Settings, number: int) -> View:
    arrays, reading = archive.numbered(number), settings.readings[number]
    Tokenizer.named(*astuple(reading.tokenizer))  # to check its names
    vocabulary, background = Vocabulary.from_array(arrays["vocabulary"]), None
    if number == 0 and (saved := settings.background):
        model = saved.restored(archive.numbered(len(settings.readings)))
        background = Background(Part(model, vocabulary), saved.weight)
    models = ClassTable.from_arrays(arrays, len(vocabulary), reading.sentence_markers, background)
    if models.classes != len(settings.classes):
        raise ValueError("classes")
    shape = models.index.width, models.classes
    linear = Linear.from_arrays(arrays, *shape) if "features" in arrays else None
    return View(reading, vocabulary, models, linear)
