"""The `decode` command."""

from collections.abc import Sequence
from typing import Any

import click

from lmapps import console
from lmapps.apps.ctc.decoder import CtcDecoder, Options
from lmapps.apps.ctc.stream import Transcript
from lmapps.apps.ctc.utterances import Utterance, utterances
from lmapps.lm.foreign import left_out_of
from lmapps.lm.model import NgramModel
from lmapps.metrics.references import with_references
from lmapps.support.kernels.first_run import announce_compiling
from lmapps.support.threads import parallel_map
from lmapps.text.files import TextFile
lazy from lmapps.metrics.word_errors import spoken_words, word_error_rate

NO_MODEL = "none"
_DEFAULTS = Options()


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="LOGITS...")
@click.option("--labels", metavar="FILE", required=True, help="A vocab.json or a tokens file.")
@click.option("--blank", metavar="NAME", help="A label, an id, first or last.  [default: by name]")
@click.option(
    "--model",
    metavar="PATH",
    default="english",
    help="An n-gram model, an ARPA file, english (the default) or none.",
)
@click.option("--alpha", type=float, help="The weight of the model.")
@click.option("--beta", type=float, help="The bonus for each word.")
@click.option("--weights", metavar="FILE", help="Weights that --tune wrote.")
@click.option(
    "--beam-width", default=_DEFAULTS.beam_width, show_default=True, help="Hypotheses kept."
)
@click.option(
    "--hotwords", metavar="FILE", type=TextFile, help="Words or phrases to favour, one a line."
)
@click.option(
    "--hotword-weight", default=_DEFAULTS.hotword_weight, show_default=True, help="How much."
)
@console.formats_option("kaldi", help="kaldi puts the id first; json gives lists for rerank.")
@click.option(
    "--nbest", type=click.IntRange(1, 1000), default=10, show_default=True, help="For json."
)
@click.option("--references", metavar="FILE", type=TextFile, help="The true texts.")
@click.option("--tune", is_flag=True, help="Fit the weights to the references, and write them.")
@click.option("-o", "--output", metavar="FILE", help="Where --tune writes.")
@console.arpa_tokenizer_option
def decode(
    paths: Sequence[str],
    labels: str,
    blank: str | None,
    model: str,
    tokenizer: str | None,
    hotwords: TextFile | None,
    output_format: str,
    nbest: int,
    references: TextFile | None,
    tune: bool,
    output: str | None,
    **settings: Any,
) -> None:
    """Print the text of each .npy file of a CTC speech model's logits.

    Example: lmapps decode logits/ --labels vocab.json
    """
    if tune != bool(output) or (tune and not references):
        raise click.UsageError("--tune needs --references, and -o FILE, which is only for it.")
    found = list(utterances(paths))
    if references:
        found = list(with_references(found, references, console.tell))
    announce_compiling()
    decoder = CtcDecoder(
        labels,
        None if model == NO_MODEL else NgramModel.load(model, tokenizer),
        blank=blank,
        hotwords=hotwords and [line for line in hotwords.lines() if not line.startswith("#")],
        **settings,
    )
    if output:
        console.check_output(output)
        _tune(decoder, found, output, output_format)
        return
    texts = _show(decoder, found, output_format, nbest)
    if references:
        rate = word_error_rate(
            spoken_words([each.reference for each in found]), spoken_words(texts)
        )
        console.tell(f"word error rate {rate:.2f}%")


def _show(decoder: CtcDecoder, found: list[Utterance], output_format: str, nbest: int) -> list[str]:
    def read(utterance: Utterance) -> tuple[str, list[Transcript], bool]:
        stream = utterance.decoded(decoder)
        transcripts = stream.transcripts(nbest) if output_format == "json" else []
        return stream.text, transcripts, stream.is_foreign

    # This keeps `rerank` from counting the model a second time.
    scored_by = (
        {"scored_by": decoder.model.outline} if decoder.model and decoder.weights.alpha else {}
    )
    texts, foreign = [], 0
    for utterance, (text, transcripts, is_foreign) in zip(
        found, parallel_map(read, found), strict=True
    ):
        texts.append(text)
        foreign += is_foreign
        if transcripts:
            console.show_json(_record(utterance, transcripts) | scored_by)
        else:
            name = " ".join(utterance.id.split())
            console.show(f"{name} {text}".rstrip() if output_format == "kaldi" else text)
    if foreign:
        console.tell(left_out_of(foreign, "utterance"))
    return texts


def _record(utterance: Utterance, transcripts: list[Transcript]) -> dict[str, Any]:
    hypotheses = [
        each._asdict() | {"words": [word._asdict() for word in each.words]} for each in transcripts
    ]
    best = {name: hypotheses[0][name] for name in ("text", "words")}
    reference = {"reference": utterance.reference} if utterance.reference else {}
    return {"id": utterance.id, **best, "hypotheses": hypotheses, **reference}


def _tune(decoder: CtcDecoder, found: list[Utterance], output: str, output_format: str) -> None:
    batch = [each.logits(len(decoder.labels)) for each in found]
    weights, before, after = decoder.tune(batch, [each.reference for each in found])
    weights.save(output)
    if output_format == "json":
        console.show_json({"before": before, "after": after})
    console.tell(f"word error rate before {before:.2f}%, after {after:.2f}% (cross-validated)")
    console.tell(f"wrote {output}" + ": no other weights did better" * (after == before))
