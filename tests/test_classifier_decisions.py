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
from tests.topics import LABELS, NAIVE_BAYES, NEW, NEW_LABELS, TEXTS, topics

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


@pytest.fixture
def fits(monkeypatch):
    """How many texts each fit of the default form has read."""
    sizes, fit = [], trainer.fit_combined

    def counted(recipes, texts, *given, **named):
        sizes.append(len(texts))
        return fit(recipes, texts, *given, **named)

    monkeypatch.setattr(trainer, "fit_combined", counted)
    return sizes


def test_batches_equal_one_fit_and_cost_one(fits):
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


@pytest.fixture
def streaming(monkeypatch):
    """Allow so few fits that one more must wait until the texts have doubled."""
    monkeypatch.setattr(trainer, "_MOST_READINGS", 2)

    def used_often(y, classes=None, **options):
        model = LanguageModelClassifier(**options)
        for part in (slice(0, 150), slice(150, 200)):
            model.partial_fit(TEXTS[part], y[part], classes).predict(NEW[:1])
        return model

    return used_often


def test_predicting_after_every_batch_reads_each_text_a_bounded_number_of_times(fits, streaming):
    model, (texts, labels) = streaming(LABELS, CLASSES), topics(2, 600)
    for start in range(0, 600, 20):
        model.partial_fit(texts[start : start + 20], labels[start : start + 20])
        assert model.score(NEW, NEW_LABELS) > 0.7
    assert fits == [150, 200, 360, 720]


def test_a_batch_counts_before_the_next_fit(fits, streaming, tmp_path):
    model, lesson = streaming(LABELS, CLASSES), ["zig zag", "zag zig", "zag", "quux", ""]
    labels = ["c1", "c1", "c1", "c2", "c0"]
    assert model.partial_fit(lesson, labels).predict(lesson[:4]).tolist() == labels[:4]
    between = model.predict_proba(NEW)
    assert (pickle.loads(pickle.dumps(model)).predict_proba(NEW) == between).all()
    assert np.allclose(model.predict_proba(NEW[7:8]), between[7]) and len(fits) == 2
    model.save(tmp_path / "c")
    whole = clone(model).fit(TEXTS[:200] + lesson, LABELS[:200] + labels).predict_proba(NEW)
    for each in (model, model.load(tmp_path / "c")):
        assert (each.predict_proba(NEW) == whole).all()


def test_several_labels_and_class_weights_between_fits(fits, streaming):
    flags = [[label == "c0", label == "c1"] for label in LABELS]
    plain, weighted = (streaming(flags, class_weight=each) for each in (None, {1: 4}))
    for model in (plain, weighted):
        assert model.partial_fit(["zig"] * 9, [[1, 1]] * 9).predict(["zig"]).tolist() == [[1, 1]]
    gaps = weighted.decision_function(NEW) - plain.decision_function(NEW)
    assert np.allclose(gaps, np.log([1, 4])) and max(fits) == 200


def test_a_new_class_or_unlabelled_texts_do_not_wait(fits, streaming):
    model = streaming(LABELS, [*CLASSES, "new"])
    assert model.partial_fit(["zig zag"] * 3, ["new"] * 3).predict(["zig zag"]).tolist() == ["new"]
    assert fits == [150, 200, 203]
    model.add_unlabelled(NEW[:20]).predict(NEW[:1])
    assert max(fits) > 203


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
