"""Feed our parsers mutated files. Any outcome but a result or a one-line error is a fault.

`test_fuzzing.py` runs seeded mutations. These run longer, for some seconds on each target whose
name matches a pattern. The first is guided by coverage. The second repeats parts of the inputs,
and reports time that grows faster than their length.

    python -m tests.fuzzing mutate SECONDS PATTERN
    python -m tests.fuzzing stretch SECONDS PATTERN
"""

# ruff: noqa: E501 (a sample reads best on one line)
import ast
import contextlib
import gc
import io
import json
import os
import random
import re
import signal
import sys
import tempfile
import time
import traceback
from functools import cache
from pathlib import Path

import numpy as np

from lmapps import InputError, LanguageModelClassifier, NgramModel
from lmapps.cli.main import run
from lmapps.evaluation.config import Config
from tests.parsers import ARPA, PARSERS

LONGEST_MUTANT = 8192
ODDITIES = [
    *(bytes([each]) for each in b"\n\r\t \0\xff\"'\\<>{}[]"),
    *(b"-1", b"0", b"9" * 30, b"1e999", b"nan", b"null", b"true", b"[]", b"{}", b"<s>", b"\\ud800"),
    *(each.encode() for each in ("İ", "\u0301", "\u2028", "\x85", "😀", "\ufeff", "\ue000", "ß")),
]  # fmt: skip
SAMPLES = Path(__file__).parents[1] / "data/samples"
HOCR = (
    "<html><div class='ocr_page'><span class='ocr_line'><span class='ocrx_word'>tbe"
    "<span class='ocrx_cinfo' id='lstm_choices_1'><span class='ocrx_cinfo' id='choice_1' "
    "title='x_confs 90'>t</span></span></span><span class='ocrx_word'>cat</span></span></div></html>"
)
ALTO = '<alto><Page><TextLine><String CONTENT="tbe"/><HYP/><String CONTENT="c&amp;t"/></TextLine></Page></alto>'
CONFIG = (
    'title = "t"\n[corpus]\ntrain = ["text.txt"]\nmin_count = 2\n[[models]]\norder = [1, 2]\n'
    'prune = [0, 1]\nsize = 0.5\n[[models]]\npath = "m.lm"\n[tasks.spelling]\nerror_rate = 0.1\n'
)
RERANK = "rerank {} --model m.lm"
DECODE = "decode u.npy --model m.lm --labels {}"
# For each: the file's name, a sound file, and the command that reads it.
COMMANDS = {
    "arpa": ("f.arpa", ARPA, "convert {} out.arpa"),
    "counts": ("f", "a\t3\n<S> a\t2\na b 1\nb </S>\t4294967296\n", "train {} --counts --order 2 -o out"),
    "corpus": ("f", "Dr. Ångström’s 1,000 cats.\r\n\r\n日本 <s> a\u00adb!\n", "train {} -o out"),
    "prose": ("f.txt", "Their are problems wit it’s URL http://a.b, frend.\r\n", "spellfix {} --diff"),
    "markdown": ("f.md", "# Teh *titel*\n\n> - a [lnk](x) `c` &amp; <b>wrod</b>\n\n```\nx\n```\n", "spellfix {}"),
    "rst": ("f.rst", "Teh titel\n=========\n\n.. note:: a *wrod* ``c`` `lnk <x>`_::\n\n   x\n", "spellfix {}"),
    "latex": ("f.tex", "\\section{Teh} $x$ \\emph{wrod} % c\n\\begin{itemize}\\item \\'e\\end{itemize}", "spellfix {}"),
    "html": ("f.html", "<p title='x'>Teh <b>wr</b>od &amp; <!-- c --><script>x</script><![CDATA[a]]>", "spellfix {}"),
    "mdx": ("f.mdx", "import A from 'a'\n\n<A b={1}>We recieve {c}.</A>", "spellfix {}"),
    "quarto": ("f.qmd", "::: {.note}\nWe recieve [@a].\n:::\n\n```{r}\nx\n```\n", "spellfix {}"),
    "notebook": ("f.ipynb", '{"cells":[{"cell_type":"markdown","source":["We recieve\\n"]}]}', "spellfix {}"),
    "asciidoc": ("f.adoc", "= Teh\n\n* See <<a,this>> `c`footnote:[A wrod.]\n\n----\nc\n----\n|===\n|a m|b\n|===\n", "spellfix {}"),
    "commit": ("COMMIT_EDITMSG", "fix(a): recieve it\n\nA wrod.\n\nFixes: #1\n# c\n", "spellfix {}"),
    "comments": ("f.py", '"""A wrod."""\nx = "a"  # we recieve `c`\n', "spellfix {} --comments"),
    "alto": ("f.xml", ALTO, "spellfix {} --channel ocr"),
    "hocr": ("f.hocr", HOCR, RERANK),
    "jsonl": ("f.jsonl", (SAMPLES / "speech.jsonl").read_text("utf-8"), RERANK + " --format json"),
    "moses": ("f.nbest", "0 ||| a b ||| f= 1 ||| -1.5\n0 ||| b ||| f= 2 ||| -2\n", RERANK),
    "nemo": ("f.tsv", "a b\t-1.0\nb\t-2\n", RERANK + " --beam-size 2"),
    "vosk": ("f.json", '{"alternatives": [{"text": "a", "confidence": 200.5}]}', RERANK),
    "google": ("f.json", '{"results": [{"alternatives": [{"transcript": "a", "confidence": 0.9}]}]}', RERANK),
    "azure": ("f.json", '{"RecognitionStatus": "Success", "NBest": [{"Lexical": "a", "Display": "A.", "Confidence": 0.9}]}', RERANK),
    "references": ("f", "u1 a b\nu2 b\n", "rerank lists.jsonl --model m.lm --references {}"),
    "weights": ("f", '{"version": 1, "lm": [0.3], "unknown_penalty": [2], "risk": 1, "ngrams": {"a b": 1}}', "rerank lists.jsonl --model m.lm --weights {}"),
    "vocab": ("f.json", '{"<pad>": 0, "|": 1, "A": 2, "##B": 3}', DECODE),
    "tokens": ("f.txt", "<blk> 0\n▁ 1\n▁a 2\nb 3\n", DECODE),
    "hotwords": ("f.txt", "ab\n# c\nb-a a'\n", "decode u.npy --model m.lm --labels labels.txt --hotwords {}"),
    "csv": ("f.csv", 'Title\n\ntext;label\n"a ""b""\nc";x\nb;y\n', "classify evaluate m.classifier {}"),
    "records": ("f.jsonl", '{"text": "a", "label": "x"}\n{"text": "b", "label": 1}\n', "classify predict m.classifier {} --format csv"),
    "tagged": ("f.jsonl", '{"text": "a", "tags": ["x", 1]}\n{"text": "b", "tags": []}\n', "classify train {} -o out --smoothing laplace"),
    "documents": ("f.jsonl", '{"text": "A \\"b\\\\", "perplexity": [1, {"a": "}"}]}\r\n\n{"text": "“Cat” 12", "n": NaN}', "filter {} --model m.lm --keep 0.5"),
    "pairs": ("f.jsonl", '{"source": "tbe cat", "target": "the cat"}\n', "fit-channel {} -o out"),
}  # fmt: skip
SECONDS_TO_HANG, STRETCHED_LENGTH = 2, 20_000


@cache
def folder():
    """Return a folder with the other files that the commands need."""
    folder.keeper = tempfile.TemporaryDirectory()
    path = Path(folder.keeper.name)
    (path / "text.txt").write_text("The cat sat. A b a.\n")
    NgramModel.train(path / "text.txt").save(path / "m.lm")
    LanguageModelClassifier().fit(["a b", "b c"], ["x", "y"]).save(path / "m.classifier")
    np.save(path / "u.npy", np.random.default_rng(0).normal(size=(9, 4)))
    (path / "labels.txt").write_text("<blk>\n|\na\nb\n")
    lists = ({"id": name, "hypotheses": [{"text": "a b"}, {"text": "b"}]} for name in ("u1", "u2"))
    (path / "lists.jsonl").write_text("".join(json.dumps(each) + "\n" for each in lists))
    return path


def outcome(arguments):
    """Run a command in that folder, and return its status."""
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", "surrogateescape"), io.StringIO()
    with (
        contextlib.chdir(folder()),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        status = run(arguments)
    assert status in (0, 1) or (status == 2 and "out of memory" not in err.getvalue())
    return status


def through(name, command):
    def parse(data):
        (folder() / name).write_bytes(data)
        return outcome(command.format(name).split())

    return parse


def read_config(data):
    (path := folder() / "f.toml").write_bytes(data)
    Config.read(path)


TARGETS = {
    **{key: (sound, through(name, command)) for key, (name, sound, command) in COMMANDS.items()},
    **PARSERS,
    "config": (CONFIG, read_config),
}


def sound_input(target):
    sound = TARGETS[target][0]
    return sound.encode() if isinstance(sound, str) else sound


def feed(target, data):
    """Return whether the input was accepted."""
    try:
        return TARGETS[target][1](data) != 2
    except InputError:
        return False


def seeds(target):
    """The strings in a format's own tests reach its corners."""
    name = "comments" if ":code:" in target else target.rpartition(":")[2]
    name = {"text": "templates", "mdx": "markdown", "quarto": "markdown"}.get(name, name)
    tests = Path(__file__).parent.glob(f"test_*{name}*.py")
    nodes = (node for path in tests for node in ast.walk(ast.parse(path.read_bytes())))
    strings = {node.value for node in nodes if isinstance(getattr(node, "value", 0), str)}
    return [sound_input(target), *sorted(s.encode(errors="ignore") for s in strings if len(s) > 8)]


class Hang(BaseException):
    pass


class Trial:
    """Feeds one target, prints each distinct fault, and ends the process when the time is up."""

    def __init__(self, target, seconds):
        self.target, self.end = target, time.process_time() + seconds
        self.seconds, self.inputs, self.faults = seconds, 0, set()
        signal.signal(signal.SIGVTALRM, self.interrupt)

    def interrupt(self, *_):
        raise Hang

    def time(self, data, shown=None):
        if (began := time.process_time()) > self.end:
            counts = f"{self.seconds} s, {self.inputs} inputs, {len(self.faults)} faults"
            print(f"{self.target}: {counts}", flush=True)
            os._exit(0)
        self.inputs += 1
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_TO_HANG)
            feed(self.target, data)
        except (Exception, Hang) as error:
            frames = traceback.extract_tb(error.__traceback__)
            ours = [each for each in frames if "/lmapps/" in each.filename] or frames
            place = f"{type(error).__name__} at {Path(ours[-1].filename).name}:{ours[-1].lineno}"
            self.report(place, f"{error!s:.100} {shown or data!r:.900}")
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        return time.process_time() - began

    def report(self, fault, detail):
        if fault not in self.faults:
            self.faults.add(fault)
            print(f"  {self.target}: {fault}: {detail}", flush=True)


def mutated(data, rng):
    for _ in range(rng.choice((1, 1, 2, 4))):
        start, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        new = rng.choice((b"", rng.choice(ODDITIES), data[other : other + rng.randrange(20)]))
        data = data[:start] + new + data[start + rng.choice((0, 1, 3, 8)) :]
    return data


def mutate(target, seconds):
    """An input that takes a new branch of our code is kept, and mutated further."""
    monitoring, branches = sys.monitoring, []

    def note(code, *_):
        if "/lmapps/" in code.co_filename:
            branches.append(code)
        return monitoring.DISABLE  # so each branch is reported once

    events = monitoring.events.BRANCH_LEFT, monitoring.events.BRANCH_RIGHT
    monitoring.use_tool_id(monitoring.COVERAGE_ID, "fuzzing")
    for event in events:
        monitoring.register_callback(monitoring.COVERAGE_ID, event, note)
    monitoring.set_events(monitoring.COVERAGE_ID, sum(events))

    rng, trial, corpus = random.Random(), Trial(target, seconds), seeds(target)
    while True:
        branches.clear()
        first, second = rng.choices(corpus, k=2)
        if rng.random() < 0.3:
            first = first[: rng.randint(0, len(first))] + second[rng.randint(0, len(second)) :]
        trial.time(data := mutated(first[:LONGEST_MUTANT], rng))
        if branches:
            corpus.append(data)


def stretch(target, seconds):
    rng, trial, inputs = random.Random(), Trial(target, seconds), seeds(target)
    while True:
        data = rng.choice((inputs[0], rng.choice(inputs)))
        tokens = re.findall(rb"(?s)\w+|.", data)
        start = rng.randrange(len(tokens))
        end = start + rng.choice((1, 1, 2, 3, 5, 9))
        unit = b"".join(tokens[start:end]) + rng.choice((b"", b"", b" ", b"\n", rng.choice(tokens)))
        before = b"".join(tokens[:start])
        after = rng.choice((b"".join(tokens[end:]), b"", b"x", b"\n"))
        shown, times = (before[-60:], unit, after[:30]), STRETCHED_LENGTH // len(unit)
        if 0.05 < (long := trial.time(before + unit * times + after, shown)) < SECONDS_TO_HANG:
            short = trial.time(before + unit * (times // 4) + after, shown)
            if long > 10 * short:
                trial.report(f"slow on {unit}", f"{short:.2f} s, then {long:.2f} s {shown}")


def main(mode, seconds, pattern):
    for target in filter(re.compile(pattern).fullmatch, TARGETS):
        assert feed(target, sound_input(target))  # what this loads, later targets need not
        gc.freeze()  # or a collection would pass for slow parsing
        if not os.fork():  # a crash then ends only this target
            {"mutate": mutate, "stretch": stretch}[mode](target, int(seconds))
        if status := os.wait()[1]:
            print(f"{target}: died with status {status}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
