"""Build the word list, the letter model and the typing channel."""

import random
import zlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path

import numpy as np

from data import respelling, word_lists
from lmapps import NgramModel
from lmapps.apps.spelling.typed.profile import Typed
from lmapps.correct.propose import misspellings
from lmapps.correct.propose.channel import Channel
from lmapps.correct.propose.lexicon import (
    TECHNICAL_SIZE,
    Lexicon,
    Partner,
    Trait,
    english_lexicon,
    to_steps,
)
from lmapps.correct.propose.neighbours import Neighbours
from lmapps.correct.propose.search import Searcher
from lmapps.english import FOLDER
from lmapps.support.arrays import offsets
from lmapps.text.vocabulary import Vocabulary

FOREIGN_LANGUAGES = ("de", "es", "fr", "it", "nl", "pl", "pt", "sv")
LOWEST_FOREIGN_ZIPF = 3.8
USUAL_ZIPF = 2.0  # rarer words have their neighbours found when they are met
CREDIT = (
    "CC BY-SA 4.0. From SCOWL (Kevin Atkinson), wordfreq (Robyn Speer), CMUdict, cspell's"
    " dictionaries and software manuals; see NOTICE."
)


def is_kept_from_channel(typed: str) -> bool:
    """Some real misspellings are saved to make errors that the channel has not seen."""
    return zlib.crc32(typed.encode()) % 5 == 0


def confusions() -> Iterator[tuple[str, ...]]:
    """Yield pairs of what is written and what is meant."""
    for line in Path(__file__).with_name("confusions.txt").read_text().splitlines():
        if not line.startswith("#"):
            yield from [tuple(line.split(" > "))] if ">" in line else permutations(line.split(), 2)


def partners() -> dict[str, dict[str, int]]:
    """Return, for each word, those that may have been meant when it was written."""
    zipfs, sizes = word_lists.zipf_frequencies("en"), word_lists.scowl()
    groups = defaultdict(list)
    for word in sorted(word_lists.listed_words()):
        if word in sizes or word.startswith("i'"):
            for sounds in word_lists.pronunciations().get(word, ()):
                groups[sounds].append(word)
            groups[word.replace("'", "")].append(word)
    found: dict[str, dict[str, int]] = defaultdict(dict)
    for group in groups.values():
        for typed, meant in permutations(group, 2):
            is_apostrophe = typed.replace("'", "") == meant.replace("'", "")
            if (
                typed != meant
                and len(meant) > 1
                and zipfs.get(meant, 0) >= (1.5 if is_apostrophe else 3)
            ):
                found[typed][meant] = Partner.APOSTROPHE if is_apostrophe else Partner.SOUNDS_ALIKE
    for typed, meant in confusions():
        found[typed][meant] = Partner.OFTEN_CONFUSED
    return found


def traits_of(word: str, zipf: float, size: int) -> int:
    if word not in word_lists.listed_words():
        return 0
    traits = Trait.LISTED
    is_usual = zipf >= 1.5 or (size <= 50 and not word.endswith("'s"))
    if is_usual and (len(word) > 2 or zipf >= 4.6) and (len(word) > 1 or word in "ai"):
        traits |= Trait.TARGET
    is_name = (
        word_lists.scowl().get(word, 100) > word_lists.LARGEST_SCOWL_SIZE
        and word.capitalize() in word_lists.scowl()
    )
    if word_lists.technical_words().get(word, is_name):
        traits |= Trait.PROPER
    return traits | Trait.REGIONAL if word in word_lists.regional_words() else traits


def build_lexicon() -> Lexicon:
    zipfs, sizes, foreign = word_lists.english_zipfs(), {}, {}
    for word, size in word_lists.scowl().items():
        sizes.setdefault(word.lower(), size)
    sizes |= dict.fromkeys(word_lists.technical_words(), TECHNICAL_SIZE)
    for language in FOREIGN_LANGUAGES:
        for word, zipf in word_lists.zipf_frequencies(language, "small").items():
            if zipf >= LOWEST_FOREIGN_ZIPF:
                foreign[word] = max(zipf, foreign.get(word, 0))
    words = {*zipfs, *word_lists.listed_words(), *foreign, *NgramModel.english().vocabulary}
    vocabulary = Vocabulary(sorted(words))
    all_partners = partners()
    links = [all_partners.get(word, {}) for word in vocabulary]
    return Lexicon.of(
        vocabulary,
        np.array(
            [traits_of(word, zipfs.get(word, 0), sizes.get(word, 100)) for word in vocabulary]
        ),
        np.array([zipfs.get(word, 0) for word in vocabulary]),
        foreign_frequencies=to_steps(np.array([foreign.get(word, 0) for word in vocabulary])),
        sizes=np.array([sizes.get(word, 100) for word in vocabulary], np.uint8),
        first_partner=offsets(list(map(len, links))).astype(np.int32),
        partners=vocabulary.ids([meant for link in links for meant in link]),
        partner_kinds=np.array([kind for link in links for kind in link.values()], np.uint8),
    )


def build_channel() -> Channel:
    rng, zipfs = random.Random(0), word_lists.zipf_frequencies("en")
    pairs = [(t, m, 1.0) for t, m in word_lists.misspellings() if not is_kept_from_channel(t)]
    pairs = [pair for pair in pairs if " " not in pair[1]]  # one cost serves every missing space
    words = list(respelling.alignments())
    # codespell lists few slips in short words, and few spellings by ear.
    for word in rng.choices(words, [10 ** (zipfs[word] / 2) for word in words], k=80_000):
        pairs.append((respelling.respell(word, rng), word, 0.4))
    with_apostrophes = sorted(
        w for w in word_lists.listed_words() if "'" in w and zipfs.get(w, 0) > 3
    )
    pairs += [(w.replace("'", ""), w, 10 ** (zipfs[w] - 4)) for w in with_apostrophes]
    return Channel.fit(pairs).covering(" 'abcdefghijklmnopqrstuvwxyz")


def build_look_ups() -> None:
    misspellings.save(word_lists.misspellings(), FOLDER / "known.misspellings")
    lexicon = english_lexicon()
    is_usual = (lexicon.traits & Trait.LISTED > 0) & (lexicon.frequencies >= to_steps(USUAL_ZIPF))
    neighbours = Neighbours(Searcher(lexicon, Channel.load("typing")), Typed.efforts.listed)
    neighbours.save(np.flatnonzero(is_usual), FOLDER / "typing.neighbours")


def main() -> None:
    build_lexicon().save(FOLDER / "words.lexicon", CREDIT)
    build_channel().save(FOLDER / "typing.channel")
    build_look_ups()
    words = sorted(word for word in word_lists.listed_words() if not word.endswith("'s"))
    NgramModel.train(words, order=5, tokenizer="char", prune=[0, 0, 0, 1, 1]).save(
        FOLDER / "letters.lm"
    )


if __name__ == "__main__":
    main()
