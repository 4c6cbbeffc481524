import math
import random
from collections import Counter

import nltk.lm
import numpy as np
import pytest
from nltk.probability import FreqDist, SimpleGoodTuringProbDist

from lmapps import InputError, NgramModel, load
from lmapps.lm.smoothing import SMOOTHERS
from tests import reference
from tests.conftest import zipf_lines

LINES, UNSEEN = zipf_lines(0), zipf_lines(1, 40, types=45)


def train(lines=LINES, order=3, smoothing="kneser-ney", **options):
    return NgramModel.train(lines, order, smoothing, tokenizer="whitespace", **options)


def contexts(lines, order, count=25):
    rng = random.Random(order)
    for line in rng.choices(lines, k=count):
        words = ["<s>", *line.split()]
        end = rng.randint(1, len(words))
        yield tuple(words[max(end - order + 1, 0) : end])


def assert_sums_to_one(model, lines):
    words = np.arange(1, len(model.vocabulary))
    for context in contexts(lines, model.order):
        ids = model.vocabulary.ids(context, missing=2)
        scored = 10 ** model.log_probs(np.tile(ids, (len(words), 1)), words)
        assert scored.sum() == pytest.approx(1, abs=1e-5), context
        np.testing.assert_allclose(model.next_distribution(ids)[1:], scored, rtol=1e-5)


@pytest.mark.parametrize("markers", [True, False])
@pytest.mark.parametrize("order", range(1, 8))
@pytest.mark.parametrize("smoothing", SMOOTHERS)
def test_sums_to_one_and_survives_saving(smoothing, order, markers, tmp_path):
    model = train(LINES, order, smoothing, sentence_markers=markers)
    assert_sums_to_one(model, LINES)
    assert_sums_to_one(model, UNSEEN)
    scores = model.score_batch(LINES + UNSEEN)
    assert smoothing == "mle" or np.isfinite(scores).all()
    for name, tolerance in (("m.lm", 0), ("m.arpa", 1e-5), ("m.arpa.gz", 1e-5)):
        model.save(tmp_path / name)
        reloaded = load(tmp_path / name).score_batch(LINES + UNSEEN)
        np.testing.assert_allclose(reloaded, scores, atol=tolerance, rtol=0)


@pytest.mark.parametrize("smoothing", SMOOTHERS)
@pytest.mark.parametrize(
    "lines", [["a"], ["a a a a"] * 9, ["a b", "b c <unk>", "c a b"], ["a", ""]]
)
@pytest.mark.parametrize("markers", [True, False])
def test_tiny_corpora_train(smoothing, lines, markers):
    model = train(lines, 5, smoothing, sentence_markers=markers)
    assert_sums_to_one(model, [*lines, "b z a"])
    assert smoothing == "mle" or math.isfinite(model.score("z a z"))


@pytest.mark.parametrize("order", [1, 2, 4])
@pytest.mark.parametrize("smoothing", sorted(set(SMOOTHERS) - {"additive", "good-turing"}))
def test_agrees_with_the_plain_formula(smoothing, order):
    lambdas = [0.9 / order] * order if smoothing == "interpolated" else None
    model = train(LINES, order, smoothing, lambdas=lambdas)
    expected = reference.model(LINES, order, smoothing, lambdas)
    for context in [*contexts(LINES, order, 10), *contexts(UNSEEN, order, 10)]:
        for word in model.vocabulary.words[1::3]:
            assert model.probability(word, context) == pytest.approx(expected(word, context), 1e-4)


def test_maximum_likelihood_worked_by_hand():
    text = "a b b c a c a b b b a b a c a c c"
    unigram, bigram, trigram = (train([text], n, "mle", sentence_markers=False) for n in (1, 2, 3))
    assert [unigram.probability(w) for w in "abc"] == pytest.approx([6 / 17, 6 / 17, 5 / 17])
    table = {"a": [0, 3 / 6, 3 / 6], "b": [2 / 6, 3 / 6, 1 / 6], "c": [3 / 4, 0, 1 / 4]}
    for context, expected in table.items():
        assert [bigram.probability(w, context) for w in "abc"] == pytest.approx(expected, 1e-6)
    table = {"a b": [1 / 3, 2 / 3, 0], "b b": [1 / 3] * 3, "c a": [0, 1 / 3, 2 / 3]}
    for context, expected in table.items():
        assert [trigram.probability(w, context) for w in "abc"] == pytest.approx(expected, 1e-6)


def test_an_unseen_ngram_makes_maximum_likelihood_infinite_and_says_why():
    with pytest.warns(UserWarning, match="unseen in training"):
        assert train(["a b"], 2, "mle").perplexity(["b a"]) == math.inf


@pytest.mark.parametrize("smoothing", ["kneser-ney", "kneser-ney-backoff"])
def test_kneser_ney_prefers_the_word_seen_in_many_contexts(smoothing):
    lines = (
        ["San Francisco"] * 9 + [f"{w} glasses" for w in ("my", "new", "wine")] + ["reading books"]
    )
    model, plain = (train(lines, 2, name) for name in (smoothing, "absolute"))
    assert model.probability("glasses", "reading") > model.probability("Francisco", "reading")
    assert plain.probability("glasses", "reading") < plain.probability("Francisco", "reading")


@pytest.mark.parametrize("seed", range(3))
def test_simple_good_turing_agrees_with_nltk(seed):
    lines = zipf_lines(seed, 3000, types=5000)
    frequencies = FreqDist(" ".join(lines).split())
    expected = SimpleGoodTuringProbDist(frequencies, bins=frequencies.B() + 1)
    model = train(lines, 1, "good-turing", sentence_markers=False)
    for word in [*frequencies, "<unk>"]:
        assert model.probability(word) == pytest.approx(expected.prob(word), 1e-5)


@pytest.mark.parametrize(
    ("peer", "options"),
    [
        (lambda: nltk.lm.MLE(3), {"smoothing": "mle"}),
        (lambda: nltk.lm.Laplace(3), {"smoothing": "laplace"}),
        (lambda: nltk.lm.Lidstone(0.2, 3), {"smoothing": "additive", "alpha": 0.2}),
    ],
)
def test_agrees_with_nltk_lm(peer, options):
    sentences = [line.split() for line in LINES]
    theirs = peer()
    theirs.fit([nltk.everygrams(s, max_len=3) for s in sentences], " ".join(LINES).split())
    ours = train(sentence_markers=False, **options)
    for context in [tuple(s[:2]) for s in sentences if len(s) > 2][:20]:
        for word in ("w0", "w1", "w9", "never"):
            assert ours.probability(word, context) == pytest.approx(
                theirs.score(word, context), 1e-5
            )


def test_em_beats_fixed_weights_and_buckets_beat_one_weight():
    lines, heldout = zipf_lines(2, 2000), zipf_lines(3, 1000)
    fixed, single, bucketed, left_out = (
        train(lines, 3, "interpolated", **options).perplexity(heldout)
        for options in (
            {"lambdas": [0.3, 0.3, 0.39]},
            {"heldout": heldout, "buckets": False},
            {"heldout": heldout},
            {},
        )
    )
    assert bucketed < single < fixed
    assert left_out < 1.02 * bucketed


@pytest.mark.parametrize("smoothing", sorted(set(SMOOTHERS) - {"mle"}))
@pytest.mark.parametrize("options", [{"prune": [0, 1, 2]}, {"prune": [2]}, {"prune_entropy": 3e-4}])
def test_pruned_models_are_smaller_and_still_sum_to_one(smoothing, options):
    model = train(LINES, 4, smoothing, **options)
    assert len(model.table.trie) < len(train(LINES, 4, smoothing).table.trie)
    assert_sums_to_one(model, LINES + UNSEEN)


def test_count_pruning_keeps_exactly_the_frequent_ngrams():
    kept = Counter(len(g) for g, n in reference.count(LINES, 4).items() if n > min(len(g) - 1, 2))
    sizes = train(LINES, 4, prune=[0, 1, 2]).description()["ngrams"]
    assert sizes == [kept[1] + 1, kept[2], kept[3], kept[4]]


def test_entropy_pruning_drops_what_the_definition_says():
    threshold = 2e-4
    full, pruned = train(LINES, 2), train(LINES, 2, prune_entropy=threshold)
    unigrams = full.next_distribution(np.zeros(0, np.int32))
    trie = full.table.trie
    for context, word in trie.ngrams(2, trie.level(2))[::7]:
        before = full.next_distribution(np.array([context]))
        backs_off = np.ones(len(before), bool)
        backs_off[trie.words[trie.children(slice(context, context + 1))]] = False
        backs_off[word] = True
        after = np.where(
            backs_off, unigrams * before[backs_off].sum() / unigrams[backs_off].sum(), before
        )
        divergence = unigrams[context or 1] * (before[1:] @ np.log(before[1:] / after[1:]))
        is_kept = pruned.table.trie.find(np.array([[context, word]]))[0] >= 0
        assert is_kept == (math.expm1(divergence) >= threshold)


@pytest.mark.parametrize(
    ("options", "words", "unknown"),
    [
        ({"min_count": 2}, ["a", "b"], 1),
        ({"vocabulary": ["b", "z"]}, ["b", "z"], 4),
        ({"unk_first": True}, ["a", "b"], 3),
    ],
)
def test_ways_to_learn_unknown_words(options, words, unknown):
    model = train(["a b a", "c b a"], 1, "mle", sentence_markers=False, **options)
    assert model.vocabulary.words[3:] == words
    assert model.probability("never") == pytest.approx(unknown / 6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": 0}, "order must be"),
        ({"order": 2.5}, "order must be from 1 to 32, not 2.5"),
        ({"min_count": "2"}, "min_count must be a whole number"),
        ({"prune": 1}, "prune must be a list"),
        ({"prune": [0, -1]}, "prune must be a list, with each a whole number, 0 or more"),
        ({"prune_entropy": float("nan")}, "prune_entropy must be 0 or more"),
        ({"smoothing": "additive", "alpha": float("inf")}, "alpha must be"),
        ({"smoothing": "best"}, "choose mle"),
        ({"alpha": 1}, "takes no alpha"),
        ({"smoothing": "additive", "alpha": 0}, "above 0"),
        ({"discount": 1.5}, "between 0 and 1"),
        ({"smoothing": "interpolated", "lambdas": [0.5, 0.5]}, "give 3 lambdas"),
        ({"smoothing": "mle", "prune": [0, 1]}, "no backoff"),
        ({"lines": ["", " "]}, "no words"),
    ],
)
def test_bad_settings_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        train(**options)


def test_numpy_numbers_will_do_as_settings():
    plain = train(order=3, discount=0.5, prune=[0, 1])
    same = train(order=np.int64(3), discount=np.float32(0.5), prune=np.array([0, 1]))
    assert same.perplexity(LINES) == plain.perplexity(LINES)
