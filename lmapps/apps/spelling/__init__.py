"""Context-sensitive spelling correction."""

from lmapps.plugin import Application, Command

APPLICATION = Application(
    "Context-sensitive spelling correction",
    [
        Command(
            "spellfix", "Correct the spelling of a text.", "lmapps.apps.spelling.command:spellfix"
        )
    ],
)
