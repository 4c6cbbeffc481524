"""Evidence that only English has: its word list, its sounds, and the cloze network."""

from functools import lru_cache

import numpy as np
from jellyfish import metaphone
from rapidfuzz.distance import Levenshtein, Prefix

from lmapps.correct.judge.cloze import cloze_scores
from lmapps.correct.judge.coinage import coinage_features
from lmapps.correct.judge.features import CLOSE, NEAR, Features, around, best_at, by_pair, lead
from lmapps.correct.judge.shortlist import Shortlist
from lmapps.correct.propose.lexicon import ZIPF_STEP, Lexicon, Partner, Trait
from lmapps.correct.propose.misspellings import familiarity
from lmapps.lm.model import english
from lmapps.support.arrays import Floats, Ints
from lmapps.text.vocabulary import UNKNOWN

_INFLECTIONS = {"", "s", "es", "d", "ed", "ing", "e", "ly", "n", "r", "er", "y", "ies", "ied"}
_SHORTEST_STEM = 3


def english_features(
    shortlist: Shortlist,
    lexicon: Lexicon,
    pairs: list[tuple[str, str]],
    places: Ints,
    general: Features,
) -> Features:
    return (
        _from_word_list(shortlist, lexicon, general)
        | _from_cloze(shortlist, lexicon, general)
        | coinage_features(lexicon, pairs, places, general["is_listed"])
        | by_pair(("sound_distance", "only_ending"), _likeness, pairs, places)
        | {"is_known_fix": familiarity(pairs)[places]}
    )


def _from_word_list(shortlist: Shortlist, lexicon: Lexicon, general: Features) -> Features:
    passage, candidates = shortlist.passage, shortlist.candidates
    firsts, kinds = candidates.positions, candidates.partner_kinds
    typed, meant = shortlist.words[firsts], candidates.words[:, 0]
    is_foreign = lexicon.are_foreign(shortlist.words)
    foreign_zipf = ZIPF_STEP * lexicon.foreign_frequencies[typed]
    return {
        "partner_kind": kinds,
        "is_confusion": kinds == Partner.OFTEN_CONFUSED,
        "is_homophone": kinds == Partner.SOUNDS_ALIKE,
        "size": lexicon.sizes[meant],
        "typed_size": lexicon.sizes[typed],
        "is_proper": lexicon.traits[meant] & Trait.PROPER > 0,
        "typed_is_proper": lexicon.traits[typed] & Trait.PROPER > 0,
        "typed_is_regional": lexicon.traits[typed] & Trait.REGIONAL > 0,
        "typed_foreign_zipf": foreign_zipf - general["typed_zipf"],
        "foreign_close": around(is_foreign, firsts, CLOSE, passage),
        "foreign_near": around(is_foreign, firsts, NEAR, passage),
        "jargon_near": around(_jargon(shortlist, lexicon), firsts, NEAR),
    }


def _from_cloze(shortlist: Shortlist, lexicon: Lexicon, general: Features) -> Features:
    """The network's odds, and how they stand beside the n-gram model's and their rivals'."""
    candidates, length = shortlist.candidates, len(shortlist.passage)
    firsts, is_swap = candidates.positions, candidates.is_swap
    beside = np.array([firsts - 1, firsts + candidates.spans])

    typed_score, score = cloze_scores(shortlist, lexicon)
    gain = np.where(is_swap, score - typed_score, 0)
    # The network's score leaves out how common a word is, and it cannot compare one word with two.
    odds = gain + general["zipf"] - general["typed_zipf"] - candidates.costs
    odds = np.where(is_swap, odds, general["odds"])
    both = (odds + general["odds"]) / 2
    is_confusion = candidates.partner_kinds == Partner.OFTEN_CONFUSED
    best_confusion = best_at(odds[is_confusion], firsts[is_confusion], length)[firsts]
    return {
        "cloze": score,
        "typed_cloze": typed_score,
        "cloze_gain": gain,
        "cloze_odds": odds,
        "cloze_lead": lead(odds, firsts),
        "cloze_lead_over_neighbours": odds - best_at(odds, firsts, length)[beside].max(0),
        "both_odds": both,
        "least_odds": np.minimum(odds, general["odds"]),
        "both_lead": lead(both, firsts),
        "both_lead_over_neighbours": both - best_at(both, firsts, length)[beside].max(0),
        "confusion_odds": best_confusion,
        "confusion_lead": np.maximum(best_confusion - odds, 0) * general["is_listed"],
    }


def _jargon(shortlist: Shortlist, lexicon: Lexicon) -> Floats:
    """Rate each word by how much more the model, which has read manuals, expects it."""
    model = english()
    ids = shortlist.passage.ids_in(model.vocabulary)
    excess = 9 + model.table.log_probs[ids] - ZIPF_STEP * lexicon.frequencies[shortlist.words]
    rated: Floats = excess.clip(0, 1) * shortlist.is_listed * (ids != UNKNOWN)
    return rated


@lru_cache(1 << 14)
def _likeness(typed: str, meant: str) -> tuple[float, ...]:
    """Return how far apart two strings sound, and whether only their inflections differ."""
    sounds = (metaphone(word.replace("'", "").replace(" ", "")) for word in (typed, meant))
    stem = Prefix.similarity(typed, meant)
    is_inflected = stem >= _SHORTEST_STEM and {typed[stem:], meant[stem:]} <= _INFLECTIONS
    return Levenshtein.distance(*sounds), is_inflected
