"""Reasons to stop a study before it gives a misleading answer."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from phonate.cohort.cohort import Cohort
from phonate.core.arguments import argument
from phonate.core.errors import UsageError
from phonate.core.statistics import person_weights, weighted_auc
from phonate.core.wording import listed
from phonate.evaluation.binary.evaluate import LEAST_PEOPLE_PER_CLASS

RESTATING_AUC = 0.99
_FLOAT32_ROUNDING = 1e-6


def require_cohort(cohort: object, *, labelled: bool = True) -> None:
    if not isinstance(cohort, Cohort):
        raise UsageError(
            f"Expected a cohort, not {type(cohort).__name__}. Make one with phonate.read_cohort."
        )
    if labelled and not cohort.columns.target:
        raise UsageError(f"This cohort has no labels. Read it with a {argument('target')}.")


def require_people(cohort: Cohort, folds: int) -> None:
    cases, controls = cohort.outcome.people_per_class(cohort.people).values()
    least = max(LEAST_PEOPLE_PER_CLASS, folds)
    if min(cases, controls) >= least and len(np.unique(cohort.people)) >= 2 * least:
        return
    reasons = Counter(exclusion.reason for exclusion in cohort.excluded)
    lost = (
        f" (left out: {', '.join(f'{count} {reason}' for reason, count in reasons.most_common())})"
        if reasons
        else ""
    )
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
    labels, weights = cohort.outcome.values, person_weights(cohort.people)
    for name, values in zip(cohort.predictors, cohort.features.T, strict=True):
        present = np.isfinite(values)
        views = [(values[present], present)] if present.mean() >= 0.5 else []
        views += [] if present.all() else [(present.astype(float), np.ones_like(present))]
        for scores, rows in views:
            auc = float(weighted_auc(scores, labels[rows], weights[rows]))
            if max(auc, 1 - auc) >= RESTATING_AUC:
                raise UsageError(
                    f"The column {name!r} restates the label: by itself it has an AUC of {max(auc, 1 - auc):.3f}. "
                    f"Leave it out with {argument('ignore', name)}."
                )
