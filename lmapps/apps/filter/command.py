"""The `filter` command."""

from typing import Any

import click

from lmapps import console
from lmapps.apps.filter.filtering import Options, filter_documents
from lmapps.apps.filter.summary import Summary
from lmapps.lm.loading import load
from lmapps.support.kernels.first_run import announce_compiling

_PERCENTILES = (10, 30, 50, 70, 90)


@click.command("filter")
@click.argument("documents", nargs=-1, required=True, metavar="DOCS...")
@click.option(
    "-o", "--output", metavar="FILE|FOLDER", default="-", help="[default: standard output]"
)
@click.option("--rejected", metavar="FILE|FOLDER", help="Where to write what is not kept.")
@click.option("--min-perplexity", metavar="P", type=float, help="Reject documents below this.")
@click.option("--max-perplexity", metavar="P", type=float, help="Reject documents above this.")
@click.option("--keep", metavar="SHARE", type=float, help="Keep the best of all, such as 0.3.")
@console.model_option
@console.arpa_tokenizer_option
@console.normalize_option
@click.option("--plain", is_flag=True, help="Give the model's own perplexity, as KenLM would.")
@click.option("--ccnet", is_flag=True, help="Normalize and score as CCNet does.")
@click.option("--text-field", metavar="NAME", default=Options.text_field, show_default=True)
@click.option("--score-field", metavar="NAME", default=Options.score_field, show_default=True)
@click.option("--skip-bad", is_flag=True, help="Report each bad record and go on without it.")
@click.option("--plot", metavar="FILE", help="Draw the distribution, as .png, .svg or .pdf.")
@click.option("--scheduler", metavar="ADDRESS", help="Spread the files over this Dask cluster.")
@console.formats_option(help="json prints the summary for programs, if there is an -o.")
def filter_(
    documents: tuple[str, ...],
    output: str,
    model: str,
    tokenizer: str | None,
    normalize: str | None,
    plain: bool,
    ccnet: bool,
    output_format: str,
    **options: Any,
) -> None:
    """Add a perplexity to each record of JSON Lines or Parquet, and keep the best.

    A run into a folder goes on from where an earlier one stopped.

    Example: lmapps filter crawl/ --keep 0.3 -o clean/ --plot scores.png
    """
    if plain and ccnet:
        raise click.UsageError("Give --plain or --ccnet, not both.")
    options["measure"] = "ccnet" if ccnet else "plain" if plain else Options.measure
    Options(**options)  # checked before a large model is read
    announce_compiling()
    summary = filter_documents(documents, output, load(model, tokenizer, normalize), **options)
    _tell(summary)
    if output_format == "json" and "-" not in (output, options["rejected"]):
        _show_json(summary)


def _tell(summary: Summary) -> None:
    for problem in summary.problems:
        console.tell(f"skipped {problem}")
    if ignored := summary.ignored:
        others = f" and {len(ignored) - 1:,} more" * (len(ignored) > 1)
        console.tell(f"did not read {ignored[0]}{others}: not named as JSON Lines or Parquet")
    parts = [f"kept {summary.kept:,} of {summary.documents:,} documents"]
    if summary.highest_kept and summary.kept < summary.documents:
        parts[0] += f", with perplexity up to {summary.highest_kept:.6g}"
    notes = {
        "with no score": summary.unscored,
        "skipped as bad": len(summary.problems),
        f"of {summary.files:,} files finished earlier": summary.resumed,
    }
    console.tell("; ".join(parts + [f"{count:,} {note}" for note, count in notes.items() if count]))
    if summary.documents > summary.unscored:
        scores = (f"{each}% below {_rounded(summary.percentile(each))}" for each in _PERCENTILES)
        console.tell(f"perplexity: {', '.join(scores)}")


def _rounded(perplexity: float) -> str:
    return f"{float(f'{perplexity:.3g}'):g}"


def _show_json(summary: Summary) -> None:
    counts = {name: value for name, value in vars(summary).items() if name != "bins"}
    percentiles = {str(each): summary.percentile(each) for each in _PERCENTILES}
    console.show_json(counts | {"percentiles": percentiles})
