"""Score and time spellfix on whole projects: python -m benchmarks.spelling_trees TREES

TREES holds NAME/ and NAME.typos.jsonl for each project. A finding is right if a listed typo has
its file, line and both spellings. Recall is over the typos that the authors once fixed, which no
checker chose. Doubled words, a/an and typos marked neutral count neither way.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path

from benchmarks.support.timing import LMAPPS, heading, process, row
from lmapps.apps.spelling.measure.scoring import words

CHECK = (*LMAPPS, "spellfix", "--check")
REPEATS = 3


def key(path: str, line: int, wrong: str, right: str) -> tuple[object, ...]:
    return Path(path), line, tuple(words(wrong)), tuple(words(right))


def tally(labels: Path) -> Counter[str]:
    """Check the current folder."""
    done = subprocess.run([*CHECK, ".", "--format", "json"], capture_output=True)
    assert done.returncode < 2 and b"Traceback" not in done.stderr, done.stderr
    found = {
        key(each["path"], each["line"], each["original"], each["replacement"])
        for each in map(json.loads, done.stdout.splitlines())
        if each["kind"] in ("spelling", "word")
    }
    typos = map(json.loads, labels.read_bytes().splitlines())
    listed = {key(each["path"], each["line"], each["wrong"], each["right"]): each for each in typos}
    counts = Counter(wrong=len(found - listed.keys()))
    for place, typo in listed.items():
        counts["right"] += place in found and not typo.get("neutral")
        if not typo.get("model_labelled"):
            for kind in ("typos", "real") if typo["real_word"] else ("typos",):
                counts.update({kind: 1, f"{kind} found": place in found})
    return counts


def seconds(*arguments: str | Path, before: Callable[[], object] = lambda: None) -> float:
    """Return the best time of a check. `before` is called ahead of each run."""
    times = []
    for _ in range(REPEATS):
        before()
        times.append(process(*CHECK, *arguments, repeats=1, ok=(0, 1))[0])
    return min(times)


def timings(cache: Path, start_up: float) -> Counter[str]:
    """Time the current folder with nothing cached, and then one changed file of it."""
    files = sorted((path for path in Path().rglob("*") if path.is_file()), key=os.path.getsize)
    typical = files[len(files) // 2]
    whole = seconds(".", before=lambda: shutil.rmtree(cache, ignore_errors=True))
    return Counter(
        words=sum(len(path.read_bytes().split()) for path in files),
        seconds=whole - start_up,
        extra=seconds(typical, before=typical.touch) - seconds(typical, "--no-project"),
    )


def show(name: str, counts: Counter[str], extra: float) -> None:
    def share(part: int, whole: int) -> str:
        return f"{100 * part / whole:.1f}" if whole else ""

    row(
        name,
        share(counts["right"], counts["right"] + counts["wrong"]),
        share(counts["typos found"], counts["typos"]),
        share(counts["real found"], counts["real"]),
        f"{counts['words'] / counts['seconds']:,.0f}",
        f"{extra:+.2f} s",
    )


def main(trees: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:  # away from any settings above the trees
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        (sentence := Path(scratch, "sentence.md")).write_text("We did not recieve the letter.\n")
        start_up = seconds(sentence)
        print(f"Start-up, on one sentence: {start_up:.2f} s")
        heading("Tree", "Precision", "Recall", "Real-word", "Words a second", "One changed file")
        total, extras = Counter[str](), []
        for tree in sorted(path for path in trees.iterdir() if path.is_dir()):
            with chdir(shutil.copytree(tree, Path(scratch, tree.name))):
                counts = tally(tree.with_suffix(".typos.jsonl"))
                counts.update(timings(Path(scratch, "cache/lmapps/projects"), start_up))
            show(tree.name, counts, counts["extra"])
            total.update(counts)
            extras.append(counts["extra"])
        show("All, and the worst", total, max(extras))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
