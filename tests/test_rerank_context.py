"""What reranking takes from beyond one hypothesis: neighbours, votes, phrases and the decoder."""

import json
import math
import random
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from lmapps import InputError, NgramModel, Reranker
from lmapps.apps.rerank import reranker as reranker_module
from lmapps.apps.rerank.encoding import cache
from lmapps.apps.rerank.lists import NBest, batches
from lmapps.apps.rerank.voting import voted
from lmapps.apps.rerank.weights import Weights
from tests.conftest import zipf_lines
from tests.test_rerank import noisy_lists, write_lists
from tests.test_smoothing import train


def best_texts(reranker, lists, **options):
    return [text for each in reranker.rankings(lists, **options) for text in each.best_texts()]


def test_rarity_is_surprise_beyond_the_average_word():
    model = train(zipf_lines(0, 200))
    unigrams = dict(zip(model.vocabulary, model.next_distribution(np.zeros(0, int)), strict=True))
    entropy = -sum(chance * math.log(chance) for chance in unigrams.values() if chance)
    (found,) = Reranker(model, Weights((0.0,), (0.0,), rarity=(2.0,))).rerank(["w1 w9 unheard"])
    expected = -math.log(unigrams["w1"] * unigrams["w9"]) - 2 * entropy
    assert found.parts["rarity"] == pytest.approx(2 * expected, abs=1e-4)


DOUBTFUL = NBest("d", ["then mister hall came in", "then mister hale came in"], [-1.0, -1.0])
NAMING = NBest("n", ["good morning said mister hale"], [0.0])
FILLER = NBest("f", ["yes"], [0.0])


@pytest.mark.parametrize("step", [1, -1])
def test_a_name_heard_nearby_wins_and_one_list_stays_stateless(step):
    reranker = Reranker()
    for gap, name in ((cache.REACH - 1, "hale"), (cache.REACH, "hall")):
        lists = [NAMING, *[FILLER] * gap, DOUBTFUL][::step]
        assert f"then mister {name} came in" in best_texts(reranker, lists)
    assert reranker.rerank(zip(*DOUBTFUL[1:3], strict=True))[0].text == DOUBTFUL.texts[0]


def test_a_loop_earns_nothing_from_the_cache():
    laugh = NBest(1, ["ha ha", "ha " * 20], [-1.0, -3.0])
    assert best_texts(Reranker(), [laugh] * 5) == ["ha ha"] * 5


@pytest.mark.parametrize("size", [1, 40, 400, 10_000])
def test_the_cache_is_its_formula_wherever_the_batches_end(monkeypatch, size):
    monkeypatch.setattr(reranker_module, "batches", partial(batches, hypotheses=size))
    rng, model = random.Random(0), train(zipf_lines(0, 300))
    words = [*list(model.vocabulary)[3:30], "unheard"]
    lists = [
        NBest(at, [" ".join(rng.sample(words, 25)) for _ in range(rng.choice([0, 1, 2, 4]))])
        for at in range(120)
    ]
    unigrams = dict(zip(model.vocabulary, model.next_distribution(np.zeros(0, int)), strict=True))
    expected = []
    for at, own in enumerate(lists):
        heard = Counter()
        for other in lists[max(at - cache.REACH, 0) : at] + lists[at + 1 : at + 1 + cache.REACH]:
            for word in filter(unigrams.get, " ".join(other.texts).split()):
                heard[word] += 1 / len(other.texts)
        scale = cache.ODDS / max(heard.total(), cache.FEWEST_WORDS)
        gains = {word: math.log1p(scale * heard[word] / unigrams[word]) for word in heard}
        expected += [sum(gains.get(word, 0) for word in text.split()) for text in own.texts]
    rankings = Reranker(model, Weights((0.0,), (0.0,), cache=1.0)).rankings(lists)
    assert np.concatenate([each.parts["cache"] for each in rankings]) == pytest.approx(expected)


def test_the_cache_reads_only_a_little_ahead():
    lists = iter([FILLER] * 50_000)
    next(Reranker(train()).rankings(lists))
    assert len(list(lists)) > 40_000


@pytest.mark.parametrize(
    ("texts", "winner"),
    [
        (["a cat sad", "the cat sat", "a hat sat"], "a cat sat"),
        (["go uh home", "go home", "Go home."], "go home"),
        (["go home", "so go on home now", "so go on home now"], "so go on home now"),
        (["He  sad so.", "he said so", "He Said, so"], "He said so."),
        (["As  it was,", "as it is", "as it has"], "As  it was,"),
        (["", "yes", "yes"], "yes"),
        (["yes", "", ""], ""),
        ([], ""),
    ],
)
def test_words_are_voted_on(texts, winner):
    assert voted(texts, [0.4, 0.3, 0.3][: len(texts)]) == winner


def test_voting_from_python_and_the_command_line(cli):
    texts, scores = ["x b c", "a y c", "a b z"], [-1.0, -1.1, -1.2]
    reranker = Reranker(weights=Weights((0.0,), (0.0,)))
    assert reranker.vote(zip(texts, scores, strict=True)) == "a b c"
    reranker.weights.save("w")
    write_lists("n.jsonl", [NBest(1, texts, scores, "a b c"), NBest(2, [], [])])
    voting = partial(cli, "rerank", "n.jsonl", "--weights", "w", "--vote")
    assert voting().out == "a b c\n\n"
    assert "after 0.00%" in voting().err
    assert json.loads(voting("--format", "json").out.splitlines()[0])["best"] == "a b c"
    assert "--vote is not for" in cli("rerank", "n.jsonl", "--vote", "--tune", "-o", "w").err


PHRASES = ["the address please", "the phone number please", "thank you good bye"]


def misheard_lists(count):
    """The recogniser never writes "address"."""
    said = random.Random(count).choices(PHRASES, k=count)
    return [
        NBest(at, [text.replace("address", word) for word in ("dress", "mess")], [0, -1], text)
        for at, text in enumerate(said)
    ]


def test_tuning_with_phrases_proposes_what_the_recogniser_misses(cli):
    write_lists("dev.jsonl", misheard_lists(60))
    write_lists("test.jsonl", test := misheard_lists(20))
    Path("phrases").write_text("\n".join(PHRASES))
    cli("rerank", "dev.jsonl", "--tune", "-o", "plain")
    cli("rerank", "dev.jsonl", "--tune", "-o", "w", "--phrases", "phrases")
    assert "address" not in cli("rerank", "test.jsonl", "--weights", "plain").out
    said = [each.reference for each in test]
    assert cli("rerank", "test.jsonl", "--weights", "w").out.splitlines() == said
    shown = cli("rerank", "test.jsonl", "--weights", "w", "--format", "json").out.splitlines()
    for record in map(json.loads, shown):
        assert record["hypotheses"][0].get("proposed", False) == ("address" in record["best"])
    reranker = Reranker(weights="w")
    assert reranker.rerank([]) == []
    assert [each.text for each in reranker.rerank([""])] == [""]
    assert "only for --tune" in cli("rerank", "test.jsonl", "--phrases", "phrases").err
    with pytest.raises(InputError, match="no phrases"):
        reranker.tune(test, ["", "word " * 100])


def test_tuning_keeps_the_defaults_unless_it_can_beat_them():
    model = train(zipf_lines(0, 2000))
    default, lists = Reranker(model).weights, noisy_lists(1, 300)
    easy = NBest(1, ["w1 unheard", "w1 w2"], [0.0, -0.1], "w1 w2")
    assert Reranker(model).tune([easy] * 20 + [NBest(2, [], [], "w1")]).weights == default
    stretched = [each._replace(scores=[100 * score for score in each.scores]) for each in lists]
    assert Reranker(model).tune(stretched).weights.lm[0] > 30 * default.lm[0]


def test_a_model_is_not_counted_twice(tmp_path):
    model, other = train(zipf_lines(0, 2000)), train(zipf_lines(3, 1000))
    model.save(tmp_path / "m.arpa")
    lists = [each._replace(scored_by=model.outline) for each in noisy_lists(1, 50)]
    firsts = [each.texts[0] for each in lists]
    for same in (model, NgramModel.load(tmp_path / "m.arpa")):
        assert best_texts(Reranker(same), lists) == firsts
    assert best_texts(Reranker([model, other]), lists) != firsts
    assert (
        best_texts(Reranker(model, replace(Reranker(model).weights, recount=1.0)), lists) != firsts
    )


def test_a_small_model_has_less_say():
    small, large = (Weights.default([words]) for words in (500, 200_000))
    assert small.lm[0] == large.lm[0] / 2


def test_the_english_model_has_no_say_in_a_list_in_another_language(cli):
    said = "wir haben gestern einen kleinen hund im garten gefunden"
    german = NBest(1, [said, said.replace("hund im", "hunt in")], [0.0, -0.5])
    english = NBest(2, ["eye eight uh jerry", "i ate a cherry"], [0.0, -0.5])
    write_lists(Path("n.jsonl"), [german, english])
    outcome = cli("rerank", "n.jsonl")
    assert outcome.out.splitlines() == [said, "i ate a cherry"]
    assert "left out of 1 list " in outcome.err
    assert best_texts(Reranker(weights=Weights((0.5,), (2.5,))), [german]) != [said]
