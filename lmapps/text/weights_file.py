"""The JSON file in which a command's --tune keeps its weights."""

import json
from typing import Self

import msgspec

from lmapps.support.errors import InputError
from lmapps.support.output import PathLike, atomic_write
from lmapps.text.files import TextFile, plain_words

VERSION = 1


class _Version(msgspec.Struct):
    version: int = VERSION


class SavedWeights(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    def save(self, path: PathLike) -> None:
        with atomic_write(path) as file:
            saved = {"version": VERSION, **msgspec.structs.asdict(self)}
            file.write(json.dumps(saved, indent=1).encode() + b"\n")

    @classmethod
    def load(cls, path: PathLike) -> Self:
        file = TextFile(path, is_auxiliary=True)
        if len(values := [value for _, value in file.json_values()]) != 1:
            raise InputError(f"{file.name}: expected one JSON object, as --tune writes")
        try:
            if msgspec.convert(saved := values[0], _Version).version > VERSION:
                raise InputError(f"{file.name}: it is in a newer format; upgrade lmapps")
            saved.pop("version", None)
            return msgspec.convert(saved, cls, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(
                f"{file.name}: {plain_words(error)}; expected weights from --tune"
            ) from error
