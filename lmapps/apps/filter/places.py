"""Which files are read, and where their records go."""

import os
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lmapps.apps.filter.formats.files import STANDARD_OUTPUT, Source, names_records
from lmapps.apps.filter.receipts import RECEIPTS
from lmapps.support import inputs
from lmapps.support.errors import InputError
from lmapps.text.files import STANDARD_INPUT, TextFile
from lmapps.text.sources import files_below


@dataclass(frozen=True)
class Destination:
    """One file for all the records, or a folder with a file for each input."""

    path: str
    is_folder: bool

    @classmethod
    def named(cls, name: str, documents: Sequence[str]) -> Destination:
        """A new name is a folder if it ends in a slash, or has many inputs and no known suffix."""
        path = Path(name)
        if name == STANDARD_OUTPUT:
            return cls(name, False)
        if path.exists():
            return cls(name, path.is_dir())
        has_many = len(documents) > 1 or any(Path(each).is_dir() for each in documents)
        is_one_file = names_records(name) or path.suffix.lower() in (".gz", ".zst")
        return cls(name, name.endswith(("/", os.sep)) or (has_many and not is_one_file))

    def file_for(self, source: Source) -> str:
        return str(Path(self.path, source.below).absolute()) if self.is_folder else self.path


def find_sources(
    documents: Sequence[str], destinations: Sequence[Destination]
) -> tuple[list[Source], list[str]]:
    """Return the files to read, and those in folders that were passed over."""
    encoding, sources, ignored = TextFile.named_encoding, [], []
    for name in documents:
        if name == STANDARD_INPUT:
            sources.append(Source(name, "standard input", "stdin.jsonl", encoding))
        elif stat.S_ISDIR((given := Path(name)).stat().st_mode):
            files = _inputs_below(given, destinations)
            ignored += [str(file) for file in files if not names_records(file.name)]
            if not (files := [file for file in files if names_records(file.name)]):
                raise InputError(f"{name}: no .jsonl, .json or .parquet files here; name each file")
            for file in files:
                below = str(file.relative_to(given))
                sources.append(Source(str(file.absolute()), str(file), below, encoding))
        else:
            sources.append(Source(str(given.absolute()), name, given.name, encoding))
    return sources, ignored


def _inputs_below(folder: Path, destinations: Sequence[Destination]) -> list[Path]:
    """Leave out what is in an output folder. One with no receipts holds somebody else's files."""
    files, root = files_below(folder), folder.resolve()
    for output in (each.path for each in destinations if each.is_folder):
        if root in (target := Path(output).resolve()).parents:
            within = folder / target.relative_to(root)
            others = [file for file in files if within not in file.parents]
            if len(others) < len(files) and not (target / RECEIPTS).is_dir():
                raise InputError(f"{output}: this is also an input; choose another output")
            files = others
    return files


def check_outputs(sources: Sequence[Source], destinations: Sequence[Destination]) -> None:
    """Refuse, before any work, outputs that would replace an input or one another."""
    read = {inputs.identity(source.path) for source in sources} - {None}
    written: set[Path] = set()
    for destination in destinations:
        if destination.is_folder:
            files = [destination.file_for(source) for source in sources]
        elif Path(destination.path).absolute().parent.is_dir():
            files = [destination.path]
        else:
            raise InputError(f"{destination.path}: name a file in a folder that exists")
        for file in files:
            if _identity_of_output(file) in read:
                name = "standard output" if file == STANDARD_OUTPUT else file
                raise InputError(f"{name}: this is also an input; choose another output")
            inputs.refuse_to_replace(file)
            if (target := Path(file).resolve()) in written and not target.is_char_device():
                raise InputError(
                    f"{file}: two outputs would have this name; choose different outputs,"
                    " and give inputs of the same name as one folder"
                )
            written.add(target)


def _identity_of_output(file: str) -> tuple[int, int] | None:
    """After `> folder/kept.jsonl`, a run would read its own output without end."""
    with suppress(OSError):  # standard output may be no file at all
        return inputs.identity(sys.stdout.fileno() if file == STANDARD_OUTPUT else file)
    return None
