"""Whether a table's predictors are on the scale that a model learnt them on."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from phonate.cohort.cohort import Cohort
from phonate.core.records import Number, Record
from phonate.model.card import UsualRange

_TAIL = 0.1
_MARGIN = 0.25  # of a range's width, on either side
_ALPHA = 0.001
_LEAST_PEOPLE = 10
_SHRINKAGE = 5


class OffScale(Record):
    """A predictor's usual range in the model's study and in this cohort."""

    name: str
    trained: tuple[Number, Number]
    here: tuple[Number, Number]


def usual_ranges(cohort: Cohort) -> tuple[UsualRange, ...]:
    """For each predictor, what spans the 10th to the 90th percentile of both classes, and the lesser of their IQRs.

    All are rounded coarsely, so that none is anyone's value.
    """
    people = _one_row_each(cohort)
    sides = [people[side[people.index]] for side in cohort.outcome.classes.values()]
    ends = pd.concat([side.quantile([_TAIL, 1 - _TAIL]) for side in sides])
    spreads = pd.DataFrame([side.quantile(0.75) - side.quantile(0.25) for side in sides]).min()
    return tuple(map(_rounded, ends.min(), ends.max(), spreads))


def off_scale(cohort: Cohort, trained: Sequence[UsualRange]) -> list[OffScale]:
    """The predictors that most people have well outside their usual range, or whose range has shrunk to a sliver.

    Neither rule compares one tail with another, since many measures of the voice have long tails that differ
    widely between two samples.
    """
    people = _one_row_each(cohort)
    lows, highs, spreads = np.transpose(trained)
    margins, counts = _MARGIN * (highs - lows), people.count().to_numpy()
    outside = ((people < lows - margins) | (people > highs + margins)).sum().to_numpy()
    moved = (outside > counts / 2) & (bdtrc(outside - 1, counts, 2 * _TAIL) < _ALPHA / len(trained))
    here = usual_ranges(cohort)
    shrunk = (counts >= _LEAST_PEOPLE) & (
        _SHRINKAGE * np.array([one.high - one.low for one in here]) < spreads
    )
    return [
        OffScale(name=cohort.predictors[place], trained=trained[place][:2], here=here[place][:2])
        for place in np.flatnonzero((moved | shrunk) & (highs > lows)).tolist()
    ]


def _one_row_each(cohort: Cohort) -> pd.DataFrame:
    """One row of each person in each class, indexed by its place."""
    assert cohort.features is not None
    rows = np.flatnonzero(
        ~pd.DataFrame({"person": cohort.people, "label": cohort.outcome.codes}).duplicated()
    )
    return pd.DataFrame(cohort.features[rows], rows, dtype=float)


def _rounded(low: float, high: float, spread: float) -> UsualRange:
    if not high > low:
        return UsualRange(0, 0, 0)
    step = 10.0 ** np.floor(np.log10((high - low) / 3))
    ends = (
        float(f"{outwards(end / step) * step:.10g}") for outwards, end in ((np.floor, low), (np.ceil, high))
    )
    return UsualRange(next(ends), next(ends), float(f"{spread:.1g}"))
