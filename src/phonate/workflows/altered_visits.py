"""Some of a study's visits, with every take as it would have been made elsewhere."""

from collections.abc import Sequence

import numpy as np

from phonate.features.alterations import ALTERATIONS
from phonate.features.batch import Batch
from phonate.features.jobs import Altered, Extract, Inspect, Job
from phonate.model.card import ModelTask
from phonate.model.model import take_of
from phonate.model.visits import Take, visit_row
from phonate.workflows.cohort_inputs import MeasuredCohort
from phonate.workflows.visit_inputs import MeasuredVisits


def altered_visits(
    measured: MeasuredCohort, rows: np.ndarray, tasks: Sequence[Sequence[ModelTask]], batch: Batch
) -> tuple[np.ndarray, np.ndarray]:
    """The features of each version of these visits, the unaltered one first; and whether any take was usable.

    `tasks` holds, for each of the `rows`, those of a model that did not learn from it.
    """
    places = {row: place for place, row in enumerate(rows.tolist())}
    takes: list[list[list[Take]]] = [[[] for _ in rows] for _ in range(1 + len(ALTERATIONS))]
    for number, task in enumerate(tasks[0]):
        extracts = [Extract(recipe) for recipe in task.recipes]
        screening: list[Job] = [Inspect(str(task.kind), fingerprint=False), *extracts]
        jobs: list[Job] = [
            Inspect(str(task.kind)),
            *extracts,
        ]  # as the study asked, to find them in the cache
        jobs += [Altered(one, job) for one in ALTERATIONS for job in screening]
        each, owners = measured.cohort, np.arange(len(measured.cohort.visits))
        if isinstance(measured, MeasuredVisits):
            each, owners = measured.tasks[task.name].cohort, measured.owners[task.name]
        drawn = np.isin(owners, rows)
        paths = each.recordings["path"][drawn].tolist()
        found = batch.run(paths, jobs, "Altering recordings")
        for row, results in zip(owners[drawn], found, strict=True):
            for version, own in zip(takes, np.array(results).reshape(len(takes), -1).tolist(), strict=True):
                version[places[row]].append(take_of(tasks[places[row]][number], None, own))
    features = np.array([[visit_row(tasks[0], visit) for visit in version] for version in takes])
    return features, ~np.isnan(features).all(axis=2)
