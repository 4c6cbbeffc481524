import json

import pytest

from lmapps import InputError
from tests.views import objection, shown


def cell(source, kind="markdown", **fields):
    return {"source": source, **fields, "cell_type": kind}


def notebook(*cells, **layout):
    return json.dumps({"metadata": {"source": "a b"}, "cells": cells, "nbformat": 4}, **layout)


@pytest.mark.parametrize("layout", [{}, {"indent": 1}, {"separators": (",", ":")}])
@pytest.mark.parametrize("split", [str, lambda text: text.splitlines(True)], ids=["one", "lines"])
def test_only_markdown_cells_are_read(layout, split):
    text = notebook(
        cell(split('# Title\n\nSay "yes"\nto $ a + bc $ and {{ d e }}.\n```\nnever closed')),
        cell(split("some code"), "code", outputs=[cell("some output")]),
        cell(split("raw text"), "raw"),
        cell(split("")),
        cell(split("More.")),
        cell(split("Last.")),
        **layout,
    )
    assert shown(text, "notebook") == 'Title | Say "yes" to 0 and 0. | More. | Last.'


def test_an_escaped_letter_shields_its_word():
    source = cell("The café—“here” 😀 now")
    assert shown(notebook(source), "notebook") == 'The caf0—"here" 00 now'
    assert shown(notebook(source, ensure_ascii=False), "notebook") == source["source"]


def test_version_three_is_read():
    text = json.dumps({"worksheets": [{"cells": [cell(["Title"], "heading"), cell(["Text."])]}]})
    assert shown("\ufeff" + text, "notebook") == "Title | Text."


def test_a_fix_changes_nothing_else(corrector):
    text = notebook(cell('We did not\nrecieve the "letter".\n'), cell("recieve", "code"), indent=1)
    assert corrector.correct(text, "notebook") == text.replace("recieve", "receive", 1)


@pytest.mark.parametrize(
    ("heading", "fragment"),
    [
        ("# Instalation", "Instalation"),
        (['# Instalation "café"\n', "Text."], "Instalation-%22café%22"),
        (["Instalation\n", "---\n"], "Instalation"),
    ],
)
def test_links_reach_across_cells(heading, fragment):
    text = notebook(cell(f"[a](#{fragment})"), cell(heading))
    assert objection(text, "notebook", "Instalation", "Installation")


def test_a_comment_exempts_one_line_of_a_cell():
    text = notebook(cell("One."), cell("Two. <!-- lmapps: ignore -->\nThree."))
    prose = shown(text, "notebook")
    assert [word in prose for word in ("One", "Two", "Three")] == [True, False, True]


def test_large_outputs_are_passed_over():
    image = cell("plot()", "code", outputs=[{"data": {"image/png": "iVBO" * 3_000_000}}])
    text = notebook(cell("Before."), image, cell("After."))
    assert shown(text, "notebook") == "Before. | After."


@pytest.mark.parametrize(
    "text", ["[]", '{"cells": [{"source": "a', '{"cells": [{} {}]}', "<<<<<<<"]
)
def test_broken_json_is_refused_with_its_place(text):
    with pytest.raises(InputError, match=r"not valid JSON: .* line 1 column"):
        shown(text, "notebook")
