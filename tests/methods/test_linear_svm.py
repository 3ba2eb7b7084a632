import numpy as np
import pytest
from sklearn.svm import LinearSVC

from phonate.methods.classifiers.linear_svm import LinearSVM
from phonate.methods.preparation.selection import l1_selection, l2_selection, tree_selection


def planted(rows, columns, seed=0):
    """Only the first three columns know the label."""
    random = np.random.default_rng(seed)
    labels = (random.random(rows) < 0.3).astype(int)
    X = random.normal(1, 1, (rows, columns)).astype(np.float32)
    X[:, :3] += 1.5 * labels[:, np.newaxis]
    return X, labels


@pytest.mark.parametrize("penalty", ["l1", "l2"])
@pytest.mark.parametrize("cost", [0.05, 1])
@pytest.mark.parametrize("shape", [(60, 300), (200, 20)])
def test_weights_are_liblinears(penalty, cost, shape):
    X, labels = planted(*shape)
    people = np.r_[np.arange(40) // 2, 40 : len(X)]
    weights = np.where(people < 40, 0.5, 1)
    peer = LinearSVC(penalty=penalty, C=cost, dual=False, tol=1e-8, max_iter=100_000, random_state=0)
    peer.fit(X, labels, sample_weight=weights)
    ours = LinearSVM(penalty, cost).fit(X, labels, people)

    def objective(model):
        w = np.append(model.coef_, model.intercept_)
        slack = np.maximum(1 - (2 * labels - 1) * model.decision_function(X), 0)
        return (np.abs(w).sum() if penalty == "l1" else w @ w / 2) + cost * weights @ slack**2

    # L1 stops where liblinear does by default, which is short of the optimum.
    assert objective(ours) == pytest.approx(objective(peer), rel=2e-3 if penalty == "l1" else 1e-7)
    assert np.corrcoef(ours.coef_, peer.coef_[0])[0, 1] > 0.99


@pytest.mark.parametrize("selection", [l1_selection(0.05), l2_selection(), tree_selection()])
def test_selection_keeps_the_planted_columns_and_drops_most_others(selection):
    kept = selection.set_params(estimator__random_state=0).fit(*planted(120, 200)).get_support()
    assert kept[:3].all()
    assert kept.mean() < 0.5


def test_a_penalty_that_leaves_no_weight_keeps_every_column():
    assert l1_selection(1e-6).fit(*planted(30, 10)).get_support().all()
