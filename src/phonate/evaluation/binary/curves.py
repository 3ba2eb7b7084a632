"""The numbers behind the report's curves."""

import numpy as np
from sklearn.metrics import roc_curve

from phonate.cohort.outcome import Binary
from phonate.core.records import Number, Record
from phonate.evaluation.bootstrap import Bootstrap, Estimate
from phonate.evaluation.crossvalidation import HeldOut

_ROC_GRID = np.linspace(0, 1, 201)
_PEOPLE_PER_BIN = 15
_DECISION_POINTS = 25


class Roc(Record):
    false_positive_rate: list[Number]
    sensitivity: list[Number]


class CalibrationPoint(Record):
    """Recordings of like score: their mean `score`, and the share of them that are cases."""

    score: Number
    people: Number
    observed: Estimate


class NetBenefit(Record):
    """Of referring those whose risk exceeds `risk` by the `model`, and of referring everyone."""

    risk: Number
    model: Estimate
    refer_all: Number


def roc(held: HeldOut, bootstrap: Bootstrap[Binary]) -> Roc | None:
    """The folds' curves, averaged vertically, so that its area is the reported AUC."""
    curves = []
    for repeat, test in bootstrap.split.tests():
        if len(np.unique(bootstrap.outcome.values[test])) == 2:
            false, true, _ = roc_curve(
                bootstrap.outcome.values[test],
                held.margins[repeat, test],
                sample_weight=bootstrap.weights[test],
            )
            curves.append(np.interp(_ROC_GRID, false, true))
    if not curves:
        return None
    return Roc(
        false_positive_rate=_ROC_GRID.round(3).tolist(), sensitivity=np.mean(curves, axis=0).round(4).tolist()
    )


def calibration(held: HeldOut, bootstrap: Bootstrap[Binary]) -> list[CalibrationPoint]:
    """The share of cases among recordings of like score, in bins of equal size."""
    count = int(np.clip(bootstrap.weights.sum() // _PEOPLE_PER_BIN, 2, 10))
    edges = np.quantile(held.scores, np.linspace(0, 1, count + 1)[1:-1])
    bins = np.searchsorted(edges, held.scores)
    points = []
    for index in np.unique(bins):
        inside = bins == index
        mass = bootstrap.total(inside.mean(axis=0))
        with np.errstate(invalid="ignore"):
            observed = bootstrap.total(inside.mean(axis=0) * bootstrap.outcome.values) / mass
        score = bootstrap.total((inside * held.scores).mean(axis=0))[0] / mass[0]
        points.append(
            CalibrationPoint(
                score=score, people=mass[0], observed=bootstrap.share(observed, inside.any(axis=0))
            )
        )
    return points


def decision(
    held: HeldOut, bootstrap: Bootstrap[Binary], prevalence: float, training_share: float
) -> list[NetBenefit]:
    """Net benefit per person screened (Vickers & Elkin), with the scores moved to the stated prevalence.

    `training_share` is the share of cases that the scores were calibrated at.
    """
    cases = bootstrap.outcome.cases
    if cases.all() or not cases.any():
        return []
    points = []
    for risk in np.linspace(0, min(0.8, 6 * prevalence), _DECISION_POINTS + 1)[1:]:
        harm = risk / (1 - risk)
        odds = harm * (1 - prevalence) / prevalence * training_share / (1 - training_share)
        flagged = (held.scores > odds / (1 + odds)).mean(axis=0)
        cost = harm * (1 - prevalence)
        benefit = prevalence * bootstrap.mean(flagged, cases) - cost * bootstrap.mean(flagged, ~cases)
        points.append(NetBenefit(risk=risk, model=bootstrap.difference(benefit), refer_all=prevalence - cost))
    return points
