import enum
import io
import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from lmapps import LanguageModelClassifier, NgramModel
from tests.topics import LABELS, NAIVE_BAYES, NEW, NEW_LABELS, TEXTS, topics


@pytest.fixture(scope="module")
def fitted():
    return LanguageModelClassifier().fit(TEXTS, LABELS)


@pytest.mark.parametrize("smoothing", [None, "witten-bell"])
def test_a_background_is_explained_cloned_and_saved(smoothing, tmp_path):
    background = NgramModel.train(topics(5)[0], 1, tokenizer="whitespace")
    model = LanguageModelClassifier(smoothing=smoothing, background=background).fit(TEXTS, LABELS)
    assert model.score(NEW, NEW_LABELS) > 0.7
    assert model.explain("w1 c2x1 c2x1 c2x1 w2")[0].ngram == "c2x1"
    assert model.predict([]).shape == (0,)
    model.save(tmp_path / "c")
    loaded = LanguageModelClassifier.load(tmp_path / "c")
    for copy in (loaded, clone(loaded).fit(TEXTS, LABELS), pickle.loads(pickle.dumps(model))):
        np.testing.assert_allclose(copy.predict_proba(NEW), model.predict_proba(NEW), atol=1e-9)


@pytest.mark.parametrize(
    ("options", "weights", "message"),
    [
        ({"C": float("nan")}, None, "C must be above 0"),
        ({"char_order": 2.5}, None, "char_order must be from 0"),
        ({"alpha": 1}, None, "name a smoothing"),
        ({"background": "english"}, None, "must be a model"),
        ({"background_weight": 1}, None, "background_weight must be"),
        ({"background": True, "tokenizer": "char"}, None, "its own tokenizer"),
        ({"background": True, "sentence_markers": False}, None, "sentence_markers=True"),
        ({"smoothing": "katz"}, [0.5, 1], "whole sample weights"),
        ({}, [1, -1], "sample_weight: Negative"),
        ({}, [1, np.nan], "sample_weight: .*NaN"),
        ({}, ["x", 1], "sample_weight: .*'x'"),
        ({}, [0, 0], "not all zero"),
        ({}, [1], "needs 2 numbers"),
    ],
)
def test_bad_settings_name_their_cause(options, weights, message):
    if options.get("background") is True:
        options = options | {"background": NgramModel.train(["a b"])}
    with pytest.raises(ValueError, match=message):
        LanguageModelClassifier(**options).fit(["a", "b"], [0, 1], weights)


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_no_attributes_set_in_init",
        "check_get_params_invariance",
        "check_set_params",
        "check_parameters_default_constructible",
        "check_mixin_order",
    ],
)
def test_scikit_learns_checks(check):
    getattr(estimator_checks, check)("LanguageModelClassifier", LanguageModelClassifier())


def test_it_works_inside_scikit_learn(fitted):
    frame, model = (
        pd.DataFrame({"text": TEXTS, "n": 1}, index=range(300, 0, -1)),
        LanguageModelClassifier(),
    )
    search = GridSearchCV(
        make_pipeline(model), {"languagemodelclassifier__order": [1, 2]}, n_jobs=2, cv=2
    )
    assert search.fit(frame["text"], LABELS).best_score_ > 0.7
    assert CalibratedClassifierCV(model, cv=2).fit(TEXTS, LABELS).score(NEW, NEW_LABELS) > 0.7
    columns = ColumnTransformer([("lm", model, ["text"])]).set_output(transform="pandas")
    pipeline = make_pipeline(columns, LogisticRegression()).fit(frame, LABELS)
    assert pipeline.score(pd.DataFrame({"text": NEW, "n": 1}), NEW_LABELS) > 0.7
    assert list(columns.get_feature_names_out()) == [f"lm__cross_entropy_c{n}" for n in range(3)]
    assert fitted.decision_function(NEW).shape == (300, 3)
    assert fitted.predict([]).shape == (0,)
    with pytest.raises(NotFittedError):
        model.predict(NEW)


@pytest.mark.parametrize("smoothing", [None, "witten-bell"])
def test_copies_predict_alike(smoothing, tmp_path):
    model, buffer = LanguageModelClassifier(smoothing=smoothing).fit(TEXTS, LABELS), io.BytesIO()
    expected = model.predict_proba(NEW)
    joblib.dump(model, tmp_path / "j"), model.save(tmp_path / "c"), pickle.dump(model, buffer)
    copies = (
        joblib.load(tmp_path / "j", "r"),
        model.load(tmp_path / "c"),
        pickle.loads(buffer.getvalue()),
    )
    del model
    for copy in copies:
        assert (copy.predict_proba(NEW) == expected).all()


Mood = enum.Enum("Mood", "GOOD BAD")


@pytest.mark.parametrize(
    "labels",
    [
        [1, 0],
        [True, False],
        [2.0, 1.0],
        [(1, "a"), (0, "b")],
        list(Mood),
        pd.Series(["y", "n"], dtype="category"),
        pd.Series([7, 3], dtype="Int64"),
        np.array(["y", "n"]),
    ],
)
def test_any_kind_of_label_and_one_example_a_class(labels):
    model = LanguageModelClassifier().fit(np.array(["good film", "bad film"]), labels)
    assert model.predict(["good", "bad"]).tolist() == list(labels)
    assert (model.decision_function(["good"]) > 0) == (model.classes_[1] == labels[0])
    assert model.predict_proba(["", "ŋŋ"]).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        (["a", None], [0, 1], "text 1 is missing"),
        (pd.Series(["a", pd.NA], dtype="string"), [0, 1], "text 1 is missing"),
        (["a", "b"], [0, np.nan], "label 1 is missing"),
        (["a", "b"], [0, 0], "only one class"),
        (["a", "b"], [0, "x"], "mix strings"),
        (np.ones((2, 3)), [0, 1], "not numbers"),
        (csr_array(np.ones((2, 3))), [0, 1], "not numbers"),
        ([["a", "b"], ["c", "d"]], [0, 1], "one column"),
        ("ab", [0, 1], "single string"),
        (["a", "b"], [0, 1, 1], "2 texts and 3 labels"),
    ],
)
def test_bad_input_is_a_clear_value_error(texts, labels, message):
    with pytest.raises(ValueError, match=message):
        LanguageModelClassifier().fit(texts, labels)


@pytest.mark.parametrize(
    "labels", [[2**64 - 1, 2**64 - 2, 7], [2**63 + 1, 2**63 + 2, -1], [2**70, 2**70 + 1, 0]]
)
def test_large_integer_labels_are_exact(labels, tmp_path):
    texts = ["red apple", "green leek", "blue plum"]
    LanguageModelClassifier().fit(texts, labels).save(tmp_path / "c")
    loaded = LanguageModelClassifier.load(tmp_path / "c")
    assert loaded.predict(texts).tolist() == labels
    assert loaded.score(texts, [labels[1], *labels[1:]]) == pytest.approx(2 / 3)
    grown = LanguageModelClassifier(**NAIVE_BAYES).partial_fit(texts, labels, labels)
    assert grown.predict(texts).tolist() == labels


def test_half_of_a_surrogate_pair_in_a_text():
    texts = ["good \ud83d", "bad \udc00"]
    assert LanguageModelClassifier().fit(texts, [1, 0]).predict(texts).tolist() == [1, 0]
