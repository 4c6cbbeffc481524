"""Parsers to fuzz without a command around them, each with a sound input."""

# ruff: noqa: E501 (a sample reads best on one line)
import gzip
import io
import json
import logging
import tempfile
from compression import zstd
from concurrent.futures import Future
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pyarrow
import pyarrow.parquet

from lmapps.apps.classify.readers.columns import Columns
from lmapps.apps.classify.readers.datasets import examples
from lmapps.apps.ctc.labels import label_list, written
from lmapps.apps.ctc.logits import read_blocks
from lmapps.apps.filter.formats.batch import Fields
from lmapps.apps.filter.formats.files import Source
from lmapps.apps.filter.receipts import Receipt
from lmapps.apps.filter.summary import Summary
from lmapps.apps.rerank.lists import NBest
from lmapps.apps.rerank.readers import read_lists
from lmapps.apps.spelling.ci.baseline import Baseline
from lmapps.apps.spelling.ci.changes import changed_lines
from lmapps.apps.spelling.files.finding import LINE_END
from lmapps.apps.spelling.files.ignoring import WorkTree
from lmapps.apps.spelling.files.settings import SettingsFinder
from lmapps.apps.spelling.prose.markup import prose_view
from lmapps.apps.spelling.server import buffers, handlers, session, transport
from lmapps.apps.spelling.typed.house.table import Table, checked_corrections
from lmapps.lm.arpa.reader import read_arpa
from lmapps.lm.count.google_books import has_years, summed_over_years
from lmapps.metrics.references import with_references
from lmapps.text.files import TextFile
from lmapps.text.layout import layout_format, read_lines
from lmapps.text.sources import documents

_scratch = tempfile.TemporaryDirectory()
SCRATCH = Path(_scratch.name)
NEXT = b"\n====\n"  # parts the files of one input


def saved(name, data):
    (path := SCRATCH / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def in_file(name, parse):
    return lambda data: parse(saved(name, data))


def markup(name, data):
    text = data.decode(errors="ignore")
    assert len(prose_view(text, name)) == len(text)


def layout(data):
    layout_format(text := data.decode(errors="ignore"))
    read_lines(text)


def baseline(path):
    listed = Baseline(str(path))
    listed.forget_deleted([str(SCRATCH / "elsewhere")])
    assert listed.save() == Baseline(str(path)).save()


def changes(data):
    old, _, new = (each.decode(errors="ignore") for each in data.partition(NEXT))
    changed, earlier = changed_lines(old, new), iter(LINE_END.split(old))
    kept = (line for at, line in enumerate(LINE_END.split(new), 1) if at not in changed)
    assert all(line in earlier for line in kept)


def ignored(path):
    WorkTree(path.parent).matched(["docs", "docs/a.md", "a" * 60])


def settings(path):
    found = SettingsFinder(path.parent).of(path)
    found.excludes(path.with_name("a" * 60))
    if table := checked_corrections(found.at(path.parent / "docs/a.md")["corrections"]):
        list(Table(table).found_in(path.read_text("utf-8", "ignore")[:500]))


def framing(data):
    assert sum(len(each) for each in transport.bodies(io.BytesIO(data)) if isinstance(each, bytes)) <= len(data)  # fmt: skip


@cache
def server():
    """Return a server with no threads, the work that it has put off, and what it has written."""
    waiting, output = [], io.BytesIO()

    def worker(work):
        return SimpleNamespace(ask=lambda uri, delay=0: waiting.append(partial(work, uri)))

    def submit(work, *arguments, **options):
        (done := Future()).set_result(work(*arguments, **options))
        return done

    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    with patch.object(session, "Worker", worker):
        instance = handlers.Server()
    instance._thread_pool = SimpleNamespace(submit=submit)
    instance.protocol.set_writer(output)
    return instance, waiting, output


def messages(data):
    instance, waiting, output = server()
    instance._told.clear()
    output.seek(0)
    output.truncate()

    def confined(uri):  # a mutated address must not lead out of the scratch folder
        return str(SCRATCH / "project" / Path(uri).name) if uri.startswith("file:") else None

    saved("project/lmapps.toml", b"no-project = true")
    with patch.object(buffers, "to_fs_path", confined):
        for body in [INITIALIZE, *data.splitlines()]:
            try:
                transport.deliver(instance.protocol, body)
            except transport.MalformedError as error:
                instance.report_server_error(error, None)
            while waiting:
                waiting.pop(0)()
    for uri in list(instance._session._buffers):
        instance._session.close(uri)
    assert b"internal error: " not in output.getvalue()


def logits(path):
    assert all(block.ndim == 2 for block in read_blocks(path, 4))


def records(path):
    for parse in Source(str(path), path.name, path.name, None).batches(Fields("text", "score")):
        size = len((batch := parse()).texts)
        batch.as_lines(np.ones(size), np.ones(size, bool))


def receipt(path):
    total = Summary()
    total.add(Receipt(path, "cause", []).summary() or Summary())
    total.percentile(50)


def labelled(path):
    list(examples(TextFile(path), Columns(None, None, needs_label=True)))


def books(path):
    if has_years(file := TextFile(path)):
        [summed_over_years(file, 1, block) for block in file.line_blocks()]


def lists(path):
    assert all(isinstance(text, str) for each in read_lists(path) for text in each.texts)


def folder_of_lists(folder, names, data):
    for name, part in zip(names, data.split(NEXT) + [b""] * len(names), strict=False):
        saved(f"{folder}/{name}", part)
    lists(SCRATCH / folder)


def references(path):
    list(with_references([NBest("u1", ["a"]), NBest("u2", ["b"])], TextFile(path)))


def corpus(path):
    [list(each.pieces) for each in documents(path)]


def labels(path):
    written(found := label_list(path), len(found), None)


def bytes_from(write, value):
    write(file := io.BytesIO(), value)
    return file.getvalue()


def message(method, **params):
    asks = {"id": 1} if method.endswith(("initialize", "Action", "Command")) else {}
    return json.dumps({"jsonrpc": "2.0", **asks, "method": method, "params": params}).encode()


def sound_receipt():
    Receipt(path := SCRATCH / "receipt", "cause", []).issue(Summary(3, 2, problems=["f:1: bad"]))
    return path.read_bytes()


DOCUMENT = {"uri": "file:///a.md", "version": 1}
RANGE = {"start": {"line": 0, "character": 3}, "end": {"line": 1, "character": 2}}
INITIALIZE = message("initialize", capabilities={})
MESSAGES = b"\n".join([
    message("workspace/didChangeConfiguration", settings={"lmapps": {"severity": "hint", "markup": "rst"}}),
    message("textDocument/didOpen", textDocument=DOCUMENT | {"languageId": "markdown", "text": "We 😀 recieve\r\nit."}),
    message("textDocument/didChange", textDocument=DOCUMENT, contentChanges=[{"range": RANGE, "text": "teh "}]),
    message("textDocument/codeAction", textDocument=DOCUMENT, range=RANGE, context={"diagnostics": []}),
    message("workspace/executeCommand", command="lmapps.addWord", arguments=[DOCUMENT["uri"], "wrod"]),
])  # fmt: skip
ARPA = (
    "\\data\\\nngram 1=4\nngram 2=2\nngram 3=1\n\n\\1-grams:\n-99\t<s>\t-0.3\n-0.6\t</s>\n"
    "-0.4\ta\t-1e-1\n-inf b 0\n\n\\2-grams:\n-0.2\t<s> a\t-0.1\n-0.5\ta b\n\n"
    "\\3-grams:\n-0.1\t<s> a b\n\n\\end\\\n"
)
NPY = bytes_from(np.save, np.ones((3, 4), np.float16))
JSON_LINES = b'{"text": "A \\"b\\\\", "score": [1, {"a": "}"}]}\r\n\n{"text": "c", "n": NaN}'
ROWS = pyarrow.table({"text": ["a b", None, "c"], "n": [[1], [], [2]], "t": pyarrow.array([1, 2, 3], "timestamp[s]")})  # fmt: skip
MARKED_UP = {
    "text": "---\na: b\n---\n{% if a %}We {{ b }}{% endif %} {# c #} {{< note >}}x{{< /note >}}\n{% highlight c %}\nx\n{% endhighlight %} <%= a %> <?php b ?> `{{ c }}`",
    "markdown": "# A *b*\n\n> - a [b](x) `c` &amp; <b>d</b> $x$[^1]\n\n!!! note\n    a\n\n|a|\n|-|\n\n```\nx\n```\n",
    "mdx": "import A from 'a'\n\n<A b={1} c=\"d\">We {/* c */}.</A>\n",
    "quarto": "::: {.note}\nWe [@a] `r x`.\n:::\n\n```{r}\nx\n```\n",
    "notebook": '{"cells":[{"cell_type":"markdown","source":["A \\"b\\" \\u00e9\\n", "c"]}, {"cell_type":"code","source":"x","outputs":[{}]}]}',
    "html": "<p title='x'>A <b>b</b>c &amp; <!-- c --><script>x</script><![CDATA[a]]><pre>x</pre>",
    "rst": "A b\n===\n\n.. note:: a *b* ``c`` `d <x>`_ :e:`f`::\n\n   x\n\n+--+\n|a |\n+--+\n\n:a: b\n",
    "latex": "\\section{A} $x$ \\emph{b} % c\n\\begin{itemize}\\item[a] \\'e\\end{itemize}\\verb|x| \\[y\\]\\newcommand{\\a}[1]{b}",
    "asciidoc": "= A\n:a: b\n\n* See <<a,this>> `c`footnote:[A *b*.]\n\n[source]\n----\nc\n----\n|===\n|a m|b\n|===\n",
    "commit": "fix(a): do it\n\nA `b`.\n\nFixes: #1\n# c\n",
    "code:python": 'def f():\n    """A b.\n\n    Args:\n        x (int): c\n    """\n    x = f"{a}"  # we `c`\n',
    **dict.fromkeys(
        (f"code:{each}" for each in ("c", "cpp", "csharp", "go", "java", "javascript", "kotlin", "rust", "typescript")),
        "/** A {@link b}.\n * @param c d\n */\nint f(a) { // b `c`\n  x = \"a\" + 'b' / `c`; /* d */ }\n/// <b>e</b>\n",
    ),
    "code:ruby": "# A b\n=begin\nc\n=end\nx = \"#{a}\" + <<~E\n  b\nE\n",
    "code:bash": "#!/bin/sh\n# A b\nx=\"$(a)\" # c\ncat <<E\nd\nE\n",
    "code:haskell": "-- | A b\n{- c -}\nf = \"d\"\n",
    "code:lua": "-- A b\n--[[ c ]]\nx = [[d]]\n",
    "code:julia": '"""\nA b\n"""\nf() = 1 #= c =# # d\n',
    "code:php": "<?php /** A b */ $x = \"c\"; # d\n?>",
}  # fmt: skip
# For each: a sound input, and a function that may raise nothing but InputError.
PARSERS = {
    **{f"markup:{name}": (text, partial(markup, name)) for name, text in MARKED_UP.items()},
    "layout": ('<alto><Page><TextLine><String CONTENT="a" WC="0.5" SUBS_TYPE="HypPart1" SUBS_CONTENT="ab"/><HYP/></TextLine><p class="ocr_line"><b class="ocrx_word" title="x_wconf 9">c&amp;</b></p></Page></alto>', layout),
    "baseline": ('{"lmapps_baseline": 1, "findings": [{"path": "a/b.md", "original": "teh", "before": "a b", "after": ""}]}', in_file("baseline.json", baseline)),
    "changes": (b"a\nb\r\n\nc\na\n" + NEXT + b"b\na\n\nd\rc\n", changes),
    "gitignore": ("# c\n/docs/**/*.md\n!a[b-c]?\n\\#a\\ \n", in_file("ignoring/.gitignore", ignored)),
    "settings": ('exclude = ["*.txt"]\nthreshold = 0.5\n[corrections]\n"a b" = "C"\nC = "d"\n[[overrides]]\npaths = ["docs/"]\nwords = "w"\ncorrections = {e = "f"}\n', in_file("own/lmapps.toml", settings)),
    "pyproject": ('[tool.lmapps]\nlocale = "en-GB"\n[tool.lmapps.spellfix]\nexclude = "a"\n', in_file("shared/pyproject.toml", settings)),
    "framing": (b"Content-Length: 2\r\nContent-Type: a\r\n\r\n{}content-length:1\n\n1", framing),
    "messages": (MESSAGES, messages),
    "npy": (NPY, in_file("u.npy", logits)),
    "npy-by-column": (bytes_from(np.save, np.ones((4, 3), ">f4").T), in_file("u.npy", logits)),
    "npy-gzip": (gzip.compress(NPY, mtime=0), in_file("u.npy.gz", logits)),
    "labels": ("<blk> 0\n▁ 1\n▁a 2\n##b 3\n", in_file("labels", labels)),
    "parquet": (bytes_from(lambda file, rows: pyarrow.parquet.write_table(rows, file), ROWS), in_file("f.parquet", records)),
    "zstd": (zstd.compress(JSON_LINES * 2) * 2, in_file("f.jsonl.zst", records)),
    "splicing": (JSON_LINES, in_file("f.jsonl", records)),
    "receipt": (sound_receipt(), in_file("receipt", receipt)),
    "json-corpus": ('[{"text": "a\\ud83d"},\n {"text": "b"}]\n{"text":\n"c"}', in_file("f.json", corpus)),
    "arpa-reader": (ARPA, in_file("f.arpa", read_arpa)),
    "fasttext": ("__label__a __label__b c d\ne __label__a\n", in_file("f.txt", labelled)),
    "tsv": ('label\ttext\nx\t"a ""b""\nc"\ny\t"d\n', in_file("f.tsv", labelled)),
    "google-books": ("_START_ a_NOUN\t1990\t3\t2\n_START_ b\t1990,3,2\t1991,1,1\n", in_file("f", books)),
    "azure-batch": ('{"combinedRecognizedPhrases": [], "recognizedPhrases": [{"recognitionStatus": "Success", "nBest": [{"confidence": 0.9, "lexical": "a", "display": "A."}]}, {"text": "b"}]}', in_file("f.json", lists)),
    "google-batch": ('{"name": "1", "response": {"results": {"gs://a": {"error": {}, "inlineResult": {"transcript": {"results": [{"alternatives": [{"transcript": "a"}]}]}}}}}}', in_file("f.json", lists)),
    "kaldi": (NEXT.join([b"u-1 1 2\nu-2 b", b"u-1 1.5\nu-2 2", b"u-1 3\nu-2 1e1", b"a 1\nb 2"]), partial(folder_of_lists, "kaldi", ["text", "ac_cost", "lm_cost", "words.txt"])),
    "espnet": (NEXT.join([b"u a\nv b", b"u tensor(-1.5)\nv -2", b"v c", b"v -3"]), partial(folder_of_lists, "espnet", [f"{n}best_recog/{name}" for n in "12" for name in ("text", "score")])),
    "trn": (";; c\n<s> a (b) </s> (u1)\n{c} ( u2 )\n", in_file("references", references)),
}  # fmt: skip
