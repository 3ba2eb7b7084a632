"""95% intervals, from resampling people.

Resampling people over fixed scores sees each person only as a test case. In cross-validation each also
trains the models that score the others, which adds a covariance between folds. By Cauchy–Schwarz that is at
most as large as the variance already counted, and reaches it when the model fits noise. So the variance of
a cross-validated figure is doubled. benchmarks/audit.py measures the coverage that this gives.
"""

import math
from typing import Generic, TypeVar

import numpy as np

from phonate.cohort.outcome import Outcome
from phonate.core.records import Number, Record
from phonate.core.statistics import person_weights
from phonate.evaluation.splits import Split

Z_95 = 1.959964
TRAINING_INFLATION = 2.0
RESAMPLES = 500

AnyOutcome = TypeVar("AnyOutcome", bound=Outcome, covariant=True)


class Estimate(Record):
    """A figure with its 95% interval. All three are NaN where the cohort cannot give it."""

    value: Number
    low: Number
    high: Number

    @property
    def measured(self) -> bool:
        return not math.isnan(self.value)

    def as_array(self) -> np.ndarray:
        return np.array([self.value, self.low, self.high])


UNMEASURED = Estimate(value=math.nan, low=math.nan, high=math.nan)


class Bootstrap(Generic[AnyOutcome]):
    """One set of resamples of the people, shared by every figure so that their differences are paired.

    A statistic is an array over these draws, whose first entry is the cohort as it is. `split` is where the
    scores came from, and must test every row.
    """

    def __init__(self, outcome: AnyOutcome, split: Split) -> None:
        self.outcome = outcome
        self.split = split
        _, self.people = np.unique(split.people, return_inverse=True)
        self.weights = person_weights(split.people)
        self.inflation = TRAINING_INFLATION if split.cross_validated else 1.0
        strata = outcome.resampling_strata(self.people)
        self._counts = np.ones((1 + RESAMPLES, len(strata)))
        random = np.random.default_rng([split.seed, RESAMPLES])
        for stratum in np.unique(strata):
            size = int((strata == stratum).sum())
            self._counts[1:, strata == stratum] = random.multinomial(size, np.full(size, 1 / size), RESAMPLES)

    @property
    def has_repeats(self) -> bool:
        """Whether anyone has more than one row."""
        return bool(self.weights.min() < 1)

    def draw_weights(self, rows: np.ndarray) -> np.ndarray:
        """The weight of each of these rows in each draw, shape (draws, rows)."""
        return self._counts[:, self.people[rows]] * self.weights[rows]

    def total(self, values: np.ndarray) -> np.ndarray:
        """The weighted sum of one value per recording, in each draw."""
        return self._counts @ np.bincount(self.people, self.weights * values, self._counts.shape[1])

    def mean(self, values: np.ndarray, rows: np.ndarray | bool = True) -> np.ndarray:
        with np.errstate(invalid="ignore", divide="ignore"):
            return self.total(values * rows) / self.total(np.ones(len(values)) * rows)

    def share(self, draws: np.ndarray, rows: np.ndarray | bool = True) -> Estimate:
        """Wilson's interval for a figure between 0 and 1, at the sample size that its variance implies."""
        value, variance = float(draws[0]), self._variance(draws)
        if not (math.isfinite(value) and math.isfinite(variance)):
            return UNMEASURED
        value = min(max(value, 0), 1)
        if variance > 1e-12 and 0 < value < 1:
            size = value * (1 - value) / variance
        else:  # Every draw is the same when all answers are right or all wrong, so the rarer class sets the size.
            sizes = [self.count_people(rows & members) for members in self.outcome.classes.values()]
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
            return UNMEASURED
        return Estimate(value=value, low=value - reach, high=value + reach)

    def count_people(self, rows: np.ndarray) -> int:
        return len(np.unique(self.people[rows]))

    def _variance(self, draws: np.ndarray) -> float:
        finite = draws[1:][np.isfinite(draws[1:])]
        return self.inflation * float(finite.var()) if len(finite) > 1 else math.nan
