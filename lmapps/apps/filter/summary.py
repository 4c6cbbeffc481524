"""What a run did, and the distribution of its scores."""

from collections import Counter
from dataclasses import dataclass, field
from math import inf

import numpy as np

from lmapps.support.arrays import Flags, Floats, exp10
from lmapps.support.output import PathLike, plotted

_BINS_A_DECADE = 200  # so a bin's middle is within 0.6% of all in it
_BARS = 80


@dataclass
class Summary:
    documents: int = 0
    kept: int = 0
    unscored: int = 0
    """Documents with no words, or to which the model gives probability zero."""
    highest_kept: float = 0.0
    problems: list[str] = field(default_factory=list)
    """The bad records that were skipped, each with its file and line."""
    files: int = 0
    resumed: int = 0
    """Files that an earlier run had finished."""
    ignored: list[str] = field(default_factory=list)
    """Files in an input folder whose names are not those of records."""
    kept_bins: dict[int, int] = field(default_factory=dict, repr=False)
    rejected_bins: dict[int, int] = field(default_factory=dict, repr=False)

    def count(self, scores: Floats, chosen: Flags) -> None:
        is_scored = np.isfinite(scores)
        self.documents += len(scores)
        self.kept += int(chosen.sum())
        self.unscored += int((~is_scored).sum())
        self.highest_kept = float(scores[chosen & is_scored].max(initial=self.highest_kept))
        for bins, wanted in ((self.kept_bins, chosen), (self.rejected_bins, ~chosen)):
            places = np.log10(scores[wanted & is_scored].clip(1)) * _BINS_A_DECADE
            found, counts = np.unique(places.astype(int), return_counts=True)
            for place, count in zip(found.tolist(), counts.tolist(), strict=True):
                bins[place] = bins.get(place, 0) + count

    def add(self, other: "Summary") -> None:
        for name in ("documents", "kept", "unscored", "files", "resumed"):
            setattr(self, name, getattr(self, name) + getattr(other, name))
        self.problems += other.problems
        self.highest_kept = max(self.highest_kept, other.highest_kept)
        self.kept_bins = _sum(self.kept_bins, other.kept_bins)
        self.rejected_bins = _sum(self.rejected_bins, other.rejected_bins)

    def percentile(self, percent: float) -> float:
        """Return a percentile of the scores, to within 1%, or infinity if there are none."""
        if not (bins := _sum(self.kept_bins, self.rejected_bins)):
            return inf
        middles, counts = _middles(bins), list(bins.values())
        return float(exp10(np.percentile(middles, percent, weights=counts, method="inverted_cdf")))

    def plot(self, path: PathLike) -> None:
        """Draw the histogram of the scores."""
        groups = {"kept": self.kept_bins, "rejected": self.rejected_bins}
        groups = {name: bins for name, bins in groups.items() if bins}
        with plotted(path) as axes:
            axes.set(xlabel="perplexity", ylabel="documents", xscale="log")
            axes.set_title(f"{self.kept:,} of {self.documents:,} documents kept")
            if places := [place for bins in groups.values() for place in bins]:
                step = (max(places) - min(places)) // _BARS + 1
                edges = np.arange(min(places), max(places) + step + 1, step) / _BINS_A_DECADE
                scores = [exp10(_middles(bins)) for bins in groups.values()]
                counts = [list(bins.values()) for bins in groups.values()]
                axes.hist(scores, exp10(edges), weights=counts, stacked=True, label=list(groups))
                axes.legend()


def _sum(first: dict[int, int], second: dict[int, int]) -> dict[int, int]:
    return dict(Counter(first) + Counter(second))


def _middles(bins: dict[int, int]) -> Floats:
    return np.array([(place + 0.5) / _BINS_A_DECADE for place in bins])
