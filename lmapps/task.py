"""How an application tells `lmapps evaluate` how well a model serves it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from lmapps.lm.base import LanguageModel
from lmapps.lm.training import Training
from lmapps.lm.transformer.model import Transformer
from lmapps.metrics.bootstrap import Interval


class Trial(NamedTuple):
    """A model to be judged."""

    model: LanguageModel | Transformer
    """Asking a transformer for words raises an `InputError`, so such a task is skipped."""
    training: Training | None
    """How it was made, if it is an n-gram model that the evaluation trained."""


class Figure(NamedTuple):
    name: str
    interval: Interval
    higher_is_better: bool = True


class Benchmark(NamedTuple):
    """A task with its data loaded."""

    measure: Callable[[Trial], Sequence[Figure]]
    """The first figure is the main one. An `InputError` says that this model does not suit."""
    description: str
    """What was measured, and what was tuned, in a sentence or two."""
    is_generated: bool = False
    """Whether the test's errors were made up, and not found in real text."""


class Corpus(Protocol):
    """The evaluation's text, as it was written."""

    dev: list[str]
    """Passages to tune on. There may be none."""
    test: list[str]
    """Passages that no model was trained on."""

    def unseen[Item](
        self, items: Sequence[Item], texts: Sequence[str], besides: Sequence[str] = ()
    ) -> list[Item]:
        """Return the test items whose texts are not in the training text, or in `besides`."""


class Task(Protocol):
    """A dataclass whose fields are the keys of its table in the configuration.

    A `Path` is taken from the configuration's folder, and must exist.
    """

    def load(self, corpus: Corpus) -> Benchmark:
        """Read and check the data. This comes before any model is trained."""
