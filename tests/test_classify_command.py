import csv
import io
import json
import re
from pathlib import Path

import pytest

from lmapps import InputError, LanguageModelClassifier
from lmapps.apps.classify.readers.columns import Columns
from lmapps.apps.classify.readers.datasets import examples
from lmapps.text.files import TextFile
from tests.topics import LABELS, TEXTS

EXPECTED = [("a, “b”", "x"), ("c\nd", "y")]


def read(path, text=None, label=None):
    return [each[:2] for each in examples(TextFile(path), Columns(text, label, True))]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "contents",
    [
        'text,label\n"a, “b”",x\n"c\nd",y\n',
        'Label;Id; Text \r\nx ;1;a, “b”\r\n;;\r\ny;2;"c\r\nd"\r\n',
        'sep=;\nMy reviews;\n\nreview;sentiment\na, “b”;x\n"c\nd";y;\n\n',
        '[{"text": "a, “b”", "label": "x"},\n {"label": "y", "text": "c\\nd"}]',
        'text\tlabel\na, “b”\tx\n"c\nd"\ty',
        '{"text": "a, “b”", "label": "x"}\n\n{"label": "y", "text": "c\\nd", "n": 1}\n',
    ],
)
def test_tables_as_people_save_them(contents, encoding, tmp_path):
    (tmp_path / "data").write_bytes(contents.encode(encoding))
    assert read(tmp_path / "data") == EXPECTED


def test_a_folder_for_each_class(tmp_path):
    for name, text in {
        "x/1.txt": "a, “b”\n",
        "y/more/2": "c\r\nd",
        "README": "",
        "y/.DS_Store": "\0",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    assert read(tmp_path) == EXPECTED


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ("v1,v2\nx,a\n", "which of 'v1', 'v2' is the text; name it with --text-column"),
        ("text,class,category\na,x,y\n", "--label-column"),
        ('text,label\n"a\nb",x\nc,\n', "data:4: the label is missing"),
        ("text,label\na,b,x\n", "data:2: this row has 3 cells"),
        ('text,label\n"a,x\nb,y\n', "data:2: the quotation marks"),
        ('{"text": "a", "label": 1}\n{"text": null, "label": 1}', "data:2: the text is missing"),
    ],
)
def test_bad_rows_are_named(contents, message, tmp_path):
    (tmp_path / "data").write_text(contents)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "data")


@pytest.fixture
def trained(cli):
    Path("d.csv").write_text(
        "v1,v2\n" + "".join(f"{y},{x}\n" for x, y in zip(TEXTS, LABELS, strict=True))
    )
    result = cli(
        "classify",
        "train",
        "d.csv",
        "-o",
        "c",
        "--text-column=v2",
        "--label-column=V1",
        "--format=json",
    )
    return json.loads(result.out)


def test_train_and_evaluate(cli, trained):
    assert 0.65 < trained["heldout_accuracy"] < 0.97
    Path("t.tsv").write_text("text\tlabel\nc0x1 c0x2\tc0\nc1x1 c1x2\tc1\nc1x1 c1x3\tc0\n")
    report = json.loads(cli("classify", "evaluate", "c", "t.tsv", "--format=json").out)
    assert (report["accuracy"], report["macro_f1"]) == pytest.approx((2 / 3, 2 / 3))
    assert report["confusion_matrix"] == [[1, 1], [0, 1]]
    assert report["classes"]["c0"]["recall"] == 0.5
    assert "accuracy 66.7%" in cli("classify", "evaluate", "c", "t.tsv").out


def test_predict_keeps_a_result_a_record(cli, trained):
    assert cli("classify", "predict", "c", stdin="c2x1, c2x2\n\nc1x1 c1x2").out.split()[::2] == [
        "c2",
        "c1",
    ]
    assert "c2x1" in cli("classify", "predict", "c", "--explain", stdin="c2x1 w1").out
    Path("n.csv").write_text('id;text;label\n-7;"c1x1\nc1x2";old\n=1+1;c0x1 c0x2;\n')
    rows = list(
        csv.reader(io.StringIO(cli("classify", "predict", "c", "n.csv", "--format=csv").out))
    )
    assert rows[0] == ["id", "text", "label", "predicted_label", "probability"]
    assert [row[:4] for row in rows[1:]] == [
        ["-7", "c1x1\nc1x2", "old", "c1"],
        ["'=1+1", "c0x1 c0x2", "", "c0"],
    ]


def test_one_class_spelled_in_two_ways_is_queried(cli):
    result = cli("classify", "train", "-", "-o", "c", stdin="text,label\na,pos\nb,neg\nc,Pos\n")
    assert (result.status, "are 'pos' and 'Pos' one class?" in result.err) == (2, True)


def test_one_kind_of_file_is_not_taken_for_another(cli, trained):
    assert "this is a classifier" in cli("info", "c").err
    assert "not a file saved by lmapps" in cli("classify", "predict", "d.csv").err


def test_a_threshold_abstains(cli, trained):
    new = "c1x1 c1x2 c1x3 c1x4\nc0x1 c0x2 c0x3 c0x4\nunseen\n"
    assert cli("classify", "predict", "c", "--threshold=.8", stdin=new).out == "c1\nc0\n\n"
    last = cli("classify", "predict", "c", "--threshold=.8", "--format=json", stdin="unseen").out
    assert json.loads(last)["label"] is None
    Path("t.txt").write_text("".join(f"__label__c1 {line}\n" for line in new.splitlines()))
    shown = cli("classify", "evaluate", "c", "t.txt", "--threshold=.8").out
    assert shown.startswith("coverage 66.7%, accuracy 50.0%")
    assert cli("classify", "evaluate", "c", "t.txt", "--threshold=1").out == "coverage 0.0%\n"
    assert cli("classify", "predict", "c", "--threshold=nan", stdin=new).status == 2


@pytest.mark.parametrize(
    ("weights", "expected"),
    [
        (["balanced"], "balanced"),
        (["1=2.5, 0=1e-2"], {1: 2.5, 0: 0.01}),
        (["1=2", "0=.5"], {1: 2, 0: 0.5}),
        (["1=-2"], None),
        (["2=2"], None),
        (["1=2", "balanced"], None),
    ],
)
def test_class_weights(weights, expected, cli):
    data = '{"text": "a", "label": 0}\n{"text": "b", "label": 1}\n'
    options = (f"--class-weight={each}" for each in weights)
    result = cli("classify", "train", "-", "-o", "c", *options, stdin=data)
    if expected:
        assert LanguageModelClassifier.load("c").class_weight == expected
    else:
        assert (result.status, "--class-weight" in result.err) == (2, True)


def test_mislabelled_rows_are_named_by_file_and_line(cli):
    rows = [
        (f"w{row} {label}x{row % 4} {label}x{row % 5}", label) for row, label in enumerate(LABELS)
    ]
    rows[30] = rows[30][0], "c1"
    Path("d.csv").write_text("text,label\n\n" + "".join(f"{x},{y}\n" for x, y in rows))
    result = cli("classify", "mislabelled", "d.csv")
    assert re.fullmatch(r"d.csv:33: c1 -> c0 \([\d.]+\)\tw30 c0x2 c0x0\n", result.out)
    assert "1 of 300 rows" in result.err
    for number, (text, label) in enumerate(rows):
        Path("d", label).mkdir(parents=True, exist_ok=True)
        Path("d", label, f"{number}.txt").write_text(text)
    record = json.loads(cli("classify", "mislabelled", "d", "--format=json").out)
    assert (record["path"], record["line"], record["likely"]) == ("d/c1/30.txt", None, "c0")
