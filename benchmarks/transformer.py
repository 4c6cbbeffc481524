"""Rerank with a transformer: python -m benchmarks.transformer RERANK_DATA [hf:NAME]

Nothing is tuned. The word errors are those of each set's second half, as in rerank_accuracy.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from benchmarks.rerank_accuracy import halves, show_lists
from benchmarks.support.timing import best_seconds, heading, row
from lmapps import Reranker, Transformer
from lmapps.apps.rerank.encoding.casing import as_prose
from lmapps.apps.rerank.lists import NBest
from lmapps.apps.rerank.readers import read_lists

TIMED_LISTS = 40


@torch.inference_mode()
def plain_loop(network, tokenizer, lists: list[NBest], by_list: bool) -> list[str]:
    """Score one hypothesis at a time, or each list as one padded batch."""
    best = []
    for each in lists:
        texts, scores = [tokenizer.bos_token + as_prose(text) for text in each.texts], []
        for batch in [texts] if by_list else [[text] for text in texts]:
            inputs = tokenizer(batch, return_tensors="pt", padding=True, add_special_tokens=False)
            log_probs = network(**inputs, use_cache=False).logits[:, :-1].float().log_softmax(-1)
            chosen = log_probs.gather(2, inputs.input_ids[:, 1:, None])[..., 0]
            scores += (chosen * inputs.attention_mask[:, 1:]).sum(1).tolist()
        best.append(each.texts[np.argmax(np.add(each.scores, 0.4 * np.array(scores)))])
    return best


def speed(folder: Path, model: Transformer) -> None:
    lists = list(read_lists(folder / "librispeech-other.jsonl"))
    lists = lists[:: len(lists) // TIMED_LISTS][:TIMED_LISTS]
    reranker = Reranker(model)
    ours = best_seconds(lambda: [each.best_texts() for each in reranker.rankings(lists)], 2)
    heading(f"{len(lists)} lists", "Time a list", "lmapps is")
    row("lmapps", f"{ours / len(lists):.3f} s", "")
    tokenizer = AutoTokenizer.from_pretrained(model.folder)
    tokenizer.pad_token = tokenizer.eos_token
    for precision in ("bfloat16", "float32"):
        network = AutoModelForCausalLM.from_pretrained(model.folder, dtype=precision)
        for by_list, how in ((False, "one hypothesis"), (True, "one padded list")):
            theirs = best_seconds(partial(plain_loop, network, tokenizer, lists, by_list), 1)
            row(
                f"A loop, {how} at a time, {precision}",
                f"{theirs / len(lists):.3f} s",
                f"{theirs / ours:.1f}x",
            )


def accuracy(folder: Path, model: Transformer) -> None:
    heading("Set", "Models", "Word error rate before", "After", "Errors removed (95% interval)")
    for name in ("librispeech-clean", "librispeech-other", "dstc2", "whisper"):
        lists = list(read_lists(folder / f"{name}.jsonl"))
        _, test = halves(lists, [each.id.partition("-")[0] for each in lists])
        show_lists(name, "built-in and transformer", Reranker(["english", model]), test)


if __name__ == "__main__":
    transformer = Transformer.load([*sys.argv, "hf:HuggingFaceTB/SmolLM2-135M"][2])
    speed(Path(sys.argv[1]), transformer)
    accuracy(Path(sys.argv[1]), transformer)
