"""Logistic regression on thousands of features that turns down whatever a room or a microphone changes."""

from collections.abc import Callable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from phonate.methods.classifiers.logistic import ShrunkLogistic
from phonate.methods.fitting.base import BinaryClassifier, PersonEstimator
from phonate.methods.inputs import Blocks
from phonate.methods.preparation.rooms import scaled_moves
from phonate.methods.preparation.scaling import Scale

_MOST_MOVES = 600  # the fit's time grows with their square


class RoomLinear(PersonEstimator):
    """What `RoomWhitening` and then a linear model do, without a matrix of features by features.

    Only the directions that the copies span are shrunk, and the shrinking ends up in the coefficients.
    """

    _allows_nan = True
    _linear: type[PersonEstimator]

    def __init__(self, tolerance: float = 0.3) -> None:
        self.tolerance = tolerance

    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, fitting_only: Blocks | None = None
    ) -> Self:
        values, targets, people = self._validated(X, y, groups)
        self.scale_ = Scale("robust").fit(values)
        whitened = whitener(scaled_moves(self.scale_, values, fitting_only), self.tolerance)
        linear = self._linear().fit(whitened(self.scale_.transform(values)), targets, people)
        self.coef_, self.intercept_ = whitened(linear.coef_.T).T, linear.intercept_
        return self

    def _margins(self, X: np.ndarray) -> np.ndarray:
        return self.scale_.transform(X.astype(np.float64)) @ self.coef_ + self.intercept_


class RoomLogistic(RoomLinear, BinaryClassifier):
    """By logistic regression."""

    _linear = ShrunkLogistic


def whitener(moves: np.ndarray, tolerance: float) -> Callable[[np.ndarray], np.ndarray]:
    """What shrinks rows along the directions in which the copies moved."""
    if len(moves) > _MOST_MOVES:
        moves = moves[np.random.default_rng(0).choice(len(moves), _MOST_MOVES, replace=False)]
    moves = moves / np.sqrt(max(len(moves), 1) * tolerance)
    # (I + MᵀM)^(−1/2) = I − Mᵀ f(MMᵀ) M, where f(s) = (1 − (1 + s)^(−1/2)) / s = 1 / (1 + s + √(1 + s)).
    squares, mixtures = np.linalg.eigh(moves @ moves.T)
    inner = mixtures / (1 + squares + np.sqrt(1 + squares)) @ mixtures.T

    def whitened(rows: np.ndarray) -> np.ndarray:
        return rows - rows @ moves.T @ inner @ moves

    return whitened
