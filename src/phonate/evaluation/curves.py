"""The numbers behind the report's curves."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.metrics import roc_curve

from phonate.evaluation.crossvalidation import HeldOut
from phonate.evaluation.resampling import Resampler

_ROC_GRID = np.linspace(0, 1, 201)
_PEOPLE_PER_BIN = 15
_DECISION_POINTS = 25
_TOP_FEATURES = 12


def roc(held: HeldOut, sample: Resampler) -> dict[str, list[float]] | None:
    """The folds' curves, averaged vertically, so that its area is the reported AUC."""
    curves = []
    for repeat, test in sample.tests():
        if len(np.unique(sample.labels[test])) == 2:
            false, true, _ = roc_curve(
                sample.labels[test], held.margins[repeat, test], sample_weight=sample.weights[test]
            )
            curves.append(np.interp(_ROC_GRID, false, true))
    if not curves:
        return None
    return {
        "false_positive_rate": _ROC_GRID.round(3).tolist(),
        "sensitivity": np.mean(curves, axis=0).round(4).tolist(),
    }


def calibration(held: HeldOut, sample: Resampler) -> list[dict[str, Any]]:
    """The share of cases among recordings of like score, in bins of equal size."""
    count = int(np.clip(sample.weights.sum() // _PEOPLE_PER_BIN, 2, 10))
    edges = np.quantile(held.scores, np.linspace(0, 1, count + 1)[1:-1])
    bins = np.searchsorted(edges, held.scores)
    points = []
    for index in np.unique(bins):
        inside = bins == index
        mass = sample.total(inside.mean(axis=0))
        with np.errstate(invalid="ignore"):
            observed = sample.total(inside.mean(axis=0) * sample.labels) / mass
        score = sample.total((inside * held.scores).mean(axis=0))[0] / mass[0]
        points.append(
            {"score": score, "people": mass[0], "observed": sample.share(observed, inside.any(axis=0))}
        )
    return points


def decision(
    held: HeldOut, sample: Resampler, prevalence: float, training_share: float
) -> list[dict[str, Any]]:
    """Net benefit per person screened (Vickers & Elkin), with the scores moved to the stated prevalence.

    `training_share` is the share of cases that the scores were calibrated at.
    """
    cases = sample.labels == 1
    if cases.all() or not cases.any():
        return []
    points = []
    for risk in np.linspace(0, min(0.8, 6 * prevalence), _DECISION_POINTS + 1)[1:]:
        harm = risk / (1 - risk)
        odds = harm * (1 - prevalence) / prevalence * training_share / (1 - training_share)
        flagged = (held.scores > odds / (1 + odds)).mean(axis=0)
        benefit = prevalence * sample.mean(flagged, cases) - harm * (1 - prevalence) * sample.mean(
            flagged, ~cases
        )
        points.append(
            {
                "risk": risk,
                "model": sample.difference(benefit),
                "refer_all": prevalence - harm * (1 - prevalence),
            }
        )
    return points


def leading_features(held: HeldOut, names: Sequence[str]) -> list[dict[str, Any]]:
    """The features that the score follows most closely, and how steadily across the folds' models."""
    if held.patterns is None:
        return []
    mean = held.patterns.mean(axis=0)
    leaders = np.argsort(-np.abs(held.patterns), axis=1, kind="stable")[:, :_TOP_FEATURES]
    return [
        {
            "name": names[column],
            "correlation": float(mean[column]),
            "lowest": float(held.patterns[:, column].min()),
            "highest": float(held.patterns[:, column].max()),
            "share_of_folds": float((leaders == column).any(axis=1).mean()),
        }
        for column in np.argsort(-np.abs(mean), kind="stable")[:_TOP_FEATURES]
        if mean[column]
    ]
