import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from lmapps import SpellCorrector
from lmapps.lm.transformer.model import Transformer
from lmapps.support.errors import InputError

OVERLOOKED = "Build several simple machines, and try combining then into one machine."
DOUBTED = "The file was chose by the user."


class Partial(Transformer):
    """Likes a text more for each of its favourite phrases, and keeps what it was shown."""

    def __init__(self, *favourites, liking=6.0):
        self.favourites, self.liking, self.shown = favourites, liking, []

    def token_scores(self, texts, with_ends=True, is_rough=False):
        assert not with_ends
        self.shown += texts
        for text in texts:
            yield np.array([self.liking if any(each in text for each in self.favourites) else 0])


def confidences(text, model=None):
    found = SpellCorrector(threshold=0.001, second_opinion=model).corrections(text)
    return {(each.original, each.replacement): each.confidence for each in found}


def test_it_finds_what_the_judge_only_suspected(corrector):
    assert corrector.correct(OVERLOOKED) == OVERLOOKED
    helped = SpellCorrector(second_opinion=Partial("combining them"))
    assert helped.correct(OVERLOOKED) == OVERLOOKED.replace("then", "them")


def test_it_overrules_a_doubtful_fix(corrector):
    assert corrector.correct(DOUBTED) != DOUBTED
    assert SpellCorrector(second_opinion=Partial("was chose by")).correct(DOUBTED) == DOUBTED


def test_confidence_rises_with_the_gain_up_to_a_limit():
    models = (Partial("combining them", liking=each) for each in (0, 2, 4, 6, 600, np.inf))
    none, some, more, most, *beyond = (confidences(OVERLOOKED, m)["then", "them"] for m in models)
    assert none < some < more < most < 1
    assert beyond == [most, most]


def test_of_two_neighbours_that_could_mend_a_phrase_the_weaker_gives_way():
    text, weaker, stronger = "then they son got over the shock", ("they", "the"), ("son", "soon")
    alone = confidences(text, Partial("the son"))
    both = confidences(text, Partial("the son", "they soon"))
    assert both[stronger] == confidences(text, Partial("they soon"))[stronger]
    assert both[weaker] == pytest.approx(alone[weaker] * (1 - both[stronger]), abs=1e-3)


def test_sure_fixes_and_sound_prose_are_not_asked_about():
    model = Partial("recieve")
    helped = SpellCorrector(second_opinion=model)
    assert helped.correct("We did not recieve the letter.") == "We did not receive the letter."
    assert [helped.correct(text) for text in ("", "12", "Thank you.")] == ["", "12", "Thank you."]
    assert model.shown == []


def test_it_sees_prose_with_the_sure_fixes_made():
    text = (
        "# Machines\n\nYou recieve **several** [simple](http://example.org/a) `Machine()`\n"
        "objects, so try combining then into one machine that does all of the work."
    )
    SpellCorrector(second_opinion=(model := Partial())).correct(text, "markdown")
    prose = "Machines\nYou receive several simple X objects, so try combining {} into one machine"
    assert {prose.format(word) + " that does all" for word in ("then", "them")} <= set(model.shown)


def test_what_it_sees_is_short_whatever_lies_between_the_words():
    text = f"Hello {'- ' * 5000}\n\n{OVERLOOKED} {'* ' * 5000} there."
    SpellCorrector(second_opinion=(model := Partial())).correct(text)
    assert 0 < max(map(len, model.shown)) < 900


def test_it_cannot_reverse_a_meaning_or_change_a_listed_word():
    text = "The option is now supported by this version."
    assert SpellCorrector(second_opinion=Partial("is not")).correct(text) == text
    helped = SpellCorrector(second_opinion=Partial("combining them"), words=["then"])
    assert helped.correct(OVERLOOKED) == OVERLOOKED


def test_a_pickled_corrector_keeps_its_transformer(tiny_transformer, corrector):
    helped = SpellCorrector(threshold=0.001, second_opinion=tiny_transformer)
    found = pickle.loads(pickle.dumps(helped)).corrections(DOUBTED)
    assert found == helped.corrections(DOUBTED)
    assert found != SpellCorrector(threshold=0.001).corrections(DOUBTED)


def test_every_mode_of_the_command_takes_it(cli, monkeypatch):
    monkeypatch.setattr(Transformer, "load", lambda name: Partial("combining them"))
    Path("a.md").write_text(OVERLOOKED + "\n")
    fixed, command = OVERLOOKED.replace("then", "them"), ("spellfix", "a.md", "--second-opinion")
    assert cli(*command, "hf:any").out == fixed + "\n"
    assert "then -> them" in cli(*command, "hf:any", "--check").out
    assert json.loads(cli(*command, "hf:any", "--format", "json").out)["replacement"] == "them"
    assert cli(*command, "hf:any", "--check", "--threshold", 0.999).status == 0
    assert f"+{fixed}" in cli(*command, "hf:any", "--diff").out
    assert cli(*command, "hf:any", "--write").status == 0
    assert Path("a.md").read_text() == fixed + "\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [("english", "name hf:NAME"), ("hf:a/b --channel ocr", "for typed text")],
)
def test_what_cannot_work_is_refused_before_any_download(cli, options, message):
    result = cli("spellfix", "--second-opinion", *options.split(), stdin=DOUBTED)
    assert result.status == 2 and message in result.err and result.err.count("\n") == 1


def test_a_model_of_words_is_refused():
    with pytest.raises(InputError, match="comes from a transformer"):
        SpellCorrector(second_opinion=Path("model.lm"))


def test_a_project_cannot_make_its_readers_download_a_model(cli):
    Path("pyproject.toml").write_text('[tool.lmapps.spellfix]\nsecond-opinion = "hf:a/b"\n')
    assert "cannot be set here" in cli("spellfix", stdin=DOUBTED).err


def test_without_it_pytorch_is_not_imported():
    script = (
        "import sys, lmapps; lmapps.SpellCorrector().correct('A secnd line.');"
        "sys.exit('torch' in sys.modules or 'transformers' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
