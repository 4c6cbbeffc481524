"""Train the cloze network on everyday text and manuals.

It learns by noise-contrastive estimation against the unigram distribution, which makes its
scores log ratios that need no normalizing.
"""

import math
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from data.packages import WORK
from lmapps.apps.spelling.typed.protect import typed_passage
from lmapps.correct.judge import cloze
from lmapps.correct.judge.cloze import ENDINGS, GAP_BITS, REACH
from lmapps.correct.passage import Gap
from lmapps.english import FOLDER
from lmapps.lm.neural.descent import fastest_precision
from lmapps.support.archive import Archive
from lmapps.text.vocabulary import UNKNOWN, Vocabulary

WORDS, CONTEXT_SIZE, HIDDEN_SIZE, FILLER_SIZE = 28_000, 64, 320, 96
BATCH, NOISE_WORDS = 2048, 256
# How often training visits each word of a text. Manuals repeat themselves.
VISITS = {"general": 10.0, "novels": 10.0, "docs": 4.0, "technical": 4.0}


class Network(nn.Module):
    def __init__(self, words: int) -> None:
        super().__init__()
        self.context_words = nn.Embedding(words, CONTEXT_SIZE, sparse=True)
        self.context_endings = nn.Embedding(ENDINGS, CONTEXT_SIZE)
        self.filler_words = nn.Embedding(words, FILLER_SIZE, sparse=True)
        self.filler_endings = nn.Embedding(ENDINGS, FILLER_SIZE)
        for table in self.children():
            nn.init.normal_(table.weight, std=0.1)
        self.first = nn.Linear(2 * REACH * (CONTEXT_SIZE + GAP_BITS), HIDDEN_SIZE)
        self.second = nn.Linear(HIDDEN_SIZE, HIDDEN_SIZE)
        self.last = nn.Linear(HIDDEN_SIZE, FILLER_SIZE)

    def vectors(self, side: str, encoded: torch.Tensor, types: torch.Tensor) -> torch.Tensor:
        distinct, places = types.unique(return_inverse=True)
        words, endings = getattr(self, f"{side}_words"), getattr(self, f"{side}_endings")
        return functional.embedding(
            places, words(encoded[distinct, 0]) + endings(encoded[distinct, 1])
        )

    def blanks(self, neighbours: torch.Tensor, gaps: torch.Tensor) -> torch.Tensor:
        inputs = torch.cat([neighbours.flatten(1), gaps.flatten(1)], 1)
        return cloze.blank_vectors(self.layers(), inputs)

    def layers(self) -> dict[str, torch.Tensor]:
        linear = {name: each for name, each in self.named_children() if isinstance(each, nn.Linear)}
        matrices = {name: layer.weight.T for name, layer in linear.items()}
        return matrices | {f"{name}_bias": layer.bias for name, layer in linear.items()}


class Corpus(NamedTuple):
    """For each word: its type, the gap before it, and how often training visits it."""

    types: Vocabulary
    ids: np.ndarray
    gaps: np.ndarray
    visits: np.ndarray

    @classmethod
    def read(cls, visits: Mapping[str, float]) -> Corpus:
        types, columns = Vocabulary(), []
        for part, times in visits.items():
            passage = typed_passage((WORK / f"{part}.txt").read_text(encoding="utf-8"))
            ids = types.add(bytes(passage.types))[::2][passage.type_ids]
            columns.append((ids, passage.gaps[:-1], np.full(len(ids), times)))
        return cls(types, *map(np.concatenate, zip(*columns, strict=True)))

    def commonest(self, count: int) -> list[str]:
        ranking = np.argsort(-np.bincount(self.ids, self.visits), kind="stable")
        return [self.types.words[word] for word in ranking[:count]]


def save(network: Network, vocabulary: Vocabulary, path: Path) -> None:
    arrays = {"vocabulary": vocabulary.as_array()}
    for name, layer in network.layers().items():
        arrays[name] = layer.detach().numpy() / np.float32(math.log(10) if "last" in name else 1)
    for name, layer in network.named_children():
        values = layer.weight.detach().numpy()
        if name.endswith("_words"):
            step = np.abs(values).max(axis=0) / 127
            arrays[name] = np.rint(values / step).astype(np.int8)
            arrays[name.replace("words", "step")] = step
        elif name.endswith("_endings"):
            arrays[name] = values
    Archive(cloze.KIND, {}, arrays).save(path)


def train(network: Network, vocabulary: Vocabulary, corpus: Corpus) -> None:
    random, (types, ids, gaps, visits) = np.random.default_rng(0), corpus
    encoded = np.column_stack([vocabulary.ids(types.words, UNKNOWN), cloze.endings_of(types.words)])
    encoded, ids = torch.from_numpy(encoded), torch.from_numpy(ids).long()

    places, passes = np.arange(REACH, len(ids) - REACH), math.ceil(visits.max())
    visited = [places[random.random(len(places)) < visits[places] / passes] for _ in range(passes)]
    schedule = np.concatenate([random.permutation(each) for each in visited])
    steps = len(schedule) // BATCH
    word_shifts = np.r_[-REACH:0, 1 : REACH + 1]
    gap_shifts = np.arange(1 - REACH, REACH + 1)
    bits = torch.from_numpy(cloze.gap_bits(np.arange(1 << GAP_BITS)))

    precision = fastest_precision(torch.device("cpu"))
    sparse = [p for name, p in network.named_parameters() if "_words" in name]
    dense = [p for name, p in network.named_parameters() if "_words" not in name]
    optimizers = torch.optim.SparseAdam(sparse, 8e-3), torch.optim.AdamW(dense, 2e-3, fused=True)
    rates = [
        torch.optim.lr_scheduler.LambdaLR(
            each, lambda step: min(step / 100 + 0.01, 1 - step / steps)
        )
        for each in optimizers
    ]
    started, average = time.time(), 0.0
    for step in range(steps):
        batch = schedule[step * BATCH : (step + 1) * BATCH, None]
        around = gaps[batch + gap_shifts]
        around[random.random(BATCH) < 0.08] = Gap.SPACE  # people leave out punctuation
        noise = ids[random.choice(schedule, NOISE_WORDS)]
        fillers = network.vectors("filler", encoded, torch.cat([ids[batch[:, 0]], noise]))
        neighbours = network.vectors("context", encoded, ids[batch + word_shifts])
        with torch.autocast("cpu", torch.bfloat16, enabled=precision == torch.bfloat16):
            blanks = network.blanks(neighbours, bits[around])
            false = (blanks @ fillers[BATCH:].T).float()
        true = (blanks.float() * fillers[:BATCH]).sum(1)
        odds = math.log(NOISE_WORDS)
        loss = (
            functional.softplus(odds - true).mean()
            + functional.softplus(false - odds).sum(1).mean()
        )
        loss.backward()
        for optimizer, rate in zip(optimizers, rates, strict=True):
            optimizer.step()
            optimizer.zero_grad()
            rate.step()
        average += (loss.item() - average) / min(step + 1, 200)
        if step % 500 == 0:
            print(f"{step}/{steps}: loss {average:.3f}, {time.time() - started:.0f} s", flush=True)


def main() -> None:
    torch.manual_seed(0)
    corpus = Corpus.read(VISITS)
    vocabulary = Vocabulary(corpus.commonest(WORDS))
    train(network := Network(len(vocabulary)), vocabulary, corpus)
    save(network, vocabulary, FOLDER / "cloze.weights")


if __name__ == "__main__":
    main()
