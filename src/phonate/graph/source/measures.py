"""The main clinical measures, for a phone. They follow the `dysphonia` set, on a sample of the voice's cycles."""

import ndonnx as ndx
import numpy as np
import spox.opset.ai.onnx.v19 as op
from ndonnx import Array

from phonate.graph.limits import FRAME_RATE_HZ, RATE_HZ
from phonate.graph.source import arrays
from phonate.graph.source.arrays import TINY, constant, product, real, whole

_SAMPLED_FRAMES = 400
_FINE_RATE_HZ = 4 * RATE_HZ  # high enough for a straight line between samples
_SINC_REACH = 24
_RUMBLE_HZ = 50.0
_MARGIN = _FINE_RATE_HZ // 10

# Each excerpt is stretched so that one period has this many points, which gives all of them one shape.
_PERIOD = 128
_SEARCH = 28
_BEFORE_PULSE = round(0.4 * _PERIOD)
_BELL = np.linspace(-1, 1, 41)[1:-1]
_BELL_REACH = 0.25  # of a period
_MIN_MATCH, _MAX_PERIOD_RATIO, _MAX_AMPLITUDE_RATIO = 0.3, 1.3, 1.6

_HNR_STEP, _HNR_POINTS, _HNR_SEARCH = 2, 320, 6  # 20 ms at 16 kHz
_LEAST_NOISE_SHARE = 1e-6

_SWING_STEP_HZ = 0.1
_SWINGS_HZ = np.arange(2, 13.05, _SWING_STEP_HZ)
_TREMOR_HZ, _TREMOR_REACH_HZ = (3.0, 12.0), 1.0
_DRIFT_REACH = 35  # frames
_OUTLIER_DEVIATIONS = 6.0


def measures(band: Array, hum: Array, f0_hz: Array, weights: Array) -> dict[str, Array]:
    """`band` is the voice graph's input, and the rest are its outputs. What cannot be measured is NaN."""
    voiced = ~ndx.isnan(f0_hz)
    typical_hz = arrays.quantile(f0_hz, voiced, 0.5)
    f0_hz = ndx.where(voiced, f0_hz, typical_hz)
    steady = arrays.narrowed(voiced, 2)

    so_far = ndx.cumulative_sum(real(steady) + 1e-3 * real(voiced))
    shares = constant((np.arange(_SAMPLED_FRAMES) + 0.5) / _SAMPLED_FRAMES) * so_far[-1]
    frames = ndx.searchsorted(so_far, shares)
    # Where a short take has fewer frames than are sampled, each sample falls at another moment of its frame.
    centres = (real(frames) + shares % 1.0) * (_FINE_RATE_HZ / FRAME_RATE_HZ) + _MARGIN
    periods = _FINE_RATE_HZ / arrays.gather(f0_hz, frames)
    wave = arrays.padded(_fine(band - hum[: arrays.length(band)]), _MARGIN, _MARGIN)

    jitter, shimmer = _perturbation(wave, centres, periods)
    return {
        "f0_hz_median": typical_hz,
        "jitter_local_pct": 100 * jitter,
        "shimmer_local_pct": 100 * shimmer,
        "hnr_db": _hnr_db(wave, whole(centres), periods),
        "pitch_tremor_st": _tremor_st(f0_hz, weights * real(steady)),
    }


def _fine(band: Array) -> Array:
    """At _FINE_RATE_HZ, without an offset or rumble."""
    reach = round(RATE_HZ / _RUMBLE_HZ / 3)
    band = band - arrays.sliding_mean(arrays.sliding_mean(band, reach), reach)
    phases = np.arange(0, 1, RATE_HZ / _FINE_RATE_HZ)
    distances = np.arange(-_SINC_REACH, _SINC_REACH + 1) - phases[:, None]
    kernels = np.sinc(distances) * np.cos(np.pi / 2 * distances / (_SINC_REACH + 1)) ** 2
    return ndx.reshape(arrays.filtered(band[None, :], kernels)[0, :, :].mT, (-1,))


def _perturbation(wave: Array, centres: Array, periods: Array) -> tuple[Array, Array]:
    """Jitter and shimmer as shares, from the cycle at each centre and its best match before and after."""
    spacing = periods / _PERIOD

    def excerpt(origins: Array, points: np.ndarray) -> Array:
        return _between_samples(wave, origins, spacing[:, None] * constant(1.0 * points))

    around = np.arange(-_PERIOD // 2, _PERIOD // 2, 2)
    pulses = centres + spacing * arrays.gather(
        1.0 * around, ndx.argmax(ndx.abs(excerpt(centres, around)), axis=1)
    )
    reach = _PERIOD + _SEARCH
    cycles = excerpt(pulses, np.arange(-reach, reach + _PERIOD) - _BEFORE_PULSE)
    cycle = cycles[:, reach : reach + _PERIOD]
    back, back_match = _best_match(cycle, cycles[:, : _PERIOD + 2 * _SEARCH])
    on, on_match = _best_match(cycle, cycles[:, 2 * _PERIOD :])
    first, second = (reach - back) * spacing, (_PERIOD - _SEARCH + on) * spacing
    matched = ndx.minimum(back_match, on_match) >= _MIN_MATCH

    bell = (1 - _BELL**2) ** 2
    own, following = (
        ndx.sqrt(product(excerpt(at, _BELL * _BELL_REACH * _PERIOD) ** 2, bell))
        for at in (pulses, pulses + second)
    )
    return (
        _local_perturbation(first, second, matched, _MAX_PERIOD_RATIO),
        _local_perturbation(own, following, matched, _MAX_AMPLITUDE_RATIO),
    )


def _between_samples(wave: Array, origins: Array, offsets: Array) -> Array:
    # In float32, a minute's worth of places would leave no digits for the fraction.
    base = ndx.floor(origins)
    places = (origins - base)[:, None] + offsets
    below = ndx.floor(places)
    index = whole(base)[:, None] + whole(below)
    left = arrays.gather(wave, index)
    return left + (arrays.gather(wave, index + 1) - left) * (places - below)


def _best_match(templates: Array, stretches: Array) -> tuple[Array, Array]:
    """For each row, the fractional place in its stretch that is most like its template, and the correlation."""

    def along(rows: Array, kernels: Array) -> Array:
        return arrays.operator(op.conv, rows[None, :, :], kernels[:, None, :], group=_SAMPLED_FRAMES)[0, :, :]

    energies = along(stretches * stretches, ndx.ones_like(templates))
    curve = along(stretches, templates) / ndx.sqrt(
        energies * ndx.sum(templates * templates, axis=1)[:, None] + TINY * 1e-10
    )
    peak = ndx.argmax(curve[:, 1:-1], axis=1)
    left, middle, right = (arrays.each_row(curve, peak + step) for step in range(3))
    shift, height = arrays.refined_peak(left, middle, right, 1e-9)
    return real(peak) + 1 + shift, height


def _local_perturbation(first: Array, second: Array, among: Array, max_ratio: float) -> Array:
    linked = real(among & (first < max_ratio * second) & (second < max_ratio * first))
    return 2 * ndx.sum(linked * ndx.abs(second - first)) / ndx.sum(linked * (first + second))


def _hnr_db(wave: Array, centres: Array, periods: Array) -> Array:
    starts = centres - _HNR_STEP * _HNR_POINTS // 2 - whole(periods / 2)
    now = arrays.gather(wave, starts[:, None] + constant(_HNR_STEP * np.arange(_HNR_POINTS)))
    lags = _HNR_STEP * np.arange(-_HNR_SEARCH, _HNR_POINTS + _HNR_SEARCH)
    then = arrays.gather(wave, (starts + whole(periods + 0.5))[:, None] + constant(lags))
    harmonic = ndx.clip(_best_match(now, then)[1], 0.1, 1 - _LEAST_NOISE_SHARE)
    return arrays.mean(arrays.decibels(harmonic / (1 - harmonic)))


def _tremor_st(f0_hz: Array, weights: Array) -> Array:
    """The amplitude of the strongest swing in pitch at the rates of tremor."""

    def smoothed(values: Array) -> Array:
        return arrays.sliding_mean(arrays.sliding_mean(values, _DRIFT_REACH), _DRIFT_REACH)

    pitch_st = ndx.log(f0_hz) * (12 / np.log(2)).item()
    pitch_st = pitch_st - arrays.weighted_mean(pitch_st, weights)
    swings = pitch_st - smoothed(pitch_st * weights) / (smoothed(weights) + 1e-6)
    limit = _OUTLIER_DEVIATIONS * arrays.quantile(ndx.abs(swings), weights > 0.5, 0.5)
    taper = weights * arrays.sliding_mean(arrays.padded(weights, 20, 20), 20)[20:-20] ** 2
    swings = ndx.minimum(ndx.maximum(swings, -limit), limit) * taper

    angles = real(ndx.arange(arrays.length(f0_hz)))[:, None] * constant(
        2 * np.pi * _SWINGS_HZ / FRAME_RATE_HZ
    )
    power = product(swings, ndx.cos(angles)) ** 2 + product(swings, ndx.sin(angles)) ** 2
    power = power * (2 * _SWING_STEP_HZ / FRAME_RATE_HZ) / ndx.sum(taper * taper)
    in_band = constant((_TREMOR_HZ[0] <= _SWINGS_HZ) & (_TREMOR_HZ[1] >= _SWINGS_HZ))
    peaks = in_band & (power >= arrays.sliding_max(power, 1))
    near = np.abs(_SWINGS_HZ - _SWINGS_HZ[:, None]) < _TREMOR_REACH_HZ + _SWING_STEP_HZ / 2
    return ndx.sqrt(2 * arrays.gather(product(power, 1.0 * near), ndx.argmax(power * real(peaks), axis=0)))
