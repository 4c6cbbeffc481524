"""Build everything in lmapps/english: python -m data SPELLING_DATA [STEP...]

A step is skipped when its outputs exist and what it reads is as it was when it last finished.
"""

import hashlib
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import click

from data.packages import WORK
from lmapps.english import FOLDER

ROOT = Path(__file__).parents[1]


class Step(NamedTuple):
    """A module of this folder, and patterns for the files that it reads and writes."""

    module: str
    reads: str
    makes: str


_CORRECTOR = (
    "correct/*.py correct/propose/*.py correct/judge/*.py"
    " english/model.packed english/words.lexicon english/letters.lm english/cloze.weights"
    " english/known.misspellings data/boosting.py"
)
STEPS = {
    "licences": Step("build_licences", "data/versions.json", "english/licences/*"),
    "texts": Step(
        "build_texts",
        "data/corpora.py data/versions.json",
        "work/general.txt work/novels.txt work/docs.txt work/technical.txt work/heldout.json"
        " work/manual_words.json",
    ),
    "model": Step(
        "build_model",
        "work/*.txt work/*.json data/word_lists.py data/sphinx.py",
        "english/model.packed",
    ),
    "lexicon": Step(
        "build_lexicon",
        "english/model.packed work/manual_words.json data/word_lists.py data/respelling.py"
        " data/confusions.txt correct/propose/search.py correct/propose/neighbours.py",
        "english/words.lexicon english/letters.lm english/typing.* english/known.misspellings",
    ),
    "locales": Step("build_locales", "data/versions.json", "english/locales/*"),
    "cloze": Step("build_cloze", "work/*.txt", "english/cloze.weights"),
    "vectors": Step("build_vectors", "work/*.txt english/model.packed", "english/word.vectors"),
    "judge": Step(
        "build_judge",
        f"{_CORRECTOR} english/typing.* work/heldout.json labelled/*.jsonl data/examples.py"
        " data/errors.py data/projects.py data/*.tsv typed/*.py",
        "english/english.judge english/general.judge",
    ),
    "opinion": Step(
        "build_opinion",
        f"{_CORRECTOR} english/english.judge labelled/*.jsonl data/examples.py data/errors.py"
        " data/projects.py data/*.tsv correct/opinion/*.py",
        "english/opinion.json",
    ),
    "scans": Step("scans", "work/heldout.json", "work/scans/*.hocr"),
    "ocr": Step(
        "build_ocr",
        f"{_CORRECTOR} work/scans/*.txt data/misreading.py data/columns.py correct/scans/*.py",
        "english/ocr.* english/collection.judge",
    ),
    "book-scans": Step("book_scans", "work/heldout.json data/scans.py", "work/book-scans/*.hocr"),
    "choices": Step(
        "build_choices",
        f"{_CORRECTOR} english/ocr.* english/collection.judge work/book-scans/*.hocr"
        " correct/scans/*.py",
        "english/marks.judge english/choices.judge",
    ),
    "example": Step(
        "build_example",
        "data/bundled/*.py data/versions.json data/projects.py work/*.txt work/heldout.json"
        " labelled/*.jsonl",
        "example/*.gz data/bundled/*.npy",
    ),
}


class Recipe:
    def __init__(self, labelled: Path) -> None:
        self.folders = {
            "data": ROOT / "data",
            "english": FOLDER,
            "correct": ROOT / "lmapps/correct",
            "typed": ROOT / "lmapps/apps/spelling/typed",
            "example": ROOT / "lmapps/evaluation/example",
            "work": WORK,
            "labelled": labelled,
        }

    def files(self, pattern: str) -> list[Path]:
        folder, _, rest = pattern.partition("/")
        return sorted(self.folders[folder].glob(rest))

    def digest(self, step: Step) -> str:
        """Sum up the step's code, inputs and outputs."""
        total = hashlib.sha256()
        for pattern in f"data/{step.module}.py {step.reads} {step.makes}".split():
            for path in self.files(pattern):
                total.update(path.name.encode() + hashlib.sha256(path.read_bytes()).digest())
        return total.hexdigest()

    def make(self, name: str, step: Step) -> None:
        stamp = WORK / "finished" / name
        if stamp.exists() and stamp.read_text() == self.digest(step):
            print(f"{name}: up to date", flush=True)
            return
        print(f"{name}: running", flush=True)
        started, arguments = time.time(), [self.folders["labelled"]] * ("labelled/" in step.reads)
        # A process each, since the package keeps the built-in files that it has opened.
        command = sys.executable, "-m", f"data.{step.module}", *arguments
        if subprocess.run(command, cwd=ROOT).returncode:
            sys.exit(f"{name}: failed; the steps before it are kept")
        stamp.parent.mkdir(parents=True, exist_ok=True)
        stamp.write_text(self.digest(step))
        print(f"{name}: done in {time.time() - started:.0f} s", flush=True)


@click.command(help=__doc__)
@click.argument("spelling_data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("steps", nargs=-1, type=click.Choice(list(STEPS)))
def main(spelling_data: Path, steps: tuple[str, ...]) -> None:
    recipe = Recipe(spelling_data.resolve())
    for name, step in STEPS.items():
        if name in steps or not steps:
            recipe.make(name, step)


if __name__ == "__main__":
    main()
