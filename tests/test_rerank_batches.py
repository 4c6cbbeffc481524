"""Work that a batch shares between hypotheses must give what each would get alone."""

import random
from itertools import pairwise

import numpy as np
import pytest

from lmapps import NgramModel, Reranker
from lmapps.apps.rerank.encoding import repeats, runs
from lmapps.apps.rerank.encoding.matching import Matcher
from lmapps.apps.rerank.encoding.ngrams import ngrams_of
from lmapps.apps.rerank.encoding.runs import Memory, Rows, Runs
from lmapps.apps.rerank.lists import NBest
from lmapps.metrics.word_errors import spoken_words
from tests.conftest import zipf_lines

PARTS = ["a", "b", "A", "it's", "it’s", "well-known", "3.5", "<s>", "<unk>", "e\u0301", "é", "語"]
PARTS += [" "] * 8 + [",", ".", "\t", "\n", "\r", "\xa0", "\u2029", "\ud800"]


def odd_texts(seed, count=300):
    rng = random.Random(seed)
    return ["".join(rng.choices(PARTS, k=rng.randrange(10))) for _ in range(count)]


@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_repeated_ngrams_score_as_in_the_whole_stream(order):
    model, rng = NgramModel.train(zipf_lines(0, 300), order=order), random.Random(order)
    texts = []
    for line in zipf_lines(1, 100):
        for _ in range(5):
            words, at = line.split(), rng.randrange(8)
            words[at : at + rng.randrange(3)] = rng.choices(["w1", "w2", "z"], k=rng.randrange(3))
            texts.append(" ".join(words))
    ids = Matcher(model).encode(["", *texts, "", ""])
    alone = repeats.sentence_log_probs(model, ids, np.arange(len(ids) + 1), -np.inf)
    assert alone.tolist() == model.stream_log_probs(ids).tolist()


@pytest.mark.parametrize("tokenizer", ["words", "whitespace", "wordpunct", "treebank", "char"])
def test_texts_encoded_by_their_runs_have_the_same_ids(tokenizer):
    matcher = Matcher(NgramModel.train(["a b , it's well known 3.5 é"], tokenizer=tokenizer))
    memory = Memory()
    for texts in map(odd_texts, range(3)):
        stream = matcher.encode_lists(texts, Runs.of(texts, memory), np.arange(len(texts)))
        assert stream.values.tolist() == matcher.encode(texts).tolist()


def test_ngrams_are_the_spoken_words_and_their_pairs():
    texts = odd_texts(0)
    names, rows = ngrams_of(Runs.of(texts, Memory()))
    assert len(names) == len(set(names))
    for words, (start, end) in zip(spoken_words(texts), pairwise(rows.edges), strict=True):
        pairs = map(" ".join, pairwise(["<s>", *words, "</s>"]))
        assert [names[at] for at in rows.values[start:end]] == [*words, *pairs]


def test_equal_rows_are_found_within_their_groups():
    rng = np.random.default_rng(0)
    rows = [rng.integers(3, size=rng.integers(5)).tolist() for _ in range(500)]
    groups = rng.integers(4, size=500)
    keys = list(zip(groups.tolist(), rows, strict=True))
    assert Rows.of(rows).first_equal(groups).tolist() == list(map(keys.index, keys))


def test_forgetting_the_runs_changes_nothing(monkeypatch):
    lists = [NBest(at, odd_texts(at, 50), reference="a b") for at in range(100)]

    def results():
        rankings = Reranker(NgramModel.train(["a b"])).rankings(lists)
        return [(each.totals.tolist(), each.error_table().tolist()) for each in rankings]

    remembering = results()
    monkeypatch.setattr(runs, "_MOST_REMEMBERED", 0)
    assert results() == remembering
