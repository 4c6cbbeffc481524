import math
from collections import defaultdict
from itertools import groupby, pairwise, product

import numpy as np
import pytest
from scipy.special import log_softmax

from lmapps import CtcDecoder, NgramModel
from lmapps.decode.ctc import search
from lmapps.decode.ctc.language import LETTER_COST
from lmapps.text.vocabulary import UNKNOWN

LETTERS, PIECES = ["", " ", "a", "b"], ["", "▁a", "b", "▁b", "▁ab"]
TEXT = ["a b", "ab a", "b b ab", "a a b ba", "ba ab a b"]
WIDE = {"beam_width": 4000, "beam_prune_logp": -200, "token_min_logp": -200}


def random_frames(seed, frames, labels, spread=2.0):
    return np.random.default_rng(seed).normal(0, spread, (frames, len(labels))).astype(np.float32)


def enumerated(logits, labels):
    """Return the log probability of each text, summed over every alignment."""
    chances, log_probs = defaultdict(float), log_softmax(logits.astype(float), axis=1)
    for path in product(range(len(labels)), repeat=len(logits)):
        text = "".join(labels[label] for label, _ in groupby(path)).replace("▁", " ")
        chances[" ".join(text.split())] += math.exp(log_probs[range(len(path)), path].sum())
    return {text: math.log(chance) for text, chance in chances.items()}


def language_score(decoder, text):
    if (model := decoder.model) is None:
        return 0
    weights, log_prob = decoder.weights, model.score(text)
    for word in text.split():
        if word not in model.vocabulary:
            spelled = weights.unknown_penalty + LETTER_COST * len(word)
            log_prob -= model.table.log_probs[UNKNOWN] + spelled
    return weights.alpha * math.log(10) * log_prob + weights.beta * len(text.split())


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("order", [None, 1, 2, 4])
@pytest.mark.parametrize("labels", [LETTERS, PIECES])
def test_the_search_agrees_with_enumeration(labels, order, seed):
    model = order and NgramModel.train(TEXT, order, "witten-bell", tokenizer="whitespace")
    decoder, logits = (
        CtcDecoder(labels, model, beta=order and 0.7, **WIDE),
        random_frames(seed, 5, labels),
    )
    acoustic = enumerated(logits, labels)
    totals = {text: score + language_score(decoder, text) for text, score in acoustic.items()}
    found = decoder.transcripts(logits, count=len(totals))
    assert found[0].text == decoder.decode(logits) == max(totals, key=totals.get)
    assert {each.text: each.score for each in found} == pytest.approx(totals, abs=1e-4)
    assert {each.text: each.acoustic_score for each in found} == pytest.approx(acoustic, abs=1e-4)


@pytest.mark.parametrize("seed", range(6))
def test_hypotheses_that_were_recombined_return_in_the_list(seed):
    """Each doubtful word stands between silences, so every path has one alignment."""
    model = NgramModel.train(TEXT, 2, "witten-bell", tokenizer="whitespace")
    decoder, doubts = CtcDecoder(LETTERS, model), np.random.default_rng(seed).uniform(0.2, 0.8, 5)
    frames = [row for p in doubts for row in ([0, 0, p, 1 - p], [0, 1, 0, 0], [1, 0, 0, 0])]
    totals = {
        (text := " ".join(words)): language_score(decoder, text)
        + np.log(np.where(np.array(words) == "a", doubts, 1 - doubts)).sum()
        for words in product("ab", repeat=len(doubts))
    }
    found = decoder.transcripts(frames, count=50)
    assert [each.text for each in found] == sorted(totals, key=totals.get, reverse=True)
    for each in found:
        assert each.score == pytest.approx(totals[each.text], abs=1e-4)
        assert each.score - each.acoustic_score == pytest.approx(
            language_score(decoder, each.text), abs=1e-4
        )


def test_alignments_are_summed():
    assert CtcDecoder(["", "a"], None).decode([[0.6, 0.4], [0.6, 0.4]]) == "a"


def with_silences(seed, frames):
    logits = random_frames(seed, frames, LETTERS, spread=3)
    logits[np.random.default_rng(seed).random(frames) < 0.4, 0] += 30
    return logits


@pytest.mark.parametrize("seed", range(5))
def test_a_stream_gives_what_decoding_at_once_does(seed):
    decoder, logits = CtcDecoder(LETTERS, NgramModel.train(TEXT)), with_silences(seed, 300)
    stream, cuts = decoder.stream(), np.sort(np.random.default_rng(seed).integers(0, 300, 20))
    for chunk in np.split(logits, cuts):
        stream.feed(chunk)
        assert set(stream.text) <= set("ab ")
    assert stream.finish() == decoder.decode(logits) != ""
    assert stream.transcripts() == decoder.transcripts(logits)


def test_reclaiming_the_history_changes_nothing(monkeypatch):
    decoder, logits = CtcDecoder(LETTERS, NgramModel.train(TEXT)), with_silences(0, 3000)
    monkeypatch.setattr(search, "FIRST_NODES", 1 << 20)
    roomy = decoder.transcripts(logits)
    monkeypatch.setattr(search, "FIRST_NODES", 1)
    assert decoder.transcripts(logits) == roomy


@pytest.mark.parametrize("width", [1, 2, 7])
@pytest.mark.parametrize("spread", [0, 0.1, 3, 1000])
def test_any_frames_give_words_in_order(width, spread):
    logits = random_frames(width, 200, PIECES, spread) + 1
    found = CtcDecoder(PIECES, NgramModel.train(TEXT), beam_width=width).transcripts(logits)
    assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)
    for text, score, _, words in found:
        assert math.isfinite(score) and text == " ".join(word.word for word in words)
        assert all(0 <= a.start < a.end <= b.start < b.end <= 200 for a, b in pairwise(words))


def test_a_model_that_calls_every_reading_impossible_still_decodes():
    decoder = CtcDecoder(LETTERS, NgramModel.train(["a a"], smoothing="mle"))
    assert decoder.decode(np.eye(4)[[3, 1, 2, 3]]) == "b ab"
