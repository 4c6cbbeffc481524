"""The report's pictures."""

import io
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rc_context, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lmapps.evaluation.results import ModelResult, Results, TaskInfo
from lmapps.metrics.bootstrap import Interval

_STYLE: Any = {
    "text.parse_math": False,  # a $ in a name is a dollar
    "svg.fonttype": "none",
    "svg.hashsalt": "lmapps",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.alpha": 0.25,
    "font.size": 9,
}
_MARKERS = "os^DvP*Xph"
_LONGEST_LABEL, _MOST_LABELS = 40, 16


class Picture(NamedTuple):
    title: str
    svg: bytes


class Plotter:
    """Draws only models that share a vocabulary together, since no others are comparable."""

    def __init__(self, results: Results, letter: str) -> None:
        self.tasks = results.tasks
        self.models = [m for m in results.in_vocabulary(letter) if np.isfinite(m.perplexity.value)]
        self.families = list(dict.fromkeys(model.family for model in self.models))

    def pictures(self) -> Iterator[Picture]:
        for task in self.tasks:
            if sum(task.name in model.figures for model in self.models) > 1:
                title = f"Perplexity against {task.label}"
                yield _drawn(title, lambda axes, task=task: self._against(axes, task))  # type: ignore[misc]
        if sum(model.is_whole for model in self.models if model.order) > 1:
            yield _drawn("Perplexity by order and smoother", self._orders)
        if self._curves():
            yield _drawn("Learning curves", self._learning)

    def _against(self, axes: Axes, task: TaskInfo) -> None:
        judged = [model for model in self.models if task.name in model.figures]
        for family, models in _grouped(judged, "family").items():
            places = [model.perplexity.value for model in models]
            intervals = [model.figures[task.name][0].interval for model in models]
            self._plot(axes, family, family, places, intervals, linestyle="none")
        name, _, is_higher = judged[0].figures[task.name][0]
        axes.set(xscale="log", xlabel="perplexity (lower is better)")
        axes.set_ylabel(_short(name) + f" ({'higher' if is_higher else 'lower'} is better)")

    def _orders(self, axes: Axes) -> None:
        for family, models in _grouped([m for m in self.models if m.is_whole], "family").items():
            models.sort(key=lambda model: model.order or 0)
            orders = [model.order or 0 for model in models]
            self._plot(axes, family, family, orders, [model.perplexity for model in models])
        axes.set(yscale="log", xlabel="order", ylabel="perplexity")
        axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True, min_n_ticks=1))

    def _curves(self) -> dict[str, list[ModelResult]]:
        return {name: ms for name, ms in _grouped(self.models, "series").items() if len(ms) > 1}

    def _learning(self, axes: Axes) -> None:
        for number, (series, models) in enumerate(self._curves().items()):
            models.sort(key=lambda model: model.training_words or 0)
            words = [model.training_words or 0 for model in models]
            intervals, dashes = [m.perplexity for m in models], ("-", "--", ":", "-.")[number % 4]
            self._plot(axes, models[0].family, series, words, intervals, linestyle=dashes)
        axes.set(xscale="log", yscale="log", xlabel="training words", ylabel="perplexity")

    def _plot(
        self,
        axes: Axes,
        family: str,
        label: str,
        places: Sequence[float],
        intervals: Sequence[Interval],
        **style: Any,
    ) -> None:
        number, (values, lows, highs) = self.families.index(family), np.array(intervals).T
        style |= {"color": f"C{number % 10}", "marker": _MARKERS[(number + number // 10) % 10]}
        spans = np.array([values - lows, highs - values]).clip(0)
        # The space keeps a name that begins with an underscore from being hidden.
        axes.errorbar(places, values, spans, label=f" {_short(label)}", elinewidth=0.6, **style)


def _drawn(title: str, draw: Callable[[Axes], None]) -> Picture:
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser's fonts draw the text
        figure = Figure(figsize=(5.2, 3.9), layout="constrained")
        draw(axes := figure.subplots())
        for axis in (axes.xaxis, axes.yaxis):
            if axis.get_scale() == "log":
                axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
                axis.set_major_formatter(ticker.StrMethodFormatter("{x:,.6g}"))
                axis.set_minor_locator(ticker.NullLocator())
        handles = axes.get_legend_handles_labels()[0][:_MOST_LABELS]
        figure.legend(handles=handles, loc="outside lower center", ncols=3, frameon=False)
        figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None, "Creator": None})
    return Picture(title, svg.getvalue())


def _grouped(models: Sequence[ModelResult], attribute: str) -> dict[str, list[ModelResult]]:
    groups = defaultdict(list)
    for model in models:
        groups[getattr(model, attribute)].append(model)
    return groups


def _short(label: str) -> str:
    label = "".join(each if each.isprintable() else " " for each in label)
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"
