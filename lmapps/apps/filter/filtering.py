"""Filter files of documents: find them, score them, choose, and write."""

import os
import pickle
import shutil
import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from msgspec import Meta
from xxhash import xxh3_128

from lmapps.apps.filter.formats.batch import Fields
from lmapps.apps.filter.formats.files import Source, is_parquet, sink
from lmapps.apps.filter.passes import Job, Passes
from lmapps.apps.filter.places import Destination, check_outputs, find_sources
from lmapps.apps.filter.receipts import RECEIPTS, Receipt, digest, stamp
from lmapps.apps.filter.scoring.scorer import DocumentScorer
from lmapps.apps.filter.selection import Selection, best_share
from lmapps.apps.filter.spreading import Here, OnDask, workers
from lmapps.apps.filter.summary import Summary
from lmapps.lm.builtin import ENGLISH
from lmapps.lm.kenlm_binary import KenlmModel
from lmapps.lm.scorer import Scorer
from lmapps.lm.stored import StoredModel
from lmapps.lm.transformer.model import Transformer
from lmapps.support.errors import InputError
from lmapps.support.options import check_options
from lmapps.support.output import PathLike, atomic_write, plot_format
from lmapps.text.files import STANDARD_INPUT
from lmapps.text.records import TEXT_FIELD

_Bound = Annotated[float, Meta(ge=0, description="0 or more")]


@dataclass(frozen=True)
class Options:
    """The keywords of `filter_documents`."""

    measure: str = "charged"
    text_field: str = TEXT_FIELD
    score_field: str = "perplexity"
    min_perplexity: _Bound | None = None
    max_perplexity: _Bound | None = None
    keep: Annotated[float, Meta(ge=0, le=1, description="a share from 0 to 1")] | None = None
    rejected: PathLike | None = None
    plot: PathLike | None = None
    skip_bad: bool = False
    """Whether to go on past a bad record. The summary lists each."""
    scheduler: str | None = None

    def __post_init__(self) -> None:
        check_options(self)
        if self.text_field == self.score_field:
            raise InputError("the score would replace the text; choose another field for it")
        if self.bounds and self.bounds.lowest > self.bounds.highest:
            raise InputError("the minimum perplexity is above the maximum")
        if self.plot is not None:
            plot_format(self.plot)

    @property
    def bounds(self) -> Selection | None:
        if (self.min_perplexity, self.max_perplexity, self.keep) == (None, None, None):
            return None
        highest = inf if self.max_perplexity is None else self.max_perplexity
        return Selection(float(self.min_perplexity or 0), float(highest))


def filter_documents(
    documents: PathLike | Iterable[PathLike],
    output: PathLike,
    model: Scorer | PathLike = ENGLISH,
    **options: Any,
) -> Summary:
    """Add a perplexity to each record of these files or folders, and write those that are kept.

    `Options` lists the keywords. A run into a folder goes on from where an earlier one stopped.
    """
    settings = Options(**options)
    given = [documents] if isinstance(documents, str | os.PathLike) else documents
    names = [os.fspath(each) for each in given]
    outputs = [os.fspath(each) for each in (output, settings.rejected) if each is not None]
    destinations = [Destination.named(each, names) for each in outputs]
    sources, ignored = find_sources(names, destinations)
    plots = [Destination(os.fspath(settings.plot), False)] if settings.plot is not None else []
    check_outputs(sources, [*destinations, *plots])
    fields = Fields(settings.text_field, settings.score_field)
    passes = Passes(DocumentScorer(model, settings.measure), fields, settings.skip_bad)
    with workers(passes, settings.scheduler) as crew, TemporaryDirectory() as scratch:
        summary = _Run(settings, passes, crew, destinations, Path(scratch)).filter(sources)
    if settings.plot is not None:
        summary.plot(settings.plot)
    return replace(summary, ignored=ignored)


@dataclass
class _Run:
    options: Options
    passes: Passes
    crew: Here | OnDask
    destinations: list[Destination]
    scratch: Path

    def filter(self, sources: list[Source]) -> Summary:
        keep, bounds = self.options.keep, self.options.bounds
        has_pipe = not all(map(_is_file, sources))
        if has_pipe and self.options.scheduler:
            raise InputError("workers cannot read a pipe; name files that they can all see")
        if keep is not None or any(is_parquet(each.path) for each in self.destinations):
            sources = [self._readable_twice(*each) for each in enumerate(sources)]
        folders = [Path(each.path, RECEIPTS) for each in self.destinations if each.is_folder]
        for folder in folders:
            folder.mkdir(parents=True, exist_ok=True)
        can_resume = len(folders) == len(self.destinations) and not has_pipe
        receipts = folders[0].absolute() if can_resume else None

        score_files: Sequence[Path | None] = [None] * len(sources)
        selections: Sequence[Selection | None] = [bounds] * len(sources)
        # Workers cannot share one output, so then they only score.
        if keep is not None or (self.options.scheduler and not receipts):
            score_files = scored = self._score(sources, receipts)
            if keep is not None and bounds:
                selections = best_share(keep, bounds, scored)
        jobs = list(map(Job, sources, selections, score_files, strict=True))
        total = Summary()
        for summary in self._write_apart(jobs, receipts) if receipts else self._write(jobs):
            total.add(summary)
        return total

    def _readable_twice(self, number: int, source: Source) -> Source:
        if _is_file(source):
            return source
        copy, path = self.scratch / f"{number}-{source.below}", source.path
        with ExitStack() as stack:
            is_standard = path == STANDARD_INPUT
            pipe = sys.stdin.buffer if is_standard else stack.enter_context(Path(path).open("rb"))
            shutil.copyfileobj(pipe, stack.enter_context(copy.open("wb")))
        return replace(source, path=str(copy))

    def _score(self, sources: list[Source], receipts: Path | None) -> list[Path]:
        """Return a file of scores for each source. Those of an earlier run may still hold."""
        if receipts:
            files = [receipts / f"{digest(each.below)}.scores" for each in sources]
            proofs = [
                Receipt(file.with_suffix(".scored"), self._cause(source), [str(file)])
                for source, file in zip(sources, files, strict=True)
            ]
            todo = [number for number, proof in enumerate(proofs) if not proof.summary()]
        else:
            todo = list(range(len(sources)))
            files = [self.scratch / f"{number}.scores" for number in todo]
        for place, contents in self.crew.scores([sources[number] for number in todo]):
            with atomic_write(files[todo[place]]) as file:
                file.writelines(contents)
            if receipts:
                proofs[todo[place]].issue(Summary())
        return files

    def _write(self, jobs: list[Job]) -> Iterable[Summary]:
        sources, fields = [job.source for job in jobs], self.passes.fields
        with ExitStack() as stack:
            shared = {
                each: stack.enter_context(sink(each.path, sources, fields))
                for each in self.destinations
                if not each.is_folder
            }
            for job in jobs:
                outputs = [
                    shared.get(each, each.file_for(job.source)) for each in self.destinations
                ]
                yield self.passes.write(job, outputs)

    def _write_apart(self, jobs: list[Job], receipts: Path) -> Iterable[Summary]:
        todo = []
        for job in jobs:
            cause = digest(self._cause(job.source), job.selection, self.passes.fields)
            outputs = [each.file_for(job.source) for each in self.destinations]
            receipt = Receipt(receipts / f"{digest(job.source.below)}.written", cause, outputs)
            if summary := receipt.summary():
                yield summary
            else:
                todo.append((job, receipt))
        yield from self.crew.write(todo)

    def _cause(self, source: Source) -> str:
        """Return a digest of all that decides a file's scores."""
        reading = source.encoding, self.passes.fields.text, self.passes.skip_bad
        return digest(self._scorer_digest, stamp(source.path), source.below, reading)

    @cached_property
    def _scorer_digest(self) -> str:
        model, contents = self.passes.scorer.model, xxh3_128()
        if isinstance(model, StoredModel):
            archive = model.archive()
            for array in archive.arrays.values():
                contents.update(array.data if array.flags.c_contiguous else array.tobytes())
            contents.update(ascii(archive.settings).encode())
        elif isinstance(model, Transformer):
            files = sorted(filter(Path.is_file, model.folder.iterdir()))
            contents.update(ascii([(file, stamp(file)) for file in files]).encode())
        else:  # KenLM's pickle is only the name of its file
            state = stamp(model.path) if isinstance(model, KenlmModel) else None
            contents.update(pickle.dumps((model, state)))
        return digest(version("lmapps"), self.passes.scorer.measure, contents.hexdigest())


def _is_file(source: Source) -> bool:
    return source.path != STANDARD_INPUT and Path(source.path).is_file()
