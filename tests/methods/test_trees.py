"""phonate's own trees, against planted truths and scikit-learn's."""

import numpy as np
import pytest
from sklearn import ensemble
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.tree import DecisionTreeRegressor

from phonate.methods.classifiers.trees import BoostedTrees, ExtraTrees
from phonate.methods.regression.estimators import RegressionForest
from phonate.methods.trees.ensembles import forest
from phonate.methods.trees.growing import Growth, grow


def table(seed, rows):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 9)).astype(np.float32)
    return X, X[:, 0] * X[:, 1] + X[:, 2] + random.normal(size=rows)


@pytest.mark.parametrize("seed", range(5))
def test_with_fine_cuts_a_tree_is_the_best_least_squares_tree(seed):
    random = np.random.default_rng(seed)
    X = random.integers(30, size=(200, 1)).astype(np.float32)
    targets, weights = random.normal(size=(200, 2)), random.uniform(0.1, 1, 200)
    tree = grow(X.T.copy(), targets, weights, np.arange(200)[np.newaxis], Growth(64, 5, 4), random)
    peer = DecisionTreeRegressor(max_depth=4, min_samples_leaf=5).fit(X, targets, weights)
    np.testing.assert_allclose(tree.total(X), peer.predict(X), atol=1e-12)


def test_the_one_column_that_varies_is_found_and_rows_that_agree_stay_together():
    X = np.zeros((60, 50), np.float32)
    X[30:, 17] = 1
    trees = forest(X, X[:, [17]] * 0.7, np.full(60, 0.1), 20, seed=0)
    np.testing.assert_allclose(trees.total(X), X[:, [17]] * 0.7)
    assert (np.count_nonzero(trees.left, axis=1) == 1).all()


def test_values_one_float32_step_apart_make_no_empty_leaf():
    X = np.float32([[1], [1 + 2**-23]]).repeat(10, axis=0)
    trees = forest(X, np.full((20, 1), 5.0) + (X > 1), np.ones(20), 50, seed=0)
    assert 5 <= trees.total(np.float32([[0], [1], [2]])).min() <= trees.total(X).max() <= 6


def test_the_ensembles_answer_as_scikit_learns_do():
    (X, score), (new, truth) = table(0, 400), table(1, 2000)
    peer = ensemble.ExtraTreesClassifier(min_samples_leaf=3, random_state=0, class_weight="balanced")
    boosted = ensemble.GradientBoostingClassifier(
        learning_rate=0.05,
        n_estimators=150,
        subsample=0.5,
        max_features="sqrt",
        min_samples_leaf=5,
        random_state=0,
    )
    for own, expected in (
        (ExtraTrees(), 6 * (peer.fit(X, score > 0).predict_proba(new)[:, 1] - 0.5)),
        (BoostedTrees(), boosted.fit(X, score > 0).decision_function(new)),
    ):
        margins = own.fit(X, score > 0).decision_function(new)
        assert np.corrcoef(margins, expected)[0, 1] > 0.9
        assert margins.std() == pytest.approx(expected.std(), rel=0.1)
        assert roc_auc_score(truth > 0, margins) > roc_auc_score(truth > 0, expected) - 0.02

    peer = ensemble.RandomForestRegressor(min_samples_leaf=3, max_features="sqrt", random_state=0).fit(
        X, score
    )
    estimates = RegressionForest(extreme=False).fit(X, score).predict(new)
    assert r2_score(truth, estimates) == pytest.approx(r2_score(truth, peer.predict(new)), abs=0.03)
