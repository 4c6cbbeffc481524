"""Sentence embeddings beside the classifier: python -m benchmarks.classify_embeddings CLASSIFY_DATA

Each text is embedded once, on one thread in bfloat16, and kept with the CPU time that it took.
The samples and test texts at a few texts a class are those of classify_few.
"""

import time
import warnings
from pathlib import Path

import click
import joblib
import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from transformers import AutoModel, AutoTokenizer

from benchmarks.classify import RIVALS, Examples, parts
from benchmarks.classify_few import SAMPLES, SIZES, draw, thinned
from benchmarks.peers.classifiers import read
from benchmarks.support.timing import heading, row
from lmapps import LanguageModelClassifier

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TOKENS = dict.fromkeys(RIVALS, 128) | {"langid": 32}
"""Texts are cut to this length, to save time."""
COSTS, COST_FOR_FEW = (1, 10, 100), 10
"""The regression's C. With all the texts, it is chosen on a fifth of them."""
BATCH_TOKENS = 2048
CACHE = Path.home() / ".cache" / "lmapps-build" / "embeddings"


def embedded(texts: list[str], tokens: int) -> tuple[np.ndarray, float]:
    """Return the mean of each text's token vectors, of length 1, and the CPU time in all."""
    torch.set_num_threads(1)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    network = AutoModel.from_pretrained(MODEL, dtype=torch.bfloat16).eval()
    start = time.process_time()
    ids = tokenizer([text[: 20 * tokens] for text in texts], truncation=True, max_length=tokens)
    lengths = np.array(list(map(len, ids.input_ids)))
    vectors = np.empty((len(texts), network.config.hidden_size), np.float32)
    for length in np.unique(lengths):  # texts of one length need no padding
        alike, size = np.flatnonzero(lengths == length), BATCH_TOKENS // length
        for batch in np.split(alike, range(size, len(alike), size)):
            with torch.inference_mode():
                states = network(torch.tensor([ids.input_ids[each] for each in batch]))
            vectors[batch] = states.last_hidden_state.float().mean(dim=1).numpy()
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors, time.process_time() - start


def remembered(texts: list[str], tokens: int) -> tuple[dict, float]:
    """Do `embedded` unless it has been done, and return the vectors by text."""
    path = CACHE / f"{joblib.hash((MODEL, texts, tokens))}.npz"
    if not path.exists():
        vectors, seconds = embedded(texts, tokens)
        CACHE.mkdir(parents=True, exist_ok=True)
        np.savez(path, vectors=vectors, seconds=seconds)
    with np.load(path) as saved:
        return dict(zip(texts, saved["vectors"], strict=True)), float(saved["seconds"])


def regression(vectors: dict, train: Examples, test: Examples, cost: float) -> float:
    """Return the accuracy of logistic regression on the texts' vectors."""
    known, new = (np.array([vectors[text] for text in part[0]]) for part in (train, test))
    return 100 * LogisticRegression(C=cost, max_iter=1000).fit(known, train[1]).score(new, test[1])


def ours(train: Examples, test: Examples) -> float:
    return 100 * LanguageModelClassifier().fit(*train).score(*test)


def compare(folder: Path, name: str, samples: int) -> None:
    train, test = map(read, parts(folder, name))
    vectors, seconds = remembered(train[0] + test[0], TOKENS[name])
    theirs, own, scored = [], [], thinned(test)
    for each in SIZES:
        drawn = [draw(train, each, seed)[0] for seed in range(samples)]
        theirs.append(np.mean([regression(vectors, few, scored, COST_FOR_FEW) for few in drawn]))
        own.append(np.mean([ours(few, scored) for few in drawn]))
    split = train_test_split(*train, test_size=0.2, random_state=0, stratify=train[1])
    cost = max(COSTS, key=lambda cost: regression(vectors, split[::2], split[1::2], cost))
    start = time.process_time()
    theirs.append(regression(vectors, train, test, cost))
    middle = time.process_time()
    own.append(ours(train, test))
    end = time.process_time()
    row(name, "MiniLM", *map("{:.1f}".format, theirs), f"{seconds + middle - start:.1f} s")
    row(name, "lmapps", *map("{:.1f}".format, own), f"{end - middle:.1f} s")


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--samples", default=SAMPLES, help="How many samples to draw at each size.")
def main(folder: Path, samples: int) -> None:
    warnings.filterwarnings("ignore", "The number of unique classes")  # at one text a class
    heading("Set", "Classifier", *(f"{each} a class" for each in SIZES), "All", "CPU time on all")
    for name in RIVALS:
        compare(folder, name, samples)


if __name__ == "__main__":
    main()
