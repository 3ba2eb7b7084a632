"""The noise between two visits, where a treatment may have moved all of the people, or only some of them."""

import numpy as np

_ROUNDS = 40
# Two groups are believed only where the mean change, their distance and their better fit are all beyond chance.
_LEAST_SHIFT_Z, _LEAST_DISTANCE_SD, _LEAST_LOG_LIKELIHOOD_GAIN = 3, 2.5, 2


def variance_around_common_change(changes: np.ndarray, weights: np.ndarray) -> float:
    """The variance of `changes` around their mean, or within an unchanged and a changed group if there are two.

    Cutting off the large changes fails where about half of the people have one: those just below the cut widen
    it, which lets in the next, until none is left. So both groups are fitted at once, by expectation
    maximisation. They share one variance, so changes of varied sizes can only make the noise seem larger.
    """
    count, shift = len(changes), np.average(changes, weights=weights)
    around_shift = float(np.cov(changes, aweights=weights))
    if count < 3 or not count * shift**2 > _LEAST_SHIFT_Z**2 * around_shift > 0:
        return around_shift

    weights = weights / weights.sum()
    changed = ((changes - shift) * shift > 0).astype(float)
    for _ in range(_ROUNDS):
        share = np.clip(weights @ changed, 1 / count, 1 - 1 / count)
        size = np.average(changes, weights=weights * changed)
        squares = np.stack([changes, changes - size]) ** 2
        within = weights @ ((1 - changed) * squares[0] + changed * squares[1]) * count / (count - 2)
        if not within > 0:
            return around_shift
        log_densities = np.log([[1 - share], [share]]) + _log_density(squares, within)
        either = np.logaddexp(*log_densities)
        changed = np.exp(log_densities[1] - either)
    gain = count * weights @ (either - _log_density((changes - shift) ** 2, around_shift))
    has_groups = gain > _LEAST_LOG_LIKELIHOOD_GAIN and size**2 > _LEAST_DISTANCE_SD**2 * within
    return float(within) if has_groups else around_shift


def _log_density(squares: np.ndarray, variance: float) -> np.ndarray:
    """Of the normal distribution, less a constant."""
    return -(squares / variance + np.log(variance)) / 2
