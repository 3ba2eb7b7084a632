"""A saved model's answer for each row of a cohort."""

import numpy as np

from phonate.cohort.cohort import Cohort
from phonate.cohort.table import name_key
from phonate.core.arguments import argument
from phonate.core.errors import UsageError
from phonate.features.batch import Batch
from phonate.methods.inputs import as_block
from phonate.model.model import Model
from phonate.model.screening import Screening
from phonate.workflows.cohort_inputs import inspected, without_repeated_rows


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


def answers_for(model: Model, cohort: Cohort, batch: Batch) -> tuple[Cohort, list[Screening]]:
    """The cohort less its unusable and shared recordings, and an answer for each of the rest."""
    return _screened(model, cohort, batch) if cohort.has_audio else _scored(model, cohort)


def _screened(model: Model, cohort: Cohort, batch: Batch) -> tuple[Cohort, list[Screening]]:
    jobs = model.jobs
    cohort = inspected(cohort, batch)
    severities = [None] * len(cohort.visits) if cohort.severity is None else cohort.severity.tolist()
    outcomes = batch.run(cohort.recordings["path"].tolist(), jobs, "Screening")
    return cohort, [
        model.decide(None, found, severity) for found, severity in zip(outcomes, severities, strict=True)
    ]


def _scored(model: Model, cohort: Cohort) -> tuple[Cohort, list[Screening]]:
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
    severity = [as_block(cohort.severity)] if card.severity else []
    margins = model.margins(np.hstack([cohort.features[:, np.array(order, int)], *severity]))
    return cohort, [model.answer(None, float(margin)) for margin in margins]
