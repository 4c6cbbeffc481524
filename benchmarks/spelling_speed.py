"""Time spellfix beside its peers: python -m benchmarks.spelling_speed PROSE --jamspell-text TEXT

PROSE should not repeat itself. JamSpell's model is trained on TEXT, and kept beside it.
"""

import sys
import tempfile
from importlib.resources import files
from pathlib import Path

import click
from symspellpy import SymSpell, Verbosity

from benchmarks.peers.jamspell_changes import trained_on
from benchmarks.peers.spelling import CODESPELL
from benchmarks.support.timing import LMAPPS, best_seconds, heading, process, row
from lmapps import SpellCorrector
from lmapps.apps.spelling.measure.scoring import WORD

ONE_KERNEL = "import numba\n@numba.njit(cache=True)\ndef f(x): return x + 1\nf(1)\n"
PAGE = 3000


def beside_peers(prose: Path, training: Path, scratch: Path) -> None:
    text = prose.read_text(encoding="utf-8")
    paragraphs, words = text.split("\n\n"), WORD.findall(text.lower())
    jam, symspell = trained_on(training), SymSpell()
    symspell.load_dictionary(str(files("symspellpy") / "frequency_dictionary_en_82_765.txt"), 0, 1)
    SpellCorrector().correct(text[:PAGE])
    fresh = [SpellCorrector() for _ in range(3)]  # each has seen none of the text's words
    times = {
        "JamSpell": best_seconds(lambda: list(map(jam.FixFragment, paragraphs)), 1),
        "lmapps, in Python": best_seconds(lambda: fresh.pop().correct(text)),
        "lmapps, whole process": process(*LMAPPS, "spellfix", prose)[0],
        "symspellpy, no context": best_seconds(
            lambda: [symspell.lookup(w, Verbosity.TOP) for w in words]
        ),
        "codespell, whole process": process(*CODESPELL, prose, ok=(0, 65))[0],
    }
    tenth = scratch / "tenth.txt"  # its suggestions are slow
    tenth.write_text("\n\n".join(paragraphs[::10]), encoding="utf-8")
    seconds, _ = process("hunspell", "-a", "-d", "en_US", tenth, repeats=1)
    share = len(WORD.findall(tenth.read_text(encoding="utf-8"))) / len(words)
    times["hunspell, whole process on a tenth"] = seconds / share
    heading(f"{len(words):,} words", "Words a second", "Against JamSpell")
    for name, seconds in times.items():
        row(name, f"{len(words) / seconds:,.0f}", f"{times['JamSpell'] / seconds:.1f}x")


def latency(text: str, scratch: Path) -> None:
    page, script = scratch / "page.txt", scratch / "kernel.py"
    page.write_text(text[:PAGE], encoding="utf-8")
    script.write_text(ONE_KERNEL)
    heading("Work", "Time")
    row(
        "A script that calls one cached kernel",
        f"{process(sys.executable, script, repeats=6)[0]:.2f} s",
    )
    row("One page, whole process", f"{process(*LMAPPS, 'spellfix', page, repeats=5)[0]:.2f} s")
    cold = [f"{name}={scratch / name}" for name in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")]
    seconds, memory = process("env", *cold, *LMAPPS, "spellfix", page, repeats=1)
    row("The first run", f"{seconds:.1f} s, {memory:.0f} MB")
    corrector = SpellCorrector()
    sentences = [each for each in text.split("\n\n") if 15 <= each.count(" ") < 25][:1000]
    seconds = best_seconds(lambda: list(map(corrector.correct, sentences)), 1)
    row("A sentence of about 20 words, loaded", f"{1000 * seconds / len(sentences):.2f} ms")


def growth(text: str, scratch: Path, sizes: tuple[int, ...]) -> None:
    heading("One line of", "Time", "Memory")
    line = " ".join(text.split()).encode() + b" "
    for megabytes in sizes:
        path = scratch / "line.txt"
        path.write_bytes(
            (line * (megabytes * 10**6 // len(line) + 1))[: megabytes * 10**6].rpartition(b" ")[0]
        )
        seconds, memory = process(*LMAPPS, "spellfix", path, repeats=1)
        row(f"{megabytes} MB", f"{seconds:.1f} s", f"{memory:.0f} MB")


@click.command()
@click.argument("prose", type=click.Path(exists=True, path_type=Path))
@click.option("--jamspell-text", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--megabytes", multiple=True, default=(10, 100))
def main(prose: Path, jamspell_text: Path, megabytes: tuple[int, ...]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        beside_peers(prose, jamspell_text, Path(scratch))
        latency(prose.read_text(encoding="utf-8"), Path(scratch))
        growth(prose.read_text(encoding="utf-8"), Path(scratch), megabytes)


if __name__ == "__main__":
    main()
