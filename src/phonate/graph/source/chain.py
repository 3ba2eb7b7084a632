"""What the microphone, the line and the codec did to a recording. Resampling would hide it."""

import ndonnx as ndx
import numpy as np
import spox.opset.ai.onnx.v19 as op
from ndonnx import Array

from phonate.graph import limits
from phonate.graph.source import arrays
from phonate.graph.source.arrays import TINY, constant, count, gather, real, whole

_FRAME_S = 0.03
_STEP_HZ = 50.0
_HZ = np.arange(0, 24_000, _STEP_HZ)
_LOWEST_EDGE_HZ = 500.0
# A cliff at f: the spectrum between the first two multiples of f lies far above all of it past the third.
_SHELF_FROM, _SHELF_TO, _FOOT = 0.75, 0.93, 1.08
_CLIFF_DB = 30.0
_FOOT_BELOW_PEAK_DB = 60.0
_EMPTY_BELOW_PEAK_DB = 85.0

# The sizes of the blocks in which sound cards and browsers pass on audio.
_BLOCK_SIZES = np.array([64, 80, 128, 160, 256, 320, 441, 480, 512, 960, 1024, 2048])
_PROBES, _PROBE_LENGTH = 300, 8
_REPEATED_SHARES = (0.004, 0.6)  # above the second, the sound is synthetic and repeats by itself


def clipped_share(samples: Array) -> Array:
    """The share of the samples within 1% of their peak."""
    magnitudes = ndx.abs(samples)
    return arrays.mean(real(magnitudes > limits.CLIPPED_LEVEL * arrays.largest(magnitudes)))


def has_glitches(samples: Array) -> Array:
    repeated = _repeated_share(samples)
    return (repeated > _REPEATED_SHARES[0]) & (repeated < _REPEATED_SHARES[1])


def _repeated_share(samples: Array) -> Array:
    """The share of the sound that is an exact copy of the block before it, as a faulty audio driver leaves it."""
    span = real(arrays.length(samples) - int(_BLOCK_SIZES.max()) - _PROBE_LENGTH)
    # Spread by the golden ratio, so that they cannot fall in step with the repeats.
    starts = whole(constant(np.arange(_PROBES) * (np.sqrt(5) - 1) / 2 % 1) * span)
    places = starts[:, None] + constant(np.arange(_PROBE_LENGTH))
    own, lagged = gather(samples, places), gather(samples, places + constant(_BLOCK_SIZES[:, None, None]))
    varies = count(own[:, 1:] != own[:, :-1]) > _PROBE_LENGTH / 2
    return arrays.largest(arrays.mean(real((arrays.largest(ndx.abs(lagged - own)) == 0) & varies)))


def power_spectra(samples: Array, starts: Array, size: Array, taper: int) -> tuple[Array, Array]:
    """Of the frames of `size` samples at `starts`, under a sine raised to `taper`; and the length of the transform."""
    places = ndx.arange(size)
    window = ndx.sin((real(places) + 0.5) * (np.pi / real(size))) ** taper
    frames = gather(samples, ndx.minimum(starts[:, None] + places, arrays.length(samples) - 1))
    frames = (frames - arrays.mean(frames)[:, None]) * window
    points = whole(ndx.round(ndx.exp(ndx.ceil(ndx.log2(real(size))) * float(np.log(2)))))
    spectra = arrays.operator(
        op.dft, arrays.padded(frames.mT, 0, points - size).mT[:, :, None], axis=1, onesided=1
    )
    return ndx.sum(spectra * spectra, axis=2), points


def bandwidth_hz(samples: Array, rate: Array, starts: Array) -> Array:
    """Where the recording chain cuts the spectrum off in the frames at `starts`, or half the rate if it does not.

    A level such as "60 dB below the peak" would measure the voice, and weak voices would seem narrow. Resamplers
    and codecs leave a cliff with nothing beyond it, which no voice does, so the cliff is what is sought.
    """
    nyquist = real(rate) / 2
    level = _spectrum_db(samples, rate, starts)
    beyond = level
    for step in 2 ** np.arange(np.ceil(np.log2(len(_HZ))), dtype=np.int64):
        beyond = ndx.maximum(beyond, gather(beyond, np.minimum(np.arange(len(_HZ)) + step, len(_HZ) - 1)))

    edges = np.flatnonzero((_HZ >= _LOWEST_EDGE_HZ) & (_HZ[-1] > _HZ * _FOOT))
    feet, lows, highs = (
        np.ceil(edges * _FOOT).astype(int),
        (edges * _SHELF_FROM).astype(int),
        (edges * _SHELF_TO).astype(int),
    )
    shelves = arrays.sums_between(level, constant(lows), constant(highs)) / constant(1.0 * (highs - lows))
    at_feet = gather(beyond, feet)
    cliffs = (
        (shelves - at_feet >= _CLIFF_DB) & (at_feet <= -_FOOT_BELOW_PEAK_DB) & (constant(_HZ[feet]) < nyquist)
    )
    under_cliff = gather(shelves, ndx.argmax(real(cliffs), axis=0)) - _CLIFF_DB / 2
    # A gentle filter leaves no cliff, but an empty band.
    edge_hz = count(beyond >= ndx.where(count(cliffs) > 0, under_cliff, -_EMPTY_BELOW_PEAK_DB)) * _STEP_HZ
    return ndx.where(
        (count(cliffs) > 0) | (edge_hz < 0.9 * ndx.minimum(nyquist, float(_HZ[-1]))), edge_hz, nyquist
    )


def _spectrum_db(samples: Array, rate: Array, starts: Array) -> Array:
    """The smoothed level at `_HZ`, relative to its peak."""
    # This window leaks almost nothing past a cliff.
    power, points = power_spectra(samples, starts, whole(real(rate) * _FRAME_S), 6)
    # Each frame counts alike, so that a loud click, which is broad, cannot hide a cliff.
    typical = arrays.mean(ndx.sqrt(ndx.sqrt(arrays.shares_of(power))), 0)
    typical = (typical * typical) * (typical * typical)
    bins = whole(constant(np.r_[_HZ, _HZ[-1] + _STEP_HZ]) * (real(points) / real(rate)) + 0.5)
    bins = ndx.minimum(bins, arrays.length(typical))
    pooled = arrays.sums_between(typical, bins[:-1], bins[1:]) / ndx.maximum(real(bins[1:] - bins[:-1]), 1.0)
    smooth = arrays.sliding_mean(pooled, 2)
    return arrays.decibels(smooth / (arrays.largest(smooth[2:]) + TINY))
