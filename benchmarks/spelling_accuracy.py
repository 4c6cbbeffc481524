"""Score the shipped corrector: python -m benchmarks.spelling_accuracy SPELLING_DATA

The judge was fitted on ewt, peps and part of clean, so those are left out here.
`python -m data.build_judge` cross-validates them.
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.support.timing import heading, row
from data.labelled import gold_spans, read_records, scores, show_calibration
from lmapps import SpellCorrector
from lmapps.apps.spelling.measure.scoring import respellings, words
from lmapps.correct.correction import apply


def main(folder: Path) -> None:
    sets = {name: read_records(folder / f"{name}.jsonl") for name in ("holbrook", "jfleg")}
    sets["clean (gum)"] = [
        r for r in read_records(folder / "clean.jsonl") if r.document.startswith("gum-")
    ]
    corrector, outcomes = SpellCorrector(), []
    for number, (name, records) in enumerate(sets.items()):
        text = "\n\n".join(record.source for record in records)
        corrections = respellings(corrector.corrections(text))
        corrected = apply(text, corrections)
        figures = scores(records, corrected.split("\n\n"))
        if number == 0:
            heading("Set", *figures, "changes", "on a second run")
        again = len(respellings(corrector.corrections(corrected)))
        row(name, *(f"{value:.2f}" for value in figures.values()), len(corrections), again)
        gold = gold_spans(records)
        outcomes += [
            (c.confidence, gold.get((c.start, c.end)) == " ".join(words(c.replacement)))
            for c in corrections
        ]
    show_calibration(*np.array(outcomes).T)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
