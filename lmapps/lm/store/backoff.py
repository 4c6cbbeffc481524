"""Choose the backoff weights that make the probabilities after every context sum to one.

backoff(h) = (1 - the sum of P(w | h)) / (1 - the sum of P(w | h less its first word)),
where both sums are over the words w that are listed after h.
"""

import numpy as np

from lmapps.support.arrays import Array, Flags, Floats, Ints

# With float32 scores, less probability than this cannot be told from none.
NEGLIGIBLE = 1e-7


class Successors:
    """The words that follow some contexts, `fanouts[0]` of them after the first, and so on."""

    def __init__(
        self, fanouts: Ints, probabilities: Floats, lower: Floats, is_listed: Flags | bool = True
    ) -> None:
        """`lower` is P(word | a shorter context). A word that is not listed backs off to it."""
        self.probabilities, self.lower, self.is_listed = probabilities, lower, is_listed
        self.contexts = np.repeat(np.arange(len(fanouts)), fanouts)
        self.listed_mass, self.lower_mass = (
            np.bincount(self.contexts, each * is_listed, len(fanouts))
            for each in (probabilities, lower)
        )

    def renormalized(self) -> tuple[Floats, Floats]:
        """Return each word's probability, and each context's backoff weight."""
        scales, backoffs = backoff_weights(self.listed_mass, self.lower_mass)
        listed = scales[self.contexts] * self.probabilities
        if self.is_listed is True:
            return listed, backoffs
        return np.where(self.is_listed, listed, backoffs[self.contexts] * self.lower), backoffs


def backoff_weights(seen: Array, seen_by_lower: Array) -> tuple[Floats, Floats]:
    """Give each context's spare probability to the words that it has not seen.

    The arguments total the seen words' probabilities, at this order and at the one below.
    Return a scale for the seen words, which is 1 unless nothing can be passed on, and the backoff.
    """
    spare, room = 1 - seen, 1 - seen_by_lower
    has_room = room > NEGLIGIBLE
    # Rounding can swallow a tiny share; unseen words must not become impossible because of it.
    spare = np.where(has_room, np.maximum(spare, NEGLIGIBLE), 0)
    scales = np.divide(1 - spare, seen, out=np.ones(len(seen)), where=seen > 0)
    return scales, np.divide(spare, room, out=np.ones(len(seen)), where=has_room)
