"""Ask about each correction."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from lmapps import console
from lmapps.apps.spelling.corrector import personal_words
from lmapps.apps.spelling.files.correctors import add_word
from lmapps.apps.spelling.files.report import painted
from lmapps.correct.correction import Alternative, Correction, Review
from lmapps.text.files import TextFile

_CONTEXT = 50
_PROMPT = "[y]es, [n]o, a number, [e]dit, [a]dd to my words, [q]uit: "


class Dialogue:
    def __init__(self, words_file_of: Callable[[str], Path]) -> None:
        self._words_file_of = words_file_of
        self._added: dict[Path, set[str]] = defaultdict(set)
        self.has_quit = False

    def accepted(self, file: TextFile, reviews: Iterable[Review]) -> list[Correction]:
        """Return the corrections that the user wants. Quitting keeps those chosen so far."""
        chosen: list[Correction] = []
        words_file = self._words_file_of(file.path)
        for review in reviews:
            for found in review.findings:
                if self.has_quit:
                    return chosen
                if not personal_words([found.original]) <= self._added[words_file]:
                    _show_in_context(file, review, found)
                    if replacement := self._ask(found, words_file):
                        chosen.append(replace(found, replacement=replacement))
        return chosen

    def _ask(self, found: Correction, words_file: Path) -> str | None:
        readings = [Alternative(found.replacement, found.confidence), *found.alternatives]
        options = {
            str(n): each for n, each in enumerate(readings, 1) if each.replacement != found.original
        }
        for number, (text, confidence) in options.items():
            sys.stdout.write(f"  {number}) {painted(text, 'green')} ({confidence:.2f})\n")
        while True:
            answer = self._read(_PROMPT).lower()
            answer = "1" if answer in ("y", "yes", "accept") else answer
            if answer in options:
                return options[answer].replacement
            if answer in ("e", "edit"):
                return self._read("Replace with: ")
            if answer in ("a", "add"):
                self._add(found.original, words_file)
            self.has_quit |= answer in ("q", "quit")
            if self.has_quit or answer in ("a", "add", "n", "no", "s", "skip"):
                return None

    def _read(self, prompt: str) -> str:
        print(prompt, end="", flush=True)
        line = sys.stdin.readline()
        self.has_quit |= not line
        return line.strip()

    def _add(self, word: str, words_file: Path) -> None:
        self._added[words_file] |= personal_words([word])
        add_word(words_file, word)
        console.tell(f"added {word} to {words_file}")


def _show_in_context(file: TextFile, review: Review, found: Correction) -> None:
    start, end = found.start - review.start, found.end - review.start
    sides = review.text[max(start - _CONTEXT, 0) : start], review.text[end : end + _CONTEXT]
    before, after = (console.visible(re.sub(r"\s+", " ", side)) for side in sides)
    console.show(f"\n{file.path}:{found.line}:{found.column}")
    sys.stdout.write(f"  {before}{painted(f'[{found.original}]', 'red')}{after}\n")
