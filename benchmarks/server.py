"""Time the language server as an editor meets it: python -m benchmarks.server TREES

In each project, the prose files of its commonest kind are joined into one unsaved file of 10,000
words, in which a mistyped word is typed key by key at random places.
"""

import random
import re
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
import psutil

from benchmarks.support.editor import Editor
from benchmarks.support.timing import heading, row
from lmapps.apps.spelling.files import discovery
from lmapps.apps.spelling.prose.markup import prose_view

WORDS, TYPED, PLACES, MANY_EDITS, IDLE_SECONDS = 10_000, "recieve ", 12, 10_000, 10


def long_file(project: Path) -> tuple[str, str, list[tuple[int, int]]]:
    """Return a URI, its text, and the places of words of its prose, on lines of ASCII."""
    files = [file for file in discovery.files_in(project, []) if discovery.markup_of(file, False)]
    [(suffix, _)] = Counter(file.suffix for file in files).most_common(1)
    markup, text = discovery.markup_of(Path(f"a{suffix}"), False), ""
    for file in (each for each in files if each.suffix == suffix):
        lines = file.read_text("utf-8").splitlines(keepends=True)
        text += (
            "".join(each for each in lines if not re.search(r"\{document\}|documentclass", each))
            + "\n"
        )
        if len(words := list(re.finditer(r"[A-Za-z]+", prose_view(text, markup)))) > WORDS:
            break
    text = text[: words[WORDS].start()]
    places = [
        (number, word.start())
        for number, line in enumerate(prose_view(text, markup).split("\n"))
        for word in re.finditer(r"(?<=[a-z] )[a-z]{3}", line)
        if line.isascii()
    ]
    return (project / f"unsaved{suffix}").as_uri(), text, places


def typed(editor: Editor, uri: str, line: int, column: int, pause: float) -> list[float]:
    """Type the word and take it out again. Return how long each edit's diagnostics took."""
    edits = [(key, column + at, column + at) for at, key in enumerate(TYPED)]
    times = []
    for text, start, end in [*edits, ("", column, column + len(TYPED))]:
        began = time.perf_counter()
        editor.change(uri, text, line, start, line, end)
        editor.diagnostics(uri)
        times.append(time.perf_counter() - began)
        time.sleep(pause)
    editor.passed.clear()
    return times


def main(trees: Path) -> None:
    rng, projects = random.Random(0), sorted(filter(Path.is_dir, trees.resolve().iterdir()))
    heading("Project", "Start to first diagnostics", "An edit: median", "95th percentile", "Worst")
    for project in projects:
        uri, text, places = long_file(project)
        began = time.perf_counter()
        with Editor() as editor:
            editor.start(project)
            editor.open(uri, text)
            first, times = time.perf_counter() - began, []
            for place in rng.sample(places, PLACES):
                times += typed(editor, uri, *place, pause=0.05)
                time.sleep(rng.uniform(0, 0.6))  # so that some keys fall during a whole check
        cells = (f"{1000 * each:.0f} ms" for each in np.percentile(times, (50, 95, 100)))
        row(f"{project.name} ({Path(uri).suffix})", f"{first:.1f} s", *cells)

    uri, text, places = long_file(projects[1])
    heading("Edits so far", "Memory")
    with Editor() as editor:
        editor.start(projects[1])
        editor.open(uri, text)
        server, edits = psutil.Process(editor.process.pid), 0
        for goal in (MANY_EDITS // 100, MANY_EDITS // 10, MANY_EDITS // 2, MANY_EDITS):
            while edits < goal:
                edits += len(typed(editor, uri, *rng.choice(places), pause=0))
                if rng.random() < 0.1:  # saving brings a whole check
                    editor.notify("textDocument/didSave", textDocument={"uri": uri})
            row(f"{edits:,}", f"{server.memory_info().rss / 1e6:.0f} MB")
        time.sleep(4)
        before = sum(server.cpu_times()[:2])
        time.sleep(IDLE_SECONDS)
        print(f"\nCPU in {IDLE_SECONDS} idle seconds: {sum(server.cpu_times()[:2]) - before:.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
