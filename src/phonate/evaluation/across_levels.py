"""The mean of a figure over sites, with an interval that treats the sites as a sample of those there could be."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit, stdtrit

from phonate.cohort.covariate import Covariate
from phonate.evaluation.bootstrap import UNMEASURED, Z_95, Estimate

MOST_FITS = 20
"""With more levels than this, several are left out together, each still whole."""


def level_batches(covariate: Covariate) -> list[np.ndarray]:
    """Masks of the rows to leave out together."""
    sizes = pd.Series(covariate.values[covariate.present]).value_counts().sort_index()
    order = sizes.sort_values(ascending=False, kind="stable").index
    starts = range(min(MOST_FITS, len(order)))
    return [pd.Series(covariate.values).isin(order[start::MOST_FITS]).to_numpy() for start in starts]


def mean_across_levels(values: np.ndarray, variances: np.ndarray, inflation: float) -> Estimate:
    """A random-effects mean of figures between 0 and 1, given the variance of each. It takes two or more.

    The weights are DerSimonian and Laird's. The interval is Hartung and Knapp's, on the logit scale, with one
    degree of freedom fewer than there are levels. Levels that happen to agree cannot make it narrower than
    their people allow, with the variance multiplied by `inflation`.
    """
    count = len(values)
    if count < 2:
        return UNMEASURED
    precisions = 1 / variances
    scatter = precisions @ (values - np.average(values, weights=precisions)) ** 2
    between = max(0, scatter - (count - 1)) / (precisions.sum() - precisions @ precisions / precisions.sum())
    weights = 1 / (variances + between)
    mean = float(np.average(values, weights=weights))
    variance = max(1, weights @ (values - mean) ** 2 / (count - 1)) / weights.sum()
    reach = max(stdtrit(count - 1, 0.975) * np.sqrt(variance), Z_95 * np.sqrt(inflation / precisions.sum()))
    edge = min(reach, 0.5) / 2  # the logit of a perfect figure is infinite
    centre = float(np.clip(mean, edge, 1 - edge))
    low, high = expit(logit(centre) + np.array([-1, 1]) * reach / (centre * (1 - centre))).tolist()
    return Estimate(value=mean, low=min(low, mean), high=max(high, mean))
