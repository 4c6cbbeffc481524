"""Sending models to other processes, and sharing them between threads."""

import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import pytest

from lmapps import CacheModel, InputError, NgramModel, Reranker, SpellCorrector, load
from tests.conftest import zipf_lines

LINES = zipf_lines(0, 3000, 500)
LETTER = (Path(__file__).parents[1] / "data/samples/letter.txt").read_text(encoding="utf-8")


@pytest.fixture
def model(tmp_path):
    NgramModel.train(LINES, tokenizer="whitespace").save(tmp_path / "m.lm")
    return load(tmp_path / "m.lm")


def test_a_mapped_model_travels_as_its_path(model):
    for holder in (model, NgramModel.english(), CacheModel(model), Reranker([model, "english"])):
        assert len(pickle.dumps(holder)) < 1000
    assert pickle.loads(pickle.dumps(NgramModel.english())) is NgramModel.english()
    cached = CacheModel(model, LINES[:50])
    assert pickle.loads(pickle.dumps(cached)).perplexity(LINES) == cached.perplexity(LINES)


def test_a_corrector_travels_with_its_settings():
    corrector = SpellCorrector(threshold=0.7, words=["frend"])
    assert len(pickled := pickle.dumps(corrector)) < 1000
    assert pickle.loads(pickled).corrections(LETTER + " My frend.") == corrector.corrections(
        LETTER + " My frend."
    )


def test_a_changed_file_is_never_taken_for_the_model(model, tmp_path):
    before = pickle.dumps(model)
    NgramModel.train(LINES[:9], tokenizer="whitespace").save(tmp_path / "m.lm")
    with pytest.raises(InputError, match="missing or has changed"):
        pickle.loads(before)
    assert pickle.loads(pickle.dumps(model)).score(LINES[0]) == model.score(LINES[0])  # by value


def test_other_processes_get_the_same_results(model, corrector):
    expected = [model.score(LINES[0]), corrector.correct(LETTER)]
    jobs = [(model.score, LINES[0]), (corrector.correct, LETTER)]
    assert joblib.Parallel(2)(joblib.delayed(work)(text) for work, text in jobs) == expected
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert [pool.apply(work, (text,)) for work, text in jobs] == expected


def test_threads_get_the_same_results(model, corrector, tmp_path):
    texts = [LETTER[start:] for start in range(0, 400, 13)] * 2
    shared = SpellCorrector(), load(tmp_path / "m.lm"), Reranker()

    def work(corrector, model, reranker, text):
        ranked = reranker.rerank(text.splitlines())
        return (
            corrector.corrections(text),
            model.score(LINES[len(text)]),
            model.predict("w1"),
            ranked,
        )

    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda text: work(*shared, text), texts))
    assert found == [work(corrector, model, Reranker(), text) for text in texts]
