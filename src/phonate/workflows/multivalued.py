"""The part of a study that is particular to a score or to groups."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from phonate.cohort.cohort import Cohort
from phonate.cohort.outcome import Groups, Score
from phonate.core.arguments import argument
from phonate.core.errors import UsageError
from phonate.core.statistics import person_weights, weighted_quantile
from phonate.evaluation.bootstrap import Bootstrap
from phonate.evaluation.clinical_table import ClinicalTable
from phonate.evaluation.crossvalidation import Protocol
from phonate.evaluation.features import leading_features
from phonate.evaluation.folds import Trial
from phonate.evaluation.multivalued.evaluate import evaluate, figures_of
from phonate.evaluation.multivalued.predictions import Predictions, predict_in_folds
from phonate.evaluation.multivalued.refits import hold_out_levels, identity_inflation
from phonate.evaluation.multivalued.results import MultivaluedStudy, Refits
from phonate.evaluation.results import MethodDescription, StudySettings
from phonate.evaluation.splits import Split
from phonate.evaluation.twins import find_twins
from phonate.features.batch import Batch
from phonate.methods.method import Method
from phonate.methods.outcomes import with_head
from phonate.report.multivalued.findings import findings
from phonate.report.multivalued.verdict import with_verdict
from phonate.workflows.clinical import measures_by_group
from phonate.workflows.cohort_inputs import MeasuredCohort
from phonate.workflows.condition import condition_of
from phonate.workflows.covariates import levels_to_hold_out
from phonate.workflows.results import Study, describe_method, predictions_of
from phonate.workflows.steadiness import check_steadiness
from phonate.workflows.study_parts import with_final_model
from phonate.workflows.visit_inputs import task_values


def require_no_flag_options(cohort: Cohort, **options: object) -> None:
    """`options` are those that only make sense for cases and controls."""
    for name, value in options.items():
        if value and cohort.outcome.kind != "binary":
            raise UsageError(
                f"{argument(name)} is for cases and controls, but {cohort.outcome.column!r} is taken as "
                f"{argument('outcome', cohort.outcome.kind)}. Leave it out, or name the cases with "
                f"{argument('positive')}."
            )


def for_outcome(method: Method, cohort: Cohort) -> Method:
    return method if cohort.outcome.kind == "binary" else with_head(method, figures_of(cohort.outcome).head)


def study_multivalued(
    trials: Sequence[Trial],
    measured: MeasuredCohort,
    split: Split,
    settings: StudySettings,
    batch: Batch,
    protocol: Protocol,
) -> Study:
    cohort, first = measured.cohort, trials[0]
    held_out = predict_in_folds(trials, cohort.outcome, split, protocol.workers)
    bootstrap, figures = Bootstrap(cohort.outcome, split), figures_of(cohort.outcome)
    levels = levels_to_hold_out(cohort, settings.hold_out)
    checks = Refits(
        hold_out=hold_out_levels(first, levels, bootstrap, figures, protocol) if levels else None,
        twins=find_twins(cohort, first.inputs.matrix) if first.method.features else None,
        steadiness=check_steadiness(first, measured, batch, protocol),
        identity=identity_inflation(first, held_out[first.method.name].scores, bootstrap, figures, protocol),
    )
    about = {one.method.name: _description(one.method, measured, held_out[one.method.name]) for one in trials}
    condition = condition_of(cohort.outcome, settings.condition)
    evaluation = evaluate(cohort, held_out, bootstrap, about=about, checks=checks, condition=condition)
    clinical = _clinical_table(measured, batch, settings.rate)
    tasks = task_values(
        measured, held_out[first.method.name].margins_by_task, bootstrap, figures.ranking_draws
    )
    found = findings(evaluation)
    results, model = with_final_model(
        MultivaluedStudy,
        evaluation,
        found,
        first,
        measured,
        settings,
        protocol,
        clinical=clinical,
        tasks=tasks,
    )
    return Study(with_verdict(results), predictions_of(cohort, held_out, split), model)


def _description(method: Method, measured: MeasuredCohort, held: Predictions) -> MethodDescription:
    assert held.patterns is not None
    outcome = measured.cohort.outcome
    if not isinstance(outcome, Groups):
        return describe_method(method, measured, held.fits, held.patterns[:, 0])
    # Each feature is ranked by the group that follows it most closely.
    closest = np.abs(held.patterns.mean(axis=0)).argmax(axis=0)
    described = describe_method(
        method, measured, held.fits, held.patterns[:, closest, np.arange(len(closest))]
    )
    leaders = {
        name: leading_features(held.patterns[:, place], measured.names(method))
        for place, name in enumerate(outcome.names)
    }
    return MethodDescription(**described.fields_given(), leading_by_group=leaders)


def _clinical_table(measured: MeasuredCohort, batch: Batch, rate: int | None) -> ClinicalTable | None:
    """A score's two halves stand in for groups."""
    cohort = measured.cohort
    if isinstance(score := cohort.outcome, Score):
        median = float(f"{weighted_quantile(score.values, person_weights(cohort.people), 0.5):.3g}")
        names = f"scores up to {median:g}", f"scores above {median:g}"
        cohort = replace(cohort, outcome=Groups((score.values > median).astype(int), score.column, names))
    return measures_by_group(replace(measured, cohort=cohort), batch, rate)
