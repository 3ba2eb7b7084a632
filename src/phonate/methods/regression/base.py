"""What the regressors share. Their targets are a score, or one column of 0 and 1 for each group."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from phonate.core.statistics import person_weights
from phonate.methods.fitting.base import FLOATS, PersonEstimator, people_of


class Regressor(RegressorMixin, PersonEstimator):
    """Subclasses learn in `_fit` and predict in `_margins`, both with one column for each target.

    One fit serves all groups, so that a study of groups takes about as long as one of two classes.
    """

    def _validated(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        values, targets = validate_data(
            self, X, y, dtype=FLOATS, ensure_all_finite=self._finiteness, multi_output=True, y_numeric=True
        )
        self.target_shape_ = targets.shape[1:]
        columns = np.asarray(targets, np.float64).reshape(len(values), -1)
        self.n_outputs_ = columns.shape[1]
        return values, columns, people_of(groups, len(values))

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        values = validate_data(self, X, dtype=FLOATS, ensure_all_finite=self._finiteness, reset=False)
        return self._margins(values).reshape(len(values), *self.target_shape_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


def row_weights(targets: np.ndarray, people: np.ndarray) -> np.ndarray:
    """Weights that sum to the number of people. Where the targets mark groups, each group has an equal share."""
    weights = person_weights(people)
    if targets.ndim == 1 or targets.shape[1] == 1 or not (targets.sum(axis=1) == 1).all():
        return weights
    groups = targets.argmax(axis=1)
    balanced = weights / np.bincount(groups, weights)[groups]
    return balanced * weights.sum() / balanced.sum()


def as_classes(targets: np.ndarray, bands: int) -> np.ndarray:
    """Each row's group, or the band of equally many rows in which its score lies."""
    columns = np.reshape(targets, (len(targets), -1))
    if columns.shape[1] > 1:
        return columns.argmax(axis=1)
    scores = columns[:, 0]
    cuts = np.quantile(scores, np.arange(1, bands) / bands)
    return np.searchsorted(np.unique(cuts), scores, "right" if cuts[0] == scores.max() else "left")
