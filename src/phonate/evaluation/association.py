"""Whether a covariate goes with something else, such as the label. A person's recordings are one observation."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, lsqr
from scipy.special import chdtrc

from phonate.cohort.covariate import Covariate
from phonate.core.statistics import person_weights
from phonate.evaluation.covariates import indicators

# A number is tested for a trend and for a U shape, and the trend gets this share of the error rate.
_TREND_SHARE = 0.8
_ALONE = "\n"  # no cell's value


@dataclass(frozen=True)
class Association:
    p: float
    risk: np.ndarray
    """For each row, the function of the covariate that goes best with the targets."""


def association(covariate: Covariate, targets: np.ndarray, people: np.ndarray) -> Association:
    """A score test of independence, on ranks or levels. The covariate must be known in every row."""
    if not covariate.varies or np.ptp(targets) == 0:
        return Association(1.0, np.zeros(len(targets)))
    people = pd.factorize(people)[0]
    if not covariate.is_numeric:
        return _of_levels(covariate, targets, people)
    ranks = pd.Series(covariate.values).rank().to_numpy()
    if len(np.unique(ranks)) == 2:
        return Association(_trend_p(ranks, targets, people), ranks)
    shapes = [(ranks, _TREND_SHARE), (np.abs(ranks - ranks.mean()), 1 - _TREND_SHARE)]
    found = [Association(min(1.0, _trend_p(risk, targets, people) / share), risk) for risk, share in shapes]
    return min(found, key=lambda one: one.p)


def _residuals(targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weights * (targets - np.average(targets, weights=weights))


def _trend_p(values: np.ndarray, targets: np.ndarray, people: np.ndarray) -> float:
    weights = person_weights(people)
    scores = np.bincount(
        people, _residuals(targets, weights) * (values - np.average(values, weights=weights))
    )
    return float(chdtrc(1, scores.sum() ** 2 / (scores @ scores))) if scores.any() else 1.0


def _of_levels(category: Covariate, targets: np.ndarray, people: np.ndarray) -> Association:
    """Levels of two people count like any other. A level of one can show nothing, so those are tested as one."""
    alone = pd.Series(people).groupby(category.values).transform("nunique").to_numpy() == 1
    levels = indicators(category.with_values(np.where(alone, _ALONE, category.values)))
    weights = person_weights(people)
    residuals, sizes = _residuals(targets, weights), weights @ levels
    risk = levels @ ((weights * targets) @ levels / sizes)
    if len(sizes) < 2:
        return Association(1.0, risk)
    # Each person's scores are a row of `sums` less `totals` times the levels' shares. The statistic is the part
    # of a vector of ones that those columns explain, which needs no matrix of people by levels to be filled in.
    sums = sparse.csr_array((residuals, (people, np.arange(len(people))))) @ levels
    totals, shares, scale = np.bincount(people, residuals), sizes / sizes.sum(), sizes**-0.5
    scores = LinearOperator(
        sums.shape,
        matvec=lambda x: sums @ (scale * x) - totals * (shares @ (scale * x)),
        rmatvec=lambda y: scale * (y @ sums - shares * (totals @ y)),
        dtype=np.float64,
    )
    explained = scores @ lsqr(scores, np.ones(len(totals)), atol=1e-10, btol=1e-10)[0]
    return Association(float(chdtrc(len(sizes) - 1, explained.sum())), risk)
