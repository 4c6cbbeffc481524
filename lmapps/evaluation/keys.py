"""Convert a configuration's values with msgspec, naming the key of any mistake."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import MISSING, dataclass, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

import msgspec

from lmapps.console import describe
from lmapps.support.errors import InputError
from lmapps.text.files import plain_words


@dataclass(frozen=True)
class Key:
    """A place in a configuration file."""

    file: Path
    folder: Path
    """Where relative paths begin."""
    name: str = ""

    def __truediv__(self, part: str) -> Key:
        return replace(self, name=f"{self.name}.{part}" if self.name else part)

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.file}: {self.name}: {problem}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except (InputError, OSError) as error:
            if str(error).startswith(f"{self.file}: "):
                raise
            raise self.error(describe(error)) from error

    def check_names(self, given: Collection[str], known: Collection[str]) -> None:
        for name in given:
            if name not in known:
                close = get_close_matches(name, known, 1)
                advice = f"did you mean {close[0]}?" if close else f"choose {', '.join(known)}"
                raise (self / name).error(f"no such key; {advice}")

    def tables(self, value: object) -> list[tuple[Key, dict[str, Any]]]:
        """Return one table, or each of an array of them, with its place."""
        if not isinstance(value, list):
            return [(self, self.table(value))]
        keys = (replace(self, name=f"{self.name}[{n}]") for n in range(1, len(value) + 1))
        return [(key, key.table(each)) for key, each in zip(keys, value, strict=True)]

    def table(self, value: object) -> dict[str, Any]:
        return {name.replace("-", "_"): each for name, each in self.converted(value, dict).items()}

    def converted(self, value: object, kind: Any) -> Any:
        """Return `value` as a `kind`. Where a list is expected, one item will do."""
        is_list = any(get_origin(each) is list for each in (kind, *get_args(kind)))
        if is_list and not isinstance(value, list):
            value = [value]
        try:
            return msgspec.convert(value, kind, dec_hook=self._path)
        except msgspec.ValidationError as error:
            problem = re.sub(r"^\[\d+]: ", "", plain_words(error))
            raise self.error(problem.replace("expected object", "expected a table")) from error

    def bound[Settings](self, value: object, kind: type[Settings]) -> Settings:
        """Return the dataclass that has this table's values."""
        table, types = self.table(value), get_type_hints(kind)
        self.check_names(table, [field.name for field in fields(kind)])  # type: ignore[arg-type]
        for name in required_keys(kind):
            if name not in table:
                raise (self / name).error("this key is required")
        values = {name: (self / name).converted(each, types[name]) for name, each in table.items()}
        with self.blamed():
            return kind(**values)

    def _path(self, kind: type, value: object) -> Path:
        if kind is not Path or not isinstance(value, str):
            raise TypeError("expected a path")
        if not (path := self.folder / Path(value).expanduser()).exists():
            raise ValueError(f"there is no {path}")
        return path


def required_keys(kind: Any) -> list[str]:
    return [each.name for each in fields(kind) if each.default is each.default_factory is MISSING]
