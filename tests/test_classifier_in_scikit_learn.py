"""The classifier as a part of scikit-learn's own estimators."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import StackingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from lmapps import LanguageModelClassifier
from tests.topics import LABELS, NEW, NEW_LABELS, TEXTS, tagged

TAGGED, FLAGS = tagged(0)


@pytest.mark.parametrize("column", ["text", ["text"]])
def test_column_transformer_joins_it_with_other_columns(column):
    def frame(texts, labels):  # the text cannot tell a class's two halves apart
        halves = np.arange(300) % 2
        return pd.DataFrame({"text": texts, "half": halves}), np.char.add(
            labels, halves.astype(str)
        )

    columns = ColumnTransformer(
        [("lm", LanguageModelClassifier(), column)], remainder="passthrough"
    )
    pipeline = make_pipeline(columns, LogisticRegression(max_iter=500)).fit(*frame(TEXTS, LABELS))
    assert pipeline.score(*frame(NEW, NEW_LABELS)) > 0.65


def test_grid_search_chooses_class_weights():
    grid = {"class_weight": [{"c0": 0}, "balanced"]}
    search = GridSearchCV(LanguageModelClassifier(), grid, scoring="f1_macro", cv=2)
    assert search.fit(TEXTS, LABELS).best_params_ == {"class_weight": "balanced"}


def test_grid_search_and_cross_validation_take_several_labels():
    model, flags = LanguageModelClassifier(), np.array(FLAGS)
    scoring = ["f1_micro", "roc_auc"]
    search = GridSearchCV(model, {"threshold": [0, 0.5]}, scoring=scoring, refit="f1_micro", cv=2)
    assert search.fit(TAGGED, flags).best_params_ == {"threshold": 0.5}
    assert search.cv_results_["mean_test_roc_auc"].min() > 0.95
    probabilities = cross_val_predict(model, TAGGED, flags, cv=2, method="predict_proba")
    assert (probabilities.round() == flags).mean() > 0.9


def test_one_vs_rest():
    model = OneVsRestClassifier(LanguageModelClassifier())
    assert model.fit(TEXTS, LABELS).score(NEW, NEW_LABELS) > 0.7
    own = LanguageModelClassifier().fit(TAGGED, FLAGS).predict_proba(NEW)
    np.testing.assert_allclose(model.fit(TAGGED, FLAGS).predict_proba(NEW), own, atol=1e-6)


@pytest.mark.parametrize("is_multilabel", [False, True])
def test_stacking(is_multilabel):
    parts = [("lm", LanguageModelClassifier())]
    if is_multilabel:
        model = StackingClassifier(parts, OneVsRestClassifier(LogisticRegression()), cv=2)
        assert model.fit(TAGGED, np.array(FLAGS)).score(*tagged(1)) > 0.85
    else:
        parts.append(("svm", make_pipeline(TfidfVectorizer(), LinearSVC())))
        assert StackingClassifier(parts, cv=2).fit(TEXTS, LABELS).score(NEW, NEW_LABELS) > 0.7
