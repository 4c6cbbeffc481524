"""Evidence that comes from the English word list, its spelling model and the cloze network."""

from functools import cache, lru_cache

import numpy as np
from jellyfish import metaphone
from rapidfuzz.distance import Levenshtein

from lmapps.apps.spelling.typed.foreign import is_foreign
from lmapps.correct.judge.cloze import REACH, Cloze
from lmapps.correct.judge.context import as_seen
from lmapps.correct.judge.features import (
    CLOSE,
    NEAR,
    Features,
    around,
    best_at,
    by_pair,
    lead,
)
from lmapps.correct.judge.shortlist import Shortlist
from lmapps.correct.passage import Gap
from lmapps.correct.propose.lexicon import ZIPF_STEP, Lexicon, Partner, Trait
from lmapps.correct.propose.misspellings import familiarity
from lmapps.english import FOLDER
from lmapps.lm.model import NgramModel, english
from lmapps.support.arrays import Floats, Ints
from lmapps.text.vocabulary import NO_WORD, UNKNOWN

_PREFIXES = """
    anti auto bi bio co counter cross cyber de dis eco geo hyper inter intra macro mega meta micro
    mid mini mis mono multi nano neo neuro non out over poly post pre pro pseudo re self semi sub
    super trans tri ultra un under up
"""
PREFIXES = frozenset(_PREFIXES.split())
# Each suffix, and what the stem may have lost to it.
SUFFIXES = {
    **dict.fromkeys(
        ("'s", "s", "less", "like", "ness", "ful", "ly", "wise", "ment", "ship"), ("",)
    ),
    **dict.fromkeys(
        ("ed", "ing", "er", "ers", "or", "ors", "able", "ability", "ish", "y"), ("", "e")
    ),
    **dict.fromkeys(
        ("ize", "ise", "ized", "ised", "izes", "izing", "ization", "ify"), ("", "e", "y")
    ),
    **dict.fromkeys(("ism", "ist", "ists", "ic", "al", "ity", "ation", "esque"), ("", "e", "y")),
}


@cache
def _cloze() -> Cloze:
    return Cloze(FOLDER / "cloze.weights")


@cache
def _letter_model() -> NgramModel:
    return NgramModel.load(FOLDER / "letters.lm")


def english_features(
    shortlist: Shortlist,
    lexicon: Lexicon,
    pairs: list[tuple[str, str]],
    places: Ints,
    general: Features,
) -> Features:
    passage, candidates = shortlist.passage, shortlist.candidates
    firsts, meant = candidates.positions, candidates.words[:, 0]
    typed = shortlist.words[firsts]
    foreign = is_foreign(lexicon, shortlist.words)
    old, new = _cloze_scores(shortlist, lexicon)
    is_swap = (candidates.spans == 1) & (candidates.words[:, 1] == NO_WORD)
    cloze_gain = np.where(is_swap, new - old, 0)
    cloze_odds = np.where(
        is_swap,
        cloze_gain + general["zipf"] - general["typed_zipf"] - candidates.costs,
        general["odds"],
    )
    both = (cloze_odds + general["odds"]) / 2
    beside = np.array([firsts - 1, firsts + candidates.spans])
    is_confusion = candidates.partner_kinds == Partner.OFTEN_CONFUSED
    best_confusion = best_at(cloze_odds[is_confusion], firsts[is_confusion], len(passage))

    # Only an unlisted word can be a new coinage, and the tests for one are slow.
    odd_pairs = np.unique(places[~general["is_listed"]])
    coinage = np.zeros((len(pairs), 5), np.float32)
    if len(odd_pairs):
        coinage[odd_pairs] = _coinage([pairs[each] for each in odd_pairs], lexicon)
    names = "letter_score", "letter_gain", "prefixed", "suffixed", "compound"
    return {
        **dict(zip(names, coinage[places].T, strict=True)),
        **by_pair(("sound_distance", "only_ending"), _likeness, pairs, places),
        "is_known_fix": familiarity(pairs)[places],
        "partner_kind": candidates.partner_kinds,
        "is_confusion": is_confusion,
        "is_homophone": candidates.partner_kinds == Partner.SOUNDS_ALIKE,
        "size": lexicon.sizes[meant],
        "typed_size": lexicon.sizes[typed],
        "is_proper": lexicon.traits[meant] & Trait.PROPER > 0,
        "typed_is_proper": lexicon.traits[typed] & Trait.PROPER > 0,
        "typed_is_regional": lexicon.traits[typed] & Trait.REGIONAL > 0,
        "typed_foreign_zipf": ZIPF_STEP * lexicon.foreign_frequencies[typed]
        - general["typed_zipf"],
        "foreign_close": around(foreign, firsts, CLOSE, passage),
        "foreign_near": around(foreign, firsts, NEAR, passage),
        "cloze": new,
        "typed_cloze": old,
        "cloze_gain": cloze_gain,
        "cloze_odds": cloze_odds,
        "both_odds": both,
        "least_odds": np.minimum(cloze_odds, general["odds"]),
        "both_lead": lead(both, firsts),
        "both_lead_over_neighbours": both - best_at(both, firsts, len(passage))[beside].max(0),
        "cloze_lead": lead(cloze_odds, firsts),
        "cloze_lead_over_neighbours": cloze_odds
        - best_at(cloze_odds, firsts, len(passage))[beside].max(0),
        "confusion_odds": best_confusion[firsts],
        "confusion_lead": np.maximum(best_confusion[firsts] - cloze_odds, 0) * general["is_listed"],
        "jargon_near": around(_jargon(shortlist, lexicon), firsts, NEAR),
    }


def _jargon(shortlist: Shortlist, lexicon: Lexicon) -> Floats:
    """Rate each word by how much more the model, which has read manuals, expects it."""
    model, passage = english(), shortlist.passage
    ids = model.vocabulary.ids_of(passage.types, missing=UNKNOWN)[passage.type_ids]
    excess = 9 + model.table.log_probs[ids] - ZIPF_STEP * lexicon.frequencies[shortlist.words]
    rated: Floats = excess.clip(0, 1) * shortlist.is_listed * (ids != UNKNOWN)
    return rated


_INFLECTIONS = {"", "s", "es", "d", "ed", "ing", "e", "ly", "n", "r", "er", "y", "ies", "ied"}


@lru_cache(1 << 14)
def _likeness(typed: str, meant: str) -> tuple[float, ...]:
    shared = next(
        (at for at, (a, b) in enumerate(zip(typed, meant, strict=False)) if a != b),
        min(len(typed), len(meant)),
    )
    sounds = (metaphone(word.replace("'", "").replace(" ", "")) for word in (typed, meant))
    return Levenshtein.distance(*sounds), shared >= 3 and {
        typed[shared:],
        meant[shared:],
    } <= _INFLECTIONS


def _coinage(pairs: list[tuple[str, str]], lexicon: Lexicon) -> Floats:
    """Rate typed strings as new words: by their letters, and by the listed words inside them."""
    strings = list(dict.fromkeys(string for pair in pairs for string in pair))
    letters = dict(zip(strings, _letter_model().score_batch(strings).tolist(), strict=True))
    words = list(dict.fromkeys(typed for typed, _ in pairs))
    owners: list[int] = []
    parts: list[str] = []
    for number, word in enumerate(words):
        for kind, first, second in _readings(word):
            owners.append(3 * number + kind)
            parts += first, second
    ids = lexicon.vocabulary.ids(parts, missing=UNKNOWN)
    zipfs = (
        ZIPF_STEP
        * lexicon.frequencies[ids]
        * (lexicon.traits[ids] & (Trait.LISTED | Trait.TERM) > 0)
    )
    best = np.zeros(3 * len(words))
    np.maximum.at(best, np.array(owners, np.int64), np.minimum(zipfs[::2], zipfs[1::2]))
    built = dict(zip(words, best.reshape(-1, 3).tolist(), strict=True))
    return np.array(
        [(letters[t] / (len(t) + 1), letters[m] - letters[t], *built[t]) for t, m in pairs]
    )


def _readings(word: str) -> list[tuple[int, str, str]]:
    """List the ways to read `word` as prefixed (0), suffixed (1) or a compound (2)."""
    readings = [(2, word[:cut], word[cut:]) for cut in range(3, len(word) - 2)]
    for cut in range(2, len(word) - 2):
        if word[:cut] in PREFIXES:
            readings.append((0, word[cut:], word[cut:]))
        stem = word[: cut + 1]
        readings += [(1, stem + lost, stem + lost) for lost in SUFFIXES.get(word[cut + 1 :], ())]
    if word.endswith("s"):
        readings.append((1, word[:-1], word[:-1]))
    return readings


def _cloze_scores(shortlist: Shortlist, lexicon: Lexicon) -> tuple[Floats, Floats]:
    """Rate the typed and the meant word in their blank. A side that has two words scores 0."""
    passage, candidates, guesses, cloze = (
        shortlist.passage,
        shortlist.candidates,
        shortlist.assumed,
        _cloze(),
    )
    meant, numbers = np.unique(np.vstack([candidates.words, guesses.words]), return_inverse=True)
    numbers = numbers.reshape(-1, 2) + len(passage.types)
    encoded = cloze.encode(
        [*passage.types.words, *(lexicon.vocabulary[word] for word in meant.tolist())]
    )
    guessed = np.where(guesses.words == NO_WORD, NO_WORD, numbers[len(candidates) :])
    from_right, from_left = as_seen(
        passage.type_ids, guesses.positions, guesses.positions + guesses.spans, guessed
    )

    blanks, places = np.unique(2 * candidates.positions + candidates.spans - 1, return_inverse=True)
    starts, ends = blanks[:, None] // 2, blanks[:, None] // 2 + blanks[:, None] % 2 + 1
    left, right = starts + np.arange(-REACH, 0), ends + np.arange(REACH)
    neighbours = np.hstack([from_right.take(left, mode="clip"), from_left.take(right, mode="clip")])
    neighbours[np.hstack([left < 0, right >= len(passage)])] = UNKNOWN
    gaps = passage.gaps.take(np.hstack([left + 1, right]), mode="clip")
    gaps[np.hstack([left < -1, right > len(passage)])] = Gap.SPACE
    vectors = cloze.blanks(cloze.vectors("context", encoded)[neighbours], gaps)[places]

    def score(words: Ints) -> Floats:
        scores: Floats = np.einsum("ij,ij->i", vectors, cloze.vectors("filler", encoded[words]))
        return scores

    old, new = score(passage.type_ids[candidates.positions]), score(numbers[: len(candidates), 0])
    return old * (candidates.spans == 1), new * (candidates.words[:, 1] == NO_WORD)
