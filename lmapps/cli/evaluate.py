"""The `evaluate` command."""

from pathlib import Path
from textwrap import fill

import click

from lmapps import console
from lmapps.evaluation import running
from lmapps.evaluation.config import EXAMPLE
from lmapps.evaluation.tables import LEGEND, correlation_table, tables
from lmapps.support.output import atomic_write
from lmapps.text.files import TextFile


@click.command()
@click.argument("config", type=Path, required=False)
@click.option("-o", "--output", metavar="FILE.html", help="Write a report with plots.")
@console.format_option
def evaluate(config: Path | None, output: str | None, output_format: str) -> None:
    """Judge the models that a TOML file names, by perplexity and by task accuracy.

    With no CONFIG, run the bundled example.

    Example: lmapps evaluate experiment.toml -o report.html
    """
    if output:
        if not output.lower().endswith((".html", ".htm")):  # nor can it then replace a corpus
            raise click.UsageError("The report's name ends in .html; for JSON, use --format json.")
        console.check_output(output, [TextFile(config or EXAMPLE)])
    results = running.evaluate(config or EXAMPLE)
    if output:
        with atomic_write(output) as file:
            file.write(results.as_html().encode())
    if output_format == "json":
        console.show_json(results.as_json())
    else:
        for table in (*tables(results, is_brief=True), correlation_table(results)):
            if table.rows:
                console.show(f"{table.title}\n{fill(table.caption, 100)}\n")
                console.show_table([table.heading, *table.rows])
                console.show("")
        console.show(fill(LEGEND, 100))
    for note in results.notes:
        console.tell(note)
    console.tell(f"wrote {output}" if output else "add -o report.html for a report with plots")
