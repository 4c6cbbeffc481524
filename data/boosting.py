"""Fit boosted trees to examples, and copy them into a judge."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from lmapps.correct.judge.features import Features
from lmapps.correct.judge.trees import Judge
from lmapps.support.arrays import Flags, Floats, Ints

DEPTH, TREES = 6, 900
# Better evidence for a candidate must never count against it.
RISING = """
    gain gain_own gain_following odds lead lead_over_join cloze cloze_gain cloze_odds cloze_lead
    cloze_lead_over_neighbours both_odds least_odds both_lead both_lead_over_neighbours letter_gain
    typos_near typos_far meant_elsewhere meant_close_by is_known_fix is_confusion meant_uses
    use_ratio meant_pairs meant_rarer_pair meant_trigrams project_gain mixed_odds mixed_lead
    choice choice_lead estimate estimate_lead least_choice choices_lead
    same_fixes same_share use_odds collection_wear collection_specks
"""
FALLING = """
    cost typed_again typed_cloze foreign_close foreign_near typed_fit typed_uses typed_in_code
    typed_pairs typed_rarer_pair typed_trigrams typed_keyness confusion_lead
    printed_choice word_confidence confidence_around surest_changed least_sure choices_behind
"""


class Table(NamedTuple):
    """All the examples, a row each."""

    names: list[str]
    values: Floats
    labels: Flags
    weights: Floats
    folds: Ints

    @classmethod
    def of(cls, examples: Iterable[tuple[Features, Flags]]) -> Table:
        features, labels = zip(*examples, strict=True)
        values = np.hstack([np.array(list(each.values()), np.float32) for each in features]).T
        ones = np.ones(len(values))
        return cls(list(features[0]), values, np.concatenate(labels), ones, 0 * ones)

    def judged_by(self, judge: Judge) -> Floats:
        return judge.probabilities(dict(zip(self.names, self.values.T, strict=True)))

    def rows(self, chosen: Flags) -> Table:
        return Table(self.names, *(column[chosen] for column in self[1:]))


def fit(
    table: Table, leave_out: int | None = None, trees: int = TREES, caution: float = 100.0
) -> Judge:
    names, used = table.names, (table.weights > 0) & (table.folds != leave_out)
    booster = HistGradientBoostingClassifier(
        learning_rate=0.08,
        max_iter=trees,
        max_depth=DEPTH,
        max_leaf_nodes=40,
        min_samples_leaf=30,
        l2_regularization=caution,
        max_features=0.15,
        monotonic_cst=[(name in RISING.split()) - (name in FALLING.split()) for name in names],
        early_stopping=False,
        random_state=0,
    )
    booster.fit(table.values[used], table.labels[used], table.weights[used])
    judge = as_judge(booster, names)
    sample = table.values[:2000]
    ours = judge.probabilities(dict(zip(names, sample.T, strict=True)))
    # The judge stops early where a case is hopeless.
    assert np.abs(ours - booster.predict_proba(sample)[:, 1])[ours > 1e-3].mean() < 1e-4
    return judge


def as_judge(booster: HistGradientBoostingClassifier, names: list[str]) -> Judge:
    """Copy out the trees. scikit-learn has no public way to, so `fit` checks the copy."""
    shape = len(booster._predictors), 1 << DEPTH
    judge = Judge(
        names, np.zeros(shape, np.uint8), np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    )

    def copy(tree: int, nodes: np.ndarray, source: int, place: int) -> None:
        node = nodes[source]
        if place >= 1 << DEPTH:
            judge.leaves[tree, place - (1 << DEPTH)] = node["value"]
            return
        judge.features[tree, place] = node["feature_idx"]
        judge.thresholds[tree, place] = node["num_threshold"]
        for side, name in enumerate(("left", "right")):
            copy(tree, nodes, source if node["is_leaf"] else node[name], 2 * place + side)

    for tree, (predictor,) in enumerate(booster._predictors):
        copy(tree, predictor.nodes, 0, 1)
    judge.leaves[0] += booster._baseline_prediction.item()
    for array in (judge.features, judge.thresholds, judge.leaves):
        array.flags.writeable = False
    return judge
