"""A category of many levels enters a baseline as one column, since a coefficient for each level would fit noise."""

import numpy as np
import pandas as pd

from phonate.cohort.covariate import Covariate
from phonate.evaluation.bootstrap import Bootstrap

_MOST_DUMMIES = 20
_PRIOR_PEOPLE = 2


def has_many_levels(covariate: Covariate) -> bool:
    return not covariate.is_numeric and len(covariate.levels) > _MOST_DUMMIES


def level_effect(
    category: Covariate, targets: np.ndarray, bootstrap: Bootstrap, train: np.ndarray
) -> np.ndarray:
    """For each row, how far the mean target of the other training people of its level exceeds the cohort's."""
    weights = bootstrap.weights * (train & category.present)
    mean = np.average(targets, weights=bootstrap.weights * train)
    parts = pd.DataFrame({"excess": weights * (targets - mean), "people": weights})
    level = pd.factorize(category.values)[0]
    others = parts.groupby(level).transform("sum") - parts.groupby([level, bootstrap.people]).transform("sum")
    return (others["excess"] / (others["people"] + _PRIOR_PEOPLE)).to_numpy()
