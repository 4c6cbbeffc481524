"""The estimator's parameters, and the method of fitting that they describe."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

from msgspec import Meta
from sklearn.base import BaseEstimator

from lmapps.apps.classify.model.fitting import Recipe
from lmapps.apps.classify.model.reading import Reading
from lmapps.apps.classify.trainer import Method
from lmapps.apps.classify.validation import (
    as_threshold,
)
from lmapps.lm.base import LanguageModel
from lmapps.lm.classes.training import ClassTraining
from lmapps.lm.smoothing.base import Settings
from lmapps.lm.store.lookup import MAX_ORDER
from lmapps.lm.training import Training
from lmapps.support.errors import InputError
from lmapps.support.options import check_options
from lmapps.text.tokenizers import Tokenizer

DEFAULT_TRAINING = ClassTraining("absolute", Settings(discount=0.75), pools_unigrams=True)
CHARACTERS_READ = 400  # in a longer text, words tell enough
SMOOTHER_OPTIONS = ("alpha", "discount", "lambdas", "buckets")
_LITERAL_TOKENIZERS = ("whitespace", "char")


@dataclass
class _Numbers:
    C: Annotated[float, Meta(gt=0, description="above 0")]
    char_order: Annotated[int, Meta(ge=0, le=MAX_ORDER, description=f"from 0 to {MAX_ORDER}")]
    background_weight: Annotated[float, Meta(ge=0, lt=1, description="from 0 to below 1")]


class Parameters(BaseEstimator):  # type: ignore[misc]
    """`LanguageModelClassifier` says what each one means."""

    def __init__(
        self,
        order: int = 2,
        smoothing: str | None = None,
        *,
        tokenizer: str | None = None,
        normalize: str | None = None,
        char_order: int = 5,
        C: float = 1.0,  # noqa: N803
        alpha: float | None = None,
        discount: float | None = None,
        lambdas: tuple[float, ...] | None = None,
        buckets: bool | None = None,
        sentence_markers: bool = True,
        skip_unknown: bool = False,
        background: LanguageModel | None = None,
        background_weight: float = 0.5,
        class_weight: Any = None,
        threshold: float | None = None,
        abstain_label: Any = None,
        unlabelled: bool = False,
    ) -> None:
        self.order = order
        self.smoothing = smoothing
        self.tokenizer = tokenizer
        self.normalize = normalize
        self.char_order = char_order
        self.C = C
        self.alpha = alpha
        self.discount = discount
        self.lambdas = lambdas
        self.buckets = buckets
        self.sentence_markers = sentence_markers
        self.skip_unknown = skip_unknown
        self.background = background
        self.background_weight = background_weight
        self.class_weight = class_weight
        self.threshold = threshold
        self.abstain_label = abstain_label
        self.unlabelled = unlabelled

    def _method(self) -> Method:
        as_threshold(self.threshold)
        return Method(self._recipes(), None if self.smoothing else self.C, self.class_weight)

    def _recipes(self) -> list[Recipe]:
        """Check the parameters. Return the recipe for words, and any for characters."""
        options: dict[str, Any] = {name: getattr(self, name) for name in SMOOTHER_OPTIONS}
        if self.smoothing is None and any(value is not None for value in options.values()):
            raise InputError(f"{', '.join(options)} are for the textbook form; name a smoothing")
        check_options(_Numbers(self.C, self.char_order or 0, self.background_weight))
        Training(self.order, self.smoothing or "absolute", **options)  # it checks its arguments

        training = DEFAULT_TRAINING
        if self.smoothing:
            training = ClassTraining(self.smoothing, Settings(**options))
        training = replace(training, open_vocabulary=not self.skip_unknown)
        words = Recipe(self._word_reading(), training, self.background, self.background_weight)
        if self.smoothing or not self.char_order:
            return [words]
        letters = Tokenizer("char", "none" if self.normalize == "none" else "lower")
        characters = Reading(letters, int(self.char_order), length=CHARACTERS_READ)
        return [words, Recipe(characters, DEFAULT_TRAINING)]

    def _word_reading(self) -> Reading:
        common = int(self.order), bool(self.sentence_markers), bool(self.skip_unknown)
        if (model := self.background) is None:
            tokenizer = Tokenizer.named(self.tokenizer or "wordpunct", self.normalize)
            return Reading(tokenizer, *common, None, tokenizer.name not in _LITERAL_TOKENIZERS)
        if not isinstance(model, LanguageModel):
            raise InputError("the background must be a model, such as lmapps.load('english')")
        own = model.tokenizer
        if not own.answers_to(self.tokenizer, self.normalize):
            raise InputError(f"the background has its own tokenizer, {own}; do not name another")
        if model.sentence_markers != self.sentence_markers:
            raise InputError(f"the background needs sentence_markers={model.sentence_markers}")
        return Reading(own, *common)
