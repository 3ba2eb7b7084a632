"""What is left of a score once a covariate is taken into account."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from phonate.core.statistics import commonest_labels, fit_logistic, sigmoid
from phonate.evaluation.covariates import by_person, design, is_numeric, known, standardised
from phonate.evaluation.resampling import Resampler, mean_over_folds

MATCHED_YEARS = 5
# A slight penalty keeps the covariates' model finite when they separate the classes.
_RIDGE = 0.01
_LEAST_CONTROLS = 3


def adjusted_auc(margins: np.ndarray, values: np.ndarray, sample: Resampler) -> np.ndarray:
    """The AUC of cases against controls with the same value of a covariate, in each draw."""
    return (_regression_auc if is_numeric(values) else _stratified_auc)(margins, values, sample)


def _stratified_auc(margins: np.ndarray, levels: np.ndarray, sample: Resampler) -> np.ndarray:
    """Within each level that has both classes, weighted by its cases."""
    totals, masses = np.zeros((2, len(sample.total(sample.labels))))
    for level in sorted(set(levels) - {""}):
        auc, mass = sample.auc(margins, levels == level), sample.total((levels == level) * sample.labels)
        totals += np.nan_to_num(auc) * mass
        masses += np.isfinite(auc) * mass
    return np.divide(totals, masses, out=np.full_like(totals, np.nan), where=masses > 0)


def _regression_auc(margins: np.ndarray, values: np.ndarray, sample: Resampler) -> np.ndarray:
    """Janes & Pepe's: the margin less its trend among controls, which is fitted again in every draw.

    A trend fitted on everyone would take the disease's own effect away with it.
    """
    present = known(values)
    controls = np.flatnonzero(present & (sample.labels == 0))
    if sample.count_people(controls) < _LEAST_CONTROLS or np.ptp(values[controls]) == 0:
        return np.full_like(sample.total(sample.labels), np.nan)
    weights = sample.draw_weights(controls)
    with np.errstate(invalid="ignore", divide="ignore"):
        centred = values[controls] - (weights @ values[controls] / weights.sum(axis=1))[:, np.newaxis]
        leverage = weights * centred / (weights * centred**2).sum(axis=1, keepdims=True)
    margins = _normal_scores(margins, sample)
    slopes = [leverage @ row[controls] for row in margins]
    aucs = []
    for repeat, test in sample.tests(present):
        residuals = margins[repeat, test] - np.outer(slopes[repeat], values[test])
        aucs.append(_auc_by_draw(residuals, sample.labels[test], sample.draw_weights(test)))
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
    sample: Resampler, exact: Sequence[np.ndarray], age: np.ndarray | None
) -> tuple[np.ndarray, int]:
    """The rows of as many case–control pairs as agree on `exact` and, within five years, on age; and their number."""
    _, first = np.unique(sample.people, return_index=True)
    shuffled = np.random.default_rng(0).permutation(len(first))  # so that the order of ids picks nobody
    people = pd.DataFrame(
        {f"key{index}": values[first] for index, values in enumerate(exact)} | {"all": "all"},
        range(len(first)),
    )
    keys = list(people.columns)
    people = people.assign(
        age=0.0 if age is None else age[first], label=commonest_labels(sample.labels, sample.people)
    )
    usable = people.iloc[shuffled].replace("", np.nan).dropna().sort_values("age", kind="stable")
    paired: list[int] = []
    for _, stratum in usable.groupby(keys):
        cases, controls = (list(stratum["age"][stratum["label"] == label].items()) for label in (1, 0))
        # From the oldest down: on a line, pairing greedily pairs the most.
        while cases and controls:
            gap = cases[-1][1] - controls[-1][1]
            if abs(gap) <= MATCHED_YEARS:
                paired += [cases.pop()[0], controls.pop()[0]]
            else:
                (cases if gap > 0 else controls).pop()
    return np.isin(sample.people, paired), len(paired) // 2


def added_value_p(
    margins: np.ndarray, covariates: Sequence[np.ndarray], rows: np.ndarray, sample: Resampler
) -> float:
    """One-sided p for the margin in a logistic model of the label that already has the covariates.

    This is the score form of the likelihood-ratio test, which allows people to have many recordings. Its
    variance is inflated as the intervals' is. Numbers enter with their squares, lest a curve pass for voice.
    """
    labels, weights, people = sample.labels[rows], sample.weights[rows], sample.people[rows]
    if len(np.unique(labels)) < 2:
        return 1.0
    columns = standardised(design([values[rows] for values in covariates], len(labels)), slice(None))
    numbers = standardised(
        design([values[rows] for values in covariates if is_numeric(values)], len(labels)), slice(None)
    )
    columns = np.column_stack([columns, numbers**2])
    coefficients = fit_logistic(columns, labels, weights, _RIDGE)
    columns = np.column_stack([np.ones(len(labels)), columns])
    chance = sigmoid(columns @ coefficients)
    information = weights * chance * (1 - chance)
    voice = _aligned_margins(margins, sample)[:, rows].T
    root = np.sqrt(information)[:, np.newaxis]
    new = voice - columns @ np.linalg.lstsq(root * columns, root * voice, rcond=1e-8)[0]
    if new.std() <= 1e-6 * voice.std():
        return 1.0
    scores = by_person((weights * (labels - chance))[:, np.newaxis] * new, people)
    # Where the covariates all but separate the classes the observed variance vanishes, so the model's is a floor.
    variance = np.maximum((scores**2).sum(axis=0), (weights * information) @ new**2)
    z = scores.sum(axis=0) / np.sqrt(np.maximum(sample.inflation * variance, 1e-300))
    return float(ndtr(-z.mean()))


def _normal_scores(margins: np.ndarray, sample: Resampler) -> np.ndarray:
    """Ranks on a normal scale. Like the AUC, they depend on neither the margins' units nor a few wild ones."""
    ranks = pd.DataFrame(_aligned_margins(margins, sample)).rank(axis=1).to_numpy()
    return ndtri((ranks - 0.5) / ranks.shape[1])


def _aligned_margins(margins: np.ndarray, sample: Resampler) -> np.ndarray:
    """Margins standardised within each fold, whose model has an intercept and a scale of its own."""
    aligned = margins.astype(np.float64)
    for repeat, test in sample.tests():
        weights = sample.weights[test]
        centred = margins[repeat, test] - np.average(margins[repeat, test], weights=weights)
        varies = np.ptp(margins[repeat, test]) > 0
        aligned[repeat, test] = centred / np.sqrt(np.average(centred**2, weights=weights)) if varies else 0
    return aligned
