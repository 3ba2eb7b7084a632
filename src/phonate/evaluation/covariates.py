"""The covariates that a study audits, and their form as a regression's columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
from scipy import sparse

from phonate.cohort.cohort import Cohort
from phonate.cohort.columns import why_not_voice
from phonate.cohort.covariate import MEDICATION_TIMING, SEVERITY, UNMEDICATED, Covariate, Role
from phonate.cohort.table import name_key
from phonate.graph.limits import ECHO_OF_A_VOICE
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
    "echo": "echo",
    "tasks recorded": "tasks",
}
_WHOLE_NUMBER_SPREAD = 2  # a number that varies this much is cut at whole values


def audited_covariates(cohort: Cohort, condition: Condition) -> list[Covariate]:
    """The table's columns, how the recordings were made, and how ids and file names are formed."""
    own = [*cohort.covariates.values(), *cohort.unnamed]
    if condition.kind == "parkinsons":
        own = list(_apart_from_the_diagnosis(own))
    rows = cohort.recordings
    if "echo" in rows:  # an illness moves the low end of this figure, and must not be blamed on the room
        rows = rows.assign(echo=rows["echo"].clip(lower=ECHO_OF_A_VOICE))
    conditions = [
        recording_condition(name, _values(rows[fact])) for name, fact in _CONDITIONS.items() if fact in rows
    ]
    forms = name_forms("id", cohort.visits["person"])
    if cohort.columns.file and cohort.columns.file != cohort.columns.person:
        forms += name_forms(
            "file name", (PurePosixPath(file.replace("\\", "/")).stem for file in rows["file"])
        )
    return [*own, *conditions, *forms]


def _apart_from_the_diagnosis(covariates: Iterable[Covariate]) -> Iterator[Covariate]:
    """A screen for Parkinson's need not add to its ratings or its treatment, unless the user asks for that."""
    for one in covariates:
        if one.chosen:
            yield one
        elif name_key(one.name) == name_key(MEDICATION_TIMING):
            untested = tuple(level for level in one.levels if level.casefold() == UNMEDICATED)
            yield replace(one, roles=Role.CONFOUNDER, baseline=None, untested=untested)
        elif why_not_voice(one.name) != SEVERITY.name:
            yield one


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
    """The confounders as levels: the categories as displayed, then each number cut into thirds of the people."""
    confounders = with_role(covariates, Role.CONFOUNDER)
    numbers = [one for one in confounders if one.is_numeric and one.present.any()]
    categories = [one.pooled(people) for one in confounders if not one.is_numeric]
    return categories + [_thirds(one, people) for one in numbers]


def _thirds(number: Covariate, people: np.ndarray) -> Covariate:
    cuts = pd.Series(number.values).groupby(people).mean().quantile([1 / 3, 2 / 3])
    if np.nanstd(number.values) >= _WHOLE_NUMBER_SPREAD:
        low, high = np.ceil(cuts).astype(int)
        # A third or more may share the least value, such as no dose. They then make the first band.
        low += low <= np.nanmin(number.values)
        high = max(low, high)
        names = [f"{low - 1} and under", f"{low} to {high - 1}", f"{high} and over"]
    else:
        low, high = (float(f"{cut:.3g}") for cut in cuts)
        names = [f"under {low:g}", f"{low:g} to under {high:g}", f"{high:g} and over"]
    bands = np.array(names, object)[np.digitize(number.values, [low, high])]
    return replace(number, values=np.where(number.present, bands, ""), order=tuple(names))


def design_matrix(covariates: Iterable[Covariate], rows: int) -> np.ndarray:
    """Numeric columns, NaN where unknown: a number as it is, and a category as one column per level."""
    columns = []
    for one in covariates:
        if one.is_numeric:
            columns.append(one.values)
        else:
            columns += [np.where(one.present, one.values == level, np.nan) for level in one.levels]
    return np.column_stack(columns).astype(np.float64) if columns else np.empty((rows, 0))


def indicators(category: Covariate) -> sparse.csr_array:
    """One column per level, for any number of levels. A row whose level is unknown has none."""
    rows = np.flatnonzero(category.present)
    codes, levels = pd.factorize(category.values[rows], sort=True)
    return sparse.csr_array((np.ones(len(rows)), (rows, codes)), (len(category.values), len(levels)))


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
