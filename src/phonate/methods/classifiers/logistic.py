"""Logistic regression for few people and many features."""

import numpy as np
from scipy.optimize import minimize

from phonate.core.statistics import person_weights, sigmoid
from phonate.methods.fitting.base import BinaryClassifier


class ShrunkLogistic(BinaryClassifier):
    """Ridge logistic regression in which each person, and each class, counts equally.

    The penalty is a prior, not a tuned value: before any data, the log odds are expected to vary between
    people with a standard deviation of `prior_sd`, however many features there are.
    """

    def __init__(self, prior_sd: float = 2.0) -> None:
        self.prior_sd = prior_sd

    def _fit(self, X: np.ndarray, labels: np.ndarray, people: np.ndarray) -> None:
        weights = balanced_weights(labels, people)
        centre = X.mean(axis=0, dtype=np.float64)
        # Float32 halves the memory that each step reads, and the search stops far above its rounding.
        centred = np.subtract(X, centre, dtype=np.float32)
        total_variance = float(np.einsum("ij,ij->i", centred, centred).mean())
        unit = self.prior_sd / np.sqrt(
            total_variance or 1
        )  # of a coefficient, so that its prior is standard normal
        signs = 2 * labels - 1

        def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            slopes = parameters[1:]
            agreement = signs * (parameters[0] + centred @ (unit * slopes).astype(np.float32))
            pull = -weights * signs * sigmoid(-agreement)
            value = weights @ np.logaddexp(0, -agreement) + slopes @ slopes / 2
            return value, np.r_[pull.sum(), unit * (pull.astype(np.float32) @ centred) + slopes]

        start = np.zeros(X.shape[1] + 1)
        best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-7, "maxiter": 200}).x
        self.coef_ = unit * best[1:]
        self.intercept_ = float(best[0] - centre @ self.coef_)

    def _margins(self, X: np.ndarray) -> np.ndarray:
        return np.einsum("ij,j->i", X, self.coef_) + self.intercept_  # `@` would copy X as float64


def balanced_weights(labels: np.ndarray, people: np.ndarray) -> np.ndarray:
    """Weights that sum to the number of people, half of it in each class."""
    weights = person_weights(people)
    return weights * (weights.sum() / 2 / np.bincount(labels, weights))[labels]
