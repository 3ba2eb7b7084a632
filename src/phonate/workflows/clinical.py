"""A cohort's clinical measures, from its recordings or from its table."""

import numpy as np

from phonate.cohort.cohort import Cohort
from phonate.evaluation.measures import Measure, scale_of
from phonate.features.batch import Batch
from phonate.features.clinical.glossary import GLOSSARY
from phonate.features.recipe import Recipe, common_bandwidth, common_rate
from phonate.model.model import narrow_band
from phonate.workflows.cohort_inputs import MeasuredCohort, inspected, without_problems


def clinical_recipe(rate: int) -> Recipe:
    return Recipe.plan("dysphonia", rate=rate)


def usable_recordings(cohort: Cohort, batch: Batch, rate: int | None = None) -> tuple[Cohort, int]:
    """The recordings that pass the gate and can be compared at one rate, and that rate."""
    cohort = inspected(cohort, batch)
    rate = rate or common_rate(cohort.recordings["rate"].tolist())
    bandwidths = cohort.recordings["bandwidth_hz"].fillna(rate / 2)
    cut_off = min(common_bandwidth(bandwidths.tolist()), rate / 2)
    return without_problems(cohort, [narrow_band(hz, cut_off) for hz in bandwidths]), rate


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
