"""The few statistics that both fitting and evaluation rest on. NumPy only."""

import numpy as np

_NEWTON_STEPS = 50


def person_weights(people: np.ndarray) -> np.ndarray:
    """1 ÷ the number of recordings of each row's person, so that every person counts once."""
    _, codes, counts = np.unique(people, return_inverse=True, return_counts=True)
    return 1 / counts[codes]


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -log_odds))


def weighted_auc(scores: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The chance that a case outscores a control, ties counting half; NaN without both.

    `weights` may have leading axes, for many weightings of the same scores.
    """
    cases, controls = np.flatnonzero(labels == 1), np.flatnonzero(labels == 0)
    cases, controls = cases[np.argsort(scores[cases])], controls[np.argsort(scores[controls])]
    below = np.zeros((*weights.shape[:-1], len(controls) + 1))
    np.cumsum(weights[..., controls], axis=-1, out=below[..., 1:])
    first, last = (np.searchsorted(scores[controls], scores[cases], side) for side in ("left", "right"))
    case_weights = weights[..., cases]
    wins = (case_weights * (below[..., first] + below[..., last])).sum(axis=-1) / 2
    with np.errstate(invalid="ignore"):
        return wins / (case_weights.sum(axis=-1) * below[..., -1])


def weighted_quantile(values: np.ndarray, weights: np.ndarray, share: float) -> float:
    """The value below which a new draw is expected to fall with chance `share`."""
    order = np.argsort(values)
    positions = np.cumsum(weights[order]) / (weights.sum() + weights.mean())
    return float(np.interp(share, positions, values[order]))


def fit_logistic(design: np.ndarray, targets: np.ndarray, weights: np.ndarray, ridge: float) -> np.ndarray:
    """The intercept, then one coefficient per column. Newton's method, for a handful of columns."""
    design = np.column_stack([np.ones(len(design)), design])
    penalty = np.diag([1e-8, *[ridge] * (design.shape[1] - 1)])
    coefficients = np.zeros(design.shape[1])
    for _ in range(_NEWTON_STEPS):
        chance = sigmoid(design @ coefficients)
        gradient = design.T @ (weights * (targets - chance)) - penalty @ coefficients
        hessian = (design.T * (weights * chance * (1 - chance))) @ design + penalty
        step = np.linalg.solve(hessian, gradient)
        coefficients += step
        if np.abs(step).max() < 1e-8:
            break
    return coefficients


def person_folds(
    labels: np.ndarray, people: np.ndarray, folds: int, random: np.random.Generator
) -> np.ndarray:
    """Each row's fold, stratified by each person's commonest label."""
    _, codes = np.unique(people, return_inverse=True)
    return stratified_folds(commonest_labels(labels, codes), folds, random)[codes]


def stratified_folds(strata: np.ndarray, folds: int, random: np.random.Generator) -> np.ndarray:
    """A fold for each item. The items are shuffled and given to the folds in turn, one stratum after another."""
    order = random.permutation(len(strata))
    return np.argsort(order[np.argsort(strata[order], kind="stable")]) % folds


def commonest_labels(labels: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """For people numbered from 0. A tie counts as a case."""
    return (2 * np.bincount(codes, labels) >= np.bincount(codes)).astype(np.int64)


def turns(people: np.ndarray, seed: int) -> np.ndarray:
    """Each row's place (0, 1, …) in a random order of its person's rows, plus a random fraction.

    Sorted by this, nobody has a second row before everybody has a first.
    """
    draws, fractions = np.random.default_rng(seed).random((2, len(people)))
    order = np.lexsort((draws, people))
    places = np.empty(len(people))
    places[order] = np.arange(len(people)) - np.searchsorted(people[order], people[order])
    return places + fractions
