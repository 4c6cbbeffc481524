"""Each compiled kernel against a plain reference, on seeded random input."""

import random
import re

import numpy as np
import pytest

from lmapps import InputError, NgramModel
from lmapps.lm.count import counting
from lmapps.lm.count.counts import NgramCounts
from lmapps.lm.store import trie as trie_module
from lmapps.support.arrays import recurrences
from lmapps.text.fields import parse_numbers, split_fields
from lmapps.text.vocabulary import Vocabulary
from tests import reference
from tests.conftest import zipf_lines


@pytest.mark.parametrize("seed", range(20))
def test_fields_and_ids(seed):
    rng = random.Random(seed)
    pieces = [*"ab \t\r\n\x01\x0c\xa0é!", "aaaaaaa", "bbbbbbbb", "日本"]
    vocabulary, expected = Vocabulary(), {"<s>": 0, "</s>": 1, "<unk>": 2}
    for _ in range(5):
        text = "".join(rng.choices(pieces, k=rng.randrange(900)))
        fields = re.findall(r"[^ \t\r\n]+|\n", text)
        ids = [
            -2 if field == "\n" else expected.setdefault(field, len(expected)) for field in fields
        ]
        assert vocabulary.add(text.encode()).tolist() == ids
    assert vocabulary.words == list(expected)
    assert vocabulary.ids([*expected, "aaaaaaaz", ""]).tolist() == [*expected.values(), -1, -1]


def test_numbers():
    rng = random.Random(0)
    good = [format(rng.uniform(-99, 99) / 10 ** rng.randrange(9), f) for f in "efg" * 99]
    good += ["-.5", "+3.", "1E2", "0", "1.00000001", "1.000000001", "123456789.5"]
    bad = [
        "x",
        "-",
        ".",
        "1.2.3",
        "1e",
        "1e+",
        "1,5",
        "e5",
        "nan",
        "1.2:",
        "1.2/",
        "1.2é",
        "1.5x345678",
    ]
    text = " ".join(good + bad).encode()
    numbers = parse_numbers(text, *split_fields(text))
    np.testing.assert_allclose(numbers, [*map(float, good), *[np.nan] * len(bad)], rtol=1e-12)


@pytest.mark.parametrize("markers", [True, False])
@pytest.mark.parametrize("shard", [7, 1 << 16])
def test_counting(markers, shard, monkeypatch):
    for module in (trie_module, counting):
        monkeypatch.setattr(module, "ROWS_AT_A_TIME", shard)
    lines = zipf_lines(4)
    vocabulary = Vocabulary(" ".join(lines).split())
    ids = vocabulary.encode(("\n".join(lines) + "\n").encode(), markers)
    counted = NgramCounts.of_stream(ids, len(vocabulary), 5, markers)
    trie = counted.trie
    ngrams = [tuple(g) for n in range(1, 6) for g in trie.ngrams(n, trie.level(n)).tolist()]
    found = {
        tuple(vocabulary[w] for w in g): n for g, n in zip(ngrams, counted.counts, strict=True) if n
    }
    assert found == reference.count(lines, 5, markers)
    for row in range(len(vocabulary), len(trie)):
        assert ngrams[counted.suffixes[row]] == ngrams[row][1:]


def test_scoring_on_many_threads_and_one_at_a_time():
    model = NgramModel.train(zipf_lines(0), 4, tokenizer="whitespace", prune_entropy=1e-4)
    table, entries = model.table, {}
    for order in range(1, 5):
        level = table.trie.level(order)
        for row, ngram in enumerate(table.trie.ngrams(order, level).tolist(), level.start):
            backoff = float(table.backoffs[row]) if order < 4 else 0
            entries[tuple(model.vocabulary[w] for w in ngram)] = (
                float(table.log_probs[row]),
                backoff,
            )
    lines, expected = zipf_lines(9, 5000, types=44), []
    for line in lines:
        words = ["<s>", *(w if (w,) in entries else "<unk>" for w in line.split()), "</s>"]
        contexts = (tuple(words[max(at - 3, 0) : at]) for at in range(1, len(words)))
        expected.append(
            sum(map(reference.backoff_score, [entries] * 99, contexts, words[1:], strict=False))
        )
    np.testing.assert_allclose(model.score_batch(lines), expected, atol=1e-9)
    np.testing.assert_allclose([model.score(line) for line in lines], expected, atol=1e-9)


@pytest.mark.parametrize("word", [-2, 10**6])
def test_ids_outside_the_vocabulary_never_reach_a_kernel(word):
    with pytest.raises(InputError, match="outside"):
        NgramModel.train("a b").log_probs(np.array([[0, 3]]), np.array([word]))


def test_recurrences_are_counted_within_each_window():
    rng = np.random.default_rng(0)
    values, wanted, places = (rng.integers(*span, 200) for span in ((-1, 6), (-1, 8), (0, 200)))
    windows = [(5, 0), (7, 7), (300, 1), (0, 0)]
    found = recurrences(values, wanted, places, windows)
    for (before, after), counts in zip(windows, found, strict=True):
        nearby = (values[max(place - before, 0) : place + after] for place in places)
        assert counts.tolist() == [sum(a == b) for a, b in zip(nearby, wanted, strict=True)]
