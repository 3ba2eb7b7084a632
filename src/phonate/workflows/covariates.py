"""The covariates that a study is asked to hold out or to adjust for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from phonate.cohort.cohort import Cohort
from phonate.cohort.covariate import SEVERITY, SITE, Covariate
from phonate.cohort.further import as_further
from phonate.cohort.table import name_key
from phonate.core.arguments import argument
from phonate.core.errors import UsageError
from phonate.core.wording import listed
from phonate.evaluation.covariates import design_matrix, standardised
from phonate.evaluation.folds import Trial
from phonate.methods.inputs import COVARIATES

_MOST_ADJUSTED_LEVELS = 200
_LEAST_PEOPLE_ELSEWHERE = 10  # with fewer outside its largest site, a study is one of a single site
_MOST_NUMBERED_LEVELS = 20  # more different fractions than this are a measurement


def with_audited(cohort: Cohort, names: Sequence[str], option: str) -> Cohort:
    """The cohort with these columns among its covariates, as if they had been named when it was read."""
    for name in names:
        if _find(list(cohort.covariates.values()), name):
            continue
        column = _find(cohort.unnamed, name)
        if column is None:
            known = [repr(one.column or one.name) for one in (*cohort.covariates.values(), *cohort.unnamed)]
            raise UsageError(
                f"{name!r} ({argument(option)}) is no covariate of this cohort"
                f"{f', which has {listed(known[:12])}' * bool(known)}. Name it with {argument('covariate', name)}."
            )
        added = as_further(column, chosen=True)
        cohort = replace(
            cohort,
            covariates={**cohort.covariates, added.name: added},
            unnamed=tuple(one for one in cohort.unnamed if one is not column),
        )
    return cohort


def against_severity(cohort: Cohort) -> Cohort:
    """For a model that takes severity, whose voice must add to that score whatever the condition."""
    severity = replace(cohort.covariates[SEVERITY.name], chosen=True)
    return replace(cohort, covariates={**cohort.covariates, SEVERITY.name: severity})


def levels_to_hold_out(cohort: Cohort, name: str | None) -> Covariate | None:
    """The named covariate, or by default the sites if there are several."""
    if name is None:
        site = cohort.covariates.get(SITE.name)
        if site is None or not site.varies:
            return None
        sizes = pd.Series(cohort.people[site.present]).groupby(site.values[site.present]).nunique()
        return site if sizes.sum() - sizes.max() >= _LEAST_PEOPLE_ELSEWHERE else None
    covariate = _covariate(cohort, name, "hold_out")
    if covariate.is_numeric and len(np.unique(covariate.values[covariate.present])) > _MOST_NUMBERED_LEVELS:
        raise UsageError(
            f"{name!r} ({argument('hold_out')}) holds numbers, not levels. If they are codes of sites, say so "
            f"with {argument('site', name)}. Otherwise add a column of bands."
        )
    return covariate.as_levels()


def require_adjustable(cohort: Cohort, names: Sequence[str]) -> None:
    for name in names:
        covariate = _covariate(cohort, name, "adjust")
        if not covariate.is_numeric and len(covariate.levels) > _MOST_ADJUSTED_LEVELS:
            raise UsageError(
                f"{name!r} has {len(covariate.levels):,} levels, and {argument('adjust')} takes at most "
                f"{_MOST_ADJUSTED_LEVELS}. Add a column that groups them."
            )
        if not any(covariate.take(rows).varies for rows in cohort.outcome.classes.values()):
            where = (
                "neither among cases nor among controls" if cohort.outcome.kind == "binary" else "in no group"
            )
            raise UsageError(
                f"{name!r} varies {where}, so its effect cannot be told from "
                f"the condition's. Leave out {argument('adjust', name)}."
            )


def adjusted(trial: Trial, cohort: Cohort, names: Sequence[str]) -> Trial:
    """The trial with a method that is fitted so as not to lean on these covariates."""
    if not names or not trial.method.features:
        return trial
    covariates = list(
        {one.name: one for one in (_covariate(cohort, name, "adjust") for name in names)}.values()
    )
    rows = len(cohort.visits)
    # Scaling on all rows changes no fit, which depends only on the span of these columns.
    numbers = standardised(design_matrix([one for one in covariates if one.is_numeric], rows), slice(None))
    levels = np.nan_to_num(design_matrix([one for one in covariates if not one.is_numeric], rows))
    unknown = np.column_stack([~one.present for one in covariates])
    block = np.hstack([numbers, numbers**2, levels, unknown])
    summary = f"{trial.method.summary}; adjusted for {listed([one.name for one in covariates])}"
    return Trial(
        replace(trial.method, adjusted=True, summary=summary),
        replace(trial.inputs, fitting_only={**trial.inputs.fitting_only, COVARIATES: block}),
    )


def _covariate(cohort: Cohort, name: str, option: str) -> Covariate:
    found = _find(list(cohort.covariates.values()), name)
    if found is None or not found.varies:
        raise UsageError(
            f"{name!r} ({argument(option)}) has fewer than two values among the rows that are used."
        )
    return found


def _find(covariates: Sequence[Covariate], name: str) -> Covariate | None:
    """By its column's header, or else by its part, such as "age"."""
    by_key = {name_key(one.name): one for one in covariates} | {
        name_key(one.column): one for one in covariates
    }
    return by_key.get(name_key(name)) if name_key(name) else None
