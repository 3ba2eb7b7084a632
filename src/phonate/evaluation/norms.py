"""One voice's place among controls of like age and sex."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from phonate.evaluation.measures import Measure

LEAST_CONTROLS = 5
ENOUGH_CONTROLS = 20
AGE_WINDOWS_YEARS = (5, 10, 15)


@dataclass(frozen=True)
class Percentile:
    """`percentile`, `low` and `high` run from 0 to 100. They are NaN where there is no comparison."""

    label: str
    unit: str
    value: float
    controls: int = 0
    median: float = math.nan
    percentile: float = math.nan
    low: float = math.nan
    high: float = math.nan


@dataclass(frozen=True)
class Comparison:
    """The patient's `age` and `sex` as far as they are known, and the controls that were chosen by them."""

    age: float | None
    sex: str | None
    within_years: int | None
    same_sex: bool
    controls: int
    column: str | None
    """The table's column that shows who is a control, if it has one."""
    rate: int | None
    """At which all were measured. None if the controls' values came from the table."""
    simulated: bool


def age_window(gaps_years: np.ndarray, people: np.ndarray) -> int:
    """The narrowest window that holds enough controls, or failing that as many as the widest does."""
    counts = {years: len(np.unique(people[gaps_years <= years])) for years in AGE_WINDOWS_YEARS}
    wanted = min(ENOUGH_CONTROLS, max(counts.values()))
    return next(years for years, count in counts.items() if count >= wanted)


def percentile_among(value: float, controls: Measure, people: np.ndarray) -> Percentile:
    """The share of controls below `value`, with Clopper and Pearson's 95% interval. It assumes no distribution.

    Each control counts once, and a tie counts half. A control's takes are not averaged, since one take strays
    further than a mean does.
    """
    known = np.isfinite(controls.values)
    values = pd.Series(controls.values[known])
    count = len(np.unique(people[known]))
    if count < LEAST_CONTROLS or math.isnan(value):
        return Percentile(controls.label, controls.unit, value, count)
    below, above = (side.groupby(people[known]).mean().sum() for side in (values < value, values > value))
    return Percentile(
        controls.label,
        controls.unit,
        value,
        count,
        median=float(values.groupby(people[known]).median().median()),
        # The voice itself counts as one more tie, so that no percentile is 0 or 100.
        percentile=100 * (below + (count + 1 - below - above) / 2) / (count + 1),
        low=100 * stats.beta.ppf(0.025, below, count - below + 1) if below else 0.0,
        high=100 * stats.beta.ppf(0.975, count - above + 1, above) if above else 100.0,
    )
