import pickle
import random
from pathlib import Path

import numpy as np
import pytest

from lmapps import InputError, NgramModel, load
from lmapps.lm.builtin import pack, unpack
from lmapps.support import archive
from lmapps.support.archive import Archive
from tests.conftest import zipf_lines
from tests.test_smoothing import LINES, assert_sums_to_one, train

ARPA = """\\data\\
ngram 1=5
ngram 2=2
ngram 3=1

\\1-grams:
-99\t<s>\t-0.5
-0.7\t</s>\t0
-2\t<unk>\t0
-0.4\ta\t-0.25
-0.6\tb\t-0.125

\\2-grams:
-0.3\t<s> a\t-0.0625
-0.2\tb </s>\t0

\\3-grams:
-0.1\t<s> a b

\\end\\
"""


def from_text(tmp_path, text):
    (tmp_path / "m.arpa").write_bytes(text.encode())
    return load(tmp_path / "m.arpa")


@pytest.mark.parametrize(
    "text",
    [
        ARPA,
        ARPA.replace("\n", "\r\n"),
        ARPA.replace("\t", "  "),
        ARPA.replace("<unk>", "<UNK>"),
        ARPA.replace("s>", "S>"),
        ARPA.replace("2=2", "2=3").replace("-0.2\tb </s>\t0\n", "-0.2\tb </s>\t0\n" * 2),
        ARPA.replace("\t0\n", "\n"),
        ARPA.replace("-99", "-inf").replace("-0.4", "-4e-1"),
        ARPA.replace("3=1", "3=1\nngram 4=0").replace("\\end", "\\4-grams:\n\n\\end"),
        ARPA.replace("ngram 1=5", "ngram  1=     5"),
        "The model starts at the \\data\\\nmark, and ngram 1=9 is prose.\n\n" + ARPA,
        "\ufeff" + ARPA.rstrip(),
    ],
)
def test_arpa_as_tools_write_it(text, tmp_path):
    model = from_text(tmp_path, text)
    assert model.score("a b") == pytest.approx(-0.3 - 0.1 - 0.2)  # "a b" itself was pruned
    assert model.score("a z") == pytest.approx(-0.3 + (-0.0625 - 0.25 - 2) - 0.7)


def test_arpa_without_an_unknown_word_scores_it_as_kenlm_does(tmp_path):
    model = from_text(tmp_path, ARPA.replace("-2\t<unk>\t0\n", "").replace("1=5", "1=4"))
    assert model.log_prob("z") == -100


def test_arpa_with_only_unigrams_and_a_no_break_space(tmp_path):
    model = from_text(
        tmp_path, "\\data\\\nngram 1=2\n\\1-grams:\n-0.3 a\xa0b\n-0.4 </s>\n\\end\\\n"
    )
    assert model.score("a\xa0b") == pytest.approx(-0.7)


@pytest.mark.parametrize("empty_orders", [1, 2])
def test_backoffs_count_below_an_empty_top_order(empty_orders, tmp_path):
    unigrams = ARPA[ARPA.index("\\1-grams") : ARPA.index("\\2-grams")]
    orders = range(2, 2 + empty_orders)
    header = "\\data\\\nngram 1=5\n" + "".join(f"ngram {n}=0\n" for n in orders)
    sections = "".join(f"\\{n}-grams:\n\n" for n in orders)
    model = from_text(tmp_path, f"{header}\n{unigrams}{sections}\\end\\\n")
    for name in ("copy.lm", "copy.arpa"):
        model.save(tmp_path / name)
    for each in (model, load(tmp_path / "copy.lm"), load(tmp_path / "copy.arpa")):
        assert each.score("a b") == pytest.approx((-0.5 - 0.4) + (-0.25 - 0.6) + (-0.125 - 0.7))
        assert each.predict("a", top=1) == [("a", pytest.approx(-0.25 - 0.4))]


BOTH_UNKNOWNS = (
    ARPA.replace("1=5", "1=6")
    .replace("-0.4\ta", "-1\t<UNK>\t-0.75\n-0.4\ta")
    .replace("b </s>", "b <UNK>")
)


def test_capital_unk_beside_a_small_one_is_read_as_kenlm_reads_it(tmp_path):
    model = from_text(
        tmp_path, BOTH_UNKNOWNS.replace("<s> a b", "<s> b <UNK>").replace("<s> a", "<s> b")
    )
    assert model.log_prob("z") == -1
    assert model.score("b z") == pytest.approx(-0.3 - 0.1 + (-0.75 - 0.7))
    peer = pytest.importorskip("kenlm").Model(str(tmp_path / "m.arpa"))
    for sentence in ("b z", "z a <UNK> a b <unk>"):
        assert model.score(sentence) == pytest.approx(peer.score(sentence))


def test_arpa_that_skips_a_context(tmp_path):
    model = from_text(tmp_path, ARPA.replace("<s> a b", "a a b"))
    assert model.log_prob("b", "a a") == pytest.approx(-0.1)
    assert model.log_prob("a", "a") == pytest.approx(-0.25 - 0.4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "nor ARPA"),
        ("Some prose.", "nor ARPA"),
        ("iARPA\n\n" + ARPA, "arpa:1: .*IRSTLM's iARPA.*compile-lm"),
        ("\nqARPA 3 256 256 256\n" + ARPA, "arpa:2: .*IRSTLM's qARPA.*compile-lm"),
        ("blmt 3 5 2 1\n\0", "IRSTLM binary"),
        (ARPA.replace("b </s>", "<s> a"), "arpa:15: line 14 has this n-gram with other numbers"),
        (BOTH_UNKNOWNS.replace("<s> a\t", "b <unk>\t"), "arpa:16: line 15 .*<UNK>"),
        (ARPA[:-8], "cut short"),
        (ARPA.replace("2=2", "2=9000000000"), "promises more than the limit"),
        (ARPA.replace("-0.6", "oops"), "arpa:11: expected a log probability"),
        (ARPA.replace("-0.6", "0.6"), "arpa:11: .*above 0"),
        (ARPA.replace("b </s>", "c </s>"), "arpa:15: .*not among the unigrams"),
        (ARPA.replace("<s> a b", "<s> a"), "arpa:18: expected"),
    ],
)
def test_bad_arpa_is_explained(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        from_text(tmp_path, text)


def test_kenlm_reads_our_arpa_and_agrees(tmp_path):
    kenlm = pytest.importorskip("kenlm")
    model, test = train(LINES, 5), zipf_lines(7, types=50)
    model.save(tmp_path / "m.arpa")
    peer = kenlm.Model(str(tmp_path / "m.arpa"))
    np.testing.assert_allclose(model.score_batch(test), list(map(peer.score, test)), atol=1e-4)


def test_any_damage_to_a_model_is_an_error(tmp_path):
    train(["a b c"]).save(tmp_path / "m")
    data = (tmp_path / "m").read_bytes()
    flipped = (data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :] for at in range(len(data)))
    for damaged in (*flipped, *(data[:at] for at in range(0, len(data), 9)), data + b"\0"):
        (tmp_path / "d").write_bytes(damaged)
        with pytest.raises(InputError):
            load(tmp_path / "d")


def test_wild_pointers_under_a_good_checksum_are_refused(tmp_path):
    saved, rng = train().archive(), np.random.default_rng(0)
    for limit in (3000, 2**31):
        pointers = rng.integers(-limit, limit, len(saved.arrays["first_child"]), np.int32)
        Archive(saved.kind, saved.settings, {**saved.arrays, "first_child": pointers}).save(
            tmp_path / "m"
        )
        with pytest.raises(InputError, match="damaged"):
            load(tmp_path / "m")


def test_a_newer_format_asks_for_an_upgrade(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(archive, "VERSION", 99)
        train().save(tmp_path / "m")
    with pytest.raises(InputError, match="upgrade lmapps"):
        load(tmp_path / "m")


def test_a_model_remembers_its_tokenizer(tmp_path):
    model = NgramModel.train("Cats amused us.", tokenizer="wordpunct", normalize="stem")
    model.save(tmp_path / "m")
    for copy in (load(tmp_path / "m"), pickle.loads(pickle.dumps(model))):
        assert copy.score("cat amusing US.") == model.score("Cats amused us.")
    with pytest.raises(InputError, match="its own tokenizer"):
        load(tmp_path / "m", tokenizer="words")


def test_the_n_gram_class_opens_its_own_formats_and_names_the_others(tmp_path):
    saved = Path(__file__).with_name("saved")
    (tmp_path / "m.arpa").write_text(ARPA)
    assert NgramModel.load(tmp_path / "m.arpa").score("a b") == pytest.approx(-0.6)
    assert NgramModel.load("english") is NgramModel.english() is load("english")
    for name, message in (("version1.mixture", "is a mixed model"), ("kenlm.binary", "KenLM")):
        with pytest.raises(InputError, match=message):
            NgramModel.load(saved / name)
    with pytest.raises(InputError, match="its own tokenizer"):
        load("english", tokenizer="char")


@pytest.mark.parametrize("wrong", [{"smoothing": 3}, {"sentence_markers": "no"}, {"tokenizer": []}])
def test_a_setting_of_the_wrong_type_is_damage(wrong, tmp_path):
    saved = train().archive()
    Archive(saved.kind, saved.settings | wrong, saved.arrays).save(tmp_path / "m")
    with pytest.raises(InputError, match="damaged"):
        load(tmp_path / "m")


def test_packing_rounds_scores_but_keeps_the_sums(tmp_path):
    model = train(random.Random(0).sample(LINES, 200), 4)
    pack(model.archive(), tmp_path / "p")
    unpacked = NgramModel.from_archive(unpack(tmp_path / "p"))
    assert_sums_to_one(unpacked, LINES)
    assert unpacked.perplexity(LINES) == pytest.approx(model.perplexity(LINES), 0.003)
