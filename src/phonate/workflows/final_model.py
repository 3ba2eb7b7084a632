"""The model that a study keeps: its first method, fitted on everyone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from phonate.cohort.cohort import Cohort
from phonate.core.errors import ModelError
from phonate.core.jsonable import plain
from phonate.core.progress import log
from phonate.core.version import __version__
from phonate.evaluation.crossvalidation import Protocol
from phonate.evaluation.folds import Trial
from phonate.evaluation.multivalued import results as multivalued
from phonate.evaluation.results import Evaluation, SavedModel, WordedFinding
from phonate.evaluation.validation.scales import usual_ranges
from phonate.features.preparation import voiced_share
from phonate.features.recipe import Recipe
from phonate.graph.limits import MAX_ECHO
from phonate.methods.export.converters import holds_training_rows, to_onnx
from phonate.methods.export.operations import NoOnnxForm
from phonate.methods.fitted import Fitted
from phonate.methods.fitting.base import margins
from phonate.methods.method import Method
from phonate.methods.timbre_range import fit_timbre_range
from phonate.model.card import Card, InputLimits, ModelTask, Severity
from phonate.model.model import Model
from phonate.workflows.cohort_inputs import MeasuredCohort, kinds_of
from phonate.workflows.overlap import record_of
from phonate.workflows.visit_inputs import MeasuredVisits, kind_of

_CHECKED_ROWS = 256
_SCORE_TOLERANCE = 1e-4
# A new recording may hold this much more silence than all but this share of the cohort's recordings.
_QUIET_SLACK, _QUIETEST_SHARE = 0.05, 0.01
# A model of a cohort that was itself recorded with much echo allows as much as this share of it had.
_USUAL_ECHO_SHARE = 0.9


def final_model(
    trial: Trial,
    measured: MeasuredCohort,
    evaluation: Evaluation | multivalued.Evaluation,
    findings: Sequence[WordedFinding],
    protocol: Protocol,
) -> tuple[Model | None, SavedModel]:
    """The model, and what the results say of it. There is none if it would hold audio, or code."""
    method, X = trial.method, trial.inputs.matrix
    if method.would_hold_audio():
        return _withheld(
            method, "a kernel SVM keeps its training rows, and these would be participants' waveforms"
        )
    if method.function:
        return _withheld(method, "its features come from a function, and a model file holds no code")
    cohort = measured.cohort
    with threadpool_limits(1):  # as in the folds, so that the number of cores changes no digit
        fitted = method.fit(
            trial.inputs,
            cohort.outcome.values,
            cohort.people,
            seed=protocol.seed,
            sensitivity=protocol.sensitivity,
        )
    tasks = model_tasks(method, measured, protocol.seed)
    each = measured.takes if isinstance(measured, MeasuredVisits) and measured.takes else cohort
    severity = cohort.severity if method.severity else None
    card = Card(
        method=method.name,
        summary=method.summary,
        condition=evaluation.condition,
        recipes=tuple(one for task in tasks for one in task.recipes) or screening_recipes(method, measured),
        predictors=cohort.predictors if method.features else (),
        input_limits=tasks[0].limits
        if tasks
        else input_limits(method, measured, protocol.seed)
        if cohort.has_audio
        else None,
        severity=None
        if severity is None
        else Severity(str(cohort.columns.severity), float(severity.min()), float(severity.max())),
        calibration=fitted.calibration,
        cohort={
            "people": evaluation.people,
            "recordings": evaluation.recordings,
            **evaluation.cohort.to_json(),
        },
        validated=plain(evaluation.methods[method.name]),
        findings=tuple(plain(findings)),
        simulated=cohort.simulated,
        holds_training_rows=holds_training_rows(fitted.estimator),
        phonate_version=__version__,
        usual_ranges=usual_ranges(each) if cohort.predictors and method.features else (),
        tasks=tasks,
    )
    try:
        model = Model(card, to_onnx(fitted.estimator))
        _check_graph(model, fitted, X[:: -(-len(X) // _CHECKED_ROWS)])
    except Exception as error:  # a user's step can differ in any way from the class that it extends
        if not method.is_own:
            raise
        step = error if isinstance(error, NoOnnxForm) else "this estimator"
        return _withheld(method, f"a model file holds an ONNX graph, and phonate cannot write one for {step}")
    model.training = record_of(model, each)
    return model, SavedModel(
        method=method.name, withheld=None, holds_training_rows=card.holds_training_rows, **fitted.choices()
    )


def _withheld(method: Method, reason: str) -> tuple[None, SavedModel]:
    log.warning(f"{method.name} writes no model: {reason}. The study's figures stand.")
    return None, SavedModel(method=method.name, withheld=reason)


def model_tasks(
    method: Method, measured: MeasuredCohort, seed: int, visits: np.ndarray | slice = slice(None)
) -> tuple[ModelTask, ...]:
    """Those of a model that learns from these visits. There are none where each recording is predicted."""
    if not isinstance(measured, MeasuredVisits) or not (method.features or measured.cohort.has_audio):
        return ()
    learnt = np.arange(len(measured.cohort.visits))[visits]
    tasks = []
    for name, own in measured.tasks.items():
        kind, rows = kind_of(own.cohort), np.isin(measured.owners[name], learnt)
        limits = input_limits(method, own, seed, rows) if kind else None
        tasks.append(ModelTask(name, kind, screening_recipes(method, own), limits))
    return tuple(tasks)


def screening_recipes(method: Method, measured: MeasuredCohort) -> tuple[Recipe, ...]:
    return tuple(
        _with_quiet_limit(recipe, measured.cohort) for recipe in measured.recipes.get(method.name, ())
    )


def input_limits(
    method: Method, measured: MeasuredCohort, seed: int, rows: np.ndarray | slice = slice(None)
) -> InputLimits:
    """Those of a model that learns from these rows."""
    rate, recordings = measured.rates[method.name], measured.cohort.recordings[rows]
    if kinds_of(measured.cohort)[0] != "vowel":
        return InputLimits(rate, measured.bandwidth_hz(rate), None, MAX_ECHO)
    timbre = fit_timbre_range(np.array(recordings["timbre"].tolist()), measured.cohort.people[rows], seed)
    max_echo = max(MAX_ECHO, float(recordings["echo"].quantile(_USUAL_ECHO_SHARE)))
    return InputLimits(rate, measured.bandwidth_hz(rate), timbre, max_echo)


def _with_quiet_limit(recipe: Recipe, cohort: Cohort) -> Recipe:
    """An untrimmed set would take quiet for voice, so a new recording may keep only as much as the cohort had."""
    if recipe.trim != "none" or kinds_of(cohort)[0] != "vowel":
        return recipe
    times = cohort.recordings[["voice_start_s", "voice_stop_s", "duration_s"]].to_numpy()
    shares = [
        voiced_share(start_s, stop_s, duration_s, recipe.window_s) for start_s, stop_s, duration_s in times
    ]
    return replace(recipe, least_voiced_share=float(np.quantile(shares, _QUIETEST_SHARE)) - _QUIET_SLACK)


def _check_graph(model: Model, fitted: Fitted, X: np.ndarray) -> None:
    scores = fitted.calibration.scores
    expected = scores(margins(fitted.estimator, X))
    gap = np.abs(scores(model.margins(X)) - expected).max() / max(1, np.abs(expected).max())
    if not gap <= _SCORE_TOLERANCE:
        raise ModelError(
            f"The ONNX graph's scores differ from the fitted model's by {gap:.2g}. Please report this fault."
        )
