"""The classifier's models, in both forms."""

import random

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from lmapps import LanguageModelClassifier, NgramModel
from lmapps.apps.classify.model.explaining import ngram_leads
from lmapps.apps.classify.task import classifier_for
from lmapps.lm.classes import table
from lmapps.lm.combine.interpolation import Interpolation
from lmapps.lm.smoothing import SMOOTHERS
from lmapps.lm.training import Training
from lmapps.task import Trial
from tests.topics import LABELS, NAIVE_BAYES, NEW, NEW_LABELS, TEXTS, topics


def test_a_worked_example():
    texts, labels = ["red red apple", "red pear", "green leek"], ["fruit", "fruit", "vegetable"]
    model = LanguageModelClassifier(**NAIVE_BAYES).fit(texts, labels)
    fruit, vegetable = 2 / 3 * (4 / 10) * (1 / 10), 1 / 3 * (1 / 7) * (2 / 7)  # V is 5
    assert model.predict_proba(["red leek soup"])[0, 0] == pytest.approx(
        fruit / (fruit + vegetable)
    )


@pytest.mark.parametrize("weights", [None, np.linspace(0.1, 3, len(TEXTS))])
def test_unigrams_with_laplace_are_multinomial_naive_bayes(weights):
    peer = make_pipeline(CountVectorizer(), MultinomialNB())
    peer.fit(TEXTS, LABELS, multinomialnb__sample_weight=weights)
    ours = LanguageModelClassifier(**NAIVE_BAYES).fit(TEXTS, LABELS, weights)
    texts = [*NEW, "", "never seen"]
    np.testing.assert_allclose(ours.predict_proba(texts), peer.predict_proba(texts), atol=1e-5)


@pytest.mark.parametrize("markers", [True, False])
@pytest.mark.parametrize(
    ("smoothing", "fixed"),
    [
        *((smoothing, {}) for smoothing in SMOOTHERS),
        *((name, {"discount": 0.7}) for name in ("absolute", "kneser-ney", "kneser-ney-backoff")),
        ("interpolated", {"lambdas": (0.2, 0.3, 0.4)}),
        ("interpolated", {"buckets": False}),
    ],
)
def test_the_textbook_form_is_the_toolkits_model_for_each_class(smoothing, fixed, markers):
    options = {"order": 3, "smoothing": smoothing, "sentence_markers": markers, **fixed}
    ours = LanguageModelClassifier(**options).fit(TEXTS, LABELS)
    own = TEXTS[1::3]
    model = NgramModel.train(own, tokenizer="whitespace", vocabulary=TEXTS, **options)
    texts = own if smoothing == "mle" else [*NEW, "unseen w1"]
    expected = [np.log2(model.perplexity([text])) for text in texts[-20:]]
    np.testing.assert_allclose(ours.transform(texts[-20:])[:, 1], expected, atol=1e-4)
    assert np.isfinite(ours.predict_log_proba(NEW)).all()


@pytest.mark.parametrize("markers", [True, False])
@pytest.mark.parametrize("smoothing", ["laplace", "katz", "kneser-ney"])
def test_a_background_is_interpolated_with_each_class(smoothing, markers, monkeypatch):
    monkeypatch.setattr(table, "MOST_SCORES", 20)  # so that texts straddle the runs of tokens
    common = {"tokenizer": "whitespace", "sentence_markers": markers}
    general = [*topics(5, 40, 2)[0], "only here"]
    background = NgramModel.train(general, 4, **common)
    ours = LanguageModelClassifier(
        3, smoothing, background=background, background_weight=0.3, **common
    ).fit(TEXTS, LABELS)
    own = NgramModel.train(TEXTS[2::3], 3, smoothing, vocabulary=TEXTS + general, **common)
    mixture, texts = Interpolation([own, background], [0.7, 0.3]), [*NEW[:20], "only here unseen"]
    expected = [np.log2(mixture.perplexity([text])) for text in texts]
    np.testing.assert_allclose(ours.transform(texts)[:, 2], expected, atol=1e-4)


def test_the_evaluation_task_runs_the_estimator_on_the_judged_model():
    training = Training(3, "additive", "whitespace", alpha=0.2)
    judged = NgramModel.train(NEW, 3, "additive", tokenizer="whitespace", alpha=0.2)
    ours = classifier_for(Trial(judged, training), 0.7).fit(TEXTS, LABELS)
    users = LanguageModelClassifier(
        3, "additive", alpha=0.2, background=judged, background_weight=0.7
    )
    assert (ours.transform(NEW) == users.fit(TEXTS, LABELS).transform(NEW)).all()
    assert classifier_for(Trial(judged, None), 0).smoothing == "kneser-ney"


def test_a_fraction_of_a_count_loses_that_fraction_of_the_discount():
    options = NAIVE_BAYES | {"smoothing": "absolute", "discount": 0.5}
    model = LanguageModelClassifier(**options).fit(["a", "b", "c"], [0, 0, 1], [0.5, 1.5, 1])
    left = (0.25 + 0.5) / 2
    assert 2 ** -model.transform(["a", "c"])[:, 0] == pytest.approx([0.25 / 2 + left / 3, left / 3])


def test_the_default_forms_class_models_sum_to_one():
    marked = LanguageModelClassifier(order=3).fit(["a", "a a", "b", "a b"], [0, 0, 1, 1])
    texts = [""]
    for length in range(9):
        texts += [
            f"{text} {word}" for text in texts if len(text.split()) == length for word in "abz"
        ]
    totals = 2 ** (
        -marked.transform(texts) * np.array([len(text.split()) + 1 for text in texts])[:, None]
    )
    assert totals.sum(axis=0) == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("skip_unknown", [False, True])
@pytest.mark.parametrize("markers", [False, True])
def test_the_default_form_takes_every_way_of_reading(markers, skip_unknown, tmp_path):
    model = LanguageModelClassifier(3, sentence_markers=markers, skip_unknown=skip_unknown)
    model.fit(["", *TEXTS], ["c0", *LABELS]).save(tmp_path / "c")
    assert model.load(tmp_path / "c").score(["", *NEW], ["c0", *NEW_LABELS]) > 0.7


def test_mle_gives_an_unseen_word_the_floor():
    model = LanguageModelClassifier(1, "mle", sentence_markers=False).fit(["a", "b"], [0, 1])
    assert model.transform(["a"])[0] == pytest.approx([0, 200 * np.log2(10)], abs=1e-4)


def test_partial_fit_equals_fit_and_weights_equal_repeats():
    model = LanguageModelClassifier(smoothing="kneser-ney")
    for start in range(0, 300, 100):
        model.partial_fit(
            TEXTS[start : start + 100], LABELS[start : start + 100], ["c0", "c1", "c2"]
        )
        model.predict(NEW[:1])
    expected = clone(model).fit(TEXTS, LABELS).predict_proba(NEW)
    np.testing.assert_allclose(model.predict_proba(NEW), expected, atol=1e-6)
    weights = np.arange(300) % 4
    repeated = clone(model).fit(np.repeat(TEXTS, weights), np.repeat(LABELS, weights))
    weighted = model.fit(TEXTS, LABELS, weights)
    np.testing.assert_allclose(weighted.predict_proba(NEW), repeated.predict_proba(NEW), atol=1e-5)


def test_a_thousand_classes():
    model = LanguageModelClassifier().fit(*topics(0, 6000, 1000))
    assert model.score(*topics(1, 1000, 1000)) > 0.6


@pytest.mark.parametrize("has_background", [False, True])
def test_explanations_add_up_to_the_decision(has_background):
    background = NgramModel.train(NEW, 1, tokenizer="whitespace") if has_background else None
    fitted = LanguageModelClassifier(background=background).fit(TEXTS, LABELS)
    text = "w1 c2x1 w2 c2x3 c0x1"
    assert {reason.ngram for reason in fitted.explain(text, 2)} == {"c2x1", "c2x3"}
    ensemble, pair = fitted.model_, np.array([2, 0])
    leads = (
        sum(ngram_leads(ensemble, number, view.encode([text]), *pair).values())
        for number, view in enumerate(ensemble.views)
    )
    biases = sum(
        0.3 * weights[-1] * view.linear.weights[0]
        for view, weights in zip(ensemble.views, ensemble.weights, strict=True)
    )
    rest = (ensemble.joint_log_likelihood([text])[0] - ensemble.intercepts - biases)[pair]
    assert sum(leads) == pytest.approx(rest[0] - rest[1], 1e-4)


UNSPACED = {
    "Chinese": ("足球 比赛 教练", "米饭 面条 厨师", "今天 我们 觉得 非常 已经"),
    "Japanese": ("サッカー しあい 監督", "ごはん ラーメン 料理", "きょう わたし とても もう です"),
    "Thai": ("ฟุตบอล ทีม แชมป์", "ข้าว อาหาร ผัก", "วันนี้ เรา มาก แล้ว คิด"),
}


def unspaced(language, seed):
    *subjects, fillers = map(str.split, UNSPACED[language])
    rng, labels = random.Random(seed), [0, 1] * 30
    texts = [rng.choices(subjects[label], k=3) + rng.choices(fillers, k=4) for label in labels]
    return ["".join(rng.sample(words, len(words))) for words in texts], labels


@pytest.mark.parametrize("smoothing", [None, "laplace"])
@pytest.mark.parametrize("language", UNSPACED)
def test_text_without_spaces(language, smoothing, tmp_path):
    LanguageModelClassifier(smoothing=smoothing).fit(*unspaced(language, 0)).save(tmp_path / "c")
    model, (texts, labels) = LanguageModelClassifier.load(tmp_path / "c"), unspaced(language, 1)
    assert model.score(texts, labels) > 0.9
    assert (model.transform(texts).argmin(axis=1) == labels).mean() > 0.9
    assert model.explain(texts[0])[0].ngram.replace(" </s>", "").replace("<s> ", "") in texts[0]


def test_the_whitespace_tokenizer_keeps_segmented_words_whole():
    model = LanguageModelClassifier(tokenizer="whitespace", **NAIVE_BAYES)
    assert model.fit(["上海", "海上"], [0, 1]).predict(["上海", "海上"]).tolist() == [0, 1]


@pytest.mark.parametrize("smoothing", [None, "witten-bell"])
def test_fit_transform_scores_each_text_as_if_it_were_new(smoothing):
    rng = random.Random(0)
    texts = [" ".join(f"w{rng.randrange(500)}" for _ in range(10)) for _ in range(100)] * 2
    labels = [0, 1] * 100  # the texts say nothing about them, and each text has a copy
    model = LanguageModelClassifier(smoothing=smoothing)
    assert (model.fit_transform(texts, labels).argmin(axis=1) == labels).mean() < 0.7
    assert (model.transform(texts).argmin(axis=1) == labels).all()
    assert (model.fit_transform(TEXTS, LABELS).argmin(axis=1) == np.arange(300) % 3).mean() > 0.7


@pytest.mark.parametrize("smoothing", [None, *SMOOTHERS])
@pytest.mark.parametrize("texts", [["a b", "c d", "a e"], ["same"] * 3, ["", "a", ""]])
def test_fit_transform_takes_classes_of_one_text(texts, smoothing):
    model = LanguageModelClassifier(smoothing=smoothing)
    assert np.isfinite(model.fit_transform(iter(texts), [0, 1, 0], [1, 1, 0])).all()
