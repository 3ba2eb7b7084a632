"""Jitter and shimmer: how much each glottal cycle differs from its neighbours."""

import math

import numpy as np

from phonate.dsp.framing import frames
from phonate.dsp.jit import formula, kernel
from phonate.dsp.pitch.cycles import correlation_room, period_correlations
from phonate.dsp.statistics.peaks import parabola_vertex

# Neighbours further apart than these ratios are a miscount or a break, and are left out by convention.
MAX_PERIOD_RATIO = 1.3
MAX_AMPLITUDE_RATIO = 1.6

_SHORTEST_PERIOD = 8  # samples
_SEARCH_RATIO = 1.25
_MIN_MATCH = 0.3
_MIN_COMPARISONS = 5
# A cycle starts this share of a period before its peak, so that it holds one pulse's sound and no other's.
_PEAK_AT = 0.4
_PULL_TO_PEAK = 0.05
_AMPLITUDE_REACH = 0.25  # of a period, on both sides of the peak


def find_cycles(samples: np.ndarray, expected_periods: np.ndarray, hop: int) -> tuple[np.ndarray, np.ndarray]:
    """The period in samples and the amplitude of successive cycles, with NaN wherever the chain breaks.

    `expected_periods` has a value for every `hop` samples, NaN where there is no voice.
    """
    room = (
        len(expected_periods)
        + int(2 * hop * (1 / expected_periods[expected_periods >= _SHORTEST_PERIOD]).sum())
        + 1
    )
    periods, amplitudes = np.full(room, np.nan), np.full(room, np.nan)
    longest = expected_periods.max(initial=0, where=expected_periods < len(samples)) * _SEARCH_RATIO
    scratch = correlation_room(math.ceil(longest) + 1)
    count = _follow_cycles(samples, expected_periods, hop, periods, amplitudes, *scratch)
    return periods[:count], amplitudes[:count]


@kernel
def _follow_cycles(
    samples: np.ndarray,
    expected_periods: np.ndarray,
    hop: int,
    periods: np.ndarray,
    amplitudes: np.ndarray,
    excerpt: np.ndarray,
    sums: np.ndarray,
    correlations: np.ndarray,
) -> int:
    start, count, in_step = 0.0, 0, False
    while count < len(periods) and start < hop * len(expected_periods):
        expected = expected_periods[int(start / hop)]
        if not _SHORTEST_PERIOD <= expected < len(samples):
            start, count, in_step = hop * (start // hop + 1), count + in_step, False
            continue
        shortest, longest = int(expected / _SEARCH_RATIO), int(expected * _SEARCH_RATIO) + 1
        if start + 3 * longest > len(samples):
            break
        # Matching alone lets the start drift through the cycle, so each start is corrected towards the peak.
        lateness = (_peak(samples[int(start) : int(start + expected)]) / expected - _PEAK_AT) % 1
        if not in_step:
            start, in_step = start + lateness * expected, True
            continue
        period_correlations(samples[int(start + 0.5) :], shortest, longest, excerpt, sums, correlations)
        shift, match = _best_match(correlations[: longest - shortest + 1])
        if match >= _MIN_MATCH:
            periods[count] = shortest + shift
            amplitudes[count] = _amplitude(samples, start + _PEAK_AT * expected, _AMPLITUDE_REACH * expected)
            start += shortest + shift + _PULL_TO_PEAK * ((lateness + 0.5) % 1 - 0.5) * expected
        else:
            start += expected
        count += 1
    return count


@formula
def _peak(cycle: np.ndarray) -> int:
    at, height = 0, np.float32(0)
    for n in range(len(cycle)):
        if abs(cycle[n]) > height:
            at, height = n, abs(cycle[n])
    return at


@formula
def _best_match(correlations: np.ndarray) -> tuple[float, float]:
    place = match = 0.0
    for at in range(1, len(correlations) - 1):
        if correlations[at - 1] < correlations[at] >= correlations[at + 1]:
            shift, height = parabola_vertex(correlations[at - 1], correlations[at], correlations[at + 1])
            if height > match:
                place, match = at + shift, height
    return place, match


@formula
def _amplitude(samples: np.ndarray, centre: float, reach: float) -> float:
    """The RMS under a bell. One peak sample would depend on where the samples happen to fall."""
    energy = weights = 0.0
    for n in range(math.ceil(centre - reach), math.ceil(centre + reach)):
        weight = (1 - ((n - centre) / reach) ** 2) ** 2
        energy += weight * samples[n] ** 2
        weights += weight
    return math.sqrt(energy / weights)


def local_perturbation(values: np.ndarray, max_ratio: float) -> float:
    """The mean absolute difference between neighbours, over the mean."""
    pairs = _neighbours(values, 2, max_ratio)
    return float(np.abs(np.diff(pairs)).mean() / pairs.mean()) if len(pairs) else math.nan


def local_perturbation_db(values: np.ndarray, max_ratio: float) -> float:
    """The mean absolute difference between neighbours' levels."""
    pairs = _neighbours(values, 2, max_ratio)
    return float(np.abs(np.diff(20 * np.log10(pairs))).mean()) if len(pairs) else math.nan


def perturbation_quotient(values: np.ndarray, points: int, max_ratio: float) -> float:
    """The mean absolute difference between a value and the mean of the `points` around it, over the mean."""
    groups = _neighbours(values, points, max_ratio)
    if not len(groups):
        return math.nan
    return float(np.abs(groups[:, points // 2] - groups.mean(axis=1)).mean() / groups.mean())


def _neighbours(values: np.ndarray, points: int, max_ratio: float) -> np.ndarray:
    """Every unbroken group of `points` values, shape (groups, points); none if they are too few."""
    linked = (values[1:] < max_ratio * values[:-1]) & (values[:-1] < max_ratio * values[1:])
    groups = frames(values, points, 1)[frames(linked, points - 1, 1).all(axis=1)]
    return groups if len(groups) >= _MIN_COMPARISONS else groups[:0]
