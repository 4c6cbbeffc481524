"""Read an evaluation's TOML file, and find its mistakes before any long work."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from lmapps import plugin
from lmapps.evaluation.candidates import Candidate, candidates_of
from lmapps.evaluation.corpus import CorpusSettings
from lmapps.evaluation.keys import Key, required_keys
from lmapps.support.errors import InputError
from lmapps.task import Task
from lmapps.text.files import TextFile

EXAMPLE = Path(__file__).with_name("example") / "example.toml"
DEFAULT_MODELS = {"order": [1, 2, 3], "smoothing": ["laplace", "witten-bell", "kneser-ney"]}


@dataclass
class _Document:
    """The top of the file. Its tables wait until `folder` is known."""

    title: str | None = None
    folder: Path | None = None
    corpus: Any = field(default_factory=dict)
    models: Any = field(default_factory=DEFAULT_MODELS.copy)
    tasks: Any = None
    other_tasks: bool | None = None


class NamedTask(NamedTuple):
    name: str
    key: Key
    task: Task
    is_asked_for: bool


@dataclass
class Config:
    key: Key
    title: str
    corpus: CorpusSettings
    candidates: list[Candidate]
    tasks: list[NamedTask] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, path: Path) -> Config:
        given = Key(path, path.parent).bound(TextFile(path).toml(), _Document)
        top = Key(path, given.folder or path.parent)
        corpus = (top / "corpus").bound(given.corpus, CorpusSettings)
        candidates = candidates_of(top / "models", given.models, corpus)
        config = cls(top, given.title or path.stem, corpus, candidates)
        with_others = given.tasks is None if given.other_tasks is None else given.other_tasks
        tables = {} if given.tasks is None else (top / "tasks").table(given.tasks)
        config._add_tasks(tables, with_others)
        return config

    def _add_tasks(self, tables: dict[str, Any], with_others: bool) -> None:
        """`with_others` adds every installed task that needs no settings."""
        key, (working, broken) = self.key / "tasks", plugin.installed()
        targets = {name: each.task for name, each in working.items() if each.task}
        names = {name.replace("-", "_"): name for name in (*targets, *broken)}
        key.check_names(tables, names)
        self.notes += [plugin.complaint(name, problem) for name, problem in broken.items()]
        for spelled in dict.fromkeys([*tables, *(names if with_others else ())]):
            if (name := names[spelled]) in broken:
                continue
            try:
                kind = plugin.resolve(targets[name])
                needs_settings = bool(required_keys(kind))
            except (InputError, TypeError) as error:
                self.notes.append(plugin.complaint(name, str(error)))
                continue
            if spelled in tables:
                for place, table in (key / name).tables(tables[spelled]):
                    self._add_task(name, place, table, kind)
            elif not needs_settings:
                self.tasks.append(NamedTask(name, key / name, kind(), False))

    def _add_task(self, name: str, key: Key, table: dict[str, Any], kind: type[Task]) -> None:
        if "name" in table:
            name += ": " + (key / "name").converted(table.pop("name"), str)
        if any(name == each.name for each in self.tasks):
            raise (key / "name").error("tasks of one kind need different names")
        self.tasks.append(NamedTask(name, key, key.bound(table, kind), True))
