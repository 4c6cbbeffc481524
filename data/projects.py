"""Whole documentation projects that the language model has not seen, with a few typos put in."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from data import errors, packages
from lmapps.apps.spelling.prose.pieces import Piece, Prose, pieces
from lmapps.apps.spelling.typed.protect import typed_passage
from lmapps.correct.passage import Case, Passage
from lmapps.correct.view import Span, overwrite

SPHINX_PACKAGES = (
    *("borgbackup-doc", "ceres-solver-doc", "cython-doc", "libjs-mathjax-doc", "mypy-doc"),
    *("neutron-doc", "nova-doc", "numba-doc", "varnish-doc", "python-aiohttp-doc"),
    *("python-cherrypy3-doc", "python-cryptography-doc", "python-nipy-doc", "python-patsy-doc"),
    *("python-qutip-doc", "python-sfepy-doc", "python-xarray-doc"),
)
MARKDOWN_PACKAGES = ("docker-doc",)
PACKAGES = SPHINX_PACKAGES + MARKDOWN_PACKAGES
OWN_TYPOS = Path(__file__).with_name("manual_typos.tsv")
UNSURE = "?"  # in that file: something is wrong there, or may be, but not plainly the spelling
HABIT = 0.08  # the share of misspelt words that their writer misspells again

Edit = tuple[int, int, str]


class Mistyped(NamedTuple):
    passage: Passage
    meant: dict[Span, str]
    """What each stretch that was mistyped here should be."""


def read_project(package: str) -> list[Prose]:
    is_sphinx = package in SPHINX_PACKAGES
    pattern, markup = ("_sources/**/*.txt", "rst") if is_sphinx else ("*.md*", "markdown")
    paths = (path for path in packages.debian(package).rglob(pattern) if not path.is_symlink())
    found = (piece for path in sorted(paths) for piece in pieces([packages.read(path)], markup))
    prose = (Prose(piece, typed_passage(piece.view, piece.text)) for piece in found)
    return [each for each in prose if each.passage.is_editable.any()]


def short_paragraphs(project: list[Prose]) -> list[Prose]:
    views = (view for each in project for view in re.split("\u2029|\n\n", each.piece.view))
    short = (view for view in dict.fromkeys(views) if 6 <= len(view.split()) <= 25)
    prose = (Prose(Piece(view, view, 0, 1, 1), typed_passage(view)) for view in short)
    return [each for each in prose if each.passage.is_editable.any()]


def own_typos(package: str) -> dict[tuple[str, str, str], str]:
    """Return the meant word for each typo of a manual, which is given with its two neighbours."""
    lines = OWN_TYPOS.read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {
        (left, typed, right): meant for name, left, typed, right, meant in rows if name == package
    }


def with_typos(project: list[Prose], rate: float, rng: random.Random) -> Iterator[Mistyped]:
    """Mistype about `rate` of the words. Some files get more than their share."""
    places = [
        (number, at)
        for number, (_, passage) in enumerate(project)
        for at in np.flatnonzero(passage.is_editable & (passage.cases <= Case.CAPITAL)).tolist()
    ]
    words = [project[n].passage.types.words[project[n].passage.type_ids[at]] for n, at in places]
    uses = defaultdict(list)
    for place, word in enumerate(words):
        uses[word].append(place)
    carelessness = [min(rng.expovariate(1), 3) / 3 for _ in project]

    typed: dict[int, str] = {}
    kinds = errors.IN_PUBLISHED_TEXT
    for kind in rng.choices(list(kinds), list(kinds.values()), k=round(rate * len(words))):
        for _ in range(20_000):  # until this kind of mistake applies
            place = rng.randrange(len(words) - 1)
            word = words[place]
            if rng.random() >= carelessness[places[place][0]]:
                continue
            if (wrong := kind(word, rng)) != word and not errors.is_grammar(wrong, word):
                typed[place] = wrong
                typed |= dict.fromkeys(_repeats(kind, uses[word], rng), wrong)
                break

    edits: dict[int, list[tuple[int, str]]] = defaultdict(list)
    for place in sorted(typed):
        if place - 1 not in typed:
            edits[places[place][0]].append((places[place][1], typed[place]))
    return (_mistyped(prose, edits[number]) for number, prose in enumerate(project))


def _repeats(kind: errors.Mistake, uses: list[int], rng: random.Random) -> list[int]:
    most = {errors.misspelling: 12, errors.by_ear: 4, errors.slip: 2}.get(kind)
    if not most or rng.random() > HABIT:
        return []
    return rng.sample(uses, min(round(most ** rng.random()), len(uses)))


def _mistyped(prose: Prose, typos: list[tuple[int, str]]) -> Mistyped:
    (piece, passage), edits, meant, shift = prose, list[Edit](), {}, 0
    for at, typed in typos:
        start, end = int(passage.starts[at]), int(passage.ends[at])
        if typed.endswith(errors.NO_SPACE):
            if at + 1 == len(passage) or not passage.may_join[at] or passage.cases[at + 1]:
                continue
            end = int(passage.ends[at + 1])
            typed = piece.view[start:end].replace(" ", "")
        if passage.cases[at] == Case.CAPITAL:
            typed = typed.capitalize()
        edits.append((start, end, typed))
        meant[start + shift, start + shift + len(typed)] = (
            piece.view[start:end].lower().replace("’", "'")
        )
        shift += len(typed) - (end - start)
    if not edits:
        return Mistyped(passage, {})
    return Mistyped(
        typed_passage(overwrite(piece.view, edits), overwrite(piece.text, edits)), meant
    )
