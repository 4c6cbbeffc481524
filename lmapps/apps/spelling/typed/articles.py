"""Choose *a* or *an* by the sound that follows. Whatever is said both ways is left."""

import re
from functools import lru_cache

import numpy as np

from lmapps.apps.spelling.typed.surroundings import (
    gap_before,
    is_amid_english,
    is_listed,
    is_set_off,
    word_at,
)
from lmapps.correct.correction import Edit
from lmapps.correct.passage import Case, Gap, Passage
from lmapps.correct.view import FILLER

BEFORE_A_WORD, BEFORE_A_NAME = 0.95, 0.85

_ALWAYS_CONSONANTS = "bcdgjkpqtvwz"  # both as sounds and as names of letters
_IS_CONSONANT = np.isin(np.arange(256), list(_ALWAYS_CONSONANTS.encode()))
# For each kind of token, the first pattern that fits its start gives its article.
_WORDS = (
    ("an", r"hour|heir|honest|honou?r"),
    (None, r"herb|histor|h(?:otel|omage|ors$|abitual|eroic|eredit|ypothe|orrif|orrend|ierarch)"),
    ("a", r"eu(?!ler)|ewe|once|one(?!r)|oui[jd]|ukr|unanim|unary"),
    ("a", r"uni(?![mnr]|d(?!i)|gn|ss|ter)|unimod|u[bfgklrstv][aeiou]"),
    (None, r"u[aeiou]|u(?!p$|rn$)[a-z]{1,2}$|uber|oa[hx]"),  # url and utc are acronyms
    ("an", r"[aeiou]"),
    ("a", rf"[{_ALWAYS_CONSONANTS}]|y[aeiou]"),
    # These letters' names begin with a vowel, so they must be seen to begin a syllable.
    ("a", r"(?:[fhlmnr]|f[lr]|rh|s(?:[chklmnptw]|c[hr]|[hpt]r|p[hl]|qu)?)[aeiouy]\w"),
)
_ACRONYMS = (
    (None, r"SQL|SCSI|SRAM|UR|EU[A-Z]|ONE|ONCE|OU"),
    ("an", r"[AEIO]"),
    ("a", r"[BCDGJKPQTVWYZ]|U[^AEIOUY]{2,}$|U[SKI]$|UUID"),
    # No syllable begins so, and therefore they are spelled out.
    ("an", r"[FHLMNRSX][^AEIOUY]{2,}$|(?:[HLMNRX][^AEIOUY]|F[^AEIOUYLR]|S[BDFGSV])[A-Z]{1,2}$"),
)
_LETTERS = (("an", r"[aefhilmnorsx]"), ("a", r"[a-z]"))
_NUMBERS = (
    (None, r"0|1[18]\d\d(?!\d)"),  # 0 also stands in for code; 1800 is read in two ways
    ("an", r"8|1[18](?:\d{3})*(?!\d)"),
    ("a", r"[1-9]"),
)
_FIRST_PART = re.compile(r"\d+|[A-Z]+(?=s\b|[^a-z]|$)|[A-Z]?[a-z]+")

# An article never comes before these. There *a* is a name, and *an* a slip for *and* or *on*.
_NEVER_AFTER_ARTICLE = re.compile(
    r"an?|and|any|are|as|at|about|above|across|after|again|against|all|along|also|always|among"
    r"|another|except|around|each|either|else|equal|even|ever|every|i|if|iff|in|inside|instead"
    r"|into|is|it|itself|of|off|on|only|onto|or|other|our|out|outside|over|under|unless|until"
    r"|up|upon|be|because|been|before|both|but|by|can|could|did|do|for|from|had|have|he|her|here"
    r"|him|how|may|more|most|much|my|no|not|now|one|she|should|so|some|such|than|that|the"
    r"|their|them|then|there|these|they|those|to|we|were|what|when|where|which|while"
    r"|who|why|will|with|would|you|your|\w+'(?:t|re|ve|ll|d|m)|\w+[^sui']s|this|his"
)
_BEFORE_A_LABEL = re.compile(
    r"an?|the|letter|variable|array|matrix|vector|point|option|column|parameter|argument|vitamin"
    r"|appendix|plan|part|section|figure|item|case|let|[b-hj-z]"
)
_GAP_AFTER = re.compile(rf"{FILLER}*(?:[ \xa0]{{1,2}}| *\r?\n[ \t{FILLER}]*)[{FILLER}\"“]*")
_GAP_BEFORE = re.compile(rf"[\s(\[—][\"“‘'(\[*_{FILLER}]*$")
_OPENS_CLAUSE = Gap.SENTENCE | Gap.COLON


def wrong_articles(passage: Passage) -> list[Edit]:
    a, an = passage.types.ids(["a", "an"])
    places = np.flatnonzero((passage.type_ids[:-1] == a) | (passage.type_ids[:-1] == an))
    initials = passage.types.spelling[passage.types.offsets[passage.type_ids[places + 1]]]
    is_right = (passage.type_ids[places] == a) & _IS_CONSONANT[initials]
    places = places[~is_right & passage.is_editable[places] & ~passage.opens_sentence[places + 1]]
    view, is_an = passage.view, passage.type_ids[places] == an
    rows = np.column_stack([places, is_an, passage.starts[places + 1], passage.ends[places + 1]])
    return [
        fix
        for at, has_n, start, end in rows.tolist()
        if article_for(view[start:end], view[end : end + 1] == "-") == ("a" if has_n else "an")
        and (fix := _swapped(passage, at))
    ]


def _swapped(passage: Passage, at: int) -> Edit | None:
    if not _is_article(passage, at):
        return None
    article = passage.written_at(at)
    other = article[0] + "n" * (len(article) == 1)
    confidence = BEFORE_A_WORD if passage.cases[at + 1] == Case.LOWER else BEFORE_A_NAME
    return Edit(passage.starts.item(at), passage.ends.item(at), other, confidence)


@lru_cache(1 << 14)
def article_for(token: str, is_compound: bool = False) -> str | None:
    """Return None if speakers differ, or if the spelling does not show the sound."""
    if not (part := _FIRST_PART.match(token)):
        return None
    first = part[0]
    rules: tuple[tuple[str | None, str], ...]
    if first.isdigit():
        rules = _NUMBERS
    elif len(first) == 1:
        is_spelled_out = is_compound if first == token else token[1].isupper()  # x-axis, iPhone
        rules, first = _LETTERS if is_spelled_out else (), first.lower()
    elif first.isupper():
        rules = _ACRONYMS
    elif token.islower() and not is_listed(first):
        return None  # perhaps it is the word that is mistyped, or else it is spelled out
    else:
        rules, first = _WORDS, first.lower()
    return next((article for article, start in rules if re.match(start, first)), None)


def _is_article(passage: Passage, at: int) -> bool:
    opens_clause = passage.gaps[at] & _OPENS_CLAUSE
    if passage.cases[at] != Case.LOWER and (not opens_clause or passage.cases[at] == Case.UPPER):
        return False
    is_compound = gap_before(passage, at + 2).startswith("-")
    is_bare = passage.gaps[at] == Gap.SPACE
    return bool(
        _GAP_BEFORE.search(" " * (at == 0) + gap_before(passage, at))
        and _GAP_AFTER.fullmatch(gap_before(passage, at + 1))
        and not is_set_off(passage, at)
        and not passage.is_shouted[at]
        and not (at and is_bare and _BEFORE_A_LABEL.fullmatch(word_at(passage, at - 1)))
        and (is_compound or not _NEVER_AFTER_ARTICLE.fullmatch(word_at(passage, at + 1)))
        and is_amid_english(passage, at)
    )
