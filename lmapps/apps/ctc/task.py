"""Judge a language model by the word errors that remain when it guides a CTC search."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lmapps.apps.ctc.decoder import CtcDecoder
from lmapps.apps.ctc.labels import label_list
from lmapps.apps.ctc.utterances import utterances
from lmapps.metrics.bootstrap import ratio_interval
from lmapps.metrics.references import with_references
from lmapps.metrics.word_errors import spoken_words, word_errors
from lmapps.support.arrays import Ints
from lmapps.task import Benchmark, Corpus, Figure, Trial
from lmapps.text.files import TextFile


@dataclass(frozen=True)
class CtcTask:
    test: Path
    """A folder of logits."""
    labels: Path
    references: Path
    dev: Path | None = None
    """By default the first third of `test`, which is then not reported on."""
    dev_references: Path | None = None
    blank: str | None = None

    def load(self, corpus: Corpus) -> Benchmark:
        labels = label_list(self.labels)
        test = list(with_references(utterances([self.test]), TextFile(self.references)))
        if self.dev:
            file = TextFile(self.dev_references or self.references)
            dev = list(with_references(utterances([self.dev]), file))
        else:
            dev, test = test[: len(test) // 3], test[len(test) // 3 :]
        tuned_on = [each.reference for each in dev]
        test = corpus.unseen(test, [each.reference for each in test], tuned_on)
        tuning, testing = ([each.logits(len(labels)) for each in part] for part in (dev, test))
        truths = spoken_words([each.reference for each in test])
        lengths = np.array(list(map(len, truths)))

        def errors_of(decoder: CtcDecoder) -> Ints:
            return word_errors(truths, spoken_words(decoder.decode_batch(testing)))

        before = errors_of(CtcDecoder(labels, None, blank=self.blank))

        def measure(trial: Trial) -> list[Figure]:
            decoder = CtcDecoder(labels, trial.model, blank=self.blank)
            if dev:
                decoder.tune(tuning, tuned_on)
            after = errors_of(decoder)
            return [
                Figure("word error rate", ratio_interval(after, lengths, 100), False),
                Figure("with no model", ratio_interval(before, lengths, 100), False),
                Figure("errors removed", ratio_interval(before - after, before, 100)),
            ]

        how = f"tuned on {len(dev):,} others" if dev else "the defaults"
        return Benchmark(measure, f"{len(test):,} utterances. The weights are {how}.")
