"""A code host knows a file by its path in the repository, wherever the command was run."""

import os
from collections.abc import Sequence
from pathlib import Path

from lmapps.apps.spelling.ci.changes import top_around


class Root:
    """The repository around the first path, or else the current folder."""

    def __init__(self, paths: Sequence[str]) -> None:
        self.folder = Path(top_around(paths[0]) or Path.cwd())

    def way_to(self, path: str) -> str | None:
        """Return None for a file that lies outside."""
        real = Path(os.path.realpath(path))
        inside = real.is_relative_to(self.folder)
        return real.relative_to(self.folder).as_posix() if inside else None
