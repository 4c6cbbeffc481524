"""Ways to fold the forms of a word together. Each maps prepared text to prepared text."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

lazy from nltk.corpus import LazyCorpusLoader, WordNetCorpusReader
lazy from nltk.stem import LancasterStemmer, PorterStemmer, SnowballStemmer

from lmapps.support.errors import InputError
from lmapps.text.by_type.rewriting import ByType

Normalizer = Callable[[str], str]

CCNET = "ccnet"
NAMES = "lower, none, stem, lemma, stem-lancaster, stem-LANGUAGE or ccnet"
_MARKER = re.compile(r"<\w+>|</s>")
_CCNET_PUNCTUATION = {
    **dict(zip("，、。´’∶：？！（）；–━►～〈〉【】％", ",,.''::?!();---~<>[]%", strict=True)),
    **dict.fromkeys("„“”«»「」《》", '"'),
    **{"—": " - ", "．": ". ", "…": "..."},
}


@cache
def normalizer(name: str) -> Normalizer:
    if name == "none":
        return str
    if name == "lower":
        return str.lower
    if name == CCNET:
        return lambda lines: "\n".join(map(as_ccnet, lines.split("\n")))
    if name == "lemma":
        return _word_by_word(_lemmatizer())
    if name.partition("-")[0] == "stem":
        return _word_by_word(_stemmer(name.partition("-")[2]))
    raise InputError(f"no normalizer is called {name!r}; choose {NAMES}")


class _CcnetCharacters(dict[int, str]):
    """What each character becomes, worked out when it is first met."""

    def __missing__(self, code: int) -> str:
        category = unicodedata.category(character := chr(code))
        by_category = {"Mn": "", "Cc": "", "Nd": "0"}.get(category, character)
        return self.setdefault(code, _CCNET_PUNCTUATION.get(character, by_category))


_CCNET_CHARACTERS = _CcnetCharacters()


def as_ccnet(text: str) -> str:
    """Normalize as CCNet does. Line ends are deleted, so the result is one line."""
    return unicodedata.normalize("NFD", text.strip().lower()).translate(_CCNET_CHARACTERS)


def _word_by_word(reduce: Normalizer) -> Normalizer:
    rewrite = ByType(lambda words: [w if _MARKER.match(w) else reduce(w) or w for w in words])
    return lambda text: rewrite(text.lower())


def _stemmer(variety: str) -> Normalizer:
    if variety in SnowballStemmer.languages:
        stemmer = SnowballStemmer(variety)
    elif variety in ("", "lancaster"):
        stemmer = LancasterStemmer() if variety else PorterStemmer()
    else:
        choices = ", ".join(SnowballStemmer.languages)
        raise InputError(f"no stemmer for {variety!r}; after stem- put lancaster, {choices}")
    stem: Normalizer = stemmer.stem
    return stem


def _lemmatizer() -> Normalizer:
    class English(WordNetCorpusReader):  # type: ignore[misc]
        def map_wn(self, version: str = "") -> None:
            """Only other languages need this map, which is most of the time to load."""

    try:
        morphy = LazyCorpusLoader("wordnet", English, omw_reader=()).morphy
    except LookupError as error:
        raise InputError(
            "lemmas need WordNet; get it with: python -m nltk.downloader wordnet"
        ) from error

    def lemma(word: str) -> str:
        # With no tagger, verbs go first: as nouns, "was" and "has" are plurals of "wa" and "ha".
        readings = (morphy(word, part_of_speech) for part_of_speech in "vna")
        return next(filter(None, readings), word)

    return lemma
