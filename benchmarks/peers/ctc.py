"""pyctcdecode and flashlight, each as a function from logits and its settings to a text."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import kenlm
import numpy as np
from flashlight.lib.text import decoder as fl
from flashlight.lib.text.decoder.kenlm import KenLM
from flashlight.lib.text.dictionary import Dictionary
from pyctcdecode import Alphabet, BeamSearchDecoderCTC, LanguageModel

from benchmarks.ctc.speech import spelling

Decode = Callable[..., str]


def pyctcdecode(labels: list[str], model: Path, words: list[str]) -> Decode:
    language = LanguageModel(kenlm.Model(str(model)), words)
    decoder = BeamSearchDecoderCTC(Alphabet.build_alphabet(labels), language)

    def decode(logits: np.ndarray, alpha=0.5, beta=1.5, unknown=-10.0, **search: object) -> str:
        decoder.reset_params(alpha=alpha, beta=beta, unk_score_offset=unknown)
        return decoder.decode(logits, **search)

    return decode


def flashlight(labels: list[str], model: Path, words: list[str]) -> Decode:
    ids = {label: at for at, label in enumerate(labels)}
    spelled = {word: each for word in words if (each := spelling(word, ids))}
    dictionary = Dictionary([*spelled, "<unk>"])
    language, silence = KenLM(str(model), dictionary), ids.get("|", 0)
    trie, start = fl.Trie(len(labels), silence), language.start(False)
    for at, parts in enumerate(spelled.values()):
        trie.insert([ids[part] for part in parts], at, language.score(start, at)[1])
    trie.smear(fl.SmearingMode.MAX)

    @cache
    def decoder(weight=1.0, word_score=0.0, beam=50, threshold=25, tokens=10**6, add=False):
        costs = weight, word_score, -np.inf, 0.0
        options = fl.LexiconDecoderOptions(
            beam, min(tokens, len(labels)), threshold, *costs, add, fl.CriterionType.CTC
        )
        return fl.LexiconDecoder(options, trie, language, silence, 0, len(spelled), [], False)

    def decode(logits: np.ndarray, **settings: object) -> str:
        best = decoder(**settings).decode(logits.ctypes.data, *logits.shape)[0]
        return " ".join(dictionary.get_entry(word) for word in best.words if word >= 0)

    return decode
