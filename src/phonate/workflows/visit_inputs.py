"""From a cohort of several tasks to one row of inputs for each visit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from phonate.cohort.by_visit import one_row_per_visit, visit_numbers
from phonate.cohort.cohort import Cohort
from phonate.core.errors import UsageError
from phonate.core.progress import log
from phonate.core.wording import listed
from phonate.evaluation.bootstrap import Bootstrap
from phonate.evaluation.tasks import Ranking, TaskValue, task_value
from phonate.features.batch import Batch
from phonate.features.recipe import Recipe
from phonate.features.tasks import TASKS
from phonate.methods.fusion.tasks import LEAST_PEOPLE, block_name
from phonate.methods.inputs import SEVERITY, Inputs, as_block
from phonate.methods.method import Method
from phonate.methods.own import with_column_names
from phonate.methods.visits import VisitMethod, for_task, fused
from phonate.model.visits import mean_of_takes
from phonate.workflows.cohort_inputs import (
    MeasuredCohort,
    inspected,
    kinds_of,
    measure_cohort,
    without_repeated_rows,
)
from phonate.workflows.tasks import task_names

# So that most folds still have enough of each class to fit the task.
_LEAST_PEOPLE = LEAST_PEOPLE + 2


@dataclass(frozen=True)
class MeasuredVisits(MeasuredCohort):
    """Its `cohort` has a row for each visit."""

    takes: Cohort | None = None
    """The same with a row for each recording."""
    tasks: Mapping[str, MeasuredCohort] = field(default_factory=dict)
    owners: Mapping[str, np.ndarray] = field(default_factory=dict)
    """For each task, the visit of each of its recordings."""

    def inputs(self, method: Method) -> Inputs:
        blocks, fitting_only = {}, {}
        for task, own in _forms(method).items():
            each, owners, rows = self.tasks[task].inputs(own), self.owners[task], len(self.cohort.visits)
            recipes: Sequence[Recipe | None] = self.tasks[task].recipes.get(own.name) or [None]
            for name, recipe in zip(own.features, recipes, strict=True):
                blocks[block_name(task, name)] = by_visit(
                    each.matrix[:, each.layout[name]], owners, rows, recipe
                )
            for name, block in each.fitting_only.items():
                # A visit's copies stand for all its takes, or are missing.
                fitting_only[block_name(task, name)] = by_visit(block, owners, rows, whole=True)
        severity = {SEVERITY: as_block(self.cohort.severity)} if method.severity else {}
        return Inputs.of(blocks | severity, fitting_only)

    def names(self, method: Method) -> list[str]:
        return [
            block_name(task, name)
            for task, own in _forms(method).items()
            for name in self.tasks[task].names(replace(own, severity=None))
        ] + [SEVERITY] * bool(method.severity)


def measure_visits(
    cohort: Cohort, methods: Sequence[Method], *, trim: str | None, rate: int | None, batch: Batch
) -> tuple[MeasuredCohort, list[Method]]:
    """Each task is measured as a cohort of its own. The methods come back as they are for visits."""
    visit_numbers(cohort)  # so that a mistake in the table stops the study before it measures
    cohort = _without_rare_tasks(
        inspected(cohort, batch) if cohort.has_audio else without_repeated_rows(cohort)
    )
    tasks, forms = {}, {}
    for task in _in_order(cohort):
        own = replace(cohort.take((cohort.recordings["task"] == task).to_numpy()), excluded=())
        kind = kind_of(own)
        forms[task] = [for_task(method, kind) for method in methods]
        is_held = kind in (None, "vowel")
        own_trim = trim if is_held or trim != "take" else None
        tasks[task] = measure_cohort(own, forms[task], trim=own_trim, rate=rate, batch=batch, takes=is_held)
        forms[task] = [with_column_names(form, tasks[task].names(form)) for form in forms[task]]
    kept = np.concatenate([one.cohort.recordings.index for one in tasks.values()])
    lost = [exclusion for one in tasks.values() for exclusion in one.cohort.excluded]
    takes = replace(cohort.take(cohort.recordings.index.isin(kept)), excluded=(*cohort.excluded, *lost))
    numbers, visits = visit_numbers(takes), one_row_per_visit(takes)
    unit = "visit" if "visit" in takes.visits else "person, since no column names the visits"
    log.info(f"The tasks are {listed(list(tasks))}. There is one answer for each {unit}.")
    measured = MeasuredVisits(
        visits,
        recipes={
            method.name: tuple(
                recipe for one in tasks.values() for recipe in one.recipes.get(method.name, ())
            )
            for method in methods
        },
        takes=takes,
        tasks=tasks,
        owners={task: numbers[takes.recordings["task"] == task] for task in tasks},
    )
    return measured, [
        fused(method, {task: own[place] for task, own in forms.items()})
        for place, method in enumerate(methods)
    ]


def task_values(
    measured: MeasuredCohort, margins: np.ndarray | None, bootstrap: Bootstrap[Any], ranking: Ranking
) -> dict[str, TaskValue]:
    """`margins` are the first method's, by task."""
    if not isinstance(measured, MeasuredVisits):
        return {}
    values = {}
    for place, (task, own) in enumerate(measured.tasks.items()):
        rows = np.isin(np.arange(len(measured.cohort.visits)), measured.owners[task])
        own_margins = None if margins is None else margins[place]
        values[task] = task_value(kind_of(own.cohort), rows, own_margins, bootstrap, ranking)
    return values


def kind_of(cohort: Cohort) -> str | None:
    """Of a cohort of one task. Ready features have none."""
    return cohort.recordings["kind"].iloc[0] if cohort.has_audio else None


def by_visit(
    values: np.ndarray, owners: np.ndarray, visits: int, recipe: Recipe | None = None, *, whole: bool = False
) -> np.ndarray:
    """From a row for each take of one task. A visit without one gets NaN, as does, if `whole`, one with any NaN."""
    table = np.full((visits, *values.shape[1:]), np.nan, np.float32)
    order = np.argsort(owners, kind="stable")
    found, starts = np.unique(owners[order], return_index=True)
    for visit, rows in zip(found, np.split(order, starts[1:]), strict=False):
        table[visit] = values[rows].mean(axis=0) if whole else mean_of_takes(values[rows], recipe)
    return table


def _in_order(cohort: Cohort) -> list[str]:
    """As clinics ask for them: vowels, then syllables, then speech."""
    kinds = dict(zip(cohort.recordings["task"], kinds_of(cohort), strict=True))
    return sorted(task_names(cohort), key=lambda task: list(TASKS).index(kinds[task]))


def _forms(method: Method) -> Mapping[str, Method]:
    return method.tasks if isinstance(method, VisitMethod) else {}


def _without_rare_tasks(cohort: Cohort) -> Cohort:
    tasks, people = cohort.recordings["task"].to_numpy(), cohort.people
    rare = [
        task
        for task in task_names(cohort)
        if min(len(np.unique(people[rows & (tasks == task)])) for rows in cohort.outcome.classes.values())
        < _LEAST_PEOPLE
    ]
    problem = f"fewer than {_LEAST_PEOPLE} people of some class have a usable recording of"
    if len(rare) == len(task_names(cohort)):
        raise UsageError(
            f"No task can be learnt, since {problem} each. A task that only one class did would give the label away."
        )
    if rare:
        log.warning(f"Left out, since {problem} each: the {'tasks' if rare[1:] else 'task'} {listed(rare)}.")
    return cohort.without(np.isin(tasks, rare), "rare-task", f"{problem.capitalize()} this task.")
