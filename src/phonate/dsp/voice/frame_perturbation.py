"""Frame-by-frame jitter, shimmer and noise as the standard sets define them, led by a pitch contour."""

import math
from typing import Any, NamedTuple

import numpy as np

from phonate.dsp.jit import formula, kernel
from phonate.dsp.pitch.cycles import correlation_room, pearson, period_correlations
from phonate.dsp.statistics.peaks import extremes, is_peak, parabola_vertex

_MIN_CORRELATION = 0.5
LOG_HNR_FLOOR_DB = -100.0

_CYCLE = np.dtype(
    [("frame", "i8"), ("period", "f4"), ("first_range", "f4"), ("second_range", "f4")], align=True
)


class Perturbation(NamedTuple):
    """Float32 contours. In unvoiced frames the ratios are 0 and `log_hnr` is at its floor, if it is measured."""

    jitter: np.ndarray
    jitter_ddp: np.ndarray
    shimmer: np.ndarray
    log_hnr: np.ndarray


def frame_perturbation(
    samples: np.ndarray, rate: int, hop: int, f0: np.ndarray, search_width: float, *, with_hnr: bool = True
) -> Perturbation:
    """Measure the cycles whose length is within `search_width` (a share) of each frame's pitch period."""
    periods = np.divide(rate, f0, out=np.zeros(len(f0)), where=f0 > 0, dtype=np.float64)
    shortest = max(1, int((1 - search_width) * periods.min(initial=hop, where=f0 > 0)))
    # Each step of the walk moves on by at least `shortest`, and a frame repeats at most one.
    cycles = np.empty(len(f0) * (hop // shortest + 2), _CYCLE)
    log_hnr = np.full(len(f0) if with_hnr else 0, LOG_HNR_FLOOR_DB, np.float32)
    starts = np.empty(math.ceil(hop + 3 * periods.max() + 8), np.int64)
    template = np.empty(math.ceil(periods.max()), np.float32)
    room = correlation_room(math.ceil((1 + search_width) * periods.max()))
    count = _walk(samples, rate, hop, periods, search_width, cycles, log_hnr, starts, template, *room)
    jitter, jitter_ddp, shimmer = _ratios(cycles[:count], f0 > 0)
    return Perturbation(jitter, jitter_ddp, shimmer, log_hnr)


def _ratios(cycles: np.ndarray, voiced: np.ndarray) -> list[np.ndarray]:
    """Jitter, its second difference and shimmer. Cycles follow one another only within a voiced run."""
    frame = cycles["frame"].copy()

    def totals(values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(frame, values, len(voiced))

    def changes(values: np.ndarray) -> np.ndarray:
        """From the cycle before; 0 for the first."""
        return np.abs(values - np.concatenate([values[:1], values[:-1]]))

    def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
        return np.minimum(np.divide(part, whole, out=np.zeros(len(voiced)), where=whole > 0), 1)

    def held(values: np.ndarray, measured: np.ndarray) -> np.ndarray:
        """A voiced frame without a measurement repeats its run's latest."""
        return values[np.maximum.accumulate(np.arange(len(voiced)) * (measured | ~voiced))]

    follows, paired = np.zeros((2, len(cycles)), bool)
    run = np.cumsum(~voiced)[frame]
    follows[1:] = run[1:] == run[:-1]
    change = changes(cycles["period"]) * follows
    paired[1:] = follows[1:] & (change[:-1] > 0)
    counts, pairs = totals(), totals(paired)
    has_cycles, has_pairs = counts > 0, pairs > 0

    period = totals(cycles["period"]) / np.maximum(counts, 1)
    jitter = ratio(totals(change), totals(follows) * period)
    ddp = ratio(totals(changes(change) * paired), pairs * period)
    first, second = cycles["first_range"], cycles["second_range"]
    shimmer = ratio(totals(np.abs(first - second)), totals(first + second) / 2)
    contours = (
        held(jitter, has_cycles),
        np.where(has_cycles, ddp, held(ddp, has_pairs)),
        held(shimmer, has_cycles),
    )
    return [contour.astype(np.float32) for contour in contours]


@kernel
def _walk(
    samples: np.ndarray,
    rate: int,
    hop: int,
    periods: np.ndarray,
    width: float,
    cycles: np.ndarray,
    log_hnr: np.ndarray,
    starts: np.ndarray,
    template: np.ndarray,
    excerpt: np.ndarray,
    sums: np.ndarray,
    correlations: np.ndarray,
) -> int:
    """Step from cycle to cycle through each voiced frame. Returns the number of `cycles` accepted."""
    count = resume = 0
    for t in range(len(periods)):
        frame_end = (t + 1) * hop
        if periods[t] == 0:
            resume = frame_end
            continue
        shortest, longest = int((1 - width) * periods[t]), math.ceil((1 + width) * periods[t])
        nominal = int(periods[t] + 0.5)
        position, found, step = resume, 0, 0
        stop = max(frame_end - 2 * longest - 1, position + 1)
        while position < stop:
            period_correlations(samples[position:], shortest, longest - 1, excerpt, sums, correlations)
            peak = _highest_peak(correlations[: longest - shortest])
            step = shortest + peak if peak else nominal
            if peak:
                starts[found] = position
                found += 1
                if _measure_cycle(samples[position:], step, rate, cycles[count]):
                    cycles[count].frame = t
                    count += 1
            position += step
            if position < frame_end - 1:
                resume = position
        if len(log_hnr):
            starts[found], starts[found + 1] = position, position + step
            log_hnr[t] = _log_hnr(samples, starts[: found + 2], template[:nominal])
    return count


@formula
def _highest_peak(values: np.ndarray) -> int:
    """Its index, or 0 if there is none. A correlation of 0 marks digital silence, which makes no peak."""
    best, height = 0, np.float32(-np.inf)
    for i in range(len(values) - 2):
        before, here, after = values[i], values[i + 1], values[i + 2]
        if is_peak(before, here, after) and here > height and before != 0 and here != 0 and after != 0:
            best, height = i + 1, here
    return best


@formula
def _measure_cycle(y: np.ndarray, lag: int, rate: int, cycle: Any) -> bool:
    """Fill in the cycle at the start of y, and say whether it matches the next well enough to count."""
    offset, height = parabola_vertex(_correlation(y, lag - 1), _correlation(y, lag), _correlation(y, lag + 1))
    cycle.period = (lag + offset) / rate
    cycle.first_range = _range(y[1 : lag - 1])
    cycle.second_range = _range(y[lag + 1 : 2 * lag - 1])
    return height > _MIN_CORRELATION and abs(offset) < 1


@formula
def _correlation(y: np.ndarray, lag: int) -> float:
    """In float64, so that a cycle measured twice has the same float32 period and adds no jitter."""
    second = y[lag : 2 * lag]
    a = aa = b = bb = ab = 0.0
    for i in range(len(second)):
        u, v = np.float64(y[i]), np.float64(second[i])
        a, aa, b, bb, ab = a + u, aa + u * u, b + v, bb + v * v, ab + u * v
    return pearson(np.float64(lag), a, aa, b, bb, ab)


@formula
def _range(values: np.ndarray) -> float:
    low, high = extremes(values)
    return max(high - low, 0.0)


@formula
def _log_hnr(samples: np.ndarray, starts: np.ndarray, template: np.ndarray) -> float:
    """The energy of the mean cycle over that of the cycles' departures from it, in dB."""
    period, count = len(template), len(starts) - 1
    for j in range(period):
        template[j] = 0
    for i in range(count):
        cycle = samples[starts[i] : starts[i] + period]
        for j in range(len(cycle)):
            template[j] += cycle[j]
    for j in range(period):
        template[j] /= np.float32(count)

    harmonic, noise, noise_samples = np.float32(0), np.float32(0), 0
    inner = template[3 : period - 2]
    for j in range(len(inner)):
        harmonic += inner[j] * inner[j]
    for i in range(count):
        cycle = samples[starts[i] + 2 : min(starts[i + 1], starts[i] + period) - 2]
        for j in range(len(cycle)):
            noise += (cycle[j] - template[j + 2]) * (cycle[j] - template[j + 2])
        noise_samples += len(cycle)
    if noise == 0 or period <= 4:
        return 0.0
    return max(LOG_HNR_FLOOR_DB, 10 * math.log10(harmonic / (period - 4) / (noise / noise_samples)))
