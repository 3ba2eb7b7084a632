"""The last step of a study of any outcome: fitting the model to keep, and gathering the results."""

from typing import TypeVar

from phonate.evaluation.clinical_table import ClinicalTable
from phonate.evaluation.crossvalidation import Protocol
from phonate.evaluation.folds import Trial
from phonate.evaluation.multivalued import results as multivalued
from phonate.evaluation.results import FORMAT, Evaluation, StudyResults, StudySettings, WordedFinding
from phonate.evaluation.tasks import TaskValue
from phonate.model.model import Model
from phonate.workflows.cohort_inputs import MeasuredCohort
from phonate.workflows.final_model import final_model
from phonate.workflows.results import library_versions, predictors_of

Results = TypeVar("Results", StudyResults, multivalued.MultivaluedStudy)


def with_final_model(
    kind: type[Results],
    evaluation: Evaluation | multivalued.Evaluation,
    findings: list[WordedFinding],
    first: Trial,
    measured: MeasuredCohort,
    settings: StudySettings,
    protocol: Protocol,
    *,
    clinical: ClinicalTable | None,
    tasks: dict[str, TaskValue],
) -> tuple[Results, Model | None]:
    """The results, still without their verdict, and the `first` method fitted on everyone."""
    model, saved = final_model(first, measured, evaluation, findings, protocol)
    results = kind(
        **evaluation.fields_given(),
        format=FORMAT,
        kind="study",
        simulated=measured.cohort.simulated,
        findings=findings,
        versions=library_versions(),
        settings=settings,
        predictors=predictors_of(measured.cohort),
        clinical=clinical,
        tasks=tasks,
        model=saved,
    )
    return results, model
