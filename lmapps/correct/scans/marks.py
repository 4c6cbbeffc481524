"""Choose among the recogniser's choices for what no word list covers: punctuation and capitals.

This comes before the words are judged, since a mark may be a letter, as in `(hat` or a lone `|`.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from lmapps.correct.correction import Alternative, Verdict
from lmapps.correct.judge.context import Context
from lmapps.correct.judge.features import Features, around, lead
from lmapps.correct.judge.trees import built_in_judge
from lmapps.correct.page import UNSEEN, Choices
from lmapps.correct.propose.language import Language
from lmapps.correct.propose.lexicon import ZIPF_STEP, Trait
from lmapps.correct.scans.passage import ScannedPassage, protected
from lmapps.correct.scans.wear import allowing_for_confidence
from lmapps.correct.view import FILLER, overwrite
from lmapps.support.arrays import Floats, Ints, offsets
from lmapps.text.hyphenation import HYPHENS
from lmapps.text.vocabulary import UNKNOWN
from lmapps.text.words import GLUE, code_points

THRESHOLD = 0.55
WEAR_REACH = 300  # characters on each side
_REACH = 2  # tokens on each side that the model reads
_TOKEN = re.compile(r"\S+")
# A mark, a digit that stands alone, or a word's first letter. A hyphen that ends a line stays.
_DOUBTFUL = re.compile(rf"(?![{HYPHENS}]\n)[^\w\s{FILLER}]|_|\b\d\b|(?<![\w'’])(?<!-\n)[^\W\d_]")

# The judge knows a character by its rank here, where like ones stand together.
_RANKED = "\0\n .!?:;,-—_~'’‘\"”“)]([{}|/*°10IAa"


class Marks(NamedTuple):
    """Candidates, in order: put a character, or nothing, in place of the one at an offset."""

    offsets: Ints
    characters: tuple[str, ...]
    confidences: Floats
    ranks: Ints


@cache
def _rank_by_code() -> Ints:
    ranks = np.full(0x2100, _RANKED.index("°"), np.int8)
    for code in range(len(ranks)):
        if (character := chr(code)).isalnum():
            ranks[code] = _RANKED.index("0" if character.isdigit() else "aA"[character.isupper()])
    ranks[list(map(ord, _RANKED))] = range(len(_RANKED))
    return ranks


def _ranks_of(text: str) -> Ints:
    return _rank_by_code().take(code_points(text), mode="clip")


def with_marks_fixed(language: Language, text: str, view: str, choices: Choices) -> ScannedPassage:
    fixes: dict[int, Alternative] = {}
    if marks := proposed(view, choices, language.is_english):
        seen = features(language, view, choices, marks)
        estimates = allowing_for_confidence(built_in_judge("marks").probabilities(seen), seen)
        for each in np.argsort(estimates)[np.sort(estimates) >= THRESHOLD].tolist():
            confidence = round(float(estimates[each]), 4)
            fixes[int(marks.offsets[each])] = Alternative(marks.characters[each], confidence)
    edits = [(at, at + 1, fixes[at].replacement or _nothing(view, at)) for at in sorted(fixes)]
    amended = overwrite(view, edits)
    passage = ScannedPassage(text, amended, choices)
    verdicts = {}
    for at in sorted(fixes):  # one that has become part of a word is reported with that word
        start, end, words = at, at + 1, passage.words_in(at, at + 1)
        if words.start < words.stop:
            start, end = int(passage.starts[words.start]), int(passage.ends[words.start])
        written = amended[start:end].replace(GLUE, "").replace(FILLER, "")
        verdicts[start] = Verdict(start, end, [fixes[at]._replace(replacement=written)])
    passage.mark_fixes = list(verdicts.values())
    return passage


def _nothing(view: str, at: int) -> str:
    return GLUE if view[at - 1 : at].isalpha() and view[at + 1 : at + 2].isalpha() else FILLER


def proposed(view: str, choices: Choices, is_english: bool) -> Marks | None:
    is_free = choices["own"] > UNSEEN
    for start, end in (span for spans in protected(view) for span in spans):
        is_free[start:end] = False
    places = [at for found in _DOUBTFUL.finditer(view) if is_free[at := found.start()]]
    columns = zip(
        places, *(choices[name][places].tolist() for name in ("others", "confidences")), strict=True
    )
    rows = [
        (at, character, confidence, rank)
        for at, others, confidences in columns
        for rank, (character, confidence) in enumerate(
            _rivals(view, at, dict(zip(others, confidences, strict=True)), is_english)
        )
    ]
    if not rows:
        return None
    at, characters, confidences, ranks = zip(*rows, strict=True)
    return Marks(np.array(at), characters, np.array(confidences), np.array(ranks))


def _rivals(
    view: str, at: int, others: dict[str, float], is_english: bool
) -> Iterator[tuple[str, float]]:
    if view[at].isalpha():
        return ((other, each) for other, each in others.items() if other == view[at].swapcase())
    others[""] = others.pop(" ", UNSEEN)
    if is_english and not view[at - 1 : at].isalnum():
        others.setdefault("I", UNSEEN)
    return iter(others.items())


def features(language: Language, view: str, choices: Choices, marks: Marks) -> Features:
    at, lexicon = marks.offsets, language.lexicon
    starts, ends = np.array([token.span() for token in _TOKEN.finditer(view)]).T
    tokens = starts.searchsorted(at, "right") - 1
    lows, highs = starts.take(tokens - _REACH, mode="clip"), ends.take(tokens + _REACH, mode="clip")
    changes = zip(lows.tolist(), at.tolist(), marks.characters, highs.tolist(), strict=True)
    changed = [view[low:here] + new + view[here + 1 : high] for low, here, new, high in changes]
    printed = [view[low:high] for low, high in zip(lows.tolist(), highs.tolist(), strict=True)]
    gain = np.subtract(*_scores(language, changed + printed).reshape(2, -1))

    ranks = _ranks_of(view + "\0\0")
    is_quote, is_curly = (np.isin(ranks, _ranks_of(each)) for each in ("\"'“”‘’", "“”’"))
    passage = ScannedPassage(view, view)
    words = np.append(passage.ids_in(lexicon.vocabulary), UNKNOWN)
    following = passage.ends.searchsorted(at, "right")
    cases, lengths = np.append(passage.cases, -1), np.append(passage.ends - passage.starts, 0)
    return {
        "gain": gain,
        "lead": lead(gain + marks.confidences / 20, at),
        "printed": ranks[at],
        "meant": _ranks_of("".join(each or "\0" for each in marks.characters)),
        **{f"character{step:+}": ranks[np.maximum(at + step, -1)] for step in (-3, -2, -1, 1, 2)},
        "choice": marks.confidences,
        "choice_rank": marks.ranks,
        "printed_choice": choices["own"][at],
        "choice_lead": marks.confidences - choices["own"][at],
        "word_confidence": choices["word"][at],
        "confidence_around": confidence_around(choices, at),
        "token_length": (ends - starts)[tokens],
        "curly_share": np.full(len(at), is_curly.sum() / (is_quote.sum() + 1)),
        "case_after": cases[following],
        "zipf_after": ZIPF_STEP * lexicon.frequencies[words[following]],
        "is_proper_after": lexicon.traits[words[following]] & Trait.PROPER > 0,
        "length_after": lengths[following],
        "second_case_after": cases.take(following + 1, mode="clip"),
        "case_before": cases[following - 1],
        "length_before": lengths[following - 1],
        "zipf_before": ZIPF_STEP * lexicon.frequencies[words[following - 1]],
    }


def confidence_around(choices: Choices, at: Ints) -> Floats:
    """How clean the print is, by the recogniser's confidence in the words nearby."""
    return around(choices["word"], at, WEAR_REACH) / around(np.ones(len(choices)), at, WEAR_REACH)


def _scores(language: Language, windows: list[str]) -> Floats:
    """Score short texts as the corrector reads them."""
    numbers = {window: number for number, window in enumerate(dict.fromkeys(windows))}
    text = "\u2029 ".join(numbers)
    scores = np.zeros(len(numbers))
    if len(passage := ScannedPassage(text, text)):
        words = passage.ids_in(language.lexicon.vocabulary)
        edges = offsets([len(window) + 2 for window in numbers])
        owners = edges.searchsorted(passage.starts[passage.opens_sentence], "right") - 1
        np.add.at(scores, owners, Context(language, passage, words).sentence_scores(passage))
    return scores[[numbers[window] for window in windows]]
