"""Give each word the accents that make its line likeliest."""

import re
import unicodedata
from collections import defaultdict

from lmapps.lm.base import LanguageModel

_WORD = re.compile(r"(\w+)")
_REACH = 8  # words on either side that are scored with a candidate


def without_accents(text: str) -> str:
    letters = (
        each for each in unicodedata.normalize("NFD", text) if not unicodedata.combining(each)
    )
    return unicodedata.normalize("NFC", "".join(letters))


class Restorer:
    def __init__(self, model: LanguageModel) -> None:
        self.model = model
        self.forms: dict[str, list[str]] = defaultdict(list)
        for word in model.vocabulary:
            self.forms[without_accents(word).lower()].append(word.lower())

    def restore(self, line: str) -> str:
        parts = _WORD.split(line)  # the words are at the odd places
        for at in range(1, len(parts), 2):
            word = parts[at]
            forms = [_cased_like(word, form) for form in self.forms.get(word.lower(), ())]
            if len(forms) > 1:
                before = "".join(parts[max(at - 2 * _REACH, 0) : at])
                after = "".join(parts[at + 1 : at + 2 * _REACH])
                scores = self.model.score_batch([before + form + after for form in forms])
                parts[at] = forms[scores.argmax()]
            elif forms:
                parts[at] = forms[0]
        return "".join(parts)


def _cased_like(word: str, form: str) -> str:
    return "".join(b.upper() if a.isupper() else b for a, b in zip(word, form, strict=False))
