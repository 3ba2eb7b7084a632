"""A cohort's clinical measures, from its recordings or from its table."""

import re
from dataclasses import replace

import numpy as np

from phonate.cohort.by_visit import visit_numbers
from phonate.cohort.cohort import Cohort
from phonate.evaluation.clinical_table import ClinicalTable, clinical_table
from phonate.evaluation.measures import Measure, scale_of
from phonate.features.batch import Batch
from phonate.features.clinical.glossary import GLOSSARY
from phonate.features.recipe import Recipe, common_bandwidth, common_rate
from phonate.features.tasks import TASKS
from phonate.model.model import narrow_band
from phonate.workflows.cohort_inputs import MeasuredCohort, inspected, kinds_of, without_problems
from phonate.workflows.tasks import has_visits
from phonate.workflows.visit_inputs import MeasuredVisits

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
    if isinstance(measured, MeasuredVisits) and (takes := measured.takes):
        cohort = replace(takes, outcome=cohort.outcome.take(visit_numbers(takes)))
    if cohort.has_audio and has_visits(cohort):
        cohort = sampled_by_task(cohort)
        measures = _of_each_kind(cohort, rate or common_rate(cohort.recordings["rate"].tolist()), batch)
    elif cohort.has_audio:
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
        measures = [one for one in measures if not np.isnan(one.values).all()]
    groups = cohort.outcome.classes
    return clinical_table(
        cohort, measures, groups, "controls" if "controls" in groups else next(iter(groups))
    )


def measured_in_recordings(cohort: Cohort, rate: int, batch: Batch) -> tuple[Cohort, list[Measure]]:
    """The cohort less any recording that cannot be measured, and the measures of the rest."""
    if set(kinds_of(cohort)) != {"vowel"}:
        return cohort, _of_each_kind(cohort, rate, batch)
    recipe = clinical_recipe(rate)
    measured = MeasuredCohort(cohort).with_values([recipe], batch)
    return measured.cohort, as_measures(recipe.names(), measured.values[recipe])


def sampled_by_task(cohort: Cohort) -> Cohort:
    tasks = cohort.recordings["task"].to_numpy()
    kept = [sampled(cohort.take(tasks == task)).recordings.index for task in set(tasks)]
    return cohort.take(cohort.recordings.index.isin(np.concatenate(kept)))


def _of_each_kind(cohort: Cohort, rate: int, batch: Batch) -> list[Measure]:
    """Each recording has its own task's measures, and NaN for the others."""
    kinds, measures = kinds_of(cohort), dict[str, Measure]()
    for task in (task for task in TASKS.values() if task.name in kinds):
        rows, recipe = kinds == task.name, Recipe.plan(task.measures, rate=rate)
        extracted, problems = batch.matrices(cohort.recordings["path"][rows].tolist(), [recipe])
        values = np.where([[problem is None] for problem in problems], extracted[recipe], np.nan)
        for name, own in zip(recipe.names(), values.T, strict=True):
            column = measures[name].values if name in measures else np.full(len(kinds), np.nan)
            column[rows] = own
            measures[name] = Measure(name, *task.glossary[name][:2], column, scale_of(name, column))
    return list(measures.values())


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
