"""Score the shipped corrector: python -m benchmarks.spelling_accuracy SPELLING_DATA

The judge was fitted on ewt, peps and part of clean, so those are left out here.
`python -m data.build_judge` cross-validates them.
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.spelling_score import gold_spans, read_records, real_words, score
from benchmarks.timing import heading, row
from lmapps import SpellCorrector
from lmapps.apps.spelling.measure.scoring import respellings, words
from lmapps.correct.correction import apply

BANDS = ((0.6, 0.75), (0.75, 0.85), (0.85, 0.95), (0.95, 1))


def show_calibration(confidences: np.ndarray, is_right: np.ndarray) -> None:
    heading("Confidence", "Corrections", "Mean", "Right")
    for low, high in BANDS:
        band = (confidences > low) & (confidences <= high)
        row(
            f"{low} to {high}",
            band.sum(),
            f"{confidences[band].mean():.2f}",
            f"{is_right[band].mean():.2f}",
        )


def main(folder: Path) -> None:
    sets = {name: read_records(folder / f"{name}.jsonl") for name in ("holbrook", "jfleg")}
    sets["clean (gum)"] = [
        r for r in read_records(folder / "clean.jsonl") if r.document.startswith("gum-")
    ]
    corrector, lexicon, outcomes = SpellCorrector(), real_words(), []
    for number, (name, records) in enumerate(sets.items()):
        text = "\n\n".join(record.source for record in records)
        corrections = respellings(corrector.corrections(text))
        corrected = apply(text, corrections)
        scores = score(records, corrected.split("\n\n"), lexicon)
        if number == 0:
            heading("Set", *scores, "changes", "on a second run")
        again = len(respellings(corrector.corrections(corrected)))
        row(name, *(f"{value:.2f}" for value in scores.values()), len(corrections), again)
        gold = gold_spans(records)
        outcomes += [
            (c.confidence, gold.get((c.start, c.end)) == " ".join(words(c.replacement)))
            for c in corrections
        ]
    show_calibration(*np.array(outcomes).T)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
