"""A saved model on another cohort, with nothing refitted."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from phonate.cohort.by_visit import one_row_per_visit, visit_numbers, with_sampled_visits
from phonate.cohort.cohort import Cohort
from phonate.cohort.covariate import Covariate
from phonate.cohort.outcome import Binary
from phonate.core.errors import UsageError
from phonate.core.files import PathLike
from phonate.core.options import require_within
from phonate.core.parallel import Workers
from phonate.evaluation.binary.evaluate import evaluate
from phonate.evaluation.binary.hold_out import by_level
from phonate.evaluation.bootstrap import Bootstrap
from phonate.evaluation.covariates import audited_covariates
from phonate.evaluation.crossvalidation import HeldOut
from phonate.evaluation.description import CHOSEN_EXCLUSIONS, ClassDescription, describe_classes
from phonate.evaluation.results import (
    FORMAT,
    MethodDescription,
    ModelChecks,
    ValidatedModel,
    ValidationResults,
    ValidationSettings,
)
from phonate.evaluation.splits import fitted_elsewhere
from phonate.evaluation.validation.checks import Transfer
from phonate.evaluation.validation.findings import validation_findings
from phonate.evaluation.validation.scales import off_scale
from phonate.features.batch import Batch
from phonate.model.calibrations import Calibration
from phonate.model.card import Card
from phonate.model.model import Model
from phonate.model.screening import RESULTS, UNFAMILIAR_REASON, Screening
from phonate.report.command import command
from phonate.report.findings import worded
from phonate.report.verdict import with_verdict
from phonate.workflows.answers import answers_and_margins, ready_for, with_admitted_severity
from phonate.workflows.checks import require_cohort
from phonate.workflows.condition import condition_of, is_same_condition
from phonate.workflows.covariates import against_severity, levels_to_hold_out, with_audited
from phonate.workflows.multivalued import require_no_flag_options
from phonate.workflows.multivalued_validation import is_same_scale, validate_multivalued, with_outcome_of
from phonate.workflows.overlap import extended, find_record, without_overlap
from phonate.workflows.recalibration import can_recalibrate, recalibrate
from phonate.workflows.results import Study, library_versions, predictions_of
from phonate.workflows.visit_answers import with_models_tasks

_LEAST_COMPARED_MEANS = 4
_SAME_COHORT_GAP = 0.3  # in standard errors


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
    """Screen every recording as `Model.screen` would, and report as a study does. One class alone will do.

    People whom the model learnt from are left out. They are known from its study, which is looked for in the
    model's own folder unless `study` names another. `condition` names what this cohort's cases have.
    The result's `recalibrated` is the model fitted to this cohort's scores, at any `sensitivity` (0 to 1) given.
    `hold_out` names a column whose levels each get their own figures; by default, the site if there are several.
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
    if per_person and card.tasks:
        cohort = with_models_tasks(model, cohort)
        cohort = with_sampled_visits(cohort, one_row_per_visit(cohort).at_most_per_person(per_person, seed))
    elif per_person:
        cohort = cohort.at_most_per_person(per_person, seed)
    batch = Batch(Workers(jobs, scheduler), cache, channel=channel)
    cohort = ready_for(model, cohort, batch)
    rescaled = off_scale(cohort, card.usual_ranges) if card.usual_ranges else []
    cohort, overlap = without_overlap(
        model, cohort, record, [card.predictors.index(one.name) for one in rescaled]
    )
    # Without its record, the model's cohort can still be recognised as a whole.
    seen_before = bool(overlap.unchecked) and _same_cohort(cohort, card)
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
        tally = Counter(exclusion.reason for exclusion in cohort.excluded).most_common()
        raise UsageError(
            f"The model scored no recording ({', '.join(f'{count} {reason}' for reason, count in tally)}), so this "
            "cohort cannot validate it. It needs recordings made as the model's own were."
        )
    takes = cohort
    if card.tasks:
        firsts = np.unique(visit_numbers(takes), return_index=True)[1]
        cohort, answers, margins = one_row_per_visit(takes), [answers[row] for row in firsts], margins[firsts]
    transfer = Transfer(
        overlap=overlap,
        off_scale=rescaled,
        cases_have=condition_of(cohort.outcome, condition),
        same_condition=_is_same_target(card, cohort, condition),
    )
    levels = levels_to_hold_out(cohort, hold_out)
    if card.outcome == "binary":
        done = _validate_binary(model, cohort, answers, transfer, levels, settings, seen_before=seen_before)
    else:
        done = validate_multivalued(
            model, cohort, margins, transfer, levels, settings, seen_before=seen_before
        )
    if done.recalibrated:
        done.recalibrated.training = record and extended(record, done.recalibrated, takes)
    return done


def _is_same_target(card: Card, cohort: Cohort, condition: str | None) -> bool | None:
    if not isinstance(cohort.outcome, Binary):
        return is_same_scale(card, cohort, condition)
    trained_on = Binary(np.array([]), card.cohort["target"], tuple(card.cohort["positive"]))
    return is_same_condition(card.condition, trained_on, cohort.outcome, condition)


def _validate_binary(
    model: Model,
    cohort: Cohort,
    answers: Sequence[Screening],
    transfer: Transfer,
    levels: Covariate | None,
    settings: ValidationSettings,
    *,
    seen_before: bool,
) -> Study:
    card, margins = model.card, np.array([answer.margin for answer in answers])
    assert isinstance(card.calibration, Calibration) and isinstance(cohort.outcome, Binary)
    stored = card.to_json()
    own_study = ValidatedModel(**{name: stored[name] for name in ValidatedModel.model_fields})
    scores = np.array([[answer.score for answer in answers]])
    flagged = np.array([[answer.result == "flagged" for answer in answers]])
    held_out = {card.method: HeldOut(card.calibration.log_odds(margins)[np.newaxis], scores, flagged)}
    split = fitted_elsewhere(cohort.people, settings.seed)
    bootstrap = Bootstrap(cohort.outcome, split)
    each_level = by_level(held_out[card.method], levels, bootstrap) if levels else None
    evaluation = evaluate(
        cohort,
        held_out,
        bootstrap,
        about={card.method: MethodDescription(summary=card.summary, recipes=list(card.recipes))},
        checks=ModelChecks(training_cohort=seen_before, hold_out=each_level),
        condition=card.condition,
        prevalence=settings.prevalence,
        training_share=own_study.cohort.share_of_cases,
    )
    results = ValidationResults(
        **evaluation.fields_given(),
        format=FORMAT,
        kind="validation",
        simulated=cohort.simulated or card.simulated,
        findings=worded(validation_findings(evaluation, transfer, own_study.validated)),
        versions=library_versions(),
        counts=_counts(cohort, answers),
        settings=settings,
        model=own_study,
        transfer=transfer,
    )
    recalibrated = None
    if can_recalibrate(results):
        recalibrated, described = recalibrate(model, cohort, margins, results)
        results = ValidationResults(**results.fields_given(), recalibration=described)
    return Study(with_verdict(results), predictions_of(cohort, held_out, split), recalibrated=recalibrated)


def _same_cohort(cohort: Cohort, card: Card) -> bool:
    """A model holds no ids, so its cohort is recognised as a whole: two samples' means are never this close."""
    new, old = (
        describe_classes(cohort, audited_covariates(cohort, card.condition)),
        card.cohort.get("classes", card.cohort),
    )
    sides = [(side, ClassDescription.model_validate(old[name])) for name, side in new.items()]
    shared = [
        (summary, before.summaries[name], side.people)
        for side, before in sides
        for name, summary in side.summaries.items()
        if name in before.summaries
    ]
    gaps_in_standard_errors = [
        (now.mean - then.mean) / (then.sd * np.sqrt(2 / people))
        for now, then, people in shared
        if now.sd > 0 and then.sd > 0
    ]
    if len(gaps_in_standard_errors) >= _LEAST_COMPARED_MEANS:
        return bool(np.sqrt(np.mean(np.square(gaps_in_standard_errors))) < _SAME_COHORT_GAP)
    same_sizes = all(
        (side.people, side.recordings) == (before.people, before.recordings) for side, before in sides
    )
    return same_sizes and all(now.to_json() == then.to_json() for now, then, _ in shared)


def _counts(cohort: Cohort, answers: Sequence[Screening]) -> dict[str, dict[str, int]]:
    """Recordings by class and result. Whatever was wanted but unusable counts as refused."""
    each = np.arange(len(answers)).repeat(cohort.recording_counts)
    cohort, answers = cohort.take(each), [answers[row] for row in each.tolist()]
    lost = [one for one in cohort.excluded if one.reason not in CHOSEN_EXCLUSIONS]
    wanted = Binary(np.array([*cohort.outcome.values, *(one.label for one in lost)]))
    results = np.array(
        [answer.result for answer in answers]
        + ["inconclusive" if one.reason == UNFAMILIAR_REASON else "refused" for one in lost],
        object,
    )
    return {
        side: {result: int((results[rows] == result).sum()) for result in RESULTS}
        for side, rows in wanted.classes.items()
    }
