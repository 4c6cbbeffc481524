"""How much of a project's prose spellfix reads, against an independent renderer.

    python -m benchmarks.markup.coverage TREES

TREES is a folder with one project in each subfolder. Each file is rendered alone to HTML, by
asciidoctor or pandoc. Its prose is the text and the `alt` attributes, without code and maths, and
without what the renderer adds to the source. That is compared with the prose view, file by file,
as multisets. The view comes before the rules that protect addresses and identifiers. Files that
the renderer rejects are counted and left out.

A word is a run of two or more letters. The renderers know nothing of Sphinx, MkDocs, Hugo or an
author's macros, so they show some names and code as words, and drop some prose. Running text is
therefore measured too, as the pairs of plain words that stand side by side in the rendered page.
"""

import argparse
import hashlib
import re
import subprocess
import tempfile
import time
from collections import Counter
from html.parser import HTMLParser
from itertools import pairwise
from pathlib import Path

from benchmarks.support.timing import heading, row
from lmapps.apps.spelling.prose.markup import prose_view
from lmapps.correct.view import FILLER

PANDOC = (
    "pandoc",
    "--sandbox",
    "--mathjax",
    "--no-highlight",
    "--to=html",
    "--wrap=none",
    "--from",
)
MARKDOWN = (*PANDOC, "gfm+footnotes+yaml_metadata_block+tex_math_dollars")
ASCIIDOCTOR = ("asciidoctor", "--embedded", "--safe-mode=secure", "-a", "showtitle", "-o", "-", "-")
FORMATS = {
    ".md": ("markdown", MARKDOWN),
    ".mdx": ("mdx", MARKDOWN),
    ".rst": ("rst", (*PANDOC, "rst")),
    ".tex": ("latex", (*PANDOC, "latex")),
    ".adoc": ("asciidoc", ASCIIDOCTOR),
    ".asc": ("asciidoc", ASCIIDOCTOR),
}
RENDERING_SECONDS = 60
WORD = re.compile(r"[^\W\d_]{2,}")
PLAIN_PAIR = re.compile(r"(?<![^\s(“‘])([A-Za-z][a-z]+),?\s+(?=([a-z]{2,})[.,;:!?)”’]*(?!\S))")


class RenderedProse(HTMLParser):
    CODE = frozenset({"code", "pre", "kbd", "script", "style"})

    def __init__(self, page: str) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.hidden: list[str] = []
        self.feed(page)
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        is_maths = "math" in (attributes.get("class") or "").split()
        is_repeat = attributes.get("aria-hidden") == "true"  # pandoc's caption made from `alt`
        if self.hidden:
            self.hidden += [tag] * (tag == self.hidden[0])
        elif tag in self.CODE or is_maths or is_repeat:
            self.hidden = [tag]
        else:
            self.parts.append(attributes.get("alt") or "")

    def handle_endtag(self, tag: str) -> None:
        if self.hidden[-1:] == [tag]:
            self.hidden.pop()

    def handle_data(self, data: str) -> None:
        if not self.hidden:
            self.parts.append(data)


def rendered(text: str, command: tuple[str, ...], cache: Path) -> str | None:
    saved = cache / hashlib.sha256(repr((command, text)).encode()).hexdigest()
    if not saved.exists():
        try:
            options = {"capture_output": True, "check": True, "timeout": RENDERING_SECONDS}
            saved.write_bytes(subprocess.run(command, input=text.encode(), **options).stdout)
        except subprocess.SubprocessError:
            return None
    return saved.read_text("utf-8")


def words(text: str) -> Counter[str]:
    return Counter(WORD.findall(text))


def pairs(text: str) -> Counter[tuple[str, str]]:
    return Counter(pairwise(WORD.findall(text)))


def measure(tree: Path, cache: Path, listed: int) -> None:
    files = sorted(path for path in tree.rglob("*") if path.suffix in FORMATS)
    prose, missed, extra, prose_pairs, missed_pairs = (Counter() for _ in range(5))
    rejected = source_words = 0
    seconds = 0.0
    for path in files:
        markup, command = FORMATS[path.suffix]
        text = path.read_text("utf-8")
        prose_view("", markup)  # so that importing the reader is not timed
        start = time.process_time()
        view = prose_view(text, markup)
        seconds += time.process_time() - start
        source_words += len(text.split())
        if (page := rendered(text, command, cache)) is None:
            rejected += 1
            continue
        page, view = " | ".join(RenderedProse(page).parts), view.replace(FILLER, " ")
        shown, read = words(page) & words(text), words(view)
        prose += shown
        missed += shown - read
        extra += read - shown
        shown_pairs = Counter(PLAIN_PAIR.findall(page)) & pairs(text)
        prose_pairs += shown_pairs
        missed_pairs += shown_pairs - pairs(view)
    if not prose_pairs:
        return
    found = prose.total() - missed.total()
    row(
        tree.name,
        ", ".join(sorted({FORMATS[path.suffix][0] for path in files})),
        len(files),
        rejected,
        f"{prose.total():,}",
        f"{found / prose.total():.1%}",
        f"{1 - missed_pairs.total() / prose_pairs.total():.1%}",
        f"{extra.total() / max(found + extra.total(), 1):.1%}",
        f"{round(source_words / seconds, -4):,.0f}",
    )
    if listed:
        for name, counts in {"missed": missed, "pairs": missed_pairs, "extra": extra}.items():
            print(f"{name}: {counts.most_common(listed)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("trees", type=Path)
    parser.add_argument("--cache", type=Path, help="a folder that keeps the rendered files")
    parser.add_argument("--list", type=int, default=0, metavar="N", help="show N words that differ")
    options = parser.parse_args()
    heading(
        *("Tree", "Format", "Files", "Not rendered", "Words", "Words read"),
        *("Running text read", "Read but not rendered", "Words a second"),
    )
    with tempfile.TemporaryDirectory() as scratch:
        cache = options.cache or Path(scratch)
        cache.mkdir(parents=True, exist_ok=True)
        for tree in sorted(filter(Path.is_dir, options.trees.iterdir())):
            measure(tree, cache, options.list)


if __name__ == "__main__":
    main()
