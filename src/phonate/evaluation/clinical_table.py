"""The clinical measures by group, with effect sizes adjusted for age and sex."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import stats

from phonate.cohort.cohort import Cohort
from phonate.cohort.covariate import AGE, SEX
from phonate.core.records import Number, Record
from phonate.evaluation.bootstrap import UNMEASURED, Estimate
from phonate.evaluation.measures import Measure, ScaleName

LEAST_GROUP_PEOPLE = 5
# Age or sex is adjusted for if it is known for this share of the people. The others are then left out.
_LEAST_KNOWN_SHARE = 0.5


class GroupValues(Record):
    """On a log scale these are the geometric mean and standard deviation."""

    people: int
    mean: Number
    sd: Number


class Effect(Record):
    """A group against the reference, in pooled standard deviations (Hedges' g)."""

    unadjusted: Number
    adjusted: Estimate
    q: Number
    """The adjusted difference's p-value, after Benjamini and Hochberg's correction over the whole table."""


class ClinicalRow(Record):
    label: str
    unit: str
    scale: ScaleName
    groups: dict[str, GroupValues]
    effects: dict[str, Effect]


class ClinicalTable(Record):
    reference: str
    adjusted_for: list[str]
    people: dict[str, int]
    recordings: int
    measures: dict[str, ClinicalRow]


def clinical_table(
    cohort: Cohort, measures: Sequence[Measure], groups: Mapping[str, np.ndarray], reference: str
) -> ClinicalTable | None:
    """`groups` has a mask of rows for each. A person counts once, in the group that holds most of their rows."""
    names = list(groups)
    membership = pd.DataFrame(dict(groups)).groupby(cohort.people)
    own_group = membership.transform("sum").to_numpy().argmax(axis=1)
    rows = np.column_stack(list(groups.values()))[np.arange(len(own_group)), own_group]
    people = cohort.people[rows]
    group = pd.Series(np.array(names, object)[own_group[rows]]).groupby(people).first()
    covariates, adjusted_for = _covariates(cohort, rows)
    known = covariates.notna().all(axis=1)
    group, covariates = group[known], covariates[known]

    table: dict[str, ClinicalRow] = {}
    p_values: dict[tuple[str, str], float] = {}
    for measure in measures:
        values = pd.Series(measure.scale.apply(measure.values[rows])).groupby(people).mean()[known].dropna()
        values = values[values.groupby(group).transform("size") >= LEAST_GROUP_PEOPLE]
        by_group = values.groupby(group).agg(["size", "mean", "std"])
        if reference not in by_group.index or len(by_group) < 2 or not by_group["std"].any():
            continue
        others = [name for name in names if name != reference and name in by_group.index]
        pooled_sd = math.sqrt(np.average(by_group["std"] ** 2, weights=by_group["size"] - 1))
        to_g = (1 - 3 / (4 * (len(values) - len(by_group)) - 1)) / pooled_sd
        indicators = np.column_stack([group[values.index] == name for name in others])
        differences = _adjusted(values.to_numpy() * to_g, indicators, covariates.loc[values.index].to_numpy())
        effects = {}
        for name, (estimate, p) in zip(others, differences, strict=True):
            plain = to_g * (by_group["mean"][name] - by_group["mean"][reference])
            effects[name] = Effect(unadjusted=plain, adjusted=estimate, q=math.nan)
            p_values |= {(measure.name, name): p} if estimate.measured else {}
        undo = measure.scale.undo
        summaries = {
            name: GroupValues(people=size, mean=float(undo(mean)), sd=float(undo(sd)))
            for name, size, mean, sd in by_group.itertuples()
        }
        table[measure.name] = ClinicalRow(
            label=measure.label,
            unit=measure.unit,
            scale=measure.scale.name,
            groups=summaries,
            effects=effects,
        )
    if not table:
        return None
    for (measured, name), q in zip(
        p_values, stats.false_discovery_control([*p_values.values()]), strict=True
    ):
        effects = table[measured].effects
        effects[name] = effects[name].model_copy(update={"q": float(q)})
    return ClinicalTable(
        reference=reference,
        adjusted_for=adjusted_for,
        people={name: int((group == name).sum()) for name in names},
        recordings=int(np.isin(people, group.index).sum()),
        measures=table,
    )


def _covariates(cohort: Cohort, rows: np.ndarray) -> tuple[pd.DataFrame, list[str]]:
    """Each person's age and indicators of sex, NaN where unknown, and which of the two there are."""
    people = cohort.people[rows]
    columns = pd.DataFrame(index=np.unique(people))
    names: list[str] = []
    for name in (AGE.name, SEX.name):
        covariate = (
            cohort.covariates[name].pooled(cohort.people).take(rows) if name in cohort.covariates else None
        )
        if covariate is None or not covariate.varies:
            continue
        levels = (
            {} if covariate.is_numeric else {one: covariate.values == one for one in covariate.levels[1:]}
        )
        values = pd.DataFrame(levels or {name: covariate.values}, dtype=float)
        by_person = values.where(pd.Series(covariate.present), axis=0).groupby(people).mean()
        if by_person.notna().all(axis=1).mean() >= _LEAST_KNOWN_SHARE:
            columns, names = pd.concat([columns, by_person], axis=1), [*names, name]
    return columns, names


def _adjusted(values: np.ndarray, groups: np.ndarray, covariates: np.ndarray) -> list[tuple[Estimate, float]]:
    """Each group's coefficient by least squares, and its p-value. The errors (HC3) allow for unequal spreads."""
    design = np.column_stack([groups, np.ones(len(values)), covariates]).astype(float)
    inverse = np.linalg.pinv(design)
    coefficients, leverage = inverse @ values, np.einsum("ij,ji->i", design, inverse)
    residuals = (values - design @ coefficients) / np.maximum(1 - leverage, 1e-8)
    errors = np.sqrt(inverse**2 @ residuals**2)
    df = len(values) - round(leverage.sum())
    # Where all of one group are men and all of another women, the two effects cannot be told apart.
    identified = np.isclose(np.diag(inverse @ design), 1) & (errors > 0)
    reach = stats.t.ppf(0.975, df) * errors
    return [
        (Estimate(value=value, low=value - half, high=value + half), 2 * stats.t.sf(abs(value) / error, df))
        if is_identified
        else (UNMEASURED, math.nan)
        for value, half, error, is_identified in zip(coefficients, reach, errors, identified, strict=True)
    ][: groups.shape[1]]
