"""How much memory a job may use."""

import mmap
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
lazy import psutil

from lmapps.support.arrays import Array
from lmapps.support.errors import InputError

_UNITS = "KMGT"
_CONTROL_GROUPS = Path("/sys/fs/cgroup")


def size_in_bytes(size: int | str) -> int:
    """Read a size such as `2G`, `500M` or `1.5 GiB`. A bare number is bytes."""
    match = re.fullmatch(
        rf"(\d{{1,18}}(?:\.\d+)?) ?(?:([{_UNITS}])I?)?B?", str(size).strip().upper()
    )
    if match:
        unit = 1024 ** (_UNITS.index(match[2]) + 1) if match[2] else 1
        if (amount := int(float(match[1]) * unit)) >= 1024:
            return amount
    raise InputError(f"give the memory as a size with a unit, such as 2G or 500M, not {size!r}")


def safe_memory() -> int:
    """Return half of the memory that is free, or that a container or a `ulimit` allows."""
    limits, process = [psutil.virtual_memory().available, *_container_limits()], psutil.Process()
    for name in ("RLIMIT_AS", "RLIMIT_DATA"):
        if hasattr(psutil, name) and (limit := process.rlimit(getattr(psutil, name))[0]) > 0:
            limits.append(limit - process.memory_info().vms * (name == "RLIMIT_AS"))
    return max(int(min(limits)) // 2, 1 << 26)


def _container_limits() -> Iterator[int]:
    """Yield the limit of each Linux control group that this process is in, at any depth."""
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            group = Path(line.split(":", 2)[-1].lstrip("/"))
            for level in (group, *group.parents):
                for file in (level / "memory.max", "memory" / level / "memory.limit_in_bytes"):
                    with suppress(OSError, ValueError):
                        yield int((_CONTROL_GROUPS / file).read_text())


def release(array: Array | memoryview) -> None:
    """If an array is a read-only map of a file, let go of the pages that have been read."""
    owner: object = array
    while isinstance(owner, np.ndarray | memoryview):
        owner = owner.base if isinstance(owner, np.ndarray) else owner.obj
    can_release = hasattr(mmap, "MADV_DONTNEED")
    if can_release and isinstance(owner, mmap.mmap) and memoryview(owner).readonly:
        owner.madvise(mmap.MADV_DONTNEED)
