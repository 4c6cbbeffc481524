"""Keep each file's wording between runs, where only the user can read it."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path
from xxhash import xxh3_64_hexdigest

from lmapps import correct
from lmapps.apps import spelling
from lmapps.apps.spelling.files.project import Member
from lmapps.correct.judge.usage import Wording
from lmapps.support import inputs
from lmapps.support.archive import Archive, checking
from lmapps.support.arrays import checked, offsets
from lmapps.support.errors import InputError
from lmapps.support.progress import track
from lmapps.text.vocabulary import SPECIAL_WORDS, Vocabulary

KIND = "project's wording"
MOST_PROJECTS = 40

Reader = Callable[[Vocabulary, str, Member], Wording]
_Kept = dict[str, tuple[Member, Wording]]


def wordings(
    name: str, members: Mapping[str, Member], read: Reader
) -> tuple[Vocabulary, dict[str, Wording]]:
    """Return the members' wordings, reading only the files that have changed."""
    path = user_cache_path("lmapps") / "projects" / xxh3_64_hexdigest(os.fsencode(name))
    try:
        with checking(path):
            vocabulary, kept = _load(path)
    except OSError, InputError:  # absent, damaged or outdated
        vocabulary, kept = Vocabulary(), {}
    stale = [file for file, member in members.items() if kept.get(file, (None,))[0] != member]
    is_changed = bool(stale) or len(kept) != len(members)
    for file in track(stale, "learning the project's words", len(stale), unit="file"):
        kept[file] = members[file], read(vocabulary, file, members[file])
    kept = {file: kept[file] for file in members}
    if is_changed and len(kept) > 1:
        with suppress(OSError):  # with no writable cache, the files are read every time
            _save(path, vocabulary, kept)
    return vocabulary, {file: wording for file, (_, wording) in kept.items()}


def _readers() -> list[int]:
    """Another version of the readers may find other words in the same file."""
    folders = (Path(package.__file__ or "").parent for package in (spelling, correct))
    return sorted(path.stat().st_mtime_ns for each in folders for path in each.rglob("*.py"))


def _load(path: Path) -> tuple[Vocabulary, _Kept]:
    archive = Archive.open(path, KIND)
    vocabulary = Vocabulary.from_array(archive.arrays["vocabulary"])
    ids, edges = checked(archive.arrays["ids"], "i4").copy(), archive.arrays["edges"].tolist()
    if archive.settings["readers"] != _readers() or (ids.view(np.uint32) >= len(vocabulary)).any():
        raise ValueError("outdated")
    parts = (ids[start:end] for start, end in pairwise(edges))
    files = zip(
        archive.settings["members"].items(), map(Wording, parts, parts, strict=True), strict=True
    )
    return vocabulary, {file: (Member(*member), wording) for (file, member), wording in files}


def _save(path: Path, vocabulary: Vocabulary, kept: _Kept) -> None:
    parts = [part for _, wording in kept.values() for part in wording]
    ids = np.concatenate(parts)
    is_used = np.bincount(ids, minlength=len(vocabulary)) > 0  # deleted words do not linger
    is_used[: len(SPECIAL_WORDS)] = True
    arrays = {
        "vocabulary": vocabulary.subset(is_used).as_array(),
        "ids": (np.cumsum(is_used, dtype=np.int32) - 1)[ids],
        "edges": offsets(list(map(len, parts))),
    }
    members = {file: member for file, (member, _) in kept.items()}
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    inputs.release(path)
    path.touch(0o600)  # the file that replaces it takes its permissions
    Archive(KIND, {"readers": _readers(), "members": members}, arrays).save(path)
    by_age = sorted(path.parent.iterdir(), key=lambda each: each.stat().st_mtime)
    for oldest in by_age[:-MOST_PROJECTS]:
        oldest.unlink()
