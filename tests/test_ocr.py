import json
from pathlib import Path

import pytest

from lmapps import SpellCorrector
from tests.test_spelling import CASES


@pytest.fixture(scope="module")
def ocr():
    return SpellCorrector(channel="ocr")


@pytest.mark.parametrize(
    ("source", "target"),
    [
        *((case["source"], case["target"]) for case in CASES if case["kind"] == "fix-ocr"),
        ("Tbe governrnent has rnade a decision.", "The government has made a decision."),
        ("It was the rst time that we met.", "It was the first time that we met."),
        ("He lived w!th his famil^ in the coun try.", "He lived with his family in the country."),
        ("It was an inter-\nnatlonal agreement.", "It was an inter-\nnational agreement."),
        ("It was an interna\r\ntional agreement.", "It was an interna-\r\ntional agreement."),
        ("They went to the j\nstation on Monday.", "They went to the\nstation on Monday."),
        ("A well-\nknown agree-\nment of 1871, on the 3rd of May.",) * 2,
    ],
)
def test_ocr_errors(ocr, source, target):
    assert ocr.correct(source) == target


def test_a_join_never_swallows_markup(ocr):
    text = "The *gover* nment announced a new tax on Monday."
    assert ocr.correct(text, "markdown").count("*") == 2


def hocr(*lines, header=""):
    rows = (
        "".join(f"<span class='ocrx_word' title='bbox 1'>{word}</span>\n" for word in line)
        for line in lines
    )
    body = "".join(f"<span class='ocr_line'>{row}</span>" for row in rows)
    return f"{header}<html><title>é tbe</title><div class='ocr_page'>{body}</div></html>"


def alto(*lines):
    rows = (
        "".join(
            "<HYP/>" if word == "-" else f'<String ID="tbe" CONTENT="{word}"/>' for word in line
        )
        for line in lines
    )
    return (
        "<alto><Page>" + "".join(f"<TextLine>{row}</TextLine>\n" for row in rows) + "</Page></alto>"
    )


def test_hocr_and_alto_keep_their_markup(cli):
    read = ["&quot;Tbe", "gover", "nment", "made", "an", "inter-"], ["natlonal", "agreement.&quot;"]
    right = (
        ["&quot;The", "government", "", "made", "an", "inter-"],
        ["national", "agreement.&quot;"],
    )
    Path("a.hocr").write_text(hocr(*read), encoding="utf-8")
    assert cli("spellfix", "a.hocr", "--channel", "ocr").out == hocr(*right)
    Path("a.xml").write_text(alto(["It", "was", "an", "lnter", "-"], read[1]))
    assert cli("spellfix", "a.xml", "--channel", "ocr", "--write").status == 0
    assert Path("a.xml").read_text() == alto(["It", "was", "an", "inter", "-"], right[1])


def with_choices(printed, *columns):
    for column in columns:
        printed += "<span class='ocrx_cinfo' id='lstm_choices_1'>"
        for rank, letter in enumerate(column):
            title = f"x_confs {90 - 8 * rank}"
            printed += f"<span class='ocrx_cinfo' id='choice_1' title='{title}'>{letter}</span>"
        printed += "</span>"
    return printed


def test_the_lattice_keeps_case_and_punctuation_and_crosses_lines(cli):
    first = [with_choices("“Tbe", "“", "T", "bh", "e"), "United"]
    second = [
        with_choices("Slates,”", " .", "S", "lt", "a", "t", "e", "s", ",", "”"),
        with_choices("Okoro", "O", "k", "e", "r", "o"),
        "said.",
    ]
    Path("truth").write_text("“The United\nStates,” Okoro said.", encoding="utf-8")
    result = cli("rerank", "-", "--references", "truth", stdin=hocr(first, [], second))
    assert result.out == "“The United\n\nStates,” Okoro said.\n"
    assert "before 40.00%, after 0.00%" in result.err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (hocr(["plain"]), "lstm_choice_mode=2, or use lmapps spellfix --channel ocr"),
        (alto(["plain"]), "spellfix --channel ocr"),
        (hocr(["a"])[:-9], "page:2: not well-formed"),
        (
            hocr(["&x;"], header='<!DOCTYPE html [<!ENTITY x SYSTEM "secret.txt">]>'),
            "page:1: entity declarations",
        ),
        (hocr([with_choices("a", "a").replace("90", "many")]), "page:1: x_confs"),
    ],
)
def test_pages_that_cannot_be_reranked_say_why(cli, text, message):
    Path("page").write_text(text, encoding="utf-8")
    result = cli("rerank", "page")
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_an_outside_dtd_is_not_read(cli):
    Path("outside.dtd").write_text('<!ENTITY x "leaked">')
    page = hocr([with_choices("a&x;", "a")], header='<!DOCTYPE html SYSTEM "outside.dtd">')
    assert cli("rerank", "-", stdin=page).out == "a\n"


@pytest.mark.parametrize("as_records", [True, False])
def test_fit_channel_learns_a_collections_own_errors(cli, as_records):
    right = (Path(__file__).parents[1] / "data/samples/page.txt").read_text() * 20
    raw = right.replace("th", "zq")
    pairs = zip(raw.splitlines(), right.splitlines(), strict=True)
    Path("pairs").write_text(
        "".join(json.dumps({"source": a, "target": b}) + "\n" for a, b in pairs)
    )
    Path("raw").write_text(raw), Path("right").write_text(right.replace("\n", " "))
    assert (
        cli("fit-channel", *(["pairs"] if as_records else ["raw", "right"]), "-o", "c").status == 0
    )
    text = "I zqink zqat my mozqer is zqere."
    assert cli("spellfix", "--channel", "c", stdin=text).out == "I think that my mother is there."
    assert cli("spellfix", "--channel", "ocr", stdin=text).out != "I think that my mother is there."
    assert "nothing to learn" in cli("fit-channel", "right", "right", "-o", "d").err
