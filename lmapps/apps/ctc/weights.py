"""How much the language model counts beside the sound."""

from typing import Annotated

import msgspec

from lmapps.lm.model import NgramModel
from lmapps.text.weights_file import SavedWeights

Weight = Annotated[float, msgspec.Meta(ge=-100, le=100)]


class Weights(SavedWeights, frozen=True):
    """A word adds `alpha * ln P(word | context) + beta` to the acoustic log probability."""

    alpha: Annotated[float, msgspec.Meta(ge=0, le=100)] = 0.55
    beta: Weight = -1.0
    unknown_penalty: Weight = 4.0
    """-log10 of the chance that a word is one that the model lacks."""

    @classmethod
    def default(cls, model: NgramModel | None) -> Weights:
        return cls() if model else cls(0.0, 0.0, 0.0)
