"""Support-vector machines whose kernel comes from one matrix product, shared by a whole grid."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC

from phonate.core.statistics import person_weights
from phonate.methods.fitting.base import BinaryClassifier, PersonEstimator

_VARIANCE_BLOCKS = 16


class KernelMachine(PersonEstimator):
    """What the SVM and its least-squares counterpart share: their settings, their kernel and their margins."""

    def __init__(
        self,
        kernel: Literal["rbf", "linear"] = "rbf",
        C: float = 1.0,
        gamma: float | Literal["scale"] = "scale",
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.gamma = gamma

    def _margins(self, X: np.ndarray) -> np.ndarray:
        if self.kernel == "linear":
            return X @ self.coef_ + self.intercept_
        kernel = self._kernel(self._pairs(X, self.support_vectors_), self.gamma_)
        return kernel @ self.dual_coef_ + self.intercept_

    def _pairs(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Dot products for the linear kernel, squared distances for the radial one."""
        first, second = first.astype(np.float64, copy=False), second.astype(np.float64, copy=False)
        products = first @ second.T
        if self.kernel == "linear":
            return products
        lengths = [np.einsum("ij,ij->i", rows, rows) for rows in (first, second)]
        return np.maximum(lengths[0][:, np.newaxis] + lengths[1] - 2 * products, 0)

    def _kernel(self, pairs: np.ndarray, gamma: float) -> np.ndarray:
        # The floor keeps subnormal numbers, which are very slow, out of the solver.
        return pairs if self.kernel == "linear" else np.exp(np.maximum(-gamma * pairs, -80))

    def _settings(self, grid: Sequence[Mapping[str, Any]], X: np.ndarray) -> list[tuple[float, float]]:
        """The gamma and the C of each point of a grid."""
        return [(gamma_value(one.get("gamma", self.gamma), X), one.get("C", self.C)) for one in grid]


class KernelSVM(KernelMachine, BinaryClassifier):
    """scikit-learn's `SVC` on a precomputed kernel, which is many times faster with thousands of features."""

    def _fit(self, X: np.ndarray, labels: np.ndarray, people: np.ndarray) -> None:
        rows = X.astype(np.float64, copy=False)
        self.gamma_ = gamma_value(self.gamma, rows)
        kernel = self._kernel(self._pairs(rows, rows), self.gamma_)
        duals, self.intercept_ = _solve(kernel, labels, self.C * person_weights(people))
        if self.kernel == "linear":
            self.coef_ = duals @ rows
        else:
            self.support_vectors_, self.dual_coef_ = X[duals != 0], duals[duals != 0]

    def margins_over_grid(
        self,
        grid: Sequence[Mapping[str, Any]],
        X: np.ndarray,
        labels: np.ndarray,
        people: np.ndarray,
        test: np.ndarray,
    ) -> np.ndarray:
        """The margins of `test` after fitting with each setting of C and gamma, shape (settings, rows)."""
        X, test = X.astype(np.float64, copy=False), test.astype(np.float64, copy=False)
        within, across = self._pairs(X, X), self._pairs(test, X)
        weights = person_weights(people)
        settings = self._settings(grid, X)
        found = {}
        for gamma in {gamma for gamma, _ in settings}:
            kernel, test_kernel = self._kernel(within, gamma), self._kernel(across, gamma)
            constrained = True
            for cost in sorted(cost for other, cost in settings if other == gamma):
                # Once no coefficient reaches its bound, a higher cost has the same solution.
                if constrained:
                    duals, intercept = _solve(kernel, labels, cost * weights)
                    constrained = bool((np.abs(duals) >= cost * weights).any())
                found[gamma, cost] = test_kernel @ duals + intercept
        return np.array([found[setting] for setting in settings])


def gamma_value(gamma: float | str, X: np.ndarray) -> float:
    if not isinstance(gamma, str):
        return gamma
    # In blocks, since `X.var()` would copy most of a gigabyte of images.
    mean = X.mean()
    squares = sum(float(np.square(block - mean).sum()) for block in np.array_split(X, _VARIANCE_BLOCKS))
    return len(X) / squares if squares else 1.0


def _solve(kernel: np.ndarray, labels: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, float]:
    """Every row's signed dual coefficient, and the intercept."""
    with config_context(assume_finite=True, skip_parameter_validation=True):
        solver = SVC(kernel="precomputed", C=1).fit(kernel, labels, sample_weight=costs)
    duals = np.zeros(len(labels))
    duals[solver.support_] = solver.dual_coef_[0]
    return duals, float(solver.intercept_[0])
