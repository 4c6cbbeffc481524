"""What an application gives lmapps, and how lmapps finds it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points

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


@cache
def installed() -> tuple[dict[str, Application], dict[str, str]]:
    """Return the applications by name, and what is wrong with each that could not be loaded."""
    working, broken = {}, {}
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
        try:
            application = entry.load()
            if not isinstance(application, Application):
                raise TypeError(f"{entry.value} is not an lmapps.plugin.Application")
            working[entry.name] = application
        except Exception as error:  # whatever a plugin does, the others must keep working
            broken[entry.name] = f"{type(error).__name__}: {error}"
    return working, broken
