"""The models that a configuration asks for: every combination of each table's settings."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from itertools import product
from pathlib import Path
from typing import Any, get_type_hints

from lmapps.evaluation.corpus import CorpusSettings, EvaluationCorpus
from lmapps.evaluation.keys import Key
from lmapps.lm.base import LanguageModel
from lmapps.lm.builtin import ENGLISH
from lmapps.lm.loading import load
from lmapps.lm.model import NgramModel
from lmapps.lm.neural.model import NeuralModel
from lmapps.lm.neural.training import NeuralTraining
from lmapps.lm.smoothing import SMOOTHERS
from lmapps.lm.stored import HUB_PREFIX, is_transformer_name
from lmapps.lm.training import Training
from lmapps.lm.transformer.model import Transformer
from lmapps.support.output import PathLike
from lmapps.task import Trial

MAX_MODELS = 1000
_NOT_KEYS = ("vocabulary", "heldout", "report", "counts", "unk_first", "scheduler", "temp_dir")
_CORPUS_KEYS = ("text_field",)
_TEXT_KEYS = ("tokenizer", "normalize", "min_count")
_LISTS = ("prune", "lambdas")  # one setting of these is itself a list


@dataclass(frozen=True)
class Candidate:
    name: str
    series: str
    """The name less the training size: one learning curve."""
    family: str
    """The name less the order too: one line in the plot of orders."""
    recipe: Training | NeuralTraining | LanguageModel | Transformer
    size: int | float = 1.0
    """A share of the training text, or a whole number of words."""

    def trial(self, corpus: EvaluationCorpus) -> tuple[Trial, int | None]:
        """Return the model, trained if need be, and the number of words it was trained on."""
        recipe = self.recipe
        if isinstance(recipe, LanguageModel | Transformer):
            return Trial(recipe, None), None
        text = recipe if isinstance(recipe, Training) else recipe.text
        prepared = corpus.prepared(text)
        lines, words = prepared.sample(self.size)
        takes_heldout = isinstance(recipe, NeuralTraining) or (
            "heldout" in SMOOTHERS[recipe.smoothing].parameters and recipe.lambdas is None
        )
        # The text is split once for all the models, which share the whole corpus's vocabulary.
        options: dict[str, Any] = {each.name: getattr(recipe, each.name) for each in fields(recipe)}
        options |= {
            "tokenizer": "whitespace",
            "normalize": "none",
            "min_count": 1,
            "vocabulary": prepared.vocabulary,
            "heldout": (prepared.dev or None) if takes_heldout else None,
        }
        model = (NgramModel if recipe is text else NeuralModel).train(lines, **options)
        model.tokenizer = text.text_tokenizer
        return Trial(model, text if recipe is text else None), words


@dataclass
class _Ready:
    """A `[[models]]` table that names saved models."""

    path: list[str]
    name: str = ""
    tokenizer: str | None = None
    normalize: str | None = None


def candidates_of(key: Key, value: object, corpus: CorpusSettings) -> list[Candidate]:
    candidates: dict[str, Candidate] = {}
    for place, table in key.tables(value):
        for candidate in (_ready if "path" in table else _trained)(place, table, corpus):
            if candidates.setdefault(candidate.name, candidate) != candidate:
                raise place.error(f"two different models are called {candidate.name!r}; add a name")
    if not 0 < len(candidates) <= MAX_MODELS:
        raise key.error(f"name from 1 to {MAX_MODELS:,} models")
    return list(candidates.values())


def _ready(key: Key, table: dict[str, Any], corpus: CorpusSettings) -> Iterator[Candidate]:
    ready = key.bound(table, _Ready)
    for given in ready.path:
        with (key / "path").blamed():
            model = load(_located(key / "path", given), ready.tokenizer, ready.normalize)
        is_named = ready.name and len(ready.path) == 1
        shown = ready.name if is_named else f"{ready.name} {given}".lstrip()
        yield Candidate(shown, shown, shown, model)


def _located(key: Key, given: str) -> PathLike:
    if is_transformer_name(given):
        folder = key.folder / given.removeprefix(HUB_PREFIX)
        return f"{HUB_PREFIX}{folder}" if given != HUB_PREFIX and folder.is_dir() else given
    path: PathLike = given if given == ENGLISH else key.converted(given, Path)
    return path


def _trained(key: Key, table: dict[str, Any], corpus: CorpusSettings) -> Iterator[Candidate]:
    if not corpus.train:
        raise key.error("this model is to be trained, so [corpus] needs train; or give a path")
    is_neural = (key / "neural").converted(table.pop("neural", False), bool)
    name = (key / "name").converted(table.pop("name", ""), str)
    kind = NeuralTraining if is_neural else Training
    hints = get_type_hints(kind).items()
    types = {each: hint for each, hint in hints if each not in _NOT_KEYS + _CORPUS_KEYS}
    types["size"] = int | float
    key.check_names(table, [*types, "path", "name", "neural"])
    grid = {each: _choices(key / each, value, types[each]) for each, value in table.items()}
    if math.prod(map(len, grid.values())) > MAX_MODELS:
        raise key.error(f"these settings make more than {MAX_MODELS:,} models")
    for values in product(*grid.values()):
        settings = dict(zip(grid, values, strict=True))
        size = settings.pop("size", 1.0)
        if not (0 < size <= 1 or (size > 1 and isinstance(size, int))):
            raise (key / "size").error(f"give a share up to 1.0 or a number of words, not {size}")
        with (key / "neural" if is_neural else key).blamed():
            recipe = kind(**{each: getattr(corpus, each) for each in _TEXT_KEYS})
        # One at a time, so that the key at fault is known. The smoothing decides what else fits.
        for each in sorted(settings, key=lambda each: (each != "smoothing", each != "order")):
            with (key / each).blamed():
                recipe = replace(recipe, **{each: settings[each]})
        yield _named(name, recipe, settings, 1.0 if size == 1 else size)


def _choices(key: Key, value: object, kind: Any) -> list[Any]:
    values = value if isinstance(value, list) else [value]
    if not values:
        raise key.error("the list is empty")
    if key.name.endswith(_LISTS) and not isinstance(values[0], list):
        values = [values]
    return [key.converted(each, kind) for each in values]


def _named(
    name: str, recipe: Training | NeuralTraining, settings: dict[str, Any], size: int | float
) -> Candidate:
    text = recipe if isinstance(recipe, Training) else recipe.text
    others = [f"{k}={v}" for k, v in settings.items() if k not in ("order", "smoothing")]
    method = text.smoothing if recipe is text else "neural"
    family = " ".join(filter(None, [name, method, *others]))
    series = f"{family} {text.order}-gram"
    amount = "" if size == 1 else f", {100 * size:g}%" if size < 1 else f", {size:,} words"
    return Candidate(series + amount, series, family, recipe, size)
