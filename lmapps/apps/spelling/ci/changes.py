"""Find the lines that changed since a git commit.

Git is asked only for what it has stored. So no diff setting, attribute or filter has a say, and
lines are numbered as findings are, whatever the encoding and the line ends.
"""

import hashlib
import os
import re
import subprocess
import tempfile
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from lmapps import console
from lmapps.apps.spelling.files.finding import LINE_END
from lmapps.apps.spelling.files.ignoring import WorkTree, is_repository, run_git
from lmapps.support.errors import InputError
from lmapps.text.files import TextFile

_SHA1_DIGITS = 40
_LARGEST_HASHED = 1 << 26  # a larger file is compared by its lines
_MOST_RENAMES = 5000


class Changes:
    """The work since `reference`, committed or not, in the repositories that hold `paths`."""

    def __init__(self, reference: str, paths: Iterable[str]) -> None:
        self._bases: dict[str, _Base] = {}
        for path in paths:
            top = top_around(path)
            if top is None:
                raise InputError(f"{path}: not in a git repository, which --changed-since needs")
            if top not in self._bases:
                self._bases[top] = _Base(top, _fork_point(top, reference))

    def is_untouched(self, path: str) -> bool:
        base, blob = self._earlier(path)
        return blob is not None and blob in base.names_of(path)

    def lines(self, path: str, text: str) -> set[int]:
        """Return the numbers of the new and changed lines of `text`, which `path` now holds."""
        base, blob = self._earlier(path)
        return changed_lines(base.text_of(blob, path) if blob else "", text)

    def _earlier(self, path: str) -> tuple[_Base, str | None]:
        real = Path(os.path.realpath(path)).as_posix()
        tops = [top for top in self._bases if real.startswith(top)]
        return self._bases[max(tops or self._bases, key=len)].earlier(real)


def top_around(path: str) -> str | None:
    """Return the top folder of the repository that holds `path`, ending in a slash."""
    top = WorkTree(Path(path)).top
    return top if is_repository(top) else None


def changed_lines(old_text: str, new_text: str) -> set[int]:
    old, new = LINE_END.split(old_text), LINE_END.split(new_text)
    # Lines on one side only cannot match, and without them the search has few gaps to explore.
    ids = {line: number for number, line in enumerate(set(old) & set(new))}
    numbers = [number for number, line in enumerate(new, 1) if line in ids]
    before, after = ([ids[line] for line in side if line in ids] for side in (old, new))
    anchors, changed = _anchors(before, after), set(range(1, len(new) + 1))
    changed.difference_update(numbers[at] for _, at in anchors)
    for (low, start), (high, end) in pairwise([(-1, -1), *anchors, (len(before), len(after))]):
        if high - low > 1 and end - start > 1:
            gaps = before[low + 1 : high], after[start + 1 : end]
            for block in Levenshtein.editops(*gaps, score_hint=1).as_matching_blocks():
                first = start + 1 + block.b
                changed.difference_update(numbers[first : first + block.size])
    return changed


def _anchors(old: list[int], new: list[int]) -> list[tuple[int, int]]:
    """Pair the places of as many lines as stand once on each side, and in the same order."""
    counts, places = Counter(old + new), {line: at for at, line in enumerate(old)}
    pairs = [(places[line], at) for at, line in enumerate(new) if counts[line] == 2]
    # For each length, the earliest old place at which a rising run of that length can end.
    ends, lengths = list[int](), []
    for place, _ in pairs:
        lengths.append(length := bisect_left(ends, place))
        ends[length : length + 1] = [place]
    run: list[tuple[int, int]] = []
    for pair, length in zip(pairs[::-1], lengths[::-1], strict=True):
        if length == len(ends) - len(run) - 1:
            run.append(pair)
    return run[::-1]


class _Base:
    """The files of one commit."""

    def __init__(self, top: str, commit: str) -> None:
        self._top = top
        self._hash = hashlib.sha1 if len(commit) == _SHA1_DIGITS else hashlib.sha256
        self._blobs: dict[str, str] = {}
        self._submodules: dict[str, str | _Base] = {}
        for entry in self._fields("ls-tree", "-r", "-z", commit):
            description, _, way = entry.partition("\t")
            _, kind, name = description.split()
            if kind == "blob":
                self._blobs[top + way] = name
            else:
                self._submodules[f"{top}{way}/"] = name
        self._gone = {name for path, name in self._blobs.items() if not os.path.lexists(path)}
        options = "--cached", "-M", f"-l{_MOST_RENAMES}", "--diff-filter=R", "--name-status", "-z"
        renames = self._fields("diff-index", *options, commit, "--")
        for old, new in zip(renames[1::3], renames[2::3], strict=True):
            if top + old in self._blobs:
                self._blobs[top + new] = self._blobs[top + old]

    def earlier(self, path: str) -> tuple[_Base, str | None]:
        """Return the name of what the file held, if it is not new, and who stores that."""
        if path in self._blobs:
            return self, self._blobs[path]
        for top, inner in self._submodules.items():
            if path.startswith(top):
                base = self._submodules[top] = (
                    _Base(top, inner) if isinstance(inner, str) else inner
                )
                return base.earlier(path)
        moved = self._gone.intersection(self.names_of(path))  # and git has not been told
        return self, min(moved, default=None)

    def names_of(self, path: str) -> Iterator[str]:
        """Yield what git would call the file's contents, with and without its line ends changed."""
        with suppress(OSError):  # it is reported when the file is read
            file = Path(path)
            if file.is_file() and file.stat().st_size <= _LARGEST_HASHED:
                data = file.read_bytes()
                for each in {data, data.replace(b"\r\n", b"\n")}:
                    yield self._hash(b"blob %d\0%b" % (len(each), each)).hexdigest()

    def text_of(self, blob: str, path: str) -> str:
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, Path(path).name)
            copy.write_bytes(self._output("cat-file", "blob", blob))
            with suppress(InputError):
                return "".join(TextFile(copy).blocks())
        return ""  # it was not text then

    def _fields(self, *arguments: str) -> list[str]:
        return os.fsdecode(self._output(*arguments)).split("\0")[:-1]

    def _output(self, *arguments: str) -> bytes:
        done = _git(self._top, *arguments)
        if done.returncode:
            cause = os.fsdecode(done.stderr).strip().rpartition("\n")[2]
            raise InputError(
                f"{self._top}: git cannot read the earlier files ({cause}); "
                "fetch them, without --depth or --filter"
            )
        return done.stdout


def _fork_point(top: str, reference: str) -> str:
    """What another branch did after this one left it is not this one's work."""
    is_shallow = _git(top, "rev-parse", "--is-shallow-repository").stdout.strip() == b"true"
    verify = "rev-parse", "--verify", "--quiet", "--end-of-options"
    commit = _commit(top, *verify, f"{reference}^{{commit}}")
    if commit is None and reference == "HEAD":  # a hook at the first commit: all is new
        commit = _commit(top, "hash-object", "-t", "tree", os.devnull)
    deepen = "this clone is shallow, so run git fetch --unshallow, or set fetch-depth: 0"
    if commit is None:
        remedy = deepen if is_shallow else "name a branch, tag or commit that has been fetched"
        raise InputError(f"--changed-since: git knows no commit {reference!r} in {top}; {remedy}")
    fork = _commit(top, "merge-base", commit, "HEAD")
    if fork is None and is_shallow:
        console.tell(f"comparing with {reference} itself, not with where it branched off; {deepen}")
    return fork or commit


def _commit(top: str, *arguments: str) -> str | None:
    name = os.fsdecode(_git(top, *arguments).stdout).strip()
    return name if re.fullmatch("[0-9a-f]+", name) else None


def _git(top: str, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    try:
        return run_git(top, arguments)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"--changed-since cannot run git: {console.describe(error)}") from error
