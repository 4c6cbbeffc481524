import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array, csr_matrix
from sklearn.base import clone
from sklearn.metrics import accuracy_score
from sklearn.utils import get_tags

from lmapps import LanguageModelClassifier
from tests.topics import LABELS, TEXTS, tagged

TAGGED, FLAGS = tagged(0)
NEW, NEW_FLAGS = tagged(1)
NAMES = ["red", "green", "blue"]


@pytest.fixture(scope="module")
def fitted():
    return LanguageModelClassifier().fit(TAGGED, pd.DataFrame(FLAGS, columns=NAMES))


@pytest.mark.parametrize("form", [list, np.array, csr_array, csr_matrix, lambda y: np.array(y) > 0])
def test_an_indicator_matrix_in_any_form(form, fitted):
    model = LanguageModelClassifier().fit(TAGGED, form(FLAGS))
    assert model.classes_.tolist() == [0, 1, 2]
    assert (model.predict_proba(NEW) == fitted.predict_proba(NEW)).all()
    assert model.score(NEW, form(NEW_FLAGS)) == accuracy_score(NEW_FLAGS, model.predict(NEW)) > 0.9


@pytest.mark.parametrize("smoothing", [None, "witten-bell"])
def test_each_label_is_its_own_choice(smoothing):
    model = LanguageModelClassifier(smoothing=smoothing, class_weight="balanced")
    together = model.fit(TAGGED, FLAGS).predict_proba(NEW)
    for probabilities, column in zip(together.T, np.transpose(FLAGS), strict=True):
        alone = clone(model).fit(TAGGED, column).predict_proba(NEW)[:, 1]
        np.testing.assert_allclose(probabilities, alone, atol=1e-6)


def test_the_other_methods(fitted):
    assert get_tags(fitted).classifier_tags.multi_label
    assert fitted.classes_.tolist() == NAMES
    assert fitted.predict(["w1 c0x1 w2 c2x2", "w1 w2 w3 w4"]).tolist() == [[1, 0, 1], [0, 0, 0]]
    assert fitted.predict([]).shape == (0, 3)
    assert ((fitted.decision_function(NEW) > 0) == fitted.predict(NEW)).all()
    assert fitted.explain("w1 c0x1 w2 c2x2", label="blue")[0].ngram == "c2x2"
    assert fitted.explain("w1 c1x1 w2")[0].ngram == "c1x1"
    assert fitted.score(NEW, pd.DataFrame(NEW_FLAGS, columns=NAMES)[NAMES[::-1]]) > 0.9
    for bits in fitted.transform(TAGGED), clone(fitted).fit_transform(TAGGED, FLAGS):
        assert all(np.corrcoef(bits[:, at], np.array(FLAGS)[:, at])[0, 1] < 0 for at in (1, 2))
    with pytest.raises(ValueError, match="must be an indicator matrix"):
        fitted.score(TEXTS, LABELS)


def test_weights_thresholds_and_batches(fitted):
    weighted = LanguageModelClassifier(class_weight={1: 4}).partial_fit(TAGGED[:90], FLAGS[:90])
    odds = weighted.partial_fit(TAGGED[90:], FLAGS[90:]).decision_function(NEW)
    np.testing.assert_allclose(odds - np.log([1, 4, 1]), fitted.decision_function(NEW), atol=1e-5)
    listed = LanguageModelClassifier(class_weight=[{}, {0: 0.5, 1: 2}, {}], threshold=0.99)
    np.testing.assert_allclose(listed.fit(TAGGED, FLAGS).decision_function(NEW), odds, atol=1e-5)
    assert (listed.predict(NEW) == (odds >= np.log(99))).all()
    with pytest.raises(ValueError, match="2 columns, for 3 labels"):
        weighted.partial_fit(["a"], [[0, 1]])


@pytest.mark.parametrize("options", [{}, {"smoothing": "laplace"}, {"class_weight": "balanced"}])
def test_labels_that_no_text_or_every_text_has(options):
    flags = np.column_stack([np.zeros(200), np.ones(200), np.array(FLAGS)[:, 0]])
    model = LanguageModelClassifier(**options).fit(TAGGED, flags)
    assert model.predict(["c0x0 c0x1 c0x2"]).tolist() == [[0, 1, 1]]


def test_saving(fitted, tmp_path):
    fitted.save(tmp_path / "c")
    loaded = LanguageModelClassifier.load(tmp_path / "c")
    assert loaded.classes_.tolist() == NAMES
    assert (loaded.predict_proba(NEW) == fitted.predict_proba(NEW)).all()


@pytest.mark.parametrize("column", [[[1], [0]], np.array([[1], [0]]), csr_array([[1], [0]])])
def test_one_column_is_one_label_a_text(column):
    assert LanguageModelClassifier().fit(["a", "b"], column).predict(["a", "b"]).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([[0, 1], [2, 0]], "row 1 of y holds 2, not 0 or 1"),
        ([[0, 1], [np.nan, 0]], "row 1 of y holds nan"),
        (pd.DataFrame([[0, 1], [pd.NA, 0]]), "missing values"),
        ([["a", "b"], ["b", "c"]], "holds 'a'.*MultiLabelBinarizer"),
        ([["a", "b"], ["b"]], "unequal length.*MultiLabelBinarizer"),
        ([["a"], ["a", "b"]], "label 0 is a list.*MultiLabelBinarizer"),
        ([{"a"}, {"b"}], "label 0 is a set"),
        ([[0, 1]], r"2 texts and y has the shape \(1, 2\)"),
        (np.zeros((2, 2, 2)), r"the shape \(2, 2, 2\)"),
        (pd.DataFrame(np.eye(2), columns=["a", "a"]), "have one name"),
    ],
)
def test_bad_matrices_name_their_cause(labels, message):
    with pytest.raises(ValueError, match=message):
        LanguageModelClassifier().fit(["a", "b"], labels)


def records(texts, flags, key="labels"):
    lists = (np.compress(row, NAMES).tolist() for row in flags)
    pairs = zip(texts, lists, strict=True)
    return "".join(json.dumps({"text": text, key: labels}) + "\n" for text, labels in pairs)


def test_lists_of_labels_through_the_commands(cli):
    Path("d.jsonl").write_text(records(TAGGED, FLAGS))
    report = cli("classify", "train", "d.jsonl", "-o", "c", "--format=json")
    assert json.loads(report.out)["heldout_accuracy"] > 0.85
    new = "w1 c0x1 w2 c2x2\nw1 w2 w3 w4\n"
    both, neither = cli("classify", "predict", "c", stdin=new).out.splitlines()
    assert (sorted(both.split(", ")), neither) == (["blue", "red"], "")
    assert "blue: 'c2x2'" in cli("classify", "predict", "c", "--explain", stdin=new).out
    table = cli("classify", "predict", "c", "--format=csv", stdin=new).out.splitlines()
    assert (table[0], table[2]) == ("text,labels,probabilities", "w1 w2 w3 w4,[],[]")
    test = "__label__red __label__blue w1 c0x1 w2 c2x2\n__label__red __label__new w1 c0x1 w2\n"
    figures = json.loads(cli("classify", "evaluate", "c", "-", "--format=json", stdin=test).out)
    assert (figures["accuracy"], figures["micro_f1"]) == pytest.approx((1 / 2, 6 / 7))
    assert figures["classes"]["new"] == {"precision": 0, "recall": 0, "f1": 0, "support": 1}
    cli("classify", "train", "d.jsonl", "-o", "c", "--class-weight=blue=0")
    assert cli("classify", "predict", "c", stdin=new).out == "red\n\n"


def test_a_label_left_off_is_found(cli):
    data = records([*TAGGED, "w1 c0x1 w2 c1x1 c1x2"], [*FLAGS, [1, 0, 0]], "label")
    first = cli("classify", "mislabelled", "-", stdin=data).out.splitlines()[0]
    assert ":201: red -> green, red (" in first


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        ([["a", "b"], ["A"]], ":2: are 'a' and 'A' one class"),
        ([["a", "b"], ["a", None]], ":2: the label is missing"),
        ([["a", ["b"]]], ":1: the label is missing, or is not a string"),
        ([[0, 1, 0], [1, 1, 0]], ":1: this list looks like flags"),
        ([[0, 1], [1, 0]], "not the same in every row"),
        ([["a"], []], "two or more labels in all"),
    ],
)
def test_doubtful_lists_are_refused(lists, message, cli):
    data = "".join(json.dumps({"text": "a", "label": each}) + "\n" for each in lists)
    result = cli("classify", "train", "-", "-o", "c", stdin=data)
    assert (result.status, message in result.err) == (2, True)


def test_lists_of_one_label_are_classes(cli):
    cli("classify", "train", "-", "-o", "c", stdin=records(["a", "b"], [[1, 0, 0], [0, 1, 0]]))
    assert LanguageModelClassifier.load("c").predict(["a", "b"]).tolist() == ["red", "green"]
    result = cli("classify", "evaluate", "c", "-", stdin=records(["a"], [[1, 1, 0]]))
    assert ":1: this text has 2 labels" in result.err
