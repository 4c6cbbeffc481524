"""Noisy-channel reranking of a recogniser's hypotheses."""

from lmapps.plugin import Application, Command

APPLICATION = Application(
    "Reranking of speech, OCR and translation hypotheses",
    [
        Command(
            "rerank",
            "Choose the best of a recogniser's hypotheses.",
            "lmapps.apps.rerank.command:rerank",
        )
    ],
    task=f"{__name__}.task:RerankTask",
)
