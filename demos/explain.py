"""Show why each list's winner won."""

from pathlib import Path

from lmapps import Reranker
from lmapps.apps.rerank.readers import read_lists

SAMPLES = Path(__file__).parents[1] / "data" / "samples"


def explain(sample: str) -> None:
    for ranking in Reranker().rankings(read_lists(SAMPLES / sample)):
        for given, ranked in zip(ranking.evidence.lists, ranking.hypotheses(), strict=True):
            print(f"First choice: {given.texts[0]}\nWinner: {ranked[0].text}")
            print("".join(f"{name:>11}" for name in (*ranked[0].parts, "total")))
            for each in ranked:
                print(
                    "".join(f"{term:11.2f}" for term in (*each.parts.values(), each.total)),
                    each.text,
                    sep="  ",
                )
            print()
