"""Context-sensitive spelling correction."""

from lmapps.plugin import Application, Command

APPLICATION = Application(
    "Context-sensitive spelling correction",
    [
        Command("spellfix", "Correct typed or OCR'd text.", f"{__name__}.command:spellfix"),
        Command("server", "Check spelling in an editor.", f"{__name__}.server.command:server"),
        Command(
            "fit-channel",
            "Learn an error model from corrected text.",
            f"{__name__}.fitting:command",
        ),
    ],
    task=f"{__name__}.measure.task:SpellingTask",
)
