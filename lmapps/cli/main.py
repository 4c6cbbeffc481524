"""The `lmapps` command: finds the subcommand, and turns errors into one line and a status."""

import gc
import io
import os
import signal
import sys
from typing import NoReturn

import click

from lmapps import plugin
from lmapps.cli.conventions import conventional
from lmapps.console import BAD_INPUT, describe, tell
from lmapps.plugin import Command
from lmapps.support import inputs, progress
from lmapps.support.errors import InputError

INTERRUPTED = 130

CORE_COMMANDS = [
    Command("train", "Train a language model on text.", "lmapps.cli.train:train"),
    Command("mix", "Mix several models into one.", "lmapps.cli.build:mix"),
    Command("convert", "Convert a model to or from ARPA.", "lmapps.cli.build:convert"),
    Command("info", "Describe a model.", "lmapps.cli.query:info"),
    Command(
        "perplexity", "Measure how well a model predicts a text.", "lmapps.cli.query:perplexity"
    ),
    Command("score", "Give each line its log10 probability.", "lmapps.cli.query:score"),
    Command("predict", "List the likeliest next words.", "lmapps.cli.query:predict"),
    Command("generate", "Sample sentences from a model.", "lmapps.cli.query:generate"),
    Command("neighbours", "List the words most like a word.", "lmapps.cli.query:neighbours"),
    Command("evaluate", "Compare models on perplexity and tasks.", "lmapps.cli.evaluate:evaluate"),
    Command("stats", "Count a corpus's words and n-grams.", "lmapps.cli.corpus:stats"),
    Command("split", "Split a corpus into training and test parts.", "lmapps.cli.corpus:split"),
    Command("apps", "List the installed applications.", "lmapps.cli.apps:apps"),
]


class LazyGroup(click.Group):
    """Imports only the subcommand that is run."""

    def _commands(self) -> dict[str, Command]:
        applications = plugin.installed()[0].values()
        commands = [command for each in applications for command in each.commands]
        return {command.name: command for command in [*commands, *CORE_COMMANDS]}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._commands())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        core = {command.name: command for command in CORE_COMMANDS}
        found = core.get(cmd_name) or self._commands().get(cmd_name)
        if not found:
            return None
        if not isinstance(command := plugin.resolve(found.target), click.Command):
            raise InputError(f"{found.target} is not a click command")
        return conventional(command)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, each.summary) for name, each in self._commands().items()])
        for name, problem in plugin.installed()[1].items():
            tell(plugin.complaint(name, problem))


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="lmapps")
def lmapps() -> None:
    """N-gram language models, and applications built on them.

    Example: lmapps spellfix letter.txt
    """


def run(arguments: list[str] | None = None) -> int:
    """Run a command line and return its exit status."""
    try:
        with inputs.guarded():
            status = lmapps.main(arguments, "lmapps", standalone_mode=False)
        sys.stdout.flush()
        return status if isinstance(status, int) else 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "lmapps"
        tell(f"{error.format_message()}\nSee '{command} --help'.")
    except click.Abort, KeyboardInterrupt:
        tell("interrupted")
        return INTERRUPTED
    except MemoryError:
        tell("out of memory; use less text, a lower order or a minimum count")
    except (InputError, OSError) as error:
        tell(describe(error))
    return BAD_INPUT


def main() -> NoReturn:
    # lmapps runs its own threads; idle BLAS threads would spin against them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # stop quietly when the reader has gone
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that drafts are removed
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    progress.notices_enabled, progress.bars_enabled = True, sys.stderr.isatty()
    # numba's start-up makes a great many objects, and none is worth collecting or tearing down.
    gc.set_threshold(200_000)
    status = run()
    if "torch" not in sys.modules:  # its GPU compiler prints pages of leaks unless torn down
        gc.freeze()
    sys.exit(status)
