"""What an application gives lmapps, and how lmapps finds it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any

from lmapps.support.errors import InputError

ENTRY_POINT_GROUP = "lmapps.apps"


@dataclass(frozen=True)
class Command:
    """A subcommand, described without importing it so that `--help` stays quick."""

    name: str
    summary: str
    target: str
    """Where its `click.Command` is, as `module:attribute`."""


@dataclass(frozen=True)
class Application:
    """What an entry point in the `lmapps.apps` group names."""

    summary: str
    commands: Sequence[Command]
    task: str | None = None
    """Where its `lmapps.task.Task` class is, as `module:attribute`."""

    def __post_init__(self) -> None:
        if not all(isinstance(command, Command) for command in self.commands):
            raise TypeError("commands must be a list of lmapps.plugin.Command")


def resolve(target: str) -> Any:
    """Import `module:attribute`. Whatever a plugin does, the others must keep working."""
    try:
        return resolve_name(target)
    except (Exception, SystemExit) as error:
        raise InputError(f"{target}: {type(error).__name__}: {error}") from error


@cache
def installed() -> tuple[dict[str, Application], dict[str, str]]:
    """Return the applications by name, and what is wrong with each that could not be loaded."""
    working, broken = {}, {}
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
        try:
            if not isinstance(application := resolve(entry.value), Application):
                raise InputError(f"{entry.value} is not an lmapps.plugin.Application")
            working[entry.name] = application
        except InputError as error:
            broken[entry.name] = str(error)
    return working, broken


def complaint(name: str, problem: str) -> str:
    return f"the application {name} cannot be loaded: {problem}"
