"""Decoding of CTC speech models, with an n-gram model in the search."""

from lmapps.plugin import Application, Command

APPLICATION = Application(
    "Decoding of CTC speech models",
    [Command("decode", "Turn a CTC model's logits into text.", f"{__name__}.command:decode")],
    task=f"{__name__}.task:CtcTask",
)
