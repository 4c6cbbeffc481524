"""Save a fitted classifier as plain arrays."""

from collections.abc import Mapping, Set
from dataclasses import astuple
from typing import Annotated, Any

import msgspec
import numpy as np

from lmapps.apps.classify.model.ensemble import TERMS, Ensemble, View
from lmapps.apps.classify.model.linear import Linear
from lmapps.apps.classify.model.reading import Reading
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


class _Settings(msgspec.Struct):
    classes: Annotated[list[str | bool | int | float], msgspec.Meta(min_length=2)]
    parameters: dict[str, Any]
    readings: Annotated[list[Reading], msgspec.Meta(min_length=1)]
    background: _Background | None = None


def save(
    path: PathLike, ensemble: Ensemble, classes: list[Any], parameters: dict[str, Any]
) -> None:
    if not all(isinstance(label, str | int | float) for label in classes):
        raise InputError(
            "only strings, numbers and booleans can be saved as labels; pickle takes any"
        )
    settings = _Settings(classes, parameters, [view.reading for view in ensemble.views])
    parts: list[Mapping[str, Array]] = list(map(_arrays_of, ensemble.views))
    if background := ensemble.views[0].models.background:
        if not isinstance(model := background.part.model, StoredModel):
            raise InputError("this background cannot be saved; give a model that can be")
        inner = model.archive()
        settings.background = _Background(inner.kind, inner.settings, background.weight)
        parts.append(inner.arrays)
    arrays = {"weights": ensemble.weights, "intercepts": ensemble.intercepts}
    plain = msgspec.to_builtins(settings, enc_hook=lambda value: np.array(value).tolist())
    Archive(KIND, plain, arrays | numbered_arrays(parts)).save(path)


def _arrays_of(view: View) -> dict[str, Array]:
    linear = vars(view.linear) if view.linear else {}
    return {"vocabulary": view.vocabulary.as_array(), **view.models.arrays, **linear}


def load(path: PathLike, known: Set[str]) -> tuple[Ensemble, list[Any], dict[str, Any]]:
    """Return the ensemble, the classes and the parameters, whose names must be `known`."""
    archive = Archive.open(path, KIND)
    with checking(path):
        settings = archive.settings_as(_Settings)
        classes, parameters = settings.classes, settings.parameters
        if len(set(classes)) < len(classes) or parameters.keys() - known:
            raise ValueError("settings")
        views = [_view(archive, settings, number) for number in range(len(settings.readings))]
        weights = checked_numbers(archive.arrays["weights"], len(views), TERMS)
        intercepts = checked_numbers(archive.arrays["intercepts"], len(classes))
    if background := views[0].models.background:
        parameters["background"] = background.part.model
    return Ensemble(views, weights, intercepts), classes, parameters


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
