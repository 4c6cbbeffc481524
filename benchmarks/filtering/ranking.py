"""How well prose ranks above junk: python -m benchmarks.filtering.ranking DATA [--development]

DATA has spelling/clean.jsonl, classify/langid.train.jsonl and lm/. The scorer's constants were
chosen with --development, whose prose, foreign text and random junk are all different.
"""

import json
import random
import re
import string
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.support.timing import heading, row
from lmapps import DocumentScorer, NgramModel, load
from lmapps.lm.scorer import Scorer
from lmapps.text.files import TextFile

LANGUAGES = ("de", "es", "fr", "id", "it", "nl", "pl", "ru", "sv", "tr")
LENGTHS = {"A sentence": 1, "50 words": 50, "200 words": 200}


def prose(data: Path, development: bool) -> list[str]:
    """Return sentences in order: of news, or for development of other edited prose."""
    wanted = ("pud-w", "gum-v", "gum-t", "gum-a") if development else ("pud-news", "gum-news")
    records = map(json.loads, TextFile(data / "spelling/clean.jsonl").lines())
    text = "\n".join(each["target"] for each in records if each["id"].startswith(wanted))
    sentences = re.split(r"\n|(?<=[a-z]{3}[.?!]) (?=[A-Z])", text)
    return [each for each in sentences if len(each.split()) >= 8]


def foreign(data: Path, development: bool) -> list[list[str]]:
    sentences = defaultdict(list)
    for each in map(json.loads, TextFile(data / "classify/langid.train.jsonl").lines()):
        sentences[each["label"]].append(each["text"])
    return [sentences[language][development::2] for language in LANGUAGES]


def joined(sentences: list[str], words: int) -> Iterator[str]:
    document: list[str] = []
    for sentence in sentences:
        document += sentence.split()
        if len(document) >= words:
            yield " ".join(document)
            document = []


def junk_makers(languages: list[list[str]], seed: int) -> dict[str, Callable[[list[str]], str]]:
    """Each takes the words of a document, and returns junk of as many."""
    rng = random.Random(seed)

    def table(words: list[str]) -> str:
        highest, decimals = 10 ** rng.randint(1, 6) - 1, rng.choice([0, 0, 2])
        between, columns = rng.choice([" ", "\t", ", ", " | "]), rng.randint(2, 8)
        cells = [f"{rng.uniform(0, highest):.{decimals}f}" for _ in words]
        starts = range(0, len(cells), columns)
        return "\n".join(between.join(cells[start : start + columns]) for start in starts)

    def letters(words: list[str]) -> str:
        return " ".join("".join(rng.choices(string.ascii_lowercase, k=len(w))) for w in words)

    def another_language(words: list[str]) -> str:
        return " ".join(" ".join(rng.choices(rng.choice(languages), k=99)).split()[: len(words)])

    def punctuation(words: list[str]) -> str:
        run = rng.choice("!?.,-=*…") * rng.choice([1, 1, 3, 10])
        return rng.choice(["", "Thank you "]) + rng.choice(["", " "]).join([run] * len(words))

    return {
        "Shuffled": lambda words: " ".join(rng.sample(words, len(words))),
        "Numbers": table,
        "Letters": letters,
        "Foreign": another_language,
        "Punctuation": punctuation,
    }


def models(data: Path) -> dict[str, Scorer]:
    wikitext = data / "lm/wikitext2.train.txt.gz"
    with tempfile.TemporaryDirectory() as folder:
        NgramModel.train(wikitext, tokenizer="whitespace").save(arpa := Path(folder, "m.arpa"))
        return {
            "Built-in": load("english"),
            "WikiText-2, `words`": NgramModel.train(wikitext),
            "WikiText-2, ARPA": load(arpa),
        }


def areas(scorer: DocumentScorer, good: list[str], junk: dict[str, list[str]]) -> list[float]:
    """A document with no score is never kept, so it ranks last."""
    labels = [0] * len(good) + [1] * len(good)
    scores = (scorer.perplexities(good + bad) for bad in junk.values())
    return [roc_auc_score(labels, np.nan_to_num(np.log(each), nan=1e3)) for each in scores]


def cases(data: Path, development: bool) -> Iterator[tuple[str, list[str], dict[str, list[str]]]]:
    makers = junk_makers(foreign(data, development), seed=development)
    for length, words in LENGTHS.items():
        good = list(joined(prose(data, development), words))
        junk = {kind: [make(text.split()) for text in good] for kind, make in makers.items()}
        yield f"{length} ({len(good)})", good, junk


def main(data: Path, development: bool) -> None:
    made, named = list(cases(data, development)), models(data)
    scorers = {name: DocumentScorer(model) for name, model in named.items()}
    scorers["Built-in, `--plain`"] = DocumentScorer(named["Built-in"], "plain")
    heading("Model", "Documents", *made[0][2])
    for name, scorer in scorers.items():
        for length, good, junk in made:
            row(name, length, *(f"{area:.3f}" for area in areas(scorer, good, junk)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--development" in sys.argv)
