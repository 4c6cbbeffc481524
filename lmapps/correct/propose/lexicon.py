"""What is known about single words, and a trie of those that may be offered as corrections."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cache

import numpy as np

from lmapps.correct.passage import LONGEST_WORD
from lmapps.decode.word_trie import CLOSING, OPENING, WordTrie
from lmapps.english import FOLDER
from lmapps.support.archive import Archive
from lmapps.support.arrays import Array, Flags, Floats, Ints
from lmapps.support.output import PathLike
from lmapps.text.vocabulary import ExtendedVocabulary, Vocabulary

KIND = "lexicon"
ZIPF_STEP = 0.04
PRIOR_WEIGHT = 0.7  # below 1, since context may yet favour a rare word
TECHNICAL_SIZE = 75  # stands for the size of dictionary that has a technical term
CLEAR_LEAD = 1.3  # in Zipf units, of one language over another
_ALPHABET_SIZE = 80


class Trait:
    LISTED = 1
    """Correctly spelled."""
    TARGET = 2
    """May be offered as a correction."""
    PROPER = 4
    """Listed only with a capital."""
    REGIONAL = 8
    """One country's spelling."""
    TERM = 16
    """A project's or a user's own word. It is offered as a correction, though it is no TARGET."""
    PERSONAL = 32
    """A term that the user has listed."""


class Partner:
    """Why one word is taken for another."""

    SOUNDS_ALIKE, APOSTROPHE, OFTEN_CONFUSED, STRAY = 1, 2, 3, 4


@dataclass(frozen=True)
class Lexicon:
    """Arrays by word id. `<unk>` stands for any other string."""

    vocabulary: Vocabulary
    traits: Ints
    frequencies: Ints
    """log10 of occurrences in a billion words, in ZIPF_STEPs."""
    foreign_frequencies: Ints
    """The same, in whichever other language uses the word most."""
    sizes: Ints
    """The smallest size of dictionary, from 10 to 95, that has the word; 100 if none does."""
    first_partner: Ints
    partners: Ints
    """Words that each word is mistaken for, beginning at `first_partner`."""
    partner_kinds: Ints

    # The `WordTrie` of the targets.
    letters: Ints
    first_child: Ints
    priors: Floats
    closed_words: Ints

    @classmethod
    def of(cls, vocabulary: Vocabulary, traits: Ints, zipfs: Floats, **more: Array) -> Lexicon:
        frequencies = to_steps(zipfs)
        defaults: dict[str, Array] = {
            "foreign_frequencies": np.zeros(len(traits), np.uint8),
            "sizes": np.full(len(traits), 100, np.uint8),
            "first_partner": np.zeros(len(traits) + 1, np.int32),
            "partners": np.zeros(0, np.int32),
            "partner_kinds": np.zeros(0, np.uint8),
        }
        trie = _letter_trie(vocabulary, np.flatnonzero(traits & Trait.TARGET), frequencies)
        return cls(vocabulary, traits.astype(np.uint8), frequencies, **(defaults | more), **trie)

    def with_words(self, words: list[str], zipfs: Floats) -> Lexicon:
        """Return a lexicon in which these words are listed too, and at least this frequent."""
        vocabulary = Vocabulary([*self.vocabulary, *words])
        ids, room = vocabulary.ids(words), (0, len(vocabulary) - len(self.vocabulary))
        traits, all_zipfs = np.pad(self.traits, room), np.pad(self.frequencies, room) * ZIPF_STEP
        traits[ids] |= np.uint8(Trait.LISTED | Trait.TARGET)
        all_zipfs[ids] = np.maximum(all_zipfs[ids], zipfs)
        return replace(
            Lexicon.of(vocabulary, traits, all_zipfs),
            foreign_frequencies=np.pad(self.foreign_frequencies, room),
            sizes=np.where(
                traits & Trait.LISTED, np.pad(self.sizes, room, constant_values=70).clip(0, 70), 100
            ),
            first_partner=np.pad(self.first_partner, room, "edge"),
            partners=self.partners,
            partner_kinds=self.partner_kinds,
        )

    def with_terms(self, zipfs: Mapping[str, float], trait: int) -> Lexicon:
        """Like `with_words`, but quick: the trie holds only the terms, to be searched apart."""
        words = sorted(zipfs)  # so that ties never depend on the order in which files were read
        vocabulary = ExtendedVocabulary(self.vocabulary, words)
        ids, room = vocabulary.ids(words), (0, len(vocabulary) - len(self.vocabulary))
        traits, frequencies = np.pad(self.traits, room), np.pad(self.frequencies, room)
        traits[ids] |= np.uint8(Trait.TERM | trait)
        least = to_steps(np.array([zipfs[word] for word in words]))
        frequencies[ids] = np.maximum(frequencies[ids], least)
        terms = np.flatnonzero(traits >= Trait.TERM)
        return replace(
            self,
            vocabulary=vocabulary,
            traits=traits,
            frequencies=frequencies,
            foreign_frequencies=np.pad(self.foreign_frequencies, room),
            sizes=np.pad(self.sizes, room, constant_values=100),
            **_letter_trie(vocabulary, terms, frequencies),
        )

    def save(self, path: PathLike, credit: str) -> None:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays["vocabulary"] = self.vocabulary.as_array()
        Archive(KIND, {"credit": credit}, arrays).save(path)

    def are_foreign(self, words: Ints) -> Flags:
        """Flag words that are far commoner in another language."""
        foreign = ZIPF_STEP * self.foreign_frequencies[words]
        flags: Flags = foreign > ZIPF_STEP * self.frequencies[words] + CLEAR_LEAD
        return flags

    def begins_a_word(self, letters: str) -> bool:
        row = ord(OPENING)
        for letter in letters.lower():
            first, last = self.first_child[row : row + 2]
            if ord(letter) not in (following := self.letters[first:last].tolist()):
                return False
            row = first + following.index(ord(letter))
        return True

    def alphabet(self) -> list[str]:
        codes = Counter(self.letters[self.letters > ord(CLOSING)].tolist())
        return [" ", *(chr(code) for code, _ in codes.most_common(_ALPHABET_SIZE))]


@cache
def english_lexicon() -> Lexicon:
    arrays = dict(Archive.open(FOLDER / "words.lexicon", KIND).arrays)
    return Lexicon(Vocabulary.from_bytes(arrays.pop("vocabulary").tobytes()), **arrays)


def to_steps(zipfs: Floats) -> Ints:
    steps: Ints = np.rint(np.clip(zipfs, 0, 9) / ZIPF_STEP).astype(np.uint8)
    return steps


def _letter_trie(vocabulary: Vocabulary, targets: Ints, frequencies: Ints) -> dict[str, Array]:
    words = {at: word for at in targets.tolist() if len(word := vocabulary[at]) <= LONGEST_WORD}
    ids = np.array(list(words), np.int64)
    costs = PRIOR_WEIGHT * (9 - ZIPF_STEP * frequencies[ids])
    return WordTrie.of(list(words.values()), ids, costs)._asdict()
