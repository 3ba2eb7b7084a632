"""The figures of a score: errors, agreement, the intervals' coverage, and change within people."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.special import stdtr

from phonate.cohort.cohort import Cohort
from phonate.cohort.covariate import Covariate
from phonate.core.records import Number, Record
from phonate.core.statistics import person_weights
from phonate.evaluation.association import association
from phonate.evaluation.binary.added_value import covariate_columns, with_chains
from phonate.evaluation.binary.adjustment import aligned_margins
from phonate.evaluation.binary.bins import round_step
from phonate.evaluation.binary.metrics import Metrics
from phonate.evaluation.bootstrap import UNMEASURED, Z_95, Bootstrap, Estimate
from phonate.evaluation.covariates import sums_by_person
from phonate.evaluation.multivalued.figures import Figures, Link, Rows
from phonate.methods.heads import ScoreHead

MEDIAN = "median"
_LEAST_FAIR_COVERAGE = 0.8
_LEAST_CHANGING_PEOPLE = 5
_CELLS = 24


class Cell(Record):
    """The people whose score and estimate round to these. The shared report plots cells, and not people."""

    score: Number
    estimate: Number
    people: Number


class Agreement(Record):
    """Bland and Altman's limits, within which 95% of the errors (estimate less score) lie if they are normal."""

    bias: Estimate
    lower_limit: Estimate
    upper_limit: Estimate
    cells: list[Cell]


class OverVisits(Record):
    """For a cohort in which people's scores change."""

    people: int
    between: Estimate
    """Spearman's correlation of each person's mean estimate and mean score."""
    within: Estimate
    """Pearson's, of both less the person's own means, in the people whose score changes."""
    carried_forward: Estimate | None
    """The mean absolute error of the first visit's score at later visits. None without visits in order."""
    at_later_visits: Estimate | None
    """The model's, at the same visits."""


class ScoreFigures(Figures):
    lead, better, ranking, chance = "mae", -1, "spearman", 0.0
    least_confounding = 0.1
    blind_baseline = MEDIAN
    head = ScoreHead()

    def metrics(self, scores: np.ndarray, bootstrap: Bootstrap, rows: Rows = True) -> Metrics:
        values = bootstrap.outcome.values
        estimates, lows, highs = np.moveaxis(scores, -1, 0)
        errors, covered = estimates - values, (lows <= values) & (values <= highs)
        return {
            "mae": _size(bootstrap.mean(np.abs(errors).mean(axis=0), rows), bootstrap),
            "rmse": _size(np.sqrt(bootstrap.mean((errors**2).mean(axis=0), rows)), bootstrap),
            "concordance": _bounded(_correlations(estimates, values, bootstrap, rows, lin=True), bootstrap),
            "spearman": _bounded(self.ranking_draws(scores, bootstrap, rows), bootstrap),
            "bias": bootstrap.difference(bootstrap.mean(errors.mean(axis=0), rows)),
            "coverage": bootstrap.share(bootstrap.mean(covered.mean(axis=0), rows), rows),
            "width": _size(bootstrap.mean((highs - lows).mean(axis=0), rows), bootstrap),
        }

    def lead_draws(self, scores: np.ndarray, bootstrap: Bootstrap) -> np.ndarray:
        return bootstrap.mean(np.abs(scores[..., 0] - bootstrap.outcome.values).mean(axis=0))

    def ranking_draws(self, scores: np.ndarray, bootstrap: Bootstrap, rows: Rows) -> np.ndarray:
        return _spearman(scores[..., 0], bootstrap.outcome.values, bootstrap, rows)

    def link(self, covariate: Covariate, values: np.ndarray, people: np.ndarray) -> Link:
        weights = person_weights(people)
        ranks = _ranks(values, weights)
        found = association(covariate, ranks, people)
        if not np.ptp(found.risk):
            return Link(1.0, 0.0)
        spread = np.cov(found.risk, ranks, aweights=weights)
        return Link(found.p, float(abs(spread[0, 1]) / np.sqrt(spread[0, 0] * spread[1, 1])))

    def added_value_p(
        self, scores: np.ndarray, rivals: Sequence[Covariate], rows: np.ndarray, bootstrap: Bootstrap
    ) -> float:
        """Whether what the rivals leave of the estimate goes with what they leave of the score, person by person."""
        given = [one.take(rows) for one in with_chains(rivals)]
        weights, people = bootstrap.weights[rows], bootstrap.people[rows]
        count = len(np.unique(people))
        if count < 3:
            return 1.0
        columns = covariate_columns(given, len(weights))
        free = count - columns.shape[1] + sum(not one.is_numeric for one in given)
        both = np.vstack([bootstrap.outcome.values, aligned_margins(scores[..., 0], bootstrap)])[:, rows].T
        weighted = columns.T @ sparse.diags_array(weights)
        normal = weighted @ columns + 1e-9 * sparse.eye_array(columns.shape[1])
        left = both - columns @ splu(normal.tocsc()).solve(weighted @ both)
        if free <= 1 or (left.std(axis=0) <= 1e-5 * both.std(axis=0)).any():
            return 1.0
        sums = sums_by_person(weights[:, np.newaxis] * left[:, :1] * left[:, 1:], people)
        variance = (sums**2).sum(axis=0) * bootstrap.inflation * count / free
        return float(stdtr(free - 1, -(sums.sum(axis=0) / np.sqrt(variance)).mean()))

    def particulars(
        self,
        scores: np.ndarray,
        cohort: Cohort,
        bootstrap: Bootstrap,
        rivals: Sequence[Covariate],
        rows: np.ndarray,
    ) -> dict[str, Any]:
        estimates = scores[..., 0]
        return {
            "agreement": _agreement(estimates, bootstrap),
            "over_visits": _over_visits(estimates, cohort, bootstrap),
        }

    def falls_short(self, subgroup: Metrics, overall: Metrics) -> bool:
        return subgroup["coverage"].high < _LEAST_FAIR_COVERAGE <= overall["coverage"].value

    def values_of(self, labels: Sequence[object]) -> np.ndarray:
        return np.array(labels, np.float64)

    def columns(self, scores: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
        return zip(("estimate", "low", "high"), scores.T, strict=True)


def _size(draws: np.ndarray, bootstrap: Bootstrap) -> Estimate:
    """For a figure that cannot be negative."""
    found = bootstrap.difference(draws)
    return found.model_copy(update={"low": max(found.low, 0.0)}) if found.measured else found


def _bounded(draws: np.ndarray, bootstrap: Bootstrap) -> Estimate:
    """For a correlation, on Fisher's scale."""
    found = bootstrap.difference(np.arctanh(np.clip(draws, -1 + 1e-9, 1 - 1e-9)))
    value, low, high = np.tanh(found.as_array()).tolist()
    return Estimate(value=value, low=low, high=high) if found.measured else UNMEASURED


def _ranks(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Mid-ranks, in which a row takes the room of its weight."""
    _, codes = np.unique(values, return_inverse=True)
    sizes = np.bincount(codes, weights)
    return (sizes.cumsum() - sizes / 2)[codes]


def _spearman(estimates: np.ndarray, values: np.ndarray, bootstrap: Bootstrap, rows: Rows) -> np.ndarray:
    weights = bootstrap.weights * rows
    ranked = np.array([_ranks(row, weights) for row in estimates])
    return _correlations(ranked, _ranks(values, weights), bootstrap, rows)


def _correlations(
    estimates: np.ndarray, values: np.ndarray, bootstrap: Bootstrap, rows: Rows, *, lin: bool = False
) -> np.ndarray:
    """Pearson's correlation or Lin's concordance in each draw, averaged over the repeats."""
    origin = values.mean()  # so that a scale far from zero loses no digits
    second = values - origin
    second_mean = bootstrap.mean(second, rows)
    second_variance = bootstrap.mean(second**2, rows) - second_mean**2
    draws = []
    for first in estimates - origin:
        mean = bootstrap.mean(first, rows)
        variance = bootstrap.mean(first**2, rows) - mean**2
        covariance = bootstrap.mean(first * second, rows) - mean * second_mean
        with np.errstate(invalid="ignore", divide="ignore"):
            if lin:
                draws.append(2 * covariance / (variance + second_variance + (mean - second_mean) ** 2))
            else:
                varies = np.minimum(variance, second_variance) > 1e-12 * np.mean(first**2 + second**2)
                draws.append(np.where(varies, covariance / np.sqrt(variance * second_variance), np.nan))
    return np.mean(draws, axis=0)


def _agreement(estimates: np.ndarray, bootstrap: Bootstrap) -> Agreement:
    values = bootstrap.outcome.values
    errors = estimates - values
    bias = bootstrap.mean(errors.mean(axis=0))
    reach = Z_95 * np.sqrt(np.maximum(bootstrap.mean((errors**2).mean(axis=0)) - bias**2, 0))
    # One repeat, since the mean of several would look better than any model that a user gets.
    pairs = np.array([values, estimates[0]])
    step = round_step(np.ptp(pairs) / _CELLS or 1)
    cells = pd.Series(bootstrap.weights).groupby(list((np.round(pairs / step) * step).round(9))).sum()
    return Agreement(
        bias=bootstrap.difference(bias),
        lower_limit=bootstrap.difference(bias - reach),
        upper_limit=bootstrap.difference(bias + reach),
        cells=[Cell(score=at[0], estimate=at[1], people=round(size, 4)) for at, size in cells.items()],
    )


def _over_visits(estimates: np.ndarray, cohort: Cohort, bootstrap: Bootstrap) -> OverVisits | None:
    values, people = bootstrap.outcome.values, bootstrap.people
    changing = pd.Series(values).groupby(people).transform("nunique").to_numpy() > 1
    if bootstrap.count_people(changing) < _LEAST_CHANGING_PEOPLE:
        return None
    own_score, *others = (
        np.bincount(people, row * bootstrap.weights)[people] for row in (values, *estimates)
    )
    own_estimates = np.array(others)
    within = _correlations(estimates - own_estimates, values - own_score, bootstrap, changing)
    carried = at_later = None
    if "order" in cohort.visits:
        order = cohort.visits["order"].where(cohort.visits["order"] >= 0).to_numpy()
        first = pd.Series(order).groupby(people).transform("min").to_numpy()
        at_first = pd.Series(np.where(order == first, values, np.nan)).groupby(people).transform("mean")
        later = order > first
        carried = _size(bootstrap.mean(np.nan_to_num(np.abs(values - at_first.to_numpy())), later), bootstrap)
        at_later = _size(bootstrap.mean(np.abs(estimates - values).mean(axis=0), later), bootstrap)
    return OverVisits(
        people=bootstrap.count_people(changing),
        between=_bounded(_spearman(own_estimates, own_score, bootstrap, True), bootstrap),
        within=_bounded(within, bootstrap),
        carried_forward=carried,
        at_later_visits=at_later,
    )
