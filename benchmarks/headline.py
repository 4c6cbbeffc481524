"""Print the README's table: lmapps beside the best peer for each job.

    python -m benchmarks.headline DATA PROSE... --kenlm BIN --jamspell-text TEXT --ewt F0.5

DATA holds spelling/, spelling/trees/, rerank/ and classify/. Every time is that of whole
processes, from their start. Kernels are compiled and the model is unpacked beforehand.
"""

import json
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import click
import kenlm
from sklearn.metrics import accuracy_score

from benchmarks import classify, ngram_speed, spelling_trees
from benchmarks.peers.classifiers import read
from benchmarks.peers.kenlm_loop import best_by_kenlm
from benchmarks.peers.spelling import jamspell_option, word_list_peers
from benchmarks.rerank_accuracy import halves
from benchmarks.spelling_accuracy import labelled_sets
from benchmarks.support.timing import LMAPPS, heading, printed, process, row
from lmapps import NgramModel
from lmapps.metrics.word_errors import spoken_words, word_error_rate

KENLM_WEIGHTS = (0.1, 0.2, 0.3, 0.4, 0.5), (-0.5, 0, 0.5, 1), (0, 1.5, 3)
"""The model's weights, word bonuses and unknown-word penalties that the loop is tuned over."""


class Result(NamedTuple):
    figure: str
    seconds: float

    def __str__(self) -> str:
        time = f"{self.seconds:.{2 if self.seconds < 1 else 1}f} s"
        return f"{self.figure} in {time}" if self.figure else time


class Line(NamedTuple):
    job: str
    ours: Result
    peer: str
    theirs: Result


class Bench(NamedTuple):
    data: Path
    prose: Sequence[Path]
    tools: Path
    jamspell_texts: Sequence[Path]
    ewt: float | None
    repeats: int
    scratch: Path

    def projects(self) -> Iterator[Line]:
        """JamSpell is far behind here, and takes minutes."""
        with spelling_trees.copies(self.data / "spelling/trees") as trees:
            peer = spelling_trees.ranked(trees, word_list_peers())[0]
            found = [(tree.found_by_lmapps(), tree.found_by(peer)) for tree in trees]
            ours, theirs = (
                " / ".join(spelling_trees.figures(trees, each)[:2])
                for each in zip(*found, strict=True)
            )
            yield Line(
                f"Typos in {len(trees)} projects' docs: precision / recall",
                Result(ours, sum(tree.seconds(self.repeats) for tree in trees)),
                peer.name,
                Result(theirs, sum(peer.seconds(tree.folder, self.repeats) for tree in trees)),
            )

    def dense(self) -> Iterator[Line]:
        sets = labelled_sets(self.data / "spelling", self.scratch)
        for name, kind in (("ewt", "web text"), ("jfleg", "learners' essays")):
            each, peer = sets[name], sets[name].ranked_peers(self.jamspell_texts)[0]
            corrected, seconds = printed(*LMAPPS, "spellfix", each.path, repeats=self.repeats)
            # The judge was fitted on ewt, so only the recipe's cross-validation can score it.
            ours = self.ewt if name == "ewt" else each.scores_of(corrected)["F0.5"]
            theirs = each.scores_of(each.corrected_by(peer))["F0.5"]
            yield Line(
                f"Spelling of {kind}: F0.5",
                Result(f"{ours:.0f}" if ours else "", seconds),
                peer.name,
                Result(f"{theirs:.0f}", peer.seconds(each.path, self.repeats)),
            )

    def ngrams(self) -> Iterator[Line]:
        lines, sentences = ngram_speed.sentences_of(self.prose)
        words = ngram_speed.SIZES[-1]
        corpus = self._file("corpus.txt", ngram_speed.first_words(lines, words))
        test, binary = self._file("test.txt", sentences), corpus.with_suffix(".bin")
        commands = ngram_speed.train_command(corpus), ngram_speed.lmplz_command(self.tools, corpus)
        ours, theirs = (Result("", process(*each, repeats=self.repeats)[0]) for each in commands)
        job = f"Train a {ngram_speed.ORDER}-gram on {words // 10**6} million words"
        yield Line(job, ours, "KenLM", theirs)

        process(self.tools / "build_binary", corpus.with_suffix(".arpa"), binary, repeats=1)
        options = "--model", corpus.with_suffix(".lm"), "--format", "json"
        report, seconds = printed(*LMAPPS, "perplexity", test, *options, repeats=self.repeats)
        ours = Result(f"{json.loads(report)['perplexity']:.1f}", seconds)
        query = "sh", "-c", 'exec "$0" -v summary -l "$1" "$2" < "$3"', self.tools / "query"
        runs = [
            printed(*query, how, binary, test, repeats=self.repeats) for how in ("lazy", "populate")
        ]
        report, seconds = min(runs, key=lambda run: run[1])
        theirs = Result(f"{float(re.search(r'including OOVs:.(.*)', report)[1]):.1f}", seconds)
        words = round(sum(len(each.split()) for each in sentences), -4)
        yield Line(f"Score {words:,} words with it: perplexity", ours, "KenLM", theirs)

    def reranking(self) -> Iterator[Line]:
        path = self.data / "rerank/librispeech-other.jsonl"
        lists = list(map(json.loads, path.read_bytes().splitlines()))
        development, test = halves(lists, [each["id"].partition("-")[0] for each in lists])
        tuning, testing = (
            self._file(name, [json.dumps({"hypotheses": each["hypotheses"]}) for each in part])
            for name, part in (("development.jsonl", development), ("test.jsonl", test))
        )

        def rate(part: list[dict], chosen: list[str]) -> float:
            references = [each["reference"] for each in part]
            return word_error_rate(spoken_words(references), spoken_words(chosen))

        def result(*command: str | Path) -> Result:
            chosen, seconds = printed(*command, repeats=self.repeats)
            return Result(f"{rate(test, chosen.splitlines()):.2f}", seconds)

        arpa, binary = self.scratch / "english.arpa", self.scratch / "english.bin"
        NgramModel.english().save(arpa)
        process(self.tools / "build_binary", arpa, binary, repeats=1)
        model = kenlm.Model(str(binary))
        weights = min(
            product(*KENLM_WEIGHTS),
            key=lambda each: rate(development, best_by_kenlm(model, tuning, *each)),
        )
        loop = sys.executable, "-m", "benchmarks.peers.kenlm_loop", binary, testing
        before = rate(test, [each["hypotheses"][0]["text"] for each in test])
        yield Line(
            f"Rerank {len(test):,} lists of speech: word error rate, from {before:.2f}",
            result(*LMAPPS, "rerank", testing),
            "A tuned loop over kenlm",
            result(*loop, *map(str, weights)),
        )

    def classification(self) -> Iterator[Line]:
        """lmapps trains in one process and predicts in another. A peer does both in one."""
        ours, theirs, saved = [], [], self.scratch / "saved.classifier"
        warm_up = classify.parts(self.data / "classify", "trec")[0]
        process(*LMAPPS, "classify", "train", warm_up, "-o", saved, repeats=1)
        process(*LMAPPS, "classify", "predict", saved, warm_up, repeats=1)
        for name, (peer, _) in classify.RIVALS.items():
            train, test = classify.parts(self.data / "classify", name)
            _, truth = read(test)
            training, _ = process(*LMAPPS, "classify", "train", train, "-o", saved, repeats=1)
            labels, seconds = printed(*LMAPPS, "classify", "predict", saved, test, repeats=1)
            ours.append((accuracy_score(truth, labels.splitlines()), training + seconds))
            script = sys.executable, "-m", "benchmarks.peers.classifiers"
            labels, seconds = printed(*script, peer, train, test, repeats=1)
            theirs.append((accuracy_score(truth, labels.splitlines()), seconds))

        def result(runs: list[tuple[float, float]]) -> Result:
            accuracies, times = zip(*runs, strict=True)
            return Result(f"{100 * mean(accuracies):.1f}", sum(times))

        job = f"Classify {len(ours)} sets, training included: mean accuracy"
        yield Line(job, result(ours), "SVM or naive Bayes", result(theirs))

    def _file(self, name: str, lines: Sequence[str]) -> Path:
        (path := self.scratch / name).write_text("\n".join(lines) + "\n", "utf-8")
        return path


JOBS = "projects", "dense", "ngrams", "reranking", "classification"


@click.command()
@click.argument("data", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.argument("prose", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--kenlm", "tools", required=True, type=Path, help="Holds KenLM's programs.")
@jamspell_option
@click.option("--ewt", type=float, help="Our F0.5 on ewt, as the recipe's `judge` step prints it.")
@click.option("--repeats", default=2, help="Take the best of so many times. Classifiers run once.")
@click.option("--job", "jobs", multiple=True, type=click.Choice(JOBS), default=JOBS)
def main(jobs: Sequence[str], **settings: object) -> None:
    heading("Job", "lmapps", "Best peer", "Its result")
    for job in jobs:
        with tempfile.TemporaryDirectory() as scratch:
            for line in getattr(Bench(**settings, scratch=Path(scratch)), job)():
                row(*line)


if __name__ == "__main__":
    main()
