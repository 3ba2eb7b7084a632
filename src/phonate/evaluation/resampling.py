"""95% intervals, from resampling people.

Resampling people over fixed scores sees each person only as a test case. In cross-validation each also
trains the models that score the others, which adds a covariance between folds. By Cauchy–Schwarz that is at
most as large as the variance already counted, and reaches it when the model fits noise. So the variance of
a cross-validated figure is doubled. benchmarks/audit.py measures the coverage that this gives.
"""

import math
import warnings
from typing import TypedDict

import numpy as np

from phonate.core.statistics import commonest_labels, person_weights, weighted_auc

Z_95 = 1.959964
TRAINING_INFLATION = 2.0
RESAMPLES = 500


class Estimate(TypedDict):
    """None throughout where the cohort cannot give the figure."""

    value: float | None
    low: float | None
    high: float | None


class Resampler:
    """One set of bootstrap draws, shared by every figure so that their differences are paired.

    Statistics are arrays over the draws, whose first entry is the cohort as it is. `folds` has shape
    (repeats, recordings); leave it out for the scores of a model that was fitted elsewhere.
    """

    def __init__(self, labels: np.ndarray, people: np.ndarray, folds: np.ndarray | None, seed: int) -> None:
        self.labels = labels
        _, self.people = np.unique(people, return_inverse=True)
        self.weights = person_weights(people)
        self.folds = np.zeros((1, len(labels)), int) if folds is None else folds
        self.inflation = 1.0 if folds is None else TRAINING_INFLATION
        commonest = commonest_labels(labels, self.people)
        self._counts = np.ones((1 + RESAMPLES, len(commonest)))
        random = np.random.default_rng([seed, RESAMPLES])
        for label in np.unique(commonest):
            size = int((commonest == label).sum())
            self._counts[1:, commonest == label] = random.multinomial(
                size, np.full(size, 1 / size), RESAMPLES
            )

    def draw_weights(self, rows: np.ndarray) -> np.ndarray:
        """The weight of each of these rows in each draw, shape (draws, rows)."""
        return self._counts[:, self.people[rows]] * self.weights[rows]

    def total(self, values: np.ndarray) -> np.ndarray:
        """The weighted sum of one value per recording, in each draw."""
        return self._counts @ np.bincount(self.people, self.weights * values, self._counts.shape[1])

    def mean(self, values: np.ndarray, rows: np.ndarray | bool = True) -> np.ndarray:
        with np.errstate(invalid="ignore", divide="ignore"):
            return self.total(values * rows) / self.total(np.ones(len(values)) * rows)

    def auc(
        self, scores: np.ndarray, rows: np.ndarray | bool = True, folds: np.ndarray | None = None
    ) -> np.ndarray:
        """Within each fold, then averaged over folds and repeats. `scores` has one row per repeat."""
        return mean_over_folds(
            [
                weighted_auc(scores[r, test], self.labels[test], self.draw_weights(test))
                for r, test in self.tests(rows, folds)
            ]
        )

    def tests(
        self, rows: np.ndarray | bool = True, folds: np.ndarray | None = None
    ) -> list[tuple[int, np.ndarray]]:
        """The repeat and the test rows of every fold."""
        folds = self.folds if folds is None else folds
        return [
            (repeat, np.flatnonzero((assignment == fold) & rows))
            for repeat, assignment in enumerate(folds)
            for fold in range(folds.max() + 1)
        ]

    def share(self, draws: np.ndarray, rows: np.ndarray | bool = True) -> Estimate:
        """Wilson's interval for a figure between 0 and 1, at the sample size that its variance implies."""
        value, variance = float(draws[0]), self._variance(draws)
        if not (math.isfinite(value) and math.isfinite(variance)):
            return Estimate(value=None, low=None, high=None)
        value = min(max(value, 0), 1)
        if variance > 1e-12 and 0 < value < 1:
            size = value * (1 - value) / variance
        else:  # all right or all wrong: resampling shows nothing, so count the rarer class
            sizes = [self.count_people(rows & (self.labels == label)) for label in (0, 1)]
            size = min(filter(None, sizes)) / self.inflation
        pull = Z_95**2 / size
        centre = (value + pull / 2) / (1 + pull)
        reach = math.sqrt(pull * value * (1 - value) + pull**2 / 4) / (1 + pull)
        return Estimate(
            value=value, low=min(value, max(0, centre - reach)), high=max(value, min(1, centre + reach))
        )

    def difference(self, draws: np.ndarray) -> Estimate:
        """The normal interval, for a figure with no bounds nearby."""
        value, reach = float(draws[0]), Z_95 * math.sqrt(self._variance(draws))
        if not math.isfinite(value + reach):
            return Estimate(value=None, low=None, high=None)
        return Estimate(value=value, low=value - reach, high=value + reach)

    def count_people(self, rows: np.ndarray) -> int:
        return len(np.unique(self.people[rows]))

    def _variance(self, draws: np.ndarray) -> float:
        finite = draws[1:][np.isfinite(draws[1:])]
        return self.inflation * float(finite.var()) if len(finite) > 1 else math.nan


def mean_over_folds(values: list[np.ndarray]) -> np.ndarray:
    """A fold that lacks a class has no AUC, and does not count."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.nanmean(values, axis=0)
