"""Moses: `id ||| text ||| features ||| total`, perhaps with an alignment after it."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from lmapps.apps.rerank.lists import NBest, ReadOptions
from lmapps.apps.rerank.readers.shared import Entry
from lmapps.text.files import TextFile


def recognises(path: Path, head: str) -> bool:
    return bool(re.match(r"\s*[^\s|{]+\s*\|\|\|", head))


def read(file: TextFile, options: ReadOptions) -> Iterator[NBest]:
    for name, group in groupby(_hypotheses(file), lambda each: each[0]):
        _, texts, scores = zip(*group, strict=True)
        yield NBest(name, texts, scores)


def _hypotheses(file: TextFile) -> Iterator[tuple[str, str, float]]:
    for number, line in enumerate(file.lines(), 1):
        if line.strip():
            fields = [field.strip() for field in line.split("|||")]
            if len(fields) < 4:
                raise file.error(number, "expected id ||| text ||| features ||| total")
            yield fields[0], fields[1], Entry(file, number, fields[0], fields[3]).score()
