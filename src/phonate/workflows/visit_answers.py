"""A saved model of several tasks on a cohort's visits."""

from dataclasses import replace

import numpy as np

from phonate.cohort.by_visit import visit_numbers
from phonate.cohort.cohort import Cohort
from phonate.core.arguments import argument
from phonate.core.errors import UsageError
from phonate.core.wording import listed
from phonate.features.batch import Batch
from phonate.methods.inputs import as_block
from phonate.model.model import Model
from phonate.model.screening import Screening
from phonate.model.visits import Take, task_of
from phonate.workflows.visit_inputs import by_visit


def with_models_tasks(model: Model, cohort: Cohort) -> Cohort:
    """The rows whose task the model has, under the model's names for them."""
    tasks = {task.name: task for task in model.card.tasks}
    if "task" not in cohort.recordings and len(tasks) == 1:
        cohort = cohort.with_recordings(task=next(iter(tasks)))
    names = {}
    for name in set(cohort.recordings.get("task", ())):
        try:
            names[name] = task_of(model.card, name).name
        except UsageError:
            continue
    if not names:
        raise UsageError(
            f"This model takes the tasks {listed([*map(repr, tasks)])}, but the table names none of them. Name "
            f"their column with {argument('task')}."
        )
    cohort = cohort.without(
        ~cohort.recordings["task"].isin(names), "other-task", "The model has no such task."
    )
    own = cohort.recordings["task"].map(names)
    return cohort.with_recordings(task=own, kind=own.map({name: task.kind for name, task in tasks.items()}))


def visit_answers(model: Model, cohort: Cohort, batch: Batch) -> list[Screening]:
    """For each recording, its visit's answer, or else why the recording has no part in one."""
    numbers, names = visit_numbers(cohort), cohort.recordings["task"].to_numpy()
    firsts = np.unique(numbers, return_index=True)[1]
    severities = None if cohort.severity is None else cohort.severity[firsts]
    if cohort.features is not None:
        blocks = [
            by_visit(cohort.features[names == task.name], numbers[names == task.name], len(firsts))
            for task in model.card.tasks
        ]
        blocks += [as_block(severities)] if model.card.severity else []
        margins = model.margins(np.hstack(blocks))
        return [model.answer(None, margin) for margin in margins[numbers].tolist()]

    severity = [None] * len(firsts) if severities is None else severities.tolist()
    takes: dict[int, Take] = {}
    for task in model.card.tasks:
        rows = np.flatnonzero(names == task.name)
        found = batch.run(cohort.recordings["path"].iloc[rows].tolist(), model.jobs_for(task), "Screening")
        for row, results in zip(rows.tolist(), found, strict=True):
            takes[row] = model.take(task, None, results, severity[numbers[row]])
    visits: list[list[Take]] = [[] for _ in firsts]
    for row, number in enumerate(numbers):
        visits[number].append(takes[row])
    answers = [model.decide_visit(own, one) for own, one in zip(visits, severity, strict=True)]
    return [
        replace(model.decide_visit([takes[row]], None), takes=()) if takes[row].reason else answers[number]
        for row, number in enumerate(numbers)
    ]
