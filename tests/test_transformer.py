"""Scoring with a pretrained transformer, against the library's own plain loop."""

import json
import pickle
import random
import threading
from pathlib import Path

import numpy as np
import pytest

import lmapps
from lmapps.apps.rerank.encoding.casing import as_prose
from lmapps.apps.rerank.lists import NBest
from lmapps.lm.transformer import model as model_module
from lmapps.lm.transformer.network import SHARING_KINDS
from lmapps.lm.transformer.packing import batches_of, rows_of
from lmapps.support.threads import parallel_map
from lmapps.text import files
from tests.transformers_made import END, SIZES, make_transformer

torch, transformers = map(pytest.importorskip, ("torch", "transformers"))

WINDOW = SIZES["max_position_embeddings"]
TEXTS = ["the cat sat", "", "the cat", "the cat sat", "the cab sat down", "a café", "the", "dog"]


@pytest.fixture(scope="module")
def model(tiny_transformer):
    return lmapps.load(tiny_transformer)


def plain_scores(name, texts):
    """Score each text's tokens and its end, alone and in overlapping windows."""
    folder = name.removeprefix("hf:")
    network = transformers.AutoModelForCausalLM.from_pretrained(folder).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    for text in texts:
        ids, scores = [0, *tokenizer(text, add_special_tokens=False).input_ids, 0], []
        while len(scores) + 1 < len(ids):
            start = max(len(scores) + 1 - WINDOW // 4, 0)
            window = ids[start : start + WINDOW]
            with torch.no_grad():
                log_probs = network(torch.tensor([window])).logits[0].log_softmax(-1) / np.log(10)
            fresh = range(len(scores) - start, len(window) - 1)
            scores += [log_probs[at, window[at + 1]].item() for at in fresh]
        yield scores


def plain_totals(name, texts):
    return pytest.approx(list(map(sum, plain_scores(name, texts))), abs=1e-3)


@pytest.mark.parametrize("kind", [*sorted(SHARING_KINDS), "bloom", "opt"])
def test_sharing_and_batching_change_no_score(tmp_path, kind):
    name = make_transformer(tmp_path, kind)
    assert lmapps.load(name).score_batch(TEXTS).tolist() == plain_totals(name, TEXTS)


def test_a_sliding_window_is_kept(tmp_path):
    name = make_transformer(tmp_path, "mistral", sliding_window=6)
    assert lmapps.load(name).score_batch(TEXTS).tolist() == plain_totals(name, TEXTS)


def test_random_texts_of_any_length_score_as_they_do_alone(model, tiny_transformer):
    rng = random.Random(0)
    stem = "".join(rng.choices("ab ", k=200))
    lengths = [*range(WINDOW - 4, WINDOW + 2), *(rng.randrange(200) for _ in range(20))]
    texts = [stem[:length] + rng.choice("abc") for length in lengths]
    assert model.score_batch(texts).tolist() == plain_totals(tiny_transformer, texts)


def test_a_shared_prefix_stands_once_and_batches_are_of_like_lengths():
    [row] = rows_of([[1, 2, 3, 4], [1, 2, 5], [1, 2, 3, 4], [1, 2, 3]], 100)
    assert (row.tokens, row.depths) == ([1, 2, 3, 4, 5], [0, 1, 2, 3, 2])
    rows = rows_of([[at] * length for at, length in enumerate([3, 40, 4, 38, 39])], 0)
    assert [list(map(len, batch)) for batch in batches_of(rows, 80)] == [[40, 39], [38], [4, 3]]


def test_a_start_is_a_text_without_its_end(model, tiny_transformer):
    expected = [sum(scores[:-1]) for scores in plain_scores(tiny_transformer, TEXTS)]
    assert model.score_starts(TEXTS).tolist() == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("text", ["a café  x ", "", " ", f"a {END}", "\ud800 b"])
def test_the_words_scores_sum_to_the_texts(model, text):
    words, scores = zip(*model.score_words(text), strict=True)
    assert words == (*text.split(), "</s>")
    assert sum(scores) == pytest.approx(model.score(text))


def test_a_text_that_spells_the_end_token_stays_text(model):
    assert len(next(model.token_scores([END]))) == len(END) + 1


def test_a_file_is_one_text_however_it_is_saved_or_read(
    model, tiny_transformer, tmp_path, monkeypatch
):
    text = "one line\nand another\n" * 20
    [scores] = plain_scores(tiny_transformer, [text.strip()])
    (path := tmp_path / "a.txt").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert model.perplexity(path) == pytest.approx(10 ** -np.mean(scores), rel=1e-4)
    monkeypatch.setattr(files, "BLOCK_SIZE", 50)
    assert model.evaluate(text.splitlines()).tokens == len(scores)


def test_score_perplexity_and_filter_agree(cli, tiny_transformer):
    texts = ["It was a fine day.", "Then it rained. " * 9, " "]
    Path("a.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))

    def printed(command):
        outcome = cli(command, "a.jsonl", "--model", tiny_transformer, "--format", "json")
        assert all(line.startswith("lmapps: ") for line in outcome.err.splitlines())
        return list(map(json.loads, outcome.out.splitlines()))

    assert [each["score"] for each in printed("score")] == plain_totals(tiny_transformer, texts)
    both = np.concatenate(list(plain_scores(tiny_transformer, texts[:2])))
    assert printed("perplexity")[0]["perplexity"] == pytest.approx(10 ** -both.mean(), rel=1e-4)
    alone = [10 ** -np.mean(each) for each in plain_scores(tiny_transformer, map(str.strip, texts))]
    expected = [pytest.approx(alone[0], rel=1e-3), pytest.approx(alone[1], rel=1e-3), None]
    assert [each["perplexity"] for each in printed("filter")] == expected


def test_a_filter_is_resumed_only_with_the_same_weights(cli):
    Path("a.jsonl").write_text('{"text": "A day."}\n')
    arguments = "filter", "a.jsonl", "-o", "out/", "--model", make_transformer("model")
    assert ["earlier" in cli(*arguments).err for _ in range(2)] == [False, True]
    make_transformer("model", initializer_range=0.1)
    assert "earlier" not in cli(*arguments).err


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ("I'M SURE I  SAID IT", "I'm sure I said it."),
        ("'tis so. is it? i think", "'Tis so. Is it? I think."),
        ("ÉCOUTE", "Écoute."),
        ("Leave NASA alone", "Leave NASA alone"),
        ("1984", "1984"),
        ("", ""),
    ],
)
def test_hypotheses_without_case_are_written_as_prose(given, written):
    assert as_prose(given) == written


@pytest.mark.parametrize("others", [[], ["english"]])
def test_reranking_scores_capitals_as_prose_and_returns_them_as_written(model, others):
    reranker = lmapps.Reranker([model, *others])
    ranked = reranker.rerank([("I ATE A CHERRY", -1.0), ("I EIGHT A JERRY", -1.2)])
    expected = model.score_starts([as_prose(each.text) for each in ranked]) * np.log(10)
    assert {each.text for each in ranked} == {"I ATE A CHERRY", "I EIGHT A JERRY"}
    assert [each.lm_scores[0] for each in ranked] == pytest.approx(expected, abs=1e-3)
    assert reranker.rerank([("I ate a cherry.", -1.0), ("", -1.2)])[0].text


def test_a_list_is_read_after_the_one_before(model):
    lists = [NBest(1, ["ONE DAY", "WON DAY"]), NBest(2, ["IT RAINED"]), NBest(3, [])]
    [ranking] = lmapps.Reranker(model).rankings(lists)
    first, rival, both = model.score_starts(["One day.", "Won day.", "One day. It rained."])
    expected = np.array([first, rival, both - first]) * np.log(10)
    assert ranking.evidence.lm_scores[0] == pytest.approx(expected, abs=1e-3)


def test_evaluate_ranks_every_kind_of_model_in_bits_a_byte(cli):
    make_transformer("work/tiny")
    passages = [f"The cat sat on mat {letter}." for letter in "abcdefghijklmnopqrstuvwxyz"]
    Path("work/test.txt").write_text("\n".join(passages))
    Path("work/e.toml").write_text(
        "corpus.test = 'test.txt'\nmodels.path = ['english', 'hf:tiny']\n[tasks.spelling]"
    )
    report = lmapps.evaluate("work/e.toml")
    ngram, tiny = report.as_json()["models"]
    bits = -sum(map(sum, plain_scores("hf:work/tiny", passages))) * np.log2(10)
    assert tiny["bits_a_byte"]["value"] == pytest.approx(bits / len("".join(passages)), rel=1e-4)
    assert ngram["bits_a_byte"]["value"] < tiny["bits_a_byte"]["value"]
    assert "only whole texts" in tiny["skipped"]["spelling"]
    assert "Bits a byte, all vocabularies" in report.as_html()


def test_an_interruption_does_not_wait_for_the_threads_to_finish(model):
    begun, finished = threading.Event(), []

    def score(texts):
        begun.set()
        finished.append(model.score_batch(texts))

    def blocks():
        yield from [[f"{number} " * 50 for number in range(2000)]] * 2
        begun.wait()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(parallel_map(score, blocks()))
    assert not finished


def test_it_can_be_pickled(model):
    assert pickle.loads(pickle.dumps(model)).score("a") == model.score("a")


def test_a_text_past_the_limit_is_refused(model):
    with pytest.raises(lmapps.InputError, match="split this one"):
        model.score("a" * (model_module.LONGEST_TEXT + 1))


@pytest.mark.parametrize(
    "use",
    [
        lambda model: model.predict("a"),
        lmapps.SpellCorrector,
        lmapps.CacheModel,
    ],
)
def test_what_needs_words_says_so(model, use):
    with pytest.raises(lmapps.InputError, match="only whole texts"):
        use(model)
