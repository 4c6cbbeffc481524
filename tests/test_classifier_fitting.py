"""How the default form weighs and calibrates its scores, from few texts or many."""

import random

import numpy as np
import pytest
from sklearn.base import clone

from lmapps import LanguageModelClassifier
from lmapps.apps.classify.model.splitting import scored_folds
from lmapps.apps.classify.model.weighing import likeliest_weights
from lmapps.metrics.calibration import calibration_error
from tests.topics import LABELS, NEW, TEXTS, topics


def test_it_is_accurate_calibrated_and_deterministic():
    model, (texts, labels) = LanguageModelClassifier().fit(*topics(2, 2000)), topics(3, 2000)
    probabilities = model.predict_proba(texts)
    assert (
        0.8
        < model.score(texts, labels)
        == pytest.approx(probabilities.max(axis=1).mean(), abs=0.03)
    )
    assert (clone(model).fit(*topics(2, 2000)).predict_proba(texts) == probabilities).all()


def test_weights_shift_the_default_form():
    texts, labels = ["same"] * 4, [0, 0, 1, 1]
    assert LanguageModelClassifier().fit(texts, labels, [1, 1, 9, 9]).predict(["same"]) == [1]
    assert LanguageModelClassifier().fit(texts, labels, [1, 1, 0, 0]).predict(["same"]) == [0]


@pytest.mark.parametrize("sizes", [(2, 2), (3, 2), (5, 5), (8, 1), (8, 7)])
def test_a_few_texts_are_enough_to_tell_classes_apart(sizes):
    good = ["fine", "lovely", "superb", "witty", "moving", "clever", "warm", "bright"]
    bad = ["dull", "awful", "tedious", "clumsy", "boring", "weak", "silly", "flat"]
    nouns = ["film", "cast", "script", "plot", "ending", "score"]
    labels = ["pos"] * sizes[0] + ["neg"] * sizes[1]
    for seed in range(10):
        rng = random.Random(seed)
        words = rng.sample(good, sizes[0]) + rng.sample(bad, sizes[1])
        texts = [f"a {word} {rng.choice(nouns)}" for word in words]
        assert LanguageModelClassifier().fit(texts, labels).predict(texts).tolist() == labels


def test_held_out_texts_that_tell_nothing_do_not_silence_the_views():
    for seed in range(5):
        rng = random.Random(seed)
        texts = ["".join(rng.choices("abcdefghij ", k=30)) for _ in range(80)]
        labels = rng.choices([0, 1], k=80)
        assert LanguageModelClassifier().fit(texts, labels).score(texts, labels) > 0.95


@pytest.mark.parametrize(("each", "count"), [(1, 0), (2, 2), (5, 5), (100, 5)])
def test_each_of_a_few_texts_is_scored_once_by_models_without_it(each, count):
    labels = np.arange(3 * each) % 3
    folds = scored_folds([f"text {n}" for n in range(len(labels))], labels, 3)
    assert len(folds) == count
    assert np.all(sum(folds) == min(count, 1))
    assert all(np.bincount(labels[fold]).tolist() == [each // count] * 3 for fold in folds)


def test_scored_folds_keep_copies_together_and_leave_each_class_a_text():
    texts, labels = [*"abcdeabcde", "alone"], np.array([0] * 10 + [1])
    folds = np.array(scored_folds(texts, labels, 2))
    assert (folds[:, :5] == folds[:, 5:10]).all()
    assert folds.sum(axis=0).tolist() == [1] * 10 + [0]


def test_weights_stay_near_the_usual_ones_until_many_texts_say_otherwise():
    rng, usual = np.random.default_rng(0), np.ones(2)
    terms = rng.normal(size=(2, 5000, 4))
    labels = (2 * terms[0] + rng.gumbel(size=(5000, 4))).argmax(axis=1)
    few, many = (
        likeliest_weights(terms[:, :n], np.zeros(4), labels[:n], np.ones(n), usual)[0]
        for n in (5, 5000)
    )
    assert few[1] / few[0] == pytest.approx(1, abs=0.25)
    assert many == pytest.approx([2, 0], abs=0.1)


def test_five_texts_a_class_give_calibrated_probabilities():
    (texts, labels), errors = topics(99, 600, 10), []
    for seed in range(5):
        model = LanguageModelClassifier().fit(*topics(seed, 50, 10))
        confidences = model.predict_proba(texts).max(axis=1)
        errors.append(calibration_error(confidences, model.predict(texts) == labels))
    assert np.mean(errors) < 8


def test_calibration_keeps_what_weights_ask_for():
    weights = np.where(np.array(LABELS) == "c0", 10, 1)
    plain, leaning = (
        LanguageModelClassifier().fit(TEXTS, LABELS, each) for each in (None, weights)
    )
    assert leaning.predict_proba(NEW)[:, 0].mean() > plain.predict_proba(NEW)[:, 0].mean() + 0.05
