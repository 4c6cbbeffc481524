"""The files that 0.1.0 saved, and the names that it had. Expected values are those that it gave."""

import inspect
from operator import attrgetter
from pathlib import Path

import pytest

import lmapps
from lmapps import LanguageModelClassifier, NgramModel, load
from lmapps.apps.rerank.weights import Weights
from lmapps.correct.propose.channel import Channel

SAVED = Path(__file__).with_name("saved")
NAMES = dict(line.split(": ") for line in (SAVED / "version1.names").read_text().splitlines())


def test_a_model_scores_as_one_trained_today():
    fresh = NgramModel.train("The cat sat. The dog sat. A dog ran.")
    score = load(SAVED / "version1.lm").score("The dog sat")
    assert score == pytest.approx(fresh.score("The dog sat"))


def test_a_neural_model_gives_what_it_did():
    model = load(SAVED / "version1.neural")
    scores = model.score_batch(["the dog sat", "sat a zebra"])
    assert scores == pytest.approx([-1.862997, -6.894209], abs=1e-4)
    assert [word for word, _ in model.predict("the", top=2)] == ["the", "dog"]
    assert model.neighbours("cat", 1) == [("dog", pytest.approx(0.995878, abs=1e-4))]
    assert model.generate(seed=0) == "cat ran"


def test_a_mixture_of_a_neural_model_and_a_bigram_gives_what_it_did():
    score = load(SAVED / "version1.mixture").score("the dog sat")
    assert score == pytest.approx(-1.66397, abs=1e-4)


def test_a_channel_and_weights_open_whole():
    assert Channel.load(SAVED / "version1.channel").rules() == {("b", "h"): 1.5, ("rn", "m"): 0.5}
    expected = Weights((0.2,), (1.5,), rank_penalty=3.5, risk=2.0, ngrams={"a b": 1.0})
    assert Weights.load(SAVED / "version1.weights") == expected


@pytest.mark.parametrize(
    ("name", "probabilities", "bits", "reason"),
    [
        ("version1", [0.572283, 0.434209, 0.480841], [3.227252, 2.930799, 1.898429], "good"),
        ("version1.textbook", [0.956193, 0.040609, 0.5], [2.782602, 4.321928, 0], "a good"),
    ],
)
def test_classifiers_predict_what_they_did(name, probabilities, bits, reason):
    model = LanguageModelClassifier.load(SAVED / f"{name}.classifier")
    texts = ["a good one", "so bad", ""]
    assert model.predict(texts[:2]).tolist() == ["pos", "neg"]
    assert model.predict_proba(texts)[:, 1] == pytest.approx(probabilities, abs=1e-6)
    assert model.transform(texts)[:, 1] == pytest.approx(bits, abs=1e-6)
    assert model.explain("a good film")[0].ngram == reason


def test_every_command_keeps_its_options_and_every_call_its_parameters(cli):
    for name, released in NAMES.items():
        if name.startswith("lmapps "):
            present = cli(*name.split()[1:], "--help").out.replace(",", " ").split()
        else:
            present = inspect.signature(attrgetter(name)(lmapps)).parameters
        assert set(released.split()) <= set(present), name
