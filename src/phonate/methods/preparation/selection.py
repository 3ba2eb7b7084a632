"""Selection by the weights of another model, as Singh & Xu do it."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import SelectFromModel

from phonate.methods.classifiers.linear_svm import LinearSVM
from phonate.methods.fitting.base import fit_by_person, people_of

L1_COST, L2_COST = 1, 0.05  # the first that the paper lists with its best accuracy


class SelectByWeight(SelectFromModel):
    """`SelectFromModel` that keeps every feature rather than none, since a classifier needs something to fit."""

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`groups` names each row's person, so that every person counts once."""
        rows = np.asarray(X)
        people = people_of(groups, len(rows))
        self.estimator_ = fit_by_person(clone(self.estimator), rows, np.asarray(y), people)
        return self

    def _get_support_mask(self) -> np.ndarray:
        mask = super()._get_support_mask()
        return mask if mask.any() else ~mask


def l1_selection(cost: float = L1_COST) -> SelectByWeight:
    """Keeps the features with a weight in an L1-penalised linear SVM."""
    return SelectByWeight(LinearSVM("l1", cost), threshold=1e-5)


def l2_selection(cost: float = L2_COST) -> SelectByWeight:
    """Keeps the features with more than the mean weight in an L2-penalised linear SVM."""
    return SelectByWeight(LinearSVM("l2", cost), threshold="mean")


def tree_selection() -> SelectByWeight:
    """Keeps the features with more than the mean importance in 100 extremely randomised trees."""
    return SelectByWeight(ExtraTreesClassifier(100), threshold="mean")
