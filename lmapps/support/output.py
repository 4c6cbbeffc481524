"""Write files whole or not at all."""

import gzip
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, cast

lazy from matplotlib.backend_bases import FigureCanvasBase
lazy from matplotlib.figure import Figure

from lmapps.support import inputs
from lmapps.support.errors import InputError

PathLike = str | os.PathLike[str]


def shared_folder(paths: Iterable[PathLike]) -> str:
    """Return the deepest folder that holds all these, below which their copies are laid out."""
    named = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100
    return os.path.commonpath([path if path.is_dir() else path.parent for path in named])


@contextmanager
def atomic_write(path: PathLike, mode_of: PathLike | None = None) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only when complete.

    An existing file keeps its permissions and owner, and a symbolic link keeps pointing at it.
    `mode_of` names a file whose permissions it takes instead, before anything is written.
    """
    if Path(path).exists() and not Path(path).is_file():  # a device or a pipe: nothing to replace
        with Path(path).open("wb") as device:
            yield device
        return
    inputs.refuse_to_replace(path)
    target = Path(path).resolve()
    draft = target.with_name(f".lmapps-{secrets.token_hex(6)}.tmp")
    try:
        with draft.open("xb") as file:
            replacing = target.exists()
            if replacing:
                _copy_ownership(target, draft)
            if mode_of is not None:
                shutil.copymode(mode_of, draft)
            yield file
            if replacing:  # the old contents must not go before the new are on disk
                file.flush()
                os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if error.filename in (None, str(draft)):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def _copy_ownership(source: Path, copy: Path) -> None:
    if hasattr(os, "chown"):
        status = source.stat()
        for owner in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(PermissionError):
                os.chown(copy, *owner)
    shutil.copymode(source, copy)


@contextmanager
def text_output(path: PathLike, mode_of: PathLike | None = None) -> Iterator[BinaryIO]:
    """Like `atomic_write`, but compress when the name ends in `.gz`."""
    with atomic_write(path, mode_of) as file:
        if os.fspath(path).lower().endswith(".gz"):
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as compressed:
                yield cast(BinaryIO, compressed)
        else:
            yield file


def plot_format(path: PathLike) -> str:
    if (kind := Path(path).suffix[1:].lower()) not in FigureCanvasBase.get_supported_filetypes():
        raise InputError(f"{path}: end the plot's name in .png, .svg or .pdf")
    return kind


@contextmanager
def plotted(path: PathLike) -> Iterator[Any]:
    """Yield matplotlib's axes, and save what is drawn on them."""
    kind, figure = plot_format(path), Figure(figsize=(6.4, 4.2), layout="constrained")
    yield figure.subplots()
    with atomic_write(path) as file:
        figure.savefig(file, format=kind, dpi=150)
