"""Paired differences between models, on cases whose answer is known."""

import numpy as np
import pytest

from lmapps.evaluation.report import Report
from lmapps.evaluation.results import ModelResult, TaskInfo
from lmapps.evaluation.tables import correlation_table, tables
from lmapps.metrics.bootstrap import Interval, ratio_interval
from lmapps.metrics.differences import Differences
from lmapps.task import Figure


def mean_of(values):
    return ratio_interval(values, np.ones(len(values)), 100)


def right_on(count, items=400):
    return mean_of(np.arange(items) < count)


def report_of(entropies, accuracies, higher_is_better=True):
    models = []
    for number, (entropy, accuracy) in enumerate(zip(entropies, accuracies, strict=True)):
        bits = Interval(entropy, entropy - 0.01, entropy + 0.01)
        measures = bits, Interval(*np.exp2(bits)), Interval(0, 0, 0)
        figures = {"task": [Figure("accuracy", accuracy, higher_is_better)]}
        models.append(ModelResult(f"m{number}", "", "", 1, 1, True, "A", *measures, None, figures))
    return Report("", [TaskInfo("task", "", False)], models, {"A": ""}, [])


def test_two_models_get_the_textbook_paired_interval():
    random = np.random.default_rng(1)
    difficulty = random.normal(0, 5, 1500)
    first, second = difficulty + random.normal(0.1, 1, 1500), difficulty
    gaps = 100 * (first - second)
    found = Differences.between([mean_of(first), mean_of(second)])
    assert found.values[0, 1] == pytest.approx(gaps.mean())
    assert found.margins[0, 1] == pytest.approx(1.96 * gaps.std() / 1500**0.5, rel=0.1)


def test_pairing_finds_what_overlapping_intervals_hide():
    better, worse = right_on(212), right_on(200)
    assert better.low < worse.value < better.value < worse.high
    assert Differences.between([better, worse]).signs.tolist() == [[0, 1], [-1, 0]]
    assert not Differences.between([Interval(*better), Interval(*worse)]).signs.any()


@pytest.mark.parametrize(
    "estimates",
    [
        pytest.param([right_on(200), right_on(200)], id="identical"),
        pytest.param([right_on(201), right_on(200)], id="one item apart"),
        pytest.param([mean_of(np.full(50, 7 + 5e-7)), mean_of(np.full(50, 7))], id="rounding"),
        pytest.param([right_on(3, 3), right_on(0, 3)], id="too few items"),
        pytest.param([right_on(212), right_on(200, 401)], id="other items"),
        pytest.param([right_on(212)._replace(value=53.5), right_on(200)], id="altered"),
        pytest.param([Interval(*[np.inf] * 3)] * 2, id="both infinite"),
        pytest.param([Interval(*[np.nan] * 3), right_on(200)], id="not a number"),
    ],
)
def test_no_clear_difference(estimates):
    assert not Differences.between(estimates).signs.any()


def test_an_infinite_figure_differs_and_leaves_the_others_comparable():
    signs = Differences.between([Interval(*[np.inf] * 3), right_on(212), right_on(200)]).signs
    assert signs.tolist() == [[0, 1, 1], [-1, 0, 1], [-1, -1, 0]]


@pytest.mark.parametrize("items", [30, 150])
def test_a_dozen_equally_good_models_seldom_show_any_difference(items):
    random = np.random.default_rng(0)
    experiments = random.random((60, 12, items)) < random.uniform(0.4, 1, (60, 1, items))
    alarms = [Differences.between(list(map(mean_of, each))).signs.any() for each in experiments]
    assert np.mean(alarms) <= 0.1  # taking the 66 pairs one at a time would give about 0.7


@pytest.mark.parametrize(
    ("counts", "pairs", "reading"),
    [
        ((204, 203, 202, 201), (0, 0, 6), "no clear difference"),
        ((300, 250, 200, 150), (6, 0, 0), "lower perplexity is nearly always better"),
        ((150, 200, 250, 300), (0, 6, 0), "lower perplexity is nearly always worse"),
        ((300, 301, 200, 201), (4, 0, 2), "lower perplexity is mostly better"),
        ((203, 202, 201, 200, 100), (4, 0, 6), "sometimes better; often no clear difference"),
        ((200, 204, 204, 204, 208, 100), (5, 1, 9), "sometimes better; often no clear difference"),
        ((200, 300, 300, 200), (2, 2, 2), "sometimes better, sometimes worse"),
    ],
)
def test_the_reading_rests_on_clear_differences_alone(counts, pairs, reading):
    entropies, accuracies = range(len(counts)), list(map(right_on, counts))
    (found,) = report_of(entropies, accuracies).correlations
    assert (found.better, found.worse, found.unclear, found.reading) == (*pairs, reading)
    assert np.isnan(found.spearman) == (reading == "no clear difference")
    (mirrored,) = report_of(entropies, accuracies, higher_is_better=False).correlations
    assert (mirrored.worse, mirrored.better, mirrored.unclear) == pairs


def test_perplexities_that_do_not_differ_explain_nothing():
    report = report_of([7, 7.001, 7.002], map(right_on, (300, 200, 100)))
    assert correlation_table(report).rows == [["task", "0", "0", "3", "-", "no clear difference"]]


def test_tables_and_json_give_the_same_differences():
    report = report_of([7, 8, 9, 10], map(right_on, (299, 300, 100, 200)))
    perplexity, task = tables(report, is_brief=True)
    assert perplexity.rows[1][2].startswith("+100.0% (")
    names, _, against, beaten = zip(*task.rows, strict=True)
    assert names == ("1. m1", "2. m0", "3. m3", "4. m2") and beaten == ("3-4", "3-4", "4", "none")
    near, far, *_ = report.as_json()["differences"]["tasks"]["task"]
    assert (near["model"], near["against"], near["is_clear"]) == ("m0", "m1", False)
    assert against[1] == f"no clear difference ({near['low']:+.2f} to {near['high']:+.2f})"
    assert against[2] == f"-25.00 ({far['low']:+.2f} to {far['high']:+.2f})" and far["is_clear"]
