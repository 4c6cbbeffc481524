"""The built-in English model. It ships packed, and is unpacked once into the user's cache."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path
from xxhash import xxh3_64_hexdigest

from lmapps.english import FOLDER
from lmapps.lm.store.lookup import score_ids
from lmapps.lm.store.table import MODEL_KIND, NgramTable
from lmapps.lm.store.trie import Trie
from lmapps.support.archive import Archive, read_header
from lmapps.support.arrays import offsets
from lmapps.support.errors import InputError
from lmapps.support.kernels import bind
from lmapps.support.kernels.first_run import begin_first_run
from lmapps.support.output import PathLike
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import Vocabulary

ENGLISH = "english"
PACKED_KIND = "packed n-gram model"
_STEPS = 128  # a packed log10 probability is a whole number of 1/128ths
_ZERO_CODE = np.iinfo(np.uint16).max
_UNPACKING_CODE = (
    "builtin.py",
    "store/backoff.py",
    "store/table.py",
    "store/trie.py",
    "store/lookup.py",
    "../support/arrays.py",
)
_OTHER_COPIES_KEPT = 30 * 24 * 3600  # seconds; another installation may be using one


def english_archive() -> Archive:
    """Return the built-in model as if it had been saved as any other is."""
    packed = FOLDER / "model.packed"
    # Absent, damaged, or with no home folder to look in: unpack it again.
    with suppress(OSError, InputError, RuntimeError):
        return Archive.open(_cached_copy(packed), MODEL_KIND)
    begin_first_run(rehearse_reading)
    archive = unpack(packed)
    with suppress(OSError, InputError, RuntimeError):  # unwritable or full: work from memory
        copy = _cached_copy(packed)
        copy.parent.mkdir(parents=True, exist_ok=True)
        _remove_old_copies(copy.parent)
        archive.save(copy)
    return archive


def rehearse_reading() -> None:
    """Call the kernels that turn text into ids, which every use of the model comes to next."""
    Vocabulary().encode(b"a word\n")
    Tokenizer().tokens("A word.")


def _cached_copy(packed: Path) -> Path:
    """The name changes with the packed model, and with the code that unpacks it."""
    code = b"".join(Path(__file__).parent.joinpath(name).read_bytes() for name in _UNPACKING_CODE)
    key = xxh3_64_hexdigest(repr(read_header(packed)[0]).encode() + code)
    return user_cache_path("lmapps") / f"english-{key}.lm"


def _remove_old_copies(folder: Path) -> None:
    for copy in folder.glob("english-" + "[0-9a-f]" * 16 + ".lm"):
        with suppress(OSError):
            if time.time() - copy.stat().st_mtime > _OTHER_COPIES_KEPT:
                copy.unlink()


def pack(archive: Archive, path: PathLike) -> None:
    """Save rounded probabilities and the gaps between sibling words. Backoffs are left out."""
    table = NgramTable.from_arrays(archive.arrays, archive.arrays["bounds"][1])
    trie = table.trie
    gaps = np.diff(trie.words, prepend=np.int32(0))
    eldest = trie.first_child[trie.first_child < len(trie)]
    gaps[eldest] = trie.words[eldest]
    arrays = {
        "vocabulary": archive.arrays["vocabulary"],
        "bounds": trie.bounds,
        "gaps": gaps,
        "fanouts": np.diff(trie.first_child),
        "codes": np.rint(-_STEPS * table.log_probs).clip(0, _ZERO_CODE).astype(np.uint16),
    }
    Archive(PACKED_KIND, archive.settings, arrays).save(path, compress=True)


def unpack(path: PathLike) -> Archive:
    with ThreadPoolExecutor(1) as pool:  # decompress, and meanwhile compile what normalizing needs
        opening = pool.submit(Archive.open, path, PACKED_KIND)
        bind(score_ids, examples=(np.zeros(0, np.int64), np.zeros(0, np.int32)))
    packed = opening.result()
    bounds, fanouts, codes = (packed.arrays[name] for name in ("bounds", "fanouts", "codes"))
    families = np.append(bounds[1], fanouts)
    totals = np.zeros(len(codes) + 1, np.int32)  # they wrap around, but their differences are exact
    np.cumsum(packed.arrays["gaps"], out=totals[1:])
    words = totals[1:] - np.repeat(totals[offsets(families)[:-1]], families)
    trie = Trie.of(bounds, words, fanouts)
    log_probs = np.where(codes == _ZERO_CODE, -np.inf, codes / np.float32(-_STEPS))
    table = NgramTable.normalized(trie, log_probs)
    arrays = {"vocabulary": packed.arrays["vocabulary"], **table.arrays}
    return Archive(MODEL_KIND, packed.settings, arrays)
