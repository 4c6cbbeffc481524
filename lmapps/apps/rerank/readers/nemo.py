"""NeMo: `text<TAB>score`, with no ids and the same number of lines for every utterance."""

import math
import re
from collections.abc import Iterator
from itertools import count, islice, pairwise
from pathlib import Path

from lmapps.apps.rerank.lists import NBest, ReadOptions
from lmapps.apps.rerank.readers.shared import Entry
from lmapps.support.errors import InputError
from lmapps.text.files import STANDARD_INPUT, TextFile


def recognises(path: Path, head: str) -> bool:
    return bool(re.match(r"[\r\n]*[^\t\r\n]*\t[-+\d.eE]+ *(?:[\r\n]|\Z)", head))


def read(file: TextFile, options: ReadOptions) -> Iterator[NBest]:
    size = options.beam_size or _beam_size(file)
    lines = _hypotheses(file)
    for number in count(1):
        if not (beam := list(islice(lines, size))):
            return
        numbers, texts, scores = zip(*beam, strict=True)
        if len(beam) < size:
            raise file.error(
                numbers[0], f"the last list has {len(beam)} lines, not {size}; check --beam-size"
            )
        yield NBest(str(number), texts, scores)


def _hypotheses(file: TextFile) -> Iterator[tuple[int, str, float]]:
    for number, line in enumerate(file.lines(), 1):
        if line.strip():
            text, tab, score = line.rpartition("\t")
            if not tab:
                raise file.error(number, "expected a text, a tab and a score")
            yield number, text, Entry(file, number, "", score).score()


def _beam_size(file: TextFile) -> int:
    """Count the utterances in a manifest beside the file, or go by where the scores rise."""
    path = Path(file.path)
    if file.path != STANDARD_INPUT and path.is_file():
        period = rises = 0
        lines = 1
        for lines, (before, after) in enumerate(pairwise(_hypotheses(file)), 2):
            if after[2] > before[2]:  # lists are sorted, so one begins here
                period, rises = math.gcd(period, lines - 1), rises + 1
        period = math.gcd(period, lines)
        manifests = list(path.parent.glob("*manifest*.json*"))
        if len(manifests) == 1:
            size, rest = divmod(lines, max(sum(1 for _ in TextFile(manifests[0]).records()), 1))
            if not rest and period % size == 0:
                return size
        if period > 1 and rises > 1:
            return period
    raise InputError(f"{file.name}: NeMo's format does not show where lists end; give --beam-size")
