"""N-gram language models and the applications built on them."""

# Each is imported on first use, so that `import lmapps` does not pay for numba or NLTK.
lazy from lmapps.apps.classify.classifier import LanguageModelClassifier
lazy from lmapps.apps.ctc.decoder import CtcDecoder
lazy from lmapps.apps.filter.filtering import filter_documents
lazy from lmapps.apps.filter.scoring.scorer import DocumentScorer
lazy from lmapps.apps.rerank.reranker import Reranker
lazy from lmapps.apps.spelling.corrector import SpellCorrector
lazy from lmapps.correct.correction import Correction
lazy from lmapps.evaluation.running import evaluate
lazy from lmapps.lm.combine.cache import CacheModel
lazy from lmapps.lm.combine.mixing import mix
lazy from lmapps.lm.loading import load
lazy from lmapps.lm.model import NgramModel
lazy from lmapps.lm.neural.model import NeuralModel
lazy from lmapps.lm.scorer import Scorer
lazy from lmapps.lm.transformer.model import Transformer
lazy from lmapps.support.errors import InputError

__all__ = [
    "CacheModel",
    "Correction",
    "CtcDecoder",
    "DocumentScorer",
    "InputError",
    "LanguageModelClassifier",
    "NeuralModel",
    "NgramModel",
    "Reranker",
    "Scorer",
    "SpellCorrector",
    "Transformer",
    "evaluate",
    "filter_documents",
    "load",
    "mix",
]
