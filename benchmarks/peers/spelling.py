"""Run codespell, typos and JamSpell in every setting worth trying, and read what they find."""

import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.support.timing import process

CODESPELL = sys.executable, "-m", "codespell_lib"
JAMSPELL = sys.executable, "-m", "benchmarks.peers.jamspell_changes"
TYPOS = "typos", "--isolated", "--no-ignore", "--no-check-filenames", "--format", "json"
DICTIONARIES = "clear", "clear,rare", "clear,rare,code,names"

_STATUSES = 0, 2, 65  # nothing found, and how typos and codespell say that something was
_CODESPELL_LINE = re.compile(r"(.+?):(\d+): (.+?) ==> ([^|]+)(?:\|.*)?")
# Words and their punctuation between two spaces: no address, path, number or identifier.
_ORDINARY_RUN = re.compile(r"[^\w@#/.]*[^\W\d_]+(?:(?:['’,]|[-—–/…]+|\.\.+)[^\W\d_]+)*\W*")
_ENDS_A_SENTENCE = re.compile(r"(?:^|[.!?:])\W*$")


class Finding(NamedTuple):
    path: Path
    line: int
    column: int
    """From 0, in characters."""
    wrong: str
    suggestions: list[str]

    def is_ordinary(self, line: str) -> bool:
        """Whether `line` shows it as a word of prose, and not as an acronym or a piece of code."""
        before, after = line[: self.column], line[self.column :]
        run = re.search(r"\S*$", before)[0] + re.match(r"\S*", after)[0]
        is_whole = not before[-1:].isalpha() and not after[len(self.wrong) :][:1].isalpha()
        is_shown = after.startswith(self.wrong) and bool(_ORDINARY_RUN.fullmatch(run))
        return is_shown and is_whole and self.wrong[1:] == self.wrong[1:].lower()

    def is_name(self, line: str) -> bool:
        return self.wrong[0].isupper() and not _ENDS_A_SENTENCE.search(line[: self.column])


class Peer(NamedTuple):
    name: str
    setting: str
    command: tuple[str | Path, ...]
    """It is followed by a file or folder."""
    skips_names: bool = False
    skips_ambiguous: bool = False
    """Otherwise the first of several suggestions is taken."""

    def __str__(self) -> str:
        skipped = ["names skipped"] * self.skips_names + ["sure fixes only"] * self.skips_ambiguous
        return "; ".join([self.setting, *skipped])

    def seconds(self, path: Path, repeats: int) -> float:
        return process(*self.command, path, repeats=repeats, ok=_STATUSES)[0]

    def findings(self, path: Path) -> Iterator[Finding]:
        for each in _reported(self.command, path):
            is_name = each.is_name(lines_of(each.path)[each.line - 1])
            is_ambiguous = len(each.suggestions) > 1
            if not (self.skips_names and is_name) and not (self.skips_ambiguous and is_ambiguous):
                yield each


def word_list_peers() -> list[Peer]:
    return _with_filters(
        *(Peer("codespell", each, (*CODESPELL, "--builtin", each)) for each in DICTIONARIES),
        *(Peer("typos", each, (*TYPOS, "--locale", each)) for each in ("en", "en-us")),
    )


jamspell_option = click.option(
    "--jamspell-text",
    "jamspell_texts",
    multiple=True,
    type=click.Path(exists=True, resolve_path=True, path_type=Path),
    help="JamSpell is trained on this, once. Repeatable. Without it, JamSpell is left out.",
)


def jamspell_peers(texts: Sequence[Path], known: float, unknown: float) -> list[Peer]:
    """The penalties are for replacing a word that the model knows, and one that it does not."""
    penalties, setting = (str(known), str(unknown)), f"penalties {known} and {unknown}"
    return _with_filters(
        *(
            Peer("JamSpell", f"{text.name}; {setting}", (*JAMSPELL, text, *penalties))
            for text in texts
        )
    )


def best_of_each(peers: Sequence[Peer], merit: Callable[[Peer], float]) -> list[Peer]:
    """Return each program at its best settings, and the best program first."""
    best: dict[str, Peer] = {}
    for peer in sorted(peers, key=merit, reverse=True):
        best.setdefault(peer.name, peer)
    return list(best.values())


def _with_filters(*peers: Peer) -> list[Peer]:
    choices = product(peers, (False, True), (False, True))
    return [Peer(*peer[:3], *filters) for peer, *filters in choices]


@cache
def lines_of(path: Path) -> list[str]:
    return path.read_text("utf-8").split("\n")


@cache
def _reported(command: tuple[str | Path, ...], path: Path) -> list[Finding]:
    done = subprocess.run([*command, path], capture_output=True, encoding="utf-8")
    assert done.returncode in _STATUSES and "Traceback" not in done.stderr, done.stderr
    read = _from_codespell if command[: len(CODESPELL)] == CODESPELL else _from_json
    return [each for line in dict.fromkeys(done.stdout.splitlines()) for each in read(line)]


def _from_codespell(report: str) -> Iterator[Finding]:
    """It gives no column, and reports a word wherever it stands."""
    path, number, wrong, suggestions = _CODESPELL_LINE.fullmatch(report).groups()
    line = lines_of(Path(path))[int(number) - 1]
    for match in re.finditer(rf"(?<![\w'’-]){re.escape(wrong)}(?![\w'’-])", line):
        yield Finding(
            Path(path), int(number), match.start(), wrong, suggestions.strip().split(", ")
        )


def _from_json(report: str) -> Iterator[Finding]:
    each = json.loads(report)
    if each.get("corrections"):
        path, number = Path(each["path"]), each["line_num"]
        column = len(lines_of(path)[number - 1].encode()[: each["byte_offset"]].decode())
        yield Finding(path, number, column, each["typo"], each["corrections"])
