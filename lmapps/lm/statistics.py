"""Describe a corpus: its size, its sparsity, and how well it follows Zipf's law."""

from dataclasses import dataclass

import numpy as np

from lmapps.lm.count.counts import NgramCounts
from lmapps.lm.store.lookup import NO_ROW
from lmapps.lm.training import Training
from lmapps.support.arrays import Ints
from lmapps.support.errors import InputError
from lmapps.support.output import PathLike, plotted
from lmapps.text.normalizers import normalizer
from lmapps.text.sources import Text
from lmapps.text.tokenizers import tokens_of
from lmapps.text.vocabulary import START, to_bytes

HIGHEST_COUNT_SHOWN = 5


@dataclass(frozen=True)
class Zipf:
    """frequency = scale / rank ** exponent"""

    exponent: float
    scale: float
    r_squared: float


@dataclass(frozen=True)
class Sparsity:
    order: int
    tokens: int
    types: int
    counts_of_counts: list[int]
    """How many n-grams occur once, twice and so on."""
    unseen: float | None
    """The share of new text's n-grams that the corpus lacks."""
    unseen_of_possible: float
    """The share of all V ** n conceivable n-grams that it lacks."""


class CorpusStatistics:
    """Counts over words alone: sentence markers are left out."""

    def __init__(
        self,
        corpus: Text,
        order: int = 3,
        tokenizer: str = "wordpunct",
        normalize: str | None = None,
    ) -> None:
        training = Training(order, tokenizer=tokenizer, normalize=normalize, sentence_markers=False)
        self.tokenizer = training.text_tokenizer
        self.vocabulary, ids = training.read_text(corpus)
        self.ngrams = NgramCounts.of_stream(ids, len(self.vocabulary), order, markers=False)
        self.frequencies: Ints = self.ngrams.counts[: len(self.vocabulary)]
        self.sentences = int(np.count_nonzero(ids == START))
        self.tokens = int(self.frequencies.sum())
        self.types = int(np.count_nonzero(self.frequencies))
        if not self.tokens:
            raise InputError("the corpus has no words")

    def types_under(self, normalize: str) -> int:
        """Return how many types are left under a normalizer such as `stem` or `lemma`."""
        words = " ".join(self.vocabulary.words[word] for word in np.flatnonzero(self.frequencies))
        return len(set(tokens_of(to_bytes(normalizer(normalize)(words)))))

    def count(self, ngram: str) -> int:
        ids = self.vocabulary.ids(self.tokenizer.tokens(ngram))
        if not 1 <= len(ids) <= self.ngrams.trie.order:
            limit = self.ngrams.trie.order
            raise InputError(f"{ngram!r} has {len(ids)} tokens; the order allows 1 to {limit}")
        row = self.ngrams.trie.find(ids[None, :])[0]
        return 0 if row == NO_ROW else int(self.ngrams.counts[row])

    def commonest(self, count: int) -> list[tuple[str, int]]:
        best = np.argsort(-self.frequencies, kind="stable")[: min(count, self.types)]
        return [(self.vocabulary[word], int(self.frequencies[word])) for word in best]

    def sparsity(self, heldout: Text | None = None) -> list[Sparsity]:
        """Describe each order. Without `heldout`, `unseen` is Good and Turing's n1 / N."""
        measured = None if heldout is None else self._unseen_shares(heldout)
        result = []
        for order in range(1, self.ngrams.trie.order + 1):
            counts = np.concatenate([np.zeros(0, np.int32), *self.ngrams.at_order(order)])
            tokens, types = int(counts.sum()), int(np.count_nonzero(counts))
            n = self.ngrams.counts_of_counts(order, HIGHEST_COUNT_SHOWN).tolist()
            unseen = measured[order - 1] if measured else n[1] / tokens if tokens else None
            result.append(
                Sparsity(order, tokens, types, n[1:], unseen, 1 - types / self.types**order)
            )
        return result

    def _unseen_shares(self, heldout: Text) -> list[float | None]:
        ids = self.tokenizer.encode(heldout, self.vocabulary, with_ends=False)
        places = np.arange(len(ids))
        words_so_far = places - np.maximum.accumulate(np.where(ids == START, places, 0))
        shares = []
        for order, rows in enumerate(self.ngrams.trie.walk(ids), 1):
            rows = rows[words_so_far >= order]
            is_unseen = (rows == NO_ROW) | (self.ngrams.counts[:][rows] == 0)
            shares.append(float(is_unseen.mean()) if len(rows) else None)
        return shares

    def zipf(self) -> Zipf | None:
        """Fit a line to log frequency against log rank, if there are ranks to compare."""
        if self.types < 2:
            return None
        frequencies = self._ranked()
        ranks = np.arange(1, self.types + 1)
        x, y = np.log(ranks), np.log(frequencies)
        weights = 1 / ranks  # each decade of ranks counts alike, or the rare words would decide
        slope, intercept = np.polyfit(x, y, 1, w=np.sqrt(weights))
        spread = weights @ (y - np.average(y, weights=weights)) ** 2
        residual = weights @ (y - intercept - slope * x) ** 2
        fit = 1.0 if frequencies[0] == frequencies[-1] else float(1 - residual / spread)
        return Zipf(float(-slope), float(np.exp(intercept)), fit)

    def plot_zipf(self, path: PathLike) -> None:
        with plotted(path) as axes:
            ranks = np.unique(np.geomspace(1, self.types, 2000).round().astype(int))
            axes.loglog(ranks, self._ranked()[ranks - 1], ".", markersize=4, label="words")
            if fit := self.zipf():
                label = f"fit: exponent {fit.exponent:.2f}"
                axes.loglog(ranks, fit.scale * ranks**-fit.exponent, label=label)
            axes.set(xlabel="rank", ylabel="frequency", title="Zipf's law")
            axes.legend()

    def _ranked(self) -> Ints:
        return np.sort(self.frequencies)[::-1][: self.types]
