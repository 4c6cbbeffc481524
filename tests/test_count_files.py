import numpy as np
import pytest

from lmapps import InputError, NgramModel
from lmapps.lm.smoothing import SMOOTHERS
from tests import reference
from tests.conftest import zipf_lines
from tests.test_smoothing import LINES, assert_sums_to_one, train


def from_counts(path, counts, order=3, smoothing="witten-bell", **options):
    path.write_text("".join(f"{' '.join(ngram)}\t{n}\n" for ngram, n in counts.items()))
    return NgramModel.train(path, order, smoothing, counts=True, **options)


@pytest.mark.parametrize("options", [{}, {"min_count": 9}, {"sentence_markers": False}])
@pytest.mark.parametrize("smoothing", sorted(set(SMOOTHERS) - {"interpolated"}))
def test_count_files_give_the_model_that_text_gives(smoothing, options, tmp_path):
    model = from_counts(tmp_path / "c", reference.count(LINES, 4), 3, smoothing, **options)
    test = zipf_lines(5, 30)
    expected = train(LINES, 3, smoothing, **options).score_batch(test)
    np.testing.assert_allclose(model.score_batch(test), expected, atol=1e-4)


def test_witten_bell_gives_cut_off_mass_to_the_backoff(tmp_path):
    counts = {("a",): 100, ("b",): 60, ("</S>",): 50, ("<UNK>",): 40, ("a", "b"): 45}
    model = from_counts(tmp_path / "c", counts, 2)
    lower = model.probability("b")
    assert model.probability("b", "a") == pytest.approx((45 + (55 + 1) * lower) / (100 + 1), 1e-6)
    assert model.vocabulary.words == ["<s>", "</s>", "<unk>", "a", "b"]
    assert_sums_to_one(model, ["a b z"])


@pytest.mark.parametrize("smoothing", ["good-turing", "katz", "absolute", "kneser-ney"])
def test_smoothers_that_need_low_counts_refuse_cut_off_ones(smoothing, tmp_path):
    counts = {ngram: n for ngram, n in reference.count(LINES, 3).items() if n >= 3}
    with pytest.raises(InputError, match="cut off; use witten-bell"):
        from_counts(tmp_path / "c", counts, 3, smoothing)


def test_counts_beyond_32_bits_are_kept_and_case_variants_added(tmp_path):
    counts = {("The",): 2**33, ("the",): 2**34, ("a",): 2**33}
    model = from_counts(tmp_path / "c", counts, 1, "mle", normalize="lower")
    assert model.probability("THE") == pytest.approx(0.75)


@pytest.mark.parametrize("line", ["a b", "7", "a -1", "a 1.5"])
def test_a_bad_line_is_named(line, tmp_path):
    (tmp_path / "c").write_text(f"a\t3\n\n{line}\n")
    with pytest.raises(InputError, match="c:3: expected an n-gram"):
        NgramModel.train(tmp_path / "c", 1, counts=True)
