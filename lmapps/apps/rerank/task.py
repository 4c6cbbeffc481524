"""Judge a language model by the word errors that remain after reranking with it."""

from dataclasses import dataclass
from pathlib import Path

from lmapps.apps.rerank.errors import Report
from lmapps.apps.rerank.lists import NBest
from lmapps.apps.rerank.readers import read_lists
from lmapps.apps.rerank.reranker import Reranker
from lmapps.apps.rerank.tuning import is_enough_to_tune
from lmapps.metrics.references import with_references
from lmapps.support.errors import InputError
from lmapps.task import Benchmark, Corpus, Figure, Trial
from lmapps.text.files import TextFile


@dataclass(frozen=True)
class RerankTask:
    test: Path
    dev: Path | None = None
    """By default the first third of `test`, which is then not reported on."""
    test_references: Path | None = None
    dev_references: Path | None = None
    input_format: str | None = None

    def load(self, corpus: Corpus) -> Benchmark:
        lists = self._read(self.test, self.test_references)
        if self.dev:
            dev = self._read(self.dev, self.dev_references)
        else:
            dev, lists = lists[: len(lists) // 3], lists[len(lists) // 3 :]
        tested, tuned = ([each.reference or "" for each in part] for part in (lists, dev))
        lists = corpus.unseen(lists, tested, tuned)
        can_tune = is_enough_to_tune(dev)

        def measure(trial: Trial) -> list[Figure]:
            reranker = Reranker(trial.model)
            if can_tune:
                reranker.tune(dev)
            report = Report.of([ranking.error_table() for ranking in reranker.rankings(lists)])
            return [
                Figure("word error rate", report.after, higher_is_better=False),
                Figure("before", report.before, higher_is_better=False),
                Figure("oracle", report.oracle, higher_is_better=False),
                Figure("errors removed", report.removed),
            ]

        how = f"tuned on {len(dev):,} others" if can_tune else "the defaults: too few lists to tune"
        return Benchmark(measure, f"{len(lists):,} lists. The weights are {how}.")

    def _read(self, path: Path, references: Path | None) -> list[NBest]:
        lists = read_lists(path, self.input_format)
        lists = with_references(lists, TextFile(references)) if references else lists
        if not (labelled := [each for each in lists if each.reference is not None]):
            raise InputError(f"{path}: no list has a reference; name a file of references")
        return labelled
