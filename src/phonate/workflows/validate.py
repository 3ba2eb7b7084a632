"""A saved model on another cohort, with nothing refitted."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from phonate.cohort.cohort import Cohort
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
from phonate.evaluation.description import CHOSEN_EXCLUSIONS, CohortDescription, describe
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
from phonate.model.model import Model
from phonate.model.screening import RESULTS, UNFAMILIAR_REASON, Screening
from phonate.report.command import command
from phonate.report.findings import worded
from phonate.report.verdict import with_verdict
from phonate.workflows.answers import answers_and_margins, ready_for, with_admitted_severity
from phonate.workflows.checks import require_cohort
from phonate.workflows.condition import condition_of, is_same_condition
from phonate.workflows.covariates import against_severity, levels_to_hold_out, with_audited
from phonate.workflows.overlap import extended, find_record, without_overlap
from phonate.workflows.recalibration import can_recalibrate, recalibrate
from phonate.workflows.results import Study, library_versions, predictions_of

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
    stored = card.to_json()
    own_study = ValidatedModel(**{name: stored[name] for name in ValidatedModel.model_fields})
    cohort = with_admitted_severity(model, cohort)
    if card.severity:
        cohort = against_severity(cohort)
    if per_person:
        cohort = cohort.at_most_per_person(per_person, seed)
    batch = Batch(Workers(jobs, scheduler), cache, channel=channel)
    cohort = ready_for(model, cohort, batch)
    rescaled = off_scale(cohort, card.usual_ranges) if card.usual_ranges else []
    cohort, overlap = without_overlap(
        model, cohort, record, [card.predictors.index(one.name) for one in rescaled]
    )
    # Without its record, the model's cohort can still be recognised as a whole.
    seen_before = bool(overlap.unchecked) and _same_cohort(
        describe(cohort, audited_covariates(cohort, card.condition)), own_study.cohort
    )
    answers, margins = answers_and_margins(model, cohort, batch)
    unscored = [answer.score is None for answer in answers]
    cohort = cohort.without(
        unscored, [answer.reason for answer in answers], [answer.message for answer in answers]
    )
    answers, margins = (
        [answer for answer in answers if answer.score is not None],
        margins[~np.array(unscored)],
    )
    counts = _counts(cohort, answers)
    if not answers:
        tally = Counter(exclusion.reason for exclusion in cohort.excluded).most_common()
        raise UsageError(
            f"The model scored no recording ({', '.join(f'{count} {reason}' for reason, count in tally)}), so this "
            "cohort cannot validate it. It needs recordings made as the model's own were."
        )

    scores = np.array([[answer.score for answer in answers]])
    flagged = np.array([[answer.result == "flagged" for answer in answers]])
    held_out = {card.method: HeldOut(card.calibration.log_odds(margins)[np.newaxis], scores, flagged)}
    split = fitted_elsewhere(cohort.people, seed)
    bootstrap, levels = Bootstrap(cohort.outcome, split), levels_to_hold_out(cohort, hold_out)
    each_level = by_level(held_out[card.method], levels, bootstrap) if levels else None
    evaluation = evaluate(
        cohort,
        held_out,
        bootstrap,
        about={card.method: MethodDescription(summary=card.summary, recipes=list(card.recipes))},
        checks=ModelChecks(training_cohort=seen_before, hold_out=each_level),
        condition=card.condition,
        prevalence=prevalence,
        training_share=own_study.cohort.share_of_cases,
    )
    trained_on = Binary(np.array([]), own_study.cohort.target, tuple(own_study.cohort.positive))
    transfer = Transfer(
        overlap=overlap,
        off_scale=rescaled,
        cases_have=condition_of(cohort.outcome, condition),
        same_condition=is_same_condition(card.condition, trained_on, cohort.outcome, condition),
    )
    results = ValidationResults(
        **evaluation.fields_given(),
        format=FORMAT,
        kind="validation",
        simulated=cohort.simulated or card.simulated,
        findings=worded(validation_findings(evaluation, transfer, own_study.validated)),
        versions=library_versions(),
        counts=counts,
        settings=settings,
        model=own_study,
        transfer=transfer,
    )
    recalibrated = None
    if can_recalibrate(results):
        recalibrated, described = recalibrate(model, cohort, margins, results)
        recalibrated.training = record and extended(record, recalibrated, cohort)
        results = ValidationResults(**results.fields_given(), recalibration=described)
    return Study(with_verdict(results), predictions_of(cohort, held_out, split), recalibrated=recalibrated)


def _same_cohort(new: CohortDescription, old: CohortDescription) -> bool:
    """A model holds no ids, so its cohort is recognised as a whole: two samples' means are never this close."""
    sides = [(new.cases, old.cases), (new.controls, old.controls)]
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
