"""Do work for each document on one thread, a while after it was last asked for."""

import threading
import time
from collections.abc import Callable


class Worker:
    """Requests for one document that pile up are done once. It sleeps while there are none."""

    def __init__(self, work: Callable[[str], None]) -> None:
        self._work, self._due, self._changed = work, dict[str, float](), threading.Condition()
        threading.Thread(target=self._run, daemon=True).start()

    def ask(self, uri: str, delay: float = 0.0) -> None:
        with self._changed:
            self._due[uri] = time.monotonic() + delay
            self._changed.notify()

    def _run(self) -> None:
        while True:
            self._work(self._next())

    def _next(self) -> str:
        with self._changed:
            while True:
                self._changed.wait_for(lambda: self._due)
                uri = min(self._due, key=self._due.__getitem__)
                if (wait := self._due[uri] - time.monotonic()) <= 0:
                    del self._due[uri]
                    return uri
                self._changed.wait(wait)
