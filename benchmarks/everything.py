"""Time every command and public call at three sizes: python -m benchmarks.everything PROSE...

The inputs are sampled afresh from PROSE, so nothing was tuned to them. A sound row grows no more
than tenfold from the usual size to the large. The other benchmarks compare with peers in depth.
"""

import json
import random
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path

import click
import kenlm
from nltk.lm import KneserNeyInterpolated
from nltk.lm.preprocessing import padded_everygram_pipeline

import lmapps
from benchmarks.peers.classifiers import PEERS
from benchmarks.peers.kenlm_loop import best_by_kenlm
from benchmarks.rerank_speed import best_texts
from benchmarks.support.sampled_text import write_sampled
from benchmarks.support.timing import LMAPPS, best_seconds, heading, process, row
from lmapps.apps.spelling.measure.mistyping import mistyped

SIZES = (500, 50_000, 500_000)  # words
CONFIG = "corpus.train = 'text.txt'\nmodels.order = [1, 2, 3]\n"
# In order, since some read what others write.
COMMANDS = (
    "--help",
    "apps",
    "train text.txt -o m.lm",
    "train text.txt -o m5.lm --order 5 --prune 0,1",
    "train tenth.txt -o n.lm --neural --epochs 1",
    "info m.lm",
    "convert m.lm m.arpa",
    "convert m.arpa again.lm",
    "mix m.lm m5.lm --heldout typed.txt -o mixed.lm",
    "mix m.lm english --heldout typed.txt -o mixed.lm",
    "perplexity text.txt",
    "perplexity text.txt --cache",
    "perplexity tenth.txt --model n.lm",
    "score text.txt",
    "score text.txt --format json",
    "score text.txt --words",
    "predict the --model m.lm",
    "generate --model m.lm --sentences {hundredth}",
    "neighbours the --model n.lm",
    "stats text.txt",
    "split text.txt -o parts",
    "spellfix typed.txt",
    "spellfix typed.txt --model m.lm",
    "spellfix typed.md --diff",
    "spellfix tenth.txt --channel ocr",
    "fit-channel pairs.jsonl -o my.channel",
    "rerank lists.jsonl",
    "rerank lists.jsonl --tune -o weights.json",
    "classify train labelled.jsonl -o m.classifier",
    "classify predict m.classifier labelled.jsonl",
    "classify predict m.classifier tenth.txt --explain",
    "classify evaluate m.classifier labelled.jsonl",
    "evaluate tenth.toml -o report.html",
)


def write_inputs(lines: list[str]) -> None:
    lines = [line.strip().capitalize() + "." for line in lines]
    typed, rng = list(mistyped(lines, 0.02, 0)), random.Random(0)
    rivals = [list(mistyped(lines, 0.15, seed)) for seed in range(4)]
    lists = (
        {
            "hypotheses": [{"text": text, "score": -rng.random()} for text in each],
            "reference": each[0],
        }
        for each in zip(lines, *rivals, strict=True)
    )
    records = {
        "pairs": ({"source": a, "target": b} for a, b in zip(typed, lines, strict=True)),
        "lists": lists,
        "labelled": ({"text": line, "label": str(len(line) % 5)} for line in lines),
    }
    files = {f"{name}.jsonl": map(json.dumps, each) for name, each in records.items()}
    files |= {"text.txt": lines, "typed.txt": typed, "typed.md": (f"- {each}" for each in typed)}
    files |= {"tenth.txt": typed[: max(len(typed) // 10, 20)]}
    files |= {"tenth.toml": [CONFIG.replace("text.txt", "tenth.txt")]}
    for name, contents in files.items():
        Path(name).write_text("\n".join(contents) + "\n", encoding="utf-8")


def nltk_training(lines: list[str]) -> None:
    KneserNeyInterpolated(3).fit(*padded_everygram_pipeline(3, [line.split() for line in lines]))


Work = Callable[[], object]


def calls() -> Iterator[tuple[str, Work] | tuple[str, Work, str, Work]]:
    """Yield each call's name and work, and then its peer's if it has one."""
    lines, typed = (
        Path(name).read_text("utf-8").splitlines() for name in ("text.txt", "typed.txt")
    )
    few, labels = typed[: max(len(typed) // 100, 1)], [len(line) % 5 for line in lines]
    model, neural, arpa = lmapps.load("m.lm"), lmapps.load("n.lm"), lmapps.load("m.arpa")
    peer, prepared = kenlm.Model("m.arpa"), [line.lower()[:-1] for line in lines]
    yield (
        "NgramModel.train",
        lambda: lmapps.NgramModel.train(lines),
        "nltk.lm",
        lambda: nltk_training(lines),
    )
    yield "save", lambda: model.save("copy.lm")
    yield "load", lambda: lmapps.load("m.lm")
    yield "load, ARPA", lambda: lmapps.load("m.arpa"), "kenlm", lambda: kenlm.Model("m.arpa")
    scoring = "kenlm", lambda: list(map(peer.score, prepared))
    yield "score_batch", lambda: arpa.score_batch(prepared), *scoring
    yield "score", lambda: list(map(arpa.score, prepared)), *scoring
    yield "perplexity", lambda: arpa.perplexity(prepared), *scoring
    words = "kenlm", lambda: [list(peer.full_scores(line)) for line in prepared]
    yield "score_words", lambda: list(map(arpa.score_words, prepared)), *words
    yield "probability, a hundredth", lambda: [model.probability("the", line) for line in few]
    yield "predict, a hundredth", lambda: list(map(model.predict, few))
    yield "generate, a hundredth", lambda: list(map(model.generate, range(len(few))))
    yield "mix", lambda: lmapps.mix([model, lmapps.load("m5.lm")], typed)
    yield "CacheModel.perplexity", lambda: lmapps.CacheModel(model, few).perplexity(lines)
    yield "NeuralModel.score_batch, a hundredth", lambda: neural.score_batch(few)
    yield "NeuralModel.neighbours", lambda: neural.neighbours("the")
    yield "SpellCorrector.correct", lambda: lmapps.SpellCorrector().correct("\n".join(typed))
    corrector, reranker = lmapps.SpellCorrector(), lmapps.Reranker(arpa)
    yield "corrections, a hundredth by lines", lambda: list(map(corrector.corrections, few))
    yield (
        "Reranker.rankings",
        lambda: best_texts(reranker, Path("lists.jsonl")),
        "kenlm",
        lambda: best_by_kenlm(peer, Path("lists.jsonl")),
    )
    yield "Reranker.rerank, a hundredth", lambda: [reranker.rerank([line] * 5) for line in few]
    ours, theirs = lmapps.LanguageModelClassifier(), PEERS["character SVM"]()
    yield (
        "classifier fit",
        lambda: ours.fit(lines, labels),
        "SVM",
        lambda: theirs.fit(lines, labels),
    )
    yield "classifier predict", lambda: ours.predict(typed), "SVM", lambda: theirs.predict(typed)
    yield "classifier transform", lambda: ours.transform(typed)
    yield "classifier explain, a hundredth", lambda: list(map(ours.explain, few))


def timed_calls() -> dict[str, str]:
    cells = {}
    for name, work, *peer in calls():
        seconds = best_seconds(work, 2)
        cells[name] = f"{1000 * seconds:,.1f} ms" if seconds < 0.1 else f"{seconds:.2f} s"
        if peer:
            cells[name] += f", {best_seconds(peer[1], 1) / seconds:.1f}x {peer[0]}"
    return cells


def timed_commands(words: int) -> dict[str, str]:
    cells = {}
    for command in COMMANDS:
        arguments = command.format(hundredth=words // 100).split()
        seconds, memory = process(*LMAPPS, *arguments, repeats=1)
        cells[f"`{command}`"] = f"{seconds:.2f} s, {memory:.0f} MB"
    return cells


@click.command()
@click.argument("prose", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(prose: tuple[Path, ...]) -> None:
    columns = []
    with tempfile.TemporaryDirectory() as scratch:
        write_sampled(prose, SIZES[-1], sampled := Path(scratch, "sampled"))
        lines = [line for line in sampled.read_text("utf-8").splitlines() if line]
        with chdir(scratch):
            for words in (SIZES[0], *SIZES):  # the first round compiles the kernels
                write_inputs(lines[: len(lines) * words // SIZES[-1]])
                columns.append(timed_commands(words) | timed_calls())
    heading("Work", *(f"{words:,} words" for words in SIZES))
    for name in columns[0]:
        row(name, *(column[name] for column in columns[1:]))


if __name__ == "__main__":
    main()
