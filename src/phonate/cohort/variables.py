"""A cohort's outcome and covariates, from its rows."""

import numpy as np
import pandas as pd

from phonate.cohort.cohort import Cohort
from phonate.cohort.covariate import STANDARD, Covariate
from phonate.cohort.outcome import Binary


def outcome_of(cohort: Cohort) -> Binary:
    return Binary(cohort.labels, cohort.columns.target, cohort.positive)


def covariates_of(cohort: Cohort) -> dict[str, Covariate]:
    return {
        one.name: one.with_values(column_values(cohort.rows[one.name]))
        for one in STANDARD
        if one.name in cohort.rows
    }


def column_values(column: pd.Series) -> np.ndarray:
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(np.float64)
    return column.astype(str).to_numpy(object)


def severity_was_named(cohort: Cohort) -> bool:
    return "--severity" in dict(cohort.options)
