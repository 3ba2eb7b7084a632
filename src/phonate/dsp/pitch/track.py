"""Pitch, periodicity and level of a held vowel, every 10 ms."""

import math
from typing import NamedTuple

import numpy as np
import soxr

from phonate.dsp.jit import kernel
from phonate.dsp.pitch.periodicity import Peaks, autocorrelation_peaks

FRAME_RATE_HZ = 100
PITCH_RATE_HZ = 8000
RUMBLE_HZ = 50.0
SILENCE_DBFS = -120.0

_FRAME_HOPS = 3
PITCH_BLUR_S = _FRAME_HOPS / FRAME_RATE_HZ / math.sqrt(12)
"""The standard deviation of the window that a pitch is averaged over."""

# A candidate costs the log of its aperiodic share, so small differences count only between clean peaks.
_APERIODIC_FLOOR = 0.05
_COST_PER_OCTAVE_DOWN = 0.2
_COST_PER_OCTAVE_JUMP = 2.0
# A held vowel stays near one pitch; candidates further from it than this cost more with each octave.
_FREE_OCTAVES = 0.4
_COST_PER_OCTAVE_AWAY = 1.5


class PitchTrack(NamedTuple):
    """One value for each whole 10 ms. No frame is judged voiced or unvoiced here."""

    f0_hz: np.ndarray
    """NaN where the frame has no period at all."""
    periodicity: np.ndarray
    """Normalised autocorrelation at that period, 0 to 1."""
    level_dbfs: np.ndarray


def voice_band(samples: np.ndarray, rate: int) -> np.ndarray:
    """The part of the spectrum from 50 Hz to 4 kHz, at PITCH_RATE_HZ."""
    if rate != PITCH_RATE_HZ:
        samples = soxr.resample(samples, rate, PITCH_RATE_HZ)
    return high_passed(samples, PITCH_RATE_HZ)


def high_passed(samples: np.ndarray, rate: int, cutoff_hz: float = RUMBLE_HZ) -> np.ndarray:
    """A second-order Butterworth filter, which by default removes offset, wind and handling noise."""
    filtered = np.empty(len(samples), np.float32)
    _high_pass(samples, math.tan(math.pi * cutoff_hz / rate), filtered)
    return filtered


@kernel
def _high_pass(samples: np.ndarray, warped: float, filtered: np.ndarray) -> None:
    gain = 1 / (1 + math.sqrt(2) * warped + warped**2)
    a1, a2 = 2 * (warped**2 - 1) * gain, (1 - math.sqrt(2) * warped + warped**2) * gain
    # Starting from the first sample's value keeps an offset from ringing like a step.
    x1 = x2 = np.float64(samples[0]) if len(samples) else 0.0
    y1 = y2 = 0.0
    for n in range(len(samples)):
        x = np.float64(samples[n])
        y = gain * (x - 2 * x1 + x2) - a2 * y2 - a1 * y1
        x1, x2, y1, y2 = x, x1, y, y1
        filtered[n] = y if abs(y) > 1e-12 else 0.0  # subnormal numbers are slow


def track_pitch(samples: np.ndarray, min_f0_hz: float, max_f0_hz: float) -> PitchTrack:
    """Follow the pitch of `samples`, which come from `voice_band`."""
    peaks = autocorrelation_peaks(
        samples,
        PITCH_RATE_HZ // FRAME_RATE_HZ,
        _FRAME_HOPS,
        math.floor(PITCH_RATE_HZ / max_f0_hz),
        math.ceil(PITCH_RATE_HZ / min_f0_hz),
    )
    path = np.arange(len(peaks.power)), _choose(peaks)
    lags = peaks.lags[path].astype(np.float64)
    level_dbfs = 10 * np.log10(np.fmax(peaks.power, 10 ** (SILENCE_DBFS / 10)))
    return PitchTrack(PITCH_RATE_HZ / np.where(lags > 0, lags, np.nan), peaks.strengths[path], level_dbfs)


def _choose(peaks: Peaks) -> np.ndarray:
    """Each frame's candidate: the cheapest path, then again with a pull towards its typical pitch."""
    path = np.zeros(len(peaks.power), np.int64)
    if not peaks.lags.any():
        return path
    frame = np.arange(len(path))
    # Frames with no candidate borrow a neighbour's, so that the path crosses them at no cost.
    source = np.maximum.accumulate(np.where(peaks.lags[:, 0] > 0, frame, np.argmax(peaks.lags[:, 0] > 0)))
    lags = peaks.lags[source]
    octaves = np.log2(np.maximum(lags, 1))
    costs = np.log(1 + _APERIODIC_FLOOR - peaks.strengths) + _COST_PER_OCTAVE_DOWN * octaves
    costs[lags == 0] = 1e3
    steps = np.zeros(costs.shape, np.int8)
    _cheapest_path(costs, octaves, steps, np.zeros((2, costs.shape[1])), path)

    chosen = octaves[frame, path]
    order = np.argsort(chosen)
    weight = np.cumsum((np.sqrt(peaks.power) * peaks.strengths[frame, path] ** 4)[order])
    typical = chosen[order[np.argmax(weight >= weight[-1] / 2)]]
    costs += _COST_PER_OCTAVE_AWAY * np.maximum(np.abs(octaves - typical) - _FREE_OCTAVES, 0)
    _cheapest_path(costs, octaves, steps, np.zeros((2, costs.shape[1])), path)
    return path


@kernel
def _cheapest_path(
    costs: np.ndarray, octaves: np.ndarray, steps: np.ndarray, totals: np.ndarray, path: np.ndarray
) -> None:
    """Viterbi's algorithm. `steps` is room for each candidate's best predecessor, and `totals` two rows of zeros."""
    count, width = costs.shape
    for t in range(count):
        for now in range(width):
            least = math.inf
            for before in range(width):
                jump = abs(octaves[t, now] - octaves[max(t - 1, 0), before])
                total = totals[1 - t % 2, before] + _COST_PER_OCTAVE_JUMP * jump
                if total < least:
                    least, steps[t, now] = total, before
            totals[t % 2, now] = least + costs[t, now]
    best = 0
    for now in range(width):
        if totals[(count - 1) % 2, now] < totals[(count - 1) % 2, best]:
            best = now
    for t in range(count - 1, -1, -1):
        path[t] = best
        best = steps[t, best]
