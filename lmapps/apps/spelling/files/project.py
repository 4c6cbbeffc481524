"""Find the project that a file belongs to: the files whose words count as evidence for it."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lmapps.apps.spelling.files import discovery
from lmapps.apps.spelling.files.ignoring import Rules
from lmapps.apps.spelling.files.settings import WORDS_FILE, SettingsFinder
from lmapps.apps.spelling.prose import page_files
from lmapps.support.errors import InputError

MOST_ENTRIES = 10_000  # files and folders of any kind
MOST_PROSE, LARGEST_PROSE = 12_000_000, 4_000_000  # bytes in all, and of one file
MOST_CODE, LARGEST_CODE = 6_000_000, 200_000
_REPOSITORIES = (".git", ".hg", ".jj", ".svn")
_MANIFESTS = (
    *(WORDS_FILE, "pyproject.toml", "setup.py", "package.json", "Cargo.toml", "go.mod", "pom.xml"),
    *("mkdocs.yml", "book.toml", "_quarto.yml", "_config.yml", "hugo.toml", "antora.yml"),
)
CODE = "identifiers"
"""In place of a markup, for source code that gives only its identifiers."""


class Member(NamedTuple):
    markup: str
    size: int
    modified: int
    changed: int

    @classmethod
    def at(cls, path: str, markup: str) -> Member:
        status = os.stat(path)  # noqa: PTH116 (there may be thousands)
        return cls(markup, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


class ProjectFinder:
    """What it finds for a file does not depend on which other files are being checked."""

    def __init__(self, named: Sequence[str], settings: SettingsFinder, excluded: Rules) -> None:
        folders = {Path(os.path.realpath(name)) for name in (os.curdir, *named)}
        self._shared = _shared_folders()
        self._named = set(filter(os.path.isdir, folders)) - self._shared
        self.settings, self._excluded = settings, excluded
        self.folder_for, self.members = cache(self._folder_for), cache(self._members)

    def _folder_for(self, folder: Path) -> Path | None:
        """Return the largest folder within the limits, from the project's root down to `folder`."""
        private = [each for each in (folder, *folder.parents) if each not in self._shared]
        root = (
            next((each for each in private if _holds(each, _REPOSITORIES)), None)
            or next((each for each in private[::-1] if _holds(each, _MANIFESTS)), None)
            or next((each for each in private[::-1] if each in self._named), folder)
        )
        way_down = (each for each in private[::-1] if each.is_relative_to(root))
        return next((each for each in way_down if self.members(each) is not None), None)

    def _members(self, folder: Path) -> dict[str, Member] | None:
        """Return the folder's prose and the shallower of its code, or None if it is too large."""
        try:
            files = list(discovery.files_in(folder, self._excluded, MOST_ENTRIES))
        except discovery.TooManyFilesError:
            return None
        members, prose, code = {}, 0, 0
        for file in sorted(files, key=lambda file: len(file.parts)):
            comments = False
            with suppress(InputError, OSError):  # it is reported if the file is to be checked
                settings = self.settings.of(file)
                if settings.excludes(file):
                    continue
                comments = settings.at(file).get("comments", False)
            markup = discovery.markup_of(file, is_named=False, comments=comments)
            is_code = markup is None and code < MOST_CODE and discovery.is_source_code(file)
            if markup in page_files.FORMATS or not (markup or is_code):
                continue
            try:
                member = Member.at(str(file), markup or CODE)
            except OSError:
                continue  # it is reported if it is among the files to check
            largest = LARGEST_CODE if is_code else LARGEST_PROSE
            if member.size <= largest and not file.is_symlink():
                members[str(file)] = member
                code += member.size if is_code else 0
                prose += 0 if is_code else member.size
            if prose > MOST_PROSE:
                return None
        return members


def _holds(folder: Path, names: Sequence[str]) -> bool:
    return any(os.access(f"{folder}/{name}", os.F_OK) for name in names)


def _shared_folders() -> set[Path]:
    """What lies side by side in these has nothing in common."""
    home = os.path.expanduser("~")  # noqa: PTH111 (it does not raise where there is none)
    folders = (Path(os.path.realpath(each)) for each in (home, tempfile.gettempdir()))
    return {each for folder in folders for each in (folder, *folder.parents)}
