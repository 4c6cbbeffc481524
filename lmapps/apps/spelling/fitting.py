"""Learn a collection's own error model from text and its corrections."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import click
import msgspec
from rapidfuzz.distance import Indel, Levenshtein

from lmapps import console
from lmapps.apps.spelling.corrector import SpellCorrector
from lmapps.correct.passage import LONGEST_WORD
from lmapps.correct.propose.channel import BUILT_IN, Channel
from lmapps.correct.propose.lexicon import Trait, english_lexicon
from lmapps.correct.scans.collection import PRIOR_CHANCES, example_weight, is_namelike
from lmapps.correct.scans.passage import ScannedPassage
from lmapps.metrics.alignment import edits
from lmapps.support.errors import InputError
from lmapps.text.files import TextFile, whole
from lmapps.text.tokenizers import Tokenizer, tokens_of
from lmapps.text.vocabulary import UNKNOWN
from lmapps.text.words import NUMBER

MAX_LENGTH = 10_000_000  # of one file to align
CHECKED_WORDS = 40_000
STRENGTHS = (1.0, 0.25)  # how far to trust the examples, in the order of trial
# With this many typed examples, they count as much as the base channel.
_EVEN_WEIGHT = 300

Pair = tuple[str, str]
"""Raw text, and its correction."""


class Fitting(NamedTuple):
    channel: Channel
    errors: int
    """How many miswritten words the texts had."""
    left_by_base: int
    left: int
    """The word errors that each channel leaves in text that was held out."""
    strength: float
    """0 if nothing that was learned did as well as the base channel, which is then `channel`."""


def fit_channel(pairs: Iterable[Pair], base: Channel) -> Fitting:
    """Adapt `base` to the pairs, but only as far as helps on lines that are held out of the fit."""
    examples, sample, words = _Examples(base), [], 0
    for pair in pairs:
        examples.add(pair)
        if words < CHECKED_WORDS:
            sample.append(pair)
            words += len(pair[0].split())
    if not examples.errors:
        raise InputError("the texts differ in no word's spelling, so there is nothing to learn")

    halves = _halves(sample)
    left_by_base = sum(_errors_left(base, half) for half in halves)
    learned = [_Examples(base).add(half) for half in reversed(halves)]
    for strength in STRENGTHS:
        channels = (each.channel(strength) for each in learned)
        if (left := sum(map(_errors_left, channels, halves, strict=True))) <= left_by_base:
            channel = examples.channel(strength)
            return Fitting(channel, examples.errors.total(), left_by_base, left, strength)
    return Fitting(base, examples.errors.total(), left_by_base, left_by_base, 0)


class _Examples:
    def __init__(self, base: Channel) -> None:
        self.base, self.errors, self.words = base, Counter[Pair](), Counter[str]()

    def add(self, pair: Pair) -> _Examples:
        if self.base.is_for_scans:
            self.errors.update(misread_words([pair]))
            self.words.update(_words(pair[1]))
        else:
            self.errors.update(_mistyped_words(pair))
        return self

    def channel(self, strength: float) -> Channel:
        if not (count := self.errors.total()):
            return self.base
        if not self.base.is_for_scans:
            own = Channel.fit((*pair, times) for pair, times in self.errors.items())
            return self.base.mixed_with(own, strength * min(count / (count + _EVEN_WEIGHT), 0.8))
        lexicon = english_lexicon()
        traits = lexicon.traits[lexicon.vocabulary.ids(list(self.words), missing=UNKNOWN)]
        names = {
            word: times
            for (word, times), trait in zip(self.words.items(), traits, strict=True)
            if not trait & Trait.TARGET and is_namelike(word)
        }
        weighted = ((*pair, example_weight(times)) for pair, times in self.errors.items())
        return replace(self.base.adapted(weighted, PRIOR_CHANCES / strength), words=names)


def misread_words(pairs: Iterable[Pair]) -> Iterator[Pair]:
    """Yield each wrong word's shapes, marks and digits included, with its correction."""
    for source, target in pairs:
        if source == target:
            continue
        raw = ScannedPassage(source, source)
        for start, end, new in edits(raw.spelled(), _words(target)):
            is_word = start < end and len(new) == 1 and new[0] != NUMBER
            if is_word and _is_respelling(shapes := raw.shapes(start, end), new[0]):
                yield shapes, new[0]


def _mistyped_words(pair: Pair) -> Iterator[Pair]:
    raw, right = (tokens_of(Tokenizer().prepare_block(text)) for text in pair)
    for start, end, new in edits(raw, right):
        typed = "".join(raw[start:end])
        is_word = typed and len(new) == 1 and NUMBER not in typed + new[0]
        if is_word and _is_respelling(typed, new[0]):
            yield typed, new[0]


def _is_respelling(typed: str, meant: str) -> bool:
    """Rewordings are left out."""
    is_word = max(len(typed), len(meant)) <= 2 * LONGEST_WORD
    return is_word and 0 < Levenshtein.distance(typed, meant) <= 1 + len(meant) / 2


def _words(text: str) -> list[str]:
    return ScannedPassage(text, text).spelled()


def _halves(pairs: list[Pair]) -> list[Pair]:
    """Cut up to CHECKED_WORDS of the texts in two, at words that they share."""
    texts = ["\n".join(side) for side in zip(*pairs, strict=True)]
    passages = [ScannedPassage(text, text) for text in texts]
    raw, right = (each.spelled()[: 2 * CHECKED_WORDS] for each in passages)
    blocks = Indel.editops(raw, right).as_matching_blocks()
    shared = [(block.a + at, block.b + at) for block in blocks for at in range(block.size)]
    shared.append((len(raw), len(right)))
    length, sides = min(len(raw), CHECKED_WORDS), []
    cuts = [next(each for each in shared if each[0] >= at) for at in (length // 2, length)]
    for text, passage, places in zip(texts, passages, zip(*cuts, strict=True), strict=True):
        middle, end = (passage.starts[at] if at < len(passage) else len(text) for at in places)
        sides.append((text[:middle], text[middle:end]))
    return list(zip(*sides, strict=True))


def _errors_left(channel: Channel, pair: Pair) -> int:
    corrected = SpellCorrector(channel=channel).correct(pair[0])
    return Levenshtein.distance(_words(corrected), _words(pair[1]))


class _Record(msgspec.Struct):
    source: str
    target: str


def read_pairs(file: TextFile) -> Iterator[Pair]:
    return ((pair.source, pair.target) for _, pair in file.records(_Record))


@click.command("fit-channel")
@click.argument("raw", type=TextFile, metavar="PAIRS|RAW")
@click.argument("corrected", type=TextFile, required=False)
@console.output_option("CHANNEL")
@click.option(
    "--base",
    type=click.Choice(BUILT_IN),
    default="ocr",
    show_default=True,
    help="The kind of errors.",
)
@console.format_option
def command(
    raw: TextFile, corrected: TextFile | None, output: str, base: str, output_format: str
) -> None:
    """Learn an error model from JSON Lines of source and target, or a raw and a corrected file.

    Example: lmapps fit-channel raw.txt corrected.txt -o my.channel
    """
    files = list(filter(None, (raw, corrected)))
    console.check_output(output, files)
    pairs: Iterable[Pair]
    if corrected:
        first, second = (whole(file.line_blocks(), file.name, MAX_LENGTH) for file in files)
        pairs = [(first, second)]
    else:
        pairs = read_pairs(raw)
    fitting = fit_channel(pairs, Channel.load(base))
    fitting.channel.save(output)
    if output_format == "json":
        held_out = {"built_in": fitting.left_by_base, "fitted": fitting.left}
        console.show_json({"path": output, "errors": fitting.errors, "held_out_errors": held_out})
    elif fitting.strength:
        console.tell(
            f"wrote {output}, from {fitting.errors:,} misspelled words; on held-out lines it leaves"
            f" {fitting.left:,} word errors, and the built-in channel {fitting.left_by_base:,}"
        )
    else:
        console.tell(f"wrote the built-in channel to {output}: on held-out lines it does better")
