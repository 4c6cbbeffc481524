"""What applications may ask of a language model."""

from typing import Protocol, runtime_checkable

from lmapps.support.arrays import Floats, Ints
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import Vocabulary

LOG_PROB_FLOOR = -200.0
"""Stands for log10 0 where impossible texts must still be compared. It is below any real score."""


@runtime_checkable
class Scorer(Protocol):
    """Scores arrays of word ids, many at a call. All scores are log10."""

    vocabulary: Vocabulary
    tokenizer: Tokenizer
    order: int
    smoothing: str
    sentence_markers: bool

    def log_probs(self, contexts: Ints, words: Ints) -> Floats:
        """Score each word after its row of `contexts`, which NO_WORD pads on the left."""

    def stream_log_probs(self, ids: Ints) -> Floats:
        """Score each id after those before it. START and NO_WORD begin afresh and score 0."""

    def next_distribution(self, context: Ints) -> Floats:
        """Return the probability, not its logarithm, of every word after `context`."""
