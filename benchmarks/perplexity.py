"""Test perplexities on the Penn Treebank: python -m benchmarks.perplexity LM_DATA"""

import sys
import tempfile
from pathlib import Path

import kenlm
import numpy as np

from benchmarks.support.timing import heading, row
from lmapps import CacheModel, NgramModel
from lmapps.text.files import TextFile


def main(folder: Path) -> None:
    train, valid, test = (folder / f"ptb.{part}.txt.gz" for part in ("train", "valid", "test"))
    trigram, model = (NgramModel.train(train, order, tokenizer="whitespace") for order in (3, 5))
    heading("Model", "Perplexity")
    row("Trigram", f"{trigram.perplexity(test):.2f}")
    row("5-gram", f"{model.perplexity(test):.2f}")
    row("5-gram with the cache, default weights", f"{CacheModel(model).perplexity(test):.2f}")
    row("5-gram with the cache, `--heldout`", f"{CacheModel(model, valid).perplexity(test):.2f}")
    with tempfile.TemporaryDirectory() as scratch:
        model.save(arpa := f"{scratch}/model.arpa")
        peer, lines = kenlm.Model(arpa), list(TextFile(test).lines())
    gap = np.abs(model.score_batch(lines) - list(map(peer.score, lines))).max()
    print(f"\nLargest difference from KenLM on a sentence: {gap:.1e}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
