"""Run the passes over many files, on this machine or on Dask's workers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from lmapps.apps.filter.formats.files import Source
from lmapps.apps.filter.passes import Job, Passes
from lmapps.apps.filter.receipts import Receipt
from lmapps.apps.filter.summary import Summary
from lmapps.lm.count import cluster
from lmapps.support.errors import InputError


@dataclass(frozen=True)
class Here:
    passes: Passes

    def scores(self, sources: Sequence[Source]) -> Iterator[tuple[int, Iterable[bytes]]]:
        """Yield the number of each source, and the contents of its score file."""
        return enumerate(map(self.passes.scores, sources))

    def write(self, jobs: Sequence[tuple[Job, Receipt]]) -> Iterator[Summary]:
        return (_write(self.passes, job) for job in jobs)


class OnDask:
    """The same, with the results in the order in which they are finished."""

    def __init__(self, client: Any, passes: Passes) -> None:
        self._client, self._passes = client, passes

    def scores(self, sources: Sequence[Source]) -> Iterator[tuple[int, Iterable[bytes]]]:
        return self._map(_scores, sources, [source.path for source in sources])

    def write(self, jobs: Sequence[tuple[Job, Receipt]]) -> Iterator[Summary]:
        shared = [path for job, receipt in jobs for path in (job.source.path, receipt.path.parent)]
        return (summary for _, summary in self._map(_write, jobs, sorted(set(map(str, shared)))))

    def _map(
        self, task: Callable[[Passes, Any], Any], items: Sequence[Any], paths: list[str]
    ) -> Iterator[tuple[int, Any]]:
        from distributed import as_completed

        if not items:
            return
        client = self._client
        with cluster.blamed(client):
            unseen = [path for path in client.run(_first_unseen, paths).values() if path]
        if unseen:
            raise InputError(f"{unseen[0]}: a worker cannot see this; all must share the path")
        with cluster.blamed(client):
            passes = client.scatter(self._passes, broadcast=True, hash=False)
            submit = partial(client.submit, _outcome, pure=False, retries=cluster.RETRIES)
            numbers = {submit(task, passes, item): number for number, item in enumerate(items)}
        for future in as_completed(list(numbers), loop=client.loop):
            with cluster.blamed(client):
                outcome = future.result()
            if isinstance(outcome, Exception):
                raise outcome
            yield numbers.pop(future), outcome


@contextmanager
def workers(passes: Passes, scheduler: str | None) -> Iterator[Here | OnDask]:
    if scheduler is None:
        yield Here(passes)
    else:
        with cluster.connected(scheduler) as client:
            yield OnDask(client, passes)


def _scores(passes: Passes, source: Source) -> list[bytes]:
    return list(passes.scores(source))


def _write(passes: Passes, work: tuple[Job, Receipt]) -> Summary:
    job, receipt = work
    receipt.issue(summary := passes.write(job, receipt.outputs))
    return summary


def _outcome(task: Callable[[Passes, Any], Any], passes: Passes, item: Any) -> Any:
    """Bad input is returned, since it is neither worth another try nor the cluster's fault."""
    try:
        return task(passes, item)
    except (InputError, OSError) as error:
        return error


def _first_unseen(paths: list[str]) -> str | None:
    return next((path for path in paths if not Path(path).exists()), None)
