"""A project's settings, from lmapps.toml or pyproject.toml, and those that apply to each file."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import msgspec

from lmapps.apps.spelling.files.ignoring import Rules, is_repository, matches, prefix_of, rules_of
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
    excluded: Rules = field(default_factory=list)
    given: Values = field(default_factory=dict)
    """By the command line."""
    _by_choice: dict[tuple[int, ...], Values] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, file: Path, table: Values) -> Settings:
        values, overrides = checked(table, FOR_A_FILE | _FOR_A_RUN, file.parent, str(file)), []
        for number, each in enumerate(values.pop("overrides", ()), 1):
            place = f"{file}: override {number}"
            own = checked(each, {"paths": _STRINGS} | FOR_A_FILE, file.parent, place)
            if not own.get("paths"):
                raise InputError(f'{place}: name its paths, as in paths = ["docs/"]')
            overrides.append((rules_of(file.parent, own.pop("paths")), own))
        return cls(file.parent, values, overrides, rules_of(file.parent, values.get("exclude", ())))

    def below(self, folder: Path) -> Settings:
        """Return the settings of a folder that has only a list of words of its own."""
        outer = [str(file) for file in [self.folder / WORDS_FILE] if file.is_file()]
        return replace(self, folder=folder, configured=merged([{"words": outer}, self.configured]))

    def excludes(self, file: str | Path) -> bool:
        return bool(self.excluded) and matches(self.excluded, prefix_of(file)[:-1], is_folder=False)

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


class SettingsFinder:
    """Finds each file's own settings, reading each folder once."""

    def __init__(self, home: Path, given: Values | None = None) -> None:
        """A file with no settings above it takes those of `home`, or none."""
        self._home, self.given = home, given or {}
        self._blank = Settings(home, given=self.given)
        self._in, self.of_folder = cache(self._nearest), cache(self._of_folder)

    def nearest(self, folder: str | Path) -> Settings | None:
        return self._in(Path(prefix_of(folder)))

    def _of_folder(self, folder: str | Path) -> Settings:
        return self.nearest(folder) or self.nearest(self._home) or self._blank

    def of(self, file: str | Path) -> Settings:
        return self.of_folder(os.path.dirname(file))  # noqa: PTH120 (there may be thousands)

    def at(self, file: str | Path) -> Values:
        return self.of(file).at(file)

    def _nearest(self, folder: Path) -> Settings | None:
        for file in (folder / OWN_FILE, folder / PYPROJECT):
            if file.is_file() and (table := _table_in(file)) is not None:
                return replace(Settings.of(file, table), given=self.given)
        has_words = (folder / WORDS_FILE).is_file()
        is_top = folder == folder.parent or (has_words and is_repository(str(folder)))
        outer = None if is_top else self._in(folder.parent)
        if not has_words:
            return outer
        return outer.below(folder) if outer else replace(self._blank, folder=folder)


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
