"""What the models that can be saved have in common: a file, a description and a way to travel."""

from abc import abstractmethod
from collections.abc import Mapping
from enum import Enum, auto
from pathlib import Path
from typing import Any, ClassVar, Self

import msgspec

from lmapps.lm.base import LanguageModel
from lmapps.lm.builtin import ENGLISH
from lmapps.support.archive import MAGIC, Archive, Origin, checking
from lmapps.support.arrays import Array
from lmapps.support.errors import InputError
from lmapps.support.output import PathLike
from lmapps.text.tokenizers import Tokenizer

HUB_PREFIX = "hf:"
ONLY_WHOLE_TEXTS = (
    "a transformer scores only whole texts: use it to rerank lists, in score, perplexity, filter or"
    " evaluate, or as spellfix --second-opinion"
)


def is_transformer_name(path: object) -> bool:
    return isinstance(path, str) and path.startswith(HUB_PREFIX)


class Format(Enum):
    BUILT_IN = auto()
    ARCHIVE = auto()
    KENLM = auto()
    ARPA = auto()


def format_of(path: PathLike) -> Format:
    """Tell a model's format by its first bytes. What is not known is tried as ARPA."""
    if path == ENGLISH:
        return Format.BUILT_IN
    if is_transformer_name(path):
        raise InputError(f"{path}: {ONLY_WHOLE_TEXTS}")
    if not Path(path).is_file():  # a pipe can be read only once, and only ARPA can come by one
        return Format.ARPA
    with Path(path).open("rb") as file:
        start = file.read(len(MAGIC))
    if start.startswith((b"blmt", b"Qblmt")):
        raise InputError(f"{path}: this is an IRSTLM binary; convert it with compile-lm --text=yes")
    return {MAGIC: Format.ARCHIVE, b"mmap lm ": Format.KENLM}.get(start, Format.ARPA)


class SavedSettings(msgspec.Struct, omit_defaults=True, kw_only=True):
    """What the file of every kind of model records."""

    smoothing: str
    tokenizer: str
    normalize: str
    sentence_markers: bool
    pieces: str = ""

    def text_tokenizer(self) -> Tokenizer:
        return Tokenizer.named(self.tokenizer, self.normalize, self.pieces)


class StoredModel(LanguageModel):
    """A model opened from a file is pickled as that file's path and checksum, others by value."""

    kind: ClassVar[str]
    origin: Origin | None = None

    @abstractmethod
    def _contents(self) -> tuple[dict[str, Any], Mapping[str, Array]]:
        """Return the settings and arrays that are particular to this kind."""

    @classmethod
    @abstractmethod
    def _restored(cls, archive: Archive) -> Self:
        """Undo `_contents`. Raise ValueError if anything is amiss."""

    @abstractmethod
    def _sizes(self) -> dict[str, Any]: ...

    def description(self) -> dict[str, Any]:
        sizes = {"vocabulary": len(self.vocabulary), **self._sizes()}
        return {"order": self.order, **self._settings(), **sizes}

    @classmethod
    def load(
        cls, path: PathLike, tokenizer: str | None = None, normalize: str | None = None
    ) -> Self:
        """Open a saved model of this kind. A tokenizer that is named must be the model's own."""
        model = cls.from_archive(Archive.open(path, cls.kind), path)
        model._check_tokenizer(path, tokenizer, normalize)
        return model

    def _check_tokenizer(self, path: PathLike, name: str | None, normalize: str | None) -> None:
        own = self.tokenizer
        if not own.answers_to(name, normalize):
            raise InputError(
                f"{path}: this model has its own tokenizer, {own}; do not name another"
            )

    def save(self, path: PathLike) -> None:
        if is_arpa_name(path):
            raise InputError(f"{path}: ARPA holds only n-gram models, not this {self.kind}")
        self.archive().save(path)

    def archive(self) -> Archive:
        settings, arrays = self._contents()
        if self.tokenizer.pieces:
            settings = settings | {"pieces": self.tokenizer.pieces}
        spelling = self.vocabulary.as_array()
        return Archive(self.kind, self._settings() | settings, {"vocabulary": spelling, **arrays})

    @classmethod
    def from_archive(cls, archive: Archive, path: PathLike = "the model") -> Self:
        with checking(path):
            model = cls._restored(archive)
        model.origin = archive.origin
        return model

    @classmethod
    def _reopened(cls, origin: Origin) -> Self:
        return cls.from_archive(origin.open(cls.kind), origin.path)

    def __reduce__(self) -> tuple[Any, ...]:
        if self.origin and self.origin.is_intact():
            return self._reopened, (self.origin,)
        return self.from_archive, (self.archive(),)

    def _settings(self) -> dict[str, Any]:
        name, normalize = self.tokenizer.name, self.tokenizer.normalize
        settings = SavedSettings(
            smoothing=self.smoothing,
            tokenizer=name,
            normalize=normalize,
            sentence_markers=self.sentence_markers,
        )
        return dict(msgspec.to_builtins(settings))


def is_arpa_name(path: PathLike) -> bool:
    return str(path).lower().endswith((".arpa", ".arpa.gz"))
