"""Smoothing and differencing of float32 contours of shape (contours, frames). End values repeat.

The arithmetic stays in float32 and in this order. Functionals count strict rises and peaks, so on
contours that move in steps they depend on which sums come out equal.
"""

import numpy as np


def _neighbours(contours: np.ndarray, reach: int) -> list[np.ndarray]:
    """The contours shifted by −reach..reach frames."""
    padded = np.hstack([*[contours[:, :1]] * reach, contours, *[contours[:, -1:]] * reach])
    return [padded[:, shift : shift + contours.shape[1]] for shift in range(2 * reach + 1)]


def moving_average(contours: np.ndarray) -> np.ndarray:
    """The mean of each frame and its two neighbours (``sma3``)."""
    before, here, after = _neighbours(contours, 1)
    return (here + before + after) / 3


def nonzero_moving_average(contours: np.ndarray) -> np.ndarray:
    """The same over non-zero values only; a zero stays zero (``sma3nz``)."""
    before, here, after = _neighbours(contours, 1)
    count = np.float32(1) + (before != 0) + (after != 0)
    return (here + before + after) / count * (here != 0)


def deltas(contours: np.ndarray) -> np.ndarray:
    """The least-squares slope over five frames."""
    far_before, before, _, after, far_after = _neighbours(contours, 2)
    return ((after - before) + 2 * (far_after - far_before)) / 10


def shrinking_deltas(contours: np.ndarray) -> np.ndarray:
    """AVEC 2013's deltas of contours with gaps, from the pairs of frames that are both non-zero.

    Their denominator is never reset: it grows with every pair used, frame by frame through all contours.
    """
    far_before, before, _, after, far_after = _neighbours(contours, 2)
    near, far = (before != 0) & (after != 0), (far_before != 0) & (far_after != 0)
    denominators = 10 + np.cumsum((near + 4 * far).T).reshape(-1, len(contours)).T
    return ((after - before) * near + 2 * (far_after - far_before) * far) / denominators.astype(np.float32)
