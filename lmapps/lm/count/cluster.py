"""Count the shards on a Dask cluster. Dask schedules, shuffles, and redoes what a worker loses."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from operator import itemgetter
from typing import Any

from lmapps.lm.count.shards import Counted, Plan, Records, Source
from lmapps.support.errors import InputError
from lmapps.support.scratch import Workspace

TIMEOUT = 10  # seconds to wait for the scheduler, and then for a worker
RETRIES = 3


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """Yield a Dask client, having checked that the cluster can do the job."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("a scheduler needs Dask: pip install 'dask[distributed]'") from error
    try:
        client = Client(address, timeout=TIMEOUT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"{address}: no Dask scheduler answers; check the address, such as tcp://host:8786"
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=TIMEOUT)
        except TimeoutError as error:
            raise InputError(f"{address}: no workers; start some with `dask worker`") from error
        ask = partial(version, "lmapps")
        if any(each != ask() for each in client.run(ask, on_error="return").values()):
            raise InputError(f"{address}: install lmapps {ask()} on the scheduler and every worker")
        yield client


@contextmanager
def blamed(client: Any) -> Iterator[None]:
    """Report whatever goes wrong inside as the cluster's failure."""
    address = client.scheduler.address if client.scheduler else "the scheduler"
    try:
        yield
    except Exception as error:
        if isinstance(error, OSError) and error.filename:  # this machine's own disk
            raise
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        raise InputError(f"{address}: the cluster failed; see its logs ({cause})") from error


def count_on(client: Any, plan: Plan, source: Source, space: Workspace) -> Iterator[Counted]:
    import dask
    from dask import bag

    submit = partial(client.submit, pure=False, retries=RETRIES)
    with blamed(client):
        # Submitted, not scattered, so that the scheduler can redo a block whose worker has died.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            dealt = [submit(plan.deal, block) for block in plan.blocks(source)]
        shards = bag.from_delayed([dask.delayed(each) for each in dealt])
        grouped = shards.groupby(itemgetter(0), shuffle="tasks")
        counted = grouped.map_partitions(partial(_count_groups, plan)).to_delayed()
        partitions = client.compute(counted, retries=RETRIES)
        del dealt, shards, grouped, counted
        contents = client.gather([submit(_shards_of, each) for each in partitions])
        homes = {
            shard: each for each, own in zip(partitions, contents, strict=True) for shard in own
        }
        wanted = [submit(_pick, homes[shard], shard) for shard in sorted(homes, reverse=True)]
        del partitions, homes
        while wanted:
            yield wanted.pop().result()


Group = tuple[int, list[tuple[int, Records]]]


def _count_groups(plan: Plan, groups: list[Group]) -> list[tuple[int, Counted]]:
    return [(shard, plan.count(part for _, part in parts)) for shard, parts in groups]


def _shards_of(partition: list[tuple[int, Counted]]) -> list[int]:
    return [shard for shard, _ in partition]


def _pick(partition: list[tuple[int, Counted]], shard: int) -> Counted:
    return dict(partition)[shard]
