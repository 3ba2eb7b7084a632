"""Selection by the weights of another model, as Singh & Xu do it."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import SelectFromModel
from sklearn.svm import LinearSVC


class SelectByWeight(SelectFromModel):
    """`SelectFromModel` that keeps every feature rather than none, since a classifier needs something to fit."""

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        # The paper's selector is liblinear at its default number of iterations, converged or not.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return super().fit(X, y, sample_weight=sample_weight)

    def _get_support_mask(self) -> np.ndarray:
        mask = super()._get_support_mask()
        return mask if mask.any() else ~mask


def l1_selection(cost: float = 1) -> SelectByWeight:
    """Keeps the features with a weight in an L1-penalised linear SVM."""
    return SelectByWeight(LinearSVC(C=cost, penalty="l1", dual=False), threshold=1e-5)


def l2_selection(cost: float = 0.05) -> SelectByWeight:
    """Keeps the features with more than the mean weight in an L2-penalised linear SVM."""
    return SelectByWeight(LinearSVC(C=cost, penalty="l2", dual=False), threshold="mean")


def tree_selection() -> SelectByWeight:
    """Keeps the features with more than the mean importance in 100 extremely randomised trees."""
    return SelectByWeight(ExtraTreesClassifier(100), threshold="mean")
