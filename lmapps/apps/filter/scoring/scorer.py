"""The perplexity of whole documents."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from lmapps.apps.filter.scoring.preparing import Prepared, prepare
from lmapps.apps.filter.scoring.unknown_words import bare_ids
from lmapps.lm.base import LanguageModel
from lmapps.lm.builtin import ENGLISH
from lmapps.lm.loading import load
from lmapps.lm.scorer import Scorer
from lmapps.lm.spelling_out import letter_costs, spelling_costs
from lmapps.lm.transformer.model import Transformer
from lmapps.support.arrays import Floats, Ints, exp10, log10, offsets
from lmapps.support.errors import InputError
from lmapps.support.instructions import choose, get
from lmapps.support.kernels import kernel
from lmapps.support.output import PathLike
from lmapps.support.threads import parallel_map
from lmapps.text.fields import split_fields
from lmapps.text.files import BLOCK_SIZE
from lmapps.text.normalizers import as_ccnet
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import END, START, UNKNOWN, mark_sentences
from lmapps.text.word_index import LINE_END, MISSING

MEASURES = ("charged", "plain", "ccnet")

# Costs are -log10 probabilities. benchmarks.filtering.ranking says how these were chosen.
MOST_FOR_A_TOKEN = 12.0  # one impossible n-gram must not decide a document
MOST_FOR_UNKNOWN = 3.0  # its spelling pays for the rest
BYTES_A_TOKEN = 8.0  # a spelling counts as tokens too, so that the cost of each stays bounded
DIGIT_COST = 1.0
LETTERS_A_FREE_SYMBOL = 4.0  # prose stays well within this
SYMBOL_COST = 10.0
LEAST_GAIN = 0.2  # on average, the words before make a word of prose likelier by more than this
DISORDER_WEIGHT = 8.0


class DocumentScorer:
    """Gives each text a perplexity, or NaN if there is nothing in it to score.

    `charged` adds costs for the spelling of unknown words and numbers, for more symbols than prose
    has, and for words in no order. `plain` is the model's own figure, and `ccnet` is CCNet's.
    A transformer spells everything out, so it needs no charges.

    >>> prose, junk = DocumentScorer().perplexities(["It was a fine day.", "31 4159 26 5358"])
    >>> bool(prose < junk)
    True
    """

    def __init__(self, model: Scorer | PathLike = ENGLISH, measure: str = "charged") -> None:
        if measure not in MEASURES:
            raise InputError(f"no measure is called {measure!r}; choose {', '.join(MEASURES)}")
        self.model: Scorer = load(model) if isinstance(model, str | os.PathLike) else model
        self.measure = measure
        if measure == "ccnet" and (
            isinstance(self.model, Transformer) or not self.model.tokenizer.pieces
        ):
            raise InputError(
                "CCNet's scores need a SentencePiece model; add --tokenizer sentencepiece:FILE"
            )

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        own = self.model.tokenizer
        return replace(own, normalize="none") if self.measure == "ccnet" else own

    def __reduce__(self) -> tuple[Any, ...]:
        return DocumentScorer, (self.model, self.measure)

    def perplexity(self, text: str) -> float:
        return float(self.perplexities([text])[0])

    def perplexities(self, texts: Iterable[str]) -> Floats:
        if isinstance(texts, str):
            raise InputError("perplexities takes a list of texts; for one, use perplexity")
        return np.concatenate([np.zeros(0), *parallel_map(self.score_block, _blocks(texts))])

    def score_block(self, texts: Sequence[str]) -> Floats:
        """Like `perplexities`, in one piece and on the calling thread."""
        if not texts:
            return np.zeros(0)
        if isinstance(self.model, Transformer):
            return _by_transformer(self.model, texts)
        if self.measure == "ccnet":
            texts = list(map(as_ccnet, texts))
        prepared = prepare(texts, self._tokenizer)
        if isinstance(self.model, LanguageModel):
            self.model.will_score(len(prepared.text))
        costs, tokens = (self._charged if self.measure == "charged" else self._plain)(prepared)
        with np.errstate(invalid="ignore", over="ignore"):
            perplexities = exp10(costs / tokens)
        return perplexities.round(1) if self.measure == "ccnet" else perplexities

    def _plain(self, prepared: Prepared) -> Floats:
        ids = self.model.vocabulary.encode(prepared.text, self.model.sentence_markers)
        edges = np.append(np.flatnonzero(ids == START), len(ids))[offsets(prepared.sentences)]
        tokens, totals = np.diff(edges) - prepared.sentences, np.zeros((2, len(edges) - 1))
        if len(starts := edges[:-1][has_lines := prepared.sentences > 0]):
            totals[0, has_lines] = -np.add.reduceat(self.model.stream_log_probs(ids), starts)
        totals[1] = tokens
        return totals * (tokens > prepared.sentences * self.model.sentence_markers)

    def _charged(self, prepared: Prepared) -> Floats:
        model, text = self.model, prepared.text
        starts, ends = split_fields(text)
        fields = model.vocabulary.find(text, starts, ends)
        unknown, lines = _unknown_fields(fields)
        if self._tokenizer.name == "whitespace":  # as ARPA files are read: "Word," is no new word
            fields[unknown] = found = bare_ids(
                model.vocabulary, text, starts[unknown], ends[unknown]
            )
            unknown, lines = unknown[found == UNKNOWN], lines[found == UNKNOWN]
        ids = mark_sentences(fields, model.sentence_markers)
        scores = model.stream_log_probs(ids)
        costs, tokens, shortfall = _totals(ids, scores, prepared.sentences, self._costs_alone)
        if model.order > 1:
            costs += DISORDER_WEIGHT * np.maximum(shortfall, 0)

        starts, ends = starts[unknown], ends[unknown]
        owners = offsets(prepared.sentences)[1:].searchsorted(lines, "right")
        spelling, spelled = (
            np.bincount(owners, each, len(prepared.sentences))
            for each in (spelling_costs(text, starts, ends, self._letter_costs), ends - starts)
        )
        excess = np.maximum(prepared.symbols - prepared.letters / LETTERS_A_FREE_SYMBOL, 0)
        costs += spelling + DIGIT_COST * prepared.hidden_digits + SYMBOL_COST * excess
        return np.array([costs, tokens + spelled / BYTES_A_TOKEN + excess])

    @cached_property
    def _costs_alone(self) -> Floats:
        """The cost of each word with no context."""
        costs = -log10(self.model.next_distribution(np.zeros(0, np.int32)))
        return np.minimum(costs, MOST_FOR_A_TOKEN).astype(np.float32)

    @cached_property
    def _letter_costs(self) -> Floats:
        return letter_costs(self.model.vocabulary)


def _by_transformer(model: Transformer, texts: Sequence[str]) -> Floats:
    scores = model.token_scores(text.strip() for text in texts)
    return exp10([-each.mean() if len(each) > 1 else np.nan for each in scores])


def _blocks(texts: Iterable[str]) -> Iterator[list[str]]:
    block, size = list[str](), 0
    for text in texts:
        if not isinstance(text, str):
            raise InputError(f"expected texts, but one is a {type(text).__name__}")
        block.append(text)
        if (size := size + len(text) + 1) >= BLOCK_SIZE:
            yield block
            block, size = [], 0
    yield block


@kernel
def _unknown_fields(fields: Ints) -> tuple[Ints, Ints]:
    """Return the place of each unknown word, and its line."""
    found, count, line = np.empty((2, len(fields)), np.int64), 0, 0
    for place, word in enumerate(fields):
        found[0, count], found[1, count] = place, line
        count += (word == MISSING) | (word == UNKNOWN)
        line += word == LINE_END
    return found[0, :count], found[1, :count]


@kernel
def _totals(ids: Ints, scores: Floats, sentences: Ints, costs_alone: Floats) -> Floats:
    """Return each document's cost, its tokens, and how far its gain from context falls short.

    All are 0 if it has no words. Blank lines do not count.
    """
    totals, at = np.zeros((3, len(sentences))), 0
    for document in range(len(sentences)):
        for _ in range(sentences[document]):
            first = at = at + 1
            total, shortfall, previous = 0.0, 0.0, START
            while at < len(ids) and get(ids, at) != START:
                word = get(ids, at)
                most = choose(word == UNKNOWN, MOST_FOR_UNKNOWN, MOST_FOR_A_TOKEN)
                cost = min(-get(scores, at), most)
                gain = get(costs_alone, word) - cost
                shortfall += choose(min(word, previous) > UNKNOWN, LEAST_GAIN - gain, 0.0)
                total, previous, at = total + cost, word, at + 1
            if at > first and ids[first] != END:
                totals[0, document] += total
                totals[1, document] += at - first
                totals[2, document] += shortfall
    return totals
