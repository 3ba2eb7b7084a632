"""Stretches of a contour, and filters that slide along one."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def runs(mask: np.ndarray) -> np.ndarray:
    """The start and stop of each stretch of True, shape (runs, 2)."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def without_gaps(mask: np.ndarray, shorter_than: int) -> np.ndarray:
    """`mask` with its short inner gaps filled."""
    filled = mask.copy()
    for start, stop in runs(mask).ravel()[1:-1].reshape(-1, 2):
        filled[start:stop] = stop - start < shorter_than
    return filled


def neighbourhoods(values: np.ndarray, reach: int) -> np.ndarray:
    """Each value with `reach` neighbours on both sides, shape (values, 2 × reach + 1). The ends repeat."""
    padded = np.concatenate([values[:1].repeat(reach), values, values[-1:].repeat(reach)])
    return sliding_window_view(padded, 2 * reach + 1)


def widened(mask: np.ndarray, reach: int) -> np.ndarray:
    """True within `reach` places of any True."""
    return neighbourhoods(mask, reach).max(axis=1)


def running_median(values: np.ndarray, reach: int) -> np.ndarray:
    return np.sort(neighbourhoods(values, reach), axis=1)[:, reach]


def bridged(values: np.ndarray) -> np.ndarray:
    """`values` with straight lines across its NaNs. At least one must be a number."""
    present = np.flatnonzero(~np.isnan(values))
    return np.interp(np.arange(len(values)), present, values[present])


def centred(samples: np.ndarray, length: int, hop: int) -> np.ndarray:
    """`samples` between silences, so that there is one frame of `length` around each whole hop."""
    before = (length - hop) // 2
    return np.pad(samples, (before, length - hop - before))
