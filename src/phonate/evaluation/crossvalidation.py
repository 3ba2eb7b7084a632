"""A study's cross-validation: each method is tuned, calibrated and given its threshold inside every fold."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from phonate.cohort.outcome import Outcome
from phonate.core.parallel import Workers
from phonate.core.statistics import person_weights
from phonate.evaluation.folds import Fold, Trial, fit_in_folds, folds_of
from phonate.evaluation.splits import Split
from phonate.evaluation.tasks import fold_margins_by_task, gather_by_task
from phonate.methods.fitted import Fitted
from phonate.methods.fitting.base import margins
from phonate.methods.method import Choices
from phonate.methods.preparation.scaling import Scale
from phonate.model.calibrations import Calibration

_PATTERN_ROWS = 2000


@dataclass(frozen=True)
class HeldOut:
    """What each recording got while its person was held out, shape (repeats, recordings)."""

    margins: np.ndarray
    scores: np.ndarray
    flagged: np.ndarray
    margins_by_fold: np.ndarray | None = None
    """Shape (repeats, folds, recordings): a fold's test margins, and its training rows' from the inner folds."""
    fits: list[Choices] = field(default_factory=list)
    """The settings and threshold that each fold chose."""
    patterns: np.ndarray | None = None
    """Shape (fits, features): each feature's correlation with the margin, over the fold's training rows."""
    margins_by_task: np.ndarray | None = None
    """Shape (tasks, 3, repeats, visits): each task's margin alone, that of the others, and that of all."""


@dataclass(frozen=True)
class Protocol:
    """How methods are fitted, and where."""

    seed: int = 0
    sensitivity: float | None = None
    workers: Workers = field(default_factory=Workers)


@dataclass(frozen=True)
class _FoldResult:
    margins: np.ndarray
    """Of all rows, as in `HeldOut.margins_by_fold`. The scores and flags are of the test rows."""
    scores: np.ndarray
    flagged: np.ndarray
    choices: Choices
    pattern: np.ndarray
    by_task: np.ndarray | None


def cross_validate(
    trials: Sequence[Trial], outcome: Outcome, split: Split, protocol: Protocol
) -> dict[str, HeldOut]:
    """Fit each method in every fold of every repeat."""
    fit = partial(_fit_family, sensitivity=protocol.sensitivity)
    results = fit_in_folds(
        fit, trials, folds_of(split, outcome), protocol.workers, activity="Cross-validating"
    )
    return {name: _held_out(by_fold, split) for name, by_fold in results.items()}


def held_out_together(
    trial: Trial, outcome: Outcome, people: np.ndarray, tests: Sequence[np.ndarray], protocol: Protocol
) -> HeldOut:
    """For the rows in any of the masks `tests`, what each got from a fit without its mask's people."""
    left_out = [np.isin(people, people[test]) for test in tests]
    folds = [Fold(rows, outcome.values[~rows], people[~rows], protocol.seed) for rows in left_out]
    fit = partial(_fit_family, sensitivity=protocol.sensitivity)
    (results,) = fit_in_folds(fit, [trial], folds, protocol.workers, activity="Holding out").values()
    found = np.zeros((3, 1, len(people)))
    for test, rows, result in zip(tests, left_out, results, strict=True):
        found[:, 0, test] = result.margins[test], result.scores[test[rows]], result.flagged[test[rows]]
    held_margins, scores, flagged = found[..., np.any(tests, axis=0)]
    return HeldOut(held_margins, scores, flagged.astype(bool))


def _fit_family(family: Sequence[Trial], fold: Fold, sensitivity: float | None) -> list[_FoldResult]:
    results = []
    voice: Fitted | None = None
    for trial in family:
        training = trial.inputs.take(~fold.test)
        fitted = trial.method.fit(
            training, fold.targets, fold.people, seed=fold.seed, sensitivity=sensitivity, voice=voice
        )
        assert isinstance(fitted.calibration, Calibration)
        voice, test = fitted, trial.inputs.matrix[fold.test]
        tested, every = margins(fitted.estimator, test), np.empty(len(fold.test))
        every[fold.test], every[~fold.test] = tested, fitted.held_out_margins
        scores, flagged = fitted.calibration.scores(tested), tested > fitted.calibration.cutoff
        pattern = feature_pattern(training.matrix, fitted.held_out_margins, fold.people)
        by_task = fold_margins_by_task(fitted.estimator, test)
        results.append(_FoldResult(every, scores, flagged, fitted.choices(), pattern, by_task))
    return results


def _held_out(results: Sequence[_FoldResult], split: Split) -> HeldOut:
    repeats, rows = split.folds.shape
    by_fold = np.array([result.margins for result in results]).reshape(repeats, -1, rows)
    return HeldOut(
        margins=np.take_along_axis(by_fold, split.folds[:, np.newaxis], axis=1)[:, 0],
        scores=split.gather([result.scores for result in results]),
        flagged=split.gather([result.flagged for result in results]),
        margins_by_fold=by_fold,
        fits=[result.choices for result in results],
        patterns=np.array([result.pattern for result in results]),
        margins_by_task=gather_by_task([result.by_task for result in results], split),
    )


def feature_pattern(X: np.ndarray, held_out_margins: np.ndarray, people: np.ndarray) -> np.ndarray:
    """Correlations, not weights: a model gives large weights to features that only cancel noise (Haufe 2014)."""
    rows = slice(None, None, -(-len(X) // _PATTERN_ROWS))
    weights = person_weights(people[rows]).astype(np.float32)
    weights /= weights.sum()
    values = Scale("standard").fit_transform(X[rows])
    values -= weights @ values
    margin = held_out_margins[rows] - weights @ held_out_margins[rows]
    spread = np.sqrt(np.einsum("i,ij,ij->j", weights, values, values) * (weights @ margin**2))
    return np.divide((weights * margin) @ values, spread, out=np.zeros_like(spread), where=spread > 0).astype(
        np.float32
    )
