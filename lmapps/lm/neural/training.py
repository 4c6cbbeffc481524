"""From text to a network's weights: read, rank the words, set text aside, and descend."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from typing import Annotated

import numpy as np
from msgspec import Meta

from lmapps.lm.neural.network import Shape
from lmapps.lm.training import Training
from lmapps.support.arrays import Floats, Ints
from lmapps.support.errors import InputError
from lmapps.support.options import Count, check_options
from lmapps.text.records import TEXT_FIELD
from lmapps.text.sources import Text, in_field
from lmapps.text.vocabulary import END, SPECIAL_WORDS, START, Vocabulary

DEFAULT_ORDER = 7
SOFTMAXES = ("classes", "full")
_WIDEST = 1 << 14
_SET_ASIDE, _MOST_SET_ASIDE = 0.05, 50_000


@dataclass(frozen=True)
class NeuralTraining:
    """How to train a neural model. The fields are the keywords of `NeuralModel.train`."""

    order: Annotated[int, Meta(ge=2, description="2 or more in a neural model")] | None = None
    """By default 7, or 2 with no hidden layer."""
    dimensions: Annotated[int, Meta(ge=1, le=_WIDEST, description=f"from 1 to {_WIDEST:,}")] = 256
    hidden: Annotated[int, Meta(ge=0, le=_WIDEST, description=f"from 0 to {_WIDEST:,}")] = 768
    softmax: str = "classes"
    dropout: Annotated[float, Meta(ge=0, lt=1, description="from 0 to below 1")] = 0.1
    epochs: Annotated[int, Meta(ge=1, description="1 or more")] = 10
    """The most passes over the corpus."""
    seed: Count = 0
    heldout: Text | None = None
    """Decides when to stop. By default a twentieth of the corpus is set aside."""
    tokenizer: str | None = None
    normalize: str | None = None
    min_count: int = 1
    vocabulary: Text | None = None
    unk_first: bool = False
    sentence_markers: bool = True
    report: Callable[[int, float], None] | None = None
    """Called after each pass with its number and the held-out perplexity."""
    text_field: str = TEXT_FIELD

    def __post_init__(self) -> None:
        check_options(self)
        self.text  # noqa: B018 (check those settings now)
        if self.softmax not in SOFTMAXES:
            raise InputError(f"the softmax is {' or '.join(SOFTMAXES)}, not {self.softmax!r}")
        if not find_spec("torch"):
            raise InputError("training a neural model needs PyTorch: pip install torch")

    @cached_property
    def text(self) -> Training:
        """The settings that concern the text alone."""
        return Training(
            (DEFAULT_ORDER if self.hidden else 2) if self.order is None else self.order,
            tokenizer=self.tokenizer,
            normalize=self.normalize,
            min_count=self.min_count,
            vocabulary=self.vocabulary,
            unk_first=self.unk_first,
            sentence_markers=self.sentence_markers,
            text_field=self.text_field,
        )

    def run(self, corpus: Text) -> tuple[Vocabulary, Shape, dict[str, Floats]]:
        vocabulary, ids = _commonest_first(*self.text.read_text(corpus))
        if not (ids > END).any():
            raise InputError("the corpus has no words")
        if self.heldout is None:
            ids, heldout = self._set_aside(ids)
        else:
            heldout = self.text.text_tokenizer.heldout(
                in_field(self.heldout, self.text_field), vocabulary, self.sentence_markers
            )
        words = len(vocabulary)
        group = words if self.softmax == "full" else group_size(words)
        shape = Shape(self.text.order, words, self.dimensions, self.hidden, group)

        # PyTorch's threads spin while they wait, which is ruinous if anything else is running.
        os.environ.setdefault("GOMP_SPINCOUNT", "3000")
        from lmapps.lm.neural.descent import Descent

        descent = Descent(shape, ids, self.dropout, self.seed)
        return vocabulary, shape, descent.fit(heldout, self.epochs, self.report)

    def _set_aside(self, ids: Ints) -> tuple[Ints, Ints]:
        """Return most sentences, and the rest. A tiny corpus has to serve as both."""
        sentences = np.cumsum(ids == START)
        share = min(_SET_ASIDE, _MOST_SET_ASIDE / len(ids))
        is_held = (sentences % round(1 / share)) == 0
        if not ((ids[is_held] > END).any() and (ids[~is_held] > END).any()):
            return ids, ids
        return ids[~is_held], ids[is_held]


def group_size(words: int) -> int:
    """A smaller softmax would save little beside the cost of the hidden layer."""
    return max(2000, 8 * math.isqrt(words))


def _commonest_first(vocabulary: Vocabulary, ids: Ints) -> tuple[Vocabulary, Ints]:
    special = len(SPECIAL_WORDS)
    counts = np.bincount(ids, minlength=len(vocabulary))[special:]
    ranked = Vocabulary(vocabulary.words[special + at] for at in np.argsort(-counts, kind="stable"))
    return ranked, ranked.ids_of(vocabulary)[ids]
