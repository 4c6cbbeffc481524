"""The declaration. It imports nothing heavy, since `lmapps --help` loads it."""

from lmapps.plugin import Application, Command

APPLICATION = Application(
    "Restores accents",
    [Command("accents", "Restore the accents of plain text.", f"{__name__}.command:accents")],
    task=f"{__name__}.task:AccentsTask",
)
