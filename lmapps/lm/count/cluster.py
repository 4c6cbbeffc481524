"""Count the shards on a Dask cluster. Dask schedules, shuffles, and redoes what a worker loses."""

from collections.abc import Callable, Iterator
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
_BYTES_A_RECORD = 64  # at most about this, while it waits to be sent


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


def submit(client: Any, function: Callable[..., object], *arguments: object) -> Any:
    """Start a task. Its data is not scattered, so the scheduler can redo it if a worker dies."""
    import dask

    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        return client.submit(function, *arguments, pure=False, retries=RETRIES)


def count_on(client: Any, plan: Plan, source: Source, space: Workspace) -> Iterator[Counted]:
    import dask
    from dask import bag

    with blamed(client):
        dealt, lead = [], max(space.memory // 2 // (plan.shard_size * _BYTES_A_RECORD), 2)
        for places in plan.places(source):
            dealt.append(submit(client, _deal, plan, source.unpack, source.load(places)))
            if len(dealt) >= lead:  # wait, or on a slow network the unsent blocks would pile up
                dealt[-lead].exception()
        shards = bag.from_delayed([dask.delayed(each) for each in dealt])
        grouped = shards.groupby(itemgetter(0), shuffle="tasks")
        counted = grouped.map_partitions(partial(_count_groups, plan)).to_delayed()
        partitions = client.compute(counted, retries=RETRIES)
        del dealt, shards, grouped, counted
        contents = client.gather([submit(client, _shards_of, each) for each in partitions])
        homes = {
            shard: each for each, own in zip(partitions, contents, strict=True) for shard in own
        }
        wanted = [submit(client, _pick, homes[each], each) for each in sorted(homes, reverse=True)]
        del partitions, homes
        while wanted:
            yield wanted.pop().result()


def _deal(plan: Plan, unpack: Callable[[Any], Records], packed: Any) -> list[tuple[int, Records]]:
    return plan.deal(unpack(packed))


Group = tuple[int, list[tuple[int, Records]]]


def _count_groups(plan: Plan, groups: list[Group]) -> list[tuple[int, Counted]]:
    return [(shard, plan.count(part for _, part in parts)) for shard, parts in groups]


def _shards_of(partition: list[tuple[int, Counted]]) -> list[int]:
    return [shard for shard, _ in partition]


def _pick(partition: list[tuple[int, Counted]], shard: int) -> Counted:
    return dict(partition)[shard]
