"""Frequency scales, and weights that sum a spectrum's bins into bands."""

import numpy as np
from numpy.typing import ArrayLike


def mel(hertz: ArrayLike) -> np.ndarray:
    return 1127 * np.log1p(np.asarray(hertz) / 700)


def mel_to_hertz(mels: ArrayLike) -> np.ndarray:
    return 700 * np.expm1(np.asarray(mels) / 1127)


def bark(hertz: ArrayLike) -> np.ndarray:
    """Traunmüller's formula, with its corrections at both ends."""
    z = 26.81 * np.asarray(hertz) / (np.asarray(hertz) + 1960) - 0.53
    return np.select([z < 2, z > 20.1], [0.85 * z + 0.3, 1.22 * z - 4.422], z)


def bark_to_hertz(barks: ArrayLike) -> np.ndarray:
    z = np.asarray(barks)
    z = np.select([z < 2, z > 20.1], [(z - 0.3) / 0.85, (z + 4.422) / 1.22], z)
    return 1960 * (z + 0.53) / (26.28 - z)


def triangles(positions: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """Triangles of height 1, one on each inner corner, shape (len(corners) − 2, len(positions))."""
    left, centre, right = corners[:-2, None], corners[1:-1, None], corners[2:, None]
    rising, falling = (positions - left) / (centre - left), (right - positions) / (right - centre)
    return np.maximum(0, np.minimum(rising, falling))


def band_weights(frequencies: np.ndarray, low_hz: float, high_hz: float) -> np.ndarray:
    """Weight 1 for the bins inside a band, and a fraction for the bin at or below each edge."""
    step = frequencies[1]
    first, last = np.searchsorted(frequencies, [low_hz, high_hz], side="right") - 1
    weights = np.zeros(len(frequencies))
    weights[first : last + 1] = 1
    weights[first] = (frequencies[first] + step - low_hz) / step
    if frequencies[last] < high_hz <= frequencies[-1]:
        weights[last] = (high_hz - frequencies[last]) / step
    return weights


def cosine_basis(orders: ArrayLike, bands: int) -> np.ndarray:
    """Rows of the DCT-II scaled by √(2/bands), shape (len(orders), bands)."""
    return np.sqrt(2 / bands) * np.cos(np.pi * np.outer(np.asarray(orders), np.arange(bands) + 0.5) / bands)


def equal_loudness(hertz: np.ndarray) -> np.ndarray:
    """The ear's sensitivity, as perceptual linear prediction models it."""
    w = 2 * np.pi * hertz
    return 1e32 * w**4 * (w**2 + 56.8e6) / ((w**2 + 6.3e6) ** 2 * (w**2 + 0.38e9) * (w**7 + 1.7e31))
