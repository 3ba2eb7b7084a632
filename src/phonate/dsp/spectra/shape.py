"""Descriptors of spectra. Each function takes a block of 16 frames, a row for each bin."""

import math

import numpy as np

from phonate.dsp.jit import formula, kernel
from phonate.dsp.lanes import LANES, Lanes, any_lane, load, shift_in, single, split_exponent, store, where
from phonate.dsp.names import ROLL_OFF_SHARES

# The rows that `describe_shape` writes. Roll-offs and variance are in bins.
SHAPE_ROWS = (
    *(f"roll_off_{share}" for share in ROLL_OFF_SHARES),
    *("entropy", "variance", "skewness", "kurtosis", "sharpness", "harmonicity", "log2_flatness"),
)
_ENTROPY_FLOOR = 1e-7


class BinWeights:
    """A matrix of shape (outputs, bins) to multiply blocks by. Zeros at the ends of its rows cost nothing."""

    def __init__(self, matrix: np.ndarray) -> None:
        self.outputs = len(matrix)
        groups = np.pad(matrix, [(0, -len(matrix) % 4), (0, 0)]).reshape(-1, 4, matrix.shape[1])
        used = np.count_nonzero(groups, axis=1) > 0
        self._spans = np.column_stack([used.argmax(axis=1), used.shape[1] - used[:, ::-1].argmax(axis=1)])
        self._spans[~used.any(axis=1)] = 0
        self.bins = int(self._spans.max())
        """How many of a block's rows are read."""
        self._groups = groups.swapaxes(1, 2).astype(np.float32, order="C")

    def apply(self, block: np.ndarray, out: np.ndarray) -> None:
        """out = matrix @ block"""
        if len(block) < self.bins or len(out) != self.outputs:
            raise ValueError("The blocks do not fit the weights.")
        _weighted_sums(self._groups, self._spans, block, out)


@kernel
def _weighted_sums(groups: np.ndarray, spans: np.ndarray, block: np.ndarray, out: np.ndarray) -> None:
    for group in range(len(groups)):
        weights = groups[group]
        a = b = c = d = single(0)
        for k in range(np.uintp(spans[group, 0]), np.uintp(spans[group, 1])):
            value = load(block, k)
            a += weights[k, 0] * value
            b += weights[k, 1] * value
            c += weights[k, 2] * value
            d += weights[k, 3] * value
        sums = (a, b, c, d)
        for i in range(min(4, len(out) - 4 * group)):
            store(out, 4 * group + i, sums[i])


@kernel
def spectral_flux(magnitudes: np.ndarray, previous: np.ndarray, out: np.ndarray) -> None:
    """The RMS change since the frame before. `previous` carries the last frame on to the next block."""
    total = single(0)
    for k in range(len(magnitudes)):
        now = load(magnitudes, k)
        change = now - shift_in(previous[k], now)
        total += change * change
        previous[k] = magnitudes[k, LANES - 1]
    store(out, 0, math.sqrt(total / len(magnitudes)))


@kernel
def describe_shape(power: np.ndarray, sharpness_weights: np.ndarray, out: np.ndarray) -> None:
    """Write SHAPE_ROWS, from all bins but DC. In silence the roll-offs are 1 and the measures 0."""
    total = moment = sharpness = single(0)
    for k in range(1, len(power)):
        value = load(power, k)
        total += value
        moment += k * value
        sharpness += sharpness_weights[k] * value
    per_total = where(total > 0, 1 / total, 0)
    _roll_offs(power, total, out)
    entropy, log2_flatness = _entropy_and_flatness(power, total)
    variance, skewness, kurtosis = _central_moments(power, moment * per_total, per_total)
    rest = (entropy, variance, skewness, kurtosis, sharpness * per_total, _harmonicity(power), log2_flatness)
    for i in range(len(rest)):
        store(out, len(ROLL_OFF_SHARES) + i, rest[i])


@formula
def _roll_offs(power: np.ndarray, total: Lanes, out: np.ndarray) -> None:
    """The first bin at which the running sum reaches each share of the total."""
    running = single(0)
    a = b = c = d = single(1)
    for k in range(1, len(power) - 1):
        running += load(power, k)
        a = where(running < ROLL_OFF_SHARES[0] * total, k + 1, a)
        b = where(running < ROLL_OFF_SHARES[1] * total, k + 1, b)
        c = where(running < ROLL_OFF_SHARES[2] * total, k + 1, c)
        d = where(running < ROLL_OFF_SHARES[3] * total, k + 1, d)
        if not any_lane(running < ROLL_OFF_SHARES[3] * total):
            break
    bins = (a, b, c, d)
    for i in range(len(bins)):
        store(out, i, bins[i])


@formula
def _central_moments(power: np.ndarray, centroid: Lanes, per_total: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    second = third = fourth = single(0)
    for k in range(1, len(power)):
        distance = k - centroid
        term = load(power, k) * distance * distance
        second += term
        third += term * distance
        fourth += term * distance * distance
    variance = second * per_total
    skewness = third * per_total / (variance * math.sqrt(variance))
    kurtosis = fourth * per_total / (variance * variance)
    return variance, where(variance > 0, skewness, 0), where(variance > 0, kurtosis, 0)


@formula
def _entropy_and_flatness(power: np.ndarray, total: Lanes) -> tuple[Lanes, Lanes]:
    """Both from one logarithm of each bin's share of the power. Flatness is returned as its log₂."""
    per_total = 1 / max(total, _ENTROPY_FLOOR)
    least_share = _ENTROPY_FLOOR * per_total
    least_log = _log2(least_share)
    entropy = logs = count = single(0)
    for k in range(1, len(power)):
        share = load(power, k) * per_total
        log = _log2(share)
        entropy -= max(share, least_share) * max(log, least_log)
        logs += where(share > 0, log, 0)
        count += where(share > 0, 1, 0)
    mean_share = total * per_total / (len(power) - 1)
    return entropy, where(count > 0, logs / count - _log2(mean_share), -math.inf)


@formula
def _log2(value: Lanes) -> Lanes:
    """By the series ln m = 2·(s + s³/3 + s⁵/5 + …), s = (m − 1)/(m + 1), to float32's precision."""
    mantissa, exponent = split_exponent(value)
    s = (mantissa - 1) / (mantissa + 1)
    square = s * s
    return exponent + 2 / math.log(2.0) * s * (1 + square * (1 / 3 + square * (1 / 5 + square * (1 / 7))))


@formula
def _harmonicity(power: np.ndarray) -> Lanes:
    """The steps between successive bins that stand above, or below, all bins within two of them."""
    total, latest = single(0), single(-1)
    for k in range(3, len(power) - 2):
        here = load(power, k)
        a, b, c, d = load(power, k - 2), load(power, k - 1), load(power, k + 1), load(power, k + 2)
        extreme = (here > max(max(a, b), max(c, d))) | (here < min(min(a, b), min(c, d)))
        total += where(extreme & (latest >= 0), abs(here - latest), 0)
        latest = where(extreme, here, latest)
    return total / (2 * (len(power) - 1))
