import ast
from pathlib import Path

import numpy as np
import pytest

from lmapps.apps.spelling.measure.scoring import score
from lmapps.metrics.calibration import Band, bands, calibration_error
from lmapps.metrics.word_errors import word_error_rate


def test_spelling_scores_of_a_worked_example():
    texts = [
        ("a leter form me", "a letter from me", "a letter form me"),  # one fixed, one missed
        ("their is a cat", "there is a cat", "there is a cut"),  # one fixed, one false
        ("teh end", "the end", "ten end"),  # a wrong fix, though not of a right word
    ]
    assert score(texts, {"form", "their"}) == pytest.approx(
        {"F0.5": 50, "precision": 50, "recall": 50, "real-word recall": 50, "false per 1,000": 100}
    )


def test_f_half_favours_precision():
    figures = score([("teh cta", "the cat", "the cta")], set())
    assert figures["F0.5"] == pytest.approx(100 * 1.25 * 0.5 / (0.25 + 0.5))


def test_articles_and_doubled_words_count_only_where_they_are_labelled():
    source, output = "a apple in the the very big old tre", "an apple in the very big old tree"
    assert score([(source, source + "e", output)], set())["precision"] == 100
    assert score([(source, output, output)], set())["recall"] == 100


def test_calibration_of_a_worked_example():
    confidences, is_right = np.array([0.55, 0.55, 1, 1]), np.array([True, True, True, False])
    assert list(bands(confidences, is_right, (0, 0.5, 0.9, 1))) == [
        Band(0.5, 0.9, 2, 0.55, 1),
        Band(0.9, 1, 2, 1, 0.5),
    ]
    assert calibration_error(confidences, is_right) == pytest.approx((45 + 50) / 2)


def test_word_error_rate_pools_the_references():
    assert word_error_rate([["a", "b", "c"], ["d"]], [["a", "c"], ["e", "f"]]) == 75


def test_the_recipe_imports_nothing_from_the_benchmarks():
    imported = set()
    for path in Path(__file__).parents[1].glob("data/**/*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module or "")
    packages = {name.partition(".")[0] for name in imported}
    assert "lmapps" in packages and "benchmarks" not in packages
