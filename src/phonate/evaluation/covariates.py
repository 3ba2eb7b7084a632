"""The covariates that a study audits, and their form as a regression's columns."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from phonate.cohort.cohort import Cohort
from phonate.cohort.covariate import SEVERITY, Covariate, Role
from phonate.model.card import Condition

# Each recording condition, and the quality gate's figure for it.
_CONDITIONS = {
    "duration": "duration_s",
    "sample rate": "rate",
    "codec": "codec",
    "bandwidth": "bandwidth_hz",
    "level": "level_dbfs",
    "noise floor": "noise_dbfs",
    "room noise": "room_dbfs",
}


def audited_covariates(cohort: Cohort, condition: Condition) -> list[Covariate]:
    """The table's covariates, how the recordings were made, and how ids and file names are formed."""
    own = dict(cohort.covariates)
    if condition.kind == "parkinsons" and SEVERITY.name in own and not own[SEVERITY.name].chosen:
        # A screen for a disease need not add to a rating of that disease, unless the user asks for that.
        del own[SEVERITY.name]
    rows = cohort.recordings
    conditions = [
        recording_condition(name, _values(rows[fact])) for name, fact in _CONDITIONS.items() if fact in rows
    ]
    forms = name_forms("id", cohort.visits["person"])
    if cohort.columns.file and cohort.columns.file != cohort.columns.person:
        forms += name_forms(
            "file name", (PurePosixPath(file.replace("\\", "/")).stem for file in rows["file"])
        )
    people = cohort.people
    return [one.pooled(people) for one in (*own.values(), *conditions, *forms)]


def _values(figures: pd.Series) -> np.ndarray:
    # A sample rate is one of a few settings, not a quantity.
    if figures.name != "rate" and pd.api.types.is_numeric_dtype(figures):
        return figures.to_numpy(np.float64)
    return figures.astype(str).to_numpy(object)


def recording_condition(name: str, values: np.ndarray) -> Covariate:
    return Covariate(name, Role.CONDITION, values, baseline="recording-conditions")


def name_forms(what: str, names: Iterable[str]) -> list[Covariate]:
    """How names are formed: the lengths of their parts, and the letters that they start with."""
    texts = list(names)
    layouts = [re.sub(r"[^\W_]+", lambda part: "x" * max(len(part[0]), 6), text) for text in texts]
    prefixes = [re.split(r"[\W\d_]", text.casefold())[0] or "(none)" for text in texts]
    return [
        Covariate(f"{what} {form}", Role.NAME_FORM, np.array(values, object))
        for form, values in (("layout", layouts), ("prefix", prefixes))
    ]


def with_role(covariates: Iterable[Covariate], roles: Role) -> list[Covariate]:
    """Those that have any of `roles`."""
    return [one for one in covariates if one.roles & roles]


def subgroupings(covariates: Sequence[Covariate], people: np.ndarray) -> list[Covariate]:
    """The confounders as levels: the categories, then each number cut into thirds of the people."""
    confounders = with_role(covariates, Role.CONFOUNDER)
    numbers = [one for one in confounders if one.is_numeric and one.present.any()]
    return [one for one in confounders if not one.is_numeric] + [_thirds(one, people) for one in numbers]


def _thirds(number: Covariate, people: np.ndarray) -> Covariate:
    low, high = np.ceil(pd.Series(number.values).groupby(people).mean().quantile([1 / 3, 2 / 3])).astype(int)
    bands = np.array([f"{low - 1} and under", f"{low} to {high - 1}", f"{high} and over"], object)
    return number.with_values(np.where(number.present, bands[np.digitize(number.values, [low, high])], ""))


def design_matrix(covariates: Iterable[Covariate], rows: int) -> np.ndarray:
    """Numeric columns, NaN where unknown: a number as it is, and a category as one column per level."""
    columns = []
    for one in covariates:
        if one.is_numeric:
            columns.append(one.values)
        else:
            columns += [np.where(one.present, one.values == level, np.nan) for level in one.levels]
    return np.column_stack(columns).astype(np.float64) if columns else np.empty((rows, 0))


def standardised(columns: np.ndarray, train: np.ndarray | slice) -> np.ndarray:
    """By the training rows' means and deviations, with the mean for what is unknown."""
    present = np.isfinite(columns)
    count = np.maximum(present[train].sum(axis=0), 1)
    centred = np.where(present, columns - np.nansum(columns[train], axis=0) / count, 0)
    deviation = np.sqrt((centred[train] ** 2).sum(axis=0) / count)
    return np.divide(centred, deviation, out=np.zeros_like(centred), where=deviation > 1e-9)


def sums_by_person(values: np.ndarray, people: np.ndarray) -> np.ndarray:
    """The sums of a matrix's rows, person by person."""
    return np.column_stack([np.bincount(people, column) for column in values.T])
