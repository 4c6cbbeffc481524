"""How much each kind of evidence counts, and the file that keeps it."""

from collections.abc import Sequence
from typing import Annotated

import msgspec

from lmapps.text.weights_file import SavedWeights

LM_WEIGHT, UNKNOWN_PENALTY = 0.3, 2.5
TRANSFORMER_WEIGHT = 0.4
BESIDE_A_TRANSFORMER = 0.3  # the share of their weight that models of words then keep
Weight = Annotated[float, msgspec.Meta(ge=-1e100, le=1e100)]  # so that totals stay finite


class Weights(SavedWeights, frozen=True):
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
    def default(cls, are_transformers: Sequence[bool]) -> "Weights":
        """Models of a kind share that kind's weight."""
        transformers = sum(are_transformers)
        share = BESIDE_A_TRANSFORMER if transformers else 1.0
        share /= max(len(are_transformers) - transformers, 1)
        return cls(
            tuple(
                TRANSFORMER_WEIGHT / transformers if each else LM_WEIGHT * share
                for each in are_transformers
            ),
            tuple(0.0 if each else UNKNOWN_PENALTY * share for each in are_transformers),
            cut_off_penalty=1.0,
            variants=1.0,
        )
