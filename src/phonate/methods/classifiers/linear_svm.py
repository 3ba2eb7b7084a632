"""Linear SVMs with a squared hinge loss, for dense rows that are far wider than they are many.

They minimise what scikit-learn's `LinearSVC` does, a penalised intercept included. Its liblinear stores
every value with an index, and would take most of an hour over Singh & Xu's tables.
"""

from typing import Literal

import numpy as np
from scipy.linalg import solve

from phonate.core.statistics import person_weights
from phonate.dsp.jit import formula, kernel
from phonate.methods.fitting.base import BinaryClassifier

# liblinear's settings. On MFCCs it stops at the last pass, unconverged, with more weights than rows; so does
# the paper's selector, which keeps 995 features of 800 rows where the exact solution has at most 800.
_PASSES, _TOLERANCE = 1000, 1e-4
_HALVINGS, _SUFFICIENT_DECREASE = 20, 0.01
_NEWTON_STEPS = 100
# The sums over rows stay in float32, which doubles their speed.
_ZERO, _ROUNDING = np.float32(0), 1e-5


class LinearSVM(BinaryClassifier):
    """Minimises ‖w‖₁ or ½‖w‖², plus `C` times the squared slack of each person's rows."""

    def __init__(self, penalty: Literal["l1", "l2"] = "l1", C: float = 1.0, random_state: int = 0) -> None:
        self.penalty = penalty
        self.C = C
        self.random_state = random_state

    def _fit(self, X: np.ndarray, labels: np.ndarray, people: np.ndarray) -> None:
        costs = self.C * person_weights(people)
        signed: np.ndarray = np.ones(
            (X.shape[1] + 1, len(X)), np.float32 if self.penalty == "l1" else np.float64
        )
        signed[:-1] = X.T
        signed *= (2 * labels - 1).astype(signed.dtype)
        if self.penalty == "l1":
            tolerance = _TOLERANCE * np.bincount(labels).min() / len(labels)
            weights = _coordinate_descent(signed, costs.astype(np.float32), tolerance, self.random_state)
        else:
            weights = signed @ _duals(signed.T @ signed, costs)
        self.coef_, self.intercept_ = weights[:-1], float(weights[-1])

    def _margins(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coef_ + self.intercept_


def _duals(products: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Newton's method on the rows' coefficients: ridge regression on those with slack, until they stay the same."""

    def objective(duals: np.ndarray) -> float:
        margins = products @ duals
        return duals @ margins / 2 + costs @ np.maximum(1 - margins, 0) ** 2

    duals = np.zeros(len(costs))
    for _ in range(_NEWTON_STEPS):
        short = products @ duals < 1
        system = products[np.ix_(short, short)] + np.diag(0.5 / costs[short])
        target = np.zeros(len(costs))
        target[short] = solve(system, np.ones(short.sum()), assume_a="sym")
        if np.array_equal(products @ target < 1, short):
            return target
        steps = (duals + (target - duals) / 2**halving for halving in range(_HALVINGS))
        duals = next((step for step in steps if objective(step) < objective(duals)), duals)
    return duals


@kernel
def _coordinate_descent(signed: np.ndarray, costs: np.ndarray, tolerance: float, seed: int) -> np.ndarray:
    """Newton steps on one weight at a time, in random order, setting aside zeros that look settled.

    This is the method of liblinear (Yuan, Chang, Hsieh & Lin 2010). `signed` has shape (features, rows).
    """
    features, rows = signed.shape
    weights, slack, order = np.zeros(features), np.ones(rows, np.float32), np.arange(features)
    state = np.uint64(seed) + np.uint64(1)
    active, settled_within, first_total = features, np.inf, 0.0
    for number in range(_PASSES):
        for place in range(active - 1, 0, -1):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)  # Knuth's
            other = int(((state >> np.uint64(32)) * np.uint64(place + 1)) >> np.uint64(32))
            order[place], order[other] = order[other], order[place]
        kept, worst, total = 0, 0.0, 0.0
        for place in range(active):
            feature = order[place]
            weight = weights[feature]
            slope, curvature = _derivatives(signed, feature, slack, costs)
            if weight == 0 and abs(slope) < 1 - settled_within:
                continue
            order[place], order[kept] = order[kept], feature
            kept += 1
            violation = max(abs(slope) - 1, 0.0) if weight == 0 else abs(slope + np.sign(weight))
            worst, total = max(worst, violation), total + violation
            free = weight - slope / curvature
            step = np.sign(free) * max(abs(free) - 1 / curvature, 0.0) - weight
            if abs(step) > 1e-12:
                weights[feature] += _line_search(signed, feature, slack, costs, weight, step, slope)
        first_total = first_total if number else total
        if total > tolerance * first_total:
            active, settled_within = kept, worst / rows
        elif kept < features:
            active, settled_within = features, np.inf
        else:
            break
    return weights


@formula
def _derivatives(
    signed: np.ndarray, feature: int, slack: np.ndarray, costs: np.ndarray
) -> tuple[float, float]:
    """Of the loss, by one weight."""
    slope, curvature = _ZERO, _ZERO
    for row in range(len(slack)):
        value, cost = signed[feature, row], costs[row]
        pull = cost * value if slack[row] > _ZERO else _ZERO
        slope -= pull * slack[row]
        curvature += pull * value
    return 2 * float(slope), max(2 * float(curvature), 1e-12)


@formula
def _move(signed: np.ndarray, feature: int, slack: np.ndarray, costs: np.ndarray, step: np.float32) -> float:
    """Moves `slack` with one weight. Returns the change in the loss, summed so that small ones keep their digits."""
    change = _ZERO
    for row in range(len(slack)):
        before, shift = slack[row], -step * signed[feature, row]
        after = before + shift
        slack[row] = after
        counted = max(before, _ZERO)
        rise = max(shift + min(before, _ZERO), -counted)
        change += costs[row] * rise * (counted + counted + rise)
    return float(change)


@formula
def _line_search(
    signed: np.ndarray,
    feature: int,
    slack: np.ndarray,
    costs: np.ndarray,
    weight: float,
    step: float,
    slope: float,
) -> float:
    """Halves `step` until the objective falls enough, and returns the step that `slack` has moved by."""
    expected = abs(weight + step) - abs(weight) + slope * step
    taken, change = 0.0, 0.0
    for _ in range(_HALVINGS):
        change += _move(signed, feature, slack, costs, np.float32(step - taken))
        taken = step
        if abs(weight + step) - abs(weight) + change <= _SUFFICIENT_DECREASE * expected + _ROUNDING * abs(
            step
        ):
            break
        step, expected = step / 2, expected / 2
    return taken
