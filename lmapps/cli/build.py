"""Commands that write a model."""

from typing import Any

import click

from lmapps import console
from lmapps.console import NumberList
from lmapps.lm.model import NgramModel
from lmapps.lm.smoothing import SMOOTHERS
from lmapps.text.files import TextFile
from lmapps.text.tokenizers import SPLITTERS


def _report(model: NgramModel, output: str, output_format: str, **more: Any) -> None:
    if output_format == "json":
        console.show_json({"path": output, **model.description(), **more})
    else:
        sizes = f"{len(model.vocabulary):,} words, {len(model.table.trie):,} n-grams"
        console.tell(f"wrote {output}: order {model.order}, {sizes}")


@click.command()
@click.argument("corpus", nargs=-1, required=True)
@console.output_option("MODEL")
@click.option("--order", default=3, show_default=True, help="The longest n-gram.")
@click.option("--smoothing", type=click.Choice(SMOOTHERS), default="kneser-ney", show_default=True)
@click.option("--tokenizer", type=click.Choice(SPLITTERS), help="[default: words]")
@console.normalize_option
@click.option("--min-count", default=1, help="Words seen less often become <unk>.")
@click.option("--vocabulary", metavar="FILE", type=TextFile, help="Other words become <unk>.")
@click.option("--unk-first", is_flag=True, help="Each word's first occurrence becomes <unk>.")
@click.option("--heldout", metavar="FILE", type=TextFile, help="Fit interpolation weights on this.")
@click.option("--alpha", type=float, help="What additive smoothing adds.  [default: 0.01]")
@click.option("--discount", type=float, help="A fixed discount, in place of estimated ones.")
@click.option("--lambdas", type=NumberList(float), help="Fixed weights, from unigram up.")
@click.option("--buckets/--no-buckets", default=None, help="Fit weights by the context's count.")
@click.option("--sentence-markers/--no-sentence-markers", default=True, help="Use <s> and </s>.")
@click.option(
    "--prune", type=NumberList(int), default="0", help="Drop counts up to these, by order."
)
@click.option("--prune-entropy", default=0.0, help="Drop n-grams worth less than this, as 1e-7.")
@click.option(
    "--counts", is_flag=True, help="CORPUS is count files: an n-gram and its count a line."
)
@console.format_option
def train(corpus: tuple[str, ...], output: str, output_format: str, **options: Any) -> None:
    """Train an n-gram model on files or folders of text.

    Example: lmapps train books/ -o books.lm --order 4
    """
    files = console.text_files(corpus)
    others = filter(None, (options["vocabulary"], options["heldout"]))
    console.check_output(output, [*files, *others])
    model = NgramModel.train(files, **options)
    model.save(output)
    _report(model, output, output_format)


@click.command()
@click.argument("models", nargs=-1, required=True)
@console.output_option("MODEL")
@click.option("--heldout", metavar="FILE", type=TextFile, help="Fit the weights on this text.")
@click.option("--weights", type=NumberList(float), help="Fixed weights, one a model.")
@console.arpa_tokenizer_option
@console.normalize_option
@console.format_option
def mix(
    models: tuple[str, ...],
    output: str,
    heldout: TextFile | None,
    weights: list[float] | None,
    tokenizer: str | None,
    normalize: str | None,
    output_format: str,
) -> None:
    """Merge models into one, weighted to predict held-out text best.

    Example: lmapps mix english mine.lm --heldout sample.txt -o both.lm
    """
    from lmapps.lm.mixing import Mixture

    console.check_output(output, [heldout] if heldout else [])
    mixture = Mixture([NgramModel.load(path, tokenizer, normalize) for path in models])
    shares = mixture.weights(heldout, weights)
    model = mixture.merge(shares)
    model.save(output)
    if output_format == "text":
        for path, share in zip(models, shares, strict=True):
            console.show(f"{share:.4f}\t{path}")
    _report(model, output, output_format, weights=shares.tolist())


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
    console.check_output(output, [])
    loaded = NgramModel.load(model, tokenizer, normalize)
    loaded.save(output)
    _report(loaded, output, output_format)
