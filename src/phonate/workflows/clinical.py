"""A cohort's clinical measures, from its recordings or from its table."""

import re

import numpy as np

from phonate.cohort.cohort import Cohort
from phonate.evaluation.clinical_table import ClinicalTable, clinical_table
from phonate.evaluation.measures import Measure, scale_of
from phonate.features.batch import Batch
from phonate.features.clinical.glossary import GLOSSARY
from phonate.features.recipe import Recipe, common_bandwidth, common_rate
from phonate.model.model import narrow_band
from phonate.workflows.cohort_inputs import MeasuredCohort, inspected, without_problems

# Enough to describe a group, at a cost that stays small beside a large study's.
MOST_PER_PERSON, MOST_RECORDINGS = 3, 2_000
_MOST_COLUMNS = 40
_CLINICAL_NAME = re.compile(
    r"jitter|shimmer|rap|ppq|apq|hnr|nhr|harmtonoise|noisetoharm|cpp|ppe|rpde|dfa|tremor|pitch|f[0-3o](?![a-z0-9])",
    re.IGNORECASE,
)


def clinical_recipe(rate: int) -> Recipe:
    return Recipe.plan("dysphonia", rate=rate)


def usable_recordings(cohort: Cohort, batch: Batch, rate: int | None = None) -> tuple[Cohort, int]:
    """The recordings that pass the gate and can be compared at one rate, and that rate."""
    cohort = inspected(cohort, batch)
    rate = rate or common_rate(cohort.recordings["rate"].tolist())
    bandwidths = cohort.recordings["bandwidth_hz"].fillna(rate / 2)
    cut_off = min(common_bandwidth(bandwidths.tolist()), rate / 2)
    return without_problems(cohort, [narrow_band(hz, cut_off) for hz in bandwidths]), rate


def sampled(cohort: Cohort) -> Cohort:
    return cohort.at_most_per_person(MOST_PER_PERSON, seed=0).at_most(MOST_RECORDINGS, seed=0)


def measures_by_group(measured: MeasuredCohort, batch: Batch, rate: int | None) -> ClinicalTable | None:
    """A study's clinical table. A table of ready features gives those of its columns that clinics use."""
    cohort = measured.cohort
    if cohort.has_audio:
        recipe = clinical_recipe(rate or common_rate(cohort.recordings["rate"].tolist()))
        values = measured.values.get(recipe)
        if values is None:
            cohort = sampled(cohort)
            extracted, problems = batch.matrices(cohort.recordings["path"].tolist(), [recipe])
            values = np.where([[problem is None] for problem in problems], extracted[recipe], np.nan)
        measures = as_measures(recipe.names(), values)
    else:
        every = measured_in_table(cohort)
        measures = [one for one in every if one.label != one.name]
        measures = (measures or [one for one in every if _CLINICAL_NAME.search(one.name)])[:_MOST_COLUMNS]
    tasks = cohort.recordings.get("task")
    if tasks is not None and tasks.nunique() > 1:
        measures = [one.of_task(task, tasks.to_numpy()) for task in sorted(set(tasks)) for one in measures]
    groups = cohort.outcome.classes
    return clinical_table(
        cohort, measures, groups, "controls" if "controls" in groups else next(iter(groups))
    )


def measured_in_recordings(cohort: Cohort, rate: int, batch: Batch) -> tuple[Cohort, list[Measure]]:
    """The cohort less any recording that cannot be measured, and the measures of the rest."""
    recipe = clinical_recipe(rate)
    measured = MeasuredCohort(cohort).with_values([recipe], batch)
    return measured.cohort, as_measures(recipe.names(), measured.values[recipe])


def measured_in_table(cohort: Cohort) -> list[Measure]:
    assert cohort.features is not None
    return as_measures(cohort.predictors, cohort.features)


def as_measures(names: tuple[str, ...], values: np.ndarray) -> list[Measure]:
    """From values of shape (recordings, names). A name in the glossary gets its label and unit."""
    measures = []
    for name, column in zip(names, values.T.astype(float), strict=True):
        entry = GLOSSARY.get(name.removeprefix("dysphonia."))
        label, unit = (entry.label, entry.unit) if entry else (name, "")
        measures.append(Measure(name, label, unit, column, scale_of(name, column)))
    return measures
