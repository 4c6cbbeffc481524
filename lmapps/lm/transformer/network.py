"""Run a causal network over sequences of token ids, of any length."""

from collections.abc import Iterator, Sequence
from threading import Lock
from typing import Any

import numpy as np

from lmapps.lm.transformer.opening import library, not_causal
from lmapps.lm.transformer.packing import Ids, Row, batches_of, rows_of
from lmapps.support.arrays import Floats
from lmapps.support.progress import track
from lmapps.support.threads import stop_if_abandoned

LONGEST_WINDOW = 2048  # tokens; each has a logit for every token of the vocabulary
LONGEST_SHARED_ROW = 512
_BATCH_TOKENS = {"cpu": 512}
_ACCELERATED_BATCH_TOKENS = 4096
_SOFTMAXES_AT_A_TIME = 16  # on a processor, they then stay in its cache

# These take a token's position and what it sees from their arguments alone. Others have a state, a
# convolution or a bias by distance, so each sequence gets a row of its own.
SHARING_KINDS = frozenset(
    {"gemma", "gemma2", "gemma3_text", "gpt2", "gpt_neox", "granite", "llama", "mistral", "olmo"}
    | {"olmo2", "phi", "phi3", "qwen2", "qwen3", "smollm3", "stablelm"}
)


class Network:
    def __init__(self, module: Any, is_bfloat16: bool) -> None:
        from lmapps.lm.neural.descent import fastest_precision  # it needs PyTorch

        self.module, self._torch, self._lock = module, library("torch"), Lock()
        config = module.config.get_text_config()
        positions = (
            getattr(config, name, 0) for name in ("max_position_embeddings", "max_seq_len")
        )
        self.window: int = min([LONGEST_WINDOW, *(each for each in positions if each and each > 1)])
        reach = getattr(config, "sliding_window", None) or self.window
        shares = config.model_type in SHARING_KINDS
        self._longest_row = min(LONGEST_SHARED_ROW, self.window, reach) if shares else 0
        self._rough_type = self._torch.bfloat16
        self._can_be_rough = is_bfloat16 and fastest_precision(module.device) == self._rough_type
        self._check_is_causal()

    def _check_is_causal(self) -> None:
        """An encoder can have a language model's head, and would then see what it predicts."""
        one, other = (self.log_probs([[0, 1, last, 0]])[0][0] for last in (2, 3))
        if not np.isclose(one, other, rtol=0, atol=1e-6):
            raise not_causal(type(self.module).__name__)

    def log_probs(
        self, sequences: Sequence[Ids], context: int = 1, is_rough: bool = False
    ) -> list[Floats]:
        """Return the log10 probability of each id of each sequence, after the first `context`.

        `is_rough` allows the model's own bfloat16, which some processors run three times as fast.
        """
        windows = [
            (number, ids[start:end], fresh - start)
            for number, ids in enumerate(sequences)
            for start, fresh, end in _windows(len(ids), context, self.window)
        ]
        parts: list[list[Floats]] = [[np.zeros(0)] for _ in sequences]
        scores = self._window_log_probs([ids for _, ids, _ in windows], is_rough)
        for (number, _, seen), window_scores in zip(windows, scores, strict=True):
            parts[number].append(window_scores[seen - 1 :])
        return list(map(np.concatenate, parts))

    def _window_log_probs(self, windows: Sequence[Ids], is_rough: bool) -> list[Floats]:
        inputs = [ids[:-1] for ids in windows]  # the last id predicts nothing
        rows = rows_of(inputs, self._longest_row)
        size = _BATCH_TOKENS.get(self.module.device.type, _ACCELERATED_BATCH_TOKENS)
        batches, found = list(batches_of(rows, size)), dict[int, Floats]()
        rough = self._torch.autocast("cpu", self._rough_type, is_rough and self._can_be_rough)
        # The network uses every core, so a second thread would add nothing but memory.
        with self._lock, self._torch.no_grad(), rough:
            for batch in track(batches, "transformer", len(batches), unit="batch"):
                stop_if_abandoned()
                for row, logits in zip(batch, self._logits(batch), strict=True):
                    found |= self._picked(row, logits, windows)
        return [found[number] for number in range(len(windows))]

    def _logits(self, batch: Sequence[Row]) -> Any:
        torch, device, width = self._torch, self.module.device, len(batch[0])

        def padded(rows: list[list[int]]) -> Any:
            return torch.tensor([row + [0] * (width - len(row)) for row in rows], device=device)

        inputs = {"input_ids": padded([row.tokens for row in batch])}
        if any(row.has_branches for row in batch):
            visible = torch.tensor(np.array([row.visible(width) for row in batch]), device=device)
            bias = torch.zeros_like(visible, dtype=self.module.dtype)
            bias.masked_fill_(~visible, torch.finfo(bias.dtype).min)
            inputs["attention_mask"] = bias[:, None]
            inputs["position_ids"] = padded([row.depths for row in batch])
        else:  # padding comes last, where no token can see it
            inputs["attention_mask"] = torch.ones_like(inputs["input_ids"])
        return self.module(**inputs, use_cache=False).logits

    def _picked(self, row: Row, logits: Any, windows: Sequence[Ids]) -> dict[int, Floats]:
        """Return the scores of each of a row's windows, by its number."""
        pieces = logits[: len(row)].split(_SOFTMAXES_AT_A_TIME)
        totals = self._torch.cat([piece.float().logsumexp(-1) for piece in pieces])
        places = [place for path in row.paths.values() for place in path]
        targets = [target for number in row.paths for target in windows[number][1:]]
        scores = (logits[places, targets].float() - totals[places]).cpu().double().numpy() / np.log(
            10
        )
        edges = np.cumsum([len(path) for path in row.paths.values()])
        return dict(zip(row.paths, np.split(scores, edges[:-1]), strict=True))


def overlap_of(window: int) -> int:
    return max(window // 4, 1)


def _windows(length: int, context: int, window: int) -> Iterator[tuple[int, int, int]]:
    """Yield where each window starts, where its ids that are still unscored start, and its end."""
    fresh = context
    while fresh < length:
        start = max(fresh - overlap_of(window), 0)
        end = min(start + window, length)
        yield start, fresh, end
        fresh = end
