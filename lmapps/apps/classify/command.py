"""The `classify` commands."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import click
import numpy as np

from lmapps import console
from lmapps.apps.classify.classifier import LanguageModelClassifier
from lmapps.apps.classify.model.splitting import held_out
from lmapps.apps.classify.readers.columns import Columns, Example
from lmapps.apps.classify.readers.datasets import examples
from lmapps.apps.classify.readers.labels import checked_labels, label_name, names_among
from lmapps.apps.classify.report import csv_writer, show_evaluation, show_label, show_record
from lmapps.apps.classify.validation import label_array
from lmapps.lm.classes.table import MOST_SCORES
from lmapps.lm.smoothing import SMOOTHERS
from lmapps.support.errors import InputError
from lmapps.text.files import TextFile
from lmapps.text.tokenizers import SPLITTERS

_BATCH = 4096

text_column = click.option("--text-column", metavar="NAME", help="Where the names do not tell.")
label_column = click.option("--label-column", metavar="NAME", help="Where the names do not tell.")


@click.group()
def classify() -> None:
    """Train, apply or evaluate a text classifier.

    DATA is JSON Lines, CSV, TSV or a fastText file, or has a folder for each class.

    Example: lmapps classify train reviews.csv -o reviews.classifier
    """


def _labelled(file: TextFile, text: str | None, label: str | None) -> list[Example]:
    columns = Columns(text, label, needs_label=True)
    found = [each._replace(fields=[]) for each in examples(file, columns)]
    if not found:
        raise InputError(f"{file.name}: it has no labelled texts")
    return found


@classify.command()
@click.argument("data", type=TextFile)
@console.output_option("CLASSIFIER")
@text_column
@label_column
@click.option("--smoothing", type=click.Choice(SMOOTHERS), help="Use the textbook form, with this.")
@click.option("--order", default=2, show_default=True, help="Of the word models.")
@click.option("--tokenizer", type=click.Choice(SPLITTERS), default="wordpunct", show_default=True)
@console.normalize_option
@console.format_option
def train(
    data: TextFile,
    output: str,
    text_column: str | None,
    label_column: str | None,
    output_format: str,
    **options: Any,
) -> None:
    """Train on all of DATA. The accuracy shown is from a trial run without some of it.

    Example: lmapps classify train reviews.csv -o reviews.classifier
    """
    console.check_output(output, [data])
    found = _labelled(data, text_column, label_column)
    texts = np.array([each.text for each in found], object)
    labels = label_array(checked_labels(data, found))
    with data.blamed():
        classifier = LanguageModelClassifier(**options).fit(texts, labels)
    classifier.save(output)
    del classifier  # the trial needs as much memory again
    # Reversed texts hash differently, so these are not the texts that weight the views.
    classes, numbers = np.unique(labels, return_inverse=True)
    is_held, accuracy = held_out([text[::-1] for text in texts], numbers, len(classes)), None
    if is_held.any():
        trial = LanguageModelClassifier(**options).fit(texts[~is_held], labels[~is_held])
        accuracy = float(trial.score(texts[is_held], labels[is_held]))
    if output_format == "json":
        sizes = {"texts": len(texts), "classes": len(classes), "heldout": int(is_held.sum())}
        console.show_json({"path": output, **sizes, "heldout_accuracy": accuracy})
    else:
        shown = "too few texts to tell"
        if accuracy is not None:
            shown = f"{accuracy:.1%} on {is_held.sum():,} texts"
        console.show(f"held-out accuracy: {shown}")
        console.tell(f"wrote {output}: {len(classes):,} classes from {len(texts):,} texts")


@classify.command()
@click.argument("classifier")
@click.argument("file", type=TextFile, default="-")
@text_column
@click.option("--explain", is_flag=True, help="Show the n-grams that decided.")
@console.formats_option("csv", help="csv keeps the input's columns.")
def predict(
    classifier: str, file: TextFile, text_column: str | None, explain: bool, output_format: str
) -> None:
    """Print a label for each record of FILE, or for each line of plain text.

    Example: lmapps classify predict reviews.classifier new.csv --format csv
    """
    model = LanguageModelClassifier.load(classifier)
    write = {"text": show_label, "json": show_record, "csv": csv_writer()}[output_format]
    found = examples(file, Columns(text_column, None, needs_label=False))
    for example, result in _predictions(model, found):
        if explain:
            result["reasons"] = [reason._asdict() for reason in model.explain(example.text, 5)]
        write(example, result)


def _predictions(
    model: LanguageModelClassifier, found: Iterator[Example]
) -> Iterator[tuple[Example, dict[str, Any]]]:
    labels = model.classes_.tolist()
    size = min(_BATCH, MOST_SCORES // len(labels) + 1)
    while batch := list(islice(found, size)):
        probabilities = model.predict_proba([example.text for example in batch])
        bests, highest = probabilities.argmax(axis=1), probabilities.max(axis=1).tolist()
        for example, best, probability in zip(batch, bests, highest, strict=True):
            yield example, {"label": labels[best], "probability": round(probability, 6)}


@classify.command()
@click.argument("classifier")
@click.argument("data", type=TextFile)
@text_column
@label_column
@console.format_option
def evaluate(
    classifier: str,
    data: TextFile,
    text_column: str | None,
    label_column: str | None,
    output_format: str,
) -> None:
    """Show accuracy, figures for each class, and the confusion matrix.

    Example: lmapps classify evaluate reviews.classifier test.csv
    """
    model = LanguageModelClassifier.load(classifier)
    found = _labelled(data, text_column, label_column)
    truth = names_among(data, found, model.classes_.tolist())
    predicted = model.predict([each.text for each in found]).tolist()
    show_evaluation(truth, list(map(label_name, predicted)), output_format == "json")
