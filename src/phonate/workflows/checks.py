"""Reasons to stop a study before it gives a misleading answer."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.stats import rankdata

from phonate.cohort.cohort import Cohort
from phonate.cohort.outcome import Outcome, Score
from phonate.core.arguments import argument
from phonate.core.errors import UsageError
from phonate.core.statistics import person_weights, weighted_auc
from phonate.core.wording import listed

RESTATING_AUC = 0.99
RESTATING_CORRELATION = 0.98
LEAST_PEOPLE_PER_CLASS = 5
LEAST_SCORED_PEOPLE = 20
_FLOAT32_ROUNDING = 1e-6


def require_cohort(cohort: object, *, labelled: bool = True) -> None:
    if not isinstance(cohort, Cohort):
        raise UsageError(
            f"Expected a cohort, not {type(cohort).__name__}. Make one with phonate.read_cohort."
        )
    if labelled and not cohort.columns.target:
        raise UsageError(f"This cohort has no labels. Read it with a {argument('target')}.")


def left_out(cohort: Cohort) -> str:
    """A bracket for a message, with the numbers of rows that were left out and why. It is empty if none was."""
    reasons = Counter(exclusion.reason for exclusion in cohort.excluded).most_common()
    return f" (left out: {', '.join(f'{count} {reason}' for reason, count in reasons)})" if reasons else ""


def require_people(cohort: Cohort, folds: int) -> None:
    checks = {"binary": _require_classes, "groups": _require_groups, "score": _require_scores}
    checks[cohort.outcome.kind](cohort, folds, left_out(cohort))


def _require_scores(cohort: Cohort, folds: int, lost: str) -> None:
    score, people = cohort.outcome, len(np.unique(cohort.people))
    least = max(LEAST_SCORED_PEOPLE, 2 * folds)
    values, sizes = np.unique(score.values, return_counts=True)
    if len(values) == 1:
        raise UsageError(
            f"The score is constant: every row has {values[0]:g} in {score.column!r}{lost}, so there is nothing to "
            f"estimate. Check {argument('target')} and {argument('where')}."
        )
    if people < least:
        remedy = (
            f"Use fewer {argument('folds')}"
            if people >= LEAST_SCORED_PEOPLE
            else f"Check {argument('person')}, or add people"
        )
        raise UsageError(
            f"Too few people: {people} have a score{lost}, and {folds} folds with a 90% interval in each need "
            f"{least}. {remedy}."
        )
    others = len(np.unique(cohort.people[score.values != values[sizes.argmax()]]))
    if others < LEAST_PEOPLE_PER_CLASS:
        raise UsageError(
            f"The score is nearly constant: all but {others} of the people have {values[sizes.argmax()]:g} in "
            f"{score.column!r}{lost}. Check {argument('target')}, or add people with other scores."
        )


def _require_groups(cohort: Cohort, folds: int, lost: str) -> None:
    # By each person's commonest group, which is how the folds are drawn.
    outcome, least = cohort.outcome, max(LEAST_PEOPLE_PER_CLASS, folds)
    names = list(outcome.classes)
    if len(names) < 3:
        raise UsageError(
            f"The column {outcome.column!r} holds only {listed(list(map(repr, names)))}, and a study of groups takes "
            f"three or more. For cases and controls, leave out {argument('outcome')}."
        )
    sizes = np.bincount(
        outcome.strata(np.unique(cohort.people, return_inverse=True)[1]), minlength=len(names)
    )
    if small := [f"{size} in {name!r}" for name, size in zip(names, sizes, strict=True) if size < least]:
        raise UsageError(
            f"Too few people: {listed(small)}{lost}, where {folds} folds need {least} in each group. Check "
            f"{argument('person')}, choose groups with {argument('where')}, or pool them with {argument('positive')} "
            f"and {argument('negative')}."
        )


def _require_classes(cohort: Cohort, folds: int, lost: str) -> None:
    cases, controls = cohort.outcome.people_per_class(cohort.people).values()
    least = max(LEAST_PEOPLE_PER_CLASS, folds)
    if min(cases, controls) >= least and len(np.unique(cohort.people)) >= 2 * least:
        return
    if not min(cases, controls):
        raise UsageError(
            f"The cohort has only one class: {cases} cases and {controls} controls{lost}. A study needs both; "
            f"check {argument('target')} and {argument('positive')}, or score one class with `phonate validate`."
        )
    remedy = (
        f"Use fewer {argument('folds')}"
        if min(cases, controls) >= LEAST_PEOPLE_PER_CLASS < folds
        else f"Check {argument('person')}, or add people"
    )
    raise UsageError(
        f"Too few people: {cases} cases and {controls} controls{lost}, where {folds} folds need {least} "
        f"of each. {remedy}."
    )


def _require_variation(features: np.ndarray, predictors: Sequence[str]) -> None:
    low, high = np.fmin.reduce(features), np.fmax.reduce(features)
    if np.isclose(low, high, rtol=_FLOAT32_ROUNDING, atol=0, equal_nan=True).all():
        names = listed([repr(name) for name in predictors[:5]])
        raise UsageError(
            f"No predictor varies: every row has the same value in {names}"
            f"{', and in the others' * (len(predictors) > 5)}. Check that the table holds the measures."
        )


def require_honest_predictors(cohort: Cohort) -> None:
    """Stop at a column that gives the label away, by its values or by where it has none, and if none varies."""
    if cohort.features is None:
        return
    _require_variation(cohort.features, cohort.predictors)
    weights = person_weights(cohort.people)
    for name, values in zip(cohort.predictors, cohort.features.T, strict=True):
        present = np.isfinite(values)
        views = [(values[present], present)] if present.mean() >= 0.5 else []
        views += [] if present.all() else [(present.astype(float), np.ones_like(present))]
        for scores, rows in views:
            if figure := _restating(scores, cohort.outcome.take(rows), weights[rows]):
                raise UsageError(
                    f"The column {name!r} restates the label: by itself it has {figure}. "
                    f"Leave it out with {argument('ignore', name)}."
                )


def _restating(values: np.ndarray, outcome: Outcome, weights: np.ndarray) -> str | None:
    """The figure by which a column gives the outcome away, if it does."""
    if isinstance(outcome, Score):
        varies = np.ptp(values) and np.ptp(outcome.values)
        size = abs(np.corrcoef(rankdata(values), rankdata(outcome.values))[0, 1]) if varies else 0
        return f"a rank correlation of {size:.3f}" if size >= RESTATING_CORRELATION else None
    classes = list(outcome.classes.values())
    aucs = [float(weighted_auc(values, rows.astype(int), weights)) for rows in classes[len(classes) == 2 :]]
    best = max((max(auc, 1 - auc) for auc in aucs), default=0)
    return f"an AUC of {best:.3f}" if best >= RESTATING_AUC else None
