"""The `accents` command."""

import click

from lmapps import console, load
from lmapps.text.files import TextFile
from lmapps_accents.restore import Restorer


@click.command()
@click.argument("file", type=TextFile, default="-")
@console.model_option
def accents(file: TextFile, model: str) -> None:
    """Print FILE with the accents that the model expects.

    Example: lmapps accents lettre.txt --model francais.lm
    """
    restorer = Restorer(load(model))
    for line in file.lines():
        console.show(restorer.restore(line))
