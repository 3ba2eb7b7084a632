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
from phonate.dsp.lanes import LANES, Lanes, any_lane, from_blocks, load, new_block, single, store, where
from phonate.dsp.statistics.peaks import is_peak, parabola_vertex

CANDIDATES = 6
_HARMONICS = 15
_HARMONIC_WEIGHTS = tuple(np.float32(0.85**h / _HARMONICS) for h in range(_HARMONICS))
# Bins farther than this from every spectral peak are taken for noise.
_PEAK_REACH_BINS = 2


class Candidates(NamedTuple):
    """Each of shape (frames, CANDIDATES), the strongest first and 0 in empty slots."""

    hertz: np.ndarray
    voicing: np.ndarray


class _Tables(NamedTuple):
    elimination: np.ndarray  # (bins, 4): the spline's tridiagonal system, solved as far as the grid allows
    knots: np.ndarray  # (bins,): the bin below each point of the logarithmic axis
    blend: np.ndarray  # (bins, 4): each point's weights for two bins' values and curvatures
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
    first, second, padded = new_block(bins), new_block(bins), new_block(bins + tables.shifts[-1])
    found = []
    for magnitudes in spectra:
        found.append(np.empty((3 * CANDIDATES, LANES), np.float32))
        _sum_subharmonics(magnitudes, *tables, first, second, padded, found[-1])
    position, height, voicing = np.split(from_blocks(np.array(found), frames).T, 3, axis=1)
    hertz = axis_start_hz * (frequencies[-1] / axis_start_hz) ** (position / np.float64(bins - 1))
    usable = (height > 0) & (hertz >= range_hz[0]) & (hertz <= range_hz[1])
    order = _slot_order(np.where(usable, height, 0))
    hertz, voicing = (
        np.take_along_axis(np.where(usable, values, 0), order, axis=1) for values in (hertz, voicing)
    )
    return Candidates(hertz.astype(np.float32), voicing)


def _slot_order(heights: np.ndarray) -> np.ndarray:
    """Close the gaps that zeros leave in each row, then swap its highest to the front."""
    order = np.argsort(heights == 0, axis=1, kind="stable")
    rows, best = np.arange(len(order)), np.take_along_axis(heights, order, axis=1).argmax(axis=1)
    order[rows, 0], order[rows, best] = order[rows, best], order[rows, 0]
    return order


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
    return _Tables(
        _elimination(octaves), knots.astype(np.int32), blend.astype(np.float32), shifts.astype(np.int64)
    )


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
    first: np.ndarray,
    second: np.ndarray,
    padded: np.ndarray,
    found: np.ndarray,
) -> None:
    """Fill `found` with the candidates' positions on the axis, then their heights, then their voicings."""
    smooth, curvatures = first, second
    _keep_peaks(magnitudes, smooth)
    _smooth(smooth)
    _spline_curvatures(smooth, elimination, curvatures)
    _sample_spline(smooth, curvatures, knots, blend, padded)
    sums = first
    mean = _add_shifted(padded, shifts, sums)
    _highest_peaks(sums, found)
    for slot in range(CANDIDATES):
        height = load(found, CANDIDATES + slot)
        store(found, 2 * CANDIDATES + slot, where(height > mean, 1 - mean / height, 0))


@formula
def _is_maximum(magnitudes: np.ndarray, k: int) -> Lanes:
    last = len(magnitudes) - 1
    here = load(magnitudes, min(k, last))
    if k == 0:
        return here > load(magnitudes, 1)
    if k >= last:
        return (here > load(magnitudes, last - 1)) & (single(k) == last)
    return (here > load(magnitudes, k - 1)) & (here >= load(magnitudes, k + 1))


@formula
def _outermost_maximum(magnitudes: np.ndarray, start: int, stop: int, step: int) -> Lanes:
    found = single(-1)
    for k in range(start, stop, step):
        found = where((found < 0) & _is_maximum(magnitudes, k), k, found)
        if not any_lane(found < 0):
            break
    return found


@formula
def _keep_peaks(magnitudes: np.ndarray, out: np.ndarray) -> None:
    """Between the first and last maximum, zero the bins that are near none."""
    bins = len(magnitudes)
    final = _outermost_maximum(magnitudes, bins - 1, -1, -1)
    kept_until = single(bins)  # everything, until the first maximum is seen
    for ahead in range(bins + _PEAK_REACH_BINS):
        kept_until = where(_is_maximum(magnitudes, ahead), ahead + _PEAK_REACH_BINS, kept_until)
        k = ahead - _PEAK_REACH_BINS
        if k >= 0:
            store(out, k, where((kept_until >= k) | (final < k), load(magnitudes, k), 0))


@formula
def _smooth(values: np.ndarray) -> None:
    before = single(0)
    for k in range(len(values) - 1):
        here = load(values, k)
        store(values, k, 0.25 * (before + load(values, k + 1)) + 0.5 * here)
        before = here


@formula
def _spline_curvatures(values: np.ndarray, elimination: np.ndarray, out: np.ndarray) -> None:
    last = len(values) - 1
    partial = curvature = single(0)
    store(out, 0, 0)
    for k in range(1, last):
        rise, next_rise = load(values, k) - load(values, k - 1), load(values, k + 1) - load(values, k)
        partial = elimination[k, 0] * next_rise - elimination[k, 1] * rise - elimination[k, 2] * partial
        store(out, k, partial)
    store(out, last, 0)
    for k in range(last - 1, 0, -1):
        curvature = load(out, k) - elimination[k, 3] * curvature
        store(out, k, curvature)


@formula
def _sample_spline(
    values: np.ndarray, curvatures: np.ndarray, knots: np.ndarray, blend: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(knots)):
        k = knots[i]
        line = blend[i, 0] * load(values, k) + blend[i, 1] * load(values, k + 1)
        bend = blend[i, 2] * load(curvatures, k) + blend[i, 3] * load(curvatures, k + 1)
        store(out, i, max(line + bend, 0))


@formula
def _add_shifted(spectrum: np.ndarray, shifts: np.ndarray, sums: np.ndarray) -> Lanes:
    """Fill `sums` and return their mean."""
    total = single(0)
    for i in range(len(sums)):
        value = single(0)
        for h in range(_HARMONICS):
            value += _HARMONIC_WEIGHTS[h] * load(spectrum, i + shifts[h])
        store(sums, i, value)
        total += value
    return total / len(sums)


@formula
def _highest_peaks(sums: np.ndarray, found: np.ndarray) -> None:
    """Rank the peaks by their samples, and record their refined positions and heights (0 for none)."""
    for row in range(len(found)):
        store(found, row, 0)
    for i in range(1, len(sums) - 1):
        before, here, after = load(sums, i - 1), load(sums, i), load(sums, i + 1)
        enters = is_peak(before, here, after) & (here > load(found, 3 * CANDIDATES - 1))
        if any_lane(enters):
            offset, height = parabola_vertex(before, here, after)
            _insert_ranked(found, i + offset, height, where(enters, here, 0))


@formula
def _insert_ranked(found: np.ndarray, position: Lanes, height: Lanes, score: Lanes) -> None:
    """`found` has CANDIDATES rows each of positions, heights and scores, in descending order of score."""
    for slot in range(CANDIDATES):
        wins = score > load(found, 2 * CANDIDATES + slot)
        position = _exchange(found, slot, position, wins)
        height = _exchange(found, CANDIDATES + slot, height, wins)
        score = _exchange(found, 2 * CANDIDATES + slot, score, wins)


@formula
def _exchange(block: np.ndarray, row: int, value: Lanes, mask: Lanes) -> Lanes:
    held = load(block, row)
    store(block, row, where(mask, value, held))
    return where(mask, held, value)
