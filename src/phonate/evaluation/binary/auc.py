"""The AUC in each draw of a bootstrap."""

import warnings

import numpy as np

from phonate.cohort.outcome import Binary
from phonate.core.statistics import weighted_auc
from phonate.evaluation.bootstrap import Bootstrap
from phonate.evaluation.splits import Split


def auc_draws(
    scores: np.ndarray,
    bootstrap: Bootstrap[Binary],
    rows: np.ndarray | bool = True,
    split: Split | None = None,
) -> np.ndarray:
    """Within each fold, then averaged over folds and repeats. `scores` has one row per repeat.

    Give `split` if the scores came from other folds than the bootstrap's.
    """
    labels = bootstrap.outcome.values
    return mean_over_folds(
        [
            weighted_auc(scores[repeat, test], labels[test], bootstrap.draw_weights(test))
            for repeat, test in (split or bootstrap.split).tests(rows)
        ]
    )


def mean_over_folds(values: list[np.ndarray]) -> np.ndarray:
    """A fold that lacks a class has no AUC, and does not count."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.nanmean(values, axis=0)


def at_least_chance(draws: np.ndarray) -> np.ndarray:
    """A baseline's AUC, moved up to 0.5 if it is lower, for measuring a gain from.

    Cross-validation often puts useless covariates well below chance, and that shortfall is no merit of the voice.
    """
    return draws + max(0.5 - draws[0], 0)
