"""Commands that ask a model something."""

from collections.abc import Callable, Iterator
from functools import wraps
from itertools import islice
from typing import Any

import click
import numpy as np

from lmapps import console
from lmapps.cli.options import text_field_option
from lmapps.lm.base import LanguageModel
from lmapps.lm.loading import load, load_stored, load_word_model
from lmapps.lm.neural.model import NeuralModel
from lmapps.support.errors import InputError
from lmapps.text.files import TextFile
from lmapps.text.records import holds_records, text_records
from lmapps.text.sources import FromField
lazy from lmapps.lm.combine.cache import CacheModel

_RECORDS_AT_A_TIME = 1000
Command = Callable[..., None]


def with_model(loader: Callable[..., object]) -> Callable[[Command], Command]:
    """Add the options that name a model, and pass the loaded model in their place."""

    def decorated(command: Command) -> Command:
        @console.model_option
        @console.arpa_tokenizer_option
        @console.normalize_option
        @console.format_option
        @wraps(command)
        def loading(model: str, tokenizer: str | None, normalize: str | None, **rest: Any) -> None:
            command(model=loader(model, tokenizer, normalize), **rest)

        return loading

    return decorated


@click.command()
@click.argument("model", default="english")
@console.format_option
def info(model: str, output_format: str) -> None:
    """Describe MODEL, or the built-in one.

    Example: lmapps info books.lm
    """
    description = load_stored(model).description()
    if output_format == "json":
        console.show_json(description)
        return
    sizes = [(f"{n}-grams", size) for n, size in enumerate(description.pop("ngrams", []), 1)]
    console.show_table(
        [(key.replace("_", " "), value) for key, value in description.items()] + sizes
    )


@click.command()
@click.argument("files", nargs=-1, required=True)
@click.option("--cache", is_flag=True, help="Favour words that the text has used lately.")
@click.option("--heldout", metavar="FILE", type=TextFile, help="Fit the cache's weights on this.")
@text_field_option
@with_model(load)
def perplexity(
    files: tuple[str, ...],
    model: LanguageModel,
    cache: bool,
    heldout: TextFile | None,
    text_field: str,
    output_format: str,
) -> None:
    """Measure how well a model predicts a text. Lower is better.

    Example: lmapps perplexity test.txt --model books.lm
    """
    if cache:
        model = CacheModel(model, FromField(heldout, text_field) if heldout else None)
    elif heldout:
        raise click.UsageError("--heldout goes with --cache.")
    result = model.evaluate(FromField(console.text_files(files), text_field))
    if result.impossible:
        console.tell(result.why_infinite)
    labels = {
        "perplexity": "perplexity",
        "perplexity_known": "perplexity, known words",
        "cross_entropy": "cross-entropy, bits a token",
        "tokens": "tokens",
        "unknown": "unknown",
    }
    if output_format == "json":
        console.show_json({key: getattr(result, key) for key in labels})
    else:
        console.show_table([(label, getattr(result, key)) for key, label in labels.items()])


@click.command()
@click.argument("file", type=TextFile, default="-")
@click.option("--words", is_flag=True, help="Show each word's score too.")
@text_field_option
@with_model(load)
def score(
    file: TextFile, model: LanguageModel, words: bool, text_field: str, output_format: str
) -> None:
    """Print the log10 probability of each line or JSON record of FILE, as one sentence.

    Example: lmapps score sentences.txt --words
    """
    for lines, records in _batches(file, text_field):
        scores = model.score_batch(lines).tolist()
        if output_format == "text" and not words:
            console.show("\n".join(f"{total:.6f}" for total in scores))
            continue
        for line, record, total in zip(lines, records, scores, strict=True):
            parts = model.score_words(line) if words else []
            if output_format == "json":
                detail = [{"word": word, "score": value} for word, value in parts]
                result = {"text": line, **record, "score": total}
                console.show_json(result | ({"words": detail} if words else {}))
            else:
                console.show("\t".join([f"{total:.6f}", *(f"{w} {s:.4f}" for w, s in parts)]))


def _batches(file: TextFile, text_field: str) -> Iterator[tuple[list[str], list[dict[str, Any]]]]:
    """Yield some texts at a time, and the record of each. A plain line's is empty."""
    if holds_records(file, text_field):
        records = text_records(file, text_field)
        while batch := list(islice(records, _RECORDS_AT_A_TIME)):
            yield [record[text_field] for record in batch], batch
    else:
        for block in file.line_blocks():
            lines = block[:-1].split("\n")
            yield lines, [{}] * len(lines)


@click.command()
@click.argument("context", default="")
@click.option("--top", type=click.IntRange(1), default=10, show_default=True)
@with_model(load_word_model)
def predict(context: str, model: LanguageModel, top: int, output_format: str) -> None:
    """List the likeliest words after CONTEXT, with their log10 probabilities.

    Example: lmapps predict "once upon a" --top 3
    """
    _show_words(model.predict(context, top), "score", output_format)


def _show_words(words: list[tuple[str, float]], key: str, output_format: str) -> None:
    for word, value in words:
        if output_format == "json":
            console.show_json({"word": word, key: value})
        else:
            console.show(f"{word}\t{value:.4f}")


@click.command()
@click.argument("word")
@click.option("--model", metavar="PATH", required=True, help="A neural model.")
@click.option("--top", type=click.IntRange(1), default=10, show_default=True)
@console.format_option
def neighbours(word: str, model: str, top: int, output_format: str) -> None:
    """List the words that a neural model finds most like WORD, with their cosines.

    Example: lmapps neighbours monday --model news.neural
    """
    loaded = load_word_model(model)
    if not isinstance(loaded, NeuralModel):
        raise InputError(f"{model}: only a neural model has embeddings; see lmapps train --neural")
    _show_words(loaded.neighbours(word, top), "similarity", output_format)


@click.command()
@click.option("--sentences", type=click.IntRange(0), default=5, show_default=True)
@click.option("--seed", type=click.IntRange(0), help="The same seed gives the same text.")
@click.option("--prompt", default="", help="Begin each sentence with this.")
@click.option("--temperature", default=1.0, help="Below 1 is more predictable; above, less.")
@click.option("--max-words", type=click.IntRange(1), default=200, show_default=True)
@with_model(load_word_model)
def generate(
    model: LanguageModel, sentences: int, seed: int | None, output_format: str, **options: Any
) -> None:
    """Sample sentences from a model.

    Example: lmapps generate --prompt "the weather" --seed 1
    """
    random = np.random.default_rng(seed)
    for _ in range(sentences):
        text = model.generate(random, **options)
        if output_format == "json":
            console.show_json({"text": text})
        else:
            console.show(text)
