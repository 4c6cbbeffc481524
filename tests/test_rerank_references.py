import json
import unicodedata
from pathlib import Path

import pytest

from lmapps import InputError, Reranker
from lmapps.apps.rerank.lists import NBest
from lmapps.metrics.references import with_references
from lmapps.text.files import TextFile
from tests.test_smoothing import train

SAID = ["lights on", "next train"]
RECORDS = [{"id": "home_b", "text": SAID[1]}, {"id": "home_a", "text": SAID[0]}]


def references(folder, text, ids=("home_a", "home_b"), name="truth", tell=None):
    (folder / name).write_text(text)
    lists = with_references([NBest(each, []) for each in ids], TextFile(folder / name), tell)
    return [each.reference for each in lists]


@pytest.mark.parametrize(
    "text",
    [
        "home_b next train\nhome_a\tlights on\n",
        "home_a lights on\nhome_b next train\nhome_a lights on\n",
        ";; a comment\nnext train (home_b)\n\n<s> lights on </s> (home_a)\n",
        json.dumps(RECORDS, indent=1),
        "\n".join(map(json.dumps, RECORDS)),
        json.dumps(SAID),
        "lights on\nnext train\n\n",
    ],
)
def test_each_form_is_read(text, tmp_path):
    assert references(tmp_path, text) == SAID


@pytest.mark.parametrize(
    "lines", [["[noise] on", "yes (laughs)"], ["{cough} on", "2 tickets"], ["lights on", ""]]
)
def test_plain_lines_are_not_mistaken_for_another_form(lines, tmp_path):
    assert references(tmp_path, "\n".join(lines) + "\n", ids="12") == lines


@pytest.mark.parametrize(
    ("text", "ids", "message"),
    [
        ("rec_001 lights on\nrec_002 next train\n", "12", "id 1; the ids here are like rec_001"),
        ("rec_a lights on\nrec_b next train\n", "12", "the ids here are like rec_a"),
        ("ann\tlights on\nbob\tnext train\n", "12", "the ids here are like ann"),
        ("lights on (s1)\nnext train (s2)\n", "12", "the ids here are like s1"),
        ("ann lights on\nbob next train\n", ["amy", "bob"], "truth:2: .* the id bob"),
        ("ann,lights on\nbob,next train\n", ["ann", "bob"], "truth:1: .* the id ann"),
        ("x lights on\ny next train\nx open up\n", "xy", "truth:3: x already .* line 1"),
        ('{"id": 1, "text": "a"}\n{"id": 1, "text": "b"}', "1", "truth:2: 1 already"),
        ('{"id": 2, "text": "a"}\n{"text": "b"}', "12", "truth:2: this reference has no id"),
        ("on { um / @ } now (x)\n", "x", "truth:1: alternatives"),
        ("lights on (x)\nnext train\n", "xy", "truth:2: .* id in parentheses"),
        ("lights on\nnext train\n", "1", "truth:2: more references than utterances"),
        ("lights on\n", "12", "no reference for the id 2"),
    ],
)
def test_references_that_do_not_fit_are_refused(text, ids, message, tmp_path):
    with pytest.raises(InputError, match=message):
        references(tmp_path, text, ids)


def test_references_without_a_list_are_reported(tmp_path):
    told = []
    assert references(tmp_path, "x on\ny off\n", "x", tell=told.append) == ["on"]
    assert "1 of 2 references match nothing and are not counted, such as y" in told[0]


def test_composed_and_decomposed_accents_are_the_same_word(cli):
    text = "the café serves crème brûlée"
    decomposed = unicodedata.normalize("NFD", text)
    Path("n.json").write_text(json.dumps({"hypotheses": [{"text": text}], "reference": decomposed}))
    assert "before 0.00%" in cli("rerank", "n.json").err
    train([text]).save("m.arpa")
    first, second = Reranker("m.arpa").rerank([text, decomposed])
    assert first.lm_score == second.lm_score
