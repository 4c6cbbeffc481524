"""Class weights, abstaining, batches, and finding wrong labels."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import recall_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from lmapps import LanguageModelClassifier
from lmapps.apps.classify import trainer
from tests.topics import LABELS, NAIVE_BAYES, NEW, NEW_LABELS, TEXTS

IS_KEPT = (np.array(LABELS) != "c0") | (np.arange(300) < 30)
UNEVEN = np.array(TEXTS)[IS_KEPT], np.array(LABELS)[IS_KEPT]
CLASSES = ["c0", "c1", "c2"]


@pytest.mark.parametrize("smoothing", [None, "kneser-ney"])
def test_class_weights_raise_a_rare_classs_recall(smoothing):
    def recall(weights):
        model = LanguageModelClassifier(smoothing=smoothing, class_weight=weights).fit(*UNEVEN)
        return recall_score(NEW_LABELS, model.predict(NEW), average=None)[0]

    assert 0 == recall({"c0": 0}) < recall(None) < recall("balanced") < recall({"c0": 1000})


def test_balanced_naive_bayes_has_even_priors():
    model = LanguageModelClassifier(**NAIVE_BAYES, class_weight="balanced").fit(*UNEVEN)
    peer = make_pipeline(CountVectorizer(), MultinomialNB(fit_prior=False)).fit(*UNEVEN)
    np.testing.assert_allclose(model.predict_proba(NEW), peer.predict_proba(NEW), atol=1e-5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"class_weight": "even"}, "None, 'balanced' or a dict"),
        ({"class_weight": [1, 2]}, "None, 'balanced' or a dict"),
        ({"class_weight": {0: -1}}, "for 0 must be a finite number"),
        ({"class_weight": {0: np.nan}}, "for 0 must be a finite number"),
        ({"class_weight": {1: "2"}}, "for 1 must be a finite number"),
        ({"class_weight": {"0": 2}}, "names '0', which is not among"),
        ({"class_weight": {0: 0, 1: 0}}, "zero for every class"),
        ({"threshold": 80}, "threshold must be a probability"),
        ({"threshold": np.nan}, "threshold must be a probability"),
    ],
)
def test_bad_weights_and_thresholds_name_their_cause(options, message):
    with pytest.raises(ValueError, match=message):
        LanguageModelClassifier(**options).fit(["a", "b"], [0, 1])


def test_weights_for_every_class_do_for_a_fold_that_lacks_one_and_are_saved(tmp_path):
    options = {
        "class_weight": {0: 1, 1: np.float64(3), 2: 1},
        "threshold": 0.6,
        "abstain_label": -1,
    }
    model = LanguageModelClassifier(**options).fit(["good", "bad"], [0, 1])
    model.save(tmp_path / "c")
    loaded = LanguageModelClassifier.load(tmp_path / "c")
    assert loaded.get_params() == model.get_params()
    assert (loaded.predict_proba(NEW) == model.predict_proba(NEW)).all()


def test_predict_abstains_below_the_threshold():
    model = LanguageModelClassifier().fit(TEXTS, LABELS)
    always, is_sure = model.predict(NEW), model.predict_proba(NEW).max(axis=1) >= 0.8
    answers = model.set_params(threshold=0.8).predict(NEW)
    assert answers.tolist() == np.where(is_sure, always, None).tolist()
    is_right = always == NEW_LABELS
    assert is_right[is_sure].mean() > is_right.mean()
    assert model.score(NEW, NEW_LABELS) == (is_right & is_sure).mean()
    assert set(model.set_params(abstain_label="unsure").predict(NEW)) == {*CLASSES, "unsure"}
    assert set(model.set_params(abstain_label=-1).predict(NEW)) == {*CLASSES, -1}


def test_batches_equal_one_fit_and_cost_one(monkeypatch):
    fits, fit = [], trainer.fit_combined
    monkeypatch.setattr(
        trainer, "fit_combined", lambda *given, **named: fits.append(1) or fit(*given, **named)
    )
    model = LanguageModelClassifier(class_weight="balanced")
    for start in range(0, 300, 2):
        model.partial_fit(TEXTS[start : start + 2], LABELS[start : start + 2], CLASSES)
    probabilities = model.predict_proba(NEW)
    assert (len(fits), model.score(NEW, NEW_LABELS) > 0.7) == (1, True)
    assert (clone(model).fit(TEXTS, LABELS).predict_proba(NEW) == probabilities).all()
    continued = pickle.loads(
        pickle.dumps(clone(model).partial_fit(TEXTS[:200], LABELS[:200], model.classes_))
    )
    assert (
        continued.partial_fit(TEXTS[200:], LABELS[200:]).predict_proba(NEW) == probabilities
    ).all()


def test_a_first_batch_may_lack_classes_and_a_bad_batch_changes_nothing(tmp_path):
    model = LanguageModelClassifier()
    with pytest.raises(ValueError, match="must list all the classes"):
        model.partial_fit(["a"], ["c1"])
    assert model.partial_fit(["a"], ["c1"], CLASSES).predict(["b"]).tolist() == ["c1"]
    for labels, classes, message in [
        (["c9"], None, "'c9' is not among"),
        (["c0"], ["c0", "c1"], "classes must be the same"),
        ([[0, 1, 0]], None, "one label a text"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.partial_fit(["b"], labels, classes)
    assert model.predict(["b"]).tolist() == ["c1"]
    model.save(tmp_path / "c")
    with pytest.raises(ValueError, match="has not kept its texts"):
        model.load(tmp_path / "c").partial_fit(["b"], ["c0"])


@pytest.mark.parametrize("smoothing", [None, "laplace"])
def test_flipped_labels_are_found_and_a_lone_class_is_not_judged(smoothing):
    texts = [f"w{row} {label}x{row % 4} {label}x{row % 5}" for row, label in enumerate(LABELS)]
    labels = ["c1" if row in (30, 92) else label for row, label in enumerate(LABELS)]
    model = LanguageModelClassifier(smoothing=smoothing)
    found = model.find_mislabelled([*texts, "c0x1 c0x2"], [*labels, "lone"])
    assert sorted(each[:3] for each in found) == [(30, "c1", "c0"), (92, "c1", "c2")]
    assert found[0].probability >= found[1].probability >= 0.8
    assert not hasattr(model, "classes_")


def test_any_class_can_be_explained():
    model = LanguageModelClassifier().fit(TEXTS, LABELS)
    assert model.explain("c0x1 c0x2 c0x3 c1x1", label="c1")[0].ngram == "c1x1"
    with pytest.raises(ValueError, match="'c9' is not among"):
        model.explain("a", label="c9")


@pytest.mark.parametrize("abstention", [None, np.nan, pd.NA])
def test_an_abstention_may_be_any_missing_value(abstention):
    model = LanguageModelClassifier(1, "laplace", threshold=0.6, abstain_label=abstention)
    sure, unsure = model.fit(["a a a", "b b b"], [0, 1]).predict(["a a a", "c"])
    assert (type(sure), sure, unsure is abstention) == (int, 0, True)
    assert model.score(["a a a", "c"], [0, 1]) == 0.5


def test_a_pickle_after_fit_holds_no_training_text():
    model = LanguageModelClassifier().fit(["My Secret Plan is this", "Another Text"], [0, 1])
    assert b"My Secret Plan" not in pickle.dumps(model)
    assert pickle.loads(pickle.dumps(model)).predict(["plan"]).tolist() == [0]
    assert model.partial_fit(["more"], [1]).predict(["more"]).tolist() == [1]
