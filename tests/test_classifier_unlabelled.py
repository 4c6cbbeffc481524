"""Learning from texts that have no labels."""

import random
from pathlib import Path

import numpy as np
import pytest

from lmapps import LanguageModelClassifier
from lmapps.evaluation.config import EXAMPLE
from lmapps.text.files import TextFile


def topical(count, seed):
    """Each class has words of its own, of which a few texts show only some."""
    rng = random.Random(0)
    words = {c: ["".join(rng.choices("abcdefghijklmnop", k=6)) for _ in range(60)] for c in "xyz"}
    rng, labels = random.Random(seed), list("xyz" * count)
    return [" ".join(rng.choices(words[label], k=6)) for label in labels], labels


FEW, MANY, TEST = topical(2, 1), topical(150, 2)[0], topical(100, 3)
MARKED = FEW[0] + MANY, FEW[1] + [-1] * len(MANY)


@pytest.fixture(scope="module")
def learnt():
    return LanguageModelClassifier(unlabelled=True).fit(*MARKED)


def test_they_teach_the_words_that_the_labelled_texts_lack(learnt):
    assert learnt.classes_.tolist() == list("xyz")
    assert LanguageModelClassifier().fit(*FEW).score(*TEST) < 0.9 < 0.97 < learnt.score(*TEST)


def test_every_way_of_giving_them_agrees(learnt):
    as_strings = LanguageModelClassifier(unlabelled=True).fit(MARKED[0], np.array(MARKED[1]))
    added = LanguageModelClassifier().fit(*FEW).add_unlabelled(MANY)
    batched = LanguageModelClassifier(unlabelled=True).partial_fit(*FEW, classes=list("xyz"))
    batched.partial_fit(MANY, [-1] * len(MANY))
    for other in (as_strings, added, batched):
        assert other.predict_proba(TEST[0]) == pytest.approx(learnt.predict_proba(TEST[0]))


def test_guessed_labels_do_not_make_it_surer():
    texts = list(TextFile(EXAMPLE.with_name("dev.txt.gz")).lines())
    texts = [text for text in texts if len(text) > 40][:300]
    classifier = LanguageModelClassifier().fit(texts[:10], [0, 1] * 5)
    before = classifier.predict_proba(texts[-40:]).max(axis=1).mean()
    after = classifier.add_unlabelled(texts[10:-40]).predict_proba(texts[-40:]).max(axis=1).mean()
    assert after < before + 0.05


def test_marked_rows_are_neither_scored_nor_suspected(learnt):
    assert learnt.score(*MARKED) == 1
    texts, labels = topical(30, 4)
    [found] = learnt.find_mislabelled(["?", *texts], [-1, "y", *labels[1:]])
    assert (found.row, found.likely) == (1, "x")


def test_minus_one_is_a_class_unless_asked():
    assert LanguageModelClassifier().fit(["a", "b"], [-1, 1]).predict(["a"]).tolist() == [-1]


@pytest.mark.parametrize("others", [[], ["one"], ["", ""], ["same"] * 30, ["a", "b", "c"]])
def test_few_or_empty_ones_do_no_harm(others):
    classifier = LanguageModelClassifier().fit(*FEW).add_unlabelled(others)
    assert classifier.predict(FEW[0]).tolist() == FEW[1]


@pytest.mark.parametrize(
    ("options", "y", "cause"),
    [
        ({}, [-1, -1, -1], "every text"),
        ({}, [0, 1], "3 texts and 2 labels"),
        ({}, [[0, 1], [1, 0], [-1, -1]], "one label a text"),
        ({"smoothing": "laplace"}, [0, 1, -1], "default form"),
    ],
)
def test_what_cannot_be_learnt_is_refused(options, y, cause):
    with pytest.raises(ValueError, match=cause):
        LanguageModelClassifier(unlabelled=True, **options).fit(["a", "b", "c"], y)


def test_the_command_takes_a_file_of_them(cli, learnt):
    Path("few.csv").write_text("text,label\n" + "".join(map("{},{}\n".format, *FEW, strict=True)))
    Path("many.txt").write_text("\n".join(MANY))
    assert cli("classify", "train", "few.csv", "--unlabelled", "many.txt", "-o", "c").status == 0
    predicted = cli("classify", "predict", "c", stdin="\n".join(TEST[0])).out.split()
    assert predicted == learnt.predict(TEST[0]).tolist()
