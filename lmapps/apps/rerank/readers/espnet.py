"""An ESPnet folder: `output.J/Nbest_recog/{text,score}`, where N is the rank."""

import re
from collections.abc import Iterator
from pathlib import Path

from lmapps.apps.rerank.lists import NBest, ReadOptions
from lmapps.apps.rerank.readers.shared import Entry, side_by_side
from lmapps.support.errors import InputError
from lmapps.text.files import TextFile


def recognises(path: Path, head: str) -> bool:
    return bool(_jobs(path))


def read(file: TextFile, options: ReadOptions) -> Iterator[NBest]:
    if not (jobs := _jobs(Path(file.path))):
        raise InputError(f"{file.name}: an ESPnet folder needs output.1/1best_recog or 1best_recog")
    for job in jobs:
        first, *others = (
            side_by_side(rank / "text", rank / "score") for rank in _in_order(job, "*best_recog")
        )
        waiting = [next(stream, None) for stream in others]
        for best in first:
            rows = [best]
            for rank, row in enumerate(waiting):  # an utterance may have fewer hypotheses than N
                if row and row[0].key == best[0].key:
                    rows.append(row)
                    waiting[rank] = next(others[rank], None)
            texts, scores = [text.value for text, _ in rows], [_score(score) for _, score in rows]
            yield NBest(best[0].key, texts, scores)
        for text, _ in filter(None, waiting):
            raise text.error(f"{text.key} is not in 1best_recog, or not in the same order")


def _jobs(folder: Path) -> list[Path]:
    for jobs in (_in_order(folder, "output.*"), _in_order(folder, "logdir/output.*"), [folder]):
        if jobs := [job for job in jobs if (job / "1best_recog").is_dir()]:
            return jobs
    return []


def _in_order(folder: Path, pattern: str) -> list[Path]:
    paths = folder.glob(pattern) if folder.is_dir() else ()
    return sorted(paths, key=lambda path: int("0" + re.sub(r"\D", "", path.name)))


def _score(entry: Entry) -> float:
    tensor = re.fullmatch(r"tensor\(([^,)]*+).*\)", entry.value)
    return (entry._replace(value=tensor[1]) if tensor else entry).score()
