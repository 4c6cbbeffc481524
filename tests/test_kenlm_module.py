import copy
import pickle
import random
from itertools import combinations
from pathlib import Path

import pytest

from lmapps import NgramModel, kenlm
from tests.conftest import zipf_lines

TRAINING = [*zipf_lines(0), "naïve café\xa0au lait supercalifragilistic"]
ODD = [
    "",
    " ",
    "<s>",
    "</s>",
    "<unk>",
    "zzz",
    "naïve",
    "café\xa0au",
    "W0",
    "\t",
    "\n",
    "\v",
    "\f\r",
]
SETTINGS = {
    "bigram": {"order": 2},
    "5-gram": {"order": 5},
    "pruned": {"order": 4, "prune": [0, 1, 2], "smoothing": "witten-bell"},
}


def texts(seed, count=150):
    rng = random.Random(seed)
    for line in zipf_lines(seed, count):
        words = line.split()
        for _ in range(rng.choice((0, 0, 1, 3))):
            words.insert(rng.randrange(len(words) + 1), rng.choice(ODD))
        yield " ".join(words)
    yield from ODD


@pytest.fixture(scope="module", params=[*SETTINGS, "as lmplz writes it"])
def arpa(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("kenlm") / "m.arpa"
    NgramModel.train(TRAINING, tokenizer="whitespace", **SETTINGS.get(request.param, {})).save(path)
    if request.param not in SETTINGS:
        lines = path.read_text("utf-8").split("\n")
        at = next(at for at, line in enumerate(lines) if "\t<s>\t" in line)
        lines[at] = "0\t" + lines[at].split("\t", 1)[1]
        path.write_text("\n".join(lines), "utf-8")
    return str(path)


@pytest.fixture(scope="module")
def real():
    return pytest.importorskip("kenlm")


def test_sentences_score_as_in_kenlm(real, arpa):
    ours, theirs = kenlm.Model(arpa), real.Model(arpa)
    assert (ours.order, ours.path, repr(ours)) == (theirs.order, theirs.path, repr(theirs))
    for text in texts(1):
        for bos, eos in ((True, True), (True, False), (False, True), (False, False)):
            expected = theirs.score(text, bos, eos)
            assert ours.score(text, bos, eos) == pytest.approx(expected, abs=1e-3)
            assert ours.score(text.encode(), bos=bos, eos=eos) == pytest.approx(expected, abs=1e-3)
            mine, wanted = (list(each.full_scores(text, bos, eos)) for each in (ours, theirs))
            assert [each[1:] for each in mine] == [each[1:] for each in wanted]
            assert [each[0] for each in mine] == pytest.approx(
                [each[0] for each in wanted], abs=1e-4
            )
        assert ours.perplexity(text) == pytest.approx(theirs.perplexity(text), rel=1e-3)
    for word in (*ODD, "w1", b"w1", "w1 w2", "supercalifragilistic"):
        assert (word in ours) == (word in theirs)


def walk(module, path):
    """Return each word's full score and the state after it, by a script written for KenLM."""
    model, steps = module.LanguageModel(path, module.Config()), []
    for number, text in enumerate(texts(2, 25)):
        state = module.State()
        (model.BeginSentenceWrite if number % 2 else model.NullContextWrite)(state)
        steps.append(((0, 0, False), copy.copy(state)))
        for word in text.split(" "):
            after, again = module.State(), module.State()
            full = model.BaseFullScore(state, word, after)
            assert model.BaseScore(state, word, again) == full.log_prob
            assert after == again and hash(after) == hash(again) and after <= again
            steps.append(((full.log_prob, full.ngram_length, full.oov), state := after))
    return steps


def test_states_score_and_merge_as_in_kenlm(real, arpa):
    ours, theirs = walk(kenlm, arpa), walk(real, arpa)
    for (mine, _), (wanted, _) in zip(ours, theirs, strict=True):
        assert mine == pytest.approx(wanted, abs=1e-4)
    equal = [[a == b for (_, a), (_, b) in combinations(each, 2)] for each in (ours, theirs)]
    assert equal[0] == equal[1] and any(equal[0])


def test_the_names_and_constants_are_kenlms(real):
    for name in kenlm.__all__:
        public = [each for each in dir(getattr(real, name)) if not each.startswith("_")]
        assert set(public) - {"path", "order"} <= set(dir(getattr(kenlm, name)))
        for constant in filter(str.isupper, public):
            assert getattr(getattr(kenlm, name), constant) == getattr(getattr(real, name), constant)


@pytest.mark.parametrize("order", [1, 3])
def test_a_saved_model_serves_without_its_tokenizer(tmp_path, order):
    trained = NgramModel.train("The cat sat. The dog sat.", order)
    trained.save(tmp_path / "m.lm")
    model = pickle.loads(pickle.dumps(kenlm.Model(tmp_path / "m.lm")))
    assert model.score("the cat sat") == pytest.approx(trained.score("The cat sat."))
    assert model.score("the cat sat </s>", eos=False) == pytest.approx(model.score("the cat sat"))
    assert [oov for _, _, oov in model.full_scores("The cat")] == [True, False, False]


def test_a_state_may_be_its_own_output_or_come_from_another_model(tmp_path):
    NgramModel.train("a b").save(tmp_path / "m.lm")
    english, tiny, state = kenlm.Model("english"), kenlm.Model(tmp_path / "m.lm"), kenlm.State()
    total = sum(english.BaseScore(state, word, state) for word in ("once", "upon", "a"))
    assert total == pytest.approx(english.score("once upon a", bos=False, eos=False))
    assert copy.deepcopy(state) == state != kenlm.State()
    english.BaseScore(state, "zebra", state)
    assert -9 < tiny.BaseScore(state, "a", state) < 0


def test_errors_are_of_kenlms_kinds(tmp_path):
    (tmp_path / "junk").write_text("not a model\n")
    for path in (tmp_path / "junk", tmp_path / "absent", tmp_path):
        with pytest.raises(OSError, match=path.name):
            kenlm.Model(path)
    with pytest.raises(OSError, match="give its ARPA file"):
        kenlm.Model(Path(__file__).with_name("saved") / "kenlm.binary")
    with pytest.raises(TypeError):
        kenlm.Model("english").score(["a", "list"])
