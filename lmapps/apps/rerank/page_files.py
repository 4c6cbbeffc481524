"""What `rerank` does with hOCR: find the pages, and print or write them repaired."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import click

from lmapps import console
from lmapps.apps.rerank.readers import HOCR, format_of
from lmapps.metrics.word_errors import word_error_rate, written_words
from lmapps.support import inputs
from lmapps.support.errors import InputError
from lmapps.support.output import shared_folder, text_output
from lmapps.text.files import STANDARD_INPUT, TextFile, whole
from lmapps.text.layout import MAX_LENGTH, layout_format
from lmapps.text.sources import files_below
lazy from lmapps.apps.rerank.page import PageReader, Repaired, Scan

_MAY_BE_HOCR = (".html", ".htm", ".xhtml", ".xml")
_SUFFIXES = {"text": ".txt", "kaldi": ".txt", "json": ".jsonl"}


def pages_among(named: Sequence[TextFile], input_format: str | None) -> list[TextFile] | None:
    """Return the hOCR files that are named or that folders hold, or None for n-best lists."""
    pages: dict[str, TextFile] = {}
    for file in named:
        path, found = Path(file.path), [file]
        if path.is_dir() and input_format in (None, HOCR):
            found = [TextFile(each) for each in files_below(path) if _is_page(each)]
            if not found and (input_format or len(named) > 1):
                raise InputError(f"{file.name}: there is no hOCR in this folder")
        elif (input_format or format_of(file)) != HOCR:
            found = []
        if not found and len(named) > 1:
            raise InputError(f"{file.name}: this is not hOCR; give n-best lists one at a time")
        pages |= {os.path.realpath(each.path): each for each in found}
    return list(pages.values()) or None


def _is_page(path: Path) -> bool:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in _MAY_BE_HOCR and path.is_file():
        return layout_format(TextFile(path).head()) == HOCR
    return suffix == ".hocr"


def destinations(
    named: Sequence[TextFile],
    pages: Sequence[TextFile],
    output: str | None,
    output_format: str,
    references: TextFile | None,
) -> Sequence[Path | None]:
    """Return where each page goes, if not to standard output. Refuse to replace an input."""
    for file in filter(None, (*pages, references)):
        inputs.note(file.path)
    if not output:
        if output_format == HOCR and len(pages) > 1:
            raise click.UsageError("For the hOCR of several pages, add -o FOLDER.")
        return [None] * len(pages)
    is_folder = Path(output).is_dir() or output.endswith(("/", os.sep))
    if list(named) == list(pages) and len(pages) == 1 and not is_folder:
        console.check_output(output)
        return [Path(output)]
    if any(page.path == STANDARD_INPUT for page in pages):
        raise click.UsageError("Standard input has no name to give its copy in a folder.")
    if Path(output).exists() and not Path(output).is_dir():
        raise InputError(f"{output}: name a folder, to hold a file for each page")
    root = shared_folder(file.path for file in named)
    targets: dict[Path, TextFile] = {}
    for page in pages:
        target = Path(output, os.path.relpath(page.path, root))
        if output_format != HOCR:
            name = target.with_suffix("") if target.suffix.lower() == ".gz" else target
            target = name.with_suffix(_SUFFIXES[output_format])
        inputs.refuse_to_replace(target)
        if targets.setdefault(target, page) is not page:
            raise InputError(f"{targets[target].name} and {page.name} would both go to {target}")
    return list(targets)


def repair(
    reader: PageReader,
    pages: Sequence[TextFile],
    targets: Sequence[Path | None],
    output_format: str,
    references: TextFile | None,
) -> None:
    truth = written_words(" ".join(references.lines())) if references else []
    before, after = list[str](), list[str]()
    repairs = reader.repaired(_scans(reader, pages))
    for page, target, repaired in zip(pages, targets, repairs, strict=True):
        with page.blamed():
            if output_format == HOCR:
                _write(page.encoded([repaired.hocr()]), target)
            else:
                name = page.path if len(pages) > 1 and not target else None
                _show(_rows(repaired, output_format, name), target)
        if references:
            before += written_words(" ".join(word.text for word in repaired.scan.whole.words))
            after += written_words(" ".join(repaired.lines()))
    if all(targets) and len(targets) > 1:
        console.tell(f"wrote {len(targets):,} pages")
    if references:
        rates = [word_error_rate([truth], [words]) for words in (before, after)]
        console.tell(f"word error rate before {rates[0]:.2f}%, after {rates[1]:.2f}%")


def _scans(reader: PageReader, pages: Iterable[TextFile]) -> Iterator[Scan]:
    for page in pages:
        with page.blamed():
            scan = reader.scan(whole(page.blocks(), "hOCR", MAX_LENGTH))
        yield scan


def _rows(repaired: Repaired, output_format: str, path: str | None) -> Iterator[str]:
    """`path` tells the lines of several pages apart."""
    for number, line in enumerate(repaired.lines(), 1):
        text = " ".join(line.splitlines())
        if output_format == "json":
            record = {"id": number, "best": text}
            yield console.json_line({"path": path, **record} if path else record)
        elif output_format == "kaldi":
            prefix = "_".join(path.split()) + "-" if path else ""
            yield f"{prefix}{number} {text}".rstrip()
        else:
            yield text


def _show(rows: Iterable[str], target: Path | None) -> None:
    if target:
        _write((f"{row}\n".encode() for row in rows), target)
    else:
        for row in rows:
            console.show(row)


def _write(data: Iterable[bytes], target: Path | None) -> None:
    if target:
        target.parent.mkdir(parents=True, exist_ok=True)
        with text_output(target) as file:
            file.writelines(data)
    else:
        sys.stdout.flush()
        sys.stdout.buffer.writelines(data)
