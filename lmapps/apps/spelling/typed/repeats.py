"""Find a word typed twice, and leave the doublings that English allows."""

import re

import numpy as np

from lmapps.apps.spelling.typed.surroundings import (
    gap_before,
    is_amid_english,
    is_listed,
    is_set_off,
    neighbours,
    word_at,
)
from lmapps.correct.correction import Edit
from lmapps.correct.passage import Case, Gap, Passage
from lmapps.correct.view import FILLER

FUNCTION_WORD, OTHER_WORD = 0.95, 0.7

_FUNCTION_WORDS = re.compile(
    r"the|an?|its|their|your|our|my|these|those|each|every|some|any|all|and|or|but|if|when|where"
    r"|which|while|because|than|as|of|to|in|on|at|by|for|from|with|into|about|between|is|are|was"
    r"|were|be|been|being|has|have|does|will|would|can|could|should|must|may|might|not|also|only"
    r"|i|we|they|he|she|\w+n't"
)
_RIGHTLY_DOUBLED = re.compile(
    # Two clauses meet; a word is stressed; a sound or a name is made of two halves.
    r"had|that|do|it|you|her|his|this|there|here|what|them|me|us|one|\w"
    r"|very|really|so|much|many|more|far|long|big|little|tiny|old|great|good|bad|well|too|ever"
    r"|never|no|yes|yeah|now|please|way|super|quite|pretty|real|again|out|up|down|off|over|back"
    r"|ha|ho|hee|bye|blah|bla|yada|knock|tut|night|hush|chop|boo|goody|hear|come|go|wink|nudge"
    r"|bang|beep|tick|choo|cha|la|da|na|foo|bar|test|dot|dash|plus|minus|slash|star"
    # A number multiplies itself; in software, a kind of thing is also its own name.
    r"|hundred|thousand|\w+illion|zero|two|three|four|five|six|seven|eight|nine|ten|twenty|fifty"
    r"|type|template|class|function|method|module|file|name|value|key|option|command|object|field"
    r"|attribute|property|element|tag|list|set|string|data|user|group|link|build|run|log|help"
)
# The first word of the pair may belong to a verb before it, as in "log in in the morning".
_VERBS_WITH = {
    "in": r"log|sign|check|opt|plug|pass|fill|built|buil[dt]|c[ao]m|turn|hand|br[io][nu]|pull|read"
    r"|t[ao][ko]|put|let|g[aieo][vt]|join|mov|kick|s?lock|zoom|link|compil|swap|typ(?:ed|ing)|drop"
    r"|believ|interest|result|liv|work|stay|fit|se[nt]|fed|feed|mix|merg|bak|tun|step|walk",
    "on": r"turn|switch|log|sign|g[oe]|went|c[ao]m|carr|mov|rel[iy]|depend|work|pass|put|tr[iy]"
    r"|h[oe]ld|t[ao][ko]|later|so$|earl|based|focus|agree|operat|act|r[au]n|decid|call",
    "to": r"refer|point|listen|talk|sp[eo][ak]|connect|subscrib|wr[io]t|sen[dt]|agree|adher|belong"
    r"|attend|respond|resort|switch|convert|assign|appl[iy]",
    "for": r"ask|look|search|car[ei]|account|pa[iy]|wait|call|test|check",
    "with": r"deal|work|beg[iau]n|start|agree|liv|play|interact",
    "by": r"pass|g[oe]|went|st[ao][no]d|c[ao]m|stop|drop|abid|clos|near",
    "of": r"th[io][nu]|dispos|aware|heard?$|care",
    "at": r"look|arriv|aim",
    "about": r"talk|th[io][nu]|car[ei]|worr|c[ao]m",
    "as": r"such|known",
}
_OBJECTS = re.compile(r"it|them|this|that|these|those|you|him|her|me|us|<num>")
# After these a clause may end in its own verb: "what it is is", "where we are are".
_OPENS_SUBJECT = re.compile(r"(?:what|who|where?|how|which)(?:ever)?|all")
_VERBS = re.compile(r"is|are|was|were|has|have|does|can|will")
# The second word is the name of a keyword, as in "for for loops".
_AFTER_KEYWORD = re.compile(r"(?:loop|statement|keyword|operator|clause|block|expression|gate)s?")

_SPACE = re.compile(r"[ \xa0]{1,2}")
_LINE_BREAK = re.compile(rf" *(\r?\n[ \t{FILLER}]*)")
_OPENING_MARKUP, _CLOSING_MARKUP = re.compile(rf" {FILLER}+"), re.compile(rf"{FILLER}+ ")


def doubled_words(passage: Passage) -> list[Edit]:
    """A fix across a line break holds that break, and is to be written as it is."""
    is_pair = passage.type_ids[1:] == passage.type_ids[:-1]
    places = np.flatnonzero(is_pair)
    places = places[
        (passage.gaps[places + 1] == Gap.SPACE)
        & passage.is_editable[places]
        & passage.is_editable[places + 1]
        # Three in a row are meant.
        & (np.diff(places, prepend=-2) > 1)
        & (np.diff(places, append=len(passage) + 1) > 1)
    ]
    return [
        Edit(*edit, confidence)
        for at in places.tolist()
        if (confidence := _confidence(passage, at)) and (edit := _edit(passage, at))
    ]


def _confidence(passage: Passage, at: int) -> float:
    word = word_at(passage, at)
    near = neighbours(passage, at).tolist()
    before = [word_at(passage, place) for place in near if place < at]
    after = [word_at(passage, place) for place in near if place > at + 1]
    if not (_stands_free(passage, at) and is_amid_english(passage, at)):
        return 0
    if _FUNCTION_WORDS.fullmatch(word):
        return 0 if _is_grammatical(word, before, after) else FUNCTION_WORD
    is_in_sentence = any(map(_FUNCTION_WORDS.fullmatch, before + after))
    is_marked = FILLER in gap_before(passage, at + 1).partition("\n")[0]
    is_slip = is_in_sentence and not is_marked and not _RIGHTLY_DOUBLED.fullmatch(word)
    return OTHER_WORD if is_slip and is_listed(word) else 0


def _stands_free(passage: Passage, at: int) -> bool:
    """Whether neither word is a name, part of a compound, or set off as a word that is meant."""
    is_capital = passage.cases[at] == Case.CAPITAL and passage.opens_sentence[at]
    is_cased_as_prose = passage.written_at(at + 1) == "I" or (
        passage.cases[at + 1] == Case.LOWER and (is_capital or passage.cases[at] == Case.LOWER)
    )
    before, after = gap_before(passage, at), gap_before(passage, at + 2)
    is_meant = is_set_off(passage, at) or is_set_off(passage, at + 1)
    is_attached = re.search(r"[^\s(\[\"“—]$", before.rstrip(FILLER)) or re.match(
        r"[^\s.,;:!?)\]\"”—]", after.lstrip(FILLER)
    )
    return bool(is_cased_as_prose and not is_meant and not is_attached)


def _is_grammatical(word: str, before: list[str], after: list[str]) -> bool:
    if not after or _AFTER_KEYWORD.fullmatch(after[0]) or before[-1:] == ["the"]:
        return True
    if word in ("a", "i"):  # letters in a row
        return any(len(each) == 1 for each in (*before[-1:], after[0]))
    if _VERBS.fullmatch(word):
        return any(map(_OPENS_SUBJECT.fullmatch, before[-5:-1]))
    verbs = before[-2:] if before and _OBJECTS.fullmatch(before[-1]) else before[-1:]
    return word in _VERBS_WITH and any(re.match(_VERBS_WITH[word], verb) for verb in verbs)


def _edit(passage: Passage, at: int) -> tuple[int, int, str] | None:
    """Remove one of the two words with its space. Markup and line breaks stay where they are."""
    view, first, between = passage.view, passage.written_at(at), gap_before(passage, at + 1)
    start, first_end = passage.starts.item(at), passage.ends.item(at)
    second_start, end = passage.starts.item(at + 1), passage.ends.item(at + 1)
    if _SPACE.fullmatch(between):
        return start, end, first
    if _OPENING_MARKUP.fullmatch(between) and first.islower():
        return start, first_end + 1, ""
    if _CLOSING_MARKUP.fullmatch(between):
        return second_start - 1, end, ""
    if not (line_break := _LINE_BREAK.fullmatch(between)):
        return None
    is_plain = FILLER not in between
    # Only a letter may come to start a line: a dash or a number there could be markup.
    if view[end : end + 1] == " " and view[end + 1 : end + 2].isalpha():
        return (start, end + 1, first + between) if is_plain else (second_start, end + 1, "")
    if at and gap_before(passage, at).lstrip(f",;:){FILLER}") == " ":
        if is_plain:
            return start - 1, end, line_break[1] + first
        return start - 1, start + line_break.start(1) + len(first), ""
    return None
