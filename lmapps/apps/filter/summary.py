"""What a run did, and the distribution of its scores."""

from dataclasses import dataclass, field

import numpy as np

from lmapps.support.arrays import Flags, Floats, Ints, exp10
from lmapps.support.output import PathLike, plotted

_BINS_A_DECADE = 200  # so a bin's middle is within 0.6% of all in it
_BINS = 20 * _BINS_A_DECADE  # the last also holds all that is higher
_MIDDLES = exp10((np.arange(_BINS) + 0.5) / _BINS_A_DECADE)
_BARS = 80


def _no_bins() -> Ints:
    return np.zeros((2, _BINS), np.int64)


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
    bins: Ints = field(default_factory=_no_bins, repr=False, compare=False)
    """Histograms of log perplexity: a row for the kept, and one for the rejected."""

    def count(self, scores: Floats, chosen: Flags) -> None:
        is_scored = np.isfinite(scores)
        self.documents += len(scores)
        self.kept += int(chosen.sum())
        self.unscored += int((~is_scored).sum())
        self.highest_kept = float(scores[chosen & is_scored].max(initial=self.highest_kept))
        places = (np.log10(scores[is_scored]) * _BINS_A_DECADE).astype(int).clip(0, _BINS - 1)
        np.add.at(self.bins.reshape(-1), places + _BINS * ~chosen[is_scored], 1)

    def add(self, other: Summary) -> None:
        for name in ("documents", "kept", "unscored", "files", "resumed", "bins"):
            setattr(self, name, getattr(self, name) + getattr(other, name))
        self.problems += other.problems
        self.highest_kept = max(self.highest_kept, other.highest_kept)

    def percentile(self, percent: float) -> float:
        """Return a percentile of the scores, to within 1%, or NaN if there are none."""
        if not (counts := self.bins.sum(axis=0)).any():
            return np.nan
        return float(np.percentile(_MIDDLES, percent, weights=counts, method="inverted_cdf"))

    def plot(self, path: PathLike) -> None:
        """Draw the histogram of the scores."""
        with plotted(path) as axes:
            axes.set(xlabel="perplexity", ylabel="documents", xscale="log")
            axes.set_title(f"{self.kept:,} of {self.documents:,} documents kept")
            if len(places := np.flatnonzero(self.bins.any(axis=0))):
                step = np.ptp(places) // _BARS + 1
                edges = exp10(np.arange(places[0], places[-1] + step + 1, step) / _BINS_A_DECADE)
                labels = ["kept", "rejected"]
                axes.hist([_MIDDLES] * 2, edges, weights=self.bins.T, stacked=True, label=labels)
                axes.legend()
