"""Spread work that releases the GIL over the cores."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import cached_property
from itertools import chain, islice
from typing import Any

lazy from threadpoolctl import ThreadpoolController

# Beyond this the GIL is the limit, and each thread's working set only costs memory.
MAX_THREADS = 8

_worker = threading.local()


def thread_count() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, MAX_THREADS)


def parallel_map[Item, Result](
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
    abandoned = threading.Event()
    pool = ThreadPoolExecutor(
        threads, initializer=lambda: vars(_worker).update(abandoned=abandoned)
    )
    try:
        for item in chain(head, items):
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)


def stop_if_abandoned() -> None:
    """Long work calls this now and then, so that an interrupted `parallel_map` need not wait."""
    if hasattr(_worker, "abandoned") and _worker.abandoned.is_set():
        raise CancelledError


def parallel_each[Item](
    function: Callable[[Item], object], items: Iterable[Item], threads: int = MAX_THREADS
) -> None:
    """Call `function` on every item, for its effect."""
    deque(parallel_map(function, items, threads), maxlen=0)


class _OneBlasThread:
    """Inside this, matrix products do not start threads that would spin against ours."""

    def __init__(self) -> None:
        self._lock, self._users, self._exits = threading.Lock(), 0, ExitStack()

    @cached_property
    def _pools(self) -> Any:
        return ThreadpoolController().select(user_api="blas")

    def __enter__(self) -> None:
        with self._lock:  # the setting is global, so the first in makes it and the last restores it
            if not self._users:
                self._exits.enter_context(self._pools.limit(limits=1))
            self._users += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._exits.close()


one_blas_thread = _OneBlasThread()


def slices(start: int, stop: int, size: int) -> Iterator[slice]:
    """Cut `start:stop` into pieces of at most `size`."""
    return (slice(at, min(at + size, stop)) for at in range(start, stop, size))
