"""Applying an editor's changes, and the quick check that follows each."""

import random

import pytest
from lsprotocol import types

from lmapps.apps.spelling.server.buffers import Buffer
from lmapps.apps.spelling.server.checking import check_edit, check_whole, span_of
from lmapps.apps.spelling.server.workspace import Workspace


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_random_changes_keep_the_text_in_step(encoding):
    rng, parts = random.Random(0), ["a", "é", "😀", "\n", "\r\n", "\r ", "\f", "\u2028"]
    buffer, text = Buffer("", "", 0, "", encoding), []
    for version in range(500):
        start, end = sorted(rng.randint(0, len(text)) for _ in range(2))
        end, new = min(end, start + 2), rng.choices(parts, k=rng.randint(0, 3))
        offsets = len("".join(text[:start])), len("".join(text[:end]))
        [place] = buffer.ranges([offsets])
        assert buffer.span(place) == offsets
        text[start:end] = new
        change = types.TextDocumentContentChangePartial(place, "".join(new))
        buffer = buffer.changed([change], version)
        assert buffer.text == "".join(text)


def test_thousands_of_changes_in_one_message():
    def change(line, start, end, text):
        place = types.Range(types.Position(line, start), types.Position(line, end))
        return types.TextDocumentContentChangePartial(place, text)

    buffer = Buffer("", "", 0, "teh cat\n" * 100_000, "utf-16")
    fixes = [change(line, 0, 3, "the") for line in range(0, 100_000, 20)]
    assert buffer.changed(fixes, 1).text == ("the cat\n" + "teh cat\n" * 19) * 5000
    joining = [change(1, 0, 1, ""), change(1, 0, 1, "C"), change(9, 0, 0, "!")]
    assert Buffer("", "", 0, "a\rb\nc", "utf-16").changed(joining, 1).text == "a\r\nC!"


def test_a_run_of_quick_checks_ends_where_a_whole_one_does():
    rng, workspace = random.Random(0), Workspace()
    clean = ["It was a fine day by the sea.\n\n", "We walked home in the rain.\n\n"]
    odd = ["We recieve a letter.\n\n", "# It is definately here\n\n", "```\n\n"]
    parts = rng.choices([*clean * 20, *odd[:2]], k=500)

    def buffer():
        return Buffer("untitled:a", "markdown", 0, "".join(parts), "utf-16")

    setup = workspace.setup(buffer())
    quick = check_whole(buffer(), setup, workspace.library(setup))
    for _ in range(25):
        at = rng.randrange(len(parts))
        parts[at : at + rng.randint(0, 2)] = rng.choices([*clean, *odd], k=rng.randint(0, 2))
        quick = check_edit(buffer(), quick)
        whole = check_whole(buffer(), setup, workspace.library(setup))
        assert list(map(span_of, quick.findings)) == list(map(span_of, whole.findings))
