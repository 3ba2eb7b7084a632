"""The regressors and selectors that wrap others."""

from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone, is_classifier
from sklearn.model_selection import PredefinedSplit

from phonate.core.errors import UsageError
from phonate.core.statistics import stratified_folds
from phonate.methods.classifiers.own import Own
from phonate.methods.classifiers.room_logistic import RoomLinear
from phonate.methods.fitting.base import fit_by_person, people_of
from phonate.methods.fitting.tuning import Search, Training
from phonate.methods.fusion.blend import Members
from phonate.methods.inputs import Blocks
from phonate.methods.preparation.mrmr import MRMR
from phonate.methods.preparation.selection import SelectByWeight
from phonate.methods.regression.base import Regressor, as_classes, row_weights
from phonate.methods.regression.estimators import ShrunkRidge

_STRATA = 10


class RegressionBlend(Members, Regressor):
    """A weighted mean of regressors that see different blocks."""


class RoomRidge(RoomLinear, Regressor):
    """Ridge regression that turns down whatever a room or a microphone changes."""

    _linear = ShrunkRidge


class OwnRegressor(Own, Regressor):
    """A user's regressor or, for groups, their classifier of several classes."""

    def _fit(self, X: np.ndarray, targets: np.ndarray, people: np.ndarray) -> None:
        if not is_classifier(self.estimator):
            super()._fit(X, targets if self.n_outputs_ > 1 else targets[:, 0], people)
        elif self.n_outputs_ > 1:
            super()._fit(X, targets.argmax(axis=1), people)
        else:
            raise UsageError("A classifier cannot estimate a score. Give a scikit-learn regressor.")

    def _margins(self, X: np.ndarray) -> np.ndarray:
        answer = next(
            filter(partial(hasattr, self.estimator_), ("predict_proba", "decision_function", "predict"))
        )
        found = getattr(self.estimator_, answer)(self._frame(X))
        return np.eye(self.n_outputs_)[found] if is_classifier(self.estimator) and found.ndim == 1 else found

    def _folds(self, cv: Any, labels: np.ndarray, people: np.ndarray) -> PredefinedSplit:
        count = min(self._fold_count(cv), len(np.unique(people)))
        return PredefinedSplit(_inner_folds(labels, people, count, self.random_state))


class TunedRegression(Search, Regressor):
    """A pipeline with the settings that have the least squared error, in folds that keep people apart."""

    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, fitting_only: Blocks | None = None
    ) -> Self:
        training = Training(*self._validated(X, y, groups), fitting_only or {})
        counts, settings = self._candidates()
        targets = training.labels
        self.folds_ = _inner_folds(targets, training.people, self.folds, self.random_state)
        held_out = np.empty((len(counts) * len(settings), *targets.shape))
        for fold in np.unique(self.folds_):
            test = self.folds_ == fold
            found = self._fold_margins(counts, settings, training.take(~test), training.X[test])
            held_out[:, test] = found.reshape(len(held_out), test.sum(), -1)
        errors = ((held_out - targets) ** 2).sum(axis=-1) @ row_weights(targets, training.people)
        best = int(np.argmin(errors.astype(np.float32)))
        self._refit(counts, settings, best, training)
        self.held_out_margins_ = held_out[best].reshape(len(targets), *self.target_shape_)
        return self


def _inner_folds(targets: np.ndarray, people: np.ndarray, folds: int, seed: int) -> np.ndarray:
    _, first, codes = np.unique(people, return_index=True, return_inverse=True)
    return stratified_folds(as_classes(targets[first], _STRATA), folds, np.random.default_rng(seed))[codes]


class MRMROnTargets(MRMR):
    """Relevance is to the groups, or to the thirds of the score."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        return super().fit(X, as_classes(np.asarray(y), 3))


class SelectOnTargets(SelectByWeight):
    """Keeps what is selected for the halves of the score, or for any group against the rest."""

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        rows, classes = np.asarray(X), as_classes(np.asarray(y), 2)
        people = people_of(groups, len(rows))
        present = np.unique(classes)
        selector = SelectByWeight(**self.get_params(deep=False))
        contrasted = present if len(present) > 2 else present[1:]
        fits = [
            fit_by_person(clone(selector), rows, (classes == one).astype(int), people) for one in contrasted
        ]
        self.support_ = (
            np.any([one.get_support() for one in fits], axis=0) if fits else np.ones(rows.shape[1], bool)
        )
        return self

    def _get_support_mask(self) -> np.ndarray:
        return self.support_
