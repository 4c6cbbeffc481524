"""What the default form knows of English."""

import pytest

from lmapps import LanguageModelClassifier
from lmapps.apps.classify.model import english as english_module
from lmapps.support.archive import Archive

SUBJECTS = ["the doctor treated the patient", "the senate passed the law", "bake the bread slowly"]
UNSEEN = ["hospital surgery", "congress voted", "butter and cheese"]


@pytest.fixture(scope="module")
def english():
    return LanguageModelClassifier().fit(SUBJECTS, [0, 1, 2])


def test_english_words_count_though_no_training_text_has_them(english):
    assert english.predict(UNSEEN).tolist() == [0, 1, 2]
    assert english.explain("xyzzy surgery")[0].ngram == "surgery"


def test_class_models_back_off_to_english(english):
    common, rare = english.transform(["people", "parsley"])
    assert (common < rare - 2).all()


@pytest.mark.parametrize(
    ("texts", "options"),
    [
        (["der Arzt behandelt den Kranken", "das Gesetz wurde beschlossen"], {}),
        (["le médecin soigne le malade", "le sénat adopte une nouvelle loi"], {}),
        (["12", ""], {}),
        (SUBJECTS[:2], {"skip_unknown": True}),
        (SUBJECTS[:2], {"tokenizer": "char"}),
        (SUBJECTS[:2], {"smoothing": "laplace"}),
    ],
)
def test_english_is_left_out_where_it_does_not_belong(texts, options):
    model = LanguageModelClassifier(**options).fit(texts, [0, 1])
    assert model.model_.meanings is None


def test_a_saved_classifier_is_small_and_needs_no_built_in_file(english, tmp_path, monkeypatch):
    english.save(tmp_path / "c")
    monkeypatch.delattr(english_module, "_built_in")
    loaded = LanguageModelClassifier.load(tmp_path / "c")
    assert (loaded.predict_proba(UNSEEN) == english.predict_proba(UNSEEN)).all()
    assert (tmp_path / "c").stat().st_size < 3.5e6


@pytest.mark.parametrize("name", ["codes", "importances", "directions"])
def test_damaged_word_vectors_are_refused(english, name, tmp_path):
    english.save(tmp_path / "c")
    whole = Archive.open(tmp_path / "c", "classifier")
    arrays = dict(whole.arrays) | {name: whole.arrays[name][:-1]}
    Archive(whole.kind, whole.settings, arrays).save(tmp_path / "cut")
    with pytest.raises(ValueError, match="damaged"):
        LanguageModelClassifier.load(tmp_path / "cut")


def test_the_words_shares_add_up_to_the_word_vectors_score(english):
    meanings = english.model_.meanings
    ids = english.model_.views[0].encode(["butter , xyzzy and more butter for the nurse " * 2])
    scores = meanings.scores(ids)[0] - meanings.directions[-1]
    assert meanings.leads(ids, 2, 0).sum() == pytest.approx(scores[2] - scores[0], 1e-4)


@pytest.mark.parametrize("weights", [[1e-9] * 6, [1e9] * 6, [1e12, 1, 1, 1, 1, 1]])
def test_english_takes_weights_of_any_size(weights):
    model = LanguageModelClassifier().fit(SUBJECTS + UNSEEN, [0, 1, 2] * 2, weights)
    assert model.predict_proba([*UNSEEN, ""]).sum(axis=1) == pytest.approx(1)
