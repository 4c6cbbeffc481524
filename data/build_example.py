"""Make the data of `lmapps evaluate`'s bundled example, from text that is new to lmapps."""

import json
import random
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain, compress, cycle
from pathlib import Path
from typing import Any

import numpy as np

from data import projects
from data.build_texts import PARTS as TEXTS
from data.bundled import runs, speech
from data.bundled.books import books
from data.examples import labelled_sets
from data.packages import WORK
from lmapps.evaluation.config import EXAMPLE
from lmapps.evaluation.overlap import found_in
from lmapps.metrics.word_errors import spoken_words
from lmapps.support.output import text_output

# Each book is cut into consecutive stretches, which end at these shares of its paragraphs.
PARTS = {"train": 0.78, "classes": 0.88, "dev": 0.93, "test": 1.0}
PHRASES, PHRASE_LENGTHS = {"dev": 250, "test": 600}, range(5, 11)
_PAUSE = re.compile(r'[,;:!?"()]|--|(?<!Mr)(?<!Mrs)\.')
Record = dict[str, Any]


def learned_texts(labelled: Path) -> Iterator[str]:
    """Yield all the running text that anything built in was trained, fitted or tuned on."""
    for part in TEXTS:
        yield (WORK / f"{part}.txt").read_text(encoding="utf-8")
    yield from map(" ".join, json.loads((WORK / "heldout.json").read_text()).values())
    for records in labelled_sets(labelled).values():
        yield " ".join(record.source for record in records)
        yield " ".join(record.target for record in records)
    for package in projects.PACKAGES:
        yield " ".join(prose.piece.view for prose in projects.read_project(package))


def write(name: str, lines: Iterable[str]) -> None:
    with text_output(EXAMPLE.with_name(name)) as file:
        file.write("".join(line + "\n" for line in lines).encode())


def write_records(name: str, records: Iterable[Record], key: str, learned: list[str]) -> None:
    """Leave out of a test set the short texts, stock phrases, that are whole in `learned`."""
    records = list(records)
    if ".test." in name:
        records = list(compress(records, ~found_in([each[key] for each in records], learned)))
    write(name, map(json.dumps, records))


def sentences_by_book(part: dict[str, list[str]], most: int) -> Iterator[Record]:
    for title, texts in part.items():
        sentences = [each for text in texts for each in re.split(r"(?<=[a-z]{3}[.!?]) ", text)]
        for text in [each for each in sentences if len(each.split()) > 3][:most]:
            yield {"text": text, "label": title}


def heard(texts: Iterable[str], count: int, recogniser: speech.Recogniser) -> Iterator[Record]:
    """Yield lists for short phrases whose words the recogniser knows, so that it can be right."""
    clauses = spoken_words([clause for text in texts for clause in _PAUSE.split(text)])
    phrases = {
        " ".join(words)
        for words in clauses
        if len(words) in PHRASE_LENGTHS and recogniser.words.issuperset(words)
    }
    chosen = random.Random(0).sample(sorted(phrases), min(count, len(phrases)))
    for phrase, voice in zip(chosen, cycle(speech.VOICES)):
        yield {"hypotheses": recogniser.hypotheses(phrase, voice), "reference": phrase}


def main(labelled: Path) -> None:
    known = list(learned_texts(labelled))
    learned = np.sort(np.concatenate(list(map(runs.runs_of, known))))
    print(f"{len(learned):,} runs of training text")
    parts: dict[str, dict[str, list[str]]] = {name: {} for name in PARTS}
    for title, paragraphs in books().items():
        texts, start = runs.unlearned(title, paragraphs, learned), 0
        for name, share in PARTS.items():
            parts[name][title] = texts[start : (start := round(share * len(texts)))]
    np.save(runs.SAMPLE, runs.sampled(learned))
    for name in ("train", "dev", "test"):
        write(f"{name}.txt.gz", (text + "\n" for text in chain(*parts[name].values())))
    for name, part, most in (("train", "classes", 300), ("test", "test", 200)):
        write_records(f"books.{name}.jsonl.gz", sentences_by_book(parts[part], most), "text", known)
    with tempfile.TemporaryDirectory() as scratch:
        recogniser = speech.Recogniser(Path(scratch))
        for name, count in PHRASES.items():
            lists = heard(chain(*parts[name].values()), count, recogniser)
            write_records(f"speech.{name}.jsonl.gz", lists, "reference", known)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
