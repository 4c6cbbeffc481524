"""The scikit-learn estimator."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Annotated, Any, Self

import numpy as np
from msgspec import Meta
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from lmapps.apps.classify import storage
from lmapps.apps.classify.model.ensemble import Ensemble
from lmapps.apps.classify.model.explaining import Reason, reasons
from lmapps.apps.classify.model.fitting import Learner, Recipe, fit_combined
from lmapps.apps.classify.model.reading import Reading
from lmapps.apps.classify.model.splitting import folds
from lmapps.apps.classify.validation import as_labels, as_texts, as_weights, label_array
from lmapps.lm.base import LanguageModel
from lmapps.lm.classes.table import MOST_SCORES
from lmapps.lm.classes.training import ClassTraining
from lmapps.lm.smoothing.base import Settings
from lmapps.lm.store.lookup import MAX_ORDER
from lmapps.lm.training import Training
from lmapps.support.arrays import Array, Floats, Ints
from lmapps.support.errors import InputError
from lmapps.support.options import check_options
from lmapps.support.output import PathLike
from lmapps.support.threads import slices
from lmapps.text.tokenizers import Tokenizer

DEFAULT_TRAINING = ClassTraining("absolute", Settings(discount=0.9), pools_unigrams=True)
CHARACTERS_READ = 400  # in a longer text, words tell enough
FOLDS = 5
SMOOTHER_OPTIONS = ("alpha", "discount", "lambdas", "buckets")
_LITERAL_TOKENIZERS = ("whitespace", "char")


@dataclass
class _Numbers:
    C: Annotated[float, Meta(gt=0, description="above 0")]
    char_order: Annotated[int, Meta(ge=0, le=MAX_ORDER, description=f"from 0 to {MAX_ORDER}")]
    background_weight: Annotated[float, Meta(ge=0, lt=1, description="from 0 to below 1")]


class LanguageModelClassifier(ClassifierMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Classifies raw strings with a language model for each class.

    >>> classifier = LanguageModelClassifier().fit(["good film", "bad film"], ["pos", "neg"])
    >>> classifier.predict(["a good one"]).tolist()
    ['pos']

    By default, word and character models are combined with a linear model on the same n-grams.
    Name a `smoothing` to get the textbook form instead: one model a class, and Bayes' rule.

    Parameters
    ----------
    order, tokenizer, normalize : the word models' n-grams, as in `NgramModel.train`. The
        tokenizer is by default `wordpunct`, or the background's.
    char_order : the character models' order, or 0 for none. Default form only.
    C : how closely the linear model fits the training texts. Default form only.
    smoothing, alpha, discount, lambdas, buckets : the textbook form's smoother, as there.
    sentence_markers : whether a text has `<s>` and `</s>` around it.
    skip_unknown : ignore unseen words, and leave `<unk>` out of the vocabulary.
    background : a language model with which each class's word model is interpolated.
    background_weight : its share of every word's probability, from 0 to below 1.
    """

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

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:  # noqa: N803
        """Learn from texts of shape (n,) or (n, 1), and a label for each."""
        recipes = self._recipes()
        texts, labels, weights, all_labels = _examples(X, y, sample_weight)
        classes = _distinct(all_labels)
        numbers = _numbered(labels, classes)
        model: Ensemble | Learner
        if self.smoothing:
            model = Learner(recipes[0], len(classes)).add(texts, numbers, weights)
            model.textbook  # noqa: B018 (smooth now, so that any error comes from `fit`)
        else:
            model = fit_combined(recipes, texts, numbers, weights, len(classes), self.C)
        self.classes_, self.model_ = classes, model
        return self

    @available_if(lambda self: self.smoothing is not None)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:  # noqa: N803
        """Add texts to the textbook form. The first call must list all the `classes`."""
        texts, labels, weights, _ = _examples(X, y, sample_weight)
        if not hasattr(self, "model_"):
            if classes is None:
                raise InputError("the first call to partial_fit must list all the classes")
            known = _distinct(label_array(list(classes)))
            self.classes_, self.model_ = known, Learner(self._recipes()[0], len(known))
        if not isinstance(self.model_, Learner):
            raise InputError(
                "this classifier has not kept its counts; fit it again, or use pickle to keep them"
            )
        self.model_.add(texts, _numbered(labels, self.classes_), weights)
        return self

    def predict(self, X: Any) -> Array:  # noqa: N803
        ensemble, texts = self._ensemble(), as_texts(X)
        best = np.empty(len(texts), np.intp)
        for part in slices(0, len(texts), max(MOST_SCORES // len(self.classes_), 1)):
            best[part] = ensemble.joint_log_likelihood(texts[part]).argmax(axis=1)
        labels: Array = self.classes_[best]
        return labels

    def predict_log_proba(self, X: Any) -> Floats:  # noqa: N803
        log_probs: Floats = log_softmax(self._ensemble().joint_log_likelihood(as_texts(X)), axis=1)
        return log_probs

    def predict_proba(self, X: Any) -> Floats:  # noqa: N803
        return np.exp(self.predict_log_proba(X))

    def decision_function(self, X: Any) -> Floats:  # noqa: N803
        """Return the log probabilities or, for two classes, the log odds of the second."""
        log_probs = self.predict_log_proba(X)
        return log_probs[:, 1] - log_probs[:, 0] if len(self.classes_) == 2 else log_probs

    def transform(self, X: Any) -> Floats:  # noqa: N803
        """Return each text's cross-entropy under each class's word model, in bits a token."""
        return self._ensemble().views[0].cross_entropies(as_texts(X))

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Floats:  # noqa: N803
        """Fit on all the texts, but score each under models fitted without it.

        A text scores unduly well under a model that has counted it, which would mislead the next
        step of a pipeline. So this differs from `fit(X, y).transform(X)`, as `TargetEncoder` does.
        """
        texts = as_texts(X)
        labels, weights = as_labels(y, len(texts)), as_weights(sample_weight, len(texts))
        numbers = _numbered(labels, self.fit(texts, labels, weights).classes_)
        fold_of, classes = folds(texts, numbers, FOLDS), len(self.classes_)
        entropies = np.empty((len(texts), classes))
        for fold in np.unique(fold_of):
            is_scored = fold_of == fold
            is_counted = ~is_scored & (weights > 0)
            view = self._ensemble().views[0]
            if is_counted.any():  # or else all are copies of one text
                others = list(compress(texts, is_counted)), numbers[is_counted], weights[is_counted]
                view = Learner(self._recipes()[0], classes).add(*others).textbook.views[0]
            entropies[is_scored] = view.cross_entropies(list(compress(texts, is_scored)))
        return entropies

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:  # noqa: N803
        """Return the accuracy. scikit-learn's own would round or refuse some kinds of label."""
        predicted = self.predict(X).tolist()
        labels = as_labels(y, len(predicted)).tolist()
        if isinstance(labels[0], str) != isinstance(predicted[0], str):
            raise InputError(f"the label {labels[0]!r} is not of the same type as the classes")
        is_right = [label == guess for label, guess in zip(labels, predicted, strict=True)]
        return float(np.average(is_right, weights=as_weights(sample_weight, len(labels))))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        return np.array([f"cross_entropy_{label}" for label in self.classes_], object)

    def explain(self, text: str, top: int = 10) -> list[Reason]:
        """Return the n-grams that most favoured the prediction over the runner-up."""
        return reasons(self._ensemble(), as_texts([text])[0], top)

    def save(self, path: PathLike) -> None:
        parameters = self.get_params() | {"background": None}  # the fitted models hold it
        storage.save(path, self._ensemble(), self.classes_.tolist(), parameters)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        ensemble, classes, parameters = storage.load(path, cls().get_params().keys())
        classifier = cls(**parameters)
        classifier.classes_, classifier.model_ = label_array(classes), ensemble
        return classifier

    def _ensemble(self) -> Ensemble:
        check_is_fitted(self)
        return self.model_.textbook if isinstance(self.model_, Learner) else self.model_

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


def _examples(texts: Any, labels: Any, weights: Any) -> tuple[list[str], Array, Floats, Array]:
    """Return the texts that have any weight, their labels and weights, and all the labels."""
    texts = as_texts(texts)
    labels, weights = as_labels(labels, len(texts)), as_weights(weights, len(texts))
    return list(compress(texts, weights)), labels[weights > 0], weights[weights > 0], labels


def _distinct(labels: Array) -> Array:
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
