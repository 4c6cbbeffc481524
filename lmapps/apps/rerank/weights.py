"""How much each kind of evidence counts, and the file that keeps it."""

import json
from typing import Annotated

import msgspec

from lmapps.support.errors import InputError
from lmapps.support.output import PathLike, atomic_write
from lmapps.text.files import TextFile, plain_words

VERSION = 1
LM_WEIGHT, UNKNOWN_PENALTY = 0.3, 2.5
Weight = Annotated[float, msgspec.Meta(ge=-1e100, le=1e100)]  # so that totals stay finite


class _Version(msgspec.Struct):
    version: int = VERSION


class Weights(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """All are relative to the recogniser's score, whose weight is 1."""

    lm: tuple[Weight, ...]
    unknown_penalty: tuple[Weight, ...]
    """These two have an entry for each model."""
    word_bonus: Weight = -0.5
    rank_penalty: Weight = 3.75
    """In a list without scores, the score is minus this times the log2 of the rank."""
    unscored_word_bonus: Weight = 1.0
    """With no score to hold it back, a language model would favour whatever is shortest."""
    risk: Weight = 0.0
    """The cost of each word error that is expected if another hypothesis is the right one."""
    sharpness: Weight = 1.0
    """Scales the totals into the log probabilities of that expectation."""
    ngrams: dict[str, Weight] = msgspec.field(default_factory=dict)
    cut_off_penalty: Weight = 0.0
    """The share that a cut-off hypothesis forfeits of what the models give it over a whole one."""
    variants: Weight = 0.0
    """At 1, hypotheses that differ only in case and punctuation pool their probability."""

    @classmethod
    def default(cls, models: int) -> "Weights":
        return cls(
            (LM_WEIGHT / models,) * models,
            (UNKNOWN_PENALTY / models,) * models,
            cut_off_penalty=1.0,
            variants=1.0,
        )

    def save(self, path: PathLike) -> None:
        with atomic_write(path) as file:
            saved = {"version": VERSION, **msgspec.structs.asdict(self)}
            file.write(json.dumps(saved, indent=1).encode() + b"\n")

    @classmethod
    def load(cls, path: PathLike) -> "Weights":
        file = TextFile(path, is_auxiliary=True)
        if len(values := [value for _, value in file.json_values()]) != 1:
            raise InputError(f"{file.name}: expected one JSON object, as --tune writes")
        try:
            if msgspec.convert(saved := values[0], _Version).version > VERSION:
                raise InputError(f"{file.name}: it is in a newer format; upgrade lmapps")
            saved.pop("version", None)
            return msgspec.convert(saved, cls, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(
                f"{file.name}: {plain_words(error)}; expected weights from --tune"
            ) from error
