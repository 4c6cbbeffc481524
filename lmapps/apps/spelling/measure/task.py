"""Judge a language model by the spelling errors that it lets the corrector fix."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from lmapps.apps.spelling.corrector import SpellCorrector
from lmapps.apps.spelling.fitting import read_pairs
from lmapps.apps.spelling.measure.mistyping import mistyped
from lmapps.apps.spelling.measure.model_alone import ModelAlone, ModelAloneCorrector
from lmapps.apps.spelling.measure.scoring import Tally, changes
from lmapps.correct.correction import Correction, apply
from lmapps.support.errors import InputError
from lmapps.task import Benchmark, Corpus, Figure, Trial
from lmapps.text.files import TextFile
from lmapps.text.splitting import passages

# The first wins a tie.
THRESHOLDS = (ModelAlone.threshold, 0.03, 0.1, 0.2, 0.4, 0.8, 0.9, 0.97, 0.99)
_PARAGRAPH_BREAK = "\n\n"


@dataclass(frozen=True)
class SpellingTask:
    test: Path | None = None
    """JSON Lines of `source` and `target`, or clean text. By default the corpus's test text."""
    dev: Path | None = None
    error_rate: float = 0.08

    def __post_init__(self) -> None:
        if not 0 < self.error_rate <= 1:
            raise InputError(f"error_rate is a share above 0 and up to 1, not {self.error_rate}")

    def load(self, corpus: Corpus) -> Benchmark:
        dev, _ = self._pairs(self.dev, [] if self.test else corpus.dev, seed=1)
        pairs, is_generated = self._pairs(self.test, corpus.test, seed=0)
        if self.test or self.dev:
            pairs = corpus.unseen(pairs, [text for _, text in pairs], [text for _, text in dev])
        testing, tuning = _Pairs(pairs), _Pairs(dev) if dev else None
        if not (errors := sum(map(len, testing.needed))):
            raise InputError("the test text has no errors to correct")

        def measure(trial: Trial) -> list[Figure]:
            corrector = ModelAloneCorrector(trial.model, threshold=min(THRESHOLDS))
            threshold = ModelAlone.threshold
            if tuning:
                tally_at = tuning.tallies(corrector)
                threshold = max(THRESHOLDS, key=lambda each: tally_at(each).f_half().value)
            tally = testing.tallies(corrector)(threshold)
            return [
                Figure("F0.5", tally.f_half()),
                Figure("precision", tally.precision()),
                Figure("recall", tally.recall()),
            ]

        how = "tuned on development text" if dev else "the default, as there is no dev"
        kind = "generated" if is_generated else "real"
        description = (
            f"{errors:,} {kind} errors in {len(pairs):,} passages. The threshold is {how}."
        )
        return Benchmark(measure, description, is_generated)

    def _pairs(
        self, path: Path | None, clean: Sequence[str], seed: int
    ) -> tuple[list[tuple[str, str]], bool]:
        """Return texts with their corrections, and whether their errors had to be generated."""
        if path and path.is_file() and (file := TextFile(path)).begins_with_a_record():
            return list(read_pairs(file)), False
        clean = [" ".join(each.split()) for each in (passages(path) if path else clean)]
        return list(zip(mistyped(clean, self.error_rate, seed), clean, strict=True)), True


class _Pairs:
    def __init__(self, pairs: Sequence[tuple[str, str]]) -> None:
        self.sources = [source for source, _ in pairs]
        self.needed = [changes(*pair) for pair in pairs]
        lengths = (len(source) + len(_PARAGRAPH_BREAK) for source in self.sources)
        self.starts = list(accumulate(lengths, initial=0))

    def tallies(self, corrector: SpellCorrector) -> Callable[[float], Tally]:
        """Correct the texts once, and return a way to score the result at any threshold."""
        found: list[list[Correction]] = [[] for _ in self.sources]
        for correction in corrector.corrections(_PARAGRAPH_BREAK.join(self.sources)):
            found[bisect_right(self.starts, correction.start) - 1].append(correction)

        def tally_at(threshold: float) -> Tally:
            made = [
                changes(text, apply(text, (c for c in own if c.confidence >= threshold), start))
                for text, own, start in zip(self.sources, found, self.starts, strict=False)
            ]
            return Tally.of(self.needed, made)

        return tally_at
