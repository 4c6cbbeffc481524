"""Score the shipped corrector: python -m benchmarks.spelling_accuracy SPELLING_DATA

The judge was fitted on ewt, peps and part of clean, so only the peers are scored on those.
`python -m data.build_judge` cross-validates them.
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np

from benchmarks.peers.spelling import (
    Peer,
    best_of_each,
    jamspell_option,
    jamspell_peers,
    lines_of,
    word_list_peers,
)
from benchmarks.spelling_trees import second_opinion_option
from benchmarks.support.timing import heading, row
from data.labelled import Record, gold_spans, read_records, scores, show_calibration
from lmapps import SpellCorrector
from lmapps.apps.spelling.measure.scoring import respellings, words
from lmapps.correct.correction import apply

GUM, OTHER_CLEAN = "clean, GUM", "clean, PUD and Rust"
UNFITTED = "holbrook", "jfleg", GUM
FIGURES = "F0.5", "Precision", "Recall", "Real-word recall", "False per 1,000"
JAMSPELL_PENALTIES = {"ewt": (30, 15), "holbrook": (25, 12), "jfleg": (25, 5), "peps": (30, 8)}
"""The best of a grid, for each set with errors."""


class Labelled:
    """A set as one file, with a paragraph for each record."""

    def __init__(self, records: list[Record], path: Path) -> None:
        self.records, self.path = records, path
        self.text = "\n\n".join(record.source for record in records)
        path.write_text(self.text, "utf-8")

    def scores_of(self, corrected: str) -> dict[str, float]:
        return scores(self.records, corrected.split("\n\n"))

    def corrected_by(self, peer: Peer) -> str:
        typed = lines_of(self.path)
        lines = list(typed)
        for each in sorted(peer.findings(self.path), reverse=True):
            if each.is_ordinary(typed[each.line - 1]):
                line, end = lines[each.line - 1], each.column + len(each.wrong)
                lines[each.line - 1] = line[: each.column] + each.suggestions[0] + line[end:]
        return "\n".join(lines)

    def ranked_peers(self, jamspell_texts: Sequence[Path]) -> list[Peer]:
        # Clean text takes the penalties of ewt, whose errors are the sparsest.
        penalties = JAMSPELL_PENALTIES.get(self.path.stem, JAMSPELL_PENALTIES["ewt"])
        jamspell = jamspell_peers(jamspell_texts, *penalties)

        def merit(peer: Peer) -> float:
            figures = self.scores_of(self.corrected_by(peer))
            return figures["F0.5"] or -figures["false per 1,000"]

        return best_of_each(word_list_peers() + jamspell, merit)


def labelled_sets(folder: Path, scratch: Path) -> dict[str, Labelled]:
    sets = {name: read_records(folder / f"{name}.jsonl") for name in JAMSPELL_PENALTIES}
    for record in read_records(folder / "clean.jsonl"):
        sets.setdefault(GUM if record.document.startswith("gum-") else OTHER_CLEAN, []).append(
            record
        )
    return {name: Labelled(records, scratch / f"{name}.txt") for name, records in sets.items()}


def cells(figures: dict[str, float]) -> list[str]:
    return [f"{value:.2f}" for value in figures.values()]


def show_ours(sets: dict[str, Labelled], corrector: SpellCorrector) -> None:
    outcomes = []
    heading("Set", *FIGURES, "Changes", "On a second run")
    for name in UNFITTED:
        corrections = respellings(corrector.corrections(sets[name].text))
        corrected = apply(sets[name].text, corrections)
        again = len(respellings(corrector.corrections(corrected)))
        row(name, *cells(sets[name].scores_of(corrected)), len(corrections), again)
        gold = gold_spans(sets[name].records)
        outcomes += [
            (c.confidence, gold.get((c.start, c.end)) == " ".join(words(c.replacement)))
            for c in corrections
        ]
    show_calibration(*np.array(outcomes).T)


def show_peers(sets: dict[str, Labelled], jamspell_texts: Sequence[Path]) -> None:
    heading("Set", "Peer", "Settings", *FIGURES)
    for name, each in sets.items():
        for peer in each.ranked_peers(jamspell_texts):
            row(name, peer.name, peer, *cells(each.scores_of(each.corrected_by(peer))))


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--peers", is_flag=True, help="Score the peers instead.")
@second_opinion_option
@jamspell_option
def main(
    folder: Path, peers: bool, second_opinion: str | None, jamspell_texts: Sequence[Path]
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        sets = labelled_sets(folder, Path(scratch))
        if peers:
            show_peers(sets, jamspell_texts)
        else:
            show_ours(sets, SpellCorrector(second_opinion=second_opinion))


if __name__ == "__main__":
    main()
