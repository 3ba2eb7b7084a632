"""The part of a study that is particular to cases and controls."""

from collections.abc import Sequence

from phonate.evaluation.binary.auc import auc_draws
from phonate.evaluation.binary.evaluate import evaluate
from phonate.evaluation.binary.hold_out import hold_out_levels
from phonate.evaluation.binary.identity import identity_inflation
from phonate.evaluation.binary.permutations import permutation_tests
from phonate.evaluation.bootstrap import Bootstrap
from phonate.evaluation.covariates import audited_covariates
from phonate.evaluation.crossvalidation import Protocol, cross_validate
from phonate.evaluation.findings import findings
from phonate.evaluation.folds import Trial
from phonate.evaluation.results import (
    ModelChecks,
    StudyResults,
    StudySettings,
)
from phonate.evaluation.splits import Split
from phonate.evaluation.twins import find_twins
from phonate.features.batch import Batch
from phonate.report.findings import worded
from phonate.report.verdict import with_verdict
from phonate.workflows.clinical import measures_by_group
from phonate.workflows.cohort_inputs import MeasuredCohort
from phonate.workflows.condition import condition_of
from phonate.workflows.covariates import (
    levels_to_hold_out,
)
from phonate.workflows.results import Study, describe_method, predictions_of
from phonate.workflows.steadiness import check_steadiness
from phonate.workflows.study_parts import with_final_model
from phonate.workflows.visit_inputs import task_values


def study_binary(
    trials: Sequence[Trial],
    measured: MeasuredCohort,
    split: Split,
    settings: StudySettings,
    batch: Batch,
    protocol: Protocol,
) -> Study:
    cohort, outcome, first = measured.cohort, measured.cohort.binary, trials[0]
    held_out = cross_validate(trials, outcome, split, protocol)
    bootstrap, condition = Bootstrap(outcome, split), condition_of(outcome, settings.condition)
    levels, permutations = levels_to_hold_out(cohort, settings.hold_out), None
    if settings.permutations:
        covariates = audited_covariates(cohort, condition)
        permutations = permutation_tests(first, covariates, bootstrap, settings.permutations, protocol)
    checks = ModelChecks(
        hold_out=hold_out_levels(first, levels, outcome, cohort.people, protocol) if levels else None,
        twins=find_twins(cohort, first.inputs.matrix) if first.method.features else None,
        steadiness=check_steadiness(first, measured, batch, protocol),
        identity=identity_inflation(first, held_out[first.method.name], bootstrap, protocol),
        permutations=permutations,
    )
    about = {
        name: describe_method(one.method, measured, held.fits, held.patterns)
        for one, (name, held) in zip(trials, held_out.items(), strict=True)
    }
    evaluation = evaluate(
        cohort,
        held_out,
        bootstrap,
        about=about,
        checks=checks,
        condition=condition,
        prevalence=settings.prevalence,
    )
    clinical = measures_by_group(measured, batch, settings.rate)
    tasks = task_values(measured, held_out[first.method.name].margins_by_task, bootstrap, auc_draws)
    found = worded(findings(evaluation))
    results, model = with_final_model(
        StudyResults, evaluation, found, first, measured, settings, protocol, clinical=clinical, tasks=tasks
    )
    return Study(with_verdict(results), predictions_of(cohort, held_out, split), model)
