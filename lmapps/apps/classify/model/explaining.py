"""Share out the predicted class's lead over the runner-up among a text's n-grams."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lmapps.apps.classify.model.ensemble import LENGTH_POWERS, Ensemble, View
from lmapps.support.arrays import Ints
from lmapps.text.vocabulary import END

_MOST_REASONS = 200
_WORD = re.compile(r" *[^ ]{1,20}")


class Reason(NamedTuple):
    ngram: str
    weight: float
    """What it adds to the log odds of the prediction against the runner-up."""


def reasons(ensemble: Ensemble, text: str, top: int, first: int | None = None) -> list[Reason]:
    """Explain the class `first`, by default the likeliest, against the best of the others."""
    ranking = np.argsort(-ensemble.joint_log_likelihood([text])[0], kind="stable").tolist()
    first = ranking[0] if first is None else first
    second = next(each for each in ranking if each != first)
    totals: dict[str, float] = defaultdict(float)
    for number, view in enumerate(ensemble.views):
        ids = view.encode([text])
        leads = ngram_leads(ensemble, number, ids, first, second)
        is_letters = view.reading.tokenizer.name == "char"
        named = _by_word(view, leads, ids, text) if is_letters else _by_ngram(view, leads)
        for name, lead in named:
            totals[name] += lead
    ranked = sorted(totals.items(), key=lambda reason: -reason[1])[:top]
    return [Reason(ngram, weight) for ngram, weight in ranked if weight > 0]


def ngram_leads(
    ensemble: Ensemble, number: int, ids: Ints, first: int, second: int
) -> dict[int, float]:
    """Return what each n-gram of one text adds to the first class's lead, by its column."""
    view, weights = ensemble.views[number], ensemble.weights[number]
    counts, tokens = view.models.index.counts(ids), max(len(ids) - 1, 1)
    leads = view.models.leads(ids, counts, first, second) * (weights[:-1] @ tokens**-LENGTH_POWERS)
    if view.linear:
        leads += weights[-1] * view.linear.leads(counts, first, second)
    if ensemble.meanings and number == 0:  # a word's id is its column
        by_word = np.bincount(ids, ensemble.meanings.leads(ids, first, second))
        leads += np.append(by_word, 0).take(counts.indices, mode="clip")
    return dict(zip(counts.indices.tolist(), leads.tolist(), strict=True))


def _by_ngram(view: View, leads: dict[int, float]) -> Iterator[tuple[str, float]]:
    index = view.models.index
    telling = (column for column in leads if column % len(index.trie) > END)  # not bare markers
    for column in sorted(telling, key=lambda column: -abs(leads[column]))[:_MOST_REASONS]:
        yield view.reading.spelled(index.words(column), view.vocabulary), leads[column]


def _by_word(
    view: View, leads: dict[int, float], ids: Ints, text: str
) -> Iterator[tuple[str, float]]:
    """Single letters explain little, so credit each character n-gram to the word it ends in."""
    rows, tokenizer = np.array(view.models.index.trie.walk(ids))[:, 1:], view.reading.tokenizer
    uses = Counter(rows.ravel().tolist())
    shares = [sum(leads[row] / uses[row] for row in each if row >= 0) for each in rows.T.tolist()]
    for word in _WORD.finditer(tokenizer.join(tokenizer.tokens(text[: view.reading.length]))):
        yield word[0].strip(), sum(shares[word.start() : word.end()])
