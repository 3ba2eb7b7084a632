"""How well covariates predict the label with no voice."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phonate.cohort.covariate import Covariate
from phonate.cohort.outcome import Binary
from phonate.core.statistics import fit_logistic, person_weights, sigmoid, weighted_auc
from phonate.evaluation.association import association
from phonate.evaluation.bootstrap import Bootstrap
from phonate.evaluation.covariates import design_matrix, standardised
from phonate.evaluation.crossvalidation import HeldOut
from phonate.evaluation.many_levels import has_many_levels, level_effect

_RIDGE = 1.0


@dataclass(frozen=True)
class Separation:
    p: float
    auc: float
    """Of the covariate by itself in this cohort, whichever way it points."""


def separation(covariate: Covariate, outcome: Binary, people: np.ndarray) -> Separation:
    """How far a covariate tells cases from controls, among the rows that have it."""
    rows = covariate.present
    covariate, labels, people = covariate.take(rows), outcome.values[rows], people[rows]
    if not covariate.varies or len(np.unique(labels)) < 2:
        return Separation(1.0, 0.5)
    found = association(covariate, labels, people)
    auc = float(weighted_auc(found.risk, labels, person_weights(people)))
    return Separation(found.p, max(auc, 1 - auc))


def fit_baseline(
    covariates: Sequence[Covariate], bootstrap: Bootstrap[Binary], voice: HeldOut | None = None
) -> HeldOut:
    """Logistic regression on `covariates`, in the study's own folds; with `voice`, on its margin as well."""
    folds = bootstrap.split.folds
    crowded = [one for one in covariates if has_many_levels(one)]
    columns = design_matrix([one for one in covariates if one not in crowded], folds.shape[1])
    log_odds, flagged = np.empty(folds.shape), np.empty(folds.shape, bool)
    for repeat, test in bootstrap.split.tests():
        fold = folds[repeat, test[0]]
        train = folds[repeat] != fold
        further = [level_effect(one, bootstrap.outcome.values, bootstrap, train) for one in crowded]
        further += [_margins_in_fold(voice, repeat, fold)] if voice else []
        inputs = standardised(np.column_stack([columns, *further]), train)
        labels, weights = bootstrap.outcome.values[train], bootstrap.weights[train]
        coefficients = fit_logistic(inputs[train], labels, weights, _RIDGE)
        # Rounded, so that equal rows tie whatever their place in the matrix product.
        log_odds[repeat, test] = (coefficients[0] + inputs[test] @ coefficients[1:]).round(10)
        flagged[repeat, test] = sigmoid(log_odds[repeat, test]) > np.average(labels, weights=weights) + 1e-9
    return HeldOut(log_odds, sigmoid(log_odds), flagged)


def _margins_in_fold(voice: HeldOut, repeat: int, fold: int) -> np.ndarray:
    """Margins that no test label of this fold has touched: the inner folds', or those of a saved model."""
    return voice.margins[0] if voice.margins_by_fold is None else voice.margins_by_fold[repeat, fold]
