"""Every row and label is read as written, or the file is refused."""

import csv
import json
from pathlib import Path

import pytest

from lmapps import InputError, LanguageModelClassifier
from lmapps.apps.classify.readers.columns import Columns
from lmapps.apps.classify.readers.datasets import examples
from lmapps.apps.classify.readers.labels import checked_labels
from lmapps.text.files import TextFile


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(name, contents):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(contents.encode())
    return TextFile(name)


def labelled(file):
    found = list(examples(file, Columns(None, None, True)))
    return list(zip([each.text for each in found], checked_labels(file, found), strict=True))


def unlabelled(file, text=None):
    return [each.text for each in examples(file, Columns(text, None, False))]


def records(*labels):
    return "".join(json.dumps({"text": "a", "label": label}) + "\n" for label in labels)


@pytest.mark.parametrize(
    "contents",
    [
        "text,label\na,x\ntext,label\nb,y\n",
        '\ufeff"text","label"\na,x\n\ufeff"Text","Label"\nb,y\n',
        "Exported by,Ann\n\ntext,label\na,x\nb,y\n",
        "__label__x a\n\n__label__y\tb\n",
        "a __label__x\n__label__y __label__y b\n",
    ],
)
def test_only_rows_are_read(contents):
    assert labelled(written("data", contents)) == [("a", "x"), ("b", "y")]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ("a fine film,x\na dull film,y\n", "data:1: .*add a header row"),
        ("a,x\ntext,label\nb,y\n", "data:1: this looks like data"),
        ("a,x\n\ntext,label\nb,x\n", "data:1: this looks like data"),
        ("text,label\na,x\nlabel,text\ny,b\n", "data:3: this looks like another header"),
        ("text,label\na,x\nreview,sentiment\nb,y\n", "data:3: this looks like another header"),
        ("label,text\nx,a text that\nruns on\n", "data:3: this row has 1 cell,"),
        ('text,label\n"so good,x\nb,y\nat 70",y\nc,x\n', "data:2: a quotation mark .* line 4"),
        ("text,label\na,1\nb,0\nc,1.0\n", "data:4: are '1' and '1.0' one class"),
        ("text,label\na,1\nb,0\nc,01\n", "data:4: are '1' and '01' one class"),
        ("text,label\na,x\nb,y\nc,x\u200b\n", "data:4: are 'x' and"),
        ("text,label\na,1\nb,NA\nc,0\n", "data:3: the label is missing"),
        ("__label__x a\n__label__x __label__y b\n", "data:2: this text has 2 labels"),
        ("text,label\n,-\na,1\nb,0\n", "data:2: '' is the only text of the class '-'"),
        ("text,label\na,1\nb,2\nTotal,3\n", "data:4: 'Total' is the only text"),
        ("__label__x,__label__y a\n", "data:1: a __label__ is joined"),
        ("__label__x a.__label__y\n", "data:1: a __label__ is joined"),
        ("__label__x a\nb\n", "data:2: the label is missing"),
        (
            '{"text": "a", "label": "x", "topic": "t"}\n{"text": "b", "topic": "t"}',
            "data:2: the label is missing",
        ),
    ],
)
def test_doubtful_files_are_refused(contents, message):
    with pytest.raises(InputError, match=message):
        labelled(written("data", contents))


@pytest.mark.parametrize("form", ["{0}\t{1}\n", "{1}\t{0}\n"])
@pytest.mark.parametrize(
    "texts",
    [
        ['"so good', "fine", 'dull even at 70"', "bad"],
        ['"Superb" is the word', '"never closed', "fine", "bad"],
        ['"', "fine", '"', 'a "b" c'],
    ],
)
def test_a_tsv_may_have_plain_quotation_marks(texts, form):
    rows = list(zip(texts, "xyxy", strict=True))
    contents = "".join(form.format(*row) for row in [("text", "label"), *rows])
    assert labelled(written("data.tsv", contents)) == rows


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("delimiter", ",\t")
def test_what_a_csv_writer_quotes_is_read_back(delimiter, step):
    texts = ['a "b"\nc', '"a"', "a\tb", "a,\nb, c", "a\n\tb\n\nc", "a\tb\n\tc", ""]
    rows = [(text, "xy"[number % 2]) for number, text in enumerate(texts)]
    with Path("data").open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(
            row[::step] for row in [("text", "label"), *rows]
        )
    assert labelled(TextFile("data")) == rows


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ([1, 0.0, 1.0], [1, 0, 1]),
        ([1, 0.5, 1.0], [1.0, 0.5, 1.0]),
        ([1, "1", "x"], ["1", "1", "x"]),
        ([2**64 - 1, 2**64 - 2, 7], [2**64 - 1, 2**64 - 2, 7]),
        (["none", "nan", "eng"], ["none", "nan", "eng"]),
    ],
)
def test_json_labels(labels, expected):
    found = [label for _, label in labelled(written("data.jsonl", records(*labels)))]
    assert repr(found) == repr(expected)


@pytest.mark.parametrize(
    "contents",
    [
        "question,who directed it\npraise,a fine film\n",
        "question,why\npraise,fine\nquestion,how\n",
        "praise,a fine film\nquestion,who directed it\npraise,a good cast\n",
        "a fine film\ncomment\na good cast\n",
    ],
)
def test_a_row_that_holds_a_usual_name_is_not_taken_for_the_header(contents):
    with pytest.raises(InputError, match=r"new\.csv:1: .*header"):
        unlabelled(written("new.csv", contents))


@pytest.mark.parametrize(
    ("name", "contents", "texts"),
    [
        ("new.csv", "question,asked by\nwho directed it,Ann\n", ["who directed it"]),
        ("new.csv", 'text\na\n""\ntext\n', ["a", "", "text"]),
        ("new", "review, then decide\na fine film\n", ["review, then decide", "a fine film"]),
        ("new", "__label__x a b\nc\n", ["a b", "c"]),
    ],
)
def test_texts_to_label(name, contents, texts):
    assert unlabelled(written(name, contents)) == texts


def test_folders_that_are_not_classes_are_refused():
    for name in ("train/x/1", "train/y/1", "test/x/1"):
        written(f"set/{name}", "a")
    with pytest.raises(InputError, match="parts of a data set"):
        labelled(TextFile("set"))
    Path("set/train/z").mkdir()
    with pytest.raises(InputError, match="z: this class has no texts"):
        labelled(TextFile("set/train"))


def test_64_bit_labels_come_back_exactly(cli):
    labels, texts = [2**64 - 1, 2**64 - 2, 7], ["red apple", "green leek", "blue plum"]
    lines = [json.dumps({"text": f"{texts[n % 3]} {n}", "label": labels[n % 3]}) for n in range(60)]
    report = cli("classify", "train", "-", "-o", "c", "--format=json", stdin="\n".join(lines))
    assert json.loads(report.out)["heldout_accuracy"] == 1
    predicted = cli("classify", "predict", "c", stdin="\n".join(texts))
    assert predicted.out.split() == list(map(str, labels))


def test_evaluation_matches_numbers_by_value(cli):
    LanguageModelClassifier().fit(["good", "bad"], [1, 0]).save("c")
    result = cli("classify", "evaluate", "c", "-", stdin="text,label\ngood,1.0\nbad,0\n")
    assert "accuracy 100.0%" in result.out


def test_half_of_a_surrogate_pair_is_replaced(cli):
    LanguageModelClassifier().fit(["good", "bad"], [1, 0]).save("c")
    written("new.json", json.dumps([{"text": "good \ud83d"}]))
    assert "good \ufffd,1," in cli("classify", "predict", "c", "new.json", "--format=csv").out
