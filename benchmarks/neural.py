"""Train the neural model on the Penn Treebank: python -m benchmarks.neural LM_DATA"""

import sys
import time
from pathlib import Path

from benchmarks.support.timing import heading, row
from lmapps import CacheModel, NeuralModel, NgramModel, mix


def main(folder: Path) -> None:
    train, valid, test = (folder / f"ptb.{part}.txt.gz" for part in ("train", "valid", "test"))
    started = time.perf_counter()
    network = NeuralModel.train(train, tokenizer="whitespace", heldout=valid, report=print)
    print(f"Trained in {(time.perf_counter() - started) / 60:.1f} minutes")
    both = mix([network, NgramModel.train(train, 5, tokenizer="whitespace")], valid)
    models = {"Network": network, "With the 5-gram": both, "And the cache": CacheModel(both, valid)}
    heading("Model", "Test perplexity", "Tokens a second")
    for name, model in models.items():
        started = time.perf_counter()
        result = model.evaluate(test)
        speed = result.tokens / (time.perf_counter() - started)
        row(name, f"{result.perplexity:.1f}", f"{speed:,.0f}")
    print("Nearest to monday:", network.neighbours("monday", 5))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
