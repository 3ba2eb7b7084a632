"""A saved model's answer for each row of a cohort."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from phonate.cohort.cohort import Cohort
from phonate.cohort.table import name_key
from phonate.core.arguments import argument
from phonate.core.errors import UsageError
from phonate.features.batch import Batch
from phonate.features.jobs import Job
from phonate.methods.inputs import as_block
from phonate.model.model import Model
from phonate.model.screening import Screening
from phonate.workflows.cohort_inputs import inspected, without_repeated_rows
from phonate.workflows.visit_answers import visit_answers, with_models_tasks


def with_admitted_severity(model: Model, cohort: Cohort) -> Cohort:
    """The rows that have the severity score that the model needs, if it needs one."""
    needed = model.card.severity
    if not needed:
        return cohort
    if cohort.severity is None:
        raise UsageError(
            f"This model needs a severity score ({needed.name!r}). Name its column with {argument('severity')}."
        )
    off_scale = [not needed.admits(score) for score in cohort.severity]
    if all(off_scale):
        raise UsageError(f"No row has a severity score on the model's scale. Check {argument('severity')}.")
    return cohort.without(
        off_scale, "missing-severity", "The row has no severity score on the model's scale."
    )


def ready_for(model: Model, cohort: Cohort, batch: Batch) -> Cohort:
    """Its usable recordings or, for a table of ready features, the model's predictors in the model's order."""
    if model.card.tasks:
        cohort = with_models_tasks(model, cohort)
    if cohort.has_audio:
        model.require_audio()
        return inspected(cohort, batch, ahead=_screening_jobs(model))
    card = model.card
    if card.input_limits:
        raise UsageError(
            f"This model screens recordings, but the table names none. Give them with {argument('audio')} and "
            f"{argument('file')}."
        )
    cohort = without_repeated_rows(cohort)
    assert cohort.features is not None
    places = {name_key(name): place for place, name in enumerate(cohort.predictors)} | {
        name: place for place, name in enumerate(cohort.predictors)
    }
    order = [places.get(name, places.get(name_key(name))) for name in card.predictors]
    if None in order:
        raise UsageError(f"The table lacks the model's predictor {card.predictors[order.index(None)]!r}.")
    return replace(cohort, features=cohort.features[:, np.array(order, int)], predictors=card.predictors)


def _screening_jobs(model: Model) -> dict[str, Sequence[Job]]:
    """By kind of task. There are none for an encoder, which may run apart on a GPU."""
    if any(recipe.weights for recipe in model.card.recipes):
        return {}
    return {str(task.kind): model.jobs_for(task) for task in model.card.tasks} or {"vowel": model.jobs}


def answers_and_margins(model: Model, cohort: Cohort, batch: Batch) -> tuple[list[Screening], np.ndarray]:
    """For a cohort that is `ready_for` the model. A recording without a score has a margin of NaN."""
    if cohort.features is not None and not model.card.tasks:
        severity = [as_block(cohort.severity)] if model.card.severity else []
        margins = model.margins(np.hstack([cohort.features, *severity])).astype(float)
        return [model.answer(None, margin) for margin in margins.tolist()], margins
    answers = (visit_answers if model.card.tasks else _recording_answers)(model, cohort, batch)
    none = np.full(model.card.calibration.margin_shape, np.nan)
    return answers, np.array([none if answer.margin is None else answer.margin for answer in answers])


def _recording_answers(model: Model, cohort: Cohort, batch: Batch) -> list[Screening]:
    severities = [None] * len(cohort.visits) if cohort.severity is None else cohort.severity.tolist()
    outcomes = batch.run(cohort.recordings["path"].tolist(), model.jobs, "Screening")
    return [model.decide(None, found, severity) for found, severity in zip(outcomes, severities, strict=True)]
