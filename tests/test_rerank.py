import json
import math
import random
import sys
from pathlib import Path

import numpy as np
import pytest

from lmapps import InputError, NgramModel, Reranker, load
from lmapps.apps.rerank.lists import NBest
from lmapps.apps.rerank.weights import Weights
from lmapps.metrics.bootstrap import ratio_interval
from tests.conftest import zipf_lines
from tests.test_smoothing import train


def test_the_total_is_the_sum_of_its_parts():
    model = train(["a b", "a b c"])
    reranker = Reranker(model, Weights((0.5,), (3.0,), word_bonus=0.25))
    best, other = reranker.rerank([("a z", -1.0), ("a b", -2.0)])
    assert (best.text, best.score) == ("a b", -2)
    assert other.lm_score == pytest.approx(model.score("a z") * math.log(10))
    assert other.parts == {"recogniser": -1, "lm": other.lm_score / 2, "words": 0.5, "unknown": -3}
    assert other.total == pytest.approx(sum(other.parts.values()))


def test_lists_without_scores_use_their_rank():
    reranker = Reranker()
    assert reranker.rerank(["eye eight uh Jerry", "I ate a cherry"])[0].text == "I ate a cherry"
    assert reranker.rerank(["I ate a cherry", "I ate a sandwich"])[0].text == "I ate a cherry"
    assert reranker.rerank([]) == []


def test_risk_prefers_the_consensus():
    hypotheses = [("x y z", -1.0), ("a b c", -1.1), ("a b d", -1.2), ("a e c", -1.2)]
    best = Reranker(train(), Weights((0.0,), (0.0,), risk=10.0)).rerank(hypotheses)[0]
    chances = np.exp([score for _, score in hypotheses])
    assert best.text == "a b c"
    assert best.parts["risk"] == pytest.approx(-10 * chances @ [3, 0, 1, 1] / chances.sum())


@pytest.mark.parametrize("corpus", ["it's a well known cat", "IT'S A WELL KNOWN CAT"])
@pytest.mark.parametrize(
    "text", ["IT'S A WELL KNOWN CAT", "It’s a well-known cat!", '"it\'s , a well known cat"']
)
def test_case_and_punctuation_are_matched_to_an_arpa_model(corpus, text, tmp_path):
    train([corpus]).save(tmp_path / "m.arpa")
    (found,) = Reranker(tmp_path / "m.arpa").rerank([text])
    assert found.text == text
    assert found.lm_score == pytest.approx(train([corpus]).score(corpus) * math.log(10))


def noisy_lists(seed, count, is_helpful=True):
    """Each list has the truth and copies with one word changed, under noisy scores."""
    rng, lists = random.Random(seed), []
    for line in zipf_lines(seed, count):
        texts = [line]
        for _ in range(4):
            words = line.split()
            words[rng.randrange(len(words))] = f"w{rng.randrange(40)}"
            texts.append(" ".join(words))
        ranked = sorted(((rng.gauss(0, 1) + (text == line), text) for text in texts), reverse=True)
        scores, texts = zip(*ranked, strict=True)
        lists.append(NBest(len(lists), texts, scores, line if is_helpful else texts[0]))
    return lists


def test_tuning_helps_on_unseen_lists_and_its_weights_are_saved(tmp_path):
    models = [train(zipf_lines(0, 2000)), NgramModel.english()]
    reranker = Reranker(models)
    report = reranker.tune(noisy_lists(1, 300)).report
    assert report.oracle.value < report.after.value < report.before.value
    assert 0 < report.removed.low < report.removed.value < report.removed.high
    reranker.weights.save(tmp_path / "w")
    assert Reranker(models, tmp_path / "w").weights == reranker.weights
    test = noisy_lists(2, 200)
    best = [text for ranking in reranker.rankings(test) for text in ranking.best_texts()]
    right = sum(text == each.reference for text, each in zip(best, test, strict=True))
    assert right > 1.3 * sum(each.texts[0] == each.reference for each in test)
    with pytest.raises(InputError, match="for 2 model"):
        Reranker(models[0], tmp_path / "w")


def test_tuning_may_choose_weight_zero():
    reranker = Reranker(train())
    assert reranker.tune(noisy_lists(1, 60, is_helpful=False)).weights.lm == (0,)


def test_the_interval_matches_the_binomial_one():
    interval = ratio_interval(np.arange(10_000) % 4 == 0, np.ones(10_000))
    assert interval == pytest.approx((0.25, 0.25 - 0.0085, 0.25 + 0.0085), abs=0.0015)


def write_lists(name, lists):
    records = (
        {
            "id": each.id,
            "reference": each.reference,
            "hypotheses": [
                {"text": t, "score": s} for t, s in zip(each.texts, each.scores, strict=True)
            ],
        }
        for each in lists
    )
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))


def test_output_stays_aligned_and_references_only_report(cli):
    lists = [
        NBest("a", [], [], "one"),
        NBest("b", ["", "uh"], [0, -50], "two"),
        NBest("c", ["x\ny"], [0], "x y"),
    ]
    write_lists("n.jsonl", lists)
    result = cli("rerank", "n.jsonl")
    assert result.out == "\n\nx y\n"
    assert "before 50.00%" in result.err
    assert (
        cli("rerank", "-", "--format", "kaldi", stdin=Path("n.jsonl").read_text()).out
        == "a\nb\nc x y\n"
    )
    records = list(map(json.loads, cli("rerank", "n.jsonl", "--format", "json").out.splitlines()))
    assert [record["best"] for record in records] == ["", "", "x\ny"]
    assert list(records[1]["hypotheses"][0])[:4] == ["text", "score", "lm_score", "total"]
    assert cli("rerank", "-") == (0, b"", "")


@pytest.mark.parametrize("form", ["{id} {text}", "{text}", '{{"text": "{text}"}}'])
def test_tuning_from_the_command_line(cli, form):
    lists = [each._replace(id=f"utt{each.id}") for each in noisy_lists(1, 100)]
    write_lists("dev.jsonl", [each._replace(reference=None) for each in lists])
    lines = (form.format(id=each.id, text="so " + each.reference) for each in lists)
    Path("refs").write_text("\n".join(lines))
    train().save("m.lm")
    tuning = "rerank", "dev.jsonl", "--model", "m.lm", "--tune", "-o", "w.json"
    assert "--references" in cli(*tuning).err
    assert "oracle" in cli(*tuning, "--references", "refs").err
    assert (
        cli("rerank", "dev.jsonl", "--model", "m.lm", "--weights", "w.json").out.count("\n") == 100
    )
    Path("refs").write_text(form.format(id="utt0", text="so"))
    assert "no reference for the id utt1" in cli(*tuning, "--references", "refs").err


def test_it_says_when_most_words_are_unknown(cli):
    write_lists("n.jsonl", [NBest(1, ["это не английский"], [0])])
    assert "100% of the words are unknown to english" in cli("rerank", "n.jsonl").err


def test_a_kenlm_binary_scores_like_its_arpa_file(monkeypatch):
    path = Path(__file__).with_name("saved") / "kenlm.binary"
    with monkeypatch.context() as patch, pytest.raises(InputError, match="give its ARPA file"):
        patch.setitem(sys.modules, "kenlm", None)
        load(path)
    pytest.importorskip("kenlm")
    binary, ours = load(path), load(path.with_name("version1.lm"))
    texts = ["the dog sat", "a cat flew"]
    np.testing.assert_allclose(binary.score_batch(texts), ours.score_batch(texts), atol=1e-5)
    assert binary.predict("the dog", 1)[0] == pytest.approx(ours.predict("the dog", 1)[0])
    assert Reranker(path).rerank([("SAT DOG THE", 0), ("THE DOG SAT", 0)])[0].text == "THE DOG SAT"


WHOLE = "please send the invoice to the accounts office"


@pytest.mark.parametrize(
    "hypotheses",
    [
        [(WHOLE, -4.0), ("", -9.0)],
        [(WHOLE, -4.0), ("", -4.0)],
        [(WHOLE, -4.0), ("please send the invoice", -8.0)],
        [(WHOLE, -4.0), ("Please send the invoice to the accounts.", -4.1)],
        [(WHOLE, -4.0), ("please send it to the office", -4.5)],
        [("Yes, please.", -1.0), (".", -4.4)],
        [("Yes.", -1.0), ("", -1.1), (".", -1.1), ("...", -1.1)],
        [("ring Priya", -1.0), ("Priya", -1.5)],
        [("", -0.1), ("thank you", -7.0)],
        [WHOLE, ""],
    ],
)
def test_a_hypothesis_gains_nothing_by_what_it_leaves_out(hypotheses):
    first = hypotheses[0] if isinstance(hypotheses[0], str) else hypotheses[0][0]
    assert Reranker().rerank(hypotheses)[0].text == first


def test_cut_offs_are_judged_against_the_highest_score_and_not_the_first():
    reranker = Reranker()
    assert reranker.rerank([("", -9.0), (WHOLE, -4.0)])[0].text == WHOLE
    assert reranker.rerank([(WHOLE, -9.0), ("", -4.0)])[0].text == ""


def test_ways_of_writing_the_same_words_pool_their_probability():
    chances = {"a c": 0.4, "A b.": 0.35, "a, b": 0.25}
    hypotheses = [(text, math.log(chance)) for text, chance in chances.items()]
    reranker = Reranker(
        NgramModel.train(["a b", "a c"]), Weights((0.0,), (0.0,), word_bonus=0.0, variants=1.0)
    )
    best = reranker.rerank([*hypotheses, hypotheses[1]])[0]  # a mere repeat adds nothing
    assert (best.text, best.total) == ("A b.", pytest.approx(math.log(0.35 + 0.25)))


def test_a_list_without_apostrophes_is_not_taken_for_misspelt():
    reranker = Reranker()
    (bare,), (written,) = (reranker.rerank([text]) for text in ("i dont care", "i don't care"))
    assert (bare.text, bare.lm_score) == ("i dont care", written.lm_score)
    assert reranker.rerank([("i dont care", 0), ("i don't care", -0.1)])[0].text == "i don't care"
    model = train(["i dont care", "dont go", "dont stop", "i don't"])
    (own,) = Reranker(model).rerank(["i dont care"])
    assert own.lm_score == pytest.approx(model.score("i dont care") * math.log(10))


def test_a_stammered_word_loses_to_the_shorter_reading():
    hypotheses = [("close the the door please", -3.0), ("close the door please", -3.2)]
    assert Reranker().rerank(hypotheses)[0].text == "close the door please"


def test_weights_saved_without_a_cut_off_penalty_have_none(tmp_path):
    (tmp_path / "w").write_text('{"version": 1, "lm": [0.3], "unknown_penalty": [2.5]}')
    assert Weights.load(tmp_path / "w").cut_off_penalty == 0


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ('{"lm": [0.3]}', "missing required field unknown_penalty"),
        ('{"lm": ["high"], "unknown_penalty": [1]}', r"lm\[0\]: expected float, got str"),
        ('{"lm": [NaN], "unknown_penalty": [1]}', r"lm\[0\]: expected float"),
        ('{"lm": [1], "unknown_penalty": [1], "risc": 1}', "unknown field risc"),
        ('{"lm": [1], "unknown_penalty": [1], "rarity": [1, 2]}', "one entry for each model"),
        ('{"version": 2, "more": 1}', "newer format"),
        ("3", "expected object, got int"),
        ("", "one JSON object"),
    ],
)
def test_bad_weights_name_their_file_and_fault(tmp_path, saved, cause):
    (tmp_path / "w").write_text(saved)
    with pytest.raises(InputError, match=f"w: .*{cause}"):
        Weights.load(tmp_path / "w")


def test_json_output_keeps_the_fields_of_the_input(cli):
    times = [{"word": "cherry", "start": 0.375, "end": 0.875}]
    hypotheses = [
        {"text": "eye eight uh jerry", "score": -10, "lm_score": 7},
        {"text": "i ate a cherry", "score": -10.5, "words": times},
    ]
    record = {"speaker": "caller", "start": 12.25, "hypotheses": hypotheses}
    lines = cli("rerank", "-", "--format", "json", stdin=f"{json.dumps(record)}\n" * 2).out
    for shown in map(json.loads, lines.splitlines()):
        best, other = shown["hypotheses"]
        assert (shown["speaker"], shown["start"]) == ("caller", 12.25)
        assert (best["text"], best["words"]) == ("i ate a cherry", times)
        assert other["lm_score"] < 0 < other["input_lm_score"] == 7
        assert "words" not in other
    refusal = cli("rerank", "-", "--format", "json", stdin='{"hypotheses": [{"text": 5}]}').err
    assert "standard input:1: hypotheses[0].text: expected str" in refusal


@pytest.mark.parametrize("output_format", ["text", "json"])
@pytest.mark.parametrize(
    "form",
    [
        '{"hypotheses": [{"text": "TEXT"}]}',
        '[{"hypotheses": [{"text": "TEXT"}]}]',
        '{"alternatives": [{"text": "TEXT"}]}',
    ],
)
def test_half_of_a_surrogate_pair_is_shown_or_refused(cli, form, output_format):
    Path("n.json").write_text(form.replace("TEXT", r"see you soon \ud83d"))
    result = cli("rerank", "n.json", "--format", output_format)
    assert "see you soon" in result.out or "n.json:1:" in result.err
