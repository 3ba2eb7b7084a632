"""A user's scikit-learn estimator, held to the rules that phonate's own follow."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone, is_regressor
from sklearn.model_selection import PredefinedSplit
from sklearn.pipeline import Pipeline

from phonate.core.statistics import person_folds
from phonate.methods.fitting.base import BinaryClassifier, fit_by_person, margins
from phonate.methods.fitting.tuning import INNER_FOLDS


class Own(BaseEstimator):
    """Fits a fresh copy of `estimator` to a data frame whose columns are `names`.

    Gaps are filled with the training median unless it has an imputer. Its unset seeds are set, and
    its own cross-validation keeps people apart.
    """

    _allows_nan = True

    def __init__(
        self, estimator: BaseEstimator, names: Sequence[str] | None = None, random_state: int = 0
    ) -> None:
        self.estimator = estimator
        self.names = names
        self.random_state = random_state

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Never deep, so that a study's seed does not replace one that the user chose."""
        return super().get_params(deep=False)

    def _fit(self, X: np.ndarray, labels: np.ndarray, people: np.ndarray) -> None:
        estimator = clone(self.estimator)
        for part in parts_of(estimator):
            if getattr(part, "random_state", 0) is None:
                part.random_state = self.random_state
        for step in _steps(estimator):
            if "cv" in step.get_params(deep=False) and not isinstance(step.cv, str):
                step.set_params(cv=self._folds(step.cv, labels, people))
        imputes = any("Imputer" in type(part).__name__ for part in parts_of(estimator))
        self.fill_ = None if imputes else pd.DataFrame(X, dtype=float).median().fillna(0).to_numpy()
        self.estimator_ = fit_by_person(estimator, self._frame(X), labels, people)

    def _frame(self, X: np.ndarray) -> pd.DataFrame:
        filled = X if self.fill_ is None else np.where(np.isnan(X), self.fill_, X)
        # A severity rule gives the voice's columns alone, which come first.
        return pd.DataFrame(filled.astype(np.float64), columns=self.names and self.names[: X.shape[1]])

    def _folds(self, cv: Any, labels: np.ndarray, people: np.ndarray) -> PredefinedSplit:
        raise NotImplementedError

    @staticmethod
    def _fold_count(cv: Any) -> int:
        return cv if isinstance(cv, int) else getattr(cv, "n_splits", INNER_FOLDS)


class OwnEstimator(Own, BinaryClassifier):
    """For cases and controls."""

    def _margins(self, X: np.ndarray) -> np.ndarray:
        frame, estimator = self._frame(X), self.estimator_
        if is_regressor(estimator) or not (
            hasattr(estimator, "decision_function") or hasattr(estimator, "predict_proba")
        ):
            return np.asarray(estimator.predict(frame), np.float64).ravel() - 0.5
        return margins(estimator, frame).ravel()

    def _folds(self, cv: Any, labels: np.ndarray, people: np.ndarray) -> PredefinedSplit:
        """As many as `cv` asks for."""
        count = self._fold_count(cv)
        rarer = min(len(np.unique(people[labels == label])) for label in (0, 1))
        random = np.random.default_rng(self.random_state)
        return PredefinedSplit(person_folds(labels, people, max(2, min(count, rarer)), random))


def parts_of(estimator: BaseEstimator) -> list[BaseEstimator]:
    """The estimator and every one inside it."""
    inner = [value for value in estimator.get_params().values() if isinstance(value, BaseEstimator)]
    return [estimator, *inner]


def _steps(estimator: Any) -> Iterator[BaseEstimator]:
    """Those that are fitted to the very rows that `estimator` is."""
    if isinstance(estimator, Pipeline):
        for _, step in estimator.steps:
            yield from _steps(step)
    elif isinstance(estimator, BaseEstimator):
        yield estimator
