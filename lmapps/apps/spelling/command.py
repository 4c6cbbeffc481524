"""The `spellfix` command."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import click

from lmapps import console
from lmapps.apps.spelling.ci import formats
from lmapps.apps.spelling.ci.selection import Selection
from lmapps.apps.spelling.files.batch import Batch, plan_copies
from lmapps.apps.spelling.files.correctors import Correctors, word_files
from lmapps.apps.spelling.files.documents import Listing, listing
from lmapps.apps.spelling.files.ignoring import rules_of
from lmapps.apps.spelling.files.interactive import Dialogue
from lmapps.apps.spelling.files.library import Libraries
from lmapps.apps.spelling.files.project import ProjectFinder
from lmapps.apps.spelling.files.settings import SettingsFinder
from lmapps.apps.spelling.prose import page_files
from lmapps.apps.spelling.prose.markup import FORMATS
from lmapps.apps.spelling.typed.profile import Typed
from lmapps.correct.rehearsal import rehearse_correcting
from lmapps.support.kernels.first_run import announce_compiling
from lmapps.text.files import STANDARD_INPUT

MODES = ("check", "diff", "write", "interactive", "list-unknown", "output")
FOUND_SOMETHING = 1


@click.command()
@click.argument("paths", nargs=-1)
@click.option("--check", is_flag=True, help="List corrections, and exit with 1 if there are any.")
@click.option("--strict", is_flag=True, help="Also report suspected typos with no confident fix.")
@click.option("--diff", is_flag=True, help="Print a patch, for patch -p0.")
@click.option("--write", is_flag=True, help="Correct the files in place.")
@click.option("--interactive", is_flag=True, help="Ask about each correction, then write.")
@click.option("--list-unknown", is_flag=True, help="List unknown words, as a start for --words.")
@click.option("-o", "--output", metavar="FOLDER", help="Write corrected copies here.")
@click.option(
    "--threshold",
    type=float,
    help=f"The confidence needed.  [default: {Typed.threshold}; less for OCR]",
)
@click.option(
    "--words", metavar="FILE", multiple=True, help="Words to keep, and to offer as fixes."
)
@click.option("--locale", metavar="NAME", help="en-US or en-GB: the other spelling is an error.")
@click.option("--comments", is_flag=True, help="Also read comments and docstrings in source code.")
@click.option("--no-project", is_flag=True, help="Judge each file without its project's words.")
@click.option(
    "--only-prose",
    is_flag=True,
    envvar="PRE_COMMIT",
    help="Succeed even if a named path holds no prose, as a commit hook should.",
)
@click.option(
    "--stdin-filename",
    metavar="PATH",
    help="Give standard input this file's markup, settings and project.",
)
@click.option("--exclude", metavar="GLOB", multiple=True, help="Skip these paths.")
@click.option(
    "--markup",
    type=click.Choice([*FORMATS, *page_files.FORMATS]),
    help="[default: by the file's name]",
)
@click.option("--model", metavar="PATH", help="An lmapps model or ARPA file.  [default: english]")
@click.option(
    "--channel", metavar="NAME", help="typing (the default), ocr, or a file from fit-channel."
)
@click.option(
    "--second-opinion", metavar="hf:NAME", help="A transformer that rejudges the doubtful places."
)
@click.option(
    "--format",
    type=click.Choice(formats.NAMES),
    help="json: a line a correction. github and sarif imply --check.",
)
@click.option("--changed-since", metavar="REF", help="Only lines changed since this git commit.")
@click.option("--baseline", metavar="FILE", help="Only findings that this file does not list.")
@click.option("--update-baseline", is_flag=True, help="List the present findings in the baseline.")
@click.option("--no-baseline", is_flag=True, help="Do without the baseline that the settings name.")
def spellfix(paths: tuple[str, ...], **options: Any) -> int:
    """Correct spelling. Prints the corrected text of one file, or of standard input.

    Only --write and --interactive change your files.

    Example: lmapps spellfix docs/ --check
    """
    paths = paths or (STANDARD_INPUT,)
    given = {name.replace("_", "-"): value for name, value in options.items() if _is_given(value)}
    input_name = given.get("stdin-filename")
    if input_name and paths != (STANDARD_INPUT,):
        raise click.UsageError("--stdin-filename names standard input; give no other path.")
    all_settings = SettingsFinder(Path.cwd(), given)
    project = all_settings.of_folder(input_name or paths[0])
    configured, settings = project.configured, project.at()
    mode = _mode(given) or (
        "check" if formats.implies_check(given) else _mode(configured) or "print"
    )
    as_json = settings.get("format") == "json"
    _check_usage(mode, paths, as_json, "strict" in given)
    reporter = formats.reporter(paths, mode, settings, given)
    selection = Selection(paths, mode, settings, given)

    never_read = project.excluded + selection.never_read
    excluded = selection.never_read + rules_of(Path(), given.get("exclude", ()))
    applied = excluded if mode != "print" or as_json else None
    files_found = listing(paths, applied, all_settings, input_name)
    found = files_found.documents
    if mode not in ("print", "output"):  # those give every file back, changed or not
        found = selection.worth_reading(found)
    copies = {}
    if mode == "output":
        folder = Path(settings["output"])
        real = folder.resolve()
        if not any(Path(path).resolve().is_relative_to(real) for path in paths):
            found = [doc for doc in found if not Path(doc.file.path).resolve().is_relative_to(real)]
            never_read = never_read + rules_of(real, ["*"])  # copies are no evidence
        copies = plan_copies(paths, found, folder)

    dialogue = Dialogue(
        lambda path: word_files(all_settings.at(path), all_settings.of(path).folder)[0]
    )
    announce_compiling(rehearse_correcting)
    corrector_for = partial(
        Correctors(second_opinion=given.get("second-opinion")).of, adds_words=mode == "interactive"
    )
    if not found:  # a mistake in the settings should not wait for the first changed file
        corrector_for(settings, project.folder)
    finder = ProjectFinder(paths, all_settings, never_read)
    batch = Batch(
        Libraries(found, finder, corrector_for, may_be_strict=mode in ("check", "interactive")),
        reporter,
        selection,
        mode,
        as_json,
        dialogue,
        copies,
        "only-prose" in given,
    )
    batch.run(found)
    named = (input_name,) if input_name else paths
    if _sum_up(named, files_found._replace(documents=found), batch) or batch.failures:
        return console.BAD_INPUT
    return FOUND_SOMETHING if mode == "check" and batch.findings else 0


def _sum_up(paths: tuple[str, ...], files_found: Listing, batch: Batch) -> bool:
    """Say how much was read. Return whether something that was asked for had nothing to read."""
    unread = [] if batch.only_prose else files_found.barren
    untouched = batch.selector.untouched
    was_idle = not (batch.files_read or untouched or batch.failures or batch.dialogue.has_quit)
    if was_idle and not (unread or batch.only_prose):
        unread = [paths[0]]
    for path in unread:
        console.tell(f"{path}: nothing to check; it is excluded, or holds no prose")
    if any(map(os.path.isdir, paths)):
        skipped = len(files_found.documents) + files_found.passed_over - batch.files_read
        files = f"{batch.files_read:,} file{'s' * (batch.files_read != 1)}"
        console.tell(
            f"read {files}, skipped {skipped:,}" + f", {untouched:,} unchanged" * (untouched > 0)
        )
    return bool(unread)


def _is_given(value: object) -> bool:
    return value is not None and value is not False and value != ()


def _mode(settings: dict[str, Any]) -> str | None:
    modes = [mode for mode in MODES if settings.get(mode)]
    if len(modes) > 1:
        raise click.UsageError(f"--{modes[0]} and --{modes[1]} do not go together.")
    return modes[0] if modes else None


def _check_usage(mode: str, paths: tuple[str, ...], as_json: bool, strict: bool) -> None:
    if mode == "print" and not as_json and (len(paths) > 1 or Path(paths[0]).is_dir()):
        raise click.UsageError("For a folder or several files, add --check, --diff, --write or -o.")
    if STANDARD_INPUT in paths and mode in ("write", "interactive", "output"):
        raise click.UsageError(f"--{mode} needs files, not standard input.")
    if as_json and mode in ("diff", "interactive"):
        raise click.UsageError(f"--{mode} and --format json do not go together.")
    if strict and mode not in ("check", "interactive"):
        raise click.UsageError("--strict goes with --check or --interactive.")
