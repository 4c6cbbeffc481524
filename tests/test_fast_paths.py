"""The hash index and the short cuts for one sentence give what the general routes give."""

import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from lmapps import InputError, NgramModel
from lmapps.lm.base import LanguageModel
from lmapps.lm.store import index
from tests.conftest import zipf_lines

PIECES = ["a", "b", "The", "the", "it’s", "Dr.", "3", "é", "<s>", "</s>", "<unk>", "zz", "\ud800"]
PIECES += [" "] * 9 + [". ", "\t", "\n", "\r", "\xa0", "\x0c", "\ufeff", "\0"]


def messy_text(rng, pieces=8):
    return "".join(rng.choices(PIECES, k=rng.randrange(pieces)))


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except InputError as error:
        return str(error)


@pytest.fixture
def small_models_are_indexed(monkeypatch):
    monkeypatch.setattr(index, "_FEWEST_NGRAMS", 0)


@pytest.mark.parametrize("order", [1, 2, 3, 6])
@pytest.mark.parametrize(
    "options", [{}, {"prune_entropy": 1e-4}, {"smoothing": "mle"}], ids=["whole", "pruned", "mle"]
)
@pytest.mark.parametrize("load", [0.7, 0.999])  # when nearly full, buckets overflow and wrap round
def test_the_index_changes_no_score(order, options, load, monkeypatch):
    monkeypatch.setattr(index, "_LOAD", load)
    model = NgramModel.train(zipf_lines(0), order, tokenizer="whitespace", **options)
    text = "\n".join([*zipf_lines(0), *zipf_lines(1), ""]).encode()
    noise = np.random.default_rng(0).integers(-1, len(model.vocabulary), 3000)
    ids = np.append(model.encode(text), noise)
    expected = model.stream_log_probs(ids)
    assert model.build_index()
    np.testing.assert_array_equal(model.stream_log_probs(ids), expected)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).stream_log_probs(ids), expected)


@pytest.mark.usefixtures("small_models_are_indexed")
@pytest.mark.parametrize("method", ["score", "perplexity", "score_words", "evaluate"])
def test_the_index_arrives_after_much_text_while_threads_score(method):
    model, lines = NgramModel.train(zipf_lines(0), 4, tokenizer="whitespace"), zipf_lines(1)[:5]
    expected = list(map(getattr(model, method), lines))
    assert not model.table.index.is_built
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(getattr(model, method), lines * 200)) == expected * 200
    assert model.table.index.is_built


@pytest.mark.usefixtures("small_models_are_indexed")
def test_no_index_is_built_for_ids_alone_or_when_memory_is_short(monkeypatch):
    model, lines = NgramModel.train(zipf_lines(0), 4, tokenizer="whitespace"), zipf_lines(1)
    expected = model.stream_log_probs(model.encode("\n".join([*lines * 20, ""]).encode())).sum()
    assert not model.table.index.is_built
    monkeypatch.setattr(index, "safe_memory", lambda: model.table.index.size)
    assert model.score_batch(lines * 20).sum() == pytest.approx(expected)
    assert not model.build_index()


@pytest.mark.parametrize(
    "tokenizer",
    [("whitespace", "none"), ("whitespace", "lower"), ("words", "lower"), ("char", "none")],
    ids="/".join,
)
@pytest.mark.parametrize("markers", [True, False])
def test_short_cuts_agree_with_the_general_routes(tokenizer, markers):
    rng = random.Random(0)
    corpus = [messy_text(rng, 20) + " a" for _ in range(400)]
    model = NgramModel.train(corpus, 3, tokenizer=tokenizer[0], normalize=tokenizer[1])
    model.sentence_markers = markers
    for _ in range(400):
        text, word = messy_text(rng), messy_text(rng, 3)
        for context in (text, [messy_text(rng, 3) for _ in range(rng.randrange(4))]):
            expected = outcome(LanguageModel.log_prob, model, word, context)
            assert outcome(model.log_prob, word, context) == expected
        assert model.score(text) == model.score_batch([text])[0]
        assert sum(score for _, score in model.score_words(text)) == pytest.approx(
            model.score(text)
        )
        expected = outcome(LanguageModel.perplexity, model, text)
        assert outcome(model.perplexity, text) == pytest.approx(expected)
        assert model.vocabulary.id_of(word) == model.vocabulary.ids([word])[0]


@pytest.mark.parametrize("is_indexed", [False, True])
def test_texts_on_both_sides_of_what_fits_on_the_stack(is_indexed):
    model = NgramModel.train(["a a b a", "b a a"], 32, tokenizer="whitespace")
    assert not is_indexed or model.build_index()
    for length in (*range(85, 100), *range(1015, 1030), 9000):
        for text in ((unit * length)[:length] for unit in ("a ", "\n", "a\nb\n")):
            assert model.score(text) == model.score_batch([text])[0]
            assert model.log_prob("a", text) == LanguageModel.log_prob(model, "a", text)


def test_short_cuts_keep_the_errors_and_warnings():
    model = NgramModel.train(["a b"], 2, "mle", tokenizer="whitespace")
    with pytest.raises(InputError, match="must be strings"):
        model.score(b"a b")
    with pytest.raises(InputError, match="pass a pathlib"):
        model.perplexity(__file__)
    with pytest.warns(UserWarning, match="infinite"):
        assert model.perplexity("b a") == np.inf
