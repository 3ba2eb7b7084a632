"""A saved model on another cohort, with nothing refitted."""

from typing import Any

import numpy as np

from phonate.cohort.by_visit import one_row_per_visit, visit_numbers, with_sampled_visits
from phonate.cohort.cohort import Cohort
from phonate.cohort.outcome import Binary
from phonate.core.errors import UsageError
from phonate.core.files import PathLike
from phonate.core.options import require_within
from phonate.core.parallel import Workers
from phonate.evaluation.results import (
    ValidationSettings,
)
from phonate.evaluation.validation.checks import Overlap, Transfer
from phonate.evaluation.validation.scales import OffScale, off_scale
from phonate.evaluation.validation.severity import by_severity_alone
from phonate.features.batch import Batch
from phonate.model.card import Card
from phonate.model.model import Model
from phonate.model.training_record import TrainingRecord
from phonate.report.command import command
from phonate.workflows.answers import answers_and_margins, ready_for, with_admitted_severity
from phonate.workflows.binary_validation import validate_binary
from phonate.workflows.checks import left_out, require_cohort
from phonate.workflows.condition import condition_of, is_same_condition
from phonate.workflows.covariates import against_severity, levels_to_hold_out, with_audited
from phonate.workflows.multivalued import require_no_flag_options
from phonate.workflows.multivalued_validation import is_same_scale, validate_multivalued, with_outcome_of
from phonate.workflows.overlap import (
    extended,
    find_record,
    is_training_cohort,
    without_overlap,
    without_people_left_out_of,
)
from phonate.workflows.results import Study
from phonate.workflows.visit_answers import with_models_tasks


def validate(
    model: Model,
    cohort: Cohort,
    *,
    study: PathLike | None = None,
    condition: str | None = None,
    per_person: int | None = None,
    prevalence: float | None = None,
    sensitivity: float | None = None,
    hold_out: str | None = None,
    seed: int = 0,
    channel: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
) -> Study:
    """Test a saved model on another cohort, with nothing refitted.

    Every recording is screened as `Model.screen` would screen it. People whom the model learnt from are left out.

    Parameters
    ----------
    model : Model
        From `load_model` or a `Study`.
    cohort : Cohort
        From `read_cohort`. It may hold only cases, or only controls.
    study : path
        The folder of the model's study, which shows whom it learnt from; by default the model's own folder.
    condition : str
        What this cohort's cases have.
    per_person : int
        Draw at most this many recordings of each person, or visits if there are several tasks.
    prevalence : float
        The share of cases, from 0 to 1, at which predictive values are given. The default depends on the condition.
    sensitivity : float
        The share of cases, from 0 to 1, that the recalibrated model should flag.
    hold_out : str
        A column whose levels each get their own figures; by default the site, if there are several.
    seed : int
        The seed of all random choices.
    channel : int
        The channel to use, counting from 1. By default it is the one that sounds most like a microphone.
    jobs : int
        The number of worker processes; by default one for each core.
    scheduler : str
        The address of a Dask cluster to run on.
    cache : bool
        Whether to read and write the feature cache.

    Returns
    -------
    Study
        The validation's figures and verdict, with any `recalibrated` model.

    Examples
    --------
    >>> table = phonate.simulate("other", people=12, effect=2, seconds=2.5, rate=16000, seed=1)
    >>> validation = phonate.validate(study.model, phonate.read_cohort(table, target="parkinsons"))
    >>> validation.record.kind
    'validation'
    """
    require_within(per_person=per_person, prevalence=prevalence, sensitivity=sensitivity, seed=seed)
    require_cohort(cohort)
    cohort = with_outcome_of(model.card, cohort)
    require_no_flag_options(cohort, sensitivity=sensitivity, prevalence=prevalence)
    cohort = with_audited(cohort, [hold_out] if hold_out else [], "hold_out")
    levels_to_hold_out(cohort, hold_out)  # so that a mistake stops the validation before it measures
    record = find_record(model, study)
    arguments: dict[str, Any] = {
        "seed": seed,
        "per_person": per_person,
        "prevalence": prevalence,
        "sensitivity": sensitivity,
        "condition": condition,
        "channel": channel,
    }
    typed = command("validate MODEL TABLE", cohort, arguments | {"hold_out": hold_out})
    settings = ValidationSettings(**arguments, command=typed)
    card = model.card
    cohort = with_admitted_severity(model, cohort)
    if card.severity:
        cohort = against_severity(cohort)
    batch = Batch(Workers(jobs, scheduler), cache, channel=channel)
    before_draw = None
    if per_person and record:
        # Any of a person's recordings may be the one that the model learnt from, and not only those drawn.
        checked, before_draw, _ = _new_people(model, cohort, record, batch)
        cohort = without_people_left_out_of(checked, cohort)
    if per_person:
        cohort = _drawn(model, cohort, per_person, seed)
    cohort, overlap, rescaled = _new_people(model, cohort, record, batch)
    overlap = before_draw or overlap
    # Without its record, the model's cohort can still be recognised as a whole.
    seen_before = bool(overlap.unchecked) and is_training_cohort(cohort, card)
    answers, margins = answers_and_margins(model, cohort, batch)
    unscored = [not answer.answered for answer in answers]
    cohort = cohort.without(
        unscored, [answer.reason for answer in answers], [answer.message for answer in answers]
    )
    answers, margins = (
        [answer for answer in answers if answer.answered],
        margins[~np.array(unscored)],
    )
    if not answers:
        raise UsageError(
            f"The model scored no recording{left_out(cohort)}, so this cohort cannot validate it. It needs "
            "recordings made as the model's own were."
        )
    takes = cohort
    if card.tasks:
        firsts = np.unique(visit_numbers(takes), return_index=True)[1]
        cohort, answers, margins = one_row_per_visit(takes), [answers[row] for row in firsts], margins[firsts]
    severity = cohort.severity if card.severity and card.outcome == "binary" else None
    transfer = Transfer(
        overlap=overlap,
        off_scale=rescaled,
        cases_have=condition_of(cohort.outcome, condition),
        same_condition=_is_same_target(card, cohort, condition),
        by_severity_alone=severity is not None and by_severity_alone(margins, severity),
    )
    levels = levels_to_hold_out(cohort, hold_out)
    if card.outcome == "binary":
        done = validate_binary(model, cohort, answers, transfer, levels, settings, seen_before=seen_before)
    else:
        done = validate_multivalued(
            model, cohort, margins, transfer, levels, settings, seen_before=seen_before
        )
    if done.recalibrated:
        done.recalibrated.training = record and extended(record, done.recalibrated, takes)
    return done


def _drawn(model: Model, cohort: Cohort, per_person: int, seed: int) -> Cohort:
    if not model.card.tasks:
        return cohort.at_most_per_person(per_person, seed)
    cohort = with_models_tasks(model, cohort)
    return with_sampled_visits(cohort, one_row_per_visit(cohort).at_most_per_person(per_person, seed))


def _new_people(
    model: Model, cohort: Cohort, record: TrainingRecord | None, batch: Batch
) -> tuple[Cohort, Overlap, list[OffScale]]:
    """The usable rows of those whom the model did not learn from, and the predictors that are on another scale."""
    card, cohort = model.card, ready_for(model, cohort, batch)
    rescaled = off_scale(cohort, card.usual_ranges) if card.usual_ranges else []
    places = [card.predictors.index(one.name) for one in rescaled]
    return *without_overlap(model, cohort, record, places), rescaled


def _is_same_target(card: Card, cohort: Cohort, condition: str | None) -> bool | None:
    if not isinstance(cohort.outcome, Binary):
        return is_same_scale(card, cohort, condition)
    trained_on = Binary(np.array([]), card.cohort["target"], tuple(card.cohort["positive"]))
    return is_same_condition(card.condition, trained_on, cohort.outcome, condition)
