"""The `rerank` command."""

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any

import click
import numpy as np

from lmapps import console
from lmapps.apps.rerank import page_files
from lmapps.apps.rerank.errors import Report
from lmapps.apps.rerank.lists import ReadOptions
from lmapps.apps.rerank.readers import FORMATS, HOCR, read_lists
from lmapps.apps.rerank.reranker import Ranking, Reranker
from lmapps.lm.foreign import left_out_of
from lmapps.lm.loading import load
from lmapps.metrics.references import with_references
from lmapps.text.files import TextFile


@click.command()
@click.argument("files", metavar="NBEST|PAGES...", type=TextFile, nargs=-1, required=True)
@click.option(
    "--model",
    "models",
    metavar="PATH",
    multiple=True,
    default=["english"],
    help="An lmapps model, an ARPA file or hf:NAME. Repeatable.  [default: english]",
)
@click.option("--weights", metavar="FILE", help="Weights that --tune wrote.")
@click.option("--input-format", type=click.Choice([*FORMATS, HOCR]), help="[default: recognised]")
@console.formats_option(
    "kaldi", HOCR, help="kaldi puts the id first; json shows every score; hocr is for pages."
)
@click.option("--vote", is_flag=True, help="Vote on each word, which may give a new text.")
@click.option("--tune", is_flag=True, help="Fit the weights to the references, and write them.")
@click.option("-o", "--output", metavar="PATH", help="Where --tune writes, or the pages go.")
@click.option(
    "--phrases", metavar="FILE", type=TextFile, help="For --tune: usual utterances to propose."
)
@click.option("--references", metavar="FILE", type=TextFile, help="The true texts.")
@click.option(
    "--acoustic-scale", default=ReadOptions.acoustic_scale, show_default=True, help="For Kaldi."
)
@click.option("--beam-size", type=click.IntRange(1), help="For NeMo: the lines in each list.")
@console.arpa_tokenizer_option
def rerank(
    files: Sequence[TextFile],
    models: Sequence[str],
    weights: str | None,
    input_format: str | None,
    output_format: str,
    vote: bool,
    tune: bool,
    output: str | None,
    phrases: TextFile | None,
    references: TextFile | None,
    tokenizer: str | None,
    **reading: Any,
) -> None:
    """Print the best text of each n-best list, or of each line of Tesseract's pages.

    Example: lmapps rerank nbest.jsonl --weights weights.json
    """
    if tune and (weights or not output):
        raise click.UsageError("--tune needs -o FILE, and takes no --weights.")
    if (phrases and not tune) or (vote and tune):
        raise click.UsageError("--phrases is only for --tune, and --vote is not for it.")
    if pages := page_files.pages_among(files, input_format):
        if tune or weights or vote:
            raise click.UsageError("--tune, --weights and --vote are for n-best lists, not hOCR.")
        targets = page_files.destinations(files, pages, output, output_format, references)
        reader = Reranker([load(path, tokenizer) for path in models]).page_reader
        page_files.repair(reader, pages, targets, output_format, references)
        return
    if (output and not tune) or output_format == HOCR:
        raise click.UsageError("With n-best lists, -o is only for --tune, and there is no hOCR.")
    (nbest,) = files
    if output:
        console.check_output(output, filter(None, (nbest, references, phrases)))
    reranker = Reranker([load(path, tokenizer) for path in models], weights)
    lists = read_lists(
        nbest, input_format, ReadOptions(**reading, needs_fields=output_format == "json")
    )
    lists = with_references(lists, references, console.tell) if references else lists
    if not output:
        _show_lists(reranker.rankings(lists, vote), models, output_format)
        return
    untuned = reranker.weights
    tuning = reranker.tune(lists, phrases.lines() if phrases else None)
    tuning.weights.save(output)
    if output_format == "json":
        console.show_json({name: each._asdict() for name, each in tuning.report._asdict().items()})
    console.tell(f"cross-validated {tuning.report}")
    is_useless = not any(tuning.weights.lm)
    note = ": the language model does not help, so its weight is 0" if is_useless else ""
    if tuning.weights == untuned:
        note = ": the defaults, since no other weights were clearly better"
    elif phrases and not tuning.weights.phrases:
        note += "; the phrases do not help, so none will be proposed"
    console.tell(f"wrote {output}{note}")


def _show_lists(rankings: Iterable[Ranking], models: Sequence[str], output_format: str) -> None:
    tables, unknown, tokens = [], np.zeros(len(models)), np.zeros(len(models))
    is_counted, foreign = np.zeros(len(models), np.bool_), 0
    for ranking in rankings:
        evidence = ranking.evidence
        if output_format == "json":
            for record in ranking.records():
                console.show_json(record)
        else:
            _show_texts([each.id for each in evidence.lists], ranking.best_texts(), output_format)
        unknown += evidence.unknown.sum(axis=1)
        tokens += evidence.tokens.sum(axis=1)
        if ranking.weights.recount == 0:
            is_counted |= evidence.is_counted.any(axis=1)
            foreign += len(set(evidence.owners[evidence.is_foreign.any(axis=0)].tolist()))
        if any(each.reference is not None for each in evidence.lists):
            tables.append(ranking.error_table())
    for model, share in zip(models, unknown / np.maximum(tokens, 1), strict=True):
        if share > 0.5:
            console.tell(f"{share:.0%} of the words are unknown to {model}; is it the right model?")
    if foreign:
        console.tell(left_out_of(foreign, "list"))
    for model in compress(models, is_counted):
        console.tell(f"the scores already include {model}, so it is not counted again")
    if tables:
        console.tell(str(Report.of(tables)))


def _show_texts(names: Iterable[object], texts: Sequence[str], output_format: str) -> None:
    if output_format == "kaldi":
        texts = [f"{name} {text}".rstrip() for name, text in zip(names, texts, strict=False)]
    if texts:  # a line break in a hypothesis would put the output out of step
        console.show("\n".join(" ".join(text.splitlines()) for text in texts))
