"""The one inner cross-validation. It chooses settings, and its held-out margins later calibrate the score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import Pipeline

from phonate.core.errors import UsageError
from phonate.core.statistics import person_folds, person_weights, weighted_auc
from phonate.methods.fitting.base import (
    BinaryClassifier,
    Estimator,
    fit_by_person,
    fitting_arguments,
    margins,
)
from phonate.methods.inputs import Blocks, take_rows
from phonate.methods.preparation.mrmr import MRMR
from phonate.methods.preparation.scaling import Scale

INNER_FOLDS = 3
_ANCHOR_ROWS = 200  # of each class


@dataclass(frozen=True)
class Training:
    X: np.ndarray
    labels: np.ndarray
    people: np.ndarray
    fitting_only: Blocks

    def take(self, rows: np.ndarray) -> "Training":
        return Training(
            self.X[rows], self.labels[rows], self.people[rows], take_rows(self.fitting_only, rows)
        )

    def fit(self, estimator: Estimator) -> Estimator:
        return fit_by_person(estimator, self.X, self.labels, self.people, self.fitting_only)


class Search(BaseEstimator):
    """Fitting a pipeline under each of its settings, for the subclass to choose among."""

    _allows_nan = True

    def __init__(
        self,
        pipeline: Pipeline,
        grid: Mapping[str, Sequence[Any]] | None = None,
        counts: Sequence[int] | None = None,
        folds: int = INNER_FOLDS,
        random_state: int = 0,
        keep_held_out: bool = True,
        by_accuracy: bool = False,
    ) -> None:
        self.pipeline = pipeline
        self.grid = grid
        self.counts = counts
        self.folds = folds
        self.random_state = random_state
        self.keep_held_out = keep_held_out
        self.by_accuracy = by_accuracy

    def _candidates(self) -> tuple[list[int], list[dict[str, Any]]]:
        counts = list(dict.fromkeys(min(count, self.n_features_in_) for count in self.counts or ())) or [0]
        return counts, list(ParameterGrid(dict(self.grid or {})))

    def _refit(
        self, counts: list[int], settings: list[dict[str, Any]], best: int, training: Training
    ) -> None:
        count, setting = counts[best // len(settings)], settings[best % len(settings)]
        self.best_params_ = setting | ({"k": count} if count else {})
        self.best_estimator_ = training.fit(self._configured(count, setting))

    def _margins(self, X: np.ndarray) -> np.ndarray:
        return margins(self.best_estimator_, X)

    def _configured(self, count: int, setting: Mapping[str, Any]) -> Pipeline:
        pipeline = clone(self.pipeline)
        pipeline[-1].set_params(**setting)
        if count:
            pipeline[-2].set_params(k=count)
        return pipeline

    def _fold_margins(
        self,
        counts: list[int],
        settings: list[dict[str, Any]],
        training: Training,
        test: np.ndarray,
    ) -> np.ndarray:
        """Shape (counts × settings, test rows)."""
        *preparation, (_, classifier) = self._configured(max(counts), {}).steps
        subsets: list[Any] = [slice(None)]
        for _, step in preparation:
            training.fit(step)
            if isinstance(step, MRMR) and self.counts:  # its first picks are the same whatever its k
                subsets = [np.sort(step.ranking_[:count]) for count in counts]
            else:
                # These rows are the fold's own copies, and a second copy would be a third of a large study's memory.
                transform = partial(step.transform, copy=False) if isinstance(step, Scale) else step.transform
                training, test = replace(training, X=transform(training.X)), transform(test)
        return np.concatenate(
            [
                _grid_margins(classifier, settings, replace(training, X=training.X[:, kept]), test[:, kept])
                for kept in subsets
            ]
        )


class Tuned(Search, BinaryClassifier):
    """A pipeline with the best of `grid`'s settings for its last step, by AUC in folds that keep people apart.

    `counts` are the numbers of features to try for an `MRMR` just before that step. Everything else in the
    pipeline is fitted once per fold, not once per setting. Ties go to the earliest setting.
    Without `keep_held_out`, a pipeline that leaves nothing to choose is fitted once and has no held-out margins.
    `by_accuracy` chooses by the accuracy of the classifier's own answers, with AUC to break ties.
    """

    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, fitting_only: Blocks | None = None
    ) -> Self:
        """Each inner fit gets its own training rows of the `fitting_only` blocks."""
        training = Training(*self._validated(X, y, groups), fitting_only or {})
        counts, settings = self._candidates()
        best, inner = 0, None
        if self.keep_held_out or len(counts) * len(settings) > 1:
            best, inner = self._cross_validate(counts, settings, training)
        self._refit(counts, settings, best, training)
        if inner is not None and self.keep_held_out:
            rows = _anchor_rows(training.labels)
            anchors = _anchors(self._margins(training.X[rows]), training.labels[rows])
            self.held_out_margins_ = _rescaled(*inner, *anchors)
        return self

    def _cross_validate(
        self,
        counts: list[int],
        settings: list[dict[str, Any]],
        training: Training,
    ) -> tuple[int, np.ndarray]:
        """The place of the best among counts × settings; and each row's margin under it, with its model's anchors."""
        X, labels, people = training.X, training.labels, training.people
        self.folds_ = person_folds(labels, people, self.folds, np.random.default_rng(self.random_state))
        held_out = np.empty((3, len(counts) * len(settings), len(labels)))
        aucs = []
        for fold in np.unique(self.folds_):
            train, test = np.flatnonzero(self.folds_ != fold), np.flatnonzero(self.folds_ == fold)
            if len(np.unique(labels[train])) < 2:
                raise UsageError(
                    "An inner fold has only one class to learn from. More people of each are needed."
                )
            anchors = train[_anchor_rows(labels[train])]
            found = self._fold_margins(counts, settings, training.take(train), X[np.r_[test, anchors]])
            tested, seen = np.split(found, [len(test)], axis=1)
            held_out[0][:, test] = tested
            held_out[1:, :, test] = _anchors(seen, labels[anchors])[..., np.newaxis]
            aucs.append([weighted_auc(row, labels[test], person_weights(people[test])) for row in tested])
        merits = [np.nansum(aucs, axis=0)]
        if self.by_accuracy:
            merits.append(((held_out[0] > 0) == labels) @ person_weights(people))
        best = int(np.lexsort(-np.round(merits, 10))[0])
        return best, held_out[:, best]


def _anchor_rows(labels: np.ndarray) -> np.ndarray:
    classes = (np.flatnonzero(labels == label) for label in (0, 1))
    return np.concatenate([rows[:: -(-len(rows) // _ANCHOR_ROWS)] for rows in classes])


def _anchors(training_margins: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The midpoint of a model's mean margins for its own cases and controls, and the gap between them."""
    controls, cases = (training_margins[..., labels == label].mean(axis=-1) for label in (0, 1))
    return np.array([(cases + controls) / 2, cases - controls])


def _rescaled(
    held_out: np.ndarray, midpoints: np.ndarray, gaps: np.ndarray, final_midpoint: float, final_gap: float
) -> np.ndarray:
    """The inner models' margins on the final model's scale.

    A strongly regularised model's margin is nearly all intercept, which differs from fit to fit by far more
    than cases differ from controls. A calibration learnt on one scale and used on another would flag all or none.
    """
    ratios = np.divide(final_gap, gaps, out=np.ones_like(gaps), where=(gaps > 0) & (final_gap > 0))
    return (held_out - midpoints) * ratios.clip(0.5, 2) + final_midpoint


def _grid_margins(
    classifier: BaseEstimator, settings: list[dict[str, Any]], training: Training, test: np.ndarray
) -> np.ndarray:
    if hasattr(classifier, "margins_over_grid"):
        extra = fitting_arguments(classifier, training.fitting_only)
        return classifier.margins_over_grid(
            settings, training.X, training.labels, training.people, test, **extra
        )
    return np.array([margins(training.fit(clone(classifier).set_params(**one)), test) for one in settings])
