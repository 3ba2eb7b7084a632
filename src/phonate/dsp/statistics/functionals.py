"""Statistics that sum up a contour in one number each, under their standard names."""

import math
from typing import Any

import numpy as np

from phonate.dsp.jit import formula, kernel
from phonate.dsp.names import MOMENTS, PEAKS, PREDICTION, REGRESSIONS, SEGMENTS, SLOPES, TIMES
from phonate.dsp.spectra.lpc import autocorrelation, levinson
from phonate.dsp.statistics.turning_points import describe_peaks, describe_slopes, find_turning_points

_PERCENTILES = {
    **{f"percentile{percent}.0": percent for percent in (1, 20, 50, 80, 99)},
    **{f"quartile{n}": 25 * n for n in (1, 2, 3)},
}
_PERCENTS = tuple(_PERCENTILES.values())

_RECORD = np.dtype(
    [(name, "f8") for name in (*MOMENTS, "peaks", *PEAKS, *SLOPES, *SEGMENTS, *REGRESSIONS, *TIMES)]
)
_MAX_LEVEL_SEGMENTS = 100


def functionals(
    contours: np.ndarray, hop_s: float, *, skip_zeros: bool = False, in_full: int | None = None
) -> dict[str, np.ndarray]:
    """Statistics of each row of `contours`, by name. An empty row gives 0 throughout.

    With `skip_zeros`, each row's non-zero values are first joined into one sequence. With `in_full`, only that
    many rows get every statistic, and the rest only MOMENTS.
    """
    values, ordered = np.array(contours, np.float64, order="C"), contours[:in_full]
    ordered = np.sort(np.where(ordered != 0, ordered, np.inf) if skip_zeros else ordered, axis=1)
    records, percentiles = np.zeros(len(contours), _RECORD), np.zeros((len(contours), len(_PERCENTS)))
    scratch = np.empty(contours.shape[1], np.int64)
    _describe(values, ordered.astype(np.float64, order="C"), skip_zeros, hop_s, scratch, records, percentiles)
    found = {name: records[name] for name in _RECORD.names or ()}
    found |= zip(_PERCENTILES, percentiles.T, strict=True)
    return found | {
        "iqr1-2": found["quartile2"] - found["quartile1"],
        "iqr2-3": found["quartile3"] - found["quartile2"],
        "iqr1-3": found["quartile3"] - found["quartile1"],
        "pctlrange0-1": found["percentile99.0"] - found["percentile1.0"],
        "pctlrange0-2": found["percentile80.0"] - found["percentile20.0"],
    }


def prediction_functionals(contours: np.ndarray) -> dict[str, np.ndarray]:
    """The error per frame and the coefficients of a linear predictor of each row, by name."""
    predictor, error = levinson(autocorrelation(contours, len(PREDICTION) - 1))
    return dict(zip(PREDICTION, (error / contours.shape[1], *predictor.T[1:]), strict=True))


def run_lengths(marked: np.ndarray) -> np.ndarray:
    """Last index minus first of each run of three or more marked frames, bridging gaps of one frame."""
    indices = np.flatnonzero(marked)
    gaps = np.flatnonzero(indices[1:] - indices[:-1] > 2)
    firsts, lasts = np.concatenate([[0], gaps + 1]), np.concatenate([gaps, [len(indices) - 1]])
    counted = lasts - firsts >= 2
    return indices[lasts[counted]] - indices[firsts[counted]]


def length_statistics(lengths: np.ndarray) -> dict[str, float]:
    """SEGMENTS by name; 0 if there are no lengths."""
    values = (lengths.mean(), lengths.max(), lengths.min(), lengths.std()) if len(lengths) else (0.0,) * 4
    return dict(zip(SEGMENTS, values, strict=True))


@kernel
def _describe(
    values: np.ndarray,
    ordered: np.ndarray,
    skip_zeros: bool,
    hop_s: float,
    scratch: np.ndarray,
    out: np.ndarray,
    percentiles: np.ndarray,
) -> None:
    """Each row of `ordered` begins with the values that count, sorted. `values` is overwritten."""
    for row in range(len(values)):
        x = values[row]
        if skip_zeros:
            count = 0
            for i in range(len(x)):
                x[count] = x[i]
                count += x[i] != 0
            x = x[:count]
        if len(x) == 0:
            continue
        _moments(x, out[row])
        if row >= len(ordered):
            continue
        low, high = ordered[row, 0], ordered[row, len(x) - 1]
        for i in range(len(_PERCENTS)):
            percentiles[row, i] = _percentile(ordered[row, : len(x)], _PERCENTS[i])
        _times(x, low, high - low, out[row])
        _level_segments(x, low + 0.25 * (high - low), hop_s, out[row])
        if high > low:
            _regressions(x, high - low, out[row])
        points = scratch[: find_turning_points(x, high - low, scratch)]
        describe_peaks(x, points, high - low, hop_s, out[row])
        describe_slopes(x, points, hop_s, out[row])


@formula
def _percentile(ordered: np.ndarray, percent: int) -> float:
    """With linear interpolation, as NumPy's default."""
    index, hundredths = divmod((len(ordered) - 1) * percent, 100)
    below, above = ordered[index], ordered[min(index + 1, len(ordered) - 1)]
    return below + (above - below) * hundredths / 100


@formula
def _moments(x: np.ndarray, out: Any) -> None:
    total = squares = magnitude = positive = 0.0
    positives = unlike = 0
    for i in range(len(x)):
        total += x[i]
        squares += x[i] * x[i]
        magnitude += abs(x[i])
        positive += x[i] if x[i] > 0 else 0.0
        positives += x[i] > 0
        unlike += x[i] != x[0]
    mean = out.amean = total / len(x)
    out.rqmean = math.sqrt(squares / len(x))
    out.posamean = positive / max(positives, 1)
    out.flatness = _geometric_mean(x) * len(x) / magnitude if magnitude > 0 else 1.0
    if not unlike:
        return
    second = third = fourth = 0.0
    for i in range(len(x)):
        deviation = x[i] - mean
        square = deviation * deviation
        second, third, fourth = second + square, third + square * deviation, fourth + square * square
    variance = second / len(x)
    out.stddev = math.sqrt(variance)
    out.stddevNorm = out.stddev / (mean if mean != 0 else 1.0)
    out.skewness = third / (len(x) * variance * out.stddev)
    out.kurtosis = fourth / (len(x) * variance * variance)


@formula
def _geometric_mean(x: np.ndarray) -> float:
    """Of the non-zero magnitudes. A logarithm is taken only when their product nears float64's limits."""
    product, logs, count = 1.0, 0.0, 0
    for i in range(len(x)):
        if x[i] != 0:
            product *= abs(x[i])
            count += 1
            if not 1e-200 < product < 1e200:
                product, logs = 1.0, logs + math.log(product)
    return math.exp((logs + math.log(product)) / count)


@formula
def _times(x: np.ndarray, low: float, extent: float, out: Any) -> None:
    above_25 = above_50 = above_90 = rises = 0
    for i in range(len(x)):
        above_25 += x[i] > low + 0.25 * extent
        above_50 += x[i] > low + 0.5 * extent
        above_90 += x[i] > low + 0.9 * extent
    for i in range(len(x) - 1):
        rises += x[i + 1] > x[i]
    out.upleveltime25, out.upleveltime50 = above_25 / len(x), above_50 / len(x)
    out.upleveltime90, out.risetime = above_90 / len(x), rises / max(len(x) - 1, 1)


@formula
def _level_segments(x: np.ndarray, level: float, hop_s: float, out: Any) -> None:
    """The stretches between crossings of `level`. A crossing soon after the last boundary is ignored."""
    least_gap = max(2, len(x) // 100 - 1)
    boundary = -(least_gap // 2)
    count = total = squares = longest = 0
    shortest = len(x) + least_gap
    for i in range(1, len(x)):
        crosses = ((x[i] > level) & (level >= x[i - 1])) | ((x[i] < level) & (level <= x[i - 1]))
        if crosses & (i - boundary > least_gap) & (count < _MAX_LEVEL_SEGMENTS):
            length, boundary = i - boundary, i
            count, total, squares = count + 1, total + length, squares + length * length
            shortest, longest = min(shortest, length), max(longest, length)
    if count:
        out.meanSegLen, out.maxSegLen, out.minSegLen = (
            hop_s * total / count,
            hop_s * longest,
            hop_s * shortest,
        )
        out.segLenStddev = hop_s * math.sqrt(count * squares - total * total) / count


@formula
def _regressions(x: np.ndarray, extent: float, out: Any) -> None:
    """A line and a parabola, on the orthogonal basis 1, u, u² − mean(u²), with u from −½ to ½."""
    step = 1 / (len(x) - 1)
    mean_square = (len(x) + 1) * step / 12
    along_line = along_bend = bend_norm = 0.0
    for i in range(len(x)):
        u = i * step - 0.5
        bend = u * u - mean_square
        along_line += (x[i] - out.amean) * u
        along_bend += (x[i] - out.amean) * bend
        bend_norm += bend * bend
    slope = along_line / (len(x) * mean_square)
    curvature = along_bend / bend_norm if len(x) > 2 else 0.0
    line_error = parabola_error = 0.0
    for i in range(len(x)):
        u = i * step - 0.5
        residual = x[i] - out.amean - slope * u
        line_error += abs(residual)
        parabola_error += abs(residual - curvature * (u * u - mean_square))
    out.linregc1, out.linregerrA = slope / extent, line_error / (len(x) * extent)
    out.qregc1, out.qregerrA = curvature / extent, parabola_error / (len(x) * extent)
