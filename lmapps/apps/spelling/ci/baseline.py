"""A file that lists the findings that a project has for now."""

import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from lmapps import console
from lmapps.apps.spelling.ci.context import Context, context_of
from lmapps.apps.spelling.files.finding import Finding
from lmapps.support import inputs
from lmapps.support.errors import InputError
from lmapps.support.output import text_output
from lmapps.text.files import TextFile, plain_words, whole, why_unreadable

MAX_LENGTH = 100_000_000
_Key = Callable[[Context], Hashable]
# What an entry and a finding of the same words must share, from the surest match to the loosest.
_SHARED: list[_Key] = [
    lambda each: (each.before, each.after),
    lambda each: (each.before[-1:], each.after[:1]),
    lambda each: each.before[-2:],
    lambda each: each.after[:2],
    lambda each: each.before[-1:],
    lambda each: each.after[:1],
]
_MATCHES: list[tuple[_Key, _Key]] = [
    *((key, key) for key in _SHARED),
    (lambda entry: entry.is_alone, lambda finding: True),
    (lambda entry: True, lambda finding: finding.is_alone),
]


class _Entry(msgspec.Struct):
    path: Annotated[str, msgspec.Meta(max_length=4096)]  # resolving one takes quadratic time
    original: str
    before: str
    after: str


class _Saved(msgspec.Struct):
    lmapps_baseline: Literal[1]
    findings: list[_Entry]


class Baseline:
    def __init__(self, path: str, may_be_new: bool = False) -> None:
        self.path = path
        self._folder = Path(os.path.realpath(Path(path).parent))
        self._listed: dict[str, list[Context]] = defaultdict(list)
        exists = Path(path).exists()
        if not (exists or may_be_new):
            raise InputError(f"{path}: no such baseline; --update-baseline makes one")
        if not exists:
            console.check_output(path)
        else:
            for each in _read(path):
                sides = tuple(each.before.split()), tuple(each.after.split())
                self._listed[each.path].append(Context(each.original, *sides))

    def lists(self, path: str) -> bool:
        return self._name_of(path) in self._listed

    def unlisted(self, path: str, findings: Sequence[Finding]) -> list[Finding]:
        """An entry excuses one finding: the likest, or the first among equals."""
        entries = self._listed.get(self._name_of(path), [])
        left = [(context_of(each), each) for each in findings]
        for entry_key, finding_key in _MATCHES:
            waiting = defaultdict(list)
            for entry in entries:
                waiting[entry.original, entry_key(entry)].append(entry)
            unmatched = []
            for context, finding in left:
                if alike := waiting.get((context.original, finding_key(context))):
                    alike.pop()
                else:
                    unmatched.append((context, finding))
            entries, left = [entry for alike in waiting.values() for entry in alike], unmatched
        return [finding for _, finding in left]

    def record(self, path: str, findings: Iterable[Finding]) -> None:
        self._listed[self._name_of(path)] = [context_of(each) for each in findings]

    def forget_deleted(self, folders: Iterable[str]) -> None:
        searched = [os.path.realpath(each) for each in folders]
        for name in list(self._listed):
            file = Path(os.path.realpath(self._folder / name))
            if any(map(file.is_relative_to, searched)) and not os.path.lexists(file):
                del self._listed[name]

    def save(self) -> int:
        """Write one sorted line an entry, so that branches merge. Return how many there are."""
        entries = sorted(
            (name, each.original, " ".join(each.before), " ".join(each.after))
            for name, listed in self._listed.items()
            for each in listed
        )
        lines = (console.json_line(msgspec.to_builtins(_Entry(*each))) for each in entries)
        body = ",".join(f"\n  {line}" for line in lines)
        inputs.release(self.path)
        with text_output(self.path) as output:
            output.write(f'{{"lmapps_baseline": 1, "findings": [{body}\n]}}\n'.encode())
        return len(entries)

    def _name_of(self, path: str) -> str:
        name = Path(os.path.relpath(os.path.realpath(path), self._folder)).as_posix()
        return name.encode(errors="backslashreplace").decode()


def _read(path: str) -> list[_Entry]:
    file = TextFile(path, is_auxiliary=True)
    with file.blamed():
        text = whole(file.blocks(), "baseline", MAX_LENGTH)
    try:
        return msgspec.json.decode(text, type=_Saved).findings
    except (msgspec.DecodeError, RecursionError) as error:
        problem = why_unreadable(error)
        if isinstance(error, msgspec.ValidationError):
            problem = plain_words(error)
        problem = "it has a merge conflict" if "\n<<<<<<< " in text else problem
        raise InputError(
            f"{path}: damaged, or not a baseline ({problem}); "
            "restore it, or make a new one with --update-baseline after deleting it"
        ) from error
