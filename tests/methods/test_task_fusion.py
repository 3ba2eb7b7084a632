"""Fusion on tables of ready features, where each task's true worth is known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline

import phonate
from phonate.graph.run import open_session
from phonate.methods.classifiers.logistic import ShrunkLogistic
from phonate.methods.export.converters import to_onnx
from phonate.methods.fitting.tuning import Tuned
from phonate.methods.fusion.tasks import Part, TaskFusion

WIDTH = 4


def visits(random, count, separations, chances=None):
    """Each task's first feature separates the classes. `chances` are of having it, for controls and for cases."""
    labels = np.arange(count) % 2
    X = random.normal(size=(count, len(separations), WIDTH)).astype(np.float32)
    X[:, :, 0] += np.outer(labels, separations)
    if chances:
        X[random.random(X.shape[:2]) > np.transpose(chances)[labels]] = np.nan
    return X.reshape(count, -1), labels


def fitted(X, labels, tasks):
    estimator = Tuned(make_pipeline(ShrunkLogistic()))
    parts = [Part(str(task), estimator, slice(task * WIDTH, (task + 1) * WIDTH), slice(0)) for task in tasks]
    return TaskFusion(parts).fit(X, labels)


def mean_aucs(separations, choices, chances=None):
    aucs = []
    for seed in range(8):
        random = np.random.default_rng(seed)
        training, (X, labels) = (visits(random, count, separations, chances) for count in (200, 4000))
        aucs.append(
            [roc_auc_score(labels, fitted(*training, tasks).decision_function(X)) for tasks in choices]
        )
    return np.mean(aucs, axis=0)


def test_independent_tasks_give_nearly_the_ideal_gain():
    alone, both = mean_aucs([1, 1], [[0], [0, 1]])
    assert both - alone > 0.9 * (0.8413 - 0.7602)  # Φ(1) − Φ(1/√2)


def test_a_useless_task_costs_little():
    alone, both = mean_aucs([1, 0], [[0], [0, 1]])
    assert both > alone - 0.01


def test_which_tasks_are_missing_does_not_give_the_label_away():
    (auc,) = mean_aucs([0, 0], [[0, 1]], chances=[(1, 1), (0.1, 0.95)])
    assert auc == pytest.approx(0.5, abs=0.03)


def test_a_task_that_only_cases_did_has_no_say():
    X, labels = visits(np.random.default_rng(0), 100, [1, 3], chances=[(1, 1), (0, 1)])
    assert np.array_equal(
        fitted(X, labels, [0, 1]).decision_function(X), fitted(X, labels, [0]).decision_function(X)
    )


def test_a_task_given_twice_shares_its_weight():
    X, labels = visits(np.random.default_rng(0), 600, [1, 1])
    weights = fitted(X, labels, [0, 1]).weights_
    twice = TaskFusion(
        [*fitted(X, labels, [0, 1]).parts, fitted(X, labels, [1]).parts[0]._replace(task="again")]
    )
    again = twice.fit(X, labels).weights_
    assert [again[0], again[1] + again[2]] == pytest.approx(weights, rel=0.1)


def test_the_graph_scores_visits_that_lack_a_task():
    X, labels = visits(np.random.default_rng(0), 120, [1, 1], chances=[(0.7, 0.7), (0.7, 0.7)])
    fusion = fitted(X, labels, [0, 1])
    (margins,) = open_session(to_onnx(fusion)).run(None, {"features": X})
    assert margins[:, 0] == pytest.approx(fusion.decision_function(X), abs=1e-6)
    assert not margins[np.isnan(X).all(axis=1)].any()


def test_a_severity_rule_over_tasks_is_studied_and_reported(tmp_path):
    random = np.random.default_rng(0)
    labels = np.arange(60) % 2
    people = pd.DataFrame(
        {"person": range(60), "label": labels, "total": 6 * labels + random.integers(0, 12, 60)}
    )
    rows = pd.concat([people.assign(task="a"), people[:50].assign(task="b")], ignore_index=True)
    rows[["mfcc0", "mfcc1"]] = random.normal(size=(len(rows), 2)) + rows[["label"]].to_numpy()
    cohort = phonate.read_cohort(rows, target="label", severity="total")
    study = phonate.run_study(cohort, "table-logistic+severity", folds=2, repeats=1, jobs=1)
    study.save(tmp_path)
    assert study.results["people"] == 60
    assert "What each task adds" in (tmp_path / "report.html").read_text("utf-8")
