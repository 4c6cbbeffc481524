"""How much each kind of evidence counts, and the file that keeps it."""

import math
from collections.abc import Sequence
from typing import Annotated

import msgspec

from lmapps.support.errors import InputError
from lmapps.text.weights_file import SavedWeights

LM_WEIGHT, UNKNOWN_PENALTY, RARITY, CACHE = 0.5, 2.5, 0.33, 0.9
FULL_VOCABULARY, LEAST_TRUST = 150_000, 0.5
TRANSFORMER_WEIGHT = 0.55
BESIDE_A_TRANSFORMER = 0.1  # the share of their say that models of words then keep, rarity apart
Weight = Annotated[float, msgspec.Meta(ge=-1e100, le=1e100)]  # so that totals stay finite


class Weights(SavedWeights, frozen=True):
    """All are relative to the recogniser's score, whose weight is 1.

    The values here are for a file that lacks the field. `default` gives those for having no file.
    """

    lm: tuple[Weight, ...]
    unknown_penalty: tuple[Weight, ...]
    """These two have an entry for each model."""
    word_bonus: Weight = -0.5
    rank_penalty: Weight = 3.75
    """In a list without scores, the score is minus this times the log2 of the rank."""
    unscored_word_bonus: Weight = 1.0
    """Stands for `word_bonus` in a list without scores."""
    risk: Weight = 0.0
    """The cost of each word error that is expected if another hypothesis is the right one."""
    sharpness: Weight = 1.0
    """Scales the totals into the log probabilities of that expectation."""
    ngrams: dict[str, Weight] = msgspec.field(default_factory=dict)
    cut_off_penalty: Weight = 0.0
    """The share that a cut-off hypothesis forfeits of what the models give it over a whole one."""
    variants: Weight = 0.0
    """At 1, hypotheses that differ only in case and punctuation pool their probability."""
    rarity: tuple[Weight, ...] = ()
    """For each model, gives back what words cost for being rare, which the recogniser knows too."""
    cache: Weight = 0.0
    """Favours the words that the neighbouring lists have."""
    recount: Weight = 1.0
    """The share of its weights that a model keeps in a list whose scores already include it, and
    that the built-in one keeps in a list in another language."""
    characters: Weight = 0.0
    disagreement: tuple[Weight, Weight] = (0.0, 0.0)
    """The cost of each word, and of each letter, that differs from the recogniser's hypotheses."""
    proposal: Weight = 0.0
    """The cost of not being one of those."""
    phrases: dict[str, Annotated[int, msgspec.Meta(ge=1, le=1 << 62)]] = msgspec.field(
        default_factory=dict
    )
    """Whole utterances to propose, and how often each is said."""

    def __post_init__(self) -> None:
        if not len(self.lm) == len(self.unknown_penalty) == len(self.rarity or self.lm):
            raise InputError("lm, unknown_penalty and rarity need one entry for each model")

    @classmethod
    def default(cls, vocabularies: Sequence[int | None]) -> Weights:
        """Take each model's number of words, or None for a transformer. A kind shares a weight."""
        transformers = vocabularies.count(None)
        share = BESIDE_A_TRANSFORMER if transformers else 1.0
        others = len(vocabularies) - transformers

        def by_model(for_words: float, for_transformers: float = 0.0) -> tuple[float, ...]:
            return tuple(
                for_transformers / transformers
                if size is None
                else for_words * _trust(size) / others
                for size in vocabularies
            )

        return cls(
            lm=by_model(LM_WEIGHT * share, TRANSFORMER_WEIGHT),
            unknown_penalty=by_model(UNKNOWN_PENALTY * share),
            rarity=by_model(RARITY),
            word_bonus=0.0 if others else -0.5,
            rank_penalty=4.0,
            unscored_word_bonus=-0.25,
            cache=CACHE,
            recount=0.0,
            cut_off_penalty=1.0,
            variants=1.0,
        )


def _trust(words: int) -> float:
    """A model that knows few words has read little, and is more often wrong."""
    return min(max(math.sqrt(words / FULL_VOCABULARY), LEAST_TRUST), 1.0)
