"""Windows and short-time spectra."""

from collections.abc import Iterator

import numpy as np

from phonate.dsp.framing import fft_size, frames

# Few enough frames at a time that they and their spectra stay in the processor's cache.
_BLOCK_SAMPLES = 1 << 16


def hamming(length: int) -> np.ndarray:
    """The symmetric Hamming window, as float32."""
    return np.hamming(length).astype(np.float32)


def hann(length: int) -> np.ndarray:
    """The symmetric Hann window, as float32."""
    return np.hanning(length).astype(np.float32)


def gaussian(length: int, sigma: float = 0.2) -> np.ndarray:
    """A Gaussian window whose standard deviation is `sigma` of its span, as float32."""
    return np.exp(-0.5 * (np.linspace(-0.5, 0.5, length) / sigma) ** 2).astype(np.float32)


def power_spectra(
    samples: np.ndarray, window: np.ndarray, hop: int, size: int | None = None
) -> Iterator[np.ndarray]:
    """|DFT|² of every whole windowed frame, as successive float32 arrays of shape (frames, size/2 + 1).

    The DFT is unscaled and has `size` points, by default the smallest power of two that holds a frame.
    """
    size = size or fft_size(len(window))
    all_frames = frames(samples, len(window), hop)
    # NumPy transforms in float32 only when it has a scale to apply, so the window undoes that scale.
    scaled_window = window.astype(np.float32) * size
    step = max(1, _BLOCK_SAMPLES // size)
    for start in range(0, len(all_frames), step):
        spectrum = np.fft.rfft(all_frames[start : start + step] * scaled_window, size, norm="forward")
        yield spectrum.real**2 + spectrum.imag**2
