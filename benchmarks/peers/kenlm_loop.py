"""Rerank with kenlm: python -m benchmarks.peers.kenlm_loop MODEL LISTS WEIGHT BONUS PENALTY"""

import json
import math
import sys
from pathlib import Path

import kenlm


def best_by_kenlm(
    model: kenlm.Model, path: Path, weight: float = 0.3, bonus: float = 0, penalty: float = 0
) -> list[str]:
    """`bonus` is for each word, and `penalty` for each that the model lacks."""

    def total(hypothesis: dict) -> float:
        text = hypothesis["text"]
        score = hypothesis["score"] + weight * math.log(10) * model.score(text)
        if bonus:
            score += bonus * len(text.split())
        if penalty:
            score -= penalty * sum(word not in model for word in text.split())
        return score

    with path.open(encoding="utf-8") as file:
        return [max(json.loads(line)["hypotheses"], key=total)["text"] for line in file]


if __name__ == "__main__":
    model, lists, *weights = sys.argv[1:]
    print(*best_by_kenlm(kenlm.Model(model), Path(lists), *map(float, weights)), sep="\n")
