"""Write the files that the rows read, all from the same sentences, into the current folder."""

import gzip
import json
import random
from collections.abc import Iterable
from pathlib import Path
from string import ascii_lowercase

import numpy as np

from lmapps.apps.spelling.measure.mistyping import mistyped

LABELS = ["<pad>", " ", "'", *ascii_lowercase]
_PAGE = Path(__file__).parents[2] / "data/samples/page.hocr.gz"
_LINES_A_FILE, _LINES_A_PAGE = 50, 1000
_CONFIG = "corpus.train = 'tenth.txt'\nmodels.order = [1, 2, 3]"


def write_inputs(sentences: list[str], prose: str) -> None:
    """`prose` is real, for the tokenizers: the sentences have no punctuation."""
    lines = [sentence.strip().capitalize() + "." for sentence in sentences]
    typed = list(mistyped(lines, 0.02, 0))
    tenth = max(len(lines) // 10, 20)
    for name, contents in {
        "text.txt": lines,
        "prose.txt": [prose[: sum(map(len, lines))]],
        "typed.txt": typed,
        "typed.md": (f"- {line}" for line in typed),
        "tenth.txt": typed[:tenth],
        "tenth.toml": [_CONFIG],
        "project/pyproject.toml": [],
    }.items():
        _write(name, contents)
    for first in range(0, len(typed), _LINES_A_FILE):
        own = typed[first : first + _LINES_A_FILE]
        _write(f"project/docs/{first}.md", (f"{line}\n" for line in own))
        _write(f"project/source/{first}.py", (f"# {line}\nx = 1" for line in own))
        if first < tenth:
            _write(f"scans/{first}.txt", own)
    for first in range(0, len(lines), _LINES_A_PAGE):
        _write(f"pages/{first}.hocr", [gzip.decompress(_PAGE.read_bytes()).decode()])
    _write_records(lines, typed, tenth)
    _write_speech(lines[: max(len(lines) // 100, 8)])


def _write_records(lines: list[str], typed: list[str], tenth: int) -> None:
    rng, rivals = random.Random(0), [mistyped(lines, 0.15, seed) for seed in range(4)]
    lists = [
        {
            "hypotheses": [{"text": text, "score": -rng.random()} for text in each],
            "reference": each[0],
        }
        for each in zip(lines, *rivals, strict=True)
    ]
    labelled = [{"text": line, "label": str(len(line) % 5)} for line in lines]
    for name, records in {
        "pairs": ({"source": a, "target": b} for a, b in zip(typed, lines, strict=True)),
        "lists": lists,
        "tenth-lists": lists[:tenth],
        "labelled": labelled,
        "few": labelled[:20],
        "tagged": ({"text": line, "labels": sorted({*line} & {*"kvw"})} for line in lines),
    }.items():
        _write(f"{name}.jsonl", map(json.dumps, records))


def _write_speech(lines: list[str]) -> None:
    """Each letter is a peak above random rivals, and then two frames of silence."""
    said = ["".join(filter(LABELS.__contains__, line.lower())) for line in lines]
    _write("said.txt", said)
    _write("vocab.json", [json.dumps(LABELS)])
    Path("logits").mkdir()
    rng = np.random.default_rng(0)
    for number, text in enumerate(said):
        best = [label for letter in text for label in (LABELS.index(letter), 0, 0)]
        logits = rng.normal(0, 1.5, (len(best), len(LABELS)))
        logits[np.arange(len(best)), best] += rng.normal(10, 2, len(best))
        np.save(f"logits/{number:05}.npy", logits.astype(np.float32))


def _write(name: str, lines: Iterable[str]) -> None:
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("\n".join(lines) + "\n", encoding="utf-8")
