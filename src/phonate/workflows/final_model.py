"""The model that a study keeps: its first method, fitted on everyone."""

from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from phonate.core.errors import ModelError
from phonate.core.jsonable import plain
from phonate.core.progress import log
from phonate.core.version import __version__
from phonate.evaluation.crossvalidation import Protocol
from phonate.evaluation.folds import Trial
from phonate.evaluation.results import Evaluation, SavedModel, TrainingCohort, WordedFinding
from phonate.methods.export.converters import holds_training_rows, to_onnx
from phonate.methods.familiarity import fit_familiarity
from phonate.methods.fitting.base import margins
from phonate.methods.method import Fitted, Method
from phonate.model.card import Card, Hearing, Severity
from phonate.model.model import Model, timbre_recipe
from phonate.workflows.cohort_inputs import MeasuredCohort

_CHECKED_ROWS = 256
_SCORE_TOLERANCE = 1e-4
# A new recording may hold this much more silence than all but this share of the cohort's recordings.
_QUIET_SLACK, _QUIETEST_SHARE = 0.05, 0.01


def final_model(
    trial: Trial,
    measured: MeasuredCohort,
    evaluation: Evaluation,
    findings: Sequence[WordedFinding],
    protocol: Protocol,
) -> tuple[Model | None, SavedModel]:
    """The model, and what the results say of it. There is none if it would hold people's audio."""
    method, X = trial.method, trial.inputs.matrix
    if method.would_hold_audio():
        reason = "a kernel SVM keeps its training rows, and these would be participants' waveforms"
        log.warning(f"{method.name} writes no model: {reason}.")
        return None, SavedModel(method=method.name, withheld=reason)
    cohort = measured.cohort
    with threadpool_limits(1):  # as in the folds, so that the number of cores changes no digit
        fitted = method.fit(
            trial.inputs,
            cohort.outcome.values,
            cohort.people,
            seed=protocol.seed,
            sensitivity=protocol.sensitivity,
        )
    severity = cohort.severity if method.severity else None
    card = Card(
        method=method.name,
        summary=method.summary,
        condition=evaluation.condition,
        recipes=measured.recipes.get(method.name, ()),
        predictors=cohort.predictors if method.features else (),
        hearing=_hearing(method, measured, protocol.seed) if cohort.has_audio else None,
        severity=None
        if severity is None
        else Severity(str(cohort.columns.severity), float(severity.min()), float(severity.max())),
        calibration=fitted.calibration,
        cohort=TrainingCohort(
            people=evaluation.people, recordings=evaluation.recordings, **evaluation.cohort.fields_given()
        ).to_json(),
        validated=plain(evaluation.methods[method.name]),
        findings=tuple(plain(findings)),
        simulated=cohort.simulated,
        holds_training_rows=holds_training_rows(fitted.estimator),
        phonate_version=__version__,
    )
    model = Model(card, to_onnx(fitted.estimator))
    _check_graph(model, fitted, X[:: -(-len(X) // _CHECKED_ROWS)])
    return model, SavedModel(
        method=method.name, withheld=None, holds_training_rows=card.holds_training_rows, **fitted.choices()
    )


def _hearing(method: Method, measured: MeasuredCohort, seed: int) -> Hearing:
    rate = measured.rates[method.name]
    familiarity = fit_familiarity(measured.values[timbre_recipe(rate)], measured.cohort.people, seed)
    rows = measured.cohort.recordings.to_dict("records")
    shares = [
        min((one.voiced_share(row) for one in measured.recipes[method.name]), default=1) for row in rows
    ]
    return Hearing(
        rate,
        measured.bandwidth_hz(rate),
        familiarity,
        float(np.quantile(shares, _QUIETEST_SHARE)) - _QUIET_SLACK,
    )


def _check_graph(model: Model, fitted: Fitted, X: np.ndarray) -> None:
    scores = fitted.calibration.scores
    gap = np.abs(scores(model.margins(X)) - scores(margins(fitted.estimator, X))).max()
    if not gap <= _SCORE_TOLERANCE:
        raise ModelError(
            f"The ONNX graph's scores differ from the fitted model's by {gap:.2g}. Please report this fault."
        )
