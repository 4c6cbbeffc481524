"""The `classify` commands."""

import re
from itertools import compress
from typing import Any

import click
import numpy as np

from lmapps import console
from lmapps.apps.classify.classifier import LanguageModelClassifier
from lmapps.apps.classify.crossfitting import SUSPECT_FROM
from lmapps.apps.classify.model.splitting import held_out
from lmapps.apps.classify.output.evaluation import show_classes, show_label_sets
from lmapps.apps.classify.output.report import csv_writer, show_label, show_record, show_suspect
from lmapps.apps.classify.predictions import predictions
from lmapps.apps.classify.readers.columns import Columns, tidy
from lmapps.apps.classify.readers.datasets import examples
from lmapps.apps.classify.readers.labelled import Labelled
from lmapps.apps.classify.readers.labels import checked_labels, label_name, names_among
from lmapps.apps.classify.validation import as_threshold, label_array
from lmapps.apps.classify.weighting import BALANCED
from lmapps.lm.smoothing import SMOOTHERS
from lmapps.support.arrays import Array
from lmapps.support.errors import InputError
from lmapps.text.files import TextFile
from lmapps.text.tokenizers import SPLITTERS

_NAMED_WEIGHT = re.compile(r"(.+?)=\s*(\d*\.?\d+(?:e-?\d+)?)\s*(?:,|$)")

text_column = click.option("--text-column", metavar="NAME", help="Where the names do not tell.")
label_column = click.option("--label-column", metavar="NAME", help="Where the names do not tell.")
threshold_option = click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Give no label whose probability is below this.  [default: 0, or 0.5 for lists of labels]",
)


@click.group()
def classify() -> None:
    """Train, apply or evaluate a text classifier.

    DATA is JSON Lines, CSV, TSV or a fastText file, or has a folder for each class.

    Example: lmapps classify train reviews.csv -o reviews.classifier
    """


def _classes_and_labels(data: Labelled) -> tuple[list[Any], Array]:
    """Return the distinct labels, and a label or a row of flags for each text."""
    if data.is_multilabel:
        return data.indicators()
    labels = label_array(checked_labels(data.file, data.examples))
    return np.unique(labels).tolist(), labels


def _class_weight(given: tuple[str, ...], classes: list[Any], is_by_column: bool) -> Any:
    listed = ",".join(given)
    if listed in ("", BALANCED):
        return listed or None
    if _NAMED_WEIGHT.sub("", listed):
        raise InputError(f"--class-weight takes {BALANCED} or CLASS=NUMBER, not {listed!r}")
    keys = {label_name(each): each for each in classes}
    weights = {tidy(name): float(weight) for name, weight in _NAMED_WEIGHT.findall(listed)}
    if unknown := weights.keys() - keys.keys():
        raise InputError(f"--class-weight names {min(unknown)!r}, which is not among the classes")
    if is_by_column:
        return [{1: weights.get(name, 1.0)} for name in keys]
    return {keys[name]: weight for name, weight in weights.items()}


def _loaded(path: str, threshold: float | None) -> LanguageModelClassifier:
    model = LanguageModelClassifier.load(path)
    model.threshold = as_threshold(model.threshold if threshold is None else threshold)
    return model


@classify.command(short_help="Train a classifier on labelled texts.")
@click.argument("data", type=TextFile)
@console.output_option("CLASSIFIER")
@text_column
@label_column
@click.option("--smoothing", type=click.Choice(SMOOTHERS), help="Use the textbook form, with this.")
@click.option("--order", default=2, show_default=True, help="Of the word models.")
@click.option("--tokenizer", type=click.Choice(SPLITTERS), default="wordpunct", show_default=True)
@console.normalize_option
@click.option(
    "--class-weight",
    metavar="balanced|CLASS=W,...",
    multiple=True,
    help="Favour the rare classes, or multiply these classes' probabilities.",
)
@click.option("--unlabelled", metavar="FILE", type=TextFile, help="Also learn from these texts.")
@console.format_option
def train(
    data: TextFile,
    output: str,
    text_column: str | None,
    label_column: str | None,
    class_weight: tuple[str, ...],
    unlabelled: TextFile | None,
    output_format: str,
    **options: Any,
) -> None:
    """Train on all of DATA. The accuracy shown is from a trial run without some of it.

    Example: lmapps classify train reviews.csv -o reviews.classifier
    """
    console.check_output(output, [data])
    found = Labelled.read(data, text_column, label_column)
    texts, (classes, labels) = found.texts, _classes_and_labels(found)
    options["class_weight"] = _class_weight(class_weight, classes, found.is_multilabel)
    others = (
        examples(unlabelled, Columns(text_column, None, needs_label=False)) if unlabelled else ()
    )
    extra = [each.text for each in others]
    with data.blamed():
        classifier = LanguageModelClassifier(**options).fit(texts, labels).add_unlabelled(extra)
    classifier.classes_ = label_array(classes)  # a matrix's columns have only numbers
    classifier.save(output)
    del classifier  # the trial needs as much memory again
    # Reversed texts hash differently, so these are not the texts that weight the views.
    numbers = np.zeros(len(texts), int)
    if not found.is_multilabel:
        numbers = np.unique(labels, return_inverse=True)[1]
    is_held, accuracy = held_out([text[::-1] for text in texts], numbers, len(classes)), None
    if is_held.any():
        trial = LanguageModelClassifier(**options).fit(texts[~is_held], labels[~is_held])
        trial.add_unlabelled(extra)
        accuracy = float(trial.score(texts[is_held], labels[is_held]))
    if output_format == "json":
        sizes = {"texts": len(texts), "classes": len(classes), "heldout": int(is_held.sum())}
        console.show_json({"path": output, **sizes, "heldout_accuracy": accuracy})
    else:
        shown = "too few texts to tell"
        if accuracy is not None:
            shown = f"{accuracy:.1%} on {is_held.sum():,} texts"
            shown += ", counting those with every label right" * found.is_multilabel
        console.show(f"held-out accuracy: {shown}")
        console.tell(f"wrote {output}: {len(classes):,} classes from {len(texts):,} texts")


@classify.command(short_help="Label new texts.")
@click.argument("classifier")
@click.argument("file", type=TextFile, default="-")
@text_column
@threshold_option
@click.option("--explain", is_flag=True, help="Show the n-grams that decided.")
@console.formats_option("csv", help="csv keeps the input's columns.")
def predict(
    classifier: str,
    file: TextFile,
    text_column: str | None,
    threshold: float | None,
    explain: bool,
    output_format: str,
) -> None:
    """Print a label for each record of FILE, or for each line of plain text.

    Example: lmapps classify predict reviews.classifier new.csv --format csv
    """
    model = _loaded(classifier, threshold)
    write = {"text": show_label, "json": show_record, "csv": csv_writer()}[output_format]
    found = examples(file, Columns(text_column, None, needs_label=False))
    for example, result in predictions(model, found, explain):
        if result.get("label", "") is None:
            result["label"] = model.abstain_label
        write(example, result)


@classify.command(short_help="Measure a classifier on labelled texts.")
@click.argument("classifier")
@click.argument("data", type=TextFile)
@text_column
@label_column
@threshold_option
@console.format_option
def evaluate(
    classifier: str,
    data: TextFile,
    text_column: str | None,
    label_column: str | None,
    threshold: float | None,
    output_format: str,
) -> None:
    """Show accuracy, figures for each class, and the confusion matrix.

    Example: lmapps classify evaluate reviews.classifier test.csv
    """
    model, as_json = _loaded(classifier, threshold), output_format == "json"
    found, classes = Labelled.read(data, text_column, label_column), model.classes_.tolist()
    results = (result for _, result in predictions(model, iter(found.examples)))
    if model.multilabel_:
        names, flags = found.indicators(classes)
        sets = [set(map(label_name, each["labels"])) for each in results]
        show_label_sets([set(compress(names, row)) for row in flags], sets, as_json)
    else:
        truth = names_among(data, found.examples, classes)
        labels = [each["label"] for each in results]
        is_answered = np.array([label is not None for label in labels])
        covered = None if model.threshold is None else is_answered
        show_classes(truth, list(map(label_name, labels)), covered, as_json)


@classify.command(short_help="List the rows whose labels are probably wrong.")
@click.argument("data", type=TextFile)
@text_column
@label_column
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    metavar="P",
    default=SUSPECT_FROM,
    show_default=True,
    help="List a row if another label is at least this probable.",
)
@console.format_option
def mislabelled(
    data: TextFile,
    text_column: str | None,
    label_column: str | None,
    threshold: float,
    output_format: str,
) -> None:
    """List the rows of DATA whose labels are probably wrong, the surest first.

    Example: lmapps classify mislabelled reviews.csv
    """
    found = Labelled.read(data, text_column, label_column)
    texts, (classes, labels) = found.texts, _classes_and_labels(found)
    with data.blamed():
        suspects = LanguageModelClassifier().find_mislabelled(texts, labels, threshold)
    show = console.show_json if output_format == "json" else show_suspect
    for row, given, likely, probability in suspects:
        path, line = found.place(row)
        pair = {"given": given, "likely": likely}
        if found.is_multilabel:
            pair = {key: [classes[at] for at in columns] for key, columns in pair.items()}
        rounded = round(probability, 6)
        show({"path": path, "line": line, **pair, "probability": rounded, "text": texts[row]})
    console.tell(f"{len(suspects):,} of {len(texts):,} rows may be mislabelled")
