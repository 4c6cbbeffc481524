"""Save a fitted classifier as plain arrays."""

from dataclasses import asdict
from typing import Any

from scipy.sparse import csr_array

from lmapps.apps.classify.class_models import ClassModels
from lmapps.apps.classify.ensemble import Ensemble, View
from lmapps.apps.classify.linear import Linear
from lmapps.apps.classify.ngrams import NgramIndex, Reading
from lmapps.lm.trie import Trie
from lmapps.support.archive import Archive, damaged
from lmapps.support.arrays import Array
from lmapps.support.errors import InputError
from lmapps.support.output import PathLike
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import Vocabulary

KIND = "classifier"


def save(
    path: PathLike, ensemble: Ensemble, classes: list[Any], parameters: dict[str, Any]
) -> None:
    if not all(isinstance(label, str | int | float) for label in classes):
        raise InputError(
            "only strings, numbers and booleans can be saved as labels; pickle takes any"
        )
    arrays: dict[str, Array] = {"weights": ensemble.weights, "intercepts": ensemble.intercepts}
    for number, view in enumerate(ensemble.views):
        models, steps = view.models, view.models.steps
        own = {
            "vocabulary": view.index.vocabulary.as_array(),
            **view.index.trie.arrays,
            **{"steps": steps.data, "classes": steps.indices, "first_step": steps.indptr},
            **{"bases": models.bases, "shared": models.shared},
            **(vars(view.linear) if view.linear else {}),
        }
        arrays |= {f"{number}/{name}": array for name, array in own.items()}
    readings = [asdict(view.index.reading) for view in ensemble.views]
    Archive(
        KIND, {"classes": classes, "parameters": parameters, "readings": readings}, arrays
    ).save(path)


def load(path: PathLike) -> tuple[Ensemble, list[Any], dict[str, Any]]:
    archive = Archive.open(path, KIND)
    try:
        classes, views = archive.settings["classes"], []
        for number, reading in enumerate(archive.settings["readings"]):
            own = {
                name.partition("/")[2]: array
                for name, array in archive.arrays.items()
                if name.startswith(f"{number}/")
            }
            views.append(
                _view(
                    Reading(**reading | {"tokenizer": Tokenizer.named(**reading["tokenizer"])}),
                    own,
                    len(classes),
                )
            )
        weights, intercepts = (
            archive.arrays["weights"].reshape(len(views), -1),
            archive.arrays["intercepts"].reshape(len(classes)),
        )
        return Ensemble(views, weights, intercepts), classes, archive.settings["parameters"]
    except (KeyError, TypeError, ValueError) as error:
        raise damaged(path) from error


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
        features, scales = arrays["features"].reshape(index.width), arrays["scales"]
        if not 0 <= features.min() <= features.max() < len(scales):
            raise ValueError("features")
        linear = Linear(features, scales, arrays["weights"].reshape(len(scales), classes))
    return View(index, models, linear)
