"""The two searches against exhaustive ones."""

import itertools
import random
from functools import cache

import numpy as np
import pytest

from lmapps.apps.spelling.typed.profile import Typed
from lmapps.correct.propose.channel import CLOSING, OPENING, Channel
from lmapps.correct.propose.lexicon import Lexicon, Trait, english_lexicon
from lmapps.correct.propose.misspellings import familiarity
from lmapps.correct.propose.neighbours import Neighbours, english_neighbours
from lmapps.correct.propose.search import Effort, Searcher
from lmapps.decode.lattice import Arcs, best_paths
from lmapps.text.vocabulary import NO_WORD, START, Vocabulary
from tests.test_smoothing import train


def test_a_channel_learns_from_examples_and_survives_saving(tmp_path):
    channel = Channel.fit([("fone", "phone", 1), ("foto", "photo", 1), ("phote", "photo", 1)] * 50)
    assert channel.rules()["f", "ph"] == pytest.approx(-np.log10((100 - 0.8) / (150 + 100)))
    assert channel.rules()["f", "ph"] < channel.rules()["e", "o"]
    channel.save(tmp_path / "c")
    assert Channel.load(tmp_path / "c").rules() == channel.rules()


@pytest.mark.parametrize("seed", range(5))
def test_the_trie_search_finds_each_word_at_its_lowest_cost(seed):
    rng = random.Random(seed)
    words = sorted({"".join(rng.choices("abcé", k=rng.randint(2, 5))) for _ in range(40)})
    vocabulary = Vocabulary(words)
    traits = np.array([0] * 3 + [Trait.LISTED | Trait.TARGET] * len(words))
    channel = Channel.of({("ab", "c"): 0.5, (OPENING + "a", OPENING): 0.7}).covering("abcé")
    rules = channel.rules()
    searcher = Searcher(Lexicon.of(vocabulary, traits, np.full(len(traits), 5.0)), channel)

    @cache
    def cost(typed, meant):
        ways = [cost(typed[1:], meant[1:])] if typed and typed[:1] == meant[:1] else []
        ways += [
            c + cost(typed[len(t) :], meant[len(m) :])
            for (t, m), c in rules.items()
            if typed.startswith(t) and meant.startswith(m)
        ]
        return min(ways, default=np.inf if typed or meant else 0)

    for typed in {"".join(rng.choices("abcé", k=4)) for _ in range(10)} - set(words):
        found = searcher.search([typed], Effort(60, 9, 6.9, 999, 99.0))
        results = {
            vocabulary[w]: c
            for (w, _), c in zip(found.words[0], found.costs[0], strict=True)
            if w >= 0
        }
        costs = {word: cost(OPENING + typed + CLOSING, OPENING + word + CLOSING) for word in words}
        assert results == pytest.approx({word: c for word, c in costs.items() if c <= 6.9})


@pytest.mark.parametrize("order", [1, 2, 3])
def test_the_beam_search_finds_the_best_path(order):
    model, rng = train(order=order), random.Random(order)
    firsts, lasts = np.array([0, 10, 20]), np.array([4, 11, 25])
    arcs = [
        (
            node,
            min(node + step, last),
            [rng.randrange(3, 12), rng.choice((NO_WORD, 4))],
            -rng.random(),
        )
        for first, last in zip(firsts, lasts, strict=True)
        for node, step in itertools.product(range(first, last), (1, 1, 2))
    ]

    def paths(node, last):
        if node == last:
            return [[]]
        return [
            [n, *rest]
            for n, arc in enumerate(arcs)
            if arc[0] == node
            for rest in paths(arc[1], last)
        ]

    def total(path):
        ids = [START, *(word for n in path for word in arcs[n][2] if word != NO_WORD)]
        return 0.5 * model.stream_log_probs(np.array(ids)).sum() + sum(arcs[n][3] for n in path)

    expected = [
        n
        for first, last in zip(firsts, lasts, strict=True)
        for n in max(paths(first, last), key=total)
    ]
    contexts = np.full((3, order - 1), START)
    found = best_paths(
        model, Arcs(*map(np.array, zip(*arcs, strict=True))), firsts, lasts, contexts, 0.5, 99
    )
    assert sorted(found) == expected


def test_the_shipped_neighbours_are_what_the_search_finds():
    searcher, ready = Searcher(english_lexicon(), Channel.load("typing")), english_neighbours()
    words = ready["words"][::40]
    shipped, found = (
        Neighbours(searcher, Typed.efforts.listed, each).of(words) for each in (ready, None)
    )
    assert shipped[0].tobytes() == found[0].tobytes() and (shipped[1] == found[1]).all()


def test_known_misspellings_are_told_from_others():
    pairs = [("recieve", "receive"), ("recieve", "relieve"), ("receive", "relieve")]
    assert familiarity(pairs).tolist() == [1, -1, 0]
