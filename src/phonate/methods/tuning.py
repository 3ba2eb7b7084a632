"""The one inner cross-validation. It chooses settings, and its held-out margins later calibrate the score."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import Pipeline

from phonate.core.errors import UsageError
from phonate.core.statistics import person_folds, person_weights, weighted_auc
from phonate.methods.base import BinaryClassifier, fit_by_person, margins
from phonate.methods.mrmr import MRMR

INNER_FOLDS = 3
_ANCHOR_ROWS = 200  # of each class


class Tuned(BinaryClassifier):
    """A pipeline with the best of `grid`'s settings for its last step, by AUC in folds that keep people apart.

    `counts` are the numbers of features to try for an `MRMR` just before that step. Everything else in the
    pipeline is fitted once per fold, not once per setting. Ties go to the earliest setting.
    Without `keep_held_out`, a pipeline that leaves nothing to choose is fitted once and has no held-out margins.
    `by_accuracy` is for taking the classifier's own answers, which AUC does not judge; AUC then breaks ties.
    """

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

    def _fit(self, X: np.ndarray, labels: np.ndarray, people: np.ndarray) -> None:
        settings = list(ParameterGrid(dict(self.grid or {})))
        counts = list(dict.fromkeys(min(count, X.shape[1]) for count in self.counts or ())) or [0]
        best, inner = 0, None
        if self.keep_held_out or len(counts) * len(settings) > 1:
            best, inner = self._cross_validate(counts, settings, X, labels, people)
        count, setting = counts[best // len(settings)], settings[best % len(settings)]
        self.best_params_ = setting | ({"k": count} if count else {})
        self.best_estimator_ = fit_by_person(self._configured(count, setting), X, labels, people)
        if inner is not None and self.keep_held_out:
            rows = _anchor_rows(labels)
            self.held_out_margins_ = _rescaled(*inner, *_anchors(self._margins(X[rows]), labels[rows]))

    def _cross_validate(
        self,
        counts: list[int],
        settings: list[dict[str, Any]],
        X: np.ndarray,
        labels: np.ndarray,
        people: np.ndarray,
    ) -> tuple[int, np.ndarray]:
        """The place of the best among counts × settings; and each row's margin under it, with its model's anchors."""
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
            found = self._fold_margins(
                counts, settings, X[train], labels[train], people[train], X[np.r_[test, anchors]]
            )
            tested, seen = np.split(found, [len(test)], axis=1)
            held_out[0][:, test] = tested
            held_out[1:, :, test] = _anchors(seen, labels[anchors])[..., np.newaxis]
            aucs.append([weighted_auc(row, labels[test], person_weights(people[test])) for row in tested])
        merits = [np.nansum(aucs, axis=0)]
        if self.by_accuracy:
            merits.append(((held_out[0] > 0) == labels) @ person_weights(people))
        best = int(np.lexsort(-np.round(merits, 10))[0])
        return best, held_out[:, best]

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
        train: np.ndarray,
        labels: np.ndarray,
        people: np.ndarray,
        test: np.ndarray,
    ) -> np.ndarray:
        """Shape (counts × settings, test rows)."""
        *preparation, (_, classifier) = self._configured(max(counts), {}).steps
        subsets: list[Any] = [slice(None)]
        for _, step in preparation:
            fit_by_person(step, train, labels, people)
            if isinstance(step, MRMR) and self.counts:  # its first picks are the same whatever its k
                subsets = [np.sort(step.ranking_[:count]) for count in counts]
            else:
                train, test = step.transform(train), step.transform(test)
        return np.concatenate(
            [
                _grid_margins(classifier, settings, train[:, kept], labels, people, test[:, kept])
                for kept in subsets
            ]
        )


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
    classifier: BaseEstimator,
    settings: list[dict[str, Any]],
    train: np.ndarray,
    labels: np.ndarray,
    people: np.ndarray,
    test: np.ndarray,
) -> np.ndarray:
    if hasattr(classifier, "margins_over_grid"):
        return classifier.margins_over_grid(settings, train, labels, people, test)
    fitted = (
        fit_by_person(clone(classifier).set_params(**setting), train, labels, people) for setting in settings
    )
    return np.array([margins(one, test) for one in fitted])
