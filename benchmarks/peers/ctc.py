"""pyctcdecode and flashlight, each as a function from logits and its settings to a text."""

import json
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

Decode = Callable[..., str]


def spelling(word: str, labels: dict[str, int]) -> list[str]:
    """Return the labels that write a word, longest first, or none if they cannot."""
    rest, found = word + "|" if "|" in labels else "▁" + word, []
    while rest:
        cut = next((n for n in range(min(len(rest), 8), 0, -1) if rest[:n] in labels), 0)
        if not cut:
            return []
        found.append(rest[:cut])
        rest = rest[cut:]
    return found


def pyctcdecode(labels: list[str], model: Path, words: list[str]) -> Decode:
    import kenlm
    from pyctcdecode import Alphabet, BeamSearchDecoderCTC, LanguageModel

    language = LanguageModel(kenlm.Model(str(model)), words)
    decoder = BeamSearchDecoderCTC(Alphabet.build_alphabet(labels), language)

    def decode(logits: np.ndarray, alpha=0.5, beta=1.5, unknown=-10.0, **search: object) -> str:
        decoder.reset_params(alpha=alpha, beta=beta, unk_score_offset=unknown)
        return decoder.decode(logits, **search)

    return decode


def flashlight(labels: list[str], model: Path, words: list[str]) -> Decode:
    from flashlight.lib.text import decoder as fl
    from flashlight.lib.text.decoder.kenlm import KenLM
    from flashlight.lib.text.dictionary import Dictionary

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


def main(peer: str, model: str, words: str, labels: str, folder: str, settings: str) -> None:
    """Print the text of each .npy file, as a user's script would."""
    names, lexicon = json.loads(Path(labels).read_bytes()), Path(words).read_text("utf-8").split()
    decode = globals()[peer](names, Path(model), lexicon)
    for path in sorted(Path(folder).glob("*.npy")):
        print(decode(np.load(path), **json.loads(settings)))


if __name__ == "__main__":
    main(*sys.argv[1:])
