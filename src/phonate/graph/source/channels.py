"""Choosing the microphone among a file's channels. Mixing them would blur the voice with whatever the others hold."""

import ndonnx as ndx
import numpy as np
from ndonnx import Array

from phonate.graph.limits import MAX_F0_HZ, MIN_F0_HZ
from phonate.graph.source import arrays
from phonate.graph.source.arrays import TINY, constant, product, real, whole
from phonate.graph.source.chain import power_spectra

_FRAMES = 48
_FRAME_S = 0.05
_PERIODS_S = np.arange(1 / MAX_F0_HZ, 1 / MIN_F0_HZ, 1 / 16_000)
_TAPER = (
    1 - 6.6 * (_PERIODS_S / _FRAME_S) ** 2 + 17 * (_PERIODS_S / _FRAME_S) ** 4
)  # the window's autocorrelation
_VOICE_HZ, _FORMANTS_HZ = (80.0, 3800.0), 600.0
_CHANCE_CORRELATION = 0.4
_LEVEL_WEIGHT = 0.15  # of two microphones, the louder is the nearer


def microphone(samples: Array, rate: Array) -> dict[str, Array]:
    """One channel's `merit` in dB. The microphone has the highest.

    Only a microphone hears the vowel's formants: hiss has no pitch, and an electroglottograph has little but its
    lowest harmonics.
    """
    size = whole(real(rate) * _FRAME_S)
    starts = whole(constant(np.linspace(0, 1, _FRAMES)) * real(ndx.maximum(arrays.length(samples) - size, 0)))
    power, points = power_spectra(samples, starts, size, 2)
    bin_hz = real(rate) / real(points)
    power = power[:, : whole(_VOICE_HZ[1] / bin_hz)]
    hz = real(ndx.arange(power.dynamic_shape[1])) * bin_hz
    power = power * real(hz > _VOICE_HZ[0])
    cosines = ndx.cos(hz[:, None] * constant(2 * np.pi * _PERIODS_S)) / constant(_TAPER)

    upper = power * real(hz > _FORMANTS_HZ)
    periodic = arrays.largest(product(upper, cosines)) - _CHANCE_CORRELATION * ndx.sum(upper, axis=1)
    total = ndx.sum(power) + TINY
    share = ndx.sum(ndx.maximum(periodic, 0.0)) / total
    return {"merit": arrays.decibels(share + 1e-6) + _LEVEL_WEIGHT * arrays.decibels(total)}
