"""Decide which files hold prose, and in which markup."""

import gzip
import os
import re
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import accumulate, islice
from pathlib import Path

from identify import extensions, identify

from lmapps.apps.spelling.files.ignoring import Rules, WorkTree, is_repository, matches, prefix_of
from lmapps.apps.spelling.prose.markup import PLAIN
from lmapps.support.errors import InputError
from lmapps.text.layout import layout_format

_SUFFIXES_OF_MARKUP = {
    PLAIN: "txt text",
    "markdown": "md markdown mkd mkdn mdown mdwn myst",
    "mdx": "mdx",
    "quarto": "qmd rmd rmarkdown",
    "notebook": "ipynb",
    "rst": "rst rest",
    "asciidoc": "adoc asciidoc asc",
    "latex": "tex latex ltx",
    "html": "html htm xhtml",
    "hocr": "hocr",
    "alto": "alto",
}
_MARKUP_OF_SUFFIX = {
    suffix: markup for markup, each in _SUFFIXES_OF_MARKUP.items() for suffix in each.split()
}
_GIT_MESSAGE = re.compile(r"[A-Z]+_EDITMSG|(?:MERGE|SQUASH)_MSG|EDIT_DESCRIPTION")
_MAIL_SUFFIXES = ("eml", "emlx", "mbox", "mht", "mhtml")  # their words may be encoded or signed

# These end in .txt or have no suffix, but are read by programs. Each matches "folder/name".
_FOR_PROGRAMS = {
    "dependencies": r"(?i:.*(?:requirements|constraints|\breqs\b).*\.txt"
    r"|.*/(?:(?:.*[-_.])?(?:deps|requires)|dependencies|packages|apt|runtime|bindep)\.txt)",
    "build script": r"(?i:.*/(?:cmake\w*|meson_options|(?:compile|link)_flags|conan\w*)\.txt)"
    r"|.*/(?:[A-Z]\w+file(?<!Profile)|(?:just|make|docker)file|BUCK|TARGETS|Kconfig|Kbuild|dune)",
    "package metadata": r".*\.(?:egg|dist)-info/.*|debian/[a-z.-]+(?<!changelog)"
    r"|.*/(?:PKG-INFO|MANIFEST|DESCRIPTION|NAMESPACE|VERSION|(?:CODE)?OWNERS|modules\.txt)",
    "checksums": r"(?i:.*/(?:md5|sha\d+|check)sums?(?:\.txt)?)",
    "web server": r".*/(?:(?:robots|security|(?:app-)?ads)\.txt|CNAME|_redirects|_headers)",
    "word list": r"(?i:.*/(?:.*(?:word|allow|ignore)[-_]?list.*|.*spell.*(?:words|ignore).*)\.txt)",
}
_IS_FOR_PROGRAMS = re.compile("|".join(_FOR_PROGRAMS.values()))

# Pygments' names for the languages that `identify` tags. The first that fits is taken.
_SAME_NAMES = (
    "python cython cuda objective-c java kotlin scala groovy swift go rust zig dart javascript jsx"
    " tsx ruby crystal php perl fish powershell r julia lua haskell elm ocaml erlang elixir clojure"
    " scheme nim nix fortran solidity sql css scss less yaml toml terraform cmake meson graphql"
)
_LANGUAGE_OF_TAG = {name: name for name in _SAME_NAMES.split()} | {
    "pyi": "python",
    "c++": "cpp",
    "c": "c",
    "c#": "csharp",
    "f#": "fsharp",
    "ts": "typescript",
    "shell": "bash",
    "proto": "protobuf",
    "makefile": "make",
    "dockerfile": "docker",
}
_MORE_TAGS = {"mts": {"text", "ts"}, "cts": {"text", "ts"}}
_GENERATED = re.compile(r"[.-](?:min\.\w+|lock(?:\.\w+)?)$")

_START_LENGTH = 8192
_NOT_ENTERED = frozenset({"node_modules", "site-packages", "__pycache__"})
_ENTRIES_PER_QUESTION = 3000  # starting git costs as much as listing a thousand


class TooManyFilesError(InputError):
    """A folder holds more than the caller is willing to list."""


def markup_of(path: Path, is_named: bool, comments: bool = False) -> str | None:
    """Return the file's markup, or None if it is code or data.

    A file of unknown type is prose if the user named it, or if its name has no suffix.
    With `comments`, source code has the markup `code:LANGUAGE`.
    """
    name = path.name
    name = name[:-3] if is_named and name.lower().endswith(".gz") else name
    suffix = _suffix_of(name)
    markup = _MARKUP_OF_SUFFIX.get(suffix)
    if suffix == "asc" and _start_of(path).lstrip().startswith("-----BEGIN "):
        return None  # a PGP key or signature
    if markup not in (None, PLAIN):
        return markup
    if suffix == "xml":
        return layout_format(_start_of(path))
    if language := _language_named(name):
        return f"code:{language}" if comments else None
    if _GIT_MESSAGE.fullmatch(name):
        return "commit"
    if suffix in _MAIL_SUFFIXES or ((markup or not suffix) and _is_for_programs(path, name)):
        return None
    if markup:
        return markup
    tags = _tags_of(name)
    if "binary" in tags:
        return PLAIN if is_named else None  # reading it gives the better message
    if tags - {"text"}:
        return PLAIN if "plain-text" in tags else None
    is_readme = name.lower().startswith("readme")
    if (tags or (suffix and not is_named)) and not (tags and is_readme):
        return None
    if not (start := _start_of(path)).startswith("#!"):
        return PLAIN
    language = _language_of_script(start.partition("\n")[0])
    return f"code:{language}" if comments and language else None


def markup_of_code(language: str) -> str | None:
    """Return the markup of a programming language, by a usual name for it."""
    known = language if language in _LANGUAGE_OF_TAG.values() else _LANGUAGE_OF_TAG.get(language)
    return f"code:{known}" if known else None


def is_source_code(path: Path) -> bool:
    """Whether the name alone shows a programming language whose comments can be read."""
    return _language_named(path.name) is not None


def _suffix_of(name: str) -> str:
    stem, _, suffix = name.rpartition(".")
    return suffix.lower() if stem else ""


def _is_for_programs(path: Path, name: str) -> bool:
    folder = path.parts[-2] if len(path.parts) > 1 else Path.cwd().name
    return bool(_IS_FOR_PROGRAMS.fullmatch(f"{folder}/{name}"))


def _tags_of(name: str) -> set[str]:
    """A known suffix outranks the rest of a name: NEWS.py is Python, and BUILD.txt is text."""
    suffix = _suffix_of(name)
    return (
        extensions.NAMES.get(name)
        or extensions.EXTENSIONS.get(suffix)
        or _MORE_TAGS.get(suffix)
        or identify.tags_from_filename(name)
    )


def _language_named(name: str) -> str | None:
    language = _language_tagged(frozenset(_tags_of(name)))
    return None if language and _GENERATED.search(name) else language


@cache
def _language_tagged(tags: frozenset[str]) -> str | None:
    return next((language for tag, language in _LANGUAGE_OF_TAG.items() if tag in tags), None)


def _language_of_script(shebang: str) -> str | None:
    words = shebang.removeprefix("#!").split()
    return _language_tagged(frozenset().union(*map(identify.tags_from_interpreter, words)))


def _start_of(path: Path) -> str:
    """Return the ASCII of a file's start. A pipe is left unread, since it can be read only once."""
    with suppress(OSError, EOFError, zlib.error):
        if path.is_file():
            is_zipped = path.name.lower().endswith(".gz")
            with gzip.open(path) if is_zipped else path.open("rb", buffering=0) as file:
                return file.read(_START_LENGTH).replace(b"\0", b"").decode("ascii", "ignore")
    return ""


def is_matched(path: Path, rules: Rules) -> bool:
    return bool(rules) and matches(rules, prefix_of(path)[:-1], os.path.isdir(path))  # noqa: PTH112


def files_in(folder: Path, excluded: Rules, most: int | None = None) -> Iterator[Path]:
    """Return, sorted, the files below `folder` that are not hidden, ignored by git or excluded.

    A folder that cannot be listed is among them, to be reported like a file that cannot be read.
    Raise `TooManyFilesError` soon after meeting more than `most` files and folders.
    """
    listing = _Listing(folder, excluded, most)
    listing.add_work_tree(folder, "")
    return (listing.files[way] for way in sorted(listing.files, key=_in_order_of_a_walk))


def _in_order_of_a_walk(way: str) -> str:
    return way.replace("/", "\0")


class _Listing:
    """The files of one named folder. A *way* is a path relative to that folder."""

    def __init__(self, root: Path, excluded: Rules, most: int | None) -> None:
        self._root, self._prefix, self._excluded, self._most = root, prefix_of(root), excluded, most
        self._count = 0
        self.files: dict[str, Path] = {}

    def add_work_tree(self, folder: Path, way: str) -> None:
        """List ahead in batches, ask git about each batch, and abandon the folders it ignores."""
        tree = WorkTree(folder)
        ignored: set[str] = set()
        nested: dict[str, Path] = {}
        # Git's verdict on the named folder comes with the first batch.
        above = list(accumulate(tree.way_to_folder.split("/")[:-1], "{}/{}".format))
        entries = self._entries(folder, way, ignored, nested)
        is_ignored_whole = False
        while batch := list(islice(entries, _ENTRIES_PER_QUESTION)):
            if not is_ignored_whole:
                ways = {tree.way_to_folder + each[len(way) :]: each for each, _ in batch}
                matched = tree.matched([*above, *ways])
                is_ignored_whole = not matched.isdisjoint(above)
                ignored.update(() if is_ignored_whole else (ways[each] for each in matched))
            for each, file in batch:
                if each not in ignored:
                    self._add(each, file)
        for path in tree.matched_but_tracked() if ignored else ():
            if path.startswith(tree.way_to_folder):
                self._add_tracked(way + path.removeprefix(tree.way_to_folder))
        for each, repository in nested.items():
            if each not in ignored:
                self.add_work_tree(repository, f"{each}/")

    def _entries(
        self, top: Path, top_way: str, ignored: set[str], nested: dict[str, Path]
    ) -> Iterator[tuple[str, Path | None]]:
        """Yield each entry's way, and its path if it is to be read. Fill `nested` on the way."""
        waiting = deque([(top, top_way)])
        while waiting:
            folder, prefix = waiting.popleft()
            own_way = prefix[:-1]
            try:
                with os.scandir(folder) as entries:
                    for entry in entries:
                        if own_way in ignored:
                            break
                        way, is_folder = prefix + entry.name, entry.is_dir(follow_symlinks=False)
                        if self._is_skipped(way, entry.name, is_folder):
                            continue
                        path = folder / entry.name
                        if is_folder and is_repository(entry.path):
                            nested[way] = path
                        elif is_folder and not os.access(f"{entry.path}/pyvenv.cfg", os.F_OK):
                            waiting.append((path, f"{way}/"))
                        is_file = entry.is_file(follow_symlinks=False) or (
                            entry.is_symlink() and self._leads_to_own_file(path)
                        )
                        yield way, path if is_file else None
            except OSError:
                if folder is top:
                    self.files[own_way] = folder
                else:
                    yield own_way, folder

    def _is_skipped(self, way: str, name: str, is_folder: bool) -> bool:
        if (name[0] == "." and name != ".github") or name in _NOT_ENTERED:
            return True
        return bool(self._excluded) and matches(self._excluded, self._prefix + way, is_folder)

    def _leads_to_own_file(self, path: Path) -> bool:
        """A link may lead anywhere."""
        return os.path.isfile(path) and path.resolve().is_relative_to(self._root.resolve())  # noqa: PTH113

    def _add_tracked(self, way: str) -> None:
        names = way.split("/")
        steps = zip(accumulate(names, "{}/{}".format), names, strict=True)
        is_skipped = any(self._is_skipped(step, name, step != way) for step, name in steps)
        if not is_skipped and self._leads_to_own_file(self._root / way):
            self._add(way, self._root / way)

    def _add(self, way: str, file: Path | None) -> None:
        self._count += 1
        if self._most is not None and self._count > self._most:
            raise TooManyFilesError(f"{self._root}: holds over {self._most:,} files and folders")
        if file is not None:
            self.files[way] = file
