"""Finding glottal cycles by waveform matching: a period is the lag at which the signal best repeats."""

import math

import numpy as np

from phonate.dsp.jit import formula
from phonate.dsp.lanes import LANES, Lanes, load, single, store, where

_LANE_NUMBERS = np.arange(LANES, dtype=np.float32)


def correlation_room(longest: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The last three arguments of `period_correlations`, for lags up to `longest`."""
    size = longest + LANES + 1
    return np.empty(2 * size, np.float32), np.empty(4 * size), np.empty(size, np.float32)


@formula
def period_correlations(
    samples: np.ndarray, shortest: int, longest: int, excerpt: np.ndarray, sums: np.ndarray, out: np.ndarray
) -> None:
    """For each lag in shortest..longest, the Pearson correlation of the first two stretches of that length;
    0 where one is constant. They go at the start of `out`. Float32 `samples` count as 0 past their end.
    """
    lags = longest - shortest + 1
    _copy_centred(samples[: 2 * longest], excerpt[: 2 * (longest + LANES)])
    for first in range(0, lags, LANES):
        store(out, first, _cross_products(excerpt, shortest + first))
    _normalise(excerpt, shortest, sums, out[:lags])


@formula
def _copy_centred(source: np.ndarray, target: np.ndarray) -> None:
    """Without its offset, which in float32 would drown a quiet signal."""
    mean = np.float32(_sums(source)[0] / max(len(source), 1))
    for i in range(len(source)):
        target[i] = source[i] - mean
    for i in range(len(source), len(target)):
        target[np.uintp(i)] = 0


@formula
def _sums(stretch: np.ndarray) -> tuple[float, float]:
    total = squares = 0.0
    for i in range(len(stretch)):
        value = np.float64(stretch[i])
        total += value
        squares += value * value
    return total, squares


@formula
def _cross_products(y: np.ndarray, lag: int) -> Lanes:
    """Σ y[i]·y[i + ℓ] over i < ℓ, for the lags ℓ = lag, lag + 1, … side by side."""
    a = b = c = d = single(0)  # four sums, so that no addition waits for the one before
    whole = lag & ~3
    for i in range(0, whole, 4):
        a += y[np.uintp(i)] * load(y, i + lag)
        b += y[np.uintp(i + 1)] * load(y, i + lag + 1)
        c += y[np.uintp(i + 2)] * load(y, i + lag + 2)
        d += y[np.uintp(i + 3)] * load(y, i + lag + 3)
    lags = load(_LANE_NUMBERS, 0) + lag
    for i in range(whole, lag + LANES - 1):
        a += y[np.uintp(i)] * where(lags > i, load(y, i + lag), 0)
    return (a + b) + (c + d)


@formula
def _normalise(y: np.ndarray, shortest: int, sums: np.ndarray, products: np.ndarray) -> None:
    """Turn cross products into correlations, with running sums over the first stretch and the second.

    The sums are all stored first, so that the square roots can be taken several at a time.
    """
    lags = len(products)
    firsts, firsts_squares, seconds, seconds_squares = sums, sums[lags:], sums[2 * lags :], sums[3 * lags :]
    first, first_squares = _sums(y[:shortest])
    second, second_squares = _sums(y[shortest : 2 * shortest])
    after_first, after_second = y[shortest:], y[2 * shortest :]
    for i in range(lags):
        firsts[i], firsts_squares[i], seconds[i], seconds_squares[i] = (
            first,
            first_squares,
            second,
            second_squares,
        )
        a = np.float64(after_first[i])
        b, c = np.float64(after_second[np.uintp(2 * i)]), np.float64(after_second[np.uintp(2 * i + 1)])
        first, first_squares = first + a, first_squares + a * a
        second, second_squares = second + (b + c - a), second_squares + (b * b + c * c - a * a)
    for i in range(lags):
        lag, product = np.float64(np.int32(shortest + i)), np.float64(products[i])
        products[i] = pearson(lag, firsts[i], firsts_squares[i], seconds[i], seconds_squares[i], product)


@formula
def pearson(count: float, x: float, xx: float, y: float, yy: float, xy: float) -> float:
    """The correlation of two series from their sums; 0 where one is constant."""
    x_spread, y_spread = count * xx - x * x, count * yy - y * y
    if x_spread <= 1e-12 * count * xx or y_spread <= 1e-12 * count * yy:
        return 0.0
    return (count * xy - x * y) / math.sqrt(x_spread * y_spread)
