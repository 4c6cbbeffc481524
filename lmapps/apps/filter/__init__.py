"""Filtering of corpora by perplexity."""

from lmapps.plugin import Application, Command

APPLICATION = Application(
    "Filtering of corpora by perplexity",
    [Command("filter", "Score and select documents by perplexity.", f"{__name__}.command:filter_")],
)
