"""From a row for each recording to a row for each visit."""

from dataclasses import replace

import numpy as np
import pandas as pd

from phonate.cohort.cohort import Cohort
from phonate.cohort.covariate import Covariate
from phonate.core.arguments import argument
from phonate.core.errors import UsageError

# How a recording was made. Each differs by task, so a visit has the mean distance from its tasks' medians.
_CONDITIONS = ("duration_s", "bandwidth_hz", "level_dbfs", "noise_dbfs", "room_dbfs", "echo")


def visit_numbers(cohort: Cohort) -> np.ndarray:
    """For each recording, from 0. Where no visit is named, all of a person's recordings are one."""
    visits = cohort.visits
    keys = [visits["person"], visits.get("visit", pd.Series("", visits.index))]
    numbers = visits.groupby(keys).ngroup().to_numpy()
    mixed = pd.Series(cohort.outcome.values).groupby(numbers).transform("nunique").to_numpy() > 1
    if mixed.any():
        raise UsageError(
            f"The recordings of one visit of {visits['person'].iloc[mixed.argmax()]!r} differ in "
            f"{cohort.outcome.column!r}, but a visit gets one answer. Correct the table, or name the column that "
            f"tells the visits apart with {argument('visit')}."
        )
    return numbers


def one_row_per_visit(cohort: Cohort) -> Cohort:
    """In the order of `visit_numbers`. Its `recordings` give each visit's `count` of them, and its `tasks`."""
    numbers, each = visit_numbers(cohort), cohort.recordings
    firsts = np.unique(numbers, return_index=True)[1]

    def first_known(covariate: Covariate) -> Covariate:
        order = np.lexsort((~covariate.present, numbers))
        return covariate.take(order[np.searchsorted(numbers[order], np.arange(len(firsts)))])

    grouped = each.groupby(numbers)
    conditions = each[[name for name in _CONDITIONS if name in each]].astype(float)
    usual = conditions.groupby(each["task"]).transform("median")
    conditions = (conditions - usual + conditions.median()).groupby(numbers).mean()
    visits = replace(
        cohort.take(firsts),
        covariates={name: first_known(one) for name, one in cohort.covariates.items()},
        unnamed=tuple(map(first_known, cohort.unnamed)),
    )
    return visits.with_recordings(
        count=grouped.size().to_numpy(),
        files=grouped["file"].agg(lambda files: " + ".join(map(str, files))).to_numpy(),
        tasks=grouped["task"].agg(lambda tasks: ", ".join(sorted(set(tasks)))).to_numpy(),
        **{name: values.to_numpy() for name, values in conditions.items()},
    )


def with_sampled_visits(cohort: Cohort, visits: Cohort) -> Cohort:
    """The recordings of those rows of `one_row_per_visit(cohort)` that are left in `visits`."""
    numbers = visit_numbers(cohort)
    kept = numbers[cohort.recordings.index.isin(visits.recordings.index)]
    return cohort.without(
        ~np.isin(numbers, kept), "not-sampled", "Its visit is not among those drawn at random."
    )
