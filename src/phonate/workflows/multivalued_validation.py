"""The part of a validation that is particular to a score or to groups."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from phonate.cohort.cohort import Cohort, Exclusion
from phonate.cohort.covariate import Covariate
from phonate.cohort.outcome import Groups
from phonate.cohort.table import name_key, value_key
from phonate.core.arguments import argument
from phonate.core.errors import UsageError
from phonate.core.wording import listed
from phonate.evaluation.bootstrap import Bootstrap
from phonate.evaluation.description import CHOSEN_EXCLUSIONS
from phonate.evaluation.multivalued.evaluate import evaluate, figures_of
from phonate.evaluation.multivalued.predictions import Predictions
from phonate.evaluation.multivalued.refits import by_level
from phonate.evaluation.multivalued.results import (
    MultivaluedModel,
    MultivaluedValidation,
    Recalibration,
    Refits,
)
from phonate.evaluation.results import FORMAT, MethodDescription, ValidationSettings, WordedFinding
from phonate.evaluation.splits import fitted_elsewhere
from phonate.evaluation.validation.checks import Transfer
from phonate.evaluation.validation.findings import FeaturesOffScale, overlap_findings
from phonate.evaluation.validation.folds import FOLDS, REPEATS, in_folds
from phonate.model.calibrations import GroupCalibration
from phonate.model.card import Card
from phonate.model.model import Model
from phonate.report.findings import worded
from phonate.report.multivalued.findings import findings
from phonate.report.multivalued.verdict import with_verdict
from phonate.report.validation_findings import recalibrated_finding
from phonate.workflows.recalibration import recalibrated_model, still_holding
from phonate.workflows.report_folder import RECALIBRATED
from phonate.workflows.results import Study, library_versions, predictions_of

_KINDS = {"binary": "cases and controls", "groups": "groups", "score": "a score"}
_UNKNOWN_GROUP, _NOT_KNOWN = "unknown-group", "The model does not know this row's group."
_LEAST_PEOPLE, _LEAST_OF_A_GROUP = 20, 10  # to recalibrate
# The first three depend on the calibration, so they are looked for again after it.
_MENDED = {
    "no-better-than-guessing",
    "intervals-too-narrow",
    "estimates-biased",
    "feature-scale",
    "recalibrated",
}


def with_outcome_of(card: Card, cohort: Cohort) -> Cohort:
    """The cohort with its groups in the model's order, less any that the model does not know."""
    outcome = cohort.outcome
    if outcome.kind != card.outcome:
        raise UsageError(
            f"The model is for {_KINDS[card.outcome]}, but {outcome.column!r} was read as {_KINDS[outcome.kind]}. "
            f"Check {argument('target')}, or read it with {argument('outcome', card.outcome)}."
        )
    if not (isinstance(outcome, Groups) and isinstance(card.calibration, GroupCalibration)):
        return cohort
    known = card.calibration.groups
    places = {value_key(name): place for place, name in enumerate(known)}
    codes = np.array([places.get(value_key(name), -1) for name in outcome.names])[outcome.values]
    if (codes < 0).all():
        raise UsageError(
            f"The model knows the groups {listed(list(map(repr, known)))}, but {outcome.column!r} holds "
            f"{listed(list(map(repr, outcome.names)))}. Give the groups the model's names."
        )
    cohort = cohort.without(codes < 0, _UNKNOWN_GROUP, _NOT_KNOWN)
    excluded = tuple(_under_models_name(one, known) for one in cohort.excluded)
    return replace(cohort, outcome=Groups(codes[codes >= 0], outcome.column, known), excluded=excluded)


def _under_models_name(row: Exclusion, groups: Sequence[str]) -> Exclusion:
    """A row that was lost before its group was matched counts for that group, or was never wanted."""
    if row.reason in CHOSEN_EXCLUSIONS or row.label is None:
        return row
    name = {value_key(name): name for name in groups}.get(value_key(str(row.label)))
    return replace(row, label=name) if name else replace(row, reason=_UNKNOWN_GROUP, message=_NOT_KNOWN)


def is_same_scale(card: Card, cohort: Cohort, named: str | None) -> bool | None:
    """None if only the column's name says anything, and that is another. Groups were matched by their own names."""
    own = {name_key(card.condition.name), name_key(card.cohort["target"])}
    if card.outcome == "groups" or name_key(named or cohort.outcome.column) in own:
        return True
    return False if named else None


def validate_multivalued(
    model: Model,
    cohort: Cohort,
    margins: np.ndarray,
    transfer: Transfer,
    levels: Covariate | None,
    settings: ValidationSettings,
    *,
    seen_before: bool,
) -> Study:
    """`margins` are the model's for the cohort's rows."""
    card, figures = model.card, figures_of(cohort.outcome)
    scores = card.calibration.scores(margins)[np.newaxis]
    held_out = {card.method: Predictions(scores)}
    bootstrap = Bootstrap(cohort.outcome, fitted_elsewhere(cohort.people, settings.seed))
    evaluation = evaluate(
        cohort,
        held_out,
        bootstrap,
        about={card.method: MethodDescription(summary=card.summary, recipes=list(card.recipes))},
        checks=Refits(
            training_cohort=seen_before,
            hold_out=by_level(scores, levels, bootstrap, figures) if levels else None,
        ),
        condition=card.condition,
    )
    results = MultivaluedValidation(
        **evaluation.fields_given(),
        format=FORMAT,
        kind="validation",
        simulated=cohort.simulated or card.simulated,
        findings=[*_transfer_findings(card, transfer, cohort), *findings(evaluation)],
        versions=library_versions(),
        settings=settings,
        model=MultivaluedModel.of(card),
        transfer=transfer,
    )
    recalibrated, folded = None, in_folds(bootstrap)
    if (
        folded
        and not seen_before
        and transfer.same_condition is not False
        and results.people >= _LEAST_PEOPLE
        and min(one.people for one in results.cohort.classes.values()) >= _LEAST_OF_A_GROUP
        and results.methods[card.method][figures.ranking].low > figures.chance
    ):
        recalibrated, described = _recalibrated(model, cohort, margins, folded, results)
        results = MultivaluedValidation(**results.fields_given(), recalibration=described)
    predictions = predictions_of(cohort, held_out, bootstrap.split)
    return Study(with_verdict(results), predictions, recalibrated=recalibrated)


def _transfer_findings(card: Card, transfer: Transfer, cohort: Cohort) -> Iterator[WordedFinding]:
    yield from worded(overlap_findings(transfer.overlap))
    yield from worded([FeaturesOffScale(transfer.off_scale)] if transfer.off_scale else [])
    scales = (
        f"The model estimates {card.condition.name}, and this cohort's score is {transfer.cases_have.name}."
    )
    if transfer.same_condition is None:
        message = f"{scales} If they are one scale, give the model's name for it as the condition and validate again."
        yield WordedFinding(code="condition-unconfirmed", message=message)
    elif not transfer.same_condition:
        yield WordedFinding(
            code="different-condition", message=f"{scales} Errors between two scales mean nothing."
        )
    if unknown := [one for one in cohort.excluded if one.reason == _UNKNOWN_GROUP]:
        names = listed(sorted({f"“{one.label}”" for one in unknown}))
        message = (
            f"{len(unknown):,} recordings are of {names}, which the model does not know, and count in no figure. In "
            "use, it would name one of its own groups for such people."
        )
        yield WordedFinding(code="unknown-groups", message=message)


def _recalibrated(
    model: Model, cohort: Cohort, margins: np.ndarray, folded: Bootstrap, results: MultivaluedValidation
) -> tuple[Model, Recalibration]:
    """The figures come from folds by person, in which only training people set the calibration."""
    figures, values, people = figures_of(cohort.outcome), cohort.labels, cohort.people
    by_fold = [
        figures.head.calibrate(*(np.delete(part, test, axis=0) for part in (margins, values, people))).scores(
            margins[test]
        )
        for _, test in folded.split.tests()
    ]
    held = Predictions(folded.split.gather(by_fold))
    about = MethodDescription(summary=model.card.summary, recipes=[])
    again = evaluate(
        cohort, {"": held}, folded, about={"": about}, checks=Refits(), condition=model.card.condition
    )
    found = [
        recalibrated_finding(results.people, "The answers"),
        *still_holding(results, _MENDED),
        *(one for one in findings(again) if one.code in _MENDED),
    ]
    calibration = figures.head.calibrate(margins, values, people)
    described = Recalibration(file=RECALIBRATED, folds=FOLDS, repeats=REPEATS, figures=again.methods[""])
    return recalibrated_model(model, cohort, calibration, described.figures, found), described
