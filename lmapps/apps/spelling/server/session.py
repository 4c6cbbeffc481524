"""Keep each open buffer's findings up to date, and show only those of its present text."""

import threading
from collections.abc import Callable
from dataclasses import replace

from lmapps.apps.spelling.server.buffers import Buffer
from lmapps.apps.spelling.server.checking import Checked, check_edit, check_whole
from lmapps.apps.spelling.server.scheduling import Worker
from lmapps.apps.spelling.server.workspace import Workspace

QUICK_ENOUGH = 0.025  # seconds; a whole check that takes no longer follows every edit
PAUSE = 0.3  # seconds without an edit, after which a slower one is made
PAUSE_PER_SECOND = 3  # or this many times its length, so that it never hogs a core
LONGEST_PAUSE = 3.0  # the first check may have compiled the kernels


class Session:
    def __init__(self, show: Callable[[Checked], None], fail: Callable[[Exception], None]) -> None:
        self.workspace, self._show, self._fail = Workspace(), show, fail
        self._buffers: dict[str, Buffer] = {}
        self._checked: dict[str, Checked] = {}
        self._lock, self._whole_check = threading.Lock(), threading.Lock()
        # Apart, so that a keystroke need not wait for a whole check.
        self._quick = Worker(self._guarded(self._check_edit))
        self._thorough = Worker(self._guarded(self.check))

    def buffer(self, uri: str) -> Buffer | None:
        return self._buffers.get(uri)

    def put(self, buffer: Buffer) -> None:
        with self._lock:
            self._buffers[buffer.uri] = buffer
        self._quick.ask(buffer.uri)

    def close(self, uri: str) -> None:
        with self._lock:
            self._buffers.pop(uri, None)
            self._checked.pop(uri, None)

    def refresh(self) -> None:
        """Check every buffer again, since the settings or the project have changed."""
        with self._lock:
            # A check that is under way is of the old buffer, so it will not be shown.
            self._buffers = {uri: replace(buffer) for uri, buffer in self._buffers.items()}
            for uri in self._buffers:
                self._thorough.ask(uri)

    def shown(self, uri: str) -> Checked | None:
        """Return the findings of a buffer's present text, once there are any."""
        checked = self._checked.get(uri)
        return checked if checked and checked.buffer is self.buffer(uri) else self.check(uri)

    def check(self, uri: str) -> Checked | None:
        with self._whole_check:  # they share the project's cache
            buffer, last = self.buffer(uri), self._checked.get(uri)
            if not buffer or (last and last.buffer is buffer and last.is_whole):
                return last
            setup = self.workspace.setup(buffer)
            checked = check_whole(buffer, setup, self.workspace.library(setup))
            self._settle(checked)
            return checked

    def _check_edit(self, uri: str) -> None:
        buffer, last = self.buffer(uri), self._checked.get(uri)
        if not buffer or (last and last.buffer is buffer):
            return
        if last and last.project and last.project.seconds > QUICK_ENOUGH:
            pause = PAUSE_PER_SECOND * last.project.seconds
            self._thorough.ask(uri, min(max(PAUSE, pause), LONGEST_PAUSE))
            is_alike = self.workspace.setup(buffer).is_like(last.setup)
            if is_alike and (checked := check_edit(buffer, last)):
                self._settle(checked)
                return
        self._thorough.ask(uri)

    def _settle(self, checked: Checked) -> None:
        uri = checked.buffer.uri
        with self._lock:
            last = self._checked.get(uri)
            is_outdone = last and last.buffer is checked.buffer and last.is_whole
            if self.buffer(uri) is checked.buffer and not is_outdone:
                self._checked[uri] = checked
                self._show(checked)
            elif self.buffer(uri) and not (last and last.project):
                self._checked[uri] = checked  # too late to show, but the next edit can build on it
                self._quick.ask(uri)

    def _guarded(self, work: Callable[[str], object]) -> Callable[[str], None]:
        def guarded(uri: str) -> None:
            try:
                work(uri)
            except Exception as error:  # whatever one buffer does, the others are still checked
                self._fail(error)

        return guarded
