"""The `apps` command."""

import click

from lmapps import plugin
from lmapps.console import format_option, show, show_json, tell


@click.command()
@format_option
def apps(output_format: str) -> None:
    """List the installed applications, with their commands and evaluation tasks.

    Example: lmapps apps
    """
    working, broken = plugin.installed()
    for name, application in working.items():
        commands, has_task = [each.name for each in application.commands], bool(application.task)
        if output_format == "json":
            summary = application.summary
            show_json({"name": name, "summary": summary, "commands": commands, "task": has_task})
        else:
            offers = " and ".join(
                filter(None, [", ".join(commands), "an evaluation task" * has_task])
            )
            show(f"{name}: {application.summary} ({offers})")
    for name, problem in broken.items():
        tell(plugin.complaint(name, problem))
