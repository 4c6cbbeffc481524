"""The network's arithmetic, written so that it runs on NumPy's arrays and PyTorch's alike.

    features        = project(relu(hidden(the embeddings of the previous n - 1 words)))
    P(word | those) = softmax(embeddings @ features + biases)

The softmax may have two levels. Its head then holds the common words and some classes, and a
rare word's probability is its class's, times its own within the class (Goodman 2001).
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from msgspec import Meta
from numpy.lib.stride_tricks import sliding_window_view

from lmapps.lm.store.lookup import MAX_ORDER
from lmapps.support.arrays import Ints
from lmapps.text.vocabulary import NO_WORD, SPECIAL_WORDS, START

Tensor = Any
"""A NumPy array or a PyTorch tensor. PyTorch is optional, so its type cannot be named."""
Weights = Mapping[str, Tensor]


@dataclass(frozen=True)
class Shape:
    """The network's sizes. Embeddings are kept for the classes, NO_WORD and the words, in turn."""

    order: Annotated[int, Meta(ge=2, le=MAX_ORDER)]
    words: int
    dimensions: int
    hidden: int
    """With 0 there is no hidden layer, and the model is log-linear."""
    group_size: Annotated[int, Meta(ge=len(SPECIAL_WORDS))]
    """Words in the softmax's head, and in each class. Ids run from common words to rare."""

    @property
    def classes(self) -> int:
        return (self.words - 1) // self.group_size

    @property
    def first_word(self) -> int:
        """The row of the word with id 0."""
        return self.classes + 1

    @cached_property
    def cuts(self) -> list[int]:
        """The row at which each class begins."""
        return [self.first_word + self.group_size * (n + 1) for n in range(self.classes)]

    @property
    def weights(self) -> dict[str, tuple[int, ...]]:
        rows, width = self.first_word + self.words, (self.order - 1) * self.dimensions
        layer = {"hidden": (width, self.hidden), "hidden_biases": (self.hidden,)}
        return {
            "embeddings": (rows, self.dimensions),
            "biases": (rows,),
            **(layer if self.hidden else {}),
            "projection": (self.hidden or width, self.dimensions),
        }


def ngrams_of(ids: Ints, places: Ints, order: int) -> Ints:
    """Return the n-gram that ends at each place, with NO_WORD for all before its sentence."""
    padded = np.pad(ids, (order - 1, 0), constant_values=NO_WORD)
    ngrams = sliding_window_view(padded, order)[places]
    is_cut_off = np.logical_or.accumulate(ngrams[:, :0:-1] <= START, axis=1)[:, ::-1]
    ngrams[:, :-1][is_cut_off] = NO_WORD
    return ngrams


def features(
    weights: Weights, embedded: Tensor, dropout: Callable[[Tensor], Tensor] = lambda values: values
) -> Tensor:
    """Return a vector for each context, given its words' embeddings."""
    values = dropout(embedded.reshape(len(embedded), -1))
    if "hidden" in weights:
        values = dropout((values @ weights["hidden"] + weights["hidden_biases"]).clip(0))
    return values @ weights["projection"]


def choices(
    shape: Shape, groups: Sequence[tuple[Tensor, Tensor]], vectors: Tensor, words: Ints
) -> Iterator[tuple[Ints, Tensor, Ints]]:
    """Yield each softmax that leads to `words`: whose it is, its logits, and the right entries.

    `groups` are the embeddings and the biases of the head, and then of each class.
    """
    numbers, places = np.divmod(words.astype(np.int64), shape.group_size)
    in_head = np.where(numbers == 0, places + shape.first_word, numbers - 1)
    yield np.arange(len(words)), logits(groups[0], vectors), in_head
    for number in np.unique(numbers[numbers > 0]):
        rows = np.flatnonzero(numbers == number)
        yield rows, logits(groups[number], vectors[rows]), places[rows]


def logits(group: tuple[Tensor, Tensor], vectors: Tensor) -> Tensor:
    embeddings, biases = group
    return vectors @ embeddings.T + biases
