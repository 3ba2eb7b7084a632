"""The test of whether a score tells anything that the covariates do not."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.special import ndtr
from sklearn.linear_model import LogisticRegression

from phonate.cohort.covariate import AGE, DEVICE, SEX, SITE, Covariate, Role
from phonate.cohort.outcome import Binary
from phonate.evaluation.binary.adjustment import aligned_margins
from phonate.evaluation.bootstrap import Bootstrap
from phonate.evaluation.covariates import design_matrix, indicators, standardised, sums_by_person

# A slight penalty keeps the covariates' model finite when they separate the classes.
_RIDGE = 0.01


def added_value_p(
    margins: np.ndarray, covariates: Sequence[Covariate], rows: np.ndarray, bootstrap: Bootstrap[Binary]
) -> float:
    """One-sided p for the margin in a logistic model of the label that already has the covariates.

    This is the score form of the likelihood-ratio test, which allows people to have many recordings. Its
    variance is inflated as the intervals' is.
    """
    covariates = with_chains(covariates)
    rows = _comparable(covariates, bootstrap.outcome.values, rows)
    labels, weights, people = bootstrap.outcome.values[rows], bootstrap.weights[rows], bootstrap.people[rows]
    if len(np.unique(labels)) < 2:
        return 1.0
    given = [one.take(rows) for one in covariates]
    columns = covariate_columns(given, len(labels))
    count = len(np.unique(people))
    free = count - columns.shape[1] + sum(not one.is_numeric for one in given)
    if free <= 0:
        return 1.0
    # The weights set the penalty, since scikit-learn's releases name its own parameter differently.
    model = LogisticRegression(solver="newton-cholesky", tol=1e-6, fit_intercept=False)
    chance = model.fit(columns, labels, weights / _RIDGE).predict_proba(columns)[:, 1]
    information = weights * chance * (1 - chance)
    voice = aligned_margins(margins, bootstrap)[:, rows].T
    weighted = columns.T @ sparse.diags_array(information)
    normal = weighted @ columns + 1e-9 * sparse.eye_array(columns.shape[1])
    new = voice - columns @ splu(normal.tocsc()).solve(weighted @ voice)
    if new.std() <= 1e-5 * voice.std():
        return 1.0
    scores = sums_by_person((weights * (labels - chance))[:, np.newaxis] * new, people)
    # Where the covariates all but separate the classes the observed variance vanishes, so the model's is a floor.
    variance = np.maximum((scores**2).sum(axis=0), (weights * information) @ new**2)
    # Each coefficient absorbs one person's worth of variance, which is half of it where sites hold two people.
    variance *= bootstrap.inflation * count / free
    return float(ndtr(-(scores.sum(axis=0) / np.sqrt(np.maximum(variance, 1e-300))).mean()))


def with_chains(covariates: Sequence[Covariate]) -> list[Covariate]:
    """With site and device as one category, since a model can hear a certain phone in a certain room."""
    chain = [one for one in covariates if one.name in (SITE.name, DEVICE.name)]
    if len(chain) < 2:
        return list(covariates)
    both = chain[0].with_values(chain[0].values + "\n" + chain[1].values)
    return [both, *(one for one in covariates if one not in chain)]


def _comparable(covariates: Sequence[Covariate], labels: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`rows`, less the levels that hold one class only. There the level says all, and a score can add nothing."""
    while True:
        kept = rows.copy()
        for one in covariates:
            if not one.is_numeric:
                kept[kept] = pd.Series(labels[kept]).groupby(one.values[kept]).transform("nunique") == 2
        if kept.sum() == rows.sum():
            return rows
        rows = kept


def covariate_columns(covariates: Sequence[Covariate], rows: int) -> sparse.csr_array:
    numbers = _numbers(covariates, rows)
    dense = np.hstack([np.ones((rows, 1)), numbers, _curves(covariates, rows)])
    levels = [indicators(one) for one in covariates if not one.is_numeric]
    return sparse.hstack([sparse.csr_array(dense), *levels], format="csr")


def with_curves(covariates: Sequence[Covariate], rows: int) -> list[Covariate]:
    """With every term that the test of added value allows for, as covariates that a baseline can be fitted to."""
    curves = [Covariate("curve", Role.RIVAL, column) for column in _curves(covariates, rows).T]
    return [*with_chains(covariates), *curves]


def _numbers(covariates: Sequence[Covariate], rows: int) -> np.ndarray:
    return standardised(design_matrix([one for one in covariates if one.is_numeric], rows), slice(None))


def _curves(covariates: Sequence[Covariate], rows: int) -> np.ndarray:
    """The numbers' squares, and age by sex, so that no curve of age is credited to the voice."""
    squares, named = _numbers(covariates, rows) ** 2, {one.name: one for one in covariates}
    if AGE.name not in named or SEX.name not in named:
        return squares
    age, sex = (standardised(design_matrix([named[one.name]], rows), slice(None)) for one in (AGE, SEX))
    return np.hstack([squares, age * sex[:, 1:]])
