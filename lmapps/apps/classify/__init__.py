"""Text classification with a language model for each class."""

from lmapps.plugin import Application, Command

APPLICATION = Application(
    "Text classification with a language model for each class",
    [
        Command(
            "classify",
            "Train, apply or evaluate a text classifier.",
            f"{__name__}.command:classify",
        )
    ],
    task=f"{__name__}.task:ClassifyTask",
)
