"""Put errors into clean text, as writers of differing skill might."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache

from data import build_lexicon, respelling, word_lists
from data.labelled import Record
from lmapps.apps.spelling.measure.mistyping import slip
from lmapps.correct.propose.lexicon import Partner

OTHER_LANGUAGES = (*build_lexicon.FOREIGN_LANGUAGES, "fi", "tr", "id", "ro", "cs", "hu", "nb", "ca")
_WORD = re.compile(r"(?<![\w'’/.@-])[A-Za-z][a-z]*(?:['’][a-z]+)?(?![\w'’/@-]|\.\w)")

NO_SPACE = "+"  # ends a word that runs into the next

Mistake = Callable[[str, random.Random], str]
"""Returns the word unchanged where this kind of mistake does not apply."""


def _zipf(word: str) -> float:
    return word_lists.zipf_frequencies("en").get(word, 0)


@cache
def _written_for(kind: int) -> dict[str, list[str]]:
    """Return what is written in place of each word: 0 for misspellings, or a kind of partner."""
    found = defaultdict(list)
    for typed, meant in word_lists.misspellings() if kind == 0 else ():
        if build_lexicon.is_kept_from_channel(typed) or _zipf(typed) > 1.3:
            found[meant].append(typed)
    for typed, meanings in build_lexicon.partners().items():
        for meant in meanings:
            if meanings[meant] == kind and _zipf(typed) > 2.5:
                found[meant].append(typed)
    return dict(found)


def misspelling(word: str, rng: random.Random) -> str:
    """Prefer the misspellings that are common enough to have a frequency of their own."""
    forms = _written_for(0).get(word, [word])
    shares = [10 ** (0.6 * (_zipf(typed) - _zipf(word) + 2)) for typed in forms]
    return rng.choices(forms, shares)[0] if rng.random() < sum(shares) else word


def by_ear(word: str, rng: random.Random) -> str:
    return (
        respelling.respell(word, rng)
        if rng.random() < len(word) ** 2 / 60 * (0.4 if _zipf(word) > 6.3 else 1)
        else word
    )


def confusion(word: str, rng: random.Random) -> str:
    # The commonest words are confused less often, for each time that they are used.
    typed = rng.choice(_written_for(Partner.OFTEN_CONFUSED).get(word, [word]))
    chance = min(10 ** (0.75 * (5.0 - _zipf(word))), 1)
    chance *= min(10 ** (0.3 * (_zipf(typed) - _zipf(word))), 1)
    sounds = word_lists.pronunciations()
    if set(sounds.get(word, ())).isdisjoint(sounds.get(typed, ())):
        chance *= 0.35
    return typed if rng.random() < chance else word


def homophone(word: str, rng: random.Random) -> str:
    return (
        rng.choice(_written_for(Partner.SOUNDS_ALIKE).get(word, [word]))
        if rng.random() < 10 ** (0.5 * (4.5 - _zipf(word)))
        else word
    )


def other_word(word: str, rng: random.Random) -> str:
    """A slip that no word list catches. Fingers fall into the commonest words."""
    typed = slip(word, rng)
    is_word = typed in word_lists.dictionary_words() and len(typed) > 1
    return typed if is_word and rng.random() < 10 ** (0.5 * (_zipf(typed) - 6)) else word


def run_on(word: str, rng: random.Random) -> str:
    return word + NO_SPACE


def is_grammar(typed: str, meant: str) -> bool:
    """Whether two words differ only in their inflection, or as a and an."""
    shorter, longer = sorted((typed, meant), key=len)
    is_inflected = len(shorter) > 2 and (
        longer.removeprefix(shorter) in ("s", "d", "ed", "es")
        or (typed[:-1] == meant[:-1] and {typed[-1], meant[-1]} == {"s", "d"})
    )
    return (is_inflected and typed in word_lists.dictionary_words()) or (shorter, longer) == (
        "a",
        "an",
    )


def apostrophe(word: str, rng: random.Random) -> str:
    if "'" in word[2:-1] and rng.random() < 0.04:
        at = word.index("'")
        return f"{word[: at - 1]}'{word[at - 1]}{word[at + 1 :]}"
    if re.fullmatch(r"\w{3,}[^s']s", word) and rng.random() < 0.02:
        return word[:-1] + "'s"
    return word.replace("'", "") if rng.random() < 0.4 + 0.6 * (_zipf(word) > 4.5) else word


def split(word: str, rng: random.Random) -> str:
    cuts = [
        at
        for at in range(2, len(word) - 1)
        if min(_zipf(word[:at]), _zipf(word[at:])) > (9, 9, 6, 4.6, 3.4)[min(at, len(word) - at, 4)]
    ]
    if not cuts and len(word) > 4 and rng.random() < 0.006:
        cuts = list(range(1, len(word)))
    at = rng.choice(cuts or [0])
    return f"{word[:at]} {word[at:]}" if at and "'" not in word else word


# Each kind, and a factor that makes its share of all errors about what people's writing shows.
MISTAKES: dict[Mistake, float] = {
    slip: 0.3,
    misspelling: 0.7,
    by_ear: 0.6,
    confusion: 9.0,
    homophone: 1.2,
    apostrophe: 5.0,
    split: 2.0,
}

CAREFUL_RATE, STRUGGLING_RATE = 0.01, 0.04

# The shares of typos that are left once a text has been read over and published.
IN_PUBLISHED_TEXT: dict[Mistake, float] = {
    slip: 0.42,
    misspelling: 0.2,
    by_ear: 0.02,
    other_word: 0.15,
    confusion: 0.13,
    homophone: 0.01,
    apostrophe: 0.03,
    split: 0.02,
    run_on: 0.02,
}


def _careless(text: str, rng: random.Random, rate: float) -> str:
    """Make faults of grammar and punctuation. They are not spelling errors, and must be left."""
    faults = (
        (r"\b(?:the|a|to|is) ", "", 1.0),
        (r"(?<=[a-z]{3}[^s'’])s\b", "", 0.3),
        (r"[,.](?= )", "", 3.0),
    )
    for pattern, replacement, factor in faults:
        text = re.sub(
            pattern,
            lambda m, new=replacement, p=rate * factor: new if rng.random() < p else m[0],
            text,
        )
    return text.lower() if rng.random() < rate * 2 else text


@cache
def _foreign_words(language: str) -> tuple[list[str], list[float]]:
    zipfs = word_lists.zipf_frequencies(language, "small")
    total = 0.0
    return list(zipfs), [total := total + 10**zipf for zipf in zipfs.values()]


def _with_foreign_words(text: str, rng: random.Random) -> str:
    words, totals = _foreign_words(rng.choice(OTHER_LANGUAGES))
    phrase = " ".join(rng.choices(words, cum_weights=totals, k=rng.choice((2, 3, 4, 7, 12, 20))))
    parts = text.split(" ")
    parts.insert(rng.randrange(len(parts) + 1), rng.choice(("{}", '"{}"', "({})")).format(phrase))
    return f"{phrase.capitalize()}. {text}" if phrase.count(" ") > 5 else " ".join(parts)


def with_errors(
    name: str, paragraphs: list[str], rate: float, rng: random.Random
) -> Iterator[Record]:
    """Yield one writer's version of a document, in which about `rate` of the words are wrong."""
    habits = {kind: rate * factor * rng.gammavariate(2, 0.5) for kind, factor in MISTAKES.items()}
    # A spelling checker catches the other kinds, so confusions outlast them in careful writing.
    habits[confusion] *= max(CAREFUL_RATE / rate, 1) ** 0.5 if rate else 0
    for kind in (homophone, by_ear):  # and only those who struggle spell by sound
        habits[kind] *= min(rate / STRUGGLING_RATE, 1)
    is_careless = rng.random() < 0.3 + 5 * rate

    learned_wrong: dict[str, str] = {}

    def miswrite(match: re.Match[str]) -> str:
        word = match[0].lower().replace("’", "'")
        if word in learned_wrong and rng.random() < 0.6:
            return (
                learned_wrong[word].capitalize() if match[0][0].isupper() else learned_wrong[word]
            )
        if (
            word in word_lists.scowl()
            or word in word_lists.technical_words()
            or word.startswith("i'")
        ):
            for kind, chance in habits.items():
                if rng.random() < chance and (typed := kind(word, rng)) != word:
                    typed = slip(typed, rng) if rng.random() < rate + 0.04 else typed
                    if kind in (misspelling, by_ear) and _zipf(word) < 6:
                        learned_wrong[word] = typed
                    return typed.capitalize() if match[0][0].isupper() else typed
        return match[0]

    def misspace(match: re.Match[str]) -> str:
        first, second = match.groups()
        joined = first + second
        if (
            _zipf(joined) > 2.8
            and joined not in word_lists.listed_words()
            and rng.random() < 8 * rate
        ):
            return joined  # many people think that it is one word
        if rng.random() > rate * (0.12 if len(first) < 3 or _zipf(joined) > 3.5 else 0.025):
            return match[0]
        moved = f"{first}{second[0]} {second[1:]}", f"{first[:-1]} {first[-1]}{second}"
        return rng.choices((first + second, *moved), (8, 1, 1))[0].strip()

    for paragraph in paragraphs:
        target = _careless(paragraph, rng, max(rate, 0.02)) if is_careless else paragraph
        target = target.upper() if rng.random() < 0.002 else target
        source = re.sub(r"(?<!\S)([a-z]+) ([a-z]{2,})(?!\S)", misspace, _WORD.sub(miswrite, target))
        if source == target and rng.random() < 0.03:
            source = target = _with_foreign_words(target, rng)
        yield Record(name, source, target)
