"""Fit hypotheses to a model's vocabulary, whatever their case and punctuation."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import compress, count

import numpy as np
import regex

from lmapps.apps.rerank.encoding.casing import as_prose
from lmapps.apps.rerank.encoding.contractions import Contractions
from lmapps.apps.rerank.encoding.repeats import add_up_bonuses, sentence_log_probs
from lmapps.apps.rerank.encoding.runs import Rows, Runs
from lmapps.apps.rerank.lists import NBest
from lmapps.lm.model import NgramModel
from lmapps.lm.scorer import Scorer
from lmapps.lm.transformer.model import Transformer
from lmapps.support.arrays import Floats, Ints, offsets, ranges
from lmapps.text.fields import split_fields
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import END, SPECIAL_WORDS, START, UNKNOWN, Vocabulary, mark_sentences
from lmapps.text.word_index import MISSING

# No word scores below this, in log10. Many ARPA files give <unk> -99, which would drown the rest.
LOWEST_LOG_PROB = -12.0
CONTEXT_WORDS = 25
_PARTS = regex.compile(r"<[^<>]+>|\w+(?:'\w+)*|[^\w\s]")
_WORD = regex.compile(r"\w")
_NEEDS_NO_HELP = Tokenizer("words", "lower")
_BLIND_TO_CONTEXT = ("words", "whitespace", "wordpunct")  # these split each run by itself


class Matcher:
    def __init__(self, model: Scorer) -> None:
        self.model = model
        first_words = range(len(SPECIAL_WORDS), min(len(model.vocabulary), 2000))
        sample = " ".join(model.vocabulary[word] for word in first_words)
        is_mostly_lower = sum(map(str.islower, sample)) > sum(map(str.isupper, sample))
        # THE may be in the vocabulary, but as a rarity.
        self._lowers_capitals = model.tokenizer.normalize == "none" and is_mostly_lower
        self._stand_ins = lru_cache(1 << 18)(self._find_stand_ins)

    @cached_property
    def _contractions(self) -> Contractions:
        return Contractions(self.model)

    @cached_property
    def unigrams(self) -> Floats:
        """The probability of each id with no context."""
        return np.maximum(self.model.next_distribution(np.zeros(0, np.int32)), 10**LOWEST_LOG_PROB)

    @cached_property
    def _rarities(self) -> Floats:
        """How much more surprising each word is than the model's average word, in nats.

        An unknown word gets nothing back, since it is more often wrong than rare.
        """
        surprises = -np.log(self.unigrams)
        rarities: Floats = surprises - np.average(surprises, weights=self.unigrams)
        rarities[[START, END, UNKNOWN]] = 0
        return rarities

    def rarities(self, stream: Rows) -> Floats:
        sums = np.empty(stream.height)
        add_up_bonuses(*stream, self._rarities, sums)
        return sums

    def is_outlined_by(self, outline: str | None) -> bool:
        return isinstance(self.model, NgramModel) and self.model.outline == outline

    def encode_lists(self, texts: Sequence[str], runs: Runs, owners: Ints) -> Rows:
        """Return the model's stream of ids, a row a hypothesis. `owners` numbers their lists."""
        changed = self._contractions.restored(texts, runs, owners)
        if self.model.tokenizer.name not in _BLIND_TO_CONTEXT:
            return _sentences(self.encode([changed.get(at, text) for at, text in enumerate(texts)]))
        if self._lowers_capitals:
            for at in compress(count(), map(str.isupper, texts)):
                changed[at] = changed.get(at, texts[at]).lower()
        runs = runs.replaced(changed) if changed else runs
        return runs.converted(self._ids_of_runs, [START], [END] * self.model.sentence_markers)

    def scores(self, lists: Sequence[NBest], stream: Rows) -> Floats:
        """Return each text's log10 probability, given what `encode_lists` made of them."""
        return sentence_log_probs(self.model, *stream, LOWEST_LOG_PROB)

    def encode(self, texts: Sequence[str]) -> Ints:
        """Return the texts as the model's stream of ids."""
        if self._lowers_capitals:
            texts = [text.lower() if text.isupper() else text for text in texts]
        return mark_sentences(self._ids(texts), self.model.sentence_markers)

    def _ids_of_runs(self, runs: list[str]) -> Rows:
        ids, edges = _sentences(mark_sentences(self._ids(runs), False))
        return Rows(ids[ids != START], edges - np.arange(len(edges)))

    def _ids(self, texts: Sequence[str]) -> Ints:
        prepared = self.model.tokenizer.prepare_sentences(texts)
        starts, ends = split_fields(prepared)
        ids = self.model.vocabulary.find(prepared, starts, ends)
        missing = np.flatnonzero(ids == MISSING)
        needs_help = self.model.tokenizer.name != "char" and self.model.tokenizer != _NEEDS_NO_HELP
        if len(missing) and needs_help:
            tokens = Vocabulary()
            types = tokens.add(prepared, (starts[missing], ends[missing]))
            stand_ins = list(map(self._stand_ins, tokens))
            edges = offsets(list(map(len, stand_ins)))
            sizes = np.ones(len(ids), np.int64)
            sizes[missing] = np.diff(edges)[types]
            flat = np.array([word for each in stand_ins for word in each], np.int32)
            ids = np.repeat(ids, sizes)
            ids[ids == MISSING] = flat[ranges(edges[types], sizes[missing])]
        return ids

    def _find_stand_ins(self, token: str) -> list[int]:
        """Try a token in other cases, then its parts. Unknown punctuation is dropped."""
        token = unicodedata.normalize("NFC", token.replace("’", "'"))
        parts = [token] if self._in_any_case(token) != MISSING else _PARTS.findall(token)
        found = ((self._in_any_case(part), part) for part in parts)
        return [max(word, UNKNOWN) for word, part in found if word != MISSING or _WORD.search(part)]

    def _in_any_case(self, word: str) -> int:
        ids = self.model.vocabulary.ids([word, word.lower(), word.capitalize(), word.upper()])
        return next((each for each in ids.tolist() if each != MISSING), MISSING)


class TransformerMatcher:
    """A transformer reads the texts themselves, and lacks no word."""

    def __init__(self, model: Transformer) -> None:
        self.model = model

    def encode_lists(self, texts: Sequence[str], runs: Runs, owners: Ints) -> Rows:
        """Return ids of words, as a `Matcher` does, for what is measured in words."""
        return runs.converted(runs.memory.word_ids, [START], [END])

    def scores(self, lists: Sequence[NBest], stream: Rows) -> Floats:
        """Score each hypothesis after the end of the utterance before."""
        texts, openings = list[str](), list[int]()
        for each in lists:
            context = " ".join(as_prose(each.preceding).split()[-CONTEXT_WORDS:])
            openings += [len(texts)] * (len(each.texts) + 1)
            texts += [context, *(f"{context} {as_prose(text)}".strip() for text in each.texts)]
        totals = self.model.score_starts(texts, is_rough=True)
        own: Floats = np.delete(totals - totals[openings], openings)
        return own

    def rarities(self, stream: Rows) -> Floats:
        return np.zeros(stream.height)

    def is_outlined_by(self, outline: str | None) -> bool:
        return False


AnyMatcher = Matcher | TransformerMatcher


def matcher_for(model: Scorer | Transformer) -> AnyMatcher:
    return TransformerMatcher(model) if isinstance(model, Transformer) else Matcher(model)


def _sentences(stream: Ints) -> Rows:
    return Rows(stream, np.append(np.flatnonzero(stream == START), len(stream)))
