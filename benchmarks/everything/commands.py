"""The commands, each timed as a whole process."""

from pathlib import Path

from benchmarks.support.timing import LMAPPS, process

COMMANDS = (
    "--help",
    "apps",
    "train text.txt -o m.lm",
    "train text.txt --order 5 --prune 0,1 -o m5.lm",
    "train tenth.txt --neural --epochs 1 -o n.lm",
    "info m.lm",
    "convert m.lm m.arpa",
    "convert m.arpa again.lm",
    "mix m.lm english --heldout typed.txt -o mixed.lm",
    "perplexity text.txt",
    "perplexity text.txt --cache",
    "perplexity tenth.txt --model n.lm",
    "score text.txt --format json",
    "score text.txt --words",
    "predict the --model m.lm",
    "generate --model m.lm --sentences 1000",
    "neighbours the --model n.lm",
    "stats text.txt",
    "split text.txt -o parts",
    "filter labelled.jsonl",
    "filter labelled.jsonl --keep 0.3 -o kept.parquet",
    "spellfix typed.txt",
    "spellfix typed.md --diff --model m.lm",
    "spellfix project/source --comments --check",
    "spellfix project --update-baseline --baseline old.json",
    "spellfix project --format sarif --locale en-GB --baseline old.json",
    "spellfix tenth.txt --channel ocr",
    "spellfix scans --channel ocr --check",
    "fit-channel pairs.jsonl -o my.channel",
    "rerank lists.jsonl",
    "rerank lists.jsonl --vote",
    "rerank tenth-lists.jsonl --tune -o weights.json",
    "rerank pages",
    "decode logits --labels vocab.json --format json",
    "decode logits --labels vocab.json --tune --references said.txt -o ctc.json",
    "classify train labelled.jsonl -o m.classifier",
    "classify train tagged.jsonl -o tags.classifier",
    "classify train few.jsonl --unlabelled tenth.txt -o few.classifier",
    "classify predict m.classifier tenth.txt --explain",
    "classify evaluate m.classifier labelled.jsonl",
    "classify mislabelled labelled.jsonl",
    "evaluate tenth.toml -o report.html",
)
# A file that rows read is made by the first command that ends in its name.
_MAKERS = {
    name: next(command for command in COMMANDS if command.endswith(f" {name}"))
    for name in ("m.lm", "m5.lm", "n.lm", "m.arpa", "m.classifier", "old.json")
}


def made(name: str) -> str:
    """Return an argument, having first made the file that it names, if it is one of those."""
    if name in _MAKERS and not Path(name).exists():
        make_inputs(_MAKERS[name])
        run(_MAKERS[name])
    return name


def make_inputs(command: str) -> None:
    for argument in command.split():
        if _MAKERS.get(argument) != command:
            made(argument)


def run(command: str) -> float:
    """Return its peak memory in MB. The status 1 only says that a check found typos."""
    return process(*LMAPPS, *command.split(), repeats=1, ok=(0, 1))[1]
