"""Match a language model with a lexicon and a channel."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import regex

from lmapps.correct.propose.channel import Channel
from lmapps.correct.propose.lexicon import Lexicon, Trait, english_lexicon
from lmapps.lm.model import english
from lmapps.lm.scorer import Scorer
from lmapps.support.arrays import Floats, Ints, log10
from lmapps.support.errors import InputError
from lmapps.text.vocabulary import SPECIAL_WORDS, UNKNOWN, Vocabulary

# A model is English if this share of its words, weighted by probability, is in the English list.
_ENGLISH_SHARE = 0.7
_WORD = regex.compile(r"[\p{L}\p{M}]+(?:'[\p{L}\p{M}]+)*")


@dataclass(frozen=True)
class Language:
    model: Scorer
    lexicon: Lexicon
    channel: Channel
    model_ids: Ints
    """The model's id for each word of the lexicon."""
    is_english: bool

    @classmethod
    def of(cls, model: Scorer, channel: Channel) -> Language:
        lexicon = english_lexicon()
        if model is english():
            ids = model.vocabulary.ids_of(lexicon.vocabulary, missing=UNKNOWN)
            return cls(model, lexicon, channel, ids, True)

        _check_suits(model)
        words, ids, zipfs = _words_of(model)
        traits = lexicon.traits[lexicon.vocabulary.ids(words, missing=UNKNOWN)]
        shares = 10 ** (zipfs - 9)
        if shares[traits & Trait.LISTED > 0].sum() < _ENGLISH_SHARE * shares.sum():
            return cls.from_model_alone(model, channel)
        # The built-in model knows common misspellings, and a mixture inherits them.
        is_own = (traits & Trait.LISTED > 0) | _exceeds_built_in(words, zipfs)
        own = np.flatnonzero(is_own & (traits & Trait.TARGET == 0))
        lexicon = lexicon.with_words([words[word] for word in own], zipfs[own])
        return cls(model, lexicon, channel, _model_ids(model, lexicon, words, ids), True)

    @classmethod
    def from_model_alone(cls, model: Scorer, channel: Channel) -> Language:
        """Take the model's vocabulary as the whole language."""
        words, ids, zipfs = _words_of(model)
        traits = np.full(len(words), Trait.LISTED | Trait.TARGET)
        room = (len(SPECIAL_WORDS), 0)
        lexicon = Lexicon.of(Vocabulary(words), np.pad(traits, room), np.pad(zipfs, room))
        model_ids = _model_ids(model, lexicon, words, ids)
        return cls(model, lexicon, channel.covering(lexicon.alphabet()), model_ids, False)

    def with_terms(self, zipfs: Mapping[str, float], trait: int = Trait.TERM) -> Language:
        """Return a language that also offers these words, as at least this frequent."""
        zipfs = {word: zipf for word, zipf in zipfs.items() if _WORD.fullmatch(word)}
        if not zipfs:
            return self
        lexicon = self.lexicon.with_terms(zipfs, trait)
        room = 0, len(lexicon.traits) - len(self.model_ids)
        model_ids = np.pad(self.model_ids, room, constant_values=UNKNOWN)
        return replace(self, lexicon=lexicon, model_ids=model_ids)


def _check_suits(model: Scorer) -> None:
    if model.smoothing == "mle":
        problem = (
            "a maximum-likelihood model calls every unseen phrase impossible; train a smoothed one"
        )
    elif model.tokenizer.name == "char":
        problem = "a character model has no words to suggest; train a word model"
    elif model.tokenizer.pieces:
        problem = "a SentencePiece model has no words to suggest; train a word model"
    elif model.tokenizer.normalize not in ("lower", "none"):
        problem = "a stem or lemma model has lost the words' endings; train with --normalize lower"
    else:
        return
    raise InputError(f"cannot correct spelling with this model: {problem}")


def _words_of(model: Scorer) -> tuple[list[str], Ints, Floats]:
    """Return the model's words in lower case, with the id and Zipf value of each commonest form."""
    probabilities = model.next_distribution(np.zeros(0, np.int32))
    spelled = model.vocabulary.words
    forms = {
        spelled[word].lower(): word
        for word in np.argsort(probabilities, kind="stable").tolist()
        if _WORD.fullmatch(spelled[word])
    }
    if not forms:
        raise InputError("cannot correct spelling with this model: it has no words")
    ids = np.array(list(forms.values()))
    return list(forms), ids, np.maximum(9 + log10(probabilities[ids]), 0)


def _exceeds_built_in(words: list[str], zipfs: Floats) -> np.ndarray:
    """Flag the words that the built-in model lacks, or finds much rarer."""
    built_in = english()
    ids = built_in.vocabulary.ids(words)
    exceeds: np.ndarray = (ids < 0) | (zipfs > 9 + built_in.table.log_probs[ids] + 1)
    return exceeds


def _model_ids(model: Scorer, lexicon: Lexicon, words: list[str], ids: Ints) -> Ints:
    model_ids = np.full(len(lexicon.vocabulary), UNKNOWN, np.int32)
    places = lexicon.vocabulary.ids(words)
    model_ids[places[places >= 0]] = ids[places >= 0]
    return model_ids
