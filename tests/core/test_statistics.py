import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from phonate.core.statistics import fit_logistic, person_folds, turns, weighted_auc, weighted_quantile


@pytest.mark.parametrize("seed", range(5))
def test_auc_and_logistic_regression_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    X, weights = random.normal(size=(80, 3)), random.random(80)
    labels = (X[:, 0] + random.normal(size=80) > 0.5).astype(int)
    tied = X[:, 0].round()
    assert weighted_auc(tied, labels, weights) == pytest.approx(
        roc_auc_score(labels, tied, sample_weight=weights)
    )
    theirs = LogisticRegression(C=2, tol=1e-10).fit(X, labels, sample_weight=weights)
    np.testing.assert_allclose(
        fit_logistic(X, labels, weights, 0.5), [*theirs.intercept_, *theirs.coef_[0]], atol=1e-5
    )


@pytest.mark.parametrize("seed", range(5))
def test_folds_keep_people_whole_and_classes_level(seed):
    random = np.random.default_rng(seed)
    people = random.permutation(np.repeat(np.arange(43), random.integers(1, 30, 43)))
    labels = (people < 11).astype(int)
    folds = person_folds(labels, people, 5, random)
    assert len(set(zip(people, folds, strict=True))) == 43
    for label in (0, 1):
        assert np.ptp([len(set(people[(folds == fold) & (labels == label)])) for fold in range(5)]) <= 1


def test_a_new_draw_falls_below_the_quantile_as_often_as_asked():
    samples = np.random.default_rng(0).random((2000, 30))
    assert np.mean([weighted_quantile(row, np.ones(30), 0.1) for row in samples]) == pytest.approx(
        0.1, abs=0.005
    )


def test_everybody_has_a_turn_before_anybody_has_two():
    people = np.array([5] * 6 + [2, 9, 9])
    assert sorted(people[turns(people, 0).argsort()[:3]]) == [2, 5, 9]
