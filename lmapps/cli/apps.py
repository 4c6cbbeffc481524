"""The `apps` command."""

import click

from lmapps import plugin
from lmapps.console import format_option, show, show_json, tell


@click.command()
@format_option
def apps(output_format: str) -> None:
    """List the installed applications and their commands.

    Example: lmapps apps
    """
    working, broken = plugin.installed()
    for name, application in working.items():
        commands = [command.name for command in application.commands]
        if output_format == "json":
            show_json({"name": name, "summary": application.summary, "commands": commands})
        else:
            show(f"{name}: {application.summary} ({', '.join(commands)})")
    for name, problem in broken.items():
        tell(f"the application {name} cannot be loaded: {problem}")
