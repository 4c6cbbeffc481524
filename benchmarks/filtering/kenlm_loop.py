"""The usual loop: python -m benchmarks.filtering.kenlm_loop MODEL whitespace|words DOCS OUTPUT"""

import json
import re
import sys
from pathlib import Path

import kenlm

_SENTENCE_END = re.compile(r"[.!?]\s|\n\n")
_NUMBER = re.compile(r"\b\d+(?:[.,:]\d+)*\b")
_WORD = re.compile(r"<num>|\w+(?:'\w+)*")


def by_lines(model: kenlm.Model, text: str) -> float:
    lines = text.split("\n")
    return 10 ** (-sum(map(model.score, lines)) / (len(text.split()) + len(lines)))


def by_words(model: kenlm.Model, text: str) -> float:
    """Come as near to the `words` tokenizer as three patterns do."""
    total, tokens = 0.0, 0
    for sentence in _SENTENCE_END.split(_NUMBER.sub("<num>", text.lower())):
        if words := _WORD.findall(sentence):
            total, tokens = total + model.score(" ".join(words)), tokens + len(words) + 1
    return 10 ** (-total / max(tokens, 1))


def main(model_path: str, tokenizer: str, documents: str, output: str) -> None:
    model, perplexity = kenlm.Model(model_path), by_words if tokenizer == "words" else by_lines
    with Path(documents).open("rb") as lines, Path(output).open("w") as file:
        for line in lines:
            record = json.loads(line)
            record["perplexity"] = perplexity(model, record["text"])
            file.write(json.dumps(record) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
