"""How closely a signal repeats, and after what delay: the basis of voice detection, pitch and HNR."""

import math
from typing import NamedTuple

import numpy as np

from phonate.dsp.jit import formula, kernel
from phonate.dsp.lanes import LANES, load, single, store
from phonate.dsp.statistics.peaks import parabola_vertex

CANDIDATES = 8
_WEAKEST_PEAK = 0.1
# Every multiple of a period correlates about as well as the period, so shorter lags rank a little higher.
_RANK_PER_LOG_LAG = 0.04
_LAGS_A_PASS = 4 * LANES
_SINC_REACH = 8
_SINC_STEPS = 8  # a sample


def _sinc_table() -> np.ndarray:
    """Row r reads a curve at r / _SINC_STEPS - 1 samples from the middle of the taps."""
    shifts = np.arange(-_SINC_STEPS, _SINC_STEPS + 1)[:, None] / _SINC_STEPS
    distance = np.arange(-_SINC_REACH, _SINC_REACH + 1) - shifts
    window = np.i0(8 * np.sqrt(np.maximum(0, 1 - (distance / (_SINC_REACH + 0.5)) ** 2)))
    weights = np.sinc(distance) * window
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


_SINC = _sinc_table()


class Peaks(NamedTuple):
    """The best peaks of each frame's normalised autocorrelation, best first. Unused places hold 0."""

    lags: np.ndarray
    """In samples, with fractions; shape (frames, CANDIDATES)."""
    strengths: np.ndarray
    """Correlation at each lag, 0 to 1."""
    power: np.ndarray
    """Mean square of each frame."""


def autocorrelation_peaks(samples: np.ndarray, hop: int, hops: int, min_lag: int, max_lag: int) -> Peaks:
    """Correlate each frame with the signal `min_lag` to `max_lag` samples later.

    There is a frame for each whole hop t. It is `hops` hops long and starts at hop t - hops // 2. The
    samples must have no offset; beyond their ends is silence.
    """
    count = len(samples) // hop
    first_lag = min_lag - _SINC_REACH
    before = hops // 2 * hop + _SINC_REACH
    padded = np.zeros(before + (count + hops + 1) * hop + max_lag + 2 * _LAGS_A_PASS, np.float32)
    padded[before : before + len(samples)] = samples
    peaks = Peaks(
        np.zeros((count, CANDIDATES), np.float32), np.zeros((count, CANDIDATES), np.float32), np.zeros(count)
    )
    curve = np.zeros(max_lag + _SINC_REACH + 1 - first_lag, np.float32)
    products = np.zeros((hops, math.ceil(len(curve) / _LAGS_A_PASS) * _LAGS_A_PASS), np.float32)
    _correlate_frames(padded, hop, first_lag, products, curve, _SINC, *peaks)
    return peaks


@kernel
def _correlate_frames(
    padded: np.ndarray,
    hop: int,
    first_lag: int,
    products: np.ndarray,
    curve: np.ndarray,
    sinc: np.ndarray,
    lags: np.ndarray,
    strengths: np.ndarray,
    power: np.ndarray,
) -> None:
    """Frames overlap, so each hop's lagged products are summed once and kept in the ring `products`."""
    hops, width = len(products), len(curve)
    length = hop * hops
    for block in range(len(power) + hops - 1):
        start = _SINC_REACH + block * hop
        _lagged_products(padded[start : start + hop], padded[start + first_lag :], products[block % hops])
        frame = block - hops + 1
        if frame < 0:
            continue
        start = _SINC_REACH + frame * hop
        own, lagged = padded[start:], padded[start + first_lag :]
        energy = lagged_energy = 0.0
        for n in range(length):
            energy += np.float64(own[n]) ** 2
            lagged_energy += np.float64(lagged[n]) ** 2
        power[frame] = energy / length
        if not 0 < energy < math.inf:
            continue
        entering = lagged[length:]
        for lag in range(width):
            curve[lag] = lagged_energy / energy
            lagged_energy += np.float64(entering[lag]) ** 2 - np.float64(lagged[lag]) ** 2
        for lag in range(width):
            curve[lag] = np.float32(1 / energy) / np.sqrt(max(curve[lag], np.float32(1e-6)))
        oldest = products[(block + 1) % hops]  # about to be replaced, so it can hold the frame's sums
        for later in range(2, hops + 1):
            row = products[(block + later) % hops]
            for lag in range(width):
                oldest[lag] += row[lag]
        for lag in range(width):
            curve[lag] *= oldest[lag]
        _best_peaks(curve, first_lag, sinc, lags[frame], strengths[frame])


@formula
def _lagged_products(block: np.ndarray, later: np.ndarray, sums: np.ndarray) -> None:
    """sums[lag] = Σ block[n] × later[n + lag], in four runs of lanes so that no addition waits."""
    for lag in range(0, len(sums), _LAGS_A_PASS):
        a = b = c = d = single(0)
        for n in range(len(block)):
            a += block[n] * load(later, n + lag)
            b += block[n] * load(later, n + lag + LANES)
            c += block[n] * load(later, n + lag + 2 * LANES)
            d += block[n] * load(later, n + lag + 3 * LANES)
        store(sums, lag, a)
        store(sums, lag + LANES, b)
        store(sums, lag + 2 * LANES, c)
        store(sums, lag + 3 * LANES, d)


@formula
def _best_peaks(
    curve: np.ndarray, first_lag: int, sinc: np.ndarray, lags: np.ndarray, strengths: np.ndarray
) -> None:
    """Rank the peaks by a parabola's estimate, then measure the best exactly."""
    found = 0
    for at in range(_SINC_REACH, len(curve) - _SINC_REACH):
        if _WEAKEST_PEAK < curve[at] < 2 and curve[at - 1] < curve[at] >= curve[at + 1]:
            shift, height = parabola_vertex(curve[at - 1], curve[at], curve[at + 1])
            if not abs(shift) <= 1:  # not a number
                continue
            rank = height - _RANK_PER_LOG_LAG * np.log(np.float32(first_lag + at))
            place = found
            found = min(found + 1, len(lags))
            while place > 0 and strengths[place - 1] < rank:
                if place < found:
                    lags[place], strengths[place] = lags[place - 1], strengths[place - 1]
                place -= 1
            if place < found:
                lags[place], strengths[place] = at + shift, rank
    for place in range(found):
        at = max(_SINC_REACH, min(int(lags[place] + 0.5), len(curve) - _SINC_REACH - 1))
        row = max(1, min(int((lags[place] - at + 1) * _SINC_STEPS + 0.5), 2 * _SINC_STEPS - 1))
        taps = curve[at - _SINC_REACH :]
        left = middle = right = np.float32(0)
        for tap in range(2 * _SINC_REACH + 1):
            left += taps[tap] * sinc[row - 1, tap]
            middle += taps[tap] * sinc[row, tap]
            right += taps[tap] * sinc[row + 1, tap]
        shift, height = parabola_vertex(left, middle, right)
        if not abs(shift) <= _SINC_STEPS / 2:  # too flat a top to place
            shift, height = 0.0, middle
        lags[place] = first_lag + at - 1 + (row + shift) / _SINC_STEPS
        strengths[place] = min(height, 1.0) if height > 0 else 0.0
