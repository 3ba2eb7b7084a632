"""Cutting a signal into frames."""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def sample_count(seconds: float, rate: int) -> int:
    """Samples in `seconds`, halves rounded up."""
    return math.floor(seconds * rate + 0.5)


def fft_size(frame_length: int) -> int:
    """The smallest power of two that holds a frame."""
    return 1 << (frame_length - 1).bit_length()


def frames(samples: np.ndarray, length: int, hop: int) -> np.ndarray:
    """A view of all whole frames, shape (frames, length)."""
    if len(samples) < length:
        return np.empty((0, length), samples.dtype)
    return sliding_window_view(samples, length)[::hop]


class Framing(NamedTuple):
    """Whole frames of `length` samples, one every `hop`."""

    length: int
    hop: int
    least_size: int = 0

    @property
    def size(self) -> int:
        """Points in a frame's FFT."""
        return max(self.least_size, fft_size(self.length))

    def count(self, samples: int) -> int:
        return max(0, (samples - self.length) // self.hop + 1)
