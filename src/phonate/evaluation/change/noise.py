"""How much a measure varies when the voice has not changed: between takes, and between visits."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from phonate.evaluation.change.common_change import variance_around_common_change

Z95 = 1.96

# A step or trend of this many standard errors may be a real change.
_CUT = 2.5
# The share of normal noise's variance that is left below that cut.
_KEPT_SHARE = stats.chi2.cdf(_CUT**2, 3) / stats.chi2.cdf(_CUT**2, 1)
# Steps and trends are set aside only where they raise the variance by more than a few bad days could.
_LEAST_INFLATION, _CHANCE_INFLATION, _LEAST_DF = 1.5, 7, 20
_MEDIAN_DIFFERENCE = math.sqrt(2) * stats.norm.ppf(0.75)


@dataclass(frozen=True)
class Noise:
    variance: float
    """Of a visit's mean, with the cohort's usual number of takes."""
    take_variance: float
    """Between the takes of one visit. NaN if no visit has two."""
    takes: float
    """The usual number: the harmonic mean."""
    df: float
    kurtosis: float
    """How much heavier than normal the tails of a difference are, from bad days and from unsteady people."""
    changing_people: int
    """Those whose lasting step or trend was not counted as noise."""
    from_pairs: bool
    """Whether most people have only two visits, which cannot show that a change lasts."""

    @property
    def day_variance(self) -> float:
        """What more takes would not average away."""
        return float(np.maximum(self.variance - self.take_variance / self.takes, 0))

    @property
    def mdc95(self) -> float:
        return Z95 * math.sqrt(2 * self.variance)

    @property
    def mdc95_interval(self) -> np.ndarray:
        return self.mdc95 * np.sqrt(self.df / stats.chi2.ppf([0.975, 0.025], self.df))

    def p_values(self, z: np.ndarray) -> np.ndarray:
        """The chance of differences of `z` standard deviations, by Student's t with the noise's own tails."""
        heaviness = self.kurtosis / (4 * self.kurtosis + 6)  # one over the degrees of freedom that give it
        return 2 * stats.t.sf(np.abs(z) / math.sqrt(1 - 2 * heaviness), 1 / (heaviness + 1 / self.df))

    def difference_sd(self, takes: np.ndarray, other_takes: np.ndarray) -> np.ndarray:
        """The standard deviation of the difference between two visits with these numbers of takes."""
        day = self.variance if math.isnan(self.take_variance) else self.day_variance
        return np.sqrt(2 * day + (self.variance - day) * self.takes * (1 / takes + 1 / other_takes))


def estimate_noise(visits: pd.DataFrame) -> Noise:
    """From `person`, `series`, `mean`, `takes` and `take_variance`, with each series' visits in order.

    A series is one person on one phone, and has two visits or more. Each person counts equally.
    """
    by_series = visits.groupby("series")
    residuals = visits["mean"] - by_series["mean"].transform("mean")
    people, df = by_series["person"].first(), by_series.size() - 1
    weights = 1 / df.groupby(people).transform("sum")
    squares = (residuals**2).groupby(visits["series"]).sum()
    variance = np.dot(weights, squares) / np.dot(weights, df)
    total_df = np.dot(weights, df) ** 2 / np.dot(weights**2, df)

    start = (by_series["mean"].diff().abs().median() / _MEDIAN_DIFFERENCE) ** 2 / 4
    changes = _LastingChanges(residuals, visits["series"])
    without_changes = _steady_pairs if df.max() == 1 else _steady_variance
    steady, changing = without_changes(changes, squares.to_numpy(), df.to_numpy(), weights.to_numpy(), start)
    from_pairs = bool(df.median() == 1)
    if from_pairs:
        overall = (by_series["mean"].last() - by_series["mean"].first()).to_numpy() / math.sqrt(2)
        if (common := variance_around_common_change(overall, (weights * df).to_numpy())) < steady:
            steady, changing = common, overall**2 > _CUT**2 * common
    inflation = max(_LEAST_INFLATION, 1 + _CHANCE_INFLATION / math.sqrt(total_df))
    has_changes = total_df >= _LEAST_DF and variance > inflation * steady > 0
    return Noise(
        variance=float(steady if has_changes else variance),
        take_variance=float(visits.groupby("person")["take_variance"].mean().mean()),
        takes=float(1 / (1 / visits["takes"]).groupby(visits["person"]).mean().mean()),
        df=float(total_df),
        kurtosis=_kurtosis(visits),
        changing_people=people[changing].nunique() if has_changes else 0,
        from_pairs=from_pairs,
    )


def _kurtosis(visits: pd.DataFrame) -> float:
    """The excess kurtosis of each visit against its two neighbours, which a trend does not raise."""
    bends = visits.groupby("series")["mean"].diff().groupby(visits["series"]).diff().dropna()
    return float(np.fmax(bends.kurt(), 0))


class _LastingChanges:
    """Each series' possible steps and its straight trend, scaled so that noise gives each the noise's variance."""

    def __init__(self, residuals: pd.Series, series: pd.Series) -> None:
        by_series = residuals.groupby(series)
        seen, count = by_series.cumcount() + 1, by_series.transform("size")
        steps = -by_series.cumsum() / np.sqrt((seen * (count - seen) / count).where(seen < count))
        slope = (seen - (count + 1) / 2) / np.sqrt(count * (count**2 - 1) / 12)
        shapes = pd.concat([steps.set_axis(series), (slope * residuals).groupby(series).sum()]).dropna()
        own = shapes.groupby(level=0)
        self.strongest = own.max().where(own.max() >= -own.min(), own.min()).to_numpy()
        self._squares, self._series = shapes.to_numpy() ** 2, own.ngroup().to_numpy()

    def explained(self, variance: float) -> np.ndarray:
        """Each series' sum of squares that is change, averaged over the shapes by their likelihood.

        The strongest shape alone would also take in some noise, and leave the limit too narrow.
        """
        likelihood = np.exp((self._squares - self.strongest[self._series] ** 2) / (2 * variance))
        return np.bincount(self._series, likelihood * self._squares) / np.bincount(self._series, likelihood)


def _steady_variance(
    changes: _LastingChanges, squares: np.ndarray, df: np.ndarray, weights: np.ndarray, start: float
) -> tuple[float, np.ndarray]:
    """The variance without the large `changes`, and a mask of the series that have one."""
    rough, changing = _trimmed_variance(changes.strongest, squares, df, weights, start, pairs=False)
    if not rough > 0:
        return rough, changing
    noise = np.where(changing, squares - changes.explained(rough), squares / _KEPT_SHARE)
    return float(np.dot(weights, noise) / np.dot(weights, df - changing)), changing


def _steady_pairs(
    changes: _LastingChanges, squares: np.ndarray, df: np.ndarray, weights: np.ndarray, start: float
) -> tuple[float, np.ndarray]:
    """The same for two visits each, where only changes in the commoner direction can be told from bad days."""
    sizes = changes.strongest
    against = sizes[sizes * np.dot(weights, sizes) < 0]  # these can hardly be the common change
    if len(against) >= _LEAST_DF / 2:
        start = min(start, float(np.mean(against**2)))
    return _trimmed_variance(sizes, squares, df, weights, start, pairs=True)


def _trimmed_variance(
    sizes: np.ndarray, squares: np.ndarray, df: np.ndarray, weights: np.ndarray, start: float, *, pairs: bool
) -> tuple[float, np.ndarray]:
    """The variance without the changes of large `sizes`, and their mask. It climbs from a `start` that is too low."""
    variance = start
    while True:
        changing = sizes**2 > _CUT**2 * variance
        if pairs:
            changing &= _unmatched(np.where(changing, sizes, 0))
        left = np.dot(weights, squares - changing * sizes**2) / np.dot(weights, df - changing)
        left /= 1 if pairs else _KEPT_SHARE
        if not left > variance:
            return float(left), changing
        variance = left


def _unmatched(changes: np.ndarray) -> np.ndarray:
    """A mask of the largest changes in the commoner direction, as many as the other direction lacks.

    Two visits cannot show whether a change lasts. But bad days go up as often as down, and so cancel.
    """
    excess = int(np.sign(changes).sum())
    return (-np.sign(excess) * changes).argsort().argsort() < abs(excess)
