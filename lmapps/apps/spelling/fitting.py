"""Learn a collection's own error model from text and its corrections."""

from collections.abc import Callable, Iterable, Iterator

import click
import msgspec
from rapidfuzz.distance import Levenshtein

from lmapps import console
from lmapps.correct.passage import LONGEST_WORD
from lmapps.correct.propose.channel import BUILT_IN, Channel
from lmapps.correct.scans.passage import as_words
from lmapps.metrics.alignment import edits
from lmapps.support.errors import InputError
from lmapps.text.files import TextFile, whole
from lmapps.text.tokenizers import Tokenizer, tokens_of
from lmapps.text.words import NUMBER

MAX_LENGTH = 10_000_000  # of one file to align
# With this many examples, they count as much as the base channel.
_EVEN_WEIGHT = 300


def miswritten_words(
    pairs: Iterable[tuple[str, str]], as_read: Callable[[str], str]
) -> Iterator[tuple[str, str]]:
    """Yield each wrong word of the raw texts with its correction. Rewordings are left out."""
    for pair in pairs:
        raw, right = (tokens_of(Tokenizer().prepare_block(as_read(text))) for text in pair)
        for start, end, new in edits(raw, right):
            typed = "".join(raw[start:end])
            is_word = len(new) == 1 and NUMBER not in typed + new[0]
            is_word = is_word and max(len(typed), len(new[0])) <= 2 * LONGEST_WORD
            if is_word and typed and 0 < Levenshtein.distance(typed, new[0]) <= 1 + len(new[0]) / 2:
                yield typed, new[0]


def fit_channel(pairs: Iterable[tuple[str, str]], base: Channel) -> tuple[Channel, int]:
    """Adapt `base` to pairs of raw and corrected text. Also return how many errors they had."""
    as_read = as_words if base.is_for_scans else str
    examples = [(*pair, 1.0) for pair in miswritten_words(pairs, as_read)]
    if not examples:
        raise InputError("the texts differ in no word's spelling, so there is nothing to learn")
    share = min(len(examples) / (len(examples) + _EVEN_WEIGHT), 0.8)
    return base.mixed_with(Channel.fit(examples), share), len(examples)


class _Pair(msgspec.Struct):
    source: str
    target: str


def read_pairs(file: TextFile) -> Iterator[tuple[str, str]]:
    return ((pair.source, pair.target) for _, pair in file.records(_Pair))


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
    pairs: Iterable[tuple[str, str]]
    if corrected:
        first, second = (whole(file.line_blocks(), file.name, MAX_LENGTH) for file in files)
        pairs = [(first, second)]
    else:
        pairs = read_pairs(raw)
    channel, errors = fit_channel(pairs, Channel.load(base))
    channel.save(output)
    if output_format == "json":
        console.show_json({"path": output, "errors": errors})
    else:
        console.tell(f"wrote {output}, from {errors:,} misspelled words")
