"""Tell a recogniser's text in another language, which the built-in model would only damage."""

from typing import Any

from lmapps.lm.model import BuiltInModel, NgramModel
from lmapps.text.vocabulary import UNKNOWN

# It lacks about half the words of French or German, and seldom a fifth of misheard English.
_LEAST_UNKNOWN, _LEAST_SHARE = 4, 0.25


def is_only_for_english(model: object) -> bool:
    """Any other model is the user's own choice for the language."""
    return isinstance(model, BuiltInModel)


def is_foreign(unknown: Any, words: Any) -> Any:
    """Take how many of a text's words the model lacks and how many there are, or arrays of both."""
    return (unknown >= _LEAST_UNKNOWN) & (unknown >= _LEAST_SHARE * words)


def is_foreign_text(model: NgramModel, text: str) -> bool:
    ids = model.vocabulary.encode(model.tokenizer.prepare_sentences([text]), False).tolist()
    return bool(is_foreign(ids.count(UNKNOWN), len(ids) - 1))  # the first begins the sentence


def left_out_of(count: int, kind: str) -> str:
    return (
        f"the English model was left out of {count:,} {kind}{'s' * (count != 1)} with many unknown"
        " words; for another language, name a --model of it"
    )
