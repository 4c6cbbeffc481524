"""Spread work that releases the GIL over the cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Beyond this the GIL is the limit, and each thread's working set only costs memory.
MAX_THREADS = 8


def thread_count() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, MAX_THREADS)


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int = MAX_THREADS
) -> Iterator[Result]:
    """Yield results in order, reading only a few items ahead so that memory stays flat."""
    items = iter(items)
    head = list(islice(items, 2))
    if len(head) < 2:
        yield from map(function, head)
        return
    threads = min(threads, thread_count())
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for item in chain(head, items):
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def parallel_each(
    function: Callable[[Item], object], items: Iterable[Item], threads: int = MAX_THREADS
) -> None:
    """Call `function` on every item, for its effect."""
    deque(parallel_map(function, items, threads), maxlen=0)


def slices(start: int, stop: int, size: int) -> Iterator[slice]:
    """Cut `start:stop` into pieces of at most `size`."""
    return (slice(at, min(at + size, stop)) for at in range(start, stop, size))
