"""Cases and controls by a covariate's levels or ranges, for the audit's charts."""

import math

import numpy as np

from phonate.cohort.covariate import Covariate
from phonate.cohort.outcome import Binary
from phonate.core.records import Number, Record
from phonate.evaluation.bootstrap import Bootstrap
from phonate.evaluation.crossvalidation import HeldOut

_BINS = 8
_LEAST_AVERAGED_PEOPLE = 3


class Bin(Record):
    """A level, or a range [from, to), with a figure for each class."""

    bin: str | list[float]
    cases: Number
    controls: Number


def people_by_bin(covariate: Covariate, bootstrap: Bootstrap[Binary]) -> list[Bin]:
    weights, labels = bootstrap.weights, bootstrap.outcome.values
    return [
        Bin(bin=name, cases=weights[rows] @ labels[rows], controls=weights[rows] @ (1 - labels[rows]))
        for name, rows in _bins(covariate.pooled(bootstrap.people))
    ]


def scores_by_bin(held: HeldOut, covariate: Covariate, bootstrap: Bootstrap[Binary]) -> list[Bin]:
    """Each class's mean score, where that is the mean of at least three people."""

    def mean(rows: np.ndarray) -> float:
        if bootstrap.count_people(rows) < _LEAST_AVERAGED_PEOPLE:
            return math.nan
        return float(bootstrap.mean(held.scores.mean(axis=0), rows)[0])

    outcome = bootstrap.outcome
    return [
        Bin(bin=name, cases=mean(rows & outcome.cases), controls=mean(rows & outcome.controls))
        for name, rows in _bins(covariate.pooled(bootstrap.people))
    ]


def round_step(least: float) -> float:
    """The smallest 1, 2 or 5 times a power of ten that is at least this."""
    power = 10 ** np.floor(np.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= least)


def _bins(covariate: Covariate) -> list[tuple[str | list[float], np.ndarray]]:
    """Each level, or each range between round numbers, with its rows."""
    values = covariate.values
    if not covariate.is_numeric:
        return [(level, values == level) for level in covariate.levels]
    step = round_step((np.nanmax(values) - np.nanmin(values)) / _BINS)
    places = np.floor(values / step)
    return [
        ([round(place * step, 9), round((place + 1) * step, 9)], places == place)
        for place in np.arange(np.nanmin(places), np.nanmax(places) + 1)
    ]
