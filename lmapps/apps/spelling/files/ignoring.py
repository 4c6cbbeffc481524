"""Say which paths are left out: those that git ignores, and those that the user excludes."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

lazy from pathspec import GitIgnoreSpec

from lmapps.support.errors import InputError

Rules = list[tuple[str, "GitIgnoreSpec"]]
"""Patterns, each with the `prefix_of` the folder that they are relative to. Later ones win."""

_GIT_SECONDS = 60
# A repository's own config could name programs to run: a file monitor, or a fetch's transport.
_GIT = ("git", "-c", "core.fsmonitor=", "--git-dir=.git", "--work-tree=.")
_GIT_VARIABLES = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_FLUSH": "0"}


def prefix_of(folder: str | Path) -> str:
    """Return what the absolute paths below `folder` begin with. Links are not followed."""
    return os.path.abspath(folder).replace(os.sep, "/").rstrip("/") + "/"  # noqa: PTH100


def rules_of(folder: str | Path, patterns: Sequence[str]) -> Rules:
    if not patterns:
        return []
    for pattern in patterns:
        try:
            GitIgnoreSpec.from_lines([pattern])
        except (ValueError, re.error) as error:
            raise InputError(f"{pattern!r} is not a pattern; write it as in .gitignore") from error
    return [(prefix_of(folder), GitIgnoreSpec.from_lines(map(_with_few_stars, patterns)))]


def _with_few_stars(pattern: str) -> str:
    """Each star in a run would multiply the time of a match, and means nothing more."""

    def shortened(run: re.Match[str]) -> str:
        return "?" * run[0].count("?") + "*" if "?" in run[0] else "**"

    return re.sub(r"(?<!\\)\*[*?]+", shortened, pattern)


def matches(rules: Rules, absolute: str, is_folder: bool) -> bool:
    verdict = False
    for prefix, spec in rules:
        found = spec.check_file(absolute.removeprefix(prefix) + "/" * is_folder).include
        verdict = verdict if found is None else found
    return verdict


def is_repository(folder: str) -> bool:
    return os.access(f"{folder}/.git", os.F_OK)


def run_git(
    top: str, arguments: Iterable[str], given: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    # In a hook, git's other variables describe the repository that is being committed to.
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith("GIT_CONFIG")
    }
    # Not a pipe: if git refused to work here and left, writing to it would end this process.
    with tempfile.TemporaryFile() as file:
        file.write(given)
        file.seek(0)
        return subprocess.run(
            [*_GIT, "-C", top, *arguments],
            stdin=file,
            capture_output=True,
            env=inherited | _GIT_VARIABLES,
            timeout=_GIT_SECONDS,
        )


class WorkTree:
    """The repository around a folder, or else the folder. Paths are relative to its `top`."""

    def __init__(self, folder: Path) -> None:
        real = folder.resolve()
        top = next((each for each in (real, *real.parents) if is_repository(str(each))), real)
        self.top = prefix_of(top)
        self.way_to_folder = prefix_of(real).removeprefix(self.top)
        self._has_git = is_repository(self.top)
        self._rules: dict[str, Rules] = {}

    def matched(self, paths: Sequence[str]) -> set[str]:
        """Return the paths that an ignore pattern covers, themselves or by a folder above them."""
        # Without "./", a leading colon would be magic. With the index, the time is quadratic.
        answer = self._git("check-ignore --no-index --stdin", (f"./{path}" for path in paths))
        if answer is not None:
            return {path.removeprefix("./") for path in answer}
        found = set()
        for path in paths:  # a folder comes before what it holds
            folder, absolute = path.rpartition("/")[0], self.top + path
            if folder in found or (
                (rules := self._rules_in(folder))
                and matches(rules, absolute, os.path.isdir(absolute))  # noqa: PTH112
            ):
                found.add(path)
        return found

    def matched_but_tracked(self) -> list[str]:
        """Return the files that were added by force. Git does not ignore them."""
        return self._git("ls-files --cached --ignored --exclude-standard") or []

    def _git(self, command: str, paths: Iterable[str] = ()) -> list[str] | None:
        """Return None if git is absent, or will not work here."""
        if not self._has_git:
            return None
        with suppress(OSError, subprocess.TimeoutExpired):
            done = run_git(self.top, [*command.split(), "-z"], os.fsencode("\0".join(paths)))
            if done.returncode in (0, 1):  # 1 means that nothing matched
                return os.fsdecode(done.stdout).split("\0")[:-1]
        self._has_git = False
        return None

    def _rules_in(self, folder: str) -> Rules:
        if folder not in self._rules:
            above = (
                self._rules_in(folder.rpartition("/")[0])
                if folder
                else _read_rules(self.top, ".git/info/exclude")
            )
            self._rules[folder] = above + _read_rules(self.top + folder, ".gitignore")
        return self._rules[folder]


def _read_rules(folder: str, name: str) -> Rules:
    file = f"{folder}/{name}"
    if not (os.access(file, os.R_OK) and Path(file).is_file()):
        return []
    patterns = []
    for line in Path(file).read_text("utf-8-sig", "surrogateescape").splitlines():
        with suppress(InputError):  # git passes over a pattern that makes no sense
            rules_of(folder, [line])
            patterns.append(line)
    return rules_of(folder, patterns)
