"""The mean of a figure over sites, with an interval that treats the sites as a sample of those there could be."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit, stdtrit

from phonate.cohort.covariate import Covariate
from phonate.evaluation.bootstrap import UNMEASURED, Z_95, Estimate

MOST_FITS = 20
"""With more levels than this, several are left out together, each still whole."""
# As shares of the way from chance to perfect: what is as good as chance, and a fall that matters.
_NEAR_CHANCE, _NOTABLE_FALL = 0.1, 0.2


@dataclass(frozen=True)
class CarryOver:
    """How a model does on levels that it did not learn from, against how it does with all levels mixed."""

    failing_levels: list[str]
    is_weaker: bool
    """Whether it does worse there, or is not shown to work."""
    is_lost: bool
    """Whether nothing is left of the result."""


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


def carry_over(
    mean: Estimate, by_level: Mapping[str, Estimate], level_count: int, *, mixed: Estimate, chance: float
) -> CarryOver:
    """From a figure that runs from `chance` to 1: its `mean` over the levels, and its value in the large ones."""
    failing = [level for level, one in by_level.items() if one.low <= chance and one.high < mixed.low]
    # Two or three sites leave the mean's interval wide however well each does, so each may speak for itself.
    works_at_each = len(by_level) == level_count and all(one.low > chance for one in by_level.values())
    fell = mean.value < mixed.value - _NOTABLE_FALL * (1 - chance)
    return CarryOver(
        failing,
        is_weaker=bool(failing) or fell or not (mean.low > chance or works_at_each),
        is_lost=mean.value <= chance + _NEAR_CHANCE * (1 - chance),
    )
