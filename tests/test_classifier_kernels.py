"""The classifier's counting and its linear model, against references."""

import tracemalloc

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.svm import LinearSVC

from lmapps import LanguageModelClassifier
from lmapps.apps.classify.model import linear as linear_module
from lmapps.apps.classify.model.linear import Linear
from lmapps.lm.classes import index as class_index
from lmapps.lm.classes import training as class_training
from lmapps.lm.count.counts import NgramCounts
from tests.topics import LABELS, NEW, TEXTS


@pytest.fixture(scope="module")
def fitted():
    return LanguageModelClassifier().fit(TEXTS, LABELS)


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
