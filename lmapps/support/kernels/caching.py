"""Keep compiled kernels on disk. Whatever is wrong with the cache costs only a compilation."""

import pickle
import sys
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from numba import config
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.core.sigutils import normalize_signature
from xxhash import xxh3_128

from lmapps.support.kernels.fingerprint import fingerprint
from lmapps.support.output import atomic_write

_SEAL_SIZE = xxh3_128().digest_size


def can_cache(function: Any) -> bool:
    """Say whether one of numba's folders is writable, for code from this function's file."""
    with suppress(RuntimeError):
        return bool(CompileResultCacheImpl(function))
    return False


class KernelCache(NullCache):  # type: ignore[misc]
    """A file for each signature and processor, in numba's folder, with no index to fall behind.

    A file opens with a seal over its contents and the kernel's fingerprint, so damaged code and
    stale code are both passed over, and then replaced.
    """

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # numba itself would import its whole compiler here
        with suppress(Exception):
            data = self._path(signature, context.codegen()).read_bytes()
            seal, payload = data[:_SEAL_SIZE], data[_SEAL_SIZE:]
            if seal == self._seal(payload):
                if b"_numba_hashsecret" in payload:  # the only other symbols that those imports add
                    context.refresh()
                return self._storage.rebuild(context, pickle.loads(payload))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            if self._storage.check_cachable(compiled):
                payload = dumps(self._reduced(compiled))
                self._storage.locator.ensure_cache_path()
                with atomic_write(self._path(signature, compiled.codegen)) as file:
                    file.write(self._seal(payload) + payload)

    def _reduced(self, compiled: Any) -> tuple[Any, ...]:
        """Leave out environments that the code only declares: loading one imports its module."""
        *rest, environments = self._storage.reduce(compiled)
        code = compiled.library.get_llvm_str()
        return *rest, tuple(each for each in environments if code.count(each.env_name) > 1)

    @cached_property
    def _storage(self) -> Any:
        """Raises RuntimeError if none of numba's folders is writable."""
        return CompileResultCacheImpl(self._dispatcher.py_func)

    def _seal(self, payload: bytes) -> bytes:
        return xxh3_128(self._source + payload).digest()

    @cached_property
    def _source(self) -> bytes:
        return fingerprint(self._dispatcher, config.BOUNDSCHECK, int(config.OPT))

    def _path(self, signature: Any, codegen: Any) -> Path:
        function = self._dispatcher.py_func
        target = fingerprint(normalize_signature(signature), codegen.magic_tuple()).hex()[:16]
        module = function.__module__.rpartition(".")[2]
        name = f"{module}.{function.__name__}-{target}.{sys.implementation.cache_tag}.nbc"
        return Path(self._storage.locator.get_cache_path(), name)
