"""Smoothers. To add one, write a `Smoother` in its own file and list it here."""

from lmapps.lm.smoothing.additive import Additive, Laplace
from lmapps.lm.smoothing.base import Smoother
from lmapps.lm.smoothing.discounting import AbsoluteDiscounting, KneserNey, KneserNeyBackoff
from lmapps.lm.smoothing.good_turing import GoodTuring, Katz
from lmapps.lm.smoothing.interpolated import Interpolated
from lmapps.lm.smoothing.maximum_likelihood import MaximumLikelihood
from lmapps.lm.smoothing.witten_bell import WittenBell

SMOOTHERS: dict[str, type[Smoother]] = {
    "mle": MaximumLikelihood,
    "laplace": Laplace,
    "additive": Additive,
    "good-turing": GoodTuring,
    "katz": Katz,
    "interpolated": Interpolated,
    "witten-bell": WittenBell,
    "absolute": AbsoluteDiscounting,
    "kneser-ney-backoff": KneserNeyBackoff,
    "kneser-ney": KneserNey,
}
