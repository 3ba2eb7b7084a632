"""What each task of a visit adds."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from phonate.core.records import Record
from phonate.evaluation.bootstrap import Bootstrap, Estimate
from phonate.evaluation.splits import Split
from phonate.methods.fusion.tasks import TaskFusion

Ranking = Callable[[np.ndarray, Bootstrap[Any], Any], np.ndarray]
"""Draws of the AUC or, for a score, of the rank correlation: from margins, among some rows."""


class TaskValue(Record):
    """Its figures are AUCs or, for a score, rank correlations."""

    kind: str | None
    """Vowel, syllables or speech; None for ready features."""
    visits: dict[str, int]
    """For each class, its visits that have the task."""
    of_visits: dict[str, int]
    alone: Estimate | None = None
    """Of the task's own model, among the visits that have it."""
    without: Estimate | None = None
    """Of all visits from the other tasks, weighted afresh."""
    adds: Estimate | None = None
    """The figure with every task, less that."""


def fold_margins_by_task(estimator: BaseEstimator, test: np.ndarray) -> np.ndarray | None:
    return estimator.margins_by_task(test) if isinstance(estimator, TaskFusion) else None


def gather_by_task(folds: Sequence[np.ndarray | None], split: Split) -> np.ndarray | None:
    """From each fold's `margins_by_task`, to shape (tasks, 3, repeats, visits, …)."""
    known = [np.moveaxis(fold, 2, 0) for fold in folds if fold is not None]
    return np.moveaxis(split.gather(known), (0, 1), (2, 3)) if known else None


def task_value(
    kind: str | None,
    rows: np.ndarray,
    margins: np.ndarray | None,
    bootstrap: Bootstrap[Any],
    ranking: Ranking,
) -> TaskValue:
    """For a task that the visits in `rows` have. `margins` are its part of `gather_by_task`."""
    classes, figures = bootstrap.outcome.classes, {}
    if margins is not None:
        alone, without, fused = margins
        is_auc = bootstrap.outcome.kind != "score"
        draws = ranking(alone, bootstrap, rows)
        figures["alone"] = bootstrap.share(draws, rows) if is_auc else bootstrap.difference(draws)
        if np.ptp(without):
            draws = ranking(without, bootstrap, True)
            figures["without"] = bootstrap.share(draws) if is_auc else bootstrap.difference(draws)
            figures["adds"] = bootstrap.difference(ranking(fused, bootstrap, True) - draws)
    return TaskValue(
        kind=kind,
        visits={name: int((rows & members).sum()) for name, members in classes.items()},
        of_visits={name: int(members.sum()) for name, members in classes.items()},
        **figures,
    )
