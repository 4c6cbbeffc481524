"""The evaluation task: take the accents off the test text, and see how many come back."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lmapps import InputError
from lmapps.metrics.bootstrap import ratio_interval
from lmapps.metrics.word_errors import word_errors
from lmapps.task import Benchmark, Corpus, Figure, Trial
from lmapps.text.files import TextFile
from lmapps_accents.restore import Restorer, without_accents


@dataclass
class AccentsTask:
    test: Path | None = None

    def load(self, corpus: Corpus) -> Benchmark:
        lines = corpus.test
        if self.test:
            lines = list(TextFile(self.test).lines())
            lines = corpus.unseen(lines, lines)
        truth = [line.split() for line in lines]
        if not any(truth):
            raise InputError("the text has no words")

        def measure(trial: Trial) -> list[Figure]:
            restorer = Restorer(trial.model)
            restored = [restorer.restore(without_accents(line)).split() for line in lines]
            words = np.array(list(map(len, truth)))
            right = words - word_errors(truth, restored)
            return [Figure("words right", ratio_interval(right, words, 100))]

        return Benchmark(measure, f"{len(lines):,} passages, with their accents removed.")
