import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

from lmapps import CacheModel, InputError, NeuralModel, NgramModel, Reranker, load, mix
from lmapps.lm.neural import training
from lmapps.lm.neural.network import ngrams_of
from lmapps.text.vocabulary import NO_WORD, START
from tests.conftest import zipf_lines

pytest.importorskip("torch")

TRAIN, HELD, TEST = zipf_lines(0, 1500), zipf_lines(1, 200), zipf_lines(2, 200)
TINY = {"tokenizer": "whitespace", "dimensions": 16, "hidden": 32, "epochs": 5, "order": 3}


@pytest.fixture(scope="module", params=["full", "classes", "log-linear", "no markers"])
def model(request):
    options = {
        "full": {"softmax": "full"},
        "log-linear": {"hidden": 0, "order": None},
        "no markers": {"sentence_markers": False},
    }.get(request.param, {})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "group_size", lambda words: 9)
        return NeuralModel.train(TRAIN, heldout=HELD, **TINY | options)


def assert_is_a_distribution(model):
    words = np.arange(1, len(model.vocabulary), dtype=np.int32)
    for context in ([], [START], [5], [START, 7, 3], [4, NO_WORD, 6], [2, 2, 8, 9]):
        probabilities = model.next_distribution(np.array(context, np.int32))
        assert probabilities.sum() == pytest.approx(1, abs=1e-5)
        assert probabilities[START] == 0
        scores = model.log_probs(np.tile(np.array(context, np.int32), (len(words), 1)), words)
        np.testing.assert_allclose(10**scores, probabilities[1:], rtol=1e-4)


def test_scores_and_distributions_agree_and_sum_to_one(model):
    assert_is_a_distribution(model)


def test_it_learns_what_a_unigram_model_cannot(model):
    unigrams = NgramModel.train(
        TRAIN, 1, tokenizer="whitespace", sentence_markers=model.sentence_markers
    )
    assert model.perplexity(TEST) < 0.85 * unigrams.perplexity(TEST)


def test_a_context_stops_at_its_sentences_start():
    ids = np.array([START, 5, 1, START, 6, 7, NO_WORD, 8], np.int32)
    expected = [[-1, -1, 0, 5], [-1, 0, 6, 7], [-1, -1, -1, 8]]
    assert ngrams_of(ids, np.array([1, 5, 7]), 4).tolist() == expected


def test_it_survives_a_file_and_a_pickle(model, tmp_path):
    model.save(tmp_path / "m")
    for copy in (load(tmp_path / "m"), pickle.loads(pickle.dumps(model))):
        assert copy.score_batch(TEST).tolist() == model.score_batch(TEST).tolist()


def test_training_stops_early_and_keeps_the_best_epoch():
    seen = []
    options = TINY | {"epochs": 60, "dropout": 0.0, "hidden": 128}
    best = NeuralModel.train(
        TRAIN[:60], heldout=HELD, report=lambda _, p: seen.append(p), **options
    )
    assert len(seen) < 60
    assert best.perplexity(HELD) == pytest.approx(min(seen), rel=0.02)


def test_a_seed_repeats_training():
    first, second = (NeuralModel.train(TRAIN[:100], **TINY) for _ in range(2))
    assert first.score(TEST[0]) == second.score(TEST[0])


def test_words_used_alike_are_neighbours():
    pairs = [
        ("the", "cat dog", "ran"),
        ("on", "monday friday", "morning"),
        ("a", "red blue", "car"),
    ]
    lines = [f"{a} {word} {b}" for a, words, b in pairs for word in words.split()] * 200
    model = NeuralModel.train(lines, **TINY | {"epochs": 4})
    assert [model.neighbours(word, 1)[0][0] for word in ("cat", "monday")] == ["dog", "friday"]
    with pytest.raises(InputError, match="not in the model's vocabulary"):
        model.neighbours("zebra")


def test_a_mixture_is_the_weighted_sum_and_can_be_saved(model, tmp_path):
    markers = model.sentence_markers
    counts = NgramModel.train([*TRAIN, "extra"], tokenizer="whitespace", sentence_markers=markers)
    mixed = mix([model, counts], weights=[1, 3])
    expected = 0.25 * model.probability("w1", "w0") + 0.75 * counts.probability("w1", "w0")
    assert mixed.probability("w1", "w0") == pytest.approx(expected)
    fitted = mix([mixed, counts], HELD)
    assert fitted.perplexity(HELD) <= min(mixed.perplexity(HELD), counts.perplexity(HELD)) + 0.01
    fitted.save(tmp_path / "m")
    assert load(tmp_path / "m").score(TEST[0]) == pytest.approx(fitted.score(TEST[0]))
    assert_is_a_distribution(fitted)
    assert np.isfinite(CacheModel(fitted, HELD).perplexity(TEST))


def test_it_serves_every_command(cli, tmp_path):
    (tmp_path / "a.txt").write_text("I got a letter from my bank. The form was blank.\n" * 150)
    small = "--dimensions", 16, "--hidden", 32, "--epochs", 8
    trained = cli("train", "a.txt", "-o", "n.lm", "--neural", *small)
    assert trained.status == 0 and "epoch 1" in trained.err
    cli("train", "a.txt", "-o", "k.lm")
    assert cli("mix", "n.lm", "k.lm", "--weights", "1,1", "-o", "both.lm").status == 0
    for name in ("n.lm", "both.lm"):
        given = "--model", name
        assert (
            json.loads(cli("perplexity", "a.txt", *given, "--format", "json").out)["perplexity"] < 2
        )
        assert cli("predict", "a letter", *given).out.startswith("from\t")
        assert cli("generate", "--temperature", 0, "--prompt", "the", *given).out.startswith(
            "the form"
        )
        assert cli("spellfix", *given, stdin="I got a leter from my bank.").out.count("letter") == 1
        assert Reranker(name).rerank([("a form my", 0.0), ("from my bank", -0.1)])[0].text[0] == "f"
        assert "vocabulary" in cli("info", name).out
        assert "ARPA holds only" in cli("convert", name, "x.arpa").err
    assert len(cli("neighbours", "letter", "--model", "n.lm", "--top", 3).out.splitlines()) == 3
    assert "only a neural model" in cli("neighbours", "letter", "--model", "k.lm").err
    assert (
        "--smoothing does not go"
        in cli("train", "a.txt", "-o", "x", "--neural", "--smoothing", "mle").err
    )
    assert "--hidden goes with" in cli("train", "a.txt", "-o", "x", "--hidden", 3).err


def test_without_pytorch_a_model_is_used_but_not_trained(tmp_path):
    NeuralModel.train(TRAIN[:50], **TINY).save(tmp_path / "m")
    (tmp_path / "a.txt").write_text("w1 w2\n")
    script = "import sys; sys.modules['torch'] = None; from lmapps.cli.main import main; main()"

    def run(*arguments):
        command = [sys.executable, "-c", script, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert float(run("score", "a.txt", "--model", "m").stdout) < 0
    refusal = run("train", "a.txt", "-o", "x", "--neural")
    assert refusal.returncode == 2
    assert refusal.stderr == "lmapps: training a neural model needs PyTorch: pip install torch\n"


def test_the_training_command_prints_only_its_own_messages(tmp_path):
    (tmp_path / "t.txt").write_text("\n".join(HELD))
    command = [sys.executable, "-m", "lmapps", "train", "t.txt", "-o", "m.lm", "--neural"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert all(line.startswith("lmapps: ") for line in done.stderr.splitlines())
