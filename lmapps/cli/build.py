"""Commands that make a model from other models."""

from typing import Any

import click

from lmapps import console
from lmapps.cli.options import text_field_option
from lmapps.console import NumberList
from lmapps.lm.loading import load_stored, load_word_model
from lmapps.lm.stored import StoredModel
from lmapps.text.files import TextFile
from lmapps.text.sources import FromField
lazy from lmapps.lm.combine.mixing import interpolate, merged


def report_written(model: StoredModel, output: str, output_format: str, **more: Any) -> None:
    if output_format == "json":
        console.show_json({"path": output, **model.description(), **more})
    else:
        console.tell(f"wrote {output}: {repr(model)[1:-1]}")


@click.command()
@click.argument("models", nargs=-1, required=True)
@console.output_option("MODEL")
@click.option("--heldout", metavar="FILE", type=TextFile, help="Fit the weights on this text.")
@click.option("--weights", type=NumberList(float), help="Fixed weights, one a model.")
@text_field_option
@console.arpa_tokenizer_option
@console.normalize_option
@console.format_option
def mix(
    models: tuple[str, ...],
    output: str,
    heldout: TextFile | None,
    weights: list[float] | None,
    text_field: str,
    tokenizer: str | None,
    normalize: str | None,
    output_format: str,
) -> None:
    """Mix models into one, weighted to predict held-out text best.

    Example: lmapps mix english mine.lm --heldout sample.txt -o both.lm
    """
    console.check_output(output, [heldout] if heldout else [])
    parts = [load_word_model(path, tokenizer, normalize) for path in models]
    mixture = interpolate(parts, FromField(heldout, text_field) if heldout else None, weights)
    model, shares = merged(mixture), mixture.weights
    model.save(output)
    if output_format == "text":
        for path, share in zip(models, shares, strict=True):
            console.show(f"{share:.4f}\t{path}")
    report_written(model, output, output_format, weights=shares.tolist())


@click.command()
@click.argument("model")
@click.argument("output")
@console.arpa_tokenizer_option
@console.normalize_option
@console.format_option
def convert(
    model: str, output: str, tokenizer: str | None, normalize: str | None, output_format: str
) -> None:
    """Write MODEL as ARPA if OUTPUT ends in .arpa or .arpa.gz, or else in lmapps' format.

    Example: lmapps convert books.lm books.arpa.gz
    """
    console.check_output(output)
    loaded = load_stored(model, tokenizer, normalize)
    loaded.save(output)
    report_written(loaded, output, output_format)
