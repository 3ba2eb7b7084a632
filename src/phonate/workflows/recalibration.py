"""A model's score and threshold fitted again for a new site. Its ranking of voices stays as it is."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from phonate.cohort.cohort import Cohort
from phonate.core.jsonable import plain
from phonate.core.statistics import person_weights
from phonate.evaluation.binary.metrics import Metrics, metrics
from phonate.evaluation.bootstrap import Bootstrap
from phonate.evaluation.crossvalidation import HeldOut
from phonate.evaluation.multivalued.results import MultivaluedValidation
from phonate.evaluation.results import ValidationResults, WordedFinding
from phonate.evaluation.splits import by_person
from phonate.evaluation.validation.checks import Recalibration
from phonate.evaluation.validation.folds import FOLDS, REPEATS
from phonate.evaluation.validation.scales import usual_ranges
from phonate.methods.fitting.calibration import fit_calibration, for_sensitivity
from phonate.model.calibrations import AnyCalibration, Calibration
from phonate.model.model import Model
from phonate.report.validation_findings import recalibrated_finding
from phonate.workflows.report_folder import RECALIBRATED

_LEAST_PEOPLE_PER_CLASS = 10
# With these, a new threshold would only hide that the cohort cannot test the model.
_RULING_OUT = {"training-cohort", "different-condition"}
_MENDED = {"threshold-not-carried-over", "feature-scale", "recalibrated"}


def can_recalibrate(results: ValidationResults) -> bool:
    return (
        min(results.cohort.cases.people, results.cohort.controls.people) >= _LEAST_PEOPLE_PER_CLASS
        and results.methods[results.primary]["auc"].low > 0.5
        and _RULING_OUT.isdisjoint(finding.code for finding in results.findings)
    )


def recalibrate(
    model: Model, cohort: Cohort, margins: np.ndarray, results: ValidationResults
) -> tuple[Model, Recalibration]:
    """The figures come from folds by person, in which only training people set the scale and the threshold."""
    labels, weights, settings = cohort.labels, person_weights(cohort.people), results.settings

    def fitted(rows: np.ndarray) -> Calibration:
        data = margins[rows], labels[rows], weights[rows]
        calibration = fit_calibration(*data)
        return (
            for_sensitivity(calibration, *data, settings.sensitivity) if settings.sensitivity else calibration
        )

    split = by_person(cohort.outcome, cohort.people, folds=FOLDS, repeats=REPEATS, seed=settings.seed)
    everyone = np.arange(len(labels))
    folds = [(fitted(np.delete(everyone, test)), margins[test]) for _, test in split.tests()]
    held_out = HeldOut(
        np.tile(margins, (REPEATS, 1)),
        split.gather([calibration.scores(tested) for calibration, tested in folds]),
        split.gather([tested > calibration.cutoff for calibration, tested in folds]),
    )
    # Recalibration changes no ranking, so the AUC is the validation's own.
    figures = metrics(held_out, Bootstrap(cohort.binary, split)) | {
        "auc": results.methods[results.primary]["auc"]
    }
    calibration = fitted(everyone)
    found = [recalibrated_finding(results.people), *still_holding(results, _MENDED)]
    described = Recalibration(
        file=RECALIBRATED,
        folds=FOLDS,
        repeats=REPEATS,
        threshold=calibration.threshold,
        figures=figures,
    )
    share = results.cohort.share_of_cases
    return recalibrated_model(model, cohort, calibration, figures, found, share_of_cases=share), described


def recalibrated_model(
    model: Model,
    cohort: Cohort,
    calibration: AnyCalibration,
    figures: Metrics,
    findings: Sequence[WordedFinding],
    **cohort_figures: float,
) -> Model:
    """`cohort_figures` replace those of the training cohort on the card."""
    card = replace(
        model.card,
        calibration=calibration,
        validated=plain(figures),
        cohort=model.card.cohort | cohort_figures,
        usual_ranges=usual_ranges(cohort) if model.card.predictors else (),
        findings=tuple(plain(findings)),
        simulated=cohort.simulated or model.card.simulated,
    )
    return Model(card, model.graph)


def still_holding(
    results: ValidationResults | MultivaluedValidation, mended: Collection[str]
) -> list[WordedFinding]:
    """The findings of the study and of this validation, each kind once, less those that recalibration mends."""
    every = (*results.model.findings, *results.findings)
    return list({one.code: one for one in every if one.code not in mended}.values())
