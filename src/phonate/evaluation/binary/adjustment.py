"""What is left of a score once a covariate is taken into account."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtri

from phonate.cohort.covariate import Covariate
from phonate.cohort.outcome import Binary
from phonate.evaluation.binary.auc import auc_draws, mean_over_folds
from phonate.evaluation.bootstrap import Bootstrap

_LEAST_CONTROLS = 3


def adjusted_auc(margins: np.ndarray, covariate: Covariate, bootstrap: Bootstrap[Binary]) -> np.ndarray:
    """The AUC of cases against controls with the same value of a covariate, in each draw."""
    return (_regression_auc if covariate.is_numeric else _stratified_auc)(margins, covariate, bootstrap)


def _stratified_auc(margins: np.ndarray, covariate: Covariate, bootstrap: Bootstrap[Binary]) -> np.ndarray:
    """Within each level that has both classes, weighted by its cases."""
    totals, masses = np.zeros((2, len(bootstrap.total(bootstrap.outcome.values))))
    outcome = bootstrap.outcome
    for level in sorted(
        set(covariate.values[outcome.cases]) & set(covariate.values[outcome.controls]) - {""}
    ):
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
    order = np.argsort(scores, axis=1)
    ordered, is_case = np.take_along_axis(weights, order, axis=1), labels[order]
    so_far = np.cumsum(ordered * (1 - is_case), axis=1)
    # A case beats the controls before its run of equal scores, and half of those in the run.
    ends_run = np.diff(np.take_along_axis(scores, order, axis=1), axis=1, append=np.inf) > 0
    through_run = np.minimum.accumulate(np.where(ends_run, so_far, np.inf)[:, ::-1], axis=1)[:, ::-1]
    before_run = np.zeros_like(through_run)
    np.maximum.accumulate((ends_run * so_far)[:, :-1], axis=1, out=before_run[:, 1:])
    wins = np.einsum("ij,ij->i", ordered * is_case, before_run + through_run) / 2
    with np.errstate(invalid="ignore"):
        return wins / ((weights @ labels) * (weights @ (1 - labels)))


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


def _normal_scores(margins: np.ndarray, bootstrap: Bootstrap[Binary]) -> np.ndarray:
    """Ranks on a normal scale. Like the AUC, they depend on neither the margins' units nor a few wild ones."""
    ranks = pd.DataFrame(aligned_margins(margins, bootstrap)).rank(axis=1).to_numpy()
    return ndtri((ranks - 0.5) / ranks.shape[1])


def aligned_margins(margins: np.ndarray, bootstrap: Bootstrap[Binary]) -> np.ndarray:
    """Margins standardised within each fold, whose model has an intercept and a scale of its own."""
    aligned = margins.astype(np.float64)
    for repeat, test in bootstrap.split.tests():
        weights = bootstrap.weights[test]
        centred = margins[repeat, test] - np.average(margins[repeat, test], weights=weights)
        varies = np.ptp(margins[repeat, test]) > 0
        aligned[repeat, test] = centred / np.sqrt(np.average(centred**2, weights=weights)) if varies else 0
    return aligned
