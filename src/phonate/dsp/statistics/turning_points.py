"""The maxima and minima of a contour that stand out, by openSMILE's rules, and statistics of them."""

import math
from typing import Any

import numpy as np

from phonate.dsp.jit import formula

# A turn counts if it is at least this share of the contour's range.
_PROMINENCE = 0.1
# A maximum replaces the one before it if it is this many times as high.
_CREST_FACTOR = 1.05


@formula
def find_turning_points(x: np.ndarray, extent: float, points: np.ndarray) -> int:
    """Write their indices to `points` and return their number. Maxima and minima alternate."""
    count = 0
    for i in range(2, len(x) - 2):
        points[count] = i
        count += ((x[i] > x[i - 1]) & (x[i] > x[i + 1])) | ((x[i] < x[i - 1]) & (x[i] < x[i + 1]))
    threshold = _PROMINENCE * extent
    _drop_small_maxima(x, points[:count], threshold)
    return _alternate(x, points[:count], threshold)


@formula
def _is_maximum(x: np.ndarray, turning_point: int) -> bool:
    return x[turning_point] > x[turning_point - 1]


@formula
def _drop_small_maxima(x: np.ndarray, points: np.ndarray, threshold: float) -> None:
    """Set the dropped points to 0."""
    previous = floor = crest = x[0]
    crest_at, dipped = -1, False
    for n in range(len(points)):
        value = x[points[n]]
        large = abs(value - previous) >= threshold
        previous = value
        if not _is_maximum(x, points[n]):
            if large:
                floor, dipped = value, True
        elif not large and value - floor < threshold:
            points[n] = 0
        else:
            replaces_crest = not large and value > _CREST_FACTOR * crest
            if replaces_crest and crest_at >= 0:
                points[crest_at] = 0
            if large or replaces_crest or dipped:
                crest, crest_at = value, n
            else:
                points[n] = 0
            dipped = False


@formula
def _alternate(x: np.ndarray, points: np.ndarray, threshold: float) -> int:
    """Drop the shallow minima, and keep the most extreme of each run of maxima or minima."""
    kept, crest = 0, x[0]
    for n in range(len(points)):
        i = points[n]
        if i == 0:
            continue
        is_maximum = _is_maximum(x, i)
        if is_maximum:
            crest = x[i]
        elif crest - x[i] < threshold:
            continue
        if kept == 0 or _is_maximum(x, points[kept - 1]) != is_maximum:
            points[kept] = i
            kept += 1
        elif x[i] > x[points[kept - 1]] if is_maximum else x[i] < x[points[kept - 1]]:
            points[kept - 1] = i
    return kept


@formula
def describe_peaks(x: np.ndarray, points: np.ndarray, extent: float, hop_s: float, out: Any) -> None:
    """The number, height and spacing of the peaks. Needs ``out.amean``."""
    if len(points) == 0:
        return
    first = 0 if _is_maximum(x, points[0]) else 1
    maxima, minima = points[first::2], points[1 - first :: 2]
    out.peaks = len(maxima)
    if len(minima):
        out.minRangeRel = _range_and_mean(x, minima)[0] / extent
    if len(maxima):
        spread, mean = _range_and_mean(x, maxima)
        out.peakRangeRel = spread / extent
        out.peakMeanRel = mean / (out.amean if out.amean != 0 else 1.0)
    if len(maxima) > 1:
        out.meanPeakDist = (maxima[-1] - maxima[0]) * hop_s / (len(maxima) - 1)
        squares = 0.0
        for n in range(first + 2, len(points), 2):
            # The standard measures from the minimum before each peak, not from the peak before.
            squares += ((points[n] - points[n - 1]) * hop_s - out.meanPeakDist) ** 2
        out.peakDistStddev = math.sqrt(squares / (len(maxima) - 1))


@formula
def _range_and_mean(x: np.ndarray, points: np.ndarray) -> tuple[float, float]:
    low, high, total = np.inf, -np.inf, 0.0
    for n in range(len(points)):
        value = x[points[n]]
        low, high, total = min(low, value), max(high, value), total + value
    return high - low, total / len(points)


@formula
def describe_slopes(x: np.ndarray, points: np.ndarray, hop_s: float, out: Any) -> None:
    """The slopes of the legs between turning points, per second; with none, the overall slope per frame."""
    if len(points) == 0:
        slope = (x[-1] - x[0]) / len(x)
        out.meanRisingSlope, out.meanFallingSlope = max(slope, 0.0), min(slope, 0.0)
        return
    first_rise = 0 if _is_maximum(x, points[0]) else 1
    out.meanRisingSlope, out.stddevRisingSlope = _legs(x, points, first_rise, 1.0, hop_s)
    out.meanFallingSlope, out.stddevFallingSlope = _legs(x, points, 1 - first_rise, -1.0, hop_s)


@formula
def _slope(x: np.ndarray, start: int, end: int, hop_s: float) -> float:
    return (x[end] - x[start]) / ((end - start) * hop_s)


@formula
def _legs(x: np.ndarray, points: np.ndarray, first: int, sign: float, hop_s: float) -> tuple[float, float]:
    """The mean and deviation of every other leg. In the standard, the tail after the last turning point
    keeps its own sign, and adds to the count but not to the squares.
    """
    total = squares = 0.0
    legs = 0
    for n in range(first, len(points), 2):
        slope = sign * _slope(x, points[n - 1] if n else 0, points[n], hop_s)
        total, squares, legs = total + slope, squares + slope * slope, legs + 1
    has_tail = (len(points) - first) % 2 == 0
    tail = _slope(x, points[-1], len(x) - 1, hop_s) if has_tail else 0.0
    count = legs + has_tail
    mean = (total + tail) / count
    if count == 1:
        return mean, 0.0
    return mean, math.sqrt(max(squares - 2 * mean * total + legs * mean * mean, 0.0) / count)
