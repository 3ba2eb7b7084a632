"""What each recording got while its person was held out."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from phonate.cohort.outcome import Outcome
from phonate.core.parallel import Workers
from phonate.evaluation.crossvalidation import feature_pattern
from phonate.evaluation.folds import Fold, Trial, fit_in_folds, folds_of
from phonate.evaluation.splits import Split
from phonate.evaluation.tasks import fold_margins_by_task, gather_by_task
from phonate.methods.fitting.base import margins
from phonate.methods.method import Choices


@dataclass(frozen=True)
class Predictions:
    scores: np.ndarray
    """Shape (repeats, recordings, parts). The parts are an estimate and its interval, or each group's chance."""
    margins_by_fold: np.ndarray | None = None
    """Shape (repeats, folds, recordings, targets): a fold's test margins, and its training rows' inner ones."""
    fits: list[Choices] = field(default_factory=list)
    patterns: np.ndarray | None = None
    """Shape (fits, targets, features): each feature's correlation with each margin, over the training rows."""
    margins_by_task: np.ndarray | None = None
    """As in `HeldOut`, with a last axis of targets."""


@dataclass(frozen=True)
class FoldResult:
    scores: np.ndarray
    """Of the test rows. The margins are of all rows."""
    margins: np.ndarray
    choices: Choices
    patterns: np.ndarray
    by_task: np.ndarray | None


def predict_in_folds(
    trials: Sequence[Trial], outcome: Outcome, split: Split, workers: Workers
) -> dict[str, Predictions]:
    results = fit_in_folds(fit_fold, trials, folds_of(split, outcome), workers, activity="Cross-validating")
    repeats, rows = split.folds.shape
    return {
        name: Predictions(
            scores=split.gather([one.scores for one in by_fold]),
            margins_by_fold=np.reshape(
                [one.margins for one in by_fold], (repeats, len(by_fold) // repeats, rows, -1)
            ),
            fits=[one.choices for one in by_fold],
            patterns=np.array([one.patterns for one in by_fold]),
            margins_by_task=gather_by_task([one.by_task for one in by_fold], split),
        )
        for name, by_fold in results.items()
    }


def fit_fold(family: Sequence[Trial], fold: Fold) -> list[FoldResult]:
    (trial,) = family
    training, test = fold.sides(trial.inputs)
    fitted = trial.method.fit(training, fold.targets, fold.people, seed=fold.seed)
    tested, inner = margins(fitted.estimator, test), np.c_[fitted.held_out_margins]
    every = np.empty((len(fold.test), inner.shape[1]))
    every[fold.test], every[~fold.test] = np.c_[tested], inner
    patterns = np.array([feature_pattern(training.matrix, column, fold.people) for column in inner.T])
    by_task = fold_margins_by_task(fitted.estimator, test)
    by_task = by_task if by_task is None else by_task.reshape(*by_task.shape[:3], -1)
    return [FoldResult(fitted.calibration.scores(tested), every, fitted.choices(), patterns, by_task)]
