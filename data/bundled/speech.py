"""N-best lists from a real recogniser: flite reads a phrase aloud, and pocketsphinx listens.

The recogniser is given words' frequencies and no context, which is left for the judged models.
"""

import importlib
import math
import subprocess
import sys
import wave
from itertools import islice
from pathlib import Path

from data import packages, word_lists

VOICES = ("rms", "slt", "awb")
WORDS, HYPOTHESES = 15_000, 20
_PATHS = 2000  # most paths through the lattice differ only in pauses and pronunciations
_SCORE_SCALE = 1024  # pocketsphinx divides its log scores by this


class Recogniser:
    def __init__(self, scratch: Path) -> None:
        zipfs, sounds = word_lists.zipf_frequencies("en"), word_lists.pronunciations()
        common = list(islice(filter(sounds.__contains__, zipfs), WORDS))
        self.words, self._sound = frozenset(common), scratch / "phrase.wav"
        entries = ["-99 <s>", "-1 </s>", *(f"{zipfs[word] - 9:.2f} {word}" for word in common)]
        arpa = ["\\data\\", f"ngram 1={len(entries)}", "", "\\1-grams:", *entries, "", "\\end\\\n"]
        (model := scratch / "words.arpa").write_text("\n".join(arpa))
        sys.path.append(str(packages.pypi("pocketsphinx")))
        decoder = importlib.import_module("pocketsphinx").Decoder
        self._decoder = decoder(lm=str(model), loglevel="FATAL")

    def hypotheses(self, phrase: str, voice: str) -> list[dict[str, object]]:
        subprocess.run(["flite", "-voice", voice, "-t", phrase, "-o", self._sound], check=True)
        with wave.open(str(self._sound)) as sound:
            self._decoder.start_utt()
            self._decoder.process_raw(sound.readframes(sound.getnframes()), full_utt=True)
            self._decoder.end_utt()
        paths = filter(None, islice(self._decoder.nbest(), _PATHS))
        scores = {path.hypstr: path.score for path in sorted(paths, key=lambda path: path.score)}
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:HYPOTHESES]
        return [
            {
                "text": text,
                "score": round(_SCORE_SCALE * math.log(scores[text] / scores[best[0]]), 1),
            }
            for text in best
        ]
