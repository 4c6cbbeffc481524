"""What a second process compiles during a first run of the corrector."""

import numpy as np

from lmapps.correct.judge.trees import built_in_judge
from lmapps.correct.propose.candidates import AMONG_TERMS
from lmapps.correct.propose.channel import built_in_channel
from lmapps.correct.propose.lexicon import Trait, english_lexicon
from lmapps.correct.propose.search import Searcher
from lmapps.text.tokenizers import Tokenizer


def rehearse_correcting() -> None:
    """Call the kernels that need no language model, which is still being unpacked."""
    Searcher(english_lexicon(), built_in_channel("typing")).search(["wrod"], AMONG_TERMS)
    judge = built_in_judge("english")
    judge.probabilities({name: np.zeros(1) for name in judge.names})
    Tokenizer("char").tokens("word")
    english_lexicon().with_terms({"wrod": 3.0}, Trait.TERM)
