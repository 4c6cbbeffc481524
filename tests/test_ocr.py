import json
import os
import random
import shutil
import subprocess
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

from lmapps import NgramModel, Reranker, SpellCorrector
from lmapps.text.layout import read_lines
from tests.test_spelling import CASES

RERANKER = cache(Reranker)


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
        ("Tbe ship left tbe harbour in the moming.", "The ship left the harbour in the morning."),
        ("The govem-\nment has promised a bridge.", "The govern-\nment has promised a bridge."),
        ("The cbil¬\ndren were sent home early.", "The chil¬\ndren were sent home early."),
        ("The cbil⸗\n\ndren were sent home early.", "The chil⸗\n\ndren were sent home early."),
        ("A large num⸗\nber came to tbe meeting.", "A large num⸗\nber came to the meeting."),
        (
            "Tbey went to tbe rai1way station, j\nand waited for tbe traln.",
            "They went to the railway station,\nand waited for the train.",
        ),
        ("We waited an hour. lt was too late.", "We waited an hour. It was too late."),
        ("Tbe night was 30 cold tbat 1 stayed in.", "The night was so cold that I stayed in."),
        ("Tbe ship had 30 men and 1 boy.", "The ship had 30 men and 1 boy."),
        (
            "Tbe wharf, whicb is used for goner.il shipping.",
            "The wharf, which is used for general shipping.",
        ),
        ("A retürn of tbe rates was made.", "A return of the rates was made."),
        ("A well-\nknown agree-\nment of 1871, on the 3rd of May.",) * 2,
    ],
)
def test_ocr_errors(ocr, source, target):
    assert ocr.correct(source) == target


@pytest.mark.parametrize(
    "text",
    [
        "Our address is 21 Bridge Road, London N1 0NE.",
        "Flight BA1 leaves from gate C5 at noon.",
        "I of course refused.",
        "We had 30 left, of which 1 was broken and 10 cost $5 each.",
        "I the undersigned agree to these terms.",
        "Miss Fenn and Dr. Corle were both present.",
        "Professor Aldous Therne spoke for an hour.",
        "The inhabi⸗\ntants of the village were asleep.",
        "They found an Anglo-\nSaxon sword in the river.",
        "The shop opens at 9 a.m. and sells pens, ink, etc. on most days.",
        "The page ends with a word about the governmen-\n",
    ],
)
def test_clean_text_is_left_alone(ocr, text):
    assert ocr.correct(text) == text


def test_a_name_is_repaired_only_among_other_misreadings(ocr):
    clean = "They travelled through Kurope in the summer of that year."
    worn = "Tbey travelled tbrough Kurope in tbe surnmer of tbat year."
    assert (ocr.correct(clean), ocr.correct(worn)) == (clean, clean.replace("K", "E"))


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


def broken_alto(first, second, whole, hyphen='<HYP CONTENT="-"/>'):
    def part(number, text):
        return f'<String SUBS_CONTENT="{whole}" SUBS_TYPE="HypPart{number}" CONTENT="{text}"/>'

    page = alto(["All", "the", "1"], ["2", "were", "sent", "home", "early."])
    page = page.replace('<String ID="tbe" CONTENT="1"/>', part(1, first) + hyphen)
    return page.replace('<String ID="tbe" CONTENT="2"/>', part(2, second) if second else "")


@pytest.mark.parametrize("hyphen", ['<HYP CONTENT="-"/>', ""])
@pytest.mark.parametrize(
    ("read", "right"),
    [
        (("cbil", "dren", "cbildren"), ("chil", "dren", "children")),
        (("chil¬", "drcn,", "childrcn"), ("chil¬", "dren,", "children")),
        (("cbil", "dren", "children"), ("chil", "dren", "children")),
        (("chil", "dren", "children"),) * 2,
        (("chil⸗", "dren", "children"),) * 2,
        (("chil", "", "children"),) * 2,
    ],
)
def test_subs_content_follows_the_parts_of_a_broken_word(ocr, read, right, hyphen):
    assert ocr.correct(broken_alto(*read, hyphen), "alto") == broken_alto(*right, hyphen)


def with_choices(printed, *columns):
    for column in columns:
        printed += "<span class='ocrx_cinfo' id='lstm_choices_1'>"
        for rank, letter in enumerate(column):
            title = f"x_confs {90 - 8 * rank}"
            printed += f"<span class='ocrx_cinfo' id='choice_1' title='{title}'>{letter}</span>"
        printed += "</span>"
    return printed


def test_reranking_keeps_case_and_punctuation_and_crosses_lines(cli):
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


@pytest.mark.parametrize("hyphen", "-¬⸗")
def test_reranking_reads_a_broken_word_whole(cli, hyphen):
    first = ["The", with_choices(f"cbil{hyphen}", "c", "bh", "i", "l", hyphen)]
    second = [with_choices("dren", " ", *"dren"), "are", with_choices("well-", *"well-")]
    page = hocr(first, second, [with_choices("known.", *"known.")])
    assert cli("rerank", "-", stdin=page).out == f"The chil{hyphen}\ndren are well-\nknown.\n"


def test_a_page_that_tesseract_is_sure_of_needs_more_evidence():
    page = hocr(["They", "met", with_choices("Harn", "H", "a", "r", "nm"), "at", "the", "inn."])
    corrector = SpellCorrector(channel="ocr", threshold=0)
    worn, clean = (
        max(each.confidence for each in corrector.corrections(text, "hocr"))
        for text in (page.replace("bbox 1", f"bbox 1; x_wconf {each}") for each in (60, 96))
    )
    assert clean < SpellCorrector(channel="ocr").threshold < worn


def test_spellfix_and_rerank_repair_a_page_alike(cli):
    rows = [
        ["He", "said", with_choices("(hat", "(t", *"hat"), with_choices("|", "|I"), "was"],
        [
            with_choices("late,", *"late", ",."),
            "Then",
            "he",
            with_choices("wcnt", "w", "ce", *"nt"),
        ],
        ["home", "(as", "usual)."],
    ]
    Path("a.hocr").write_text(hocr(*rows))
    right = "He said that I was\nlate. Then he went\nhome (as usual).\n"
    assert cli("rerank", "a.hocr").out == right
    written = read_lines(cli("spellfix", "a.hocr", "--channel", "ocr").out)
    assert [word.text for line in written for word in line.words] == right.split()


def test_a_page_in_another_language_is_repaired_with_its_own_model():
    text = "Der Hund läuft über die Straße. Die Katze schläft im Garten."
    words = text.split()
    words[8] = with_choices("scbläft", *"sc", "bh", *"läft")
    assert Reranker(NgramModel.train(f"{text} " * 50)).read_page(hocr(words)) == [text]


@pytest.mark.parametrize("seed", range(30))
def test_any_page_keeps_its_lines(seed):
    rng, alphabet = random.Random(seed), "tahe-.,'|(1Iİé“中"

    def word():
        columns = ["".join(rng.sample(alphabet, 3)) for _ in range(rng.randint(1, 4))]
        return with_choices("".join(column[0] for column in columns), *columns)

    rows = [[word()], *([word() for _ in range(rng.randrange(4))] for _ in range(seed % 5))]
    assert len(RERANKER().read_page(hocr(*rows))) == len(rows)


def words_missed(cli, text, size):
    """Print and scan `text`. Return the words that Tesseract misses, and that reranking does."""
    image, draw = map(pytest.importorskip, ("PIL.Image", "PIL.ImageDraw"))
    if not shutil.which("tesseract"):
        pytest.skip("needs tesseract")
    page = image.new("L", (40 * size, 2 * size * len(text.splitlines()) + 100), "white")
    draw.Draw(page).multiline_text((50, 50), text, "black", font_size=size, spacing=0.7 * size)
    page.save("page.png")
    command = "tesseract page.png page --psm 6 -c lstm_choice_mode=2 hocr txt"
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    subprocess.run(command.split(), check=True, capture_output=True, env=environment)
    readings = Path("page.txt").read_text("utf-8"), cli("rerank", "page.hocr").out
    return [Counter(text.split()) - Counter(reading.split()) for reading in readings]


@pytest.mark.parametrize(
    "text",
    [
        "Stir the raita and the dal while the roti puffs on the tawa.\n"
        "Mr Harn drove from Marle to Wendle with a crate of sloes.\n"
        "The eluate was kept on ice until the lysis buffer had thawed.\n"
        "Ms Tarn sells quark, skyr and kefir at the market in Dorle.\n"
        "Dr Pell saw a twite and a smew on the mere near Holt Carr.",
        "Add one tsp. salt and two tbsp. oil, and stir for ten min. or so.\n"
        "The shop opens at 9 a.m. and shuts at 5 p.m. on most days.\n"
        "Pens, paper, ink, etc. are kept in the misc. drawer.",
        "The committee met on Tuesday to discuss the pro-\n"
        "posal for a new footbridge, which the engi-\n"
        "neers had described as the most economi-\n"
        "cal of the three. Several residents com-\n"
        "plained about the cost of main-\n"
        "tenance and the loss of the tempo-\n"
        "rary path beside the river.",
    ],
    ids=["rare words and names", "full stops", "broken words"],
)
def test_a_clean_scan_is_not_damaged(cli, text):
    before, after = words_missed(cli, text, size=32)
    assert not after - before


def test_a_poor_scan_is_improved(cli):
    text = (
        "The ferry left the harbour a little after seven in the morning.\n"
        "Most of the passengers stayed inside, because the wind was cold.\n"
        "A boy in a red coat counted the gulls that followed the boat.\n"
        "By noon we could see the island and the white tower on its hill.\n"
        "Nobody was waiting for us, so we carried the bags up the lane.\n"
        "The key was under a stone, just where the letter had said."
    )
    before, after = words_missed(cli, text, size=11)
    assert after.total() < before.total() or not after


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


def test_a_scan_in_another_language_is_corrected():
    text = "Der Hund läuft über die Straße. Die Katze schläft im Garten. "
    corrector = SpellCorrector(NgramModel.train(text * 50), channel="ocr")
    assert corrector.correct(text.replace("schläft", "scbläft")) == text


def test_a_suspect_with_no_fix_is_shown_as_printed(ocr):
    (review,) = ocr.review(["It was a qzx^wvk-\nzzqj of some kind."], doubts=True)
    assert [each.replacement for each in review.suspects] == ["qzx^wvk-\nzzqj"]
