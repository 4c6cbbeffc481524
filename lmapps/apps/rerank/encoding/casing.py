"""Write hypotheses as a transformer has seen text written."""

import regex

_PRONOUN = regex.compile(r"(?<![\w'’-])i(?![\w-])")
_SENTENCE_START = regex.compile(r"(?:^|[.!?]\s)\W*\K\p{Ll}")


def as_prose(text: str) -> str:
    """Give ordinary case and a full stop to a text that is all in capitals, or has none."""
    text = " ".join(text.split())
    if not (text.isupper() or text.islower()):
        return text
    text = _SENTENCE_START.sub(lambda match: match[0].title(), _PRONOUN.sub("I", text.lower()))
    return text + "." * text[-1].isalnum()
