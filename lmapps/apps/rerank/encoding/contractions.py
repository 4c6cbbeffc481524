"""Some recognisers write no apostrophes, and a model would take each "dont" for a misspelling."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import compress

import numpy as np

from lmapps.apps.rerank.encoding.runs import Rows, Runs
from lmapps.lm.scorer import Scorer
from lmapps.support.arrays import Floats, Ints
from lmapps.text.vocabulary import START, UNKNOWN

# By ending. Those that are other common words without the apostrophe, like "we'll", are left out.
_STEMS = {
    "n't": "ai are ca could did do does had has have is should was were wo would",
    "'s": "he here how she that there what where who",
    "'re": "they you",
    "'ve": "i they we you",
    "'ll": "it they you",
    "'d": "they you",
    "'m": "i",
}
_APOSTROPHE, _BARE = 1, 2  # bits


class Contractions:
    """Those that a model knows, and prefers with their apostrophes."""

    def __init__(self, model: Scorer) -> None:
        forms = [stem + ending for ending, stems in _STEMS.items() for stem in stems.split()]
        bare = [form.replace("'", "") for form in forms]
        is_preferred = _log_probs(model, forms) > _log_probs(model, bare)
        self._forms = dict(compress(zip(bare, forms, strict=True), is_preferred))
        self._restored = lru_cache(1 << 16)(self._restored_word)

    def restored(self, texts: Sequence[str], runs: Runs, owners: Ints) -> dict[int, str]:
        """Return by place the texts that get apostrophes: not those whose list can have them."""
        places = np.flatnonzero(runs.flags(self._signs, owners) == _BARE).tolist()
        return {at: " ".join(map(self._restored, texts[at].split())) for at in places}

    def _signs(self, runs: list[str]) -> Rows:
        return Rows.of([[self._sign(run)] for run in runs])

    def _sign(self, run: str) -> int:
        if "'" in run or "’" in run:
            return _APOSTROPHE
        return 0 if self._forms.keys().isdisjoint(run.lower().split()) else _BARE

    def _restored_word(self, word: str) -> str:
        form = self._forms.get(word.lower(), word)
        return form.upper() if word.isupper() else form


def _log_probs(model: Scorer, words: Sequence[str]) -> Floats:
    """Score each word as the start of a sentence. One that the model lacks is impossible."""
    ids = model.vocabulary.ids(words)
    stream = np.full(2 * len(ids), START, np.int32)
    stream[1::2] = np.maximum(ids, UNKNOWN)
    return np.where(ids > UNKNOWN, model.stream_log_probs(stream)[1::2], -np.inf)
