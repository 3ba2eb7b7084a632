"""Little's measures of a disordered voice: RPDE and DFA (2007), and pitch period entropy (2009)."""

import math

import numpy as np

from phonate.dsp.framing import frames, sample_count
from phonate.dsp.jit import formula, kernel

_EMBEDDING_DELAY_S = 0.0014
_DIMENSIONS = 4
_RADIUS_RMS = 0.4  # about 0.12 of a vowel's peak, but one click cannot change it
_LONGEST_RETURN_S = 0.04
_STARTS = 6000
_MIN_RETURNS = 50
_GOLDEN_STEP = (math.sqrt(5) - 1) / 2  # spreads the starts evenly without falling in step with the pitch

_DFA_WINDOWS_S = (0.002, 0.0025, 0.003, 0.0035, 0.004)

_WHITENING_ORDER = 2
_PPE_RANGE_ST = 1.5
_PPE_BINS = 121
_MIN_PITCHES = 30


def recurrence_entropy(samples: np.ndarray, rate: int) -> float:
    """RPDE: the entropy of the times that the signal takes to return to a state, from 0 (one time) to 1."""
    delay, longest = sample_count(_EMBEDDING_DELAY_S, rate), sample_count(_LONGEST_RETURN_S, rate)
    room = len(samples) - (_DIMENSIONS - 1) * delay - longest
    if room <= 0:
        return math.nan
    starts = np.unique((np.arange(_STARTS) * _GOLDEN_STEP % 1 * room).astype(np.int64))
    counts = np.zeros(longest)
    _count_returns(samples, starts, delay, _RADIUS_RMS**2 * float(np.mean(samples**2)), counts)
    return _normalised_entropy(counts) if counts.sum() >= _MIN_RETURNS else math.nan


@kernel
def _count_returns(
    samples: np.ndarray, starts: np.ndarray, delay: int, squared_radius: float, counts: np.ndarray
) -> None:
    for start in starts:
        later, has_left = samples[start:], False
        for time in range(1, len(counts)):
            if _squared_distance(later, time, delay) > squared_radius:
                has_left = True
            elif has_left:
                counts[time] += 1
                break


@formula
def _squared_distance(samples: np.ndarray, time: int, delay: int) -> float:
    total = np.float32(0)
    for dimension in range(_DIMENSIONS):
        step = samples[np.uintp(dimension * delay + time)] - samples[np.uintp(dimension * delay)]
        total += step * step
    return float(total)


def fluctuation_exponent(samples: np.ndarray, rate: int) -> float:
    """DFA's α: how fast the running sum strays from a straight line as the window grows from 2 to 4 ms."""
    lengths = [sample_count(seconds, rate) for seconds in _DFA_WINDOWS_S]
    variances = np.array([_detrended_variance(samples, length) for length in lengths])
    if not np.all((variances > 0) & (variances < np.inf)):
        return math.nan
    return float(np.polyfit(np.log(lengths), np.log(variances) / 2, 1)[0])


@kernel
def _detrended_variance(samples: np.ndarray, length: int) -> float:
    """The mean square of the running sum about its own straight line in each window."""
    middle, spread = (length - 1) / 2, length * (length**2 - 1) / 12
    total, count = 0.0, 0
    for start in range(0, len(samples) - length + 1, length):
        window = samples[start:]
        walk = level = tilt = squares = 0.0
        for n in range(length):
            walk += window[n]
            level += walk
            tilt += walk * (n - middle)
            squares += walk * walk
        total += squares - level**2 / length - tilt**2 / spread
        count += length
    return total / max(count, 1)


def pitch_period_entropy(pitch_st: np.ndarray) -> float:
    """PPE: the entropy, 0 to 1, of what a linear predictor cannot foresee in a pitch contour with gaps."""
    groups = frames(pitch_st, _WHITENING_ORDER + 1, 1)
    groups = groups[~np.isnan(groups).any(axis=1)]
    if len(groups) < _MIN_PITCHES:
        return math.nan
    groups = groups - groups.mean()
    weights = np.linalg.lstsq(groups[:, :-1], groups[:, -1])[0]
    surprises = np.clip(groups[:, -1] - groups[:, :-1] @ weights, -_PPE_RANGE_ST, _PPE_RANGE_ST)
    return _normalised_entropy(np.histogram(surprises, _PPE_BINS, (-_PPE_RANGE_ST, _PPE_RANGE_ST))[0])


def _normalised_entropy(counts: np.ndarray) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float((shares * np.log(1 / shares)).sum() / math.log(len(counts)))
