"""What is left of a score once a covariate is taken into account."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from phonate.cohort.covariate import Covariate
from phonate.cohort.outcome import Binary
from phonate.core.statistics import fit_logistic, sigmoid
from phonate.evaluation.binary.auc import auc_draws, mean_over_folds
from phonate.evaluation.bootstrap import Bootstrap
from phonate.evaluation.covariates import design_matrix, standardised, sums_by_person

# A slight penalty keeps the covariates' model finite when they separate the classes.
_RIDGE = 0.01
_LEAST_CONTROLS = 3


def adjusted_auc(margins: np.ndarray, covariate: Covariate, bootstrap: Bootstrap[Binary]) -> np.ndarray:
    """The AUC of cases against controls with the same value of a covariate, in each draw."""
    return (_regression_auc if covariate.is_numeric else _stratified_auc)(margins, covariate, bootstrap)


def _stratified_auc(margins: np.ndarray, covariate: Covariate, bootstrap: Bootstrap[Binary]) -> np.ndarray:
    """Within each level that has both classes, weighted by its cases."""
    totals, masses = np.zeros((2, len(bootstrap.total(bootstrap.outcome.values))))
    for level in covariate.levels:
        rows = covariate.values == level
        auc, mass = auc_draws(margins, bootstrap, rows), bootstrap.total(rows * bootstrap.outcome.values)
        totals += np.nan_to_num(auc) * mass
        masses += np.isfinite(auc) * mass
    return np.divide(totals, masses, out=np.full_like(totals, np.nan), where=masses > 0)


def _regression_auc(margins: np.ndarray, covariate: Covariate, bootstrap: Bootstrap[Binary]) -> np.ndarray:
    """Janes & Pepe's AUC, of the margin less its trend among controls, which is fitted again in every draw.

    A trend fitted on everyone would remove the disease's own effect as well.
    """
    values, present = covariate.values, covariate.present
    controls = np.flatnonzero(present & bootstrap.outcome.controls)
    if bootstrap.count_people(controls) < _LEAST_CONTROLS or np.ptp(values[controls]) == 0:
        return np.full_like(bootstrap.total(bootstrap.outcome.values), np.nan)
    weights = bootstrap.draw_weights(controls)
    with np.errstate(invalid="ignore", divide="ignore"):
        centred = values[controls] - (weights @ values[controls] / weights.sum(axis=1))[:, np.newaxis]
        leverage = weights * centred / (weights * centred**2).sum(axis=1, keepdims=True)
    margins = _normal_scores(margins, bootstrap)
    slopes = [leverage @ row[controls] for row in margins]
    aucs = []
    for repeat, test in bootstrap.split.tests(present):
        residuals = margins[repeat, test] - np.outer(slopes[repeat], values[test])
        aucs.append(_auc_by_draw(residuals, bootstrap.outcome.values[test], bootstrap.draw_weights(test)))
    return np.where(np.isfinite(slopes[0]), mean_over_folds(aucs), np.nan)


def _auc_by_draw(scores: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Like `weighted_auc`, but each draw has scores of its own."""
    if len(np.unique(labels)) < 2:
        return np.full(len(scores), np.nan)
    scores = np.nan_to_num(scores, posinf=0, neginf=0)
    halves = []
    for tie_break in (labels, 1 - labels):  # cases win every tie, then lose it
        first = np.argsort(tie_break, kind="stable")
        order = first[np.argsort(scores[:, first], axis=1, kind="stable")]
        ordered, is_case = np.take_along_axis(weights, order, axis=1), labels[order]
        halves.append((ordered * is_case * np.cumsum(ordered * (1 - is_case), axis=1)).sum(axis=1))
    with np.errstate(invalid="ignore"):
        return np.mean(halves, axis=0) / ((weights @ labels) * (weights @ (1 - labels)))


def matched_rows(
    bootstrap: Bootstrap[Binary], exact: Sequence[Covariate], near: Covariate | None
) -> tuple[np.ndarray, int]:
    """The rows of the most case–control pairs that agree on `exact` and are close in `near`; and their number."""
    _, first = np.unique(bootstrap.people, return_index=True)
    shuffled = np.random.default_rng(0).permutation(
        len(first)
    )  # so that the order of ids cannot decide who is paired
    people = pd.DataFrame(
        {f"key{index}": one.values[first] for index, one in enumerate(exact)} | {"all": "all"},
        range(len(first)),
    )
    keys = list(people.columns)
    people = people.assign(
        number=near.values[first] if near else 0.0, label=bootstrap.outcome.strata(bootstrap.people)
    )
    usable = people.iloc[shuffled].replace("", np.nan).dropna().sort_values("number", kind="stable")
    paired: list[int] = []
    for _, stratum in usable.groupby(keys):
        cases, controls = (list(stratum["number"][stratum["label"] == label].items()) for label in (1, 0))
        # Pairing from the highest number down gives the most pairs possible.
        while cases and controls:
            gap = cases[-1][1] - controls[-1][1]
            if abs(gap) <= (near.matched_within if near else 0):
                paired += [cases.pop()[0], controls.pop()[0]]
            else:
                (cases if gap > 0 else controls).pop()
    return np.isin(bootstrap.people, paired), len(paired) // 2


def added_value_p(
    margins: np.ndarray, covariates: Sequence[Covariate], rows: np.ndarray, bootstrap: Bootstrap[Binary]
) -> float:
    """One-sided p for the margin in a logistic model of the label that already has the covariates.

    This is the score form of the likelihood-ratio test, which allows people to have many recordings. Its
    variance is inflated as the intervals' is. Numbers enter with their squares too, so that
    a curved effect of age is not credited to the voice.
    """
    labels, weights, people = bootstrap.outcome.values[rows], bootstrap.weights[rows], bootstrap.people[rows]
    if len(np.unique(labels)) < 2:
        return 1.0
    given = [one.take(rows) for one in covariates]
    columns = standardised(design_matrix(given, len(labels)), slice(None))
    numbers = standardised(design_matrix([one for one in given if one.is_numeric], len(labels)), slice(None))
    columns = np.column_stack([columns, numbers**2])
    coefficients = fit_logistic(columns, labels, weights, _RIDGE)
    columns = np.column_stack([np.ones(len(labels)), columns])
    chance = sigmoid(columns @ coefficients)
    information = weights * chance * (1 - chance)
    voice = _aligned_margins(margins, bootstrap)[:, rows].T
    root = np.sqrt(information)[:, np.newaxis]
    new = voice - columns @ np.linalg.lstsq(root * columns, root * voice, rcond=1e-8)[0]
    if new.std() <= 1e-6 * voice.std():
        return 1.0
    scores = sums_by_person((weights * (labels - chance))[:, np.newaxis] * new, people)
    # Where the covariates all but separate the classes the observed variance vanishes, so the model's is a floor.
    variance = np.maximum((scores**2).sum(axis=0), (weights * information) @ new**2)
    z = scores.sum(axis=0) / np.sqrt(np.maximum(bootstrap.inflation * variance, 1e-300))
    return float(ndtr(-z.mean()))


def _normal_scores(margins: np.ndarray, bootstrap: Bootstrap[Binary]) -> np.ndarray:
    """Ranks on a normal scale. Like the AUC, they depend on neither the margins' units nor a few wild ones."""
    ranks = pd.DataFrame(_aligned_margins(margins, bootstrap)).rank(axis=1).to_numpy()
    return ndtri((ranks - 0.5) / ranks.shape[1])


def _aligned_margins(margins: np.ndarray, bootstrap: Bootstrap[Binary]) -> np.ndarray:
    """Margins standardised within each fold, whose model has an intercept and a scale of its own."""
    aligned = margins.astype(np.float64)
    for repeat, test in bootstrap.split.tests():
        weights = bootstrap.weights[test]
        centred = margins[repeat, test] - np.average(margins[repeat, test], weights=weights)
        varies = np.ptp(margins[repeat, test]) > 0
        aligned[repeat, test] = centred / np.sqrt(np.average(centred**2, weights=weights)) if varies else 0
    return aligned
