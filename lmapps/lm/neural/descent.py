"""Fit the network by gradient descent on the log-likelihood, with PyTorch."""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch.nn.functional import cross_entropy, embedding

from lmapps.lm.neural.network import Shape, choices, features, ngrams_of
from lmapps.support.arrays import Floats, Ints
from lmapps.support.progress import track
from lmapps.support.threads import slices
from lmapps.text.vocabulary import END, NO_WORD, START, UNKNOWN

LEARNING_RATE, WEIGHT_DECAY = 3e-3, 0.3
PATIENCE = 2  # passes without a gain on the held-out text before training stops
SHORTENED = 0.1  # the share of contexts cut short, so that the network can predict from few words
_LARGEST_BATCH, _FEWEST_STEPS = 1024, 200
_NEVER = -1e4  # the bias of what is never predicted


class Descent:
    """The weights in training, and how they are improved a pass at a time."""

    def __init__(self, shape: Shape, ids: Ints, dropout: float, seed: int) -> None:
        self.shape, self.ids = shape, ids
        self.places = np.flatnonzero(ids > START)
        self.batch_size = int(np.clip(len(self.places) // _FEWEST_STEPS, 16, _LARGEST_BATCH))
        self.random = np.random.default_rng(seed)
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.precision = fastest_precision(self.device)
        counts = np.bincount(ids, minlength=shape.words)
        # Where the corpus shows no unknown words, those that it has only once stand in for them.
        self.stands_in = (counts == 1) & (counts[UNKNOWN] == 0)
        self.weights = {
            name: torch.tensor(values, dtype=torch.float32, device=self.device, requires_grad=True)
            for name, values in self._first_weights(counts).items()
        }
        # Drawing a mask costs half as much as a layer, so masks are cut from one long one.
        size = 2 * self.batch_size * max(shape.hidden, shape.order * shape.dimensions)
        kept = (self.random.random(size) >= dropout) / (1 - dropout)
        self.masks = torch.tensor(kept, device=self.device).to(self.precision)

    def _first_weights(self, counts: Ints) -> dict[str, Floats]:
        """Begin with small random weights, and the biases of a unigram model."""
        shape = self.shape
        weights: dict[str, Floats] = {
            name: self.random.normal(0, (len(size) - 1) / math.sqrt(size[0]), size)
            for name, size in shape.weights.items()
        }
        weights["embeddings"] = self.random.normal(0, 0.05, shape.weights["embeddings"])
        has_ends, counts = counts[END] > 0, counts + 1
        of_classes = np.add.reduceat(counts, np.arange(0, shape.words, shape.group_size))[1:]
        of_words = np.log(counts)
        of_words[[START] if has_ends else [START, END]] = _NEVER
        weights["biases"] = np.concatenate([np.log(of_classes), [_NEVER], of_words])
        return weights

    def fit(
        self, heldout: Ints, passes: int, report: Callable[[int, float], None] | None
    ) -> dict[str, Floats]:
        """Return the weights after the pass that best predicted `heldout`."""
        matrices, vectors = ([w for w in self.weights.values() if w.ndim == n] for n in (2, 1))
        optimizer = torch.optim.AdamW(
            [{"params": matrices, "weight_decay": WEIGHT_DECAY}, {"params": vectors}],
            LEARNING_RATE,
            weight_decay=0,
            fused=True,
        )
        steps = math.ceil(len(self.places) / self.batch_size)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / 50, 1 - step / (passes * steps))
        )
        lowest, best_pass, best = math.inf, 0, self.weights
        for number in range(1, passes + 1):
            # The mean of a pass's weights is steadier than its last, so it shows when to stop.
            mean = {name: each.detach().clone() for name, each in self.weights.items()}
            ngrams = self._examples()
            batches = slices(0, len(ngrams), self.batch_size)
            for step, batch in enumerate(track(batches, f"epoch {number}", steps)):
                self._loss(self.weights, ngrams[batch], self._dropout).backward()
                optimizer.step()
                optimizer.zero_grad()
                schedule.step()
                if step % 8 == 0:
                    for name, each in self.weights.items():
                        mean[name].lerp_(each.detach(), 2 / (2 + step // 8))
            perplexity = self._perplexity(mean, heldout)
            if report:
                report(number, perplexity)
            if perplexity < lowest:
                lowest, best_pass, best = perplexity, number, mean
            elif number - best_pass >= PATIENCE:
                break
        return {name: each.detach().cpu().numpy() for name, each in best.items()}

    def _examples(self) -> Ints:
        """Return every n-gram of the corpus, shuffled."""
        is_replaced = self.stands_in[self.ids] & (self.random.random(len(self.ids)) < 0.5)
        ids = np.where(is_replaced, np.int32(UNKNOWN), self.ids)
        order = self.shape.order
        ngrams = ngrams_of(ids, self.random.permutation(self.places), order)
        dropped = self.random.integers(1, order, len(ngrams)) * (
            self.random.random(len(ngrams)) < SHORTENED
        )
        ngrams[np.arange(order) < dropped[:, None]] = NO_WORD
        return ngrams

    def _dropout(self, values: torch.Tensor) -> torch.Tensor:
        start = int(self.random.integers(len(self.masks) // 2))
        return values * self.masks[start : start + values.numel()].view(values.shape)

    def _loss(
        self,
        weights: dict[str, torch.Tensor],
        ngrams: Ints,
        dropout: Callable[[torch.Tensor], torch.Tensor] = lambda values: values,
    ) -> torch.Tensor:
        """Return the negative log-likelihood of these n-grams' last words."""
        shape = self.shape
        weights = {name: each.to(self.precision) for name, each in weights.items()}
        sizes = np.diff([0, *shape.cuts, len(weights["biases"])]).tolist()
        parts = (torch.split(weights[name], sizes) for name in ("embeddings", "biases"))
        groups = list(zip(*parts, strict=True))
        contexts = torch.as_tensor(ngrams[:, :-1] + shape.first_word, device=self.device)
        vectors = features(weights, embedding(contexts, weights["embeddings"]), dropout)
        losses = [
            cross_entropy(
                logits.float(), torch.as_tensor(entries, device=self.device), reduction="sum"
            )
            for _, logits, entries in choices(shape, groups, vectors, ngrams[:, -1])
        ]
        return torch.stack(losses).sum()

    def _perplexity(self, weights: dict[str, torch.Tensor], ids: Ints) -> float:
        ngrams = ngrams_of(ids, np.flatnonzero(ids > START), self.shape.order)
        batches = slices(0, len(ngrams), _LARGEST_BATCH)
        loss = sum(float(self._loss(weights, ngrams[each])) for each in batches)
        return math.exp(loss / len(ngrams))


def fastest_precision(device: torch.device) -> torch.dtype:
    return torch.bfloat16 if _has_bfloat16(device) else torch.float32


def _has_bfloat16(device: torch.device) -> bool:
    """Where the hardware has it, it is several times faster; elsewhere, far slower."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
