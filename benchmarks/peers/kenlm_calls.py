"""Time `lmapps.kenlm` beside kenlm: python -m benchmarks.peers.kenlm_calls PROSE..."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import kenlm

from benchmarks import ngram_speed
from benchmarks.support.timing import best_seconds, heading, row
from lmapps import NgramModel
from lmapps import kenlm as ours

WORDS, SENTENCES = 2_000_000, 5000


def calls(module: ModuleType, path: Path, sentences: list[str]) -> dict[str, tuple[Callable, int]]:
    """Return loops, and how many calls each makes."""
    model, words = module.Model(str(path)), " ".join(sentences).split()

    def walk(step: Callable) -> None:
        before, after = module.State(), module.State()
        for word in words:
            step(before, word, after)
            before, after = after, before

    state = module.State()
    by_sentence = {
        "`score`": lambda: [model.score(each) for each in sentences],
        "`score`, no `bos` or `eos`": lambda: [model.score(s, False, False) for s in sentences],
        "`perplexity`": lambda: [model.perplexity(each) for each in sentences],
        "`full_scores`": lambda: [len(list(model.full_scores(each))) for each in sentences],
    }
    by_word = {
        "`BaseScore`": lambda: walk(model.BaseScore),
        "`BaseFullScore`": lambda: walk(model.BaseFullScore),
        "`in`": lambda: [word in model for word in words],
        "`BeginSentenceWrite`": lambda: [model.BeginSentenceWrite(state) for _ in words],
        "`hash(state)`": lambda: [hash(state) for _ in words],
    }
    sized = ((by_sentence, len(sentences)), (by_word, len(words)))
    return {name: (loop, count) for loops, count in sized for name, loop in loops.items()}


def main(prose: list[Path]) -> None:
    lines, sentences = ngram_speed.sentences_of(prose)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "model.arpa")
        NgramModel.train(ngram_speed.first_words(lines, WORDS), 5, tokenizer="whitespace").save(
            path
        )
        mine, theirs = (calls(each, path, sentences[:SENTENCES]) for each in (ours, kenlm))
    heading("Call", "lmapps", "kenlm")
    for name, (_, count) in mine.items():
        times = (1e6 * best_seconds(each[name][0], 5) / count for each in (mine, theirs))
        row(name, *(f"{each:.2f} µs" for each in times))


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
