"""Write hypotheses as a transformer has seen text written."""

import regex

_PRONOUN = regex.compile(r"(?<![\w'’-])i(?![\w-])")
_SENTENCE_START = regex.compile(r"(?:^|[.!?]\s)\W*\K\p{Ll}")


def in_ordinary_case(text: str) -> str:
    """Give a text that is all in capitals, or has none, those of ordinary prose."""
    if not (text.isupper() or text.islower()):
        return text
    return _SENTENCE_START.sub(lambda match: match[0].title(), _PRONOUN.sub("I", text.lower()))
