"""The `train` command."""

import os
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from lmapps import console
from lmapps.cli.build import report_written
from lmapps.cli.options import text_field_option
from lmapps.console import NumberList
from lmapps.lm.model import NgramModel
from lmapps.lm.neural.model import NeuralModel
from lmapps.lm.neural.training import SOFTMAXES, NeuralTraining
from lmapps.lm.smoothing import SMOOTHERS
from lmapps.lm.stored import StoredModel, is_arpa_name
from lmapps.lm.training import Training
from lmapps.text import tokenizers
from lmapps.text.files import TextFile


@click.command()
@click.argument("corpus", nargs=-1, required=True)
@console.output_option("MODEL")
@click.option("--order", type=int, help="The longest n-gram.  [default: 3; 7 with --neural]")
@click.option("--smoothing", type=click.Choice(SMOOTHERS), help="[default: kneser-ney]")
@click.option("--tokenizer", metavar="NAME", help=f"{tokenizers.NAMES}.  [default: words]")
@console.normalize_option
@text_field_option
@click.option("--min-count", type=int, help="Words seen less often become <unk>.")
@click.option("--vocabulary", metavar="FILE", type=TextFile, help="Other words become <unk>.")
@click.option("--unk-first", is_flag=True, default=None, help="A word is <unk> when first seen.")
@click.option("--heldout", metavar="FILE", type=TextFile, help="Fit weights, or stop, on this.")
@click.option("--alpha", type=float, help="What additive smoothing adds.  [default: 0.01]")
@click.option("--discount", type=float, help="A fixed discount, in place of estimated ones.")
@click.option("--lambdas", type=NumberList(float), help="Fixed weights, from unigram up.")
@click.option("--buckets/--no-buckets", default=None, help="Fit weights by the context's count.")
@click.option("--sentence-markers/--no-sentence-markers", default=None, help="Use <s> and </s>.")
@click.option("--prune", type=NumberList(int), help="Drop counts up to these, by order.")
@click.option("--prune-entropy", type=float, help="Drop n-grams worth less than this, as 1e-7.")
@click.option("--counts", is_flag=True, default=None, help="CORPUS lists n-grams and their counts.")
@click.option("--memory", metavar="SIZE", help="Such as 2G.  [default: half of what is free]")
@click.option("--temp-dir", metavar="FOLDER", help="[default: $TMPDIR, or the output's folder]")
@click.option("--scheduler", metavar="ADDRESS", help="Read and count on this Dask cluster.")
@click.option("--neural", is_flag=True, help="Train a feed-forward network, with these options:")
@click.option("--dimensions", type=int, help="The size of a word's embedding.  [default: 256]")
@click.option("--hidden", type=int, help="Hidden units; 0 is log-linear.  [default: 768]")
@click.option("--softmax", type=click.Choice(SOFTMAXES), help="[default: classes, the cheaper]")
@click.option("--dropout", type=float, help="[default: 0.1]")
@click.option("--epochs", type=int, help="The most passes over the corpus.  [default: 10]")
@click.option("--seed", type=int, help="[default: 0]")
@console.format_option
def train(
    corpus: tuple[str, ...], output: str, neural: bool, output_format: str, **options: Any
) -> None:
    """Train an n-gram model, or a neural one, on files or folders of text.

    Example: lmapps train books/ -o books.lm --order 4
    """
    given = {name: value for name, value in options.items() if value is not None}
    known = {field.name for field in fields(NeuralTraining if neural else Training)}
    for name in sorted(given.keys() - known):
        advice = "does not go with" if neural else "goes with"
        raise click.UsageError(f"--{name.replace('_', '-')} {advice} --neural.")
    if neural and is_arpa_name(output):
        raise click.UsageError("ARPA holds only n-gram models; choose another name for the output.")
    files = console.text_files(corpus)
    others = filter(None, (options["vocabulary"], options["heldout"]))
    console.check_output(output, [*files, *others])
    model: StoredModel
    if neural:
        model = NeuralModel.train(files, report=_tell_progress, **given)
    else:
        # The system's folder is often in memory, where spilling would save nothing.
        if "TMPDIR" not in os.environ and (Path(output).is_file() or not Path(output).exists()):
            given.setdefault("temp_dir", Path(output).resolve().parent)
        model = NgramModel.train(files, **given)
    model.save(output)
    report_written(model, output, output_format)


def _tell_progress(epoch: int, perplexity: float) -> None:
    console.tell(f"epoch {epoch}: held-out perplexity {perplexity:.1f}")
