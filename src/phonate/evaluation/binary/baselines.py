"""How well covariates predict the label with no voice."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from phonate.cohort.covariate import Covariate
from phonate.cohort.outcome import Binary
from phonate.core.statistics import fit_logistic, person_weights, sigmoid, weighted_auc
from phonate.evaluation.bootstrap import Bootstrap
from phonate.evaluation.covariates import design_matrix, standardised, sums_by_person
from phonate.evaluation.crossvalidation import HeldOut

_RIDGE = 1.0


@dataclass(frozen=True)
class Association:
    p: float
    auc: float
    """Of the covariate by itself in this cohort, whichever way it points."""


def association(covariate: Covariate, outcome: Binary, people: np.ndarray) -> Association:
    """A score test of independence, on ranks or levels, in which a person's recordings are one observation."""
    rows = covariate.present
    covariate, labels, people = covariate.take(rows), outcome.values[rows], people[rows]
    if not covariate.varies or len(np.unique(labels)) < 2:
        return Association(1.0, 0.5)
    if covariate.is_numeric:
        covariate = covariate.with_values(pd.Series(covariate.values).rank().to_numpy())
    weights = person_weights(people)
    columns = design_matrix([covariate], len(labels))
    residuals = weights * (labels - np.average(labels, weights=weights))
    centred = columns - np.average(columns, axis=0, weights=weights)
    scores = sums_by_person(residuals[:, np.newaxis] * centred, people)
    information, total = scores.T @ scores, scores.sum(axis=0)
    solution, _, rank, _ = np.linalg.lstsq(information, total, rcond=1e-10)
    risk = (
        columns[:, 0]
        if covariate.is_numeric
        else columns @ ((weights * labels) @ columns / (weights @ columns))
    )
    auc = float(weighted_auc(risk, labels, weights))
    return Association(float(chdtrc(max(rank, 1), total @ solution)), max(auc, 1 - auc))


def fit_baseline(
    covariates: Sequence[Covariate], bootstrap: Bootstrap[Binary], voice: HeldOut | None = None
) -> HeldOut:
    """Logistic regression on `covariates`, in the study's own folds; with `voice`, on its margin as well."""
    folds = bootstrap.split.folds
    columns = design_matrix(covariates, folds.shape[1])
    log_odds, flagged = np.empty(folds.shape), np.empty(folds.shape, bool)
    for repeat, test in bootstrap.split.tests():
        fold = folds[repeat, test[0]]
        train = folds[repeat] != fold
        inputs = np.column_stack([columns, _margins_in_fold(voice, repeat, fold)]) if voice else columns
        inputs = standardised(inputs, train)
        labels, weights = bootstrap.outcome.values[train], bootstrap.weights[train]
        coefficients = fit_logistic(inputs[train], labels, weights, _RIDGE)
        # Rounded, so that equal rows tie whatever their place in the matrix product.
        log_odds[repeat, test] = (coefficients[0] + inputs[test] @ coefficients[1:]).round(10)
        flagged[repeat, test] = sigmoid(log_odds[repeat, test]) > np.average(labels, weights=weights) + 1e-9
    return HeldOut(log_odds, sigmoid(log_odds), flagged)


def _margins_in_fold(voice: HeldOut, repeat: int, fold: int) -> np.ndarray:
    """Margins that no test label of this fold has touched: the inner folds', or those of a saved model."""
    return voice.margins[0] if voice.margins_by_fold is None else voice.margins_by_fold[repeat, fold]
