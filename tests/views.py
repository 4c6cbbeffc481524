"""Look at what the readers of markup make of a document."""

import re

from lmapps.apps.spelling.prose.pieces import pieces
from lmapps.correct.view import FILLER


def shown(text, markup):
    """Return the prose, with `0` for each piece of code and `|` wherever context ends."""
    parts = list(pieces([text], markup))
    view = "".join(piece.view for piece in parts)
    assert "".join(piece.text for piece in parts) == text
    assert len(view) == len(text)
    passages = (" ".join(each.split()) for each in view.replace(FILLER, "").split("\u2029"))
    return " | ".join(filter(None, passages))


def objection(text, markup, wrong, right):
    """Return the objection to fixing the first `wrong` that is prose."""
    for piece in pieces([text], markup):
        if found := re.search(rf"\b{wrong}\b", piece.view):
            return piece.objection(*found.span(), right)
    raise AssertionError(f"{wrong} is not read")
