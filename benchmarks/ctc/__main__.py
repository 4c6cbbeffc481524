"""Measure the CTC decoder: python -m benchmarks.ctc CTC_DATA --kenlm BIN

CTC_DATA holds logits/, vocab.json and references.txt. Every decoder has the built-in model.
All settings but the defaults are chosen on this very set.
"""

import json
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import groupby, product
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from benchmarks.ctc.speech import FRAMES_A_SECOND, Speech
from benchmarks.peers import ctc
from benchmarks.support.timing import LMAPPS, best_seconds, heading, printed, process, row
from lmapps import CtcDecoder, NgramModel
from lmapps.apps.ctc.weights import Weights
from lmapps.metrics.word_errors import spoken_words
from lmapps.text.vocabulary import UNKNOWN

LIKE_ACCURACY = 0.5  # points of word error rate
RARE_LOG_PROB, DECOYS = -5.5, 500


class Run(NamedTuple):
    error_rate: float
    microseconds: float
    """For each second of audio."""
    settings: dict

    @classmethod
    def of(cls, decode: Callable[..., str], speech: Speech, settings: dict, repeats: int) -> Run:
        texts = []

        def work() -> None:
            texts[:] = [decode(logits, **settings) for logits in speech.logits]

        decode(speech.logits[0][:5], **settings)
        seconds = best_seconds(work, repeats)
        return cls(speech.error_rate(texts), 1e6 * seconds / speech.seconds, settings)


def runs(decode: Callable[..., str], speech: Speech, fixed: dict, **grid: Iterable) -> list[Run]:
    points = (fixed | dict(zip(grid, each, strict=True)) for each in product(*grid.values()))
    return [Run.of(decode, speech, settings, 1) for settings in points]


def quickest(tried: list[Run], error_rate: float) -> dict:
    alike = (each for each in tried if each.error_rate <= error_rate + LIKE_ACCURACY)
    return min(alike, key=lambda each: each.microseconds).settings


def most_accurate(tried: list[Run]) -> Run:
    return min(tried, key=lambda each: each[:2])


def with_weights(decoder: CtcDecoder) -> Callable[..., str]:
    def decode(logits: np.ndarray, alpha: float, beta: float, unknown: float) -> str:
        decoder.weights = Weights(alpha, beta, unknown)
        return decoder.decode(logits)

    return decode


def peers_settings(
    speech: Speech, peers: dict[str, Callable[..., str]]
) -> list[tuple[str, str, dict]]:
    weights = {"alpha": (0.3, 0.5, 0.7), "beta": (-1.0, 0.0, 1.5), "unknown": (-10.0, -5.0)}
    first = most_accurate(runs(peers["pyctcdecode"], speech, {}, **weights))
    weights = {"weight": (0.7, 1.0, 1.4), "word_score": (-1.0, 0.0, 1.0), "add": (False, True)}
    second = most_accurate(runs(peers["flashlight"], speech, {}, **weights))
    widths = {"beam": (3, 5, 10, 20), "threshold": (6, 10, 15), "tokens": (3, 5, 10, 32)}
    narrow = [second, *runs(peers["flashlight"], speech, second.settings, **widths)]
    weights = {"alpha": (0.3, 0.45, 0.55, 0.7), "beta": (-1.0, 0.0, 1.5), "unknown": (2.0, 4.0)}
    own = most_accurate(runs(peers["lmapps"], speech, {}, **weights))
    return [
        ("lmapps", "most accurate", own.settings),
        ("pyctcdecode", "defaults", {}),
        ("pyctcdecode", "most accurate", first.settings),
        ("flashlight", "most accurate", most_accurate(narrow).settings),
        (
            "flashlight",
            "quickest of like accuracy",
            quickest(narrow, most_accurate(narrow).error_rate),
        ),
    ]


def against_peers(speech: Speech, tools: Path, scratch: Path) -> None:
    model, arpa, binary = NgramModel.english(), scratch / "english.arpa", scratch / "english.bin"
    model.save(arpa)
    process(tools / "build_binary", arpa, binary, repeats=1)
    words, chosen = [word for word in model.vocabulary if "<" not in word], []
    sets = {"As recorded": speech, "Flat and noisy": speech.first(10).flattened()}
    for name, each in (sets | {"1,024 word pieces": speech.first(20).in_pieces(model)}).items():
        peers = {
            n: getattr(ctc, n)(each.labels, binary, words) for n in ("pyctcdecode", "flashlight")
        }
        peers["lmapps"] = with_weights(CtcDecoder(each.labels))
        chosen = chosen or peers_settings(each, peers)
        ours = Run.of(CtcDecoder(each.labels).decode, each, {}, 7)
        heading(name, "Settings", "Word error rate", "µs a second of audio", "Against ours")
        row("lmapps", "defaults", f"{ours.error_rate:.2f}", f"{ours.microseconds:,.0f}", "")
        for peer, how, settings in chosen:
            rate, time, _ = Run.of(peers[peer], each, settings, 3 if each is speech else 1)
            row(
                peer,
                f"{how} {settings}",
                f"{rate:.2f}",
                f"{time:,.0f}",
                f"{time / ours.microseconds:.1f}x",
            )
    whole_processes(speech, chosen[2:4], binary, words, scratch)
    greedy = (
        "".join(speech.labels[at] for at, _ in groupby(each.argmax(1)) if at)
        for each in speech.logits
    )
    print(f"\nGreedy: {speech.error_rate([text.replace('|', ' ') for text in greedy]):.2f}")


def whole_processes(
    speech: Speech,
    peers: list[tuple[str, str, dict]],
    binary: Path,
    words: list[str],
    scratch: Path,
) -> None:
    labels, lexicon, folder = scratch / "labels.json", scratch / "words.txt", scratch / "logits"
    labels.write_text(json.dumps(speech.labels))
    lexicon.write_text("\n".join(words), "utf-8")
    folder.mkdir()
    for number, logits in enumerate(speech.logits):
        np.save(folder / f"{number:06}.npy", logits)
    commands = {"lmapps": (*LMAPPS, "decode", folder, "--labels", labels)}
    for peer, _, settings in peers:
        script = sys.executable, "-m", ctc.__name__, peer
        commands[peer] = *script, binary, lexicon, labels, folder, json.dumps(settings)
    heading(f"{speech.seconds:.0f} s of audio, whole process", "Word error rate", "Time")
    for name, command in commands.items():
        texts, seconds = printed(*command)
        row(name, f"{speech.error_rate(texts.splitlines()):.2f}", f"{seconds:.2f} s")


def hot_words(speech: Speech, weights: Iterable[float | None] = (None,)) -> None:
    """The list is the set's rare words, and decoys: as rare, but never said."""
    model, truths = NgramModel.english(), list(map(Counter, spoken_words(speech.references)))
    said, log_probs = sorted(set().union(*truths)), model.table.log_probs
    ids = model.vocabulary.ids(said, missing=UNKNOWN)
    rare = {
        w for w, at in zip(said, ids, strict=True) if at == UNKNOWN or log_probs[at] < RARE_LOG_PROB
    }
    pairs = zip(model.vocabulary, log_probs, strict=False)
    others = [
        w for w, p in pairs if -7 < p < RARE_LOG_PROB and w.isascii() and w.isalpha() and len(w) > 3
    ]
    hot = rare | set(random.Random(0).sample(sorted(set(others) - rare), DECOYS))
    uses = sum(truth[word] for truth in truths for word in rare)
    heading(
        f"{len(rare)} hot words, said {uses} times, and {DECOYS} decoys",
        "Recall",
        "False alarms",
        "Word error rate",
    )
    trials = {"Without them": {}} | {
        f"Weight {each or 'by default'}": {"hotwords": hot, "hotword_weight": each}
        for each in weights
    }
    for name, options in trials.items():
        texts = CtcDecoder(speech.labels, **options).decode_batch(speech.logits)
        found = [Counter(filter(hot.__contains__, words)) for words in spoken_words(texts)]
        right = sum((each & truth).total() for each, truth in zip(found, truths, strict=True))
        wrong = sum(each.total() for each in found) - right
        row(name, f"{100 * right / uses:.0f}%", wrong, f"{speech.error_rate(texts):.2f}")


def long_audio(speech: Speech, scratch: Path) -> None:
    (labels := scratch / "labels.json").write_text(json.dumps(speech.labels))
    heading("`lmapps decode`, whole process", "10 seconds", "6 minutes", "An hour")
    for name, each in (("As recorded", speech), ("Flat and noisy", speech.flattened())):
        frames, cells = np.concatenate(each.logits), []
        for seconds in (10, 360, 3600):
            np.save(
                scratch / "long.npy",
                np.resize(frames, (seconds * FRAMES_A_SECOND, frames.shape[1])),
            )
            command = *LMAPPS, "decode", scratch / "long.npy", "--labels", labels
            cells.append("{:.2f} s, {:.0f} MB".format(*process(*command, repeats=2)))
        row(name, *cells)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--kenlm", "tools", type=Path, help="Holds build_binary. Without it no peer is run.")
def main(data: Path, tools: Path | None) -> None:
    speech = Speech.read(data)
    with tempfile.TemporaryDirectory() as scratch:
        if tools:
            against_peers(speech, tools, Path(scratch))
        hot_words(speech)
        long_audio(speech, Path(scratch))


if __name__ == "__main__":
    main()
