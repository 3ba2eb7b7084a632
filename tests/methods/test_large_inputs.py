"""The forms that large studies use give the numbers of the plain ones."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import phonate
from phonate.evaluation.binary.adjustment import _auc_by_draw
from phonate.methods.preparation.moments import moments
from phonate.methods.preparation.scaling import Scale


def test_moments_are_numpys_whatever_the_mean_and_the_gaps():
    random = np.random.default_rng(0)
    X = random.normal([0, 1e9, -5, 0], [1, 1e-3, 0, 1e6], (40_000, 4))
    X[random.random(X.shape) < 0.1] = np.nan
    np.testing.assert_allclose(
        moments(X), [np.nanmean(X, axis=0), np.nanstd(X, axis=0)], rtol=1e-4, atol=1e-9
    )


def test_the_squashing_is_tanh_and_can_work_in_place():
    X = np.random.default_rng(0).standard_cauchy((5000, 30))
    scale, before = Scale("robust").fit(X), X.copy()
    expected = 3 * np.tanh((X - scale.centre_) * scale.factor_ / 3)
    np.testing.assert_allclose(scale.transform(X), expected, rtol=1e-13, atol=1e-15)
    np.testing.assert_array_equal(X, before)
    np.testing.assert_allclose(scale.transform(X, copy=False), expected, rtol=1e-13, atol=1e-15)


def test_each_draws_auc_counts_ties_as_scikit_learn_does():
    random = np.random.default_rng(0)
    scores, labels = random.integers(5, size=(20, 40)) * 1.0, random.integers(2, size=40)
    weights = random.poisson(1, scores.shape) * 1.0
    expected = [
        roc_auc_score(labels, row, sample_weight=own) for row, own in zip(scores, weights, strict=True)
    ]
    assert _auc_by_draw(scores, labels, weights) == pytest.approx(expected)


def test_a_study_on_threads_has_the_numbers_of_one_on_a_single_core(tmp_path, monkeypatch):
    values = np.random.default_rng(0).normal(size=(60, 8))
    table = pd.DataFrame(values).add_prefix("mfcc").assign(person=range(60), ill=[0, 1] * 30)
    table.to_csv(tmp_path / "table.csv", index=False)
    cohort = phonate.read_cohort(tmp_path / "table.csv", target="ill")
    before, alone = cohort.features.copy(), phonate.run_study(cohort, repeats=1, jobs=1)
    monkeypatch.setattr("phonate.evaluation.folds.LARGE_BYTES", 0)
    monkeypatch.setattr("phonate.core.parallel.Workers.map", lambda *_: pytest.fail("ran on processes"))
    pd.testing.assert_frame_equal(phonate.run_study(cohort, repeats=1, jobs=3).predictions, alone.predictions)
    np.testing.assert_array_equal(cohort.features, before)
