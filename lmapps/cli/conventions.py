"""What every command does alike, a plugin's too: `--encoding`, and never replacing an input."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from functools import partial
from os import PathLike
from typing import Any

import click

from lmapps.support import inputs
lazy from lmapps.text.files import TextFile

OUTPUT_NAMES = ("output", "plot", "rejected")


def conventional(command: click.Command) -> click.Command:
    """Return a copy of `command` that follows the conventions."""
    command = copy(command)
    if isinstance(command, click.Group):
        command.commands = {name: conventional(each) for name, each in command.commands.items()}
    elif run := command.callback:
        if all(each.name != "encoding" for each in command.params):
            command.params = [*command.params, _ENCODING]

        def guarded(**values: Any) -> Any:
            _check_outputs(command, values)
            return run(**values)

        command.callback = guarded
    return command


def _check_outputs(command: click.Command, values: dict[str, Any]) -> None:
    """Refuse at once what the command line shows. Other inputs are noted as they are read."""
    outputs = {each.name for each in command.params if _is_output(each)}
    if not outputs:
        return
    for name in (each.name for each in command.params if _may_name_an_input(each)):
        for path in _paths_in(values.get(name or "")):
            inputs.note(path)
            if path == "-":
                with suppress(OSError, AttributeError):  # it may be closed, or no file at all
                    inputs.note(sys.stdin.fileno())
    for name in outputs:
        for path in _paths_in(values.get(name or "")):
            inputs.refuse_to_replace(path)


def _is_output(parameter: click.Parameter) -> bool:
    return parameter.name in OUTPUT_NAMES or "-o" in parameter.opts


def _may_name_an_input(parameter: click.Parameter) -> bool:
    is_keyword = isinstance(parameter.type, click.Choice) or parameter.metavar == "NAME"
    return not (is_keyword or _is_output(parameter))


def _paths_in(value: object) -> Iterator[str | PathLike[str]]:
    for each in value if isinstance(value, list | tuple) else [value]:
        if isinstance(each, str | PathLike):
            yield each


def _set_encoding(context: click.Context, option: click.Parameter, name: str | None) -> None:
    if name is None:
        return
    try:
        "".encode(name)
    except LookupError, ValueError:
        raise click.BadParameter(f"no text encoding is called {name!r}") from None
    TextFile.named_encoding = name
    context.call_on_close(partial(setattr, TextFile, "named_encoding", None))


_ENCODING = click.Option(
    ["--encoding"],
    metavar="NAME",
    callback=_set_encoding,
    expose_value=False,
    help="The encoding of the input text.  [default: detected]",
)
