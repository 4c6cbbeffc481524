"""Everything that a model offers on text, built on its scores for ids."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from lmapps.lm.sampling import draw, most_probable
from lmapps.lm.store.table import scored_apart
from lmapps.support.arrays import Floats, Ints, exp10
from lmapps.support.errors import InputError
from lmapps.support.threads import parallel_map
from lmapps.text.records import TEXT_FIELD
from lmapps.text.sources import Text, in_field
from lmapps.text.tokenizers import Tokenizer, tokens_of
from lmapps.text.vocabulary import END, NO_WORD, SPECIAL_WORDS, START, UNKNOWN, Vocabulary

Context = str | Sequence[str]
"""Plain text, or tokens as the vocabulary spells them."""

_SENTENCES_AT_A_TIME = 2048


@dataclass(frozen=True)
class Perplexity:
    """How well a model predicts a text."""

    tokens: int
    """Words and sentence ends."""
    unknown: int
    impossible: int
    """Tokens to which the model gives probability zero."""
    log_prob: float
    log_prob_known: float

    @property
    def perplexity(self) -> float:
        return float(exp10(-self.log_prob / self.tokens))

    @property
    def perplexity_known(self) -> float:
        known = self.tokens - self.unknown
        return float(exp10(-self.log_prob_known / known)) if known else float("nan")

    @property
    def cross_entropy(self) -> float:
        """In bits a token."""
        return float(-self.log_prob / self.tokens * np.log2(10))

    @property
    def why_infinite(self) -> str:
        return (
            f"perplexity is infinite: {self.impossible:,} of {self.tokens:,} tokens end an n-gram"
            " unseen in training, to which this model gives probability zero; smoothing such as"
            " kneser-ney avoids that"
        )


class LanguageModel(ABC):
    """A `Scorer` with methods for text. Scores are log10 probabilities."""

    vocabulary: Vocabulary
    tokenizer: Tokenizer
    order: int
    smoothing: str
    sentence_markers: bool

    @abstractmethod
    def stream_log_probs(self, ids: Ints) -> Floats: ...

    @abstractmethod
    def next_distribution(self, context: Ints) -> Floats: ...

    def log_probs(self, contexts: Ints, words: Ints) -> Floats:
        return scored_apart(self.stream_log_probs, np.column_stack([contexts, words]))[:, -1]

    def will_score(self, characters: int) -> None:  # noqa: B027 (most models need no notice)
        """Give notice of text that is about to be scored as ids. A model may prepare for much."""

    def log_prob(self, word: str, context: Context = "") -> float:
        """Return log10 P(word | context). Begin `context` with `<s>` for a sentence's start."""
        word_id = self._word_id(word)
        if word_id == START:
            return -np.inf
        return float(self.stream_log_probs(np.append(self._context_ids(context), word_id))[-1])

    def probability(self, word: str, context: Context = "") -> float:
        return float(10 ** self.log_prob(word, context))

    def score(self, sentence: str) -> float:
        """Return the log10 probability of one sentence, with its end."""
        return float(self.score_batch([sentence])[0])

    def score_batch(self, sentences: Iterable[str]) -> Floats:
        """Score each string as one sentence."""
        if isinstance(sentences, str):
            raise InputError("score_batch takes a list of sentences; for one, use score")
        rest = iter(sentences)
        batches = iter(lambda: list(islice(rest, _SENTENCES_AT_A_TIME)), [])
        return np.concatenate([np.zeros(0), *parallel_map(self._sentence_scores, batches)])

    def score_words(self, sentence: str) -> list[tuple[str, float]]:
        """Return each token of a sentence, and its end, with its score."""
        prepared = self._prepared(sentence)
        tokens = tokens_of(prepared)
        if b"s>" in prepared:
            tokens = [token for token in tokens if token not in SPECIAL_WORDS[:UNKNOWN]]
        if self.sentence_markers:
            tokens.append(SPECIAL_WORDS[END])
        return list(zip(tokens, self._token_scores(prepared).tolist()[1:], strict=True))

    def perplexity(self, text: Text, text_field: str = TEXT_FIELD) -> float:
        """Return the perplexity of a text or its lines. Sentence ends and unknown words count."""
        result = self.evaluate(text, text_field)
        if result.impossible:
            warnings.warn(result.why_infinite, stacklevel=2)
        return result.perplexity

    def evaluate(self, text: Text, text_field: str = TEXT_FIELD) -> Perplexity:
        """Return the perplexity of `text` with the counts behind it."""
        totals = np.zeros(5)
        prepared = self.tokenizer.prepare(in_field(text, text_field))
        for ids, scores in self.document_log_probs(prepared):
            is_token, is_unknown = ids > START, ids == UNKNOWN
            counts = map(np.count_nonzero, (is_token, is_unknown, np.isinf(scores)))
            totals += np.array([*counts, scores.sum(), scores[~is_unknown].sum()])
        tokens, unknown, impossible, log_prob, log_prob_known = totals.tolist()
        if not tokens:
            raise InputError("the text has no words, so it has no perplexity")
        return Perplexity(int(tokens), int(unknown), int(impossible), log_prob, log_prob_known)

    def document_log_probs(self, prepared: Iterable[bytes]) -> Iterator[tuple[Ints, Floats]]:
        """Yield the ids and scores of consecutive blocks of one text."""

        def score_block(block: bytes) -> tuple[Ints, Floats]:
            self.will_score(len(block))
            ids = self.encode(block)
            return ids, self.stream_log_probs(ids)

        return parallel_map(score_block, prepared)

    def predict(self, context: Context = "", top: int = 10) -> list[tuple[str, float]]:
        """Return the likeliest next words, or with no context the likeliest first words."""
        ids = self._context_ids(context)
        probabilities = self.next_distribution(ids if len(ids) else np.array([START], np.int32))
        probabilities[UNKNOWN] = 0
        best = most_probable(probabilities, top)
        return [(self.vocabulary[word], float(np.log10(probabilities[word]))) for word in best]

    def generate(
        self,
        seed: int | np.random.Generator | None = None,
        prompt: str = "",
        temperature: float = 1.0,
        max_words: int = 200,
    ) -> str:
        """Sample one sentence, which begins with `prompt`."""
        if not 0 <= temperature < np.inf:
            raise InputError(f"the temperature must be 0 or more, not {temperature}")
        random = np.random.default_rng(seed)
        tokens = self.tokenizer.tokens(prompt)
        ids = [START, *self.vocabulary.ids(tokens, missing=UNKNOWN)]
        for _ in range(max_words):
            word = draw(self.next_distribution(np.array(ids, np.int32)), temperature, random)
            if word == END:
                break
            ids.append(word)
            tokens.append(self.vocabulary[word])
        return self.tokenizer.join(tokens)

    def encode(self, prepared: bytes) -> Ints:
        return self.vocabulary.encode(prepared, self.sentence_markers)

    def _prepared(self, sentence: str) -> bytes:
        return self.tokenizer.prepare_sentences([sentence])

    def _token_scores(self, prepared: bytes) -> Floats:
        return self.stream_log_probs(self.encode(prepared))

    def _sentence_scores(self, sentences: Sequence[str]) -> Floats:
        return scores_by_ids(self, sentences)

    def _context_ids(self, context: Context) -> Ints:
        if isinstance(context, str):
            context = self.tokenizer.context_tokens(context)
        return self.vocabulary.ids(context, missing=UNKNOWN)

    def _word_id(self, word: str) -> int:
        return self.vocabulary.id_of(self._token(word), missing=UNKNOWN)

    def _token(self, word: str) -> str:
        tokens = [word] if word in self.vocabulary else self.tokenizer.tokens(word)
        if len(tokens) != 1:
            raise InputError(f"{word!r} is {len(tokens)} tokens to this model, not one")
        return tokens[0]


def scores_by_ids(model: LanguageModel, sentences: Sequence[str]) -> Floats:
    """Like `score_batch`, but a caller that scores ids anyway has no further kernel to compile."""
    ids = model.encode(model.tokenizer.prepare_sentences(sentences))
    return np.add.reduceat(model.stream_log_probs(ids), np.flatnonzero(ids == START))


def checked_ids(ids: Ints, vocabulary_size: int) -> Ints:
    """Neither the kernels nor negative indices check bounds."""
    ids = np.asarray(ids)
    if len(ids) and not NO_WORD <= ids.min() <= ids.max() < vocabulary_size:
        raise InputError("an id is outside the model's vocabulary")
    return ids.astype(np.int32, copy=False)
