"""Which words may be changed. In each example, `‸` follows the word in question."""

import pytest

from lmapps.apps.spelling.typed.protect import typed_passage
from lmapps.correct.view import FILLER

WORDS = ("about", "somewhere", "definitely", "think")


def is_editable(example):
    """`␀` stands for markup."""
    view = example.replace("‸", "").replace("␀", FILLER)
    passage = typed_passage(view, view, lambda start: any(w.startswith(start) for w in WORDS))
    return example.index("‸") in passage.ends[passage.is_editable]


@pytest.mark.parametrize(
    "example",
    [
        "They recieved‸ [sic] it.",
        "They recieved‸ (␀sic␀) it.",
        'It says "we recieved‸ your parcel" [sic].',
        'Children write "becuase‸" all the time.',
        "“Teh‸” is a common typo.",
        "It is 'separate', not 'seperate‸'.",
        'Use "should have" and never "should hav‸".',
        "Fix recieve‸ -> receive",
        "Write events instead of evets‸ there.",
        "If you␀'re‸ using it.",
        "It doesn‸␀'t work.",
        "We were talkin‸' about you.",
        "NOTHIN‸’ doing.",
        '"What are you talking abou‸—"',
        '"I thi‸--" He stopped.',
        "What abou‸—\n\nNothing.",
        "You were somewh‸... never mind.",
        "You were somewh‸…",
        "I th‸-th-think so.",
        "It is out :tada‸:",
        "It is out :white-chek‸-mark::tada:",
        "A hyphen‸-\nated word.",
        "The caf‸0␀␀␀ is open.",
        "Pass ␀␀--verbos‸␀␀ to it.",
        "See https://example.org/a—seperate‸ page.",
        "Run my-k8s-cluser‸ there.",
        "Read argv‸[1] first.",
        "What the fk‸** is it?",
    ],
)
def test_a_deliberate_spelling_is_kept(example):
    assert not is_editable(example)


@pytest.mark.parametrize(
    "example",
    [
        "They recieved‸ the parcell [sic].",
        'She said "we did not recieve‸ the parcel" and spelled her name.',
        'It runs in a "seperate‸" step. That word is apt.',
        "It was definately‸—and I mean it—the best.",
        "It was abou‸—and I mean it—the best.",
        "It was abou‸—\nand I mean it.",
        "It was definately‸... the best.",
        "Please re-recieve‸ it.",
        "It is neccessary‸[^1] here.",
        "It is neccessary‸[12] here.",
        "It is **neccessary‸** here.",
        "It is neccessary‸.0␀␀ So there.",
        "Give the paramter‸(s) first.",
        "Call do_it()—definately‸ first.",
        "Call it---definately‸ first.",
        "Use a list instead of dictonaries‸ there.",
        "It is macOS-specfic‸.",
        "Use ␀read␀/wirte‸ access.",
    ],
)
def test_a_word_is_not_kept_for_what_it_touches(example):
    assert is_editable(example)


@pytest.mark.parametrize("view", ["", " ", FILLER * 3, "_", f"{FILLER}a_b{FILLER}", "-\n"])
def test_a_view_keeps_its_length(view):
    assert len(typed_passage(view).view) == len(view)
