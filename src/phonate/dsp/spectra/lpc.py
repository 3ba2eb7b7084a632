"""Linear prediction: autocorrelation, Levinson–Durbin, and the resonances of the result."""

import math

import numpy as np

from phonate.dsp.jit import formula, kernel
from phonate.dsp.lanes import LANES, Lanes, any_lane, double, from_blocks, load, store, to_blocks, where

_MAX_ROOT_ITERATIONS = 60
# Convergence is cubic, so the step after one this small would be lost in rounding.
_ROOT_TOLERANCE = 1e-5
# How far a block's search starts from the circle, towards the roots of the block before.
_HEAD_START = 0.95


def autocorrelation(frames: np.ndarray, order: int) -> np.ndarray:
    """Plain float64 sums of lagged products for lags 0..order, shape (frames, order + 1)."""
    blocks = to_blocks(frames.T.astype(np.float64))
    sums = np.empty((len(blocks), order + 1, LANES))
    for block, out in zip(blocks, sums, strict=True):
        lagged_products(block, out)
    return from_blocks(sums, len(frames)).T


@kernel
def lagged_products(frames: np.ndarray, sums: np.ndarray) -> None:
    """The autocorrelation of a float64 block of frames, a row of `sums` for each lag."""
    for lag in range(len(sums)):
        total = double(0)
        for i in range(len(frames) - lag):
            total += load(frames, i) * load(frames, i + lag)
        store(sums, lag, total)


def levinson(correlations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's predictor [1, a₁, …] of A(z) = 1 + Σ aₖ·z⁻ᵏ, and its final prediction error.

    The recursion stops where no error is left, so a silent frame gives [1, 0, …].
    """
    blocks = to_blocks(correlations.T.astype(np.float64))
    predictors, errors = np.zeros(blocks.shape), np.empty((len(blocks), LANES))
    _levinson(blocks, predictors, errors)
    return from_blocks(predictors, len(correlations)).T, errors.ravel()[: len(correlations)]


@kernel
def _levinson(correlations: np.ndarray, predictors: np.ndarray, errors: np.ndarray) -> None:
    for block in range(len(correlations)):
        r, a = correlations[block], predictors[block]
        store(a, 0, 1)
        error = load(r, 0)
        for m in range(1, len(r)):
            residual = double(0)
            for k in range(m):
                residual += load(a, k) * load(r, m - k)
            reflection = where(error > 0, -residual / error, 0)
            for k in range(m // 2 + 1):
                early, late = load(a, k), load(a, m - k)
                store(a, k, early + reflection * late)
                store(a, m - k, late + reflection * early)
            error *= 1 - reflection * reflection
        store(errors, block, max(error, 0))


def polynomial_roots(coefficients: np.ndarray) -> np.ndarray:
    """The complex roots of each row [1, c₁, …, cₙ] (highest power first), shape (rows, n), in no order."""
    rows, degree = len(coefficients), coefficients.shape[1] - 1
    blocks = to_blocks(coefficients.T.astype(np.float64))
    real, imaginary = np.empty((2, len(blocks), degree, blocks.shape[2]))
    _find_roots(blocks, real, imaginary)
    roots = np.empty((degree, rows), np.complex128)
    roots.real, roots.imag = from_blocks(real, rows), from_blocks(imaginary, rows)
    roots[:, ~coefficients[:, 1:].any(axis=1)] = 0
    return roots.T


def resonances(
    roots: np.ndarray, rate: float, low_hz: float, high_hz: float
) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies and bandwidths in Hz of each row's roots within a band, lowest first, then NaN.

    A root outside the unit circle counts as its mirror image inside. `low_hz` must be above 0.
    """
    angles = np.arctan2(roots.imag, roots.real, out=np.zeros_like(roots, np.float64), where=roots.imag > 0)
    frequencies = angles * (rate / (2 * np.pi))
    frequencies = np.where((frequencies >= low_hz) & (frequencies <= high_hz), frequencies, np.inf)
    lowest = np.arange(len(roots))[:, None], np.argsort(frequencies, axis=1)[:, : roots.shape[1] // 2]
    frequencies = frequencies[lowest]
    missing = np.isinf(frequencies)
    frequencies[missing] = np.nan
    radii = np.where(missing, np.nan, np.abs(roots[lowest]))
    return frequencies, np.abs(np.log(radii)) * (rate / np.pi)


@kernel
def _find_roots(coefficients: np.ndarray, real: np.ndarray, imaginary: np.ndarray) -> None:
    """Aberth's method: Newton steps from points on a circle, in which the estimates repel one another."""
    degree = real.shape[1]
    for block in range(len(coefficients)):
        polynomial, x, y = coefficients[block], real[block], imaginary[block]
        for i in range(degree):
            angle = 2 * math.pi * (i + 0.35) / degree  # off the symmetry of conjugate pairs
            start_x, start_y = double(0.9 * math.cos(angle)), double(0.9 * math.sin(angle))
            if block:
                start_x += _HEAD_START * (load(real[block - 1], i) - start_x)
                start_y += _HEAD_START * (load(imaginary[block - 1], i) - start_y)
            store(x, i, start_x)
            store(y, i, start_y)
        for _ in range(_MAX_ROOT_ITERATIONS):
            largest_step = double(0)
            for i in range(degree):
                dx, dy = _aberth_step(polynomial, x, y, i)
                store(x, i, load(x, i) - dx)
                store(y, i, load(y, i) - dy)
                largest_step = max(largest_step, abs(dx) + abs(dy))
            if not any_lane(largest_step > _ROOT_TOLERANCE):
                break


@formula
def _aberth_step(polynomial: np.ndarray, x: np.ndarray, y: np.ndarray, i: int) -> tuple[Lanes, Lanes]:
    """p / (p′ − p·Σⱼ 1/(zᵢ − zⱼ)) at zᵢ = xᵢ + j·yᵢ."""
    zx, zy = load(x, i), load(y, i)
    px, py, slope_x, slope_y = double(1), double(0), double(0), double(0)
    for k in range(1, len(polynomial)):
        slope_x, slope_y = slope_x * zx - slope_y * zy + px, slope_x * zy + slope_y * zx + py
        px, py = px * zx - py * zy + load(polynomial, k), px * zy + py * zx
    push_x, push_y = double(0), double(0)
    for j in range(len(x)):
        if j != i:
            dx, dy = zx - load(x, j), zy - load(y, j)
            closeness = 1 / (dx * dx + dy * dy)
            push_x += dx * closeness
            push_y -= dy * closeness
    qx, qy = slope_x - (px * push_x - py * push_y), slope_y - (px * push_y + py * push_x)
    size = qx * qx + qy * qy
    return where(size > 0, (px * qx + py * qy) / size, 0), where(size > 0, (py * qx - px * qy) / size, 0)
