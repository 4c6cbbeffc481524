"""What the models that can be saved have in common: a file, a description and a way to travel."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Self

from lmapps.lm.base import LanguageModel
from lmapps.support.archive import SIGNS_OF_DAMAGE, Archive, Origin, damaged
from lmapps.support.arrays import Array
from lmapps.support.errors import InputError
from lmapps.support.output import PathLike
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import Vocabulary


class StoredModel(LanguageModel):
    """A model opened from a file is pickled as that file's path and checksum, others by value."""

    kind: ClassVar[str]
    origin: Origin | None = None

    @abstractmethod
    def _contents(self) -> tuple[dict[str, Any], Mapping[str, Array]]:
        """Return the settings and arrays that are particular to this kind."""

    @classmethod
    @abstractmethod
    def _restored(cls, archive: Archive, tokenizer: Tokenizer) -> Self:
        """Undo `_contents`. Raise ValueError if anything is amiss."""

    @abstractmethod
    def _sizes(self) -> dict[str, Any]: ...

    def description(self) -> dict[str, Any]:
        sizes = {"vocabulary": len(self.vocabulary), **self._sizes()}
        return {"order": self.order, **self._settings(), **sizes}

    def save(self, path: PathLike) -> None:
        if is_arpa_name(path):
            raise InputError(f"{path}: ARPA holds only n-gram models, not this {self.kind}")
        self.archive().save(path)

    def archive(self) -> Archive:
        settings, arrays = self._contents()
        spelling = self.vocabulary.as_array()
        return Archive(self.kind, self._settings() | settings, {"vocabulary": spelling, **arrays})

    @classmethod
    def from_archive(cls, archive: Archive, path: PathLike = "the model") -> Self:
        try:
            tokenizer = Tokenizer.named(
                archive.settings["tokenizer"], archive.settings["normalize"]
            )
            model = cls._restored(archive, tokenizer)
        except SIGNS_OF_DAMAGE as error:
            raise damaged(path) from error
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
        return {
            "smoothing": self.smoothing,
            "tokenizer": self.tokenizer.name,
            "normalize": self.tokenizer.normalize,
            "sentence_markers": self.sentence_markers,
        }


def vocabulary_in(archive: Archive) -> Vocabulary:
    return Vocabulary.from_bytes(archive.arrays["vocabulary"].tobytes())


def is_arpa_name(path: PathLike) -> bool:
    return str(path).lower().endswith((".arpa", ".arpa.gz"))
