"""Options and output that all commands share, the applications' too."""

import io
import json
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import click

from lmapps.support.errors import InputError
from lmapps.support.inputs import note, refuse_to_replace
lazy from lmapps.text.files import STANDARD_INPUT, TextFile
lazy from lmapps.text.sources import files_below

BAD_INPUT = 2  # the exit status, for bad usage too

# A terminal would obey these rather than show them.
_CONTROLS = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)")
# What comes before the ":" of a line that begins "::", and before the "[" of "##[" anywhere.
# GitHub's runner obeys both, and may pass over characters that do not show.
_BEFORE_A_COMMAND = re.compile(r"\n[^!-~\n]*(?=:)|#[^ -~\n]*#[^ -~\n]*(?=\[)")
# JSON may leave these bare. Surrogates stand for the odd bytes of a file's name.
_ESCAPED_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def formats_option[Function: Callable[..., Any]](
    *others: str, help: str
) -> Callable[[Function], Function]:
    choices = click.Choice(["text", "json", *others])
    return click.option("--format", "output_format", type=choices, default="text", help=help)


format_option = formats_option(help="json is for programs.")
model_option = click.option(
    "--model",
    metavar="PATH",
    default="english",
    help="An lmapps model, an ARPA file, english (the default) or, for whole texts, hf:NAME.",
)
arpa_tokenizer_option = click.option(
    "--tokenizer", metavar="NAME", help="How an ARPA file's text was split.  [default: whitespace]"
)
normalize_option = click.option(
    "--normalize",
    metavar="NAME",
    help="lower, none, stem, lemma, stem-lancaster, stem-LANGUAGE or ccnet.  "
    "[default: lower; none for whitespace and sentencepiece]",
)


def output_option[Function: Callable[..., Any]](metavar: str) -> Callable[[Function], Function]:
    return click.option("-o", "--output", metavar=metavar, required=True, help="Where to write.")


class NumberList(click.ParamType):  # type: ignore[type-arg]
    """Numbers between commas."""

    name = "N,N,..."

    def __init__(self, kind: type[int] | type[float]) -> None:
        self.kind = kind

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return [self.kind(part) for part in value.split(",")]
        except ValueError:
            self.fail(f"{value!r} is not a list of numbers between commas", param, ctx)


def text_files(paths: Iterable[str]) -> list[TextFile]:
    """Return the files that these arguments name. A folder stands for the files below it."""
    files = [file for path in paths for file in files_below(Path(path))]
    for file in files:
        if str(file) != STANDARD_INPUT:
            file.stat()  # a missing file fails now, not after the others have been read
    return [TextFile(file) for file in files]


def check_output(output: str, inputs: Iterable[TextFile] = ()) -> None:
    """Refuse, before any long work, an output that cannot be made or would replace an input."""
    path = Path(output)
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{output}: name a file in a folder that exists")
    for file in inputs:
        note(file.path)
    refuse_to_replace(output)


def visible(text: str) -> str:
    """Show control characters as escapes."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def inert(text: str) -> str:
    """Like `visible`, and keep a CI runner from finding a command after the text's start."""
    shown = visible(text).encode(errors="backslashreplace").decode()
    return _BEFORE_A_COMMAND.sub(r"\g<0>\\", shown)


def show(line: str) -> None:
    """Print a result."""
    sys.stdout.write((visible(line) if sys.stdout.isatty() else line) + "\n")


def show_json(record: Any) -> None:
    show(json_line(record))


def json_line(record: Any) -> str:
    """Return one line of strict JSON, in which an infinite number is null."""
    try:
        text = json.dumps(record, ensure_ascii=False, allow_nan=False)
    except ValueError:
        text = json.dumps(_finite(record), ensure_ascii=False, allow_nan=False)
    return _ESCAPED_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def show_table(rows: Sequence[Sequence[object]]) -> None:
    """Print aligned columns: the first to the left, the rest to the right."""
    cells = [[_cell(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for first, *rest in cells:
        numbers = map(str.rjust, rest, widths[1:], strict=True)
        show("  ".join([first.ljust(widths[0]), *numbers]).rstrip())


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.2f}"
    return f"{value:,}" if isinstance(value, int) else "-" if value is None else str(value)


def tell(message: str) -> None:
    """Print a message on standard error."""
    print(f"lmapps: {inert(message)}", file=sys.stderr)


@contextmanager
def held_back() -> Iterator[None]:
    """Print nothing until the end, unless it is to a terminal."""
    out, err = sys.stdout, sys.stderr
    held = [each if each.isatty() else io.StringIO() for each in (out, err)]
    try:
        with redirect_stdout(held[0]), redirect_stderr(held[1]):
            yield
    finally:
        for stream, text in zip((err, out), held[::-1], strict=True):
            if isinstance(text, io.StringIO) and text is not stream:
                stream.write(text.getvalue())


def describe(error: Exception) -> str:
    """Return an error as one line that names the file."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)
