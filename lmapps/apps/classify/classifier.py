"""The scikit-learn estimator."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from lmapps.apps.classify import storage
from lmapps.apps.classify.crossfitting import SUSPECT_FROM, Suspect, each_fold, suspects
from lmapps.apps.classify.model.explaining import Reason, reasons
from lmapps.apps.classify.model.labelwise import PRESENT, Labelwise
from lmapps.apps.classify.parameters import Parameters
from lmapps.apps.classify.scoring import cross_entropies, log_probabilities
from lmapps.apps.classify.targets import Targets, distinct, is_matrix
from lmapps.apps.classify.trainer import ONLY_FOR_ONE_LABEL, Method, Model, Trainer
from lmapps.apps.classify.validation import (
    as_classes,
    as_labels,
    as_texts,
    as_threshold,
    as_weights,
    label_array,
    without_unlabelled,
)
from lmapps.lm.classes.table import MOST_SCORES
from lmapps.support.arrays import Array, Floats
from lmapps.support.errors import InputError
from lmapps.support.output import PathLike
from lmapps.support.threads import slices

LABEL_FROM = 0.5  # with several labels a text, the usual threshold


class LanguageModelClassifier(ClassifierMixin, TransformerMixin, Parameters):  # type: ignore[misc]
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
    class_weight : "balanced", or a dict from class to a factor on its probability.
    threshold : `predict` abstains where the best class is less probable than this. With several
        labels a text, it gives those that are at least this probable, by default 0.5.
    abstain_label : what `predict` returns where it abstains.
    unlabelled : whether a label of -1 marks a text that has none, to be learnt from by EM.
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        tags.classifier_tags.multi_label = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        """A pickle is often shared, so it holds the default form's texts only for `partial_fit`."""
        state = dict(super().__getstate__())
        if "_learnt" in state and not (self.smoothing or self._takes_batches):
            state["_learnt"] = self.model_
        return state

    @property
    def model_(self) -> Model:
        return learnt.model if isinstance(learnt := self._fitted(), Trainer) else learnt

    @property
    def _predictor(self) -> Model:
        return learnt.predictor if isinstance(learnt := self._fitted(), Trainer) else learnt

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:  # noqa: N803
        """Learn from texts of shape (n,) or (n, 1), and a label or an indicator row for each."""
        method, (texts, y, weights, others) = self._method(), self._parted(X, y, sample_weight)
        targets = Targets.of(y, len(texts))
        trainer = Trainer(method, targets).add(texts, targets, weights).add_unlabelled(others)
        trainer.model  # noqa: B018 (fit now, so that any error comes from `fit`)
        return self._adopt(trainer, targets.classes)

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:  # noqa: N803
        """Add texts. The first call must list all the `classes`, unless `y` is a matrix.

        The result is that of `fit` on all the texts so far, and is worked out when next used.
        If the default form predicts after every batch, it mostly updates its last fit instead.
        """
        known = None if classes is None else as_classes(classes)
        texts, y, weights, others = self._parted(X, y, sample_weight, hasattr(self, "classes_"))
        if not hasattr(self, "classes_"):
            if not is_matrix(y):
                if known is None:
                    raise InputError("the first call to partial_fit must list all the classes")
                known = distinct(known)
            targets = Targets.of(y, len(texts), known)
            trainer = Trainer(self._method(), targets).add(texts, targets, weights)
            return self._adopt(trainer.add_unlabelled(others), targets.classes, takes_batches=True)
        trainer = self._trainer()
        if known is not None and set(known.tolist()) != set(self.classes_.tolist()):
            raise InputError("classes must be the same as when this classifier was first fitted")
        self._takes_batches = True
        if texts or not others:
            trainer.add(texts, Targets.of(y, len(texts), self.classes_), weights)
        return self.add_unlabelled(others)

    def add_unlabelled(self, X: Any) -> Self:  # noqa: N803
        """Add texts that have no labels. This needs no mark, so -1 may be a class."""
        if texts := as_texts(X):
            self._trainer().add_unlabelled(texts)
        return self

    def predict(self, X: Any) -> Array:  # noqa: N803
        """Return a label for each text or, if fitted on an indicator matrix, such a matrix."""
        model, texts, threshold = self._predictor, as_texts(X), as_threshold(self.threshold)
        if isinstance(model, Labelwise):
            least = LABEL_FROM if threshold is None else threshold
            return (self.predict_proba(texts) >= least).astype(int)
        best = np.empty(len(texts), np.intp)
        for part in slices(0, len(texts), max(MOST_SCORES // len(self.classes_), 1)):
            if threshold is None:
                best[part] = model.joint_log_likelihood(texts[part]).argmax(axis=1)
            else:
                scores = self.predict_proba(texts[part])
                best[part] = np.where(scores.max(axis=1) < threshold, -1, scores.argmax(axis=1))
        answers = self.classes_
        if threshold is not None:
            answers = label_array([*answers.tolist(), self.abstain_label])
        labels: Array = answers[best]
        return labels

    def predict_log_proba(self, X: Any) -> Floats:  # noqa: N803
        return log_probabilities(self._predictor, as_texts(X))

    def predict_proba(self, X: Any) -> Floats:  # noqa: N803
        """Return probabilities by text and class. Those of several labels are independent."""
        return np.exp(self.predict_log_proba(X))

    def decision_function(self, X: Any) -> Floats:  # noqa: N803
        """Return the log probabilities, or the log odds of each label or the second of two."""
        if isinstance(model := self._predictor, Labelwise):
            return model.log_odds(as_texts(X))
        log_probs = self.predict_log_proba(X)
        return log_probs[:, 1] - log_probs[:, 0] if len(self.classes_) == 2 else log_probs

    def transform(self, X: Any) -> Floats:  # noqa: N803
        """Return each text's cross-entropy under each class's word model, in bits a token."""
        return cross_entropies(self.model_, as_texts(X))

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Floats:  # noqa: N803
        """Fit on all the texts, but score each under models fitted without it.

        A text scores unduly well under a model that has counted it, which would mislead the next
        step of a pipeline. So this differs from `fit(X, y).transform(X)`, as `TargetEncoder` does.
        """
        if self.unlabelled:
            raise InputError("fit_transform needs a label for each text; set unlabelled=False")
        texts, y = as_texts(X), list(y) if isinstance(y, Iterator) else y
        targets, weights = Targets.of(y, len(texts)), as_weights(sample_weight, len(texts))
        whole, words = self.fit(texts, y, weights).model_, Method(self._recipes()[:1])
        entropies = np.empty((len(texts), len(targets.classes)))
        for is_scored, scored, trainer in each_fold(words, texts, targets, weights):
            entropies[is_scored] = cross_entropies(trainer.model if trainer else whole, scored)
        return entropies

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:  # noqa: N803
        """Return the share of texts whose label, or whole set of labels, is predicted.

        scikit-learn's own would round or refuse some kinds of label.
        """
        texts, y, weights, _ = self._parted(X, y, sample_weight)
        predicted = self.predict(texts)
        if is_matrix(y) != self.multilabel_:
            kind = "an indicator matrix" if self.multilabel_ else "one label a text"
            raise InputError(f"y must be {kind}, as it was in fit")
        if self.multilabel_:
            is_right = (Targets.of(y, len(predicted), self.classes_).values == predicted).all(1)
        else:
            labels = as_labels(y, len(predicted)).tolist()
            if isinstance(labels[0], str) != isinstance(self.classes_[0], str):
                raise InputError(f"the label {labels[0]!r} is not of the same type as the classes")
            is_right = np.array(
                [guess in {label} for label, guess in zip(labels, predicted.tolist(), strict=True)]
            )  # pandas' NA, as an abstention, would not say whether it is equal
        return float(np.average(is_right, weights=weights))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        return np.array([f"cross_entropy_{label}" for label in self.classes_], object)

    def explain(self, text: str, top: int = 10, label: Any = None) -> list[Reason]:
        """Return the n-grams that most favoured `label`, by default the likeliest.

        It is set against the best other class or, with several labels a text, its own absence.
        """
        model, texts, names = self.model_, as_texts([text]), self.classes_.tolist()
        if label is not None and label not in names:
            raise InputError(f"the label {label!r} is not among the classes")
        number = None if label is None else names.index(label)
        if not isinstance(model, Labelwise):
            return reasons(model, texts[0], top, number)
        number = int(model.log_odds(texts).argmax()) if number is None else number
        return reasons(model.ensembles[number], texts[0], top, PRESENT)

    def find_mislabelled(self, X: Any, y: Any, threshold: float = SUSPECT_FROM) -> list[Suspect]:  # noqa: N803
        """Return the rows whose labels are probably wrong, the surest first.

        A row is listed if a model fitted without it gives another label at least the probability
        `threshold`. This classifier lends its settings, but need not be fitted and is not changed.
        """
        method, texts = replace(self._method(), class_weight=None), as_texts(X)
        rows = np.arange(len(texts))
        if self.unlabelled:
            has_label, y = without_unlabelled(y, len(texts))
            rows, texts = rows[has_label], list(compress(texts, has_label))
        found = suspects(method, texts, Targets.of(y, len(texts)), as_threshold(threshold) or 0)
        return [each._replace(row=int(rows[each.row])) for each in found]

    def save(self, path: PathLike) -> None:
        parameters = self.get_params() | {"background": None}  # the fitted models hold it
        storage.save(path, self.model_, self.classes_.tolist(), parameters)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        model, classes, parameters = storage.load(path, cls().get_params().keys())
        return cls(**parameters)._adopt(model, label_array(classes))

    @property
    def multilabel_(self) -> bool:
        """Whether it was fitted on an indicator matrix."""
        return isinstance(self._predictor, Labelwise)

    def _parted(
        self, texts: Any, y: Any, weights: Any, may_lack_labels: bool = False
    ) -> tuple[list[str], Any, Floats, list[str]]:
        """Return the labelled texts, their labels and weights, and the other texts."""
        texts = as_texts(texts)
        if not (self.unlabelled and texts):
            return texts, y, as_weights(weights, len(texts)) if texts else np.zeros(0), []
        if is_matrix(y):
            raise InputError(ONLY_FOR_ONE_LABEL)
        (has_label, y), weights = without_unlabelled(y, len(texts)), as_weights(weights, len(texts))
        if not (may_lack_labels or has_label.any()):
            raise InputError("every text is marked as unlabelled; label some of each class")
        others = list(compress(texts, ~has_label & (weights > 0)))
        return list(compress(texts, has_label)), y, weights[has_label], others

    def _fitted(self) -> Trainer | Model:
        if not hasattr(self, "_learnt"):  # the full check takes a tenth of one text's time
            check_is_fitted(self)
        return self._learnt

    def _trainer(self) -> Trainer:
        if not isinstance(learnt := self._fitted(), Trainer):
            raise InputError(
                "this classifier has not kept its texts; fit it again, or use partial_fit from the"
                " start, and pickle"
            )
        return learnt

    def _adopt(self, learnt: Trainer | Model, classes: Array, takes_batches: bool = False) -> Self:
        self._learnt, self.classes_, self._takes_batches = learnt, classes, takes_batches
        return self
