"""The part of a validation that is particular to cases and controls."""

from collections.abc import Sequence

import numpy as np

from phonate.cohort.cohort import Cohort
from phonate.cohort.covariate import Covariate
from phonate.cohort.outcome import Binary
from phonate.evaluation.binary.evaluate import evaluate
from phonate.evaluation.binary.hold_out import by_level
from phonate.evaluation.bootstrap import Bootstrap
from phonate.evaluation.crossvalidation import HeldOut
from phonate.evaluation.description import CHOSEN_EXCLUSIONS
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
from phonate.model.calibrations import Calibration
from phonate.model.model import Model
from phonate.model.screening import RESULTS, UNFAMILIAR_REASON, Screening
from phonate.report.findings import worded
from phonate.report.verdict import with_verdict
from phonate.workflows.recalibration import can_recalibrate, recalibrate
from phonate.workflows.results import Study, library_versions, predictions_of


def validate_binary(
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
    own_study = ValidatedModel.of(card)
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
