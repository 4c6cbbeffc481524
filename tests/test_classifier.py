import random
import tracemalloc

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from lmapps import LanguageModelClassifier, NgramModel
from lmapps.apps.classify.model import english as english_module
from lmapps.apps.classify.model import linear as linear_module
from lmapps.apps.classify.model.explaining import ngram_leads
from lmapps.apps.classify.model.linear import Linear
from lmapps.apps.classify.model.splitting import scored_folds
from lmapps.apps.classify.model.weighing import likeliest_weights
from lmapps.apps.classify.task import classifier_for
from lmapps.lm.classes import index as class_index
from lmapps.lm.classes import table
from lmapps.lm.classes import training as class_training
from lmapps.lm.combine.interpolation import Interpolation
from lmapps.lm.count.counts import NgramCounts
from lmapps.lm.smoothing import SMOOTHERS
from lmapps.lm.training import Training
from lmapps.metrics.calibration import calibration_error
from lmapps.support.archive import Archive
from lmapps.task import Trial
from tests.topics import LABELS, NAIVE_BAYES, NEW, NEW_LABELS, TEXTS, topics


@pytest.fixture(scope="module")
def fitted():
    return LanguageModelClassifier().fit(TEXTS, LABELS)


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


def test_the_linear_model_solves_linear_svcs_problem():
    counts = csr_array(CountVectorizer().fit_transform(TEXTS).astype(np.float32))
    linear, numbers = (
        Linear.blank(counts, counts[:3], np.ones(counts.shape[1])),
        np.unique(LABELS, return_inverse=True)[1],
    )
    vectors = linear.vectors(counts)
    linear.descend(counts, numbers, np.ones(300), np.zeros((300, 3), np.float32), 60)
    peer = LinearSVC(fit_intercept=False, tol=1e-6).fit(vectors.toarray(), numbers)
    np.testing.assert_allclose(linear.weights.T, peer.coef_, atol=1e-3)


def test_it_is_accurate_calibrated_and_deterministic():
    model, (texts, labels) = LanguageModelClassifier().fit(*topics(2, 2000)), topics(3, 2000)
    probabilities = model.predict_proba(texts)
    assert (
        0.8
        < model.score(texts, labels)
        == pytest.approx(probabilities.max(axis=1).mean(), abs=0.03)
    )
    assert (clone(model).fit(*topics(2, 2000)).predict_proba(texts) == probabilities).all()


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


def test_weights_shift_the_default_form():
    texts, labels = ["same"] * 4, [0, 0, 1, 1]
    assert LanguageModelClassifier().fit(texts, labels, [1, 1, 9, 9]).predict(["same"]) == [1]
    assert LanguageModelClassifier().fit(texts, labels, [1, 1, 0, 0]).predict(["same"]) == [0]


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


SUBJECTS = ["the doctor treated the patient", "the senate passed the law", "bake the bread slowly"]
UNSEEN = ["hospital surgery", "congress voted", "butter and cheese"]


@pytest.fixture(scope="module")
def english():
    return LanguageModelClassifier().fit(SUBJECTS, [0, 1, 2])


def test_english_words_count_though_no_training_text_has_them(english):
    assert english.predict(UNSEEN).tolist() == [0, 1, 2]
    assert english.explain("xyzzy surgery")[0].ngram == "surgery"


def test_class_models_back_off_to_english(english):
    common, rare = english.transform(["people", "parsley"])
    assert (common < rare - 2).all()


@pytest.mark.parametrize(
    ("texts", "options"),
    [
        (["der Arzt behandelt den Kranken", "das Gesetz wurde beschlossen"], {}),
        (["le médecin soigne le malade", "le sénat adopte une nouvelle loi"], {}),
        (["12", ""], {}),
        (SUBJECTS[:2], {"skip_unknown": True}),
        (SUBJECTS[:2], {"tokenizer": "char"}),
        (SUBJECTS[:2], {"smoothing": "laplace"}),
    ],
)
def test_english_is_left_out_where_it_does_not_belong(texts, options):
    model = LanguageModelClassifier(**options).fit(texts, [0, 1])
    assert model.model_.meanings is None


def test_a_saved_classifier_is_small_and_needs_no_built_in_file(english, tmp_path, monkeypatch):
    english.save(tmp_path / "c")
    monkeypatch.delattr(english_module, "_built_in")
    loaded = LanguageModelClassifier.load(tmp_path / "c")
    assert (loaded.predict_proba(UNSEEN) == english.predict_proba(UNSEEN)).all()
    assert (tmp_path / "c").stat().st_size < 3.5e6


@pytest.mark.parametrize("name", ["codes", "importances", "directions"])
def test_damaged_word_vectors_are_refused(english, name, tmp_path):
    english.save(tmp_path / "c")
    whole = Archive.open(tmp_path / "c", "classifier")
    arrays = dict(whole.arrays) | {name: whole.arrays[name][:-1]}
    Archive(whole.kind, whole.settings, arrays).save(tmp_path / "cut")
    with pytest.raises(ValueError, match="damaged"):
        LanguageModelClassifier.load(tmp_path / "cut")


def test_the_words_shares_add_up_to_the_word_vectors_score(english):
    meanings = english.model_.meanings
    ids = english.model_.views[0].encode(["butter , xyzzy and more butter for the nurse " * 2])
    scores = meanings.scores(ids)[0] - meanings.directions[-1]
    assert meanings.leads(ids, 2, 0).sum() == pytest.approx(scores[2] - scores[0], 1e-4)


@pytest.mark.parametrize("weights", [[1e-9] * 6, [1e9] * 6, [1e12, 1, 1, 1, 1, 1]])
def test_english_takes_weights_of_any_size(weights):
    model = LanguageModelClassifier().fit(SUBJECTS + UNSEEN, [0, 1, 2] * 2, weights)
    assert model.predict_proba([*UNSEEN, ""]).sum(axis=1) == pytest.approx(1)


def test_calibration_keeps_what_weights_ask_for():
    weights = np.where(np.array(LABELS) == "c0", 10, 1)
    plain, leaning = (
        LanguageModelClassifier().fit(TEXTS, LABELS, each) for each in (None, weights)
    )
    assert leaning.predict_proba(NEW)[:, 0].mean() > plain.predict_proba(NEW)[:, 0].mean() + 0.05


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


def test_classes_solved_in_groups_get_the_same_weights(fitted, monkeypatch):
    monkeypatch.setattr(linear_module, "_MOST_WORKING_NUMBERS", 0)
    monkeypatch.setattr(linear_module, "_SMALLEST_GROUP", 2)
    monkeypatch.setattr(class_training, "_GROUP_ENTRIES", 1)
    grouped = LanguageModelClassifier().fit(TEXTS, LABELS)
    np.testing.assert_allclose(grouped.predict_proba(NEW), fitted.predict_proba(NEW), atol=1e-4)


def test_memory_does_not_grow_with_texts_times_classes():
    texts, labels = [f"k{number % 1500}" for number in range(4500)], np.arange(4500) % 1500
    model = LanguageModelClassifier(order=1, char_order=0)
    model.fit(TEXTS, LABELS).predict(NEW)  # compiling is not counted
    tracemalloc.start()
    try:
        assert model.fit(texts, labels).score(texts, labels) > 0.95
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 150e6


@pytest.mark.parametrize("markers", [True, False])
@pytest.mark.parametrize(("words", "order"), [(3, 1), (5, 5), (3000, 3)])
def test_the_index_has_the_counters_ngrams_in_blocks_of_any_size(
    words, order, markers, monkeypatch
):
    monkeypatch.setattr(class_index, "_BLOCK", 700)
    monkeypatch.setattr(class_index, "_LONG_STREAM", 0)
    random = np.random.default_rng(0)
    texts = [random.integers(2, words, size) for size in (0, 900, *random.integers(0, 30, 400))]
    ids = np.concatenate([[0, *text, *[1] * markers] for text in texts]).astype(np.int32)
    counted = NgramCounts.of_stream(ids, words, order, markers)
    index = class_index.NgramIndex.of_stream(ids, words, order, markers)
    np.testing.assert_equal(index.trie.arrays, counted.trie.arrays)
    counts = index.counts(ids)
    np.testing.assert_equal(counts.sum(axis=0)[1 : len(index.trie)], counted.counts[1:])
    labels, weights = random.integers(0, 4, len(texts)), random.integers(0, 3, len(texts)) / 2
    totals = class_index.totals_by_class(counts, labels, weights, 5)
    np.testing.assert_equal(totals.toarray(), (np.eye(5)[labels].T * weights) @ counts)


@pytest.mark.parametrize("classes", [2, 32, 33, 77])
def test_margins_are_the_product_of_vectors_and_weights(classes):
    random = np.random.default_rng(0)
    counts = random.choice([0, 1, 2, 255, 256, 999], (20, 50)).astype(np.float32)
    scales, weights = random.random(50, "f4"), random.random((50, classes), "f4")
    scales[0] = 0
    vectors = (counts > 0) * (1 + np.log(counts.clip(1))) * scales
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors[:, 0] = linear_module._BIAS
    margins = Linear(np.arange(50, dtype="i4"), scales, weights).margins(csr_array(counts))
    np.testing.assert_allclose(margins, vectors @ weights, rtol=1e-5)
