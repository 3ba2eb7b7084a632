"""Logistic regression for few people and many features."""

import math

import numpy as np
from scipy.optimize import minimize

from phonate.core.statistics import person_weights
from phonate.dsp.jit import kernel
from phonate.methods.fitting.base import BinaryClassifier
from phonate.methods.preparation.moments import moments


class ShrunkLogistic(BinaryClassifier):
    """Ridge logistic regression in which each person, and each class, counts equally.

    The penalty is a prior, not a tuned value: before any data, the log odds are expected to vary between
    people with a standard deviation of `prior_sd`, however many features there are.
    """

    def __init__(self, prior_sd: float = 2.0) -> None:
        self.prior_sd = prior_sd

    def _fit(self, X: np.ndarray, labels: np.ndarray, people: np.ndarray) -> None:
        weights = balanced_weights(labels, people)
        centre, deviations = moments(X)
        # The unit of a coefficient, in which its prior is standard normal.
        unit = self.prior_sd / np.sqrt(deviations @ deviations or 1)
        # Float32 halves the memory that each step reads, and the search stops far above its rounding.
        rows, origin = np.require(X, np.float32, ["C", "W"]), centre.astype(np.float32)
        signs = 2.0 * labels - 1

        def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            slopes, gradient = parameters[1:], np.zeros(X.shape[1], np.float32)
            coefficients = (unit * slopes).astype(np.float32)
            value, pull = _log_loss(rows, origin, coefficients, parameters[0], signs, weights, gradient)
            return value + slopes @ slopes / 2, np.concatenate([[pull], unit * gradient + slopes])

        start = np.zeros(X.shape[1] + 1)
        best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-7, "maxiter": 200}).x
        self.coef_ = unit * best[1:]
        self.intercept_ = float(best[0] - centre @ self.coef_)

    def _margins(self, X: np.ndarray) -> np.ndarray:
        return np.einsum("ij,j->i", X, self.coef_) + self.intercept_  # `@` would copy X as float64


@kernel
def _log_loss(
    X: np.ndarray,
    centre: np.ndarray,
    coefficients: np.ndarray,
    intercept: float,
    signs: np.ndarray,
    weights: np.ndarray,
    gradient: np.ndarray,
) -> tuple[float, float]:
    """The loss and its slope in the intercept; `gradient` gets the others. It reads each row once, and copies none."""
    loss = total_pull = 0.0
    for row in range(len(X)):
        values, margin = X[row], np.float32(0)
        for column in range(len(values)):
            margin += (values[column] - centre[column]) * coefficients[column]
        agreement = signs[row] * (intercept + margin)
        odds = math.exp(-abs(agreement))
        loss += weights[row] * (math.log1p(odds) - (agreement if agreement < 0 else 0))
        pull = np.float32(-weights[row] * signs[row] * (odds if agreement > 0 else 1) / (1 + odds))
        total_pull += np.float64(pull)
        for column in range(len(values)):
            gradient[column] += (values[column] - centre[column]) * pull
    return loss, total_pull


def balanced_weights(labels: np.ndarray, people: np.ndarray) -> np.ndarray:
    """Weights that sum to the number of people, half of it in each class."""
    weights = person_weights(people)
    return weights * (weights.sum() / 2 / np.bincount(labels, weights))[labels]
