from collections import Counter

import numpy as np
import pytest

from lmapps import CacheModel, InputError, NgramModel, Scorer, mix
from lmapps.lm.combine.cache import _pairs
from lmapps.lm.combine.mixing import fit_weights, interpolate
from lmapps.text import files
from tests.conftest import zipf_lines
from tests.test_smoothing import LINES, UNSEEN, assert_sums_to_one, train


def test_perplexity_counts_ends_and_unknown_words():
    model = train(["a b", "b a"], 2)
    result = model.evaluate(["a z", "b"])
    total = model.score("a z") + model.score("b")
    assert (result.tokens, result.unknown) == (5, 1)
    assert result.perplexity == pytest.approx(10 ** (-total / 5))
    assert result.perplexity_known == pytest.approx(10 ** ((model.log_prob("z", "a") - total) / 4))
    assert 2**result.cross_entropy == pytest.approx(result.perplexity)


def test_a_score_is_the_sum_of_its_words():
    model = NgramModel.train("The cat sat. The dog sat down.")
    steps = [("the", "<s>"), ("Dog", "It ran. The"), ("sat", "the dog"), ("</s>", ["dog", "sat"])]
    expected = [model.log_prob(*step) for step in steps]
    assert [score for _, score in model.score_words("The dog sat!")] == pytest.approx(expected)
    assert model.score("The dog sat!") == pytest.approx(sum(expected))
    assert isinstance(model, Scorer)


def test_markers_written_in_prepared_text_are_not_doubled():
    assert train([f"<s> {line} </s>" for line in LINES]).score("<s> w1 </s>") == train().score("w1")


def test_predictions_are_the_best_words_in_order():
    model = train(zipf_lines(0, 9000, types=9000))
    scores = {word: model.log_prob(word, "w0 w1") for word in model.vocabulary if word != "<unk>"}
    for top in (2, 30):
        predicted = model.predict("w0 w1", top)
        assert [s for _, s in predicted] == pytest.approx(sorted(scores.values())[::-1][:top])
        assert all(scores[word] == pytest.approx(score) for word, score in predicted)


@pytest.mark.parametrize("temperature", [1, 0.5])
def test_generation_samples_the_models_distribution(temperature):
    model, random = train(zipf_lines(0, 3000, types=3000)), np.random.default_rng(0)
    draws = Counter(model.generate(random, "w0", temperature, 1) for _ in range(3000))
    expected = model.next_distribution(model.vocabulary.ids(["<s>", "w0"])) ** (1 / temperature)
    for word in ("w0", "w1", "w5"):
        share = expected[model.vocabulary.ids([word])[0]] / expected.sum()
        assert draws[f"w0 {word}"] / 3000 == pytest.approx(share, abs=0.03)
    assert model.generate(seed=3) == model.generate(seed=3) != model.generate(seed=4)


def test_a_character_model_generates_text():
    assert NgramModel.train(["añ b"], 4, "mle", tokenizer="char").generate(0) == "añ b"


def test_em_recovers_the_weights():
    parts = np.array([[0.7, 0.2, 0.1], [0.1, 0.1, 0.8]])
    tokens = np.repeat([0, 1, 2], (np.array([0.25, 0.75]) @ parts * 1000).round().astype(int))
    assert fit_weights(parts[:, tokens]) == pytest.approx([0.25, 0.75], abs=0.002)


def test_a_mixture_is_exact_on_listed_ngrams_and_sums_to_one():
    first, second = train(["a b c", "a b"], 3), train(["a d", "e b"], 2)
    mixed = mix([first, second], weights=[3, 1])
    assert set(mixed.vocabulary) == set(first.vocabulary) | set(second.vocabulary)
    # The first lacks d and e, so they and <unk> each get a third of its <unk>.
    expected = 0.75 * first.probability("d", "a") / 3 + 0.25 * second.probability("d", "a")
    assert mixed.probability("d", "a") == pytest.approx(expected, 1e-5)
    assert_sums_to_one(mixed, ["a b c", "a d z b", "e b c"])


def test_fitted_weights_favour_the_matching_model():
    other = [line.replace("w", "v") for line in LINES]
    weights = interpolate([train(), train(other)], UNSEEN * 3 + other[:40], None).weights
    assert weights == pytest.approx([0.75, 0.25], abs=0.06)


def test_models_with_different_tokenizers_do_not_mix():
    with pytest.raises(InputError, match="share a tokenizer"):
        mix([train(), NgramModel.train("a b")], weights=[1, 1])


def test_the_cache_tells_pairs_apart_however_large_their_ids():
    for top in (5, 2**30):
        numbers = _pairs(np.array([0, 1, top, top, 1]), np.array([top, -1, -1, top, -1]))
        assert len(set(numbers.tolist())) == 4 and numbers[1] == numbers[4]
        assert 0 <= numbers.min() <= numbers.max() < 2**31


def test_the_cache_is_a_distribution():
    model = CacheModel(train())
    context = model.vocabulary.ids(["<s>", *" ".join(LINES[:40]).split()])
    words = np.arange(1, len(model.vocabulary))
    for length in (1, 2, 30, len(context)):
        scored = 10 ** model.log_probs(np.tile(context[:length], (len(words), 1)), words)
        assert scored.sum() == pytest.approx(1, abs=1e-5)
        np.testing.assert_allclose(model.next_distribution(context[:length])[1:], scored, 1e-5)


def test_the_cache_helps_on_bursty_text_across_blocks(monkeypatch):
    text = [f"w{topic} w1 w{topic}" for topic in range(10, 40) for _ in range(40)]
    model = train()
    cached = CacheModel(model).perplexity(text)
    assert CacheModel(model, text).perplexity(text) < cached < model.perplexity(text) / 2
    monkeypatch.setattr(files, "BLOCK_SIZE", 300)
    assert CacheModel(model).perplexity(text) == pytest.approx(cached)


def test_the_built_in_model_knows_english():
    model = NgramModel.english()
    assert model.predict("Once upon a", 1)[0][0] == "time"
    assert model.score("I ate a cherry.") > model.score("eye eight uh Jerry")
    assert {"login", "podcast", "colour", "<num>"} <= set(model.vocabulary)
    assert_sums_to_one(model, ["this is the way of the zzyzx"])
