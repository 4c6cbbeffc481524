"""Score and time spellfix on whole projects: python -m benchmarks.spelling_trees TREES

TREES holds NAME/ and NAME.typos.jsonl for each project. A finding is right if a listed typo has
its file, line and both spellings. Recall is over the typos that the authors once fixed, which no
checker chose. Doubled words, a/an and typos marked neutral count neither way.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import click
import numpy as np
from platformdirs import user_cache_path

from benchmarks.peers.spelling import (
    Peer,
    best_of_each,
    jamspell_option,
    jamspell_peers,
    lines_of,
    word_list_peers,
)
from benchmarks.support.timing import LMAPPS, heading, process, row
from data.labelled import CONFIDENCES, show_calibration
from lmapps.apps.spelling.files.discovery import markup_of
from lmapps.apps.spelling.measure.scoring import Tally, is_unlabelled, words
from lmapps.apps.spelling.prose.markup import prose_view
from lmapps.apps.spelling.typed.profile import Typed
from lmapps.correct.view import FILLER
from lmapps.metrics.alignment import Edit

CHECK = (*LMAPPS, "spellfix", "--check")
JAMSPELL_PENALTIES = 40, 25  # the best of a grid
FIGURES = "Precision", "Recall", "Real-word recall"
REPEATS = 3
UNLIKELY = 0.1
second_opinion_option = click.option("--second-opinion", metavar="hf:NAME", help="As for spellfix.")


class Fix(NamedTuple):
    path: Path
    """Within the tree."""
    line: int
    wrong: tuple[str, ...]
    right: tuple[str, ...]

    @classmethod
    def of(cls, path: str | Path, line: int, wrong: str, right: str) -> Fix:
        return cls(Path(path), line, tuple(words(wrong)), tuple(words(right)))

    def is_scored(self) -> bool:
        return not is_unlabelled(Edit(0, len(self.wrong), self.right), self.wrong)


class Tree:
    """A copy of a project, away from any settings above it, with its labels."""

    def __init__(self, original: Path, scratch: Path) -> None:
        self.name, self.cache = original.name, scratch / "cache/lmapps/projects"
        self.folder = shutil.copytree(original, scratch / "trees" / self.name)
        self.files = sorted(filter(Path.is_file, self.folder.rglob("*")), key=os.path.getsize)
        self.words = sum(len(path.read_bytes().split()) for path in self.files)
        typos = map(json.loads, original.with_suffix(".typos.jsonl").read_bytes().splitlines())
        self.labels = {Fix.of(t["path"], t["line"], t["wrong"], t["right"]): t for t in typos}
        self.prose = scratch / "prose" / self.name
        for path in self.files:
            copy = self.prose / path.relative_to(self.folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(prose_of(path), "utf-8")

    def labelled(self, is_wanted: Callable[[dict], object]) -> set[Fix]:
        return {fix for fix, label in self.labels.items() if is_wanted(label)}

    def found_by_lmapps(self) -> set[Fix]:
        return set(self.confidences())

    def confidences(self, *options: str) -> dict[Fix, float]:
        command = *CHECK, ".", "--format", "json", *options
        done = subprocess.run(command, cwd=self.folder, capture_output=True)
        assert done.returncode < 2 and b"Traceback" not in done.stderr, done.stderr
        return {
            Fix.of(each["path"], each["line"], each["original"], each["replacement"]): sure
            for each in map(json.loads, done.stdout.splitlines())
            if each["kind"] in ("spelling", "word") and (sure := each["confidence"])
        }

    def found_by(self, peer: Peer) -> set[Fix]:
        """The labels do not cover code, so a finding outside the prose is never wrong."""
        root, found = self.prose if peer.name == "JamSpell" else self.folder, set()
        for each in peer.findings(root):
            fix = Fix.of(each.path.relative_to(root), each.line, each.wrong, each.suggestions[0])
            is_prose = each.is_ordinary(lines_of(self.prose / fix.path)[each.line - 1])
            if fix in self.labels or (is_prose and fix.is_scored()):
                found.add(fix)
        return found

    def seconds(self, repeats: int = REPEATS) -> float:
        """Time a check of the whole project, of which nothing is cached."""
        with chdir(self.folder):
            return seconds(
                ".", before=lambda: shutil.rmtree(self.cache, ignore_errors=True), repeats=repeats
            )

    def seconds_for_the_cache(self) -> float:
        """Return how much longer one changed file takes with its cached project than without."""
        typical = self.files[len(self.files) // 2]
        with chdir(self.folder):
            return seconds(typical, before=typical.touch) - seconds(typical, "--no-project")


def prose_of(path: Path) -> str:
    """Blank all but the prose, which keeps its lines and columns."""
    text = path.read_text("utf-8")
    view = re.sub(f"[{FILLER}\u2029\n]", " ", prose_view(text, markup_of(path, is_named=True)))
    return "".join("\n" if was == "\n" else shown for was, shown in zip(text, view, strict=True))


@contextmanager
def copies(folder: Path) -> Iterator[list[Tree]]:
    # Transformers stay in the user's cache, so that they are not downloaded again.
    models = os.environ.get("HF_HOME", str(user_cache_path("huggingface")))
    with (
        tempfile.TemporaryDirectory() as scratch,
        patch.dict(os.environ, XDG_CACHE_HOME=f"{scratch}/cache", HF_HOME=models),
    ):
        yield [Tree(path, Path(scratch)) for path in sorted(folder.iterdir()) if path.is_dir()]


def tally(trees: Sequence[Tree], found: Sequence[set[Fix]]) -> Tally:
    """Count against every label that is not arguable."""
    neutral = [tree.labelled(lambda label: label.get("neutral")) for tree in trees]
    needed = [tree.labels.keys() - each for tree, each in zip(trees, neutral, strict=True)]
    return Tally.of(needed, list(map(set.difference, found, neutral, strict=True)))


def figures(trees: Sequence[Tree], found: Sequence[set[Fix]]) -> list[str]:
    """Return precision, recall and real-word recall."""
    by_authors = [tree.labelled(lambda label: not label.get("model_labelled")) for tree in trees]
    real = [tree.labelled(lambda label: label.get("real_word")) for tree in trees]
    return [
        f"{tally(trees, found).precision().value:.1f}",
        f"{Tally.of(by_authors, found).recall().value:.1f}",
        f"{Tally.of(real, found).recall().value:.1f}" if any(real) else "",
    ]


def ranked(trees: Sequence[Tree], peers: Sequence[Peer]) -> list[Peer]:
    def f_half(peer: Peer) -> float:
        return tally(trees, [tree.found_by(peer) for tree in trees]).f_half().value

    return best_of_each(peers, f_half)


def seconds(
    *arguments: str | Path, before: Callable[[], object] = lambda: None, repeats: int = REPEATS
) -> float:
    """Return the best time of a check. `before` is called ahead of each run."""
    times = []
    for _ in range(repeats):
        before()
        times.append(process(*CHECK, *arguments, repeats=1, ok=(0, 1))[0])
    return min(times)


def beside_peers(trees: Sequence[Tree], ours: Sequence[set[Fix]], peers: Sequence[Peer]) -> None:
    heading("Checker", "Settings", *FIGURES)
    row("lmapps", "defaults", *figures(trees, ours))
    for peer in ranked(trees, peers):
        row(peer.name, peer, *figures(trees, [tree.found_by(peer) for tree in trees]))


def tree_by_tree(trees: Sequence[Tree], ours: Sequence[set[Fix]]) -> None:
    (sentence := trees[0].prose.parent / "sentence.md").write_text("We did not recieve it.\n")
    start_up = seconds(sentence, "--no-project")
    print(f"Start-up, on one sentence: {start_up:.2f} s")
    heading("Tree", *FIGURES, "Words a second after start-up", "One changed file")
    times = []
    for tree, found in zip(trees, ours, strict=True):
        times.append(tree.seconds() - start_up)
        speeds = f"{tree.words / times[-1]:,.0f}", f"{tree.seconds_for_the_cache():+.2f} s"
        row(tree.name, *figures([tree], [found]), *speeds)
    row("All", *figures(trees, ours), f"{sum(tree.words for tree in trees) / sum(times):,.0f}", "")


def with_and_without(trees: Sequence[Tree], transformer: str) -> None:
    """Show what a second opinion changes. Calibration needs the unlikely fixes too."""
    for options in ((), ("--second-opinion", transformer)):
        found = [tree.confidences("--threshold", str(UNLIKELY), *options) for tree in trees]
        made = [{fix for fix in each if each[fix] >= Typed.threshold} for each in found]
        heading("Options", *FIGURES)
        row(" ".join(options) or "defaults", *figures(trees, made))
        outcomes = [
            (confidence, fix in tree.labels)
            for tree, each in zip(trees, found, strict=True)
            for fix, confidence in each.items()
            if not tree.labels.get(fix, {}).get("neutral")
        ]
        show_calibration(*np.array(outcomes).T, edges=(UNLIKELY, 0.3, *CONFIDENCES))


@click.command()
@click.argument("folder", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--peers", is_flag=True, help="Compare accuracy with the peers instead.")
@second_opinion_option
@jamspell_option
def main(
    folder: Path, peers: bool, second_opinion: str | None, jamspell_texts: Sequence[Path]
) -> None:
    with copies(folder) as trees:
        if second_opinion:
            with_and_without(trees, second_opinion)
            return
        ours = [tree.found_by_lmapps() for tree in trees]
        if peers:
            jamspell = jamspell_peers(jamspell_texts, *JAMSPELL_PENALTIES)
            beside_peers(trees, ours, word_list_peers() + jamspell)
        else:
            tree_by_tree(trees, ours)


if __name__ == "__main__":
    main()
