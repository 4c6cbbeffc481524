"""A project's settings, from lmapps.toml or pyproject.toml, and those that apply to each file."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import msgspec

from lmapps.apps.spelling.files.ignoring import Rules, matches, prefix_of, rules_of
from lmapps.correct.propose import channel
from lmapps.lm.builtin import ENGLISH
from lmapps.support.errors import InputError
from lmapps.text.files import TextFile, plain_words

OWN_FILE, PYPROJECT, WORDS_FILE = "lmapps.toml", "pyproject.toml", ".lmapps-words"
Values = dict[str, Any]

# Nothing here may make a run write files: that takes an option on the command line.
_STRINGS = str | list[str]
FOR_A_FILE: Values = {
    "threshold": Annotated[float, msgspec.Meta(ge=0, le=1)],
    "words": _STRINGS,
    "corrections": dict[str, str],
    **dict.fromkeys(("locale", "model", "channel", "markup"), str),
    **dict.fromkeys(("strict", "comments", "no-project"), bool),
}
_FOR_A_RUN: Values = {
    "exclude": _STRINGS,
    "overrides": list[dict[str, Any]],
    **dict.fromkeys(("format", "baseline"), str),
    **dict.fromkeys(("check", "diff", "list-unknown"), bool),
}
_BUILT_IN = (ENGLISH, *channel.BUILT_IN)


@dataclass(frozen=True)
class Settings:
    folder: Path
    configured: Values = field(default_factory=dict)
    overrides: list[tuple[Rules, Values]] = field(default_factory=list)
    given: Values = field(default_factory=dict)
    """By the command line."""
    _by_choice: dict[tuple[int, ...], Values] = field(default_factory=dict, init=False)

    @classmethod
    def nearest(cls, *starts: Path) -> "Settings | None":
        """Return the settings above the first of `starts` that has any."""
        for start in (Path(os.path.abspath(each)) for each in starts):  # noqa: PTH100
            for folder in (start, *start.parents):
                for file in (folder / OWN_FILE, folder / PYPROJECT):
                    if file.is_file() and (table := _table_in(file)) is not None:
                        return cls._of(file, table)
                if (folder / WORDS_FILE).is_file():
                    return cls(folder)
        return None

    @classmethod
    def _of(cls, file: Path, table: Values) -> "Settings":
        values, overrides = checked(table, FOR_A_FILE | _FOR_A_RUN, file.parent, str(file)), []
        for number, each in enumerate(values.pop("overrides", ()), 1):
            place = f"{file}: override {number}"
            own = checked(each, {"paths": _STRINGS} | FOR_A_FILE, file.parent, place)
            if not own.get("paths"):
                raise InputError(f'{place}: name its paths, as in paths = ["docs/"]')
            overrides.append((rules_of(file.parent, own.pop("paths")), own))
        return cls(file.parent, values, overrides)

    @property
    def excluded(self) -> Rules:
        return rules_of(self.folder, self.configured.get("exclude", ()))

    def at(self, path: str | Path | None = None) -> Values:
        """Return what applies to a file, or with no path to the run. Like files share it."""
        chosen = tuple(
            number
            for number, (rules, _) in enumerate(self.overrides)
            if path and matches(rules, prefix_of(path)[:-1], is_folder=False)
        )
        if chosen not in self._by_choice:
            own = (self.overrides[number][1] for number in chosen)
            self._by_choice[chosen] = merged([self.configured, *own, self.given])
        return self._by_choice[chosen]


def merged(layers: Iterable[Values]) -> Values:
    """Later layers win, except that words and corrections add up. Later words come first."""
    values: Values = {}
    for layer in layers:
        words = [*layer.get("words", ()), *values.get("words", ())]
        corrections = values.get("corrections", {}) | layer.get("corrections", {})
        values |= layer | {"words": words, "corrections": corrections}
    return values


def _table_in(file: Path) -> Values | None:
    source = TextFile(file, is_auxiliary=True)
    is_own = file.name == OWN_FILE
    if not (is_own or "lmapps" in source.head()):  # another tool's mistakes are not ours to report
        return None
    try:
        table = source.toml() if is_own else source.toml().get("tool", {}).get("lmapps")
        if table is None:
            return None
        own: Values = table.pop("spellfix", {})
        if not is_own:  # its other tables are other commands'
            table = {k: v for k, v in table.items() if k in FOR_A_FILE or not isinstance(v, dict)}
        return dict(table | own)
    except (AttributeError, TypeError) as error:
        raise InputError(f"{file}: cannot read lmapps' settings: {error}") from error


def checked(table: Mapping[str, Any], types: Values, folder: Path, place: str) -> Values:
    """Check the keys and their types, and make paths begin at `folder`."""
    values = {}
    for key, value in table.items():
        name = key.replace("_", "-")
        if name not in types:
            raise InputError(
                f"{place}: {key!r} cannot be set here; the keys are {', '.join(types)}"
            )
        try:
            value = msgspec.convert(value, types[name])
        except msgspec.ValidationError as error:
            raise InputError(f"{place}: {key}: {plain_words(error)}") from error
        if types[name] == _STRINGS and isinstance(value, str):
            value = [value]
        if name == "words":
            value = [str(folder / item) for item in value]
        elif name == "baseline" or (name in ("model", "channel") and value not in _BUILT_IN):
            value = str(folder / value)
        values[name] = value
    return values
