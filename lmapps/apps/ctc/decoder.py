"""The CTC decoder that users call."""

import os
from collections.abc import Iterable
from copy import copy
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np

from lmapps.apps.ctc.labels import Labels, label_list, written
from lmapps.apps.ctc.logits import Logits, as_matrix
from lmapps.apps.ctc.matching import Matcher, check_labels
from lmapps.apps.ctc.stream import Stream, Transcript
from lmapps.apps.ctc.weights import Weight, Weights
from lmapps.decode.ctc.beam import Limits
from lmapps.decode.ctc.search import Search
from lmapps.lm.builtin import ENGLISH
from lmapps.lm.foreign import is_only_for_english
from lmapps.lm.model import NgramModel
from lmapps.lm.scorer import Scorer
from lmapps.support.arrays import Array
from lmapps.support.errors import InputError
from lmapps.support.output import PathLike
from lmapps.support.threads import parallel_map
from lmapps.text.files import plain_words
lazy from lmapps.apps.ctc.tuning import Tuning, tune

MAX_BEAM_WIDTH = 10_000
Floor = Annotated[float, msgspec.Meta(le=0)]
_FRAMES_TO_FIND_THE_BLANK = 50
_SINKING = 0.35


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How to search. A decoder takes these as keywords, and so does each of its methods."""

    beam_width: Annotated[int, msgspec.Meta(ge=1, le=MAX_BEAM_WIDTH)] = 32
    beam_prune_logp: Floor = -8.0
    """A hypothesis is dropped once it is this far behind the best, in natural log."""
    token_min_logp: Floor = -5.0
    max_tokens: Annotated[int, msgspec.Meta(ge=1, le=100)] = 10
    """In a frame, the best label is tried, and up to this many that reach `token_min_logp`."""
    hotwords: tuple[str, ...] = ()
    hotword_weight: Weight = 10.0

    def limits(self) -> Limits:
        """No weight can help a hot word whose letters were pruned, so the floors sink with it."""
        lower = _SINKING * max(self.hotword_weight, 0) * bool(self.hotwords)
        floors = self.beam_prune_logp - lower, self.token_min_logp - lower
        return Limits(self.beam_width, self.max_tokens, *floors)


class Beam(NamedTuple):
    """A transcript as pyctcdecode gives it."""

    text: str
    last_lm_state: None
    text_frames: list[tuple[str, tuple[int, int]]]
    logit_score: float
    lm_score: float
    """The total, acoustic part included."""


class CtcDecoder:
    """Turns a CTC model's output into text, with an n-gram model in the search.

    >>> CtcDecoder(["", "a", "i"]).decode([[0.1, 0.9, 0.0]])
    'a'

    `model` is an n-gram model, its path, or None. `blank` is a label, an id, "first" or "last".
    `weights` is what `tune` found; `alpha` and `beta` override it. `options` are `Options`.
    """

    def __init__(
        self,
        labels: Labels,
        model: Scorer | PathLike | None = ENGLISH,
        *,
        blank: int | str | None = None,
        alpha: float | None = None,
        beta: float | None = None,
        weights: Weights | PathLike | None = None,
        **options: Any,
    ) -> None:
        self.labels, self.blank = label_list(labels), blank
        self.model = _checked(
            NgramModel.load(model) if isinstance(model, str | os.PathLike) else model
        )
        if isinstance(weights, str | os.PathLike):
            weights = Weights.load(weights)
        self.weights = changed(
            weights or Weights.default(self.model), {"alpha": alpha, "beta": beta}
        )
        self.options = changed(Options(), options)
        self._matchers: dict[int, Matcher] = {}
        if self.model:
            check_labels(written(self.labels, len(self.labels) + 1, -1), self.model)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_matchers": {}}  # they hold addresses, and are soon made again

    def decode(self, logits: Logits, **options: Any) -> str:
        """Return the best text. `logits` is (frames, labels), or their probabilities or logs."""
        return self._decoded(logits, options).text

    def decode_batch(
        self, batch: Iterable[Logits], lengths: Iterable[int] | None = None, **options: Any
    ) -> list[str]:
        """Decode utterances on all cores. `lengths` counts the frames that are not padding."""
        options = msgspec.structs.asdict(changed(self.options, options))  # an iterator is read once
        return list(
            parallel_map(lambda each: self.decode(each, **options), self._cut(batch, lengths))
        )

    def transcripts(self, logits: Logits, count: int = 10, **options: Any) -> list[Transcript]:
        """Return the best few texts, with their scores and their words' frames."""
        return self._decoded(logits, options).transcripts(count)

    def decode_beams(self, logits: Logits, count: int = 10, **options: Any) -> list[Beam]:
        """Return the best few texts as pyctcdecode does, so that transformers can call this."""
        options.pop("prune_history", None)  # always done, and at no loss to the list
        return [
            Beam(text, None, [(w.word, (w.start, w.end)) for w in words], acoustic_score, score)
            for text, score, acoustic_score, words in self.transcripts(logits, count, **options)
        ]

    def stream(self, **options: Any) -> Stream:
        own, weights = changed(self.options, options), self.weights

        def begin(frames: Array, uses_model: bool) -> tuple[Search, list[str]]:
            matcher = self._matcher_for(frames)
            in_use = weights if uses_model else Weights.default(None)
            language = matcher.language(in_use, own.hotwords, own.hotword_weight)
            return Search(language, matcher.model, own.limits()), matcher.texts

        return Stream(
            len(self.labels), begin, self.model if is_only_for_english(self.model) else None
        )

    def tune(self, batch: Iterable[Logits], references: Iterable[str]) -> Tuning:
        """Adopt the weights that make the fewest word errors, if cross-validation agrees."""
        matrices, texts = [as_matrix(each, len(self.labels)) for each in batch], list(references)
        if len(matrices) != len(texts):
            raise InputError(f"there are {len(texts)} references for {len(matrices)} utterances")

        def decode(weights: Weights) -> list[str]:
            trial = copy(self)
            trial.weights, trial._matchers = weights, self._matchers
            return trial.decode_batch(matrices)

        tuning = tune(self.weights, decode, texts)
        self.weights = tuning.weights
        return tuning

    def _decoded(self, logits: Logits, options: dict[str, Any]) -> Stream:
        stream = self.stream(**options)
        stream.close(logits)
        return stream

    def _cut(self, batch: Iterable[Logits], lengths: Iterable[int] | None) -> Iterable[Logits]:
        if lengths is None:
            return batch
        matrices, sizes = (
            [as_matrix(each, len(self.labels)) for each in batch],
            list(map(int, lengths)),
        )
        if len(sizes) != len(matrices):
            raise InputError(f"there are {len(sizes)} lengths for {len(matrices)} utterances")
        if any(not 0 <= size <= len(each) for each, size in zip(matrices, sizes, strict=True)):
            raise InputError(
                "a length is more than its utterance's frames; count frames, not samples"
            )
        return [each[:size] for each, size in zip(matrices, sizes, strict=True)]

    def _matcher_for(self, frames: Array) -> Matcher:
        if (width := frames.shape[1]) not in self._matchers:
            self._matchers[width] = Matcher(written(self.labels, width, self.blank), self.model)
        if (
            width > len(self.labels)
            and self.blank is None
            and len(frames) >= _FRAMES_TO_FIND_THE_BLANK
        ):
            wins = np.bincount(frames[:2000].argmax(axis=1), minlength=width)
            if wins[-1] == 0 and wins[0] > 0.4 * wins.sum():
                raise InputError(
                    f"the logits have a width of {width:,} for {len(self.labels):,} labels, and"
                    " the last column is no blank; if the first is, give the blank as first"
                )
        return self._matchers[width]


def changed[Settings: (Options, Weights)](settings: Settings, changes: dict[str, Any]) -> Settings:
    """Return `settings` with the changes that are not None, checked."""
    if not (given := {name: value for name, value in changes.items() if value is not None}):
        return settings
    if "hotwords" in given:
        words = given["hotwords"]
        given["hotwords"] = (words,) if isinstance(words, str) else tuple(map(str, words))
    plain = {
        name: each.item() if isinstance(each, np.generic) else each for name, each in given.items()
    }
    try:
        return msgspec.convert(msgspec.structs.asdict(settings) | plain, type(settings))
    except msgspec.ValidationError as error:
        raise InputError(plain_words(error)) from error


def _checked(model: object) -> NgramModel | None:
    if model is None:
        return None
    if not isinstance(model, NgramModel):
        raise InputError("the search needs one table of n-grams, not a neural or a mixed model")
    if model.tokenizer.normalize not in ("lower", "none"):
        raise InputError("a stem or lemma model cannot spell words; train with --normalize lower")
    return model
