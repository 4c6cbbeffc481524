"""Match the text that labels write with a model's words, whatever the case of either."""

import math
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

import numpy as np

from lmapps.apps.ctc.weights import Weights
from lmapps.decode.ctc.language import LOWEST_LOG_PROB, Language
from lmapps.decode.word_trie import CLOSE, ROOT, WordTrie
from lmapps.lm.model import NgramModel
from lmapps.support.arrays import exp10, offsets, read_only
from lmapps.support.errors import InputError
from lmapps.text.tokenizers import VISIBLE_SPACE
from lmapps.text.vocabulary import SPECIAL_WORDS, UNKNOWN
from lmapps.text.words import CLASSES, IDEOGRAPH, code_points

LONGEST_WORD, LONGEST_PHRASE = 40, 200
HOT_COST = 10.5
_USUAL_LETTER = 1e-5  # its share of the model's text
_USUAL_MARK = 1e-3
_FEW_OF_THE_LABELS, _LITTLE_OF_THE_MODEL = 0.2, 0.5


def folded(text: str) -> str:
    """Accents stand apart, since labels may have them so. İ, I and ς have two lower cases."""
    lowered = text.casefold().replace("’", "'").replace("ı", "i").replace("i̇", "i")
    return unicodedata.normalize("NFD", lowered)


@cache
def no_model() -> NgramModel:
    return NgramModel.train("word", order=1, smoothing="laplace")


class Spellings:
    """A model's words by their letters."""

    def __init__(self, model: NgramModel) -> None:
        log_probs = np.maximum(model.table.log_probs[: len(model.vocabulary)], LOWEST_LOG_PROB)
        text = folded(bytes(model.vocabulary).decode(errors="replace"))
        codes, words = code_points(text), text.split("\n")
        lengths = np.diff(np.flatnonzero(codes == ord("\n")), prepend=-1)
        chances = exp10(log_probs) * (np.arange(len(log_probs)) >= len(SPECIAL_WORDS))
        uses = np.bincount(codes, np.repeat(chances, lengths) * (codes != ord("\n")))
        self.uses = uses / (uses.sum() or 1)
        """Each character's share of the model's text."""
        inside = np.bincount(codes, np.repeat(chances * (lengths > 2), lengths))
        self.attached = set(map(chr, np.flatnonzero(inside > _USUAL_MARK * uses.sum())))
        """A model of raw text has punctuation in its words. In any other, a mark ends a word."""

        has_controls = np.add.reduceat(codes <= CLOSE, offsets(lengths)[:-1]) > 0
        ids = np.flatnonzero((chances > 0) & (lengths <= LONGEST_WORD) & ~has_controls)
        ids = ids[np.argsort(log_probs[ids], kind="stable")]  # so that the commonest case is kept
        self.trie = WordTrie.of([words[each] for each in ids.tolist()], ids, -log_probs[ids])

    def share_of(self, character: str) -> float:
        return float(self.uses[ord(character)]) if ord(character) < len(self.uses) else 0.0


spellings_of = lru_cache(2)(Spellings)


def _are_pieces_of(model: NgramModel, texts: list[str]) -> bool:
    """Whether the model has most of the labels that open a word."""
    pieces = [text.replace(" ", VISIBLE_SPACE) for text in texts if text[1:] and text[0] == " "]
    return 2 * int((model.vocabulary.ids(pieces) >= 0).sum()) > len(pieces)


def check_labels(texts: list[str], model: NgramModel) -> None:
    if model.tokenizer.pieces and not _are_pieces_of(model, texts):
        raise InputError(
            "the model's pieces are not the labels; train on words, or on the labels' own pieces"
        )
    letters = filter(str.isalnum, set(folded("".join(texts))))
    shares = list(map(spellings_of(model).share_of, letters))
    shared = sum(share > _USUAL_LETTER for share in shares)
    if shared <= _FEW_OF_THE_LABELS * len(shares) and sum(shares) < _LITTLE_OF_THE_MODEL:
        raise InputError(
            f"the model shares only {shared} of the labels' {len(shares)} letters;"
            " give one of their language, or none"
        )


class Matcher:
    def __init__(self, texts: list[str], model: NgramModel | None) -> None:
        """`texts` are what the labels write."""
        self.texts, self.has_model = texts, model is not None
        self.model = model or no_model()
        self.spellings = spellings_of(self.model)
        self._letters = set(folded("".join(texts)))
        self._is_of_pieces = _are_pieces_of(self.model, texts)
        symbols = list(map(self._symbols, texts))
        self._labels = (
            np.array([not text for text in texts]),
            offsets(list(map(len, symbols))),
            code_points("".join(symbols)).astype(np.int32),
        )
        self.hot_trie = lru_cache(8)(self._hot_trie)

    def language(self, weights: Weights, hotwords: tuple[str, ...], hot_weight: float) -> Language:
        model = self.model
        sharing = weights.alpha * math.log(max(len(hotwords), 1))  # a longer list, less for each
        return Language(
            model.table.addresses,
            self.spellings.trie,
            self.hot_trie(hotwords),
            *self._labels,
            has_ends=bool(model.sentence_markers),
            unknown_log_prob=float(model.table.log_probs[UNKNOWN]),
            unknown_cost=float(weights.unknown_penalty),
            weight=weights.alpha * math.log(10) * self.has_model,
            beta=float(weights.beta),
            hot_score=hot_weight - HOT_COST - sharing,
        )

    def _symbols(self, text: str) -> str:
        """Return letters for the trie, with a space wherever one of the model's tokens ends."""
        if self._is_of_pieces:
            return folded(text).replace(" ", VISIBLE_SPACE) + " " * bool(text)
        if self.model.tokenizer.name == "char":
            return "".join(f"{folded(each)} " for each in text.replace(" ", VISIBLE_SPACE))
        return "".join(map(self._in_word, folded(text)))

    def _in_word(self, character: str) -> str:
        if self.model.tokenizer.name == "words" and CLASSES[code_points(character)[0]] == IDEOGRAPH:
            return f" {character} "
        is_mark = unicodedata.category(character)[0] not in "LMN" and character != "'"
        return " " if is_mark and character not in self.spellings.attached else character

    def _hot_trie(self, hotwords: Iterable[str]) -> WordTrie:
        phrases = list(filter(None, map(self._hot_phrase, hotwords)))
        lengths = np.array(list(map(len, phrases)), np.float32)
        trie = WordTrie.of(phrases, np.zeros(len(phrases), np.int32), lengths)
        depths, level = np.zeros(len(trie.letters), np.float32), trie.first_child[ROOT : ROOT + 2]
        while level[0] < level[1]:
            depths[level[0] :] += 1
            level = trie.first_child.take(level, mode="clip")
        return trie._replace(priors=read_only(depths / trie.priors))

    def _hot_phrase(self, text: str) -> str:
        if missing := [
            each for each in folded(text) if each.isalnum() and each not in self._letters
        ]:
            raise InputError(f"the labels cannot spell {missing[0]!r} in the hot word {text!r}")
        if len(text) > LONGEST_PHRASE:
            raise InputError(
                f"a hot phrase has at most {LONGEST_PHRASE} characters; give one a line"
            )
        spellable = "".join(
            each if set(folded(each)) <= self._letters else " " * (each not in "'’.")
            for each in text
        )
        return " ".join(self._symbols(spellable).split())
