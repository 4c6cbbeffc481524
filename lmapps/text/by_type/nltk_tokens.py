"""NLTK's tokenizers, asked only once about each distinct run between spaces.

Marks give a run whatever the rules can see beyond it: the edge of its line, or a space that a
token may span. The tests hold the tokens to those that NLTK gives for whole lines.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache

lazy import nltk.tokenize

from lmapps.support.errors import InputError
from lmapps.text.by_type.rewriting import ByType

Tokenize = Callable[[str], list[str]]

_RUN_END = "\ue001"
_PIECE = re.compile(f".{{1,50000}}[^{_RUN_END}]*", re.S)  # NLTK gives up on a call after 5 seconds
_MARKS = _OPENS, _CLOSES, _SPACE, _TAB, _RETURN = "\1\2\3\4\5"
_UNMARKED = str.maketrans(_SPACE + _TAB + _RETURN, " \t\r", _OPENS + _CLOSES)
# In a line that ends so, all that Treebank does with the edge is to part the full stop.
_PLAIN_CLOSE = re.compile(rf"(?<=[\w?!])(\.?){_CLOSES}")
# A tweet's phone numbers and ellipses may span spaces, but none that is beside a letter.
_SPANNED_SPACE = re.compile(r" (?=[\W\d_])(?<=[\W\d_] )")
# At a line's edge, or with what may be read as _RUN_END, as the entity &#57345; is.
_NEEDS_OWN_CALL = re.compile(f"[{_OPENS}{_CLOSES}{_RUN_END}]|&#")


def treebank(lines: list[str]) -> str:
    return _by_runs(lines, "\n".join(map(_with_edges, lines)), _treebank_runs, "TreebankWord")


def tweet(lines: list[str]) -> str:
    return _by_runs(lines, _SPANNED_SPACE.sub(_SPACE, "\n".join(lines)), _tweet_runs, "Tweet")


def wordpunct(lines: list[str]) -> str:
    return _wordpunct_runs("\n".join([*lines, ""]))


@cache
def _tokenize(kind: str) -> Tokenize:
    tokenize: Tokenize = getattr(nltk.tokenize, f"{kind}Tokenizer")().tokenize
    return tokenize


def _with_edges(line: str) -> str:
    """Quotation marks and stops are read differently at a line's edges."""
    body = line.rstrip()
    opening = _OPENS if body.startswith(('"', "'", ".")) else ""
    return opening + body + line[len(body) :].replace(" ", _SPACE) + _CLOSES


def _by_runs(lines: list[str], marked: str, by_type: ByType, kind: str) -> str:
    text = "".join(lines)
    if lines and not any(mark in text for mark in _MARKS):
        with suppress(UnicodeEncodeError, InputError):  # half a surrogate pair; too long a run
            text.encode()
            return by_type(marked.replace("\t", _TAB).replace("\r", _RETURN) + "\n")
    return "".join(" ".join(_tokenize(kind)(line)) + "\n" for line in lines)


@ByType
def _treebank_runs(runs: list[str]) -> list[str]:
    return _split(_tokenize("TreebankWord"), [_PLAIN_CLOSE.sub(r" \1", run) for run in runs])


@ByType
def _tweet_runs(runs: list[str]) -> list[str]:
    return _split(_tokenize("Tweet"), runs)


@ByType
def _wordpunct_runs(runs: list[str]) -> list[str]:
    return _together(_tokenize("WordPunct"), [run.replace(_RUN_END, " ") for run in runs])


def _split(tokenize: Tokenize, runs: list[str]) -> list[str]:
    alone = {run: _alone(tokenize, run) for run in filter(_NEEDS_OWN_CALL.search, runs)}
    others = [run.translate(_UNMARKED) for run in runs if run not in alone]
    results = iter(_together(tokenize, others))
    return [alone[run] if run in alone else next(results) for run in runs]


def _alone(tokenize: Tokenize, run: str) -> str:
    """Tokenize a run with a word on each side that is not its line's edge."""
    before, after = not run.startswith(_OPENS), not run.endswith(_CLOSES)
    tokens = tokenize("x " * before + run.translate(_UNMARKED) + " x" * after)
    return " ".join(tokens[before : len(tokens) - after])


def _together(tokenize: Tokenize, runs: list[str]) -> list[str]:
    """Tokenize runs from within lines, many to a call."""
    pieces = _PIECE.findall("".join(f"{_RUN_END} {run} " for run in runs))
    tokens = " ".join(" ".join(tokenize(piece + _RUN_END)[:-1]) for piece in pieces)
    return [each.strip(" ") for each in tokens.split(_RUN_END)[1:]]
