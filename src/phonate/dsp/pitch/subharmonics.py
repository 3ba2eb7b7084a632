"""Pitch candidates by subharmonic summation (Hermes 1988).

On a logarithmic axis the harmonics of any pitch lie at the same distances, so shifted copies of the
spectrum add up at the pitch.
"""

import functools
import itertools
import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from phonate.dsp.jit import formula, kernel
from phonate.dsp.lanes import (
    LANES,
    Lanes,
    any_lane,
    block_count,
    load,
    multiply_add,
    new_block,
    single,
    store,
    where,
)
from phonate.dsp.statistics.peaks import parabola_vertex

CANDIDATES = 6
_HARMONICS = 15
_HARMONIC_WEIGHTS = (0.85 ** np.arange(_HARMONICS) / _HARMONICS).astype(np.float32)
# Bins farther than this from every spectral peak are taken for noise.
_PEAK_REACH_BINS = 2
# The axis is searched this many points at a time, until no higher peak can follow.
_STRETCH = 64


class Candidates(NamedTuple):
    """Each of shape (frames, CANDIDATES), the strongest first and 0 in empty slots."""

    hertz: np.ndarray
    voicing: np.ndarray


class _Tables(NamedTuple):
    elimination: np.ndarray  # (bins, 4): the spline's tridiagonal system, solved as far as the grid allows
    knots: np.ndarray  # (bins,): the bin below each point of the logarithmic axis
    blend: (
        np.ndarray
    )  # (bins, 5): each point's weights for two bins' values and curvatures, and in the sums' mean
    shifts: np.ndarray  # (harmonics,): distances on the logarithmic axis


def pitch_candidates(
    spectra: Iterable[np.ndarray],
    frames: int,
    frequencies: np.ndarray,
    axis_start_hz: float,
    range_hz: tuple[float, float],
) -> Candidates:
    """The best pitches of each frame, from blocks of magnitudes whose bins lie at `frequencies`."""
    bins = len(frequencies)
    tables = _tables(bins, float(frequencies[1]), axis_start_hz)
    smooth, curvatures = new_block(bins + _STRETCH, cleared=False), new_block(bins, cleared=False)
    padded = new_block(bins + _STRETCH + tables.shifts[-1])
    ceilings, ranking = new_block(len(padded) // _STRETCH + 1), new_block(2 * CANDIDATES + 1)
    log_step = math.log(frequencies[-1] / axis_start_hz) / (bins - 1)
    scale = np.array([axis_start_hz, log_step, *range_hz], np.float64)
    found = np.zeros((block_count(frames), LANES, 2, CANDIDATES), np.float32)
    for magnitudes, out in zip(spectra, found, strict=True):
        _sum_subharmonics(magnitudes, *tables, scale, smooth, curvatures, padded, ceilings, ranking, out)
    return Candidates(*found.reshape(-1, 2, CANDIDATES)[:frames].swapaxes(0, 1))


@functools.lru_cache(maxsize=16)
def _tables(bins: int, bin_hz: float, axis_start_hz: float) -> _Tables:
    octaves = np.log2(np.maximum(np.arange(bins), 0.5) * bin_hz)
    axis = np.linspace(math.log2(axis_start_hz), octaves[-1], bins)
    per_octave = bins / (axis[-1] - axis[0])
    audibility = 0.5 + np.arctan(3 * ((np.arange(bins) + 2) / per_octave - math.log2(1.3))) / np.pi

    knots = np.clip(np.searchsorted(octaves, axis) - 1, 0, bins - 2)
    width = np.diff(octaves)[knots]
    above = (axis - octaves[knots]) / width
    nearness = np.column_stack([1 - above, above])
    blend = np.hstack([nearness, (nearness**3 - nearness) * width[:, None] ** 2 / 6]) * audibility[:, None]
    shifts = np.floor(per_octave * np.log2(np.arange(1, _HARMONICS + 1)))
    in_mean = (np.arange(bins)[:, None] >= shifts) @ _HARMONIC_WEIGHTS.astype(np.float64) / bins
    weights = np.column_stack([blend, in_mean]).astype(np.float32)
    return _Tables(_elimination(octaves), knots.astype(np.int32), weights, shifts.astype(np.int64))


def _elimination(positions: np.ndarray) -> np.ndarray:
    """Rows (a, b, c, d) for a natural spline's curvatures m through values y:
    uₖ = a·(yₖ₊₁ − yₖ) − b·(yₖ − yₖ₋₁) − c·uₖ₋₁ going up, then mₖ = uₖ − d·mₖ₊₁ going down.
    """
    widths = np.diff(positions).tolist()
    rows = [(0.0, 0.0, 0.0, 0.0)]
    for below, above in itertools.pairwise(widths):
        pivot = 2 * (below + above) - below * rows[-1][3]
        rows.append((6 / (above * pivot), 6 / (below * pivot), below / pivot, above / pivot))
    return np.array([*rows, rows[0]], np.float32)


@kernel
def _sum_subharmonics(
    magnitudes: np.ndarray,
    elimination: np.ndarray,
    knots: np.ndarray,
    blend: np.ndarray,
    shifts: np.ndarray,
    scale: np.ndarray,
    smooth: np.ndarray,
    curvatures: np.ndarray,
    padded: np.ndarray,
    ceilings: np.ndarray,
    ranking: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill `out` with each frame's pitches and voicings.

    `ranking` has a row for each of the highest peaks, then one for each of their places, then the sums' mean.
    """
    _smooth_peaks(magnitudes, smooth)
    _spline_curvatures(smooth, elimination, curvatures)
    mean = _sample_spline(smooth, curvatures, knots, blend, padded, ceilings)
    for slot in range(CANDIDATES):
        store(ranking, slot, 0)
    store(ranking, 2 * CANDIDATES, mean)
    sums = smooth
    for start in range(0, len(knots), _STRETCH):
        _add_shifted(padded, shifts, start, sums)
        _rank_peaks(sums, max(start - 1, 1), min(start + _STRETCH, len(knots)) - 1, ranking)
        ceiling = single(0)  # of all the sums that are not ranked yet
        for h in range(len(shifts)):
            ceiling += _HARMONIC_WEIGHTS[h] * load(ceilings, (start + _STRETCH - 1 + shifts[h]) // _STRETCH)
        if not any_lane(ceiling > load(ranking, CANDIDATES - 1)):
            break
    for t in range(LANES):
        _list_candidates(sums, ranking, t, scale, out)


@formula
def _is_maximum(magnitudes: np.ndarray, k: int) -> Lanes:
    here = load(magnitudes, k)
    return (here > load(magnitudes, k - 1)) & (here >= load(magnitudes, k + 1))


@formula
def _smooth_peaks(magnitudes: np.ndarray, out: np.ndarray) -> None:
    """Between the first and last maximum, zero the bins that are near none. Then smooth over three bins."""
    last = len(magnitudes) - 1
    final = single(0)
    for k in range(last, 0, -1):
        final = max(final, where(load(magnitudes, k) > load(magnitudes, k - 1), k, 0))
        if not any_lane(final == 0):
            break
    # Everything is kept until the first maximum is seen.
    kept_until = where(load(magnitudes, 0) > load(magnitudes, 1), _PEAK_REACH_BINS, last)
    for k in range(1, _PEAK_REACH_BINS):
        kept_until = where(_is_maximum(magnitudes, k), k + _PEAK_REACH_BINS, kept_until)
    kept_from = final - _PEAK_REACH_BINS
    before = here = place = single(0)
    for k in range(last + 1):
        ahead = min(k + _PEAK_REACH_BINS, last - 1)
        kept_until = where(_is_maximum(magnitudes, ahead), place + 2 * _PEAK_REACH_BINS, kept_until)
        after = where((place <= kept_until) | (place >= kept_from), load(magnitudes, k), 0)
        store(out, max(k - 1, 0), 0.25 * (before + after) + 0.5 * here)
        before, here, place = here, after, place + 1
    store(out, last, here)


@formula
def _spline_curvatures(values: np.ndarray, elimination: np.ndarray, out: np.ndarray) -> None:
    last = len(out) - 1
    partial = curvature = single(0)
    store(out, 0, 0)
    for k in range(1, last):
        rise, next_rise = load(values, k) - load(values, k - 1), load(values, k + 1) - load(values, k)
        bend = elimination[k, 0] * next_rise - elimination[k, 1] * rise
        partial = multiply_add(-elimination[k, 2], partial, bend)
        store(out, k, partial)
    store(out, last, 0)
    for k in range(last - 1, 0, -1):
        curvature = load(out, k) - elimination[k, 3] * curvature
        store(out, k, curvature)


@formula
def _sample_spline(
    values: np.ndarray,
    curvatures: np.ndarray,
    knots: np.ndarray,
    blend: np.ndarray,
    out: np.ndarray,
    ceilings: np.ndarray,
) -> Lanes:
    """Also find the highest point from each stretch on, and return the mean that the sums will have."""
    mean = highest = single(0)
    for stretch in range((len(knots) - 1) // _STRETCH, -1, -1):
        for i in range(min((stretch + 1) * _STRETCH, len(knots)) - 1, stretch * _STRETCH - 1, -1):
            k, weights = knots[np.uintp(i)], blend[np.uintp(i)]
            line = weights[0] * load(values, k) + weights[1] * load(values, k + 1)
            bend = weights[2] * load(curvatures, k) + weights[3] * load(curvatures, k + 1)
            point = max(line + bend, 0)
            store(out, i, point)
            mean, highest = mean + weights[4] * point, max(highest, point)
        store(ceilings, stretch, highest)
    return mean


@formula
def _add_shifted(spectrum: np.ndarray, shifts: np.ndarray, start: int, sums: np.ndarray) -> None:
    """One stretch of the sums, four at a time so that no addition waits for the one before."""
    for i in range(start, start + _STRETCH, 4):
        a = b = c = d = single(0)
        for h in range(len(shifts)):
            weight, k = _HARMONIC_WEIGHTS[h], i + shifts[h]
            a += weight * load(spectrum, k)
            b += weight * load(spectrum, k + 1)
            c += weight * load(spectrum, k + 2)
            d += weight * load(spectrum, k + 3)
        store(sums, i, a)
        store(sums, i + 1, b)
        store(sums, i + 2, c)
        store(sums, i + 3, d)


@formula
def _rank_peaks(sums: np.ndarray, start: int, stop: int, ranking: np.ndarray) -> None:
    for i in range(start, stop):
        height = load(sums, i)
        enters = height > max(max(load(sums, i - 1), load(sums, i + 1)), load(ranking, CANDIDATES - 1))
        if any_lane(enters):
            height, place = where(enters, height, 0), single(i)
            for slot in range(CANDIDATES):
                held, held_place = load(ranking, slot), load(ranking, CANDIDATES + slot)
                store(ranking, slot, max(height, held))
                store(ranking, CANDIDATES + slot, where(height > held, place, held_place))
                height, place = min(height, held), where(height > held, held_place, place)


@formula
def _list_candidates(
    sums: np.ndarray, ranking: np.ndarray, t: int, scale: np.ndarray, out: np.ndarray
) -> None:
    """Refine frame t's peaks and list those in range. The highest then changes places with the first.

    `scale` holds the axis's start in Hz, the logarithm of its step, and the ends of the range.
    """
    count, best, best_height = 0, 0, 0.0
    for slot in range(CANDIDATES):
        if ranking[slot, t] > 0:
            i = np.intp(ranking[CANDIDATES + slot, t])
            offset, height = parabola_vertex(sums[i - 1, t], sums[i, t], sums[i + 1, t])
            hertz = scale[0] * math.exp(scale[1] * (i + offset))
            if scale[2] <= hertz <= scale[3]:
                out[t, 0, count], out[t, 1, count] = hertz, max(1 - ranking[2 * CANDIDATES, t] / height, 0.0)
                if height > best_height:
                    best, best_height = count, height
                count += 1
    for row in range(2):
        out[t, row, 0], out[t, row, best] = out[t, row, best], out[t, row, 0]
