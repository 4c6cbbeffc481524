"""Interpolate models of any kind, by asking each of them at every query."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import msgspec
import numpy as np

from lmapps.lm.base import LanguageModel, checked_ids
from lmapps.lm.model import NgramModel
from lmapps.lm.neural.model import NeuralModel
from lmapps.lm.stored import SavedSettings, StoredModel
from lmapps.support.archive import Archive, numbered_arrays
from lmapps.support.arrays import Array, Floats, Ints, exp10, log10
from lmapps.support.errors import InputError
from lmapps.support.options import as_shares
from lmapps.text.vocabulary import NO_WORD, START, UNKNOWN, Vocabulary


class Part:
    """A model seen through a larger vocabulary. The words it lacks share its `<unk>`."""

    def __init__(self, model: LanguageModel, vocabulary: Vocabulary) -> None:
        self.model = model
        own_ids = model.vocabulary.ids_of(vocabulary, missing=UNKNOWN)
        is_lacking = own_ids == UNKNOWN
        # The extra entries are found by NO_WORD, which is -1.
        self.own_ids: Ints = np.append(own_ids, np.int32(NO_WORD))
        self.shares: Floats = np.append(np.where(is_lacking, 1 / is_lacking.sum(), 1.0), 1.0)

    def probabilities(self, ids: Ints) -> Floats:
        return exp10(self.model.stream_log_probs(self.own_ids[ids])) * self.shares[ids]

    def distribution(self, context: Ints) -> Floats:
        own = self.model.next_distribution(self.own_ids[context])
        return own[self.own_ids[:-1]] * self.shares[:-1]


class SavedPart(msgspec.Struct):
    """A model within another's file."""

    kind: str
    settings: dict[str, Any]

    def restored(self, arrays: Mapping[str, Array]) -> StoredModel:
        return MODEL_KINDS[self.kind].from_archive(Archive(self.kind, self.settings, arrays))


class _Saved(SavedSettings):
    weights: list[float]
    parts: list[SavedPart]


class Interpolation(StoredModel):
    """P = the weighted sum of the parts' probabilities, over the union of their vocabularies."""

    kind = "mixed model"

    def __init__(self, models: Sequence[StoredModel], weights: Sequence[float] | Floats) -> None:
        if len(tokenizers := {str(model.tokenizer) for model in models}) > 1:
            names = " and ".join(sorted(tokenizers))
            raise InputError(
                f"mixed models must share a tokenizer, but these have {names};"
                " train them alike, or name the tokenizer when reading an ARPA file"
            )
        if len({model.sentence_markers for model in models}) > 1:
            raise InputError("mixed models must all have sentence markers, or none of them")
        self.weights = as_shares(weights, len(models), "weights, one a model")
        self.vocabulary = Vocabulary.from_bytes(b"".join(bytes(m.vocabulary) for m in models))
        self.models = list(models)
        self.parts = [Part(model, self.vocabulary) for model in models]
        self.tokenizer, self.sentence_markers = models[0].tokenizer, models[0].sentence_markers
        self.order = max(model.order for model in models)
        self.smoothing = "mle" if all(model.smoothing == "mle" for model in models) else "mixture"

    def __repr__(self) -> str:
        return f"<Interpolation of {', '.join(map(repr, self.models))}>"

    def stream_log_probs(self, ids: Ints) -> Floats:
        ids = checked_ids(ids, len(self.vocabulary))
        mixed = self.weights @ [part.probabilities(ids) for part in self.parts]
        return np.where(ids > START, log10(mixed), 0)

    def next_distribution(self, context: Ints) -> Floats:
        context = checked_ids(context, len(self.vocabulary))
        mixed: Floats = self.weights @ [part.distribution(context) for part in self.parts]
        return mixed

    def _sizes(self) -> dict[str, Any]:
        pairs = zip(self.weights, self.models, strict=True)
        return {"parts": ", ".join(f"{share:.3f} {model.kind}" for share, model in pairs)}

    def _contents(self) -> tuple[dict[str, Any], Mapping[str, Array]]:
        archives = [model.archive() for model in self.models]
        parts = [{"kind": each.kind, "settings": each.settings} for each in archives]
        arrays = numbered_arrays(each.arrays for each in archives)
        return {"weights": self.weights.tolist(), "parts": parts}, arrays

    @classmethod
    def _restored(cls, archive: Archive) -> Self:
        saved = archive.settings_as(_Saved)
        models = [part.restored(archive.numbered(n)) for n, part in enumerate(saved.parts)]
        return cls(models, saved.weights)


MODEL_KINDS: dict[str, type[StoredModel]] = {
    each.kind: each for each in (NgramModel, NeuralModel, Interpolation)
}
