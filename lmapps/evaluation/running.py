"""Run an evaluation: load all the data, then train and judge one model at a time."""

from pathlib import Path
from string import ascii_uppercase

from lmapps.evaluation.candidates import Candidate
from lmapps.evaluation.config import EXAMPLE, Config
from lmapps.evaluation.corpus import EvaluationCorpus
from lmapps.evaluation.fit import fit_of
from lmapps.evaluation.report import Report
from lmapps.evaluation.results import FEWEST_TO_RANK, ModelResult, TaskInfo
from lmapps.lm.base import LanguageModel
from lmapps.lm.transformer.model import Transformer
from lmapps.metrics.bootstrap import Interval, Resampled
from lmapps.support.errors import InputError
from lmapps.support.output import PathLike
from lmapps.support.progress import track
from lmapps.task import Benchmark, Figure, Trial


def evaluate(config: PathLike = EXAMPLE) -> Report:
    """Run the evaluation that a TOML file describes, or else the bundled example."""
    return _Evaluation(Config.read(Path(config))).run()


class _Evaluation:
    def __init__(self, config: Config) -> None:
        self.config, self.notes = config, list(config.notes)
        with (config.key / "corpus").blamed():
            self.corpus = EvaluationCorpus(config.corpus)
        self._note_overlaps("perplexity")
        self.benchmarks: dict[str, Benchmark] = {}
        for name, key, task, is_asked_for in config.tasks:
            try:
                with key.blamed():
                    self.benchmarks[name] = Benchmark(*task.load(self.corpus))
            except Exception as error:  # whatever a plugin does, the others must keep working
                if is_asked_for and isinstance(error, InputError):
                    raise
                self.notes.append(f"{name} is left out: {_why(error)}")
            self._note_overlaps(name)
        self.letters: dict[tuple[object, ...], str] = {}
        self.vocabularies: dict[str, str] = {}

    def run(self) -> Report:
        candidates = self.config.candidates
        models = [self._judge(each) for each in track(candidates, "models", len(candidates))]
        tasks = [TaskInfo(name, *each[1:]) for name, each in self.benchmarks.items()]
        results = Report(self.config.title, tasks, models, self.vocabularies, self.notes)
        for model in models:
            self.notes += [f"{model.name}: no {task}: {why}" for task, why in model.skipped.items()]
        if ready := [model.name for model in models if model.training_words is None]:
            self.notes.append(f"Not checked for test text in its training: {', '.join(ready)}.")
        if len(self.vocabularies) > 1:
            self.notes.append(
                "Perplexities under different vocabularies are not comparable, so each vocabulary"
                " is ranked apart. Bits a byte and the tasks' figures are comparable throughout."
            )
        if tasks and not results.correlations:
            self.notes.append(f"A correlation needs {FEWEST_TO_RANK} models with one vocabulary.")
        return results

    def _judge(self, candidate: Candidate) -> ModelResult:
        with (self.config.key / "models" / candidate.name).blamed():
            trial, words = candidate.trial(self.corpus)
            fit = fit_of(trial.model, self.corpus.test)
        names = candidate.name, candidate.series, candidate.family
        letter = self._letter(trial.model)
        order = None if isinstance(trial.model, Transformer) else trial.model.order
        result = ModelResult(*names, order, words, candidate.size == 1, letter, **fit._asdict())
        for name, benchmark in self.benchmarks.items():
            try:
                result.figures[name] = _figures(benchmark, trial)
            except Exception as error:
                result.skipped[name] = _why(error)
        return result

    def _letter(self, model: LanguageModel | Transformer) -> str:
        """Name the model's vocabulary. Models that share one predict exactly the same events."""
        events: tuple[object, ...]
        if isinstance(model, Transformer):
            events = (model.tokens,)
            description = f"{len(model.tokens):,} tokens of a transformer"
        else:
            events = model.tokenizer, model.sentence_markers, frozenset(model.vocabulary)
            description = f"{len(model.vocabulary):,} words, {model.tokenizer}"
        if events not in self.letters:
            repeats, place = divmod(len(self.letters), len(ascii_uppercase))
            letter = self.letters[events] = ascii_uppercase[place] * (repeats + 1)
            self.vocabularies[letter] = description
        return self.letters[events]

    def _note_overlaps(self, name: str) -> None:
        fate = "kept, as keep_overlap asks" if self.config.corpus.keep_overlap else "left out"
        self.notes += [
            f"{name}: {found:,} of {total:,} test items overlap the training or development text,"
            f" and were {fate}."
            for found, total in self.corpus.overlaps
            if found
        ]
        self.corpus.overlaps.clear()


def _figures(benchmark: Benchmark, trial: Trial) -> list[Figure]:
    """Return a task's figures as plain values, or fail now if they are of the wrong shape."""
    main, *others = (
        Figure(
            str(name),
            interval if isinstance(interval, Resampled) else Interval(*map(float, interval)),
            bool(is_higher),
        )
        for name, interval, is_higher in benchmark.measure(trial)
    )
    return [main, *others]


def _why(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
