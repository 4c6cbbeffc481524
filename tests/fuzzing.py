"""Feed our parsers mutated files. Any outcome but a result or a one-line error is a fault.

`test_fuzzing.py` runs seeded mutations. For coverage-guided ones, `pip install atheris`, then:

    python -m tests.fuzzing TARGET -max_total_time=60
"""

# ruff: noqa: E501 (a sample reads best on one line)
import contextlib
import io
import json
import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

SAMPLES = Path(__file__).parents[1] / "data/samples"
ARPA = (
    "\\data\\\nngram 1=4\nngram 2=2\nngram 3=1\n\n\\1-grams:\n-99\t<s>\t-0.3\n-0.6\t</s>\n"
    "-0.4\ta\t-1e-1\n-inf b 0\n\n\\2-grams:\n-0.2\t<s> a\t-0.1\n-0.5\ta b\n\n"
    "\\3-grams:\n-0.1\t<s> a b\n\n\\end\\\n"
)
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
TARGETS = {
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
    "config": ("f.toml", CONFIG, None),
}  # fmt: skip


@cache
def folder():
    """Return a folder with the other files that the commands need."""
    from lmapps import LanguageModelClassifier, NgramModel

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
    from lmapps.cli.main import run

    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", "surrogateescape"), io.StringIO()
    with (
        contextlib.chdir(folder()),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        status = run(arguments)
    assert status in (0, 1) or (status == 2 and "out of memory" not in err.getvalue())
    return status


def feed(target, data):
    from lmapps import InputError
    from lmapps.evaluation.config import Config

    name, _, command = TARGETS[target]
    (folder() / name).write_bytes(data)
    if command:
        return outcome(command.format(name).split())
    try:
        Config.read(folder() / name)
    except InputError:
        return 2
    return 0


def main(target, *options):
    import atheris

    # numba cannot compile instrumented functions, so only the plain-Python parsers are watched.
    watched = ["lmapps.evaluation", "lmapps.apps.rerank", "lmapps.apps.spelling.prose.markup"]
    watched += [
        "lmapps.apps.classify.readers",
        "lmapps.apps.filter.formats.jsonl",
        "lmapps.text.files",
        "lmapps.text.layout",
    ]
    watched += [
        "lmapps.lm.arpa.reader",
        "lmapps.lm.count.count_files",
        "lmapps.apps.spelling.typed.protect",
    ]
    feed(target, TARGETS[target][1].encode())
    for name, module in list(sys.modules.items()):
        if name.startswith(tuple(watched)):
            members = [
                each for each in vars(module).values() if getattr(each, "__module__", "") == name
            ]
            members += [
                m for each in members if isinstance(each, type) for m in vars(each).values()
            ]
            for each in members:
                if isinstance(each, type(main)) and each.__module__ == name:
                    atheris.instrument_func(each)
    (seeds := folder() / "seeds").mkdir()
    (seeds / "sound").write_bytes(TARGETS[target][1].encode())
    atheris.Setup([target, str(seeds), "-timeout=20", *options], lambda data: feed(target, data))
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
