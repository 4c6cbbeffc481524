"""The passes over one file: to score it, and to write its records out."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from lmapps.apps.filter.formats.batch import Batch, Fields, Pending
from lmapps.apps.filter.formats.files import Sink, Source, is_parquet, sink
from lmapps.apps.filter.scoring.scorer import DocumentScorer
from lmapps.apps.filter.selection import Selection
from lmapps.apps.filter.summary import Summary
from lmapps.support.arrays import Floats
from lmapps.support.errors import InputError
from lmapps.support.threads import parallel_map


@dataclass(frozen=True)
class Job:
    """What is to be done with one file."""

    source: Source
    selection: Selection | None
    """None keeps every document, even one with no score."""
    score_file: Path | None
    """Its scores, if an earlier pass has found them."""


@dataclass(frozen=True)
class Passes:
    scorer: DocumentScorer
    fields: Fields
    skip_bad: bool

    def scores(self, source: Source) -> Iterator[bytes]:
        """Yield the contents of the source's score file."""
        return (scores.tobytes() for _, scores in self._read(source, self._scored, []))

    def write(self, job: Job, outputs: Sequence[Sink | str]) -> Summary:
        """Write the kept records to the first output, and the rest to the second if there is one.

        An output that is a name is a file for this source alone.
        """
        with ExitStack() as stack:
            sinks = []
            for output in outputs:
                if isinstance(output, str):
                    Path(output).parent.mkdir(parents=True, exist_ok=True)
                    output = stack.enter_context(sink(output, [job.source], self.fields))
                sinks.append(output)
            summary, selection = Summary(files=1), job.selection
            for batch, scores in self._batches(job, summary.problems):
                chosen = selection.choose(scores) if selection else np.ones(len(scores), bool)
                selection = selection and selection.after(scores)
                summary.count(scores, chosen)
                for each, wanted in zip(sinks, (chosen, ~chosen), strict=False):
                    each.write(each.encode(batch, scores, wanted))
            return summary

    def _batches(self, job: Job, problems: list[str]) -> Iterator[tuple[Batch, Floats]]:
        if job.score_file is None:
            yield from self._read(job.source, self._scored, problems)
            return
        changed = InputError(f"{job.source.name}: this changed while it was read; run again")
        with job.score_file.open("rb") as file:
            for batch, _ in self._read(job.source, lambda batch: None, problems):
                scores = np.frombuffer(file.read(8 * len(batch.texts)))
                if len(scores) < len(batch.texts):
                    raise changed
                yield batch, scores
            if file.read(1):
                raise changed

    def _scored(self, batch: Batch) -> Floats:
        return self.scorer.score_block(batch.texts)

    def _read(
        self, source: Source, work: Callable[[Batch], Any], problems: list[str]
    ) -> Iterator[tuple[Batch, Any]]:
        """Parse the batches and work on them in threads, and report bad records in order."""
        line, separator = 1, ": row " if is_parquet(source.path) else ":"
        for batch, result in parallel_map(partial(_parsed, work), source.batches(self.fields)):
            for place, problem in batch.problems:
                problems.append(f"{source.name}{separator}{line + place}: {problem}")
                if not self.skip_bad:
                    raise InputError(f"{problems[0]}\nTo go on without it, add --skip-bad.")
            line += batch.length
            yield batch, result


def _parsed(work: Callable[[Batch], Any], parse: Pending) -> tuple[Batch, Any]:
    batch = parse()
    return batch, work(batch)
