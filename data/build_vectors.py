"""Make the classifier's word vectors, in which words of one subject lie close together.

They are the principal directions of the words' mutual information with the words around them.
"""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from data.packages import WORK
from lmapps.apps.classify.model.english import KIND, LEVELS, English
from lmapps.apps.classify.model.reading import Reading
from lmapps.english import FOLDER
from lmapps.lm.model import english
from lmapps.support.archive import Archive
from lmapps.support.kernels import kernel
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import END, UNKNOWN, Vocabulary

WORDS, CONTEXT_WORDS, SIZE = 20_000, 7000, 224
REACH = 25  # words on each side; the nearer count for more
# How many characters of each text are read. More of the manuals would crowd out everyday senses.
LENGTHS = {"general": None, "novels": None, "docs": 8_000_000}
COMMON = 5e-5  # words with a larger share of the text are thinned out
FITTED_WORDS = 10_000  # the directions come from the words whose counts are surest
HALF_IMPORTANCE = 1e-3  # a word of this probability counts half (Arora et al. 2017)
RANGE = 2.7  # of the levels, in standard deviations each way


def read_words() -> tuple[Vocabulary, np.ndarray]:
    """Return the commonest words, in that order, and the texts as their ids."""
    reading, types = Reading(Tokenizer.named("wordpunct"), 1), Vocabulary()
    texts = [(WORK / f"{name}.txt").read_text("utf-8")[:end] for name, end in LENGTHS.items()]
    ids = reading.learn("\n".join(texts).splitlines(), types)
    ids = ids[ids > END]
    ranking = np.argsort(-np.bincount(ids), kind="stable")[:WORDS]
    vocabulary = Vocabulary(types[word] for word in ranking)
    return vocabulary, vocabulary.ids_of(types, missing=UNKNOWN)[ids]


@kernel
def count_pairs(ids: np.ndarray, words: int) -> np.ndarray:
    counts = np.zeros((words, CONTEXT_WORDS), np.float32)
    for at in range(REACH, len(ids) - REACH):
        for step in range(1 - REACH, REACH):
            if step and ids[at + step] < CONTEXT_WORDS:
                counts[ids[at], ids[at + step]] += 1 - abs(step) / REACH
    return counts


def vectors_of(ids: np.ndarray, shares: np.ndarray) -> np.ndarray:
    is_kept = np.random.default_rng(0).random(len(ids)) < np.sqrt(COMMON / shares[ids])
    pairs = csr_array(count_pairs(ids[is_kept], len(shares)))
    contexts = pairs.sum(axis=0) ** 0.75
    expected = np.repeat(pairs.sum(axis=1), np.diff(pairs.indptr)) * contexts[pairs.indices]
    pairs.data = np.log1p(pairs.data * contexts.sum() / expected / 3).astype(np.float32)
    pairs = normalize(pairs)
    directions = randomized_svd(pairs[:FITTED_WORDS].toarray(), SIZE, n_iter=4, random_state=0)[2]
    return normalize(pairs @ directions.T)


def whitened(vectors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Give all directions the same spread, and all vectors the same length."""
    vectors = vectors - np.average(vectors, axis=0, weights=weights)
    spreads, axes = np.linalg.eigh(np.cov(vectors.T, aweights=weights))
    return normalize(vectors @ axes / np.sqrt(spreads))


def main(path: Path = FOLDER / "word.vectors") -> None:
    (vocabulary, ids), model = read_words(), english()
    shares = np.bincount(ids, minlength=len(vocabulary)) / len(ids)
    # The model has no punctuation, and splits some words otherwise, so those keep their shares.
    known = model.vocabulary.ids_of(vocabulary, missing=UNKNOWN)
    probabilities = np.where(known == UNKNOWN, shares, 10.0 ** model.table.log_probs[known])
    is_word = np.array([word.isalpha() for word in vocabulary])
    importances = is_word * HALF_IMPORTANCE / (HALF_IMPORTANCE + probabilities)
    vectors = whitened(vectors_of(ids[is_word[ids]], shares), probabilities * importances)
    deviations = vectors * np.sqrt(SIZE)
    levels = np.floor((deviations / RANGE + 1) * LEVELS / 2).clip(0, LEVELS - 1).astype(np.uint8)
    codes = levels[:, : SIZE // 2] + LEVELS * levels[:, SIZE // 2 :]
    words = English(
        vocabulary.as_array(), probabilities.astype("f4"), importances.astype("f4"), codes
    )
    Archive(KIND, {}, vars(words)).save(path)


if __name__ == "__main__":
    main()
