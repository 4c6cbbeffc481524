"""Explain the wait of a command's first run, and shorten it with a second process.

numba compiles one function at a time in a process. So another one *rehearses*: on a toy input, it
calls kernels that the command will come to later, which leaves them in the cache. Nothing waits
for it, and the command itself compiles whatever it does not find there. A rehearsal should leave
for last what the command needs first, so that the two do not compile the same kernels in step.
"""

import atexit
import os
import subprocess
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from threading import Lock

from numba.core import event

from lmapps.support import progress
from lmapps.support.kernels.caching import can_cache
from lmapps.support.threads import thread_count

Rehearsal = Callable[[], object]
"""A function at the top level of a module."""

_SCRIPT = """
import gc, os, pkgutil, sys
gc.disable()
sys.modules["scipy.linalg"] = None  # numba would import it only to see whether it is there
for name in sys.argv[1:]:
    pkgutil.resolve_name(name)()
os._exit(0)
"""
_planned: dict[Rehearsal, None] = {}
_begun = Lock()


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, compilation: object) -> None:
        begin_first_run()

    def on_end(self, compilation: object) -> None:
        pass


@cache
def announce_compiling(*rehearsals: Rehearsal) -> None:
    """From now on, take a kernel that has to be compiled as the sign of a first run."""
    _planned.update(dict.fromkeys(rehearsals))
    event.register("numba:compile", _Announcer())


def begin_first_run(*rehearsals: Rehearsal) -> None:
    """Do nothing, unless the command line is running and this is the first call."""
    if not (progress.notices_enabled and _begun.acquire(blocking=False)):
        return
    print("lmapps: first run: unpacking and compiling; later runs start quickly", file=sys.stderr)
    wanted = [*_planned, *rehearsals]
    if wanted and thread_count() > 1 and can_cache(wanted[0]):
        with suppress(OSError):
            process = start_rehearsing(wanted)
            atexit.register(process.wait)
            atexit.register(process.kill)  # the last to be registered is the first to run


def start_rehearsing(rehearsals: Iterable[Rehearsal]) -> subprocess.Popen[bytes]:
    names = [f"{each.__module__}:{each.__name__}" for each in rehearsals]
    return subprocess.Popen(
        # It imports from where we do, and never from the folder whose files are being checked.
        [sys.executable, "-P", "-c", _SCRIPT, *names],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
