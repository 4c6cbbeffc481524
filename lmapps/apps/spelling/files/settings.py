"""Read `[tool.lmapps.spellfix]` from the project's pyproject.toml."""

from pathlib import Path
from typing import Any

import msgspec

from lmapps.correct.propose import channel
from lmapps.lm.builtin import ENGLISH
from lmapps.support.errors import InputError
from lmapps.text.files import TextFile, plain_words

WORDS_FILE = ".lmapps-words"
# Nothing here may make a run write files: that takes an option on the command line.
_TYPES: dict[str, Any] = {
    "threshold": float,
    **dict.fromkeys(("words", "exclude"), str | list[str]),
    **dict.fromkeys(("model", "channel", "markup", "format", "baseline"), str),
    **dict.fromkeys(("check", "diff", "list-unknown", "strict", "comments", "no-project"), bool),
}
_BUILT_IN = (ENGLISH, *channel.BUILT_IN)


def project_settings(first_path: Path) -> tuple[Path, dict[str, Any]]:
    """Return the project's folder and settings: the nearest above `first_path`, or above here."""
    for start in (first_path.absolute(), Path.cwd()):
        for folder in (start, *start.parents):
            file = folder / "pyproject.toml"
            if file.is_file() and (settings := _read(file)) is not None:
                return folder, settings
            if (folder / WORDS_FILE).is_file():
                return folder, {}
    return Path.cwd(), {}


def _read(file: Path) -> dict[str, Any] | None:
    source = TextFile(file, is_auxiliary=True)
    if "lmapps" not in source.head():  # another tool's mistakes are not ours to report
        return None
    try:
        table = source.toml().get("tool", {}).get("lmapps")
        if table is None:
            return None
        general = {key: value for key, value in table.items() if not isinstance(value, dict)}
        given = general | table.get("spellfix", {})
    except (AttributeError, TypeError) as error:
        raise InputError(f"{file}: cannot read [tool.lmapps]: {error}") from error
    settings = {}
    for key, value in given.items():
        name = key.replace("_", "-")
        if name not in _TYPES:
            raise InputError(
                f"{file}: {key!r} cannot be set here; the keys are {', '.join(_TYPES)}"
            )
        try:
            value = msgspec.convert(value, _TYPES[name])
        except msgspec.ValidationError as error:
            raise InputError(f"{file}: {key}: {plain_words(error)}") from error
        items = [value] if isinstance(value, str) else value
        if name == "words":
            value = [str(file.parent / item) for item in items]
        elif name == "exclude":
            value = items
        elif name == "baseline" or (name in ("model", "channel") and value not in _BUILT_IN):
            value = str(file.parent / value)
        settings[name] = value
    return settings
