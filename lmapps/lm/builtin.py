"""The built-in English model. It ships packed, and is unpacked once into the user's cache."""

from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from lmapps.english import FOLDER
from lmapps.lm.model import NgramModel
from lmapps.lm.table import NgramTable
from lmapps.lm.trie import Trie
from lmapps.support.archive import Archive, read_header
from lmapps.support.arrays import offsets
from lmapps.support.errors import InputError
from lmapps.support.output import PathLike
from lmapps.support.progress import explain_first_run

ENGLISH = "english"
PACKED_KIND = "packed n-gram model"
_STEPS = 128  # a packed log10 probability is a whole number of 1/128ths
_ZERO_CODE = np.iinfo(np.uint16).max


class _BuiltIn(NgramModel):
    def __reduce__(self) -> tuple[Any, ...]:
        return english, ()  # every installation has it, wherever its cache may be


@cache
def english() -> NgramModel:
    packed = FOLDER / "model.packed"
    unpacked = user_cache_path("lmapps") / f"english-{read_header(packed)[0]['checksum']:016x}.lm"
    with suppress(OSError, InputError):  # absent or damaged: unpack it again
        return _BuiltIn.from_archive(Archive.open(unpacked, NgramModel.kind), unpacked)
    explain_first_run()
    model = unpack(packed)
    with suppress(OSError):  # no writable cache folder: work from memory
        unpacked.parent.mkdir(parents=True, exist_ok=True)
        model.save(unpacked)
    return model


def pack(model: NgramModel, path: PathLike) -> None:
    """Save rounded probabilities and the gaps between sibling words. Backoffs are left out."""
    archive, trie = model.archive(), model.table.trie
    gaps = np.diff(trie.words, prepend=np.int32(0))
    eldest = trie.first_child[trie.first_child < len(trie)]
    gaps[eldest] = trie.words[eldest]
    arrays = {
        "vocabulary": archive.arrays["vocabulary"],
        "bounds": trie.bounds,
        "gaps": gaps,
        "fanouts": np.diff(trie.first_child),
        "codes": np.rint(-_STEPS * model.table.log_probs).clip(0, _ZERO_CODE).astype(np.uint16),
    }
    Archive(PACKED_KIND, archive.settings, arrays).save(path, compress=True)


def unpack(path: PathLike) -> NgramModel:
    packed = Archive.open(path, PACKED_KIND)
    bounds, fanouts, codes = (packed.arrays[name] for name in ("bounds", "fanouts", "codes"))
    families = np.append(bounds[1], fanouts)
    totals = np.zeros(len(codes) + 1, np.int32)  # they wrap around, but their differences are exact
    np.cumsum(packed.arrays["gaps"], out=totals[1:])
    words = totals[1:] - np.repeat(totals[offsets(families)[:-1]], families)
    trie = Trie.of(bounds, words, fanouts)
    log_probs = np.where(codes == _ZERO_CODE, -np.inf, codes / np.float32(-_STEPS))
    table = NgramTable.normalized(trie, log_probs)
    arrays = {"vocabulary": packed.arrays["vocabulary"], **table.arrays}
    return _BuiltIn.from_archive(Archive(NgramModel.kind, packed.settings, arrays), path)
