"""The least-squares counterpart of each classifier. Each person counts equally in all of them."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPRegressor

from phonate.core.statistics import turns
from phonate.methods.classifiers.svm import KernelMachine, gamma_value
from phonate.methods.preparation.moments import moments
from phonate.methods.preparation.scaling import Scale
from phonate.methods.regression.base import Regressor, row_weights
from phonate.methods.trees.ensembles import TREE_ROWS, boosted, forest

_BOOSTING_RATE = 0.03
_MOST_SOLVED_FEATURES = 400  # with more, iterating is quicker


class ShrunkRidge(Regressor):
    """Ridge regression whose penalty is a prior, and not a tuned value.

    Before any data, the features are expected to explain as much as they leave, however many there are. That
    is the shrinkage of `ShrunkLogistic`.
    """

    def _fit(self, X: np.ndarray, targets: np.ndarray, people: np.ndarray) -> None:
        weights, penalty = row_weights(targets, people), float((moments(X)[1] ** 2).sum()) or 1
        centre, mean = (np.einsum("i,ij->j", weights, part) / weights.sum() for part in (X, targets))
        if X.shape[1] <= _MOST_SOLVED_FEATURES:
            centred = X - centre
            weighted = centred.T * weights
            normal = weighted @ centred + penalty * np.eye(X.shape[1])
            self.coef_ = np.linalg.solve(normal, weighted @ (targets - mean))
        else:
            ridge = Ridge(penalty, solver="lsqr", tol=1e-6).fit(X, targets - mean, sample_weight=weights)
            self.coef_ = np.reshape(ridge.coef_, (targets.shape[1], -1)).T.astype(np.float64)
        self.intercept_ = mean - centre @ self.coef_

    def _margins(self, X: np.ndarray) -> np.ndarray:
        return np.einsum("ij,jk->ik", X, self.coef_) + self.intercept_  # `@` would copy X as float64


class LeastSquaresSVM(KernelMachine, Regressor):
    """Kernel ridge regression with a penalty of 1 ÷ `C`. One decomposition of a kernel serves every `C` of a grid."""

    def _fit(self, X: np.ndarray, targets: np.ndarray, people: np.ndarray) -> None:
        self.centre_ = X.mean(axis=0, dtype=np.float64)
        self.gamma_ = gamma_value(self.gamma, X)
        kernel = self._kernel(self._pairs(X, X), self.gamma_)
        (duals,), mean = _duals(kernel, targets, row_weights(targets, people), [self.C])
        if self.kernel == "linear":
            self.coef_ = (X - self.centre_).T @ duals
            self.intercept_ = mean - self.centre_ @ self.coef_
        else:
            self.support_vectors_, self.dual_coef_, self.intercept_ = X.copy(), duals, mean

    def margins_over_grid(
        self,
        grid: Sequence[Mapping[str, Any]],
        X: np.ndarray,
        targets: np.ndarray,
        people: np.ndarray,
        test: np.ndarray,
    ) -> np.ndarray:
        """The margins of `test` after fitting with each setting of C and gamma, shape (settings, rows, targets)."""
        self.centre_ = X.mean(axis=0, dtype=np.float64)
        within, across, weights = self._pairs(X, X), self._pairs(test, X), row_weights(targets, people)
        settings = self._settings(grid, X)
        found: dict[tuple[float, float], np.ndarray] = {}
        for gamma in {gamma for gamma, _ in settings}:
            costs = [cost for other, cost in settings if other == gamma]
            duals, mean = _duals(self._kernel(within, gamma), targets, weights, costs)
            tested = self._kernel(across, gamma) @ duals + mean
            found |= {(gamma, cost): one for cost, one in zip(costs, tested, strict=True)}
        return np.array([found[setting] for setting in settings])

    def _pairs(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return super()._pairs(first - self.centre_, second - self.centre_)


def _duals(
    kernel: np.ndarray, targets: np.ndarray, weights: np.ndarray, costs: Sequence[float]
) -> tuple[np.ndarray, np.ndarray]:
    """For each cost, the rows' coefficients for the targets less their mean; and that mean."""
    root, mean = np.sqrt(weights)[:, np.newaxis], np.average(targets, axis=0, weights=weights)
    weighted, centred = root * kernel * root.T, root * (targets - mean)
    if len(costs) == 1:
        return root * np.linalg.solve(weighted + np.eye(len(kernel)) / costs[0], centred)[np.newaxis], mean
    sizes, directions = np.linalg.eigh(weighted)
    along = directions.T @ centred
    shrunk = [along / (sizes.clip(0) + 1 / cost)[:, np.newaxis] for cost in costs]
    return root * (directions @ np.array(shrunk)), mean


def _tree_rows(
    X: np.ndarray, targets: np.ndarray, people: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """At most `TREE_ROWS` rows, drawn evenly over people, with their targets and weights."""
    rows = np.sort(turns(people, seed).argsort()[:TREE_ROWS])
    return X[rows], targets[rows], row_weights(targets[rows], people[rows])


class RegressionForest(Regressor):
    """A random forest or, if `extreme`, extremely randomised trees."""

    def __init__(self, trees: int = 100, extreme: bool = True, random_state: int = 0) -> None:
        self.trees = trees
        self.extreme = extreme
        self.random_state = random_state

    def _fit(self, X: np.ndarray, targets: np.ndarray, people: np.ndarray) -> None:
        X, targets, weights = _tree_rows(X, targets, people, self.random_state)
        self.trees_ = forest(X, targets, weights, self.trees, self.random_state, extreme=self.extreme)

    def _margins(self, X: np.ndarray) -> np.ndarray:
        return self.trees_.total(X)


class BoostedRegression(Regressor):
    """Shallow boosted trees on random halves of the rows. Each tree serves all groups."""

    def __init__(self, trees: int = 150, random_state: int = 0) -> None:
        self.trees = trees
        self.random_state = random_state

    def _fit(self, X: np.ndarray, targets: np.ndarray, people: np.ndarray) -> None:
        X, targets, weights = _tree_rows(X, targets, people, self.random_state)
        self.intercept_ = np.average(targets, axis=0, weights=weights)
        centred, outputs = targets - self.intercept_, targets.shape[1]
        self.trees_ = boosted(
            X,
            lambda total: (centred - total, weights),
            outputs,
            self.trees,
            _BOOSTING_RATE,
            self.random_state,
        )

    def _margins(self, X: np.ndarray) -> np.ndarray:
        return self.intercept_ + self.trees_.total(X)


class RegressionMLP(Regressor):
    """A network of 64 units, on rows drawn so that every person and every group counts equally."""

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def _fit(self, X: np.ndarray, targets: np.ndarray, people: np.ndarray) -> None:
        weights, scale = row_weights(targets, people), Scale("standard").fit(targets)
        spread = np.divide(1, scale.factor_, out=np.zeros_like(scale.factor_), where=scale.factor_ > 0)
        # Evenly spaced draws give each row its share with no sampling noise.
        rows = np.searchsorted(weights.cumsum(), (np.arange(len(X)) + 0.5) * weights.mean())
        standard = scale.transform(targets)[rows]
        network = MLPRegressor(hidden_layer_sizes=(64,), alpha=1, random_state=self.random_state)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(X[rows].astype(np.float64), standard if standard.shape[1] > 1 else standard[:, 0])
        (first, second), (bias, last_bias) = network.coefs_, network.intercepts_
        self.layers_ = (first, bias), (second * spread, last_bias * spread + scale.centre_)

    def _margins(self, X: np.ndarray) -> np.ndarray:
        (first, bias), (second, last_bias) = self.layers_
        return np.maximum(X @ first + bias, 0) @ second + last_bias
