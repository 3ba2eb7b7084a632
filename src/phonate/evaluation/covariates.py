"""What is known of a recording besides its voice, and how well that alone predicts the label.

A covariate is one array: floats with NaN for unknown, or category names with "" for unknown.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from phonate.core.statistics import fit_logistic, person_weights, sigmoid, weighted_auc
from phonate.evaluation.crossvalidation import HeldOut
from phonate.evaluation.resampling import Resampler

LEAST_LEVEL_PEOPLE = 5
_MOST_LEVELS = 20
_RIDGE = 1.0


@dataclass(frozen=True)
class Association:
    p: float
    auc: float
    """Of the covariate by itself in this cohort, whichever way it points."""


def is_numeric(values: np.ndarray) -> bool:
    return values.dtype.kind in "fiub"


def known(values: np.ndarray) -> np.ndarray:
    return np.isfinite(values) if is_numeric(values) else values != ""


def varies(values: np.ndarray) -> bool:
    return len(pd.unique(values[known(values)])) > 1


def pooled(values: np.ndarray, people: np.ndarray) -> np.ndarray:
    """Categories, with the rare ones as "other": they tell a model little and might identify someone."""
    sizes = pd.Series(people).groupby(values).nunique().sort_values(ascending=False, kind="stable")
    common = sizes.index[sizes >= LEAST_LEVEL_PEOPLE][:_MOST_LEVELS]
    return np.where(pd.Series(values).isin([*common, ""]), values, "other").astype(object)


def name_forms(names: Iterable[str]) -> dict[str, np.ndarray]:
    """How names are formed: the letters that they start with, and the lengths of their parts."""
    texts = list(names)
    layouts = [re.sub(r"[^\W_]+", lambda part: "x" * max(len(part[0]), 6), text) for text in texts]
    prefixes = [re.split(r"[\W\d_]", text.casefold())[0] or "(none)" for text in texts]
    return {"layout": np.array(layouts, object), "prefix": np.array(prefixes, object)}


def design(covariates: Iterable[np.ndarray], rows: int) -> np.ndarray:
    """Numeric columns, NaN where unknown: a number as it is, and a category as one column per level."""
    columns = []
    for values in covariates:
        if is_numeric(values):
            columns.append(values)
        else:
            columns += [
                np.where(values == "", np.nan, values == level) for level in sorted(set(values) - {""})
            ]
    return np.column_stack(columns).astype(np.float64) if columns else np.empty((rows, 0))


def standardised(columns: np.ndarray, train: np.ndarray | slice) -> np.ndarray:
    """By the training rows' means and deviations, with the mean for what is unknown."""
    present = np.isfinite(columns)
    count = np.maximum(present[train].sum(axis=0), 1)
    centred = np.where(present, columns - np.nansum(columns[train], axis=0) / count, 0)
    deviation = np.sqrt((centred[train] ** 2).sum(axis=0) / count)
    return np.divide(centred, deviation, out=np.zeros_like(centred), where=deviation > 1e-9)


def association(values: np.ndarray, labels: np.ndarray, people: np.ndarray) -> Association:
    """A score test of independence, on ranks or levels, in which a person's recordings are one observation."""
    rows = known(values)
    values, labels, people = values[rows], labels[rows], people[rows]
    if not (varies(values) and varies(labels)):
        return Association(1.0, 0.5)
    weights = person_weights(people)
    columns = design([pd.Series(values).rank().to_numpy() if is_numeric(values) else values], len(values))
    residuals = weights * (labels - np.average(labels, weights=weights))
    scores = by_person(
        residuals[:, np.newaxis] * (columns - np.average(columns, axis=0, weights=weights)), people
    )
    information, total = scores.T @ scores, scores.sum(axis=0)
    solution, _, rank, _ = np.linalg.lstsq(information, total, rcond=1e-10)
    risk = (
        columns[:, 0]
        if is_numeric(values)
        else columns @ ((weights * labels) @ columns / (weights @ columns))
    )
    auc = float(weighted_auc(risk, labels, weights))
    return Association(float(chdtrc(max(rank, 1), total @ solution)), max(auc, 1 - auc))


def by_person(values: np.ndarray, people: np.ndarray) -> np.ndarray:
    """The sums of a matrix's rows, person by person."""
    return np.column_stack([np.bincount(people, column) for column in values.T])


def baseline(columns: np.ndarray, sample: Resampler, voice: HeldOut | None = None) -> HeldOut:
    """Logistic regression on `columns`, in the study's own folds; with `voice`, on its margin as well."""
    log_odds, flagged = np.empty(sample.folds.shape), np.empty(sample.folds.shape, bool)
    for repeat, test in sample.tests():
        fold = sample.folds[repeat, test[0]]
        train = sample.folds[repeat] != fold
        inputs = columns
        if voice:
            # The training rows' margins come from the inner folds, so no test label has touched them.
            inputs = np.column_stack(
                [
                    columns,
                    voice.margins[repeat]
                    if voice.margins_by_fold is None
                    else voice.margins_by_fold[repeat, fold],
                ]
            )
        inputs = standardised(inputs, train)
        labels, weights = sample.labels[train], sample.weights[train]
        coefficients = fit_logistic(inputs[train], labels, weights, _RIDGE)
        # Rounded, so that equal rows tie whatever their place in the matrix product.
        log_odds[repeat, test] = (coefficients[0] + inputs[test] @ coefficients[1:]).round(10)
        flagged[repeat, test] = sigmoid(log_odds[repeat, test]) > np.average(labels, weights=weights) + 1e-9
    return HeldOut(log_odds, sigmoid(log_odds), flagged)
