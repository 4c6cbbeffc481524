"""Work out how a buffer is to be checked: as `spellfix` would check its file."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from lmapps.apps.spelling.corrector import SpellCorrector
from lmapps.apps.spelling.files import discovery
from lmapps.apps.spelling.files.correctors import Correctors, word_files
from lmapps.apps.spelling.files.ignoring import is_repository
from lmapps.apps.spelling.files.library import Library
from lmapps.apps.spelling.files.project import ProjectFinder
from lmapps.apps.spelling.files.settings import (
    FOR_A_FILE,
    Settings,
    SettingsFinder,
    Values,
    checked,
    merged,
)
from lmapps.apps.spelling.prose import page_files
from lmapps.apps.spelling.prose.markup import ALIASES, FORMATS, PLAIN
from lmapps.apps.spelling.server.buffers import Buffer
from lmapps.console import describe
from lmapps.support.errors import InputError

_MOST_CORRECTORS = 8
# By the editors' names for languages.
_MARKUPS = {
    **{name: name for name in FORMATS if name != "notebook"},
    **ALIASES,
    **dict.fromkeys(("", "plaintext", "plain", "mail", "org"), PLAIN),
    **dict.fromkeys(("gitcommit", "git-commit", "scminput"), "commit"),
    **dict.fromkeys(("plaintex", "context", "rsweave"), "latex"),
    "restructuredtext": "rst",
    "markdown.mdx": "mdx",
}


class Setup(NamedTuple):
    """All that decides a buffer's findings, but for its text and its project's."""

    corrector: SpellCorrector
    markup: str | None
    """None if the buffer is not to be read."""
    is_strict: bool
    settings: Settings
    uses_project: bool
    word_files: list[Path]
    problem: str = ""
    """What is wrong with the settings, which are then left out."""

    def is_like(self, other: Setup) -> bool:
        return self[:3] == other[:3] and self.uses_project == other.uses_project

    @property
    def file_for_new_words(self) -> Path | None:
        """Settings may come from a stranger, so they cannot lead a write out of their folder."""
        folder = self.settings.folder.resolve()
        return next((f for f in self.word_files if f.resolve().is_relative_to(folder)), None)


@dataclass
class Workspace:
    roots: Sequence[Path] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    """The editor's settings. The project's own outrank them."""
    _correctors: Correctors = field(default_factory=lambda: Correctors(_MOST_CORRECTORS))

    def setup(self, buffer: Buffer) -> Setup:
        path, folder = buffer.path, self._folder_of(buffer.path)
        nearest = None
        try:
            if path or self.roots:
                nearest = SettingsFinder(folder).nearest(path or folder)
            settings = nearest or Settings(folder)
            own = {k: v for k, v in self.options.items() if k.replace("_", "-") in FOR_A_FILE}
            beneath = checked(own, FOR_A_FILE, folder, "the editor's settings")
            return self._setup(
                buffer, replace(settings, configured=merged([beneath, settings.configured]))
            )
        except (InputError, OSError) as error:
            problem = f"{describe(error)}. Until that is mended, defaults apply and Fix all is off."
        with suppress(InputError, OSError):
            return self._setup(buffer, Settings(nearest.folder if nearest else folder))._replace(
                problem=problem
            )
        corrector = self._correctors.of(merged([{}]), Path(os.devnull))  # its words are at fault
        return Setup(corrector, _markup(buffer, {}), False, Settings(folder), True, [], problem)

    def _setup(self, buffer: Buffer, settings: Settings) -> Setup:
        path = buffer.path
        values, has_home = settings.at(path), bool(path or self.roots)
        is_excluded = path and settings.excludes(path)
        return Setup(
            self._correctors.of(values, settings.folder),
            None if is_excluded else _markup(buffer, values),
            values.get("strict", False),
            settings,
            bool(path) and not values.get("no-project"),
            word_files(values, settings.folder) if has_home else [],
        )

    def library(self, setup: Setup) -> Library:
        """Return a new one, which sees the project as it is now."""
        comments = setup.settings.at().get("comments")  # which the editor may have asked for
        settings = SettingsFinder(setup.settings.folder, {"comments": True} if comments else {})
        finder = ProjectFinder(list(map(str, self.roots)), settings, setup.settings.excluded)
        return Library(setup.corrector, [], finder if setup.uses_project else None)

    def _folder_of(self, path: Path | None) -> Path:
        """Return where the project's words belong, if it has no settings yet."""
        if not path:
            return next(iter(self.roots), Path(os.devnull))
        homes = (each for each in path.parents if each in self.roots or is_repository(str(each)))
        return next(homes, path.parent)


def _markup(buffer: Buffer, values: Values) -> str | None:
    """The file's name decides, as it does for the command. The editor speaks where that is mute."""
    comments, path = values.get("comments", False), buffer.path
    by_editor = _MARKUPS.get(buffer.language)
    if path:
        markup = discovery.markup_of(path, is_named=True, comments=comments)
        markup = (by_editor or PLAIN) if markup == PLAIN else markup
    else:
        markup = by_editor or (discovery.markup_of_code(buffer.language) if comments else None)
    markup = values.get("markup") or markup
    return None if markup in page_files.FORMATS else markup
