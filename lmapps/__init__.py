"""N-gram language models and the applications built on them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lmapps.apps.classify.classifier import LanguageModelClassifier
    from lmapps.apps.ctc.decoder import CtcDecoder
    from lmapps.apps.filter.filtering import filter_documents
    from lmapps.apps.filter.scoring.scorer import DocumentScorer
    from lmapps.apps.rerank.reranker import Reranker
    from lmapps.apps.spelling.corrector import SpellCorrector
    from lmapps.correct.correction import Correction
    from lmapps.evaluation.running import evaluate
    from lmapps.lm.combine.cache import CacheModel
    from lmapps.lm.combine.mixing import mix
    from lmapps.lm.loading import load
    from lmapps.lm.model import NgramModel
    from lmapps.lm.neural.model import NeuralModel
    from lmapps.lm.scorer import Scorer
    from lmapps.lm.transformer.model import Transformer
    from lmapps.support.errors import InputError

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

# Imported on first use, so that `import lmapps` does not pay for numba or NLTK.
_HOMES = {
    "CacheModel": "lm.combine.cache",
    "Correction": "correct.correction",
    "CtcDecoder": "apps.ctc.decoder",
    "DocumentScorer": "apps.filter.scoring.scorer",
    "InputError": "support.errors",
    "LanguageModelClassifier": "apps.classify.classifier",
    "NeuralModel": "lm.neural.model",
    "NgramModel": "lm.model",
    "Reranker": "apps.rerank.reranker",
    "Scorer": "lm.scorer",
    "SpellCorrector": "apps.spelling.corrector",
    "Transformer": "lm.transformer.model",
    "evaluate": "evaluation.running",
    "filter_documents": "apps.filter.filtering",
    "load": "lm.loading",
    "mix": "lm.combine.mixing",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'lmapps' has no attribute {name!r}")
    return getattr(import_module(f"lmapps.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
