"""ICC(2,1): the absolute agreement of single values (Shrout & Fleiss 1979)."""

import numpy as np
import pandas as pd
from scipy import sparse, stats

from phonate.evaluation.bootstrap import UNMEASURED, Estimate


def icc(values: np.ndarray, people: np.ndarray, occasions: np.ndarray) -> Estimate:
    """The share of the variance that lies between people, with its 95% interval (McGraw & Wong 1996).

    There is at most one value for each person and occasion. The variances come from Henderson's third method,
    which is the usual two-way analysis when nobody misses an occasion, and drops nobody who does.

    >>> scores = np.array([1.0, 2, 3, 4, 5, 6])
    >>> round(icc(scores, np.array([0, 0, 1, 1, 2, 2]), np.array([0, 1, 0, 1, 0, 1])).value, 3)
    0.889
    """
    people, occasions = pd.factorize(people)[0], pd.factorize(occasions)[0]
    count, n, k = len(values), people.max(initial=-1) + 1, occasions.max(initial=-1) + 1
    if count < n + k or min(n, k) < 2 or not np.ptp(values):
        return UNMEASURED
    within_people, within_occasions = _centred(values, people), _centred(values, occasions)
    error_ss, occasion_df = _error(within_people, people, occasions)
    error_df = count - n - occasion_df
    error = max(error_ss / error_df, 1e-12 * values.var())
    of_people = (within_occasions @ within_occasions - (count - k) * error) / (count - k)
    of_occasions = (within_people @ within_people - (count - n) * error) / (count - n)
    value = of_people / (of_people + of_occasions + error)

    k = count / n
    people_ms, occasion_ms = k * of_people + error, n * of_occasions + error
    a, b = k * value * occasion_ms, (n * (1 + (k - 1) * value) - k * value) * error
    df = (a + b) ** 2 / (a**2 / occasion_df + b**2 / error_df)
    rest = k * occasion_ms + (k * n - k - n) * error
    low, high = (
        n * (people_ms - f * error) / (f * rest + n * people_ms)
        for f in stats.f.ppf([0.975, 0.025], n - 1, df)
    )
    return Estimate(value=value, low=low, high=high)


def _centred(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return values - (np.bincount(groups, values) / np.bincount(groups))[groups]


def _error(within_people: np.ndarray, people: np.ndarray, occasions: np.ndarray) -> tuple[float, int]:
    """The sum of squares left once people and occasions are both fitted, and the occasions' degrees of freedom."""
    present = sparse.csr_array((np.ones(len(people)), (people, occasions)))
    shares = sparse.csr_array((1 / np.bincount(people)[people], (people, occasions)))
    information = np.diag(np.bincount(occasions)) - (present.T @ shares).toarray()
    totals = np.bincount(occasions, within_people)
    effects, _, rank, _ = np.linalg.lstsq(information, totals, rcond=1e-9)
    return float(within_people @ within_people - effects @ totals), int(rank)
