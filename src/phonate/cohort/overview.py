"""A cohort as it was read, in tables and figures for its owner. Each person counts once in each class."""

from collections import Counter
from dataclasses import fields

import numpy as np
import pandas as pd

from phonate.cohort.cohort import Cohort, Exclusion
from phonate.cohort.covariate import Covariate, Role
from phonate.core.figure import Figure
from phonate.core.showing import as_html
from phonate.core.statistics import person_weights
from phonate.core.wording import first_few, listed

_NAMED_PREDICTORS = 8
_LETTERS_ACROSS = 40


def tables(cohort: Cohort) -> dict[str, pd.DataFrame]:
    return {
        "rows": cohort.rows,
        "summary": _summary(cohort),
        "excluded": pd.DataFrame(cohort.excluded, columns=[one.name for one in fields(Exclusion)]),
    }


def figures(cohort: Cohort) -> dict[str, Figure]:
    """Each covariate by class, then the number of recordings that people have."""
    counts = np.bincount(cohort.people)[cohort.people]
    recordings = Covariate("recordings per person", Role.UNNAMED, counts).as_levels()
    shown = [one.pooled(cohort.people) for one in cohort.covariates.values() if one.present.any()]
    return {one.name: _histogram(cohort, one) for one in (*shown, recordings)}


def html(cohort: Cohort) -> str:
    reasons = Counter(one.reason for one in cohort.excluded)
    return as_html(
        repr(cohort),
        "The voices are simulated." * cohort.simulated,
        _summary(cohort),
        f"Ready features: {first_few(cohort.predictors, _NAMED_PREDICTORS)}." if cohort.predictors else "",
        f"Left out: {listed([f'{count} {reason}' for reason, count in reasons.items()])}." if reasons else "",
    )


def _classes(cohort: Cohort) -> dict[str, np.ndarray]:
    held = {name: rows for name, rows in cohort.outcome.classes.items() if rows.any()}
    return held or {"all": np.ones(len(cohort.visits), bool)}


def _summary(cohort: Cohort) -> pd.DataFrame:
    people, columns = cohort.people, {}
    covariates = [one.pooled(people) for one in cohort.covariates.values()]
    for name, rows in _classes(cohort).items():
        weights = person_weights(people[rows])
        column = {"people": float(cohort.visits["person"][rows].nunique()), "recordings": float(rows.sum())}
        for covariate in covariates:
            values, present = covariate.values[rows], covariate.present[rows]
            if not covariate.is_numeric:
                column |= {
                    f"{covariate.name}: {one}": weights[values == one].sum() for one in covariate.levels
                }
            elif present.any():
                column[f"{covariate.name}, mean"] = np.average(values[present], weights=weights[present])
            if not covariate.present.all():
                column[f"{covariate.name} unknown"] = weights[~present].sum()
        columns[name] = column
    return pd.DataFrame(columns)


def _histogram(cohort: Cohort, covariate: Covariate) -> Figure:
    classes = {name: rows & covariate.present for name, rows in _classes(cohort).items()}
    figure = Figure(figsize=(5.5, 3.2), layout="constrained")
    axes = figure.subplots()
    if covariate.is_numeric:
        values, bins = (
            covariate.values,
            np.histogram_bin_edges(covariate.values[covariate.present], "sturges"),
        )
    else:
        levels = covariate.levels
        values, bins = pd.Index(levels).get_indexer(covariate.values), np.arange(len(levels) + 1) - 0.5
        rotation = 90 if len("".join(levels)) > _LETTERS_ACROSS else 0
        axes.set_xticks(range(len(levels)), levels, parse_math=False, rotation=rotation)
    axes.hist(
        [values[rows] for rows in classes.values()],
        bins.tolist(),
        weights=[person_weights(cohort.people[rows]) for rows in classes.values()],
        label=list(classes),
    )
    axes.set_xlabel(covariate.name, parse_math=False)
    axes.set_ylabel("people (simulated)" if cohort.simulated else "people")
    axes.legend(frameon=False)
    return figure
