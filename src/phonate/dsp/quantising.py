"""Samples as a program that reads 16-bit integers sees them."""

import numpy as np

from phonate.dsp.jit import kernel

FULL_SCALE = 32767


def sixteen_bit(samples: np.ndarray) -> np.ndarray:
    """Float32 samples cut to 16 bits, and scaled so that FULL_SCALE is 1."""
    quantised = np.empty_like(samples)
    _quantise(samples, quantised)
    return quantised


@kernel
def _quantise(samples: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(samples)):
        steps = np.int32(samples[i] * np.float32(FULL_SCALE + 1))
        out[i] = np.int32(min(max(int(steps), -FULL_SCALE - 1), FULL_SCALE)) / FULL_SCALE
