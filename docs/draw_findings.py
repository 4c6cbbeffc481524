"""Draw the README's picture, of what spellfix prints on a terminal: python docs/draw_findings.py"""

import os
import pty
import re
import shutil
import tempfile
from contextlib import chdir
from html import escape
from pathlib import Path

import nltk

COMMAND = "lmapps spellfix --check --comments nltk/translate/*_score.py nltk/parse/shiftreduce.py"
COLUMNS, CELL_WIDTH, LINE_HEIGHT, MARGIN = 92, 8.4, 19, 16
COLOURS = {"31": "#ff7b72", "32": "#7ee787"}


def printed() -> list[str]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        shutil.copytree(Path(nltk.__file__).parent, "nltk")
        chunks = []

        def keep(terminal: int) -> bytes:
            chunks.append(os.read(terminal, 4096))
            return chunks[-1]

        pty.spawn(["sh", "-c", f"COLUMNS={COLUMNS} {COMMAND} 2>/dev/null"], keep)
    return b"".join(chunks).decode().splitlines()


def drawn(lines: list[str]) -> str:
    width, height = COLUMNS * CELL_WIDTH + 2 * MARGIN, len(lines) * LINE_HEIGHT + 2 * MARGIN
    rows = []
    for number, line in enumerate(lines, 1):
        text = re.sub(
            r"\x1b\[(\d+)m(.*?)\x1b\[0m",
            lambda found: f'<tspan fill="{COLOURS[found[1]]}">{found[2]}</tspan>',
            escape(line).replace(" ", "\xa0"),
        )
        rows.append(f'<text x="{MARGIN}" y="{MARGIN + number * LINE_HEIGHT - 5}">{text}</text>\n')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {height}"'
        f' width="{width:.0f}" font-family="monospace" font-size="14" fill="#e6edf3">\n'
        f'<rect width="100%" height="100%" rx="8" fill="#161b22"/>\n{"".join(rows)}</svg>\n'
    )


if __name__ == "__main__":
    picture = drawn([f"$ {COMMAND}", *printed()])
    Path(__file__).with_name("findings.svg").write_text(picture, encoding="utf-8")
