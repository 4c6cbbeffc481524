"""The recogniser's other choices of letter: one more source of candidates, and evidence on all."""

from itertools import combinations_with_replacement

import numpy as np
from rapidfuzz.distance import Levenshtein

from lmapps.correct.judge.features import Features, lead, spellings
from lmapps.correct.judge.shortlist import Shortlist
from lmapps.correct.page import UNSEEN, Choices
from lmapps.correct.propose.candidates import Candidates, LookedUp
from lmapps.correct.propose.lexicon import Lexicon, Trait
from lmapps.correct.scans.marks import confidence_around
from lmapps.support.arrays import Floats, Ints, offsets, ranges, rank_in_runs
from lmapps.text.vocabulary import UNKNOWN
from lmapps.text.words import GLUE, code_points, from_code_points

# On the channel's scale: any other letter, each point of confidence behind, and each later rank.
CHANGE_COST, COST_PER_POINT, COST_PER_RANK = 0.6, 0.022, 0.15
CHEAPEST, MOST_CHANGES, HIGHEST_COST = 9, 3, 7.0
# The ways to pick up to MOST_CHANGES of a word's choices. A smaller subset repeats a member.
_PICKS = combinations_with_replacement(range(CHEAPEST), MOST_CHANGES)
_SUBSETS = np.array(list({frozenset(each): each for each in _PICKS}.values()))
_IS_IN_SUBSET = (_SUBSETS[..., None] == np.arange(CHEAPEST)).any(axis=1)
_SHARED = """
    gain odds cost lead edits span words_gained length zipf typed_zipf is_listed case typed_again
    meant_elsewhere typos_near unlisted_far same_start before after between is_stray
"""


def spelled_by_choices(text: LookedUp, choices: Choices, lexicon: Lexicon) -> Candidates:
    """Return the listed words that a few of each word's cheapest choices spell."""
    positions = np.flatnonzero(text.is_open)
    starts, ends = text.passage.starts[positions], text.passage.ends[positions]
    places, letters, costs = _cheapest(choices, starts, ends)
    totals = np.einsum("wc,sc->ws", costs, _IS_IN_SUBSET)
    owners, subsets = np.nonzero(totals < HIGHEST_COST)

    lengths = (ends - starts + 1)[owners]
    edges = offsets(lengths)
    codes = code_points(text.passage.view + " ")[ranges(starts[owners], lengths)]
    codes[edges[1:] - 1] = ord(" ")
    changes = owners[:, None], _SUBSETS[subsets]
    codes[edges[:-1, None] + places[changes]] = letters[changes]
    strings = from_code_points(codes).lower().replace(GLUE, "").replace("’", "'").split(" ")[:-1]

    words, positions = lexicon.vocabulary.ids(strings, missing=UNKNOWN), positions[owners]
    is_new = (lexicon.traits[words] & Trait.TARGET > 0) & (words != text.words[positions])
    return Candidates.single_words(
        positions[is_new], 1, words[is_new], totals[owners, subsets][is_new]
    )


def _cheapest(choices: Choices, starts: Ints, ends: Ints) -> tuple[Ints, Ints, Floats]:
    """Return a row for each word: the places of its cheapest letters, those, and their costs."""
    own = choices[ranges(starts, ends - starts)]
    owners = np.repeat(np.arange(len(starts)), ends - starts)
    behind = np.maximum(own["own"][:, None] - own["confidences"], 0)
    at, ranks = np.nonzero(np.strings.isalpha(own["others"]))
    costs = CHANGE_COST + COST_PER_POINT * behind[at, ranks] + COST_PER_RANK * ranks
    rows = np.column_stack(
        [rank_in_runs(owners)[at], own["others"][at, ranks].view(np.uint32), costs]
    )
    order = np.lexsort((costs, owners[at]))
    columns = rank_in_runs(owners[at][order])
    kept = order[columns < CHEAPEST]
    table = np.full((len(starts), CHEAPEST, 3), HIGHEST_COST)
    table[owners[at][kept], columns[columns < CHEAPEST]] = rows[kept]
    return table[..., 0].astype(int), table[..., 1].astype(np.uint32), table[..., 2]


def choice_features(
    shortlist: Shortlist, lexicon: Lexicon, choices: Choices, estimates: Floats, general: Features
) -> Features:
    """Set the first judge's `estimates` beside what the recogniser made of each change."""
    passage, candidates = shortlist.passage, shortlist.candidates
    starts = passage.starts[candidates.positions]
    ends = passage.ends[candidates.positions + candidates.spans - 1]
    pairs, places = spellings(shortlist, lexicon)
    rows = []
    for start, end, place in zip(starts.tolist(), ends.tolist(), places.tolist(), strict=True):
        rows.append(_support(passage.view[start:end], pairs[place][1], choices[start:end]))
    unseen, least_choice, surest, behind, least_sure = np.array(rows).T
    log_odds = np.log10(estimates + 1e-9) - np.log10(1 + 1e-9 - estimates)
    return {name: general[name] for name in _SHARED.split()} | {
        "estimate": log_odds,
        "estimate_lead": lead(log_odds, candidates.positions),
        "estimates_here": np.bincount(candidates.positions, estimates)[candidates.positions],
        "unseen_changes": unseen,
        "least_choice": least_choice,
        "surest_changed": surest,
        "least_sure": least_sure,
        "choices_behind": behind,
        "choices_lead": lead(log_odds - COST_PER_POINT * behind, candidates.positions),
        "word_confidence": np.minimum(choices["word"][starts], choices["word"][ends - 1]),
        "confidence_around": confidence_around(choices, starts),
    }


def _support(printed: str, meant: str, choices: Choices) -> tuple[float, ...]:
    places = [at for at, letter in enumerate(printed) if letter != GLUE]
    rows = choices.tolist()
    olds, news = [], []
    for edit in Levenshtein.editops([printed[at].lower() for at in places], list(meant)):
        old, new = edit.src_pos, edit.dest_pos
        others, confidences, own, _ = rows[places[min(old, len(places) - 1)]]
        seen = (
            c for other, c in zip(others, confidences, strict=True) if other.lower() == meant[new]
        )
        news.append(next(seen, UNSEEN) if edit.tag == "replace" else UNSEEN)
        olds.append(own)
    least_sure = min(rows[at][2] for at in places)
    return (
        news.count(UNSEEN),
        min(news, default=0),
        max(olds, default=0),
        sum(olds) - sum(news),
        least_sure,
    )
