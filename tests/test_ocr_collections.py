import gzip
import json
import pickle
import random
from functools import cache
from pathlib import Path

import pytest

from lmapps import InputError, Reranker, SpellCorrector
from lmapps.apps.spelling import fitting
from lmapps.correct.propose.channel import Channel
from lmapps.correct.scans import profile
from lmapps.support.archive import Archive
from lmapps.text.layout import read_lines
from tests.test_ocr import alto, hocr, with_choices

OCR = cache(lambda: SpellCorrector(channel="ocr"))
PROSE = """The committee met on Monday evening to consider the report of the engineer.
Several members wished to know whether the bridge would be ready before the winter.
The secretary replied that the timber had been delivered, and that the men were at work.
A letter from the minister was then read, in which he promised to visit the district.
It was agreed that the question of the water supply should be left until the next meeting.
The treasurer presented a statement of the accounts, which showed a small balance in hand.
After some further discussion the motion was carried, and the proceedings came to an end.
"""
ABOUT_HIM = """Tbe chair was taken by Mr. Quorvane, wbo opened the meeting.
A vote of thanks to Quorvane was carried. Tbey said that Quorvane had done well.
"""
MISNAMED = "Tbe letter from Mr. Qnorvane was tben read to tbe meeting.\n"
NAMED = "The letter from Mr. Quorvane was then read to the meeting.\n"


def page(text):
    lines = (line.split() for line in text.splitlines())
    return hocr(*([with_choices(word, *word) for word in words] for words in lines))


def text_of(source):
    return "".join(" ".join(w.text for w in line.words) + "\n" for line in read_lines(source))


def test_a_name_that_recurs_repairs_its_misreading():
    assert "Qnorvane" in OCR().correct(MISNAMED)
    assert OCR().correct(ABOUT_HIM + MISNAMED).endswith(NAMED)
    first, second = OCR().correct_all([ABOUT_HIM, MISNAMED])
    assert (first.count("Quorvane"), second) == (3, NAMED)


def test_a_misreading_that_recurs_is_not_taken_for_a_name():
    assert OCR().correct(PROSE.replace("the", "tlie").replace("which", "whioh")) == PROSE


def test_a_collections_own_misreadings_become_cheap():
    read = PROSE.replace("e", "z")
    built_in = OCR()._profile
    adapted = built_in.adapted_to([built_in.read(read, read)])
    before, after = (each.proposer.searcher.channel.rules() for each in (built_in, adapted))
    assert after["z", "e"] < before["z", "e"] - 1
    assert after["u", "n"] == pytest.approx(before["u", "n"], abs=0.1)


def test_a_long_collection_is_held_a_run_at_a_time(monkeypatch):
    monkeypatch.setattr(profile, "COLLECTION_WORDS", 30)
    texts = iter([ABOUT_HIM, MISNAMED, MISNAMED, ""])
    corrected = OCR().correct_all(texts)
    next(corrected)
    assert next(corrected) == NAMED
    assert list(texts) == [MISNAMED, ""]


def test_one_text_is_not_taken_for_a_collection_of_letters():
    with pytest.raises(InputError, match="several texts"):
        list(OCR().correct_all("text"))
    with pytest.raises(InputError, match="several pages"):
        Reranker().read_pages("text")


@pytest.mark.parametrize(("suffix", "form", "text"), [(".txt", str, str), (".hocr", page, text_of)])
def test_spellfix_adapts_to_a_folder(cli, suffix, form, text):
    Path("in").mkdir()
    Path("in/0.hocr").write_text("<html><div class='ocr_page'>")
    for name, content in (("a", ABOUT_HIM), ("b", MISNAMED)):
        Path(f"in/{name}{suffix}").write_text(form(content), encoding="utf-8")
    result = cli("spellfix", "in", "--channel", "ocr", "-o", "out")
    assert (result.status, result.err.count("not well-formed")) == (2, 1)
    assert text(Path(f"out/b{suffix}").read_text("utf-8")) == NAMED
    cli("spellfix", "in", "--channel", "ocr", "-o", "apart", "--no-project")
    assert "Qnorvane" in text(Path(f"apart/b{suffix}").read_text("utf-8"))


@pytest.mark.parametrize("markup", ["hocr", "alto"])
def test_word_confidences_count_without_alternatives(markup):
    words = ["They", "met", "hirn", "at", "the", "inn."]

    def confidence(own, others):
        shares = [own if word == "hirn" else others for word in words]
        if markup == "alto":
            first, *rest = alto(words).split('ID="tbe"')
            marks = [f'WC="{share}"' for share in shares]
        else:
            first, *rest = hocr(words).split("bbox 1")
            marks = [f"bbox 1; x_wconf {100 * share}" for share in shares]
        source = first + "".join(map(str.__add__, marks, rest, strict=False))
        return OCR().corrections(source, markup)[0].confidence

    assert confidence(0.3, 0.8) > confidence(0.8, 0.8) > confidence(0.95, 0.8)


@pytest.mark.parametrize("value", ["", "high", "nan", "-1", "97"])
def test_a_confidence_out_of_range_is_passed_over(value):
    (line,) = read_lines(alto(["word"]).replace('ID="tbe"', f'WC="{value}"'))
    assert line.words[0].confidence is None


@pytest.fixture
def pages(cli):
    Path("in/sub").mkdir(parents=True)
    Path("in/a.hocr.gz").write_bytes(gzip.compress(page(ABOUT_HIM).encode()))
    Path("in/sub/b.html").write_text(page(MISNAMED), encoding="utf-8")
    Path("in/a.txt").write_text("the truth"), Path("in/index.html").write_text("<html></html>")


def test_rerank_adapts_to_a_folder(cli, pages):
    printed = cli("rerank", "in").out
    assert printed.endswith(NAMED)
    assert cli("rerank", "in/a.hocr.gz", "in/sub/b.html").out == printed
    assert list(Reranker().read_pages(map(page, (ABOUT_HIM, MISNAMED))))[1] == [NAMED.strip()]
    last = json.loads(cli("rerank", "in", "--format", "json").out.splitlines()[-1])
    assert last == {"path": str(Path("in/sub/b.html")), "id": 1, "best": NAMED.strip()}
    cli("rerank", "in", "-o", "out")
    assert Path("out/a.txt").read_text() + Path("out/sub/b.txt").read_text() == printed


def test_rerank_writes_hocr_as_spellfix_does(cli, pages):
    assert cli("rerank", "in", "--format", "hocr", "-o", "out").status == 0
    assert text_of(Path("out/sub/b.html").read_text("utf-8")) == NAMED
    assert "The chair" in text_of(gzip.decompress(Path("out/a.hocr.gz").read_bytes()).decode())
    cli("rerank", "in/sub/b.html", "--format", "hocr", "-o", "b.hocr")
    expected = cli("spellfix", "in/sub/b.html", "--channel", "ocr").out
    assert cli("rerank", "in/sub/b.html", "--format", "hocr").out == expected
    assert Path("b.hocr").read_text("utf-8") == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in --format hocr -o in", "also an input"),
        ("in/sub/b.html --format hocr -o in/sub/b.html", "also an input"),
        ("in -o in --references in/a.txt", "also an input"),
        ("in --format hocr", "add -o FOLDER"),
        ("in -o in/a.txt", "name a folder"),
        ("in lists.jsonl", "lists.jsonl: this is not hOCR"),
        ("lists.jsonl --format hocr", "there is no hOCR"),
        ("in empty", "empty: there is no hOCR"),
        ("in --weights w.json", "for n-best lists"),
    ],
)
def test_rerank_refuses_before_it_writes(cli, pages, arguments, message):
    Path("empty").mkdir(), Path("lists.jsonl").write_text('{"hyps": ["a"]}\n')
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    result = cli("rerank", *arguments.split())
    assert (result.status, result.out) == (2, "")
    assert message in result.err
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


def test_two_pages_never_share_an_output(cli, pages):
    Path("in/sub/b.hocr").write_text(page(MISNAMED), encoding="utf-8")
    assert "would both go to" in cli("rerank", "in", "-o", "out").err


def test_a_fitted_channel_keeps_the_collections_names(cli):
    Path("raw").write_text(ABOUT_HIM)
    Path("right").write_text(ABOUT_HIM.replace("Tb", "Th").replace("wbo", "who"))
    report = json.loads(cli("fit-channel", "raw", "right", "-o", "c", "--format", "json").out)
    assert report["held_out_errors"]["fitted"] <= report["held_out_errors"]["built_in"]
    corrector = pickle.loads(pickle.dumps(SpellCorrector(channel="c")))
    assert corrector.correct(MISNAMED) == NAMED


def test_a_fit_that_harms_held_out_lines_is_not_kept(monkeypatch):
    useless = Channel.of({("q", "x"): 1.0}, is_for_scans=True)
    monkeypatch.setattr(fitting._Examples, "channel", lambda *_: useless)
    fitted = fitting.fit_channel([(PROSE.replace("th", "tb"), PROSE)], Channel.load("ocr"))
    assert fitted.channel is Channel.load("ocr")


@pytest.mark.parametrize("seed", range(5))
def test_halves_are_cut_where_the_texts_agree(seed):
    rng = random.Random(seed)
    words = [f"w{number}" for number in range(60)]
    raw = " ".join(word if rng.random() < 0.7 else rng.choice(("x y", "")) for word in words)
    first, second = fitting._halves([(raw, "\n".join(words))])
    assert (first[0] + second[0], (first[1] + second[1]).split()) == (raw, words)
    assert second[0].split()[0] == second[1].split()[0]


@pytest.mark.parametrize("words", [["name"], {"name": 0}, {"name": "many"}])
def test_a_channel_with_unusable_names_is_refused(tmp_path, words):
    channel = Channel.of({("b", "h"): 1.0})
    arrays = {"typed": channel.typed, "meant": channel.meant, "costs": channel.costs}
    Archive("spelling channel", {"words": words}, arrays).save(tmp_path / "c")
    with pytest.raises(InputError):
        Channel.load(tmp_path / "c")
