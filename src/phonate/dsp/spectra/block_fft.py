"""Short-time spectra of 16 frames at a time, a frame in each lane.

This is faster than a library's FFT followed by a transposition, and leaves the spectra in the layout
in which the analyses that follow vectorise.
"""

import functools
import math
from collections.abc import Iterator

import numpy as np

from phonate.dsp.framing import Framing
from phonate.dsp.jit import formula, kernel
from phonate.dsp.lanes import LANES, Lanes, block_count, load, load_half, new_block, store, store_half

# Room for the hops that one block's frames span.
_PHASE_WIDTH = 2 * LANES
# The early passes run on pieces of at most this many points, which fit the first-level cache.
_PIECE_POINTS = 128

Point = tuple[Lanes, Lanes]  # the real and imaginary parts


class BlockFft:
    """The unscaled DFT of windowed frames, each centred among the zeros that pad it.

    `transform` fills `spectrum`, which has bin k's real and imaginary parts in rows 2k and 2k + 1.
    """

    def __init__(self, samples: np.ndarray, framing: Framing, window: np.ndarray) -> None:
        assert framing.length <= (_PHASE_WIDTH - LANES) * framing.hop
        self.blocks = block_count(framing.count(len(samples)))
        self.bins = framing.size // 2 + 1
        self.spectrum = new_block(2 * self.bins, cleared=False)
        self._samples, self._framing = samples, framing
        self._phases = new_block(framing.hop * _PHASE_WIDTH // LANES).ravel()
        self._sources, positions, self._twiddles = _plan(framing)
        self._weights = np.append(window / 2, 0).astype(np.float32)[positions]

    def transform(self, block: int, magnitudes: np.ndarray) -> None:
        """Analyse the frames from ``block * LANES`` on. Frames past the end see zeros there."""
        hop = self._framing.hop
        start = block * LANES * hop
        excerpt = self._samples[start : start + (LANES - 1) * hop + self._framing.length]
        _transform(
            excerpt, self._phases, self._sources, self._weights, self._twiddles, self.spectrum, magnitudes
        )

    def __iter__(self) -> Iterator[np.ndarray]:
        """Each block's magnitudes in turn, in one array that is reused."""
        magnitudes = new_block(self.bins, cleared=False)
        for block in range(self.blocks):
            self.transform(block, magnitudes)
            yield magnitudes


class Spectrogram:
    """Blocks of magnitudes that several analyses read. The first `kept_bytes` are computed only once."""

    def __init__(self, fft: BlockFft, kept_bytes: int) -> None:
        self._fft = fft
        kept = min(fft.blocks, kept_bytes // (fft.bins * LANES * 4))
        self._kept = new_block(kept * fft.bins, cleared=False).reshape(kept, fft.bins, LANES)
        self._ready = 0

    def read(self, *, keeping: bool) -> Iterator[np.ndarray]:
        """Each block in turn. Keeping them takes time too, so a reader that expects to be the last keeps none."""
        spare = new_block(self._fft.bins, cleared=False)
        for block in range(self._fft.blocks):
            is_kept = block < (len(self._kept) if keeping else self._ready)
            magnitudes = self._kept[block] if is_kept else spare
            if block >= self._ready:
                self._fft.transform(block, magnitudes)
                self._ready += is_kept
            yield magnitudes


@functools.lru_cache(maxsize=16)
def _plan(framing: Framing) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each row of the input, in bit-reversed order of pairs: where its sample lies among the phases,
    and in the frame (−1 for padding). Then the twiddle factors as (cos, −sin).
    """
    order = np.zeros(1, np.int64)
    while len(order) < framing.size // 2:
        order = np.concatenate([2 * order, 2 * order + 1])
    positions = (2 * order[:, None] + [0, 1]).ravel() - (framing.size - framing.length) // 2
    inside = (positions >= 0) & (positions < framing.length)
    sources = np.where(inside, positions % framing.hop * _PHASE_WIDTH + positions // framing.hop, 0)
    twiddles = np.exp(-2j * np.pi * np.arange(framing.size) / framing.size).astype(np.complex64)
    return sources.astype(np.int32), np.where(inside, positions, -1), twiddles


@kernel
def _transform(
    excerpt: np.ndarray,
    phases: np.ndarray,
    sources: np.ndarray,
    weights: np.ndarray,
    twiddles: np.ndarray,
    z: np.ndarray,
    magnitudes: np.ndarray,
) -> None:
    """A real FFT as a complex one of half the size, with even samples as real and odd as imaginary parts."""
    _split_phases(excerpt, phases)
    points = len(sources) // 2
    piece = points
    while piece > _PIECE_POINTS:
        piece //= 4
    for start in range(0, points, piece):
        _first_pass(phases, sources, weights, z, start, start + piece)
        span = 4
        if piece & 0xAAAA:  # an odd power of two
            _radix2_pass(z, start, start + piece, twiddles)
            span = 8
        _radix4_passes(z, start, start + piece, span, twiddles)
    _radix4_passes(z, 0, points, piece, twiddles)
    _separate(z, twiddles, magnitudes)


@formula
def _split_phases(excerpt: np.ndarray, phases: np.ndarray) -> None:
    """Put samples that are a hop apart side by side, so that one load gives sample n of every frame."""
    hop = len(phases) // _PHASE_WIDTH
    whole = len(excerpt) // hop
    for phase in range(hop):
        row = phases[phase * _PHASE_WIDTH :]
        count = whole + (whole * hop + phase < len(excerpt))
        for column in range(count):
            row[column] = excerpt[np.uintp(column * hop + phase)]
        for column in range(count, LANES):
            row[np.uintp(column)] = 0


# The passes take half of the frames at a time. The real parts of a point lie in half row 4·point + half, and
# its imaginary parts two further on.


@formula
def _rotated(z: np.ndarray, at: int, twiddle: complex) -> Point:
    x, y = load_half(z, at), load_half(z, at + 2)
    return x * twiddle.real - y * twiddle.imag, x * twiddle.imag + y * twiddle.real


@formula
def _put(z: np.ndarray, at: int, real: Lanes, imaginary: Lanes) -> None:
    store_half(z, at, real)
    store_half(z, at + 2, imaginary)


@formula
def _put_four(z: np.ndarray, at: int, step: int, a: Point, b: Point, c: Point, d: Point) -> None:
    """The DFT of the four points a, c, b, d."""
    ax, ay, bx, by = a[0] + b[0], a[1] + b[1], a[0] - b[0], a[1] - b[1]
    cx, cy, dx, dy = c[0] + d[0], c[1] + d[1], c[0] - d[0], c[1] - d[1]
    _put(z, at, ax + cx, ay + cy)
    _put(z, at + step, bx + dy, by - dx)
    _put(z, at + 2 * step, ax - cx, ay - cy)
    _put(z, at + 3 * step, bx - dy, by + dx)


@formula
def _windowed(phases: np.ndarray, sources: np.ndarray, weights: np.ndarray, point: int, lane: int) -> Point:
    even, odd = np.uintp(2 * point), np.uintp(2 * point + 1)
    return (
        weights[even] * load_half(phases, sources[even] + lane),
        weights[odd] * load_half(phases, sources[odd] + lane),
    )


@formula
def _first_pass(
    phases: np.ndarray, sources: np.ndarray, weights: np.ndarray, z: np.ndarray, start: int, stop: int
) -> None:
    """DFTs of four points each, straight from the samples."""
    for i in range(start, stop, 4):
        for half in range(2):
            lane = half * LANES // 2
            a, b = (
                _windowed(phases, sources, weights, i, lane),
                _windowed(phases, sources, weights, i + 1, lane),
            )
            c, d = (
                _windowed(phases, sources, weights, i + 2, lane),
                _windowed(phases, sources, weights, i + 3, lane),
            )
            _put_four(z, 4 * i + half, 4, a, b, c, d)


@formula
def _radix2_pass(z: np.ndarray, start: int, stop: int, twiddles: np.ndarray) -> None:
    """Merge DFTs of four points in pairs."""
    for k in range(4):
        twiddle = twiddles[k * len(twiddles) // 8]
        for i in range(start + k, stop, 8):
            for at in range(4 * i, 4 * i + 2):
                ax, ay = load_half(z, at), load_half(z, at + 2)
                bx, by = _rotated(z, at + 16, twiddle)
                _put(z, at, ax + bx, ay + by)
                _put(z, at + 16, ax - bx, ay - by)


@formula
def _radix4_passes(z: np.ndarray, start: int, stop: int, span: int, twiddles: np.ndarray) -> None:
    """Merge DFTs of `span` points four at a time, until one covers start..stop."""
    while span < stop - start:
        stride, step = len(twiddles) // (4 * span), 4 * span
        for group in range(start, stop, 4 * span):
            for k in range(span):
                turn = np.uintp(k * stride)
                once, twice, thrice = twiddles[turn], twiddles[turn + turn], twiddles[turn + turn + turn]
                for half in range(2):
                    at = 4 * (group + k) + half
                    a, b = (load_half(z, at), load_half(z, at + 2)), _rotated(z, at + step, twice)
                    c, d = _rotated(z, at + 2 * step, once), _rotated(z, at + 3 * step, thrice)
                    _put_four(z, at, step, a, b, c, d)
        span *= 4


@formula
def _separate(z: np.ndarray, twiddles: np.ndarray, magnitudes: np.ndarray) -> None:
    """Xₖ = Eₖ + wᵏ·Oₖ, from the spectra E and O of the even and odd samples. The window holds their ½."""
    points = len(magnitudes) - 1
    store(z, 2 * points, load(z, 0))
    store(z, 2 * points + 1, load(z, 1))
    for k in range(points // 2 + 1):
        mirror, w = points - k, twiddles[k]
        ax, ay, bx, by = load(z, 2 * k), load(z, 2 * k + 1), load(z, 2 * mirror), load(z, 2 * mirror + 1)
        even_x, even_y, odd_x, odd_y = ax + bx, ay - by, ay + by, bx - ax
        odd_x, odd_y = odd_x * w.real - odd_y * w.imag, odd_x * w.imag + odd_y * w.real
        _put_bin(z, magnitudes, k, even_x + odd_x, even_y + odd_y)
        _put_bin(z, magnitudes, mirror, even_x - odd_x, odd_y - even_y)


@formula
def _put_bin(z: np.ndarray, magnitudes: np.ndarray, k: int, real: Lanes, imaginary: Lanes) -> None:
    store(z, 2 * k, real)
    store(z, 2 * k + 1, imaginary)
    store(magnitudes, k, math.sqrt(real * real + imaginary * imaginary))
