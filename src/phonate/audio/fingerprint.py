"""Recognising one recording under two names, whatever its gain, format, sample rate or silence at the ends.

The magnitude spectrum of a whole recording does not change when the sound starts later. Its outline belongs to
the speaker, but its ripple, on a scale of 1 Hz, belongs to the one take. The fingerprint is made of that ripple.
"""

from functools import cache

import numpy as np

from phonate.audio.signal import MIN_RATE_HZ, Audio

FINGERPRINT_SIZE = 128
_FFT_SIZE = 1 << 15
_FIRST_BIN, _BINS = 800, 108 * FINGERPRINT_SIZE  # about 100 to 1,800 Hz, which every codec keeps
_OUTLINE_BINS = 17  # 2 Hz
_LIMIT_PERCENTILE = 95
# Unrelated takes give cosines of 0 ± 0.09; a lossy copy mostly gives over 0.9.
_SAME_COSINE = 0.7
_BLOCK_ROWS = 512


def fingerprint(audio: Audio) -> np.ndarray:
    """A unit vector: the spectrum's ripple, folded with fixed random signs (a count sketch)."""
    samples = audio.resampled(MIN_RATE_HZ).samples
    # Summing the blocks samples the whole recording's spectrum at the same frequencies, whatever its length.
    wrapped = np.pad(samples, (0, -len(samples) % _FFT_SIZE)).reshape(-1, _FFT_SIZE).sum(axis=0)
    magnitude = np.abs(np.fft.rfft(wrapped))
    outline = np.convolve(magnitude, np.full(_OUTLINE_BINS, 1 / _OUTLINE_BINS), "same")
    ripple = (magnitude - outline)[_FIRST_BIN : _FIRST_BIN + _BINS]
    # Two steady takes at one pitch share their tallest peaks, so those must not outweigh the rest.
    limited = np.tanh(ripple / max(np.percentile(np.abs(ripple), _LIMIT_PERCENTILE), 1e-30))
    sketch = (limited * _signs()).reshape(-1, FINGERPRINT_SIZE).sum(axis=0)
    return (sketch / max(float(np.linalg.norm(sketch)), 1e-30)).astype(np.float32)


def first_copies(fingerprints: np.ndarray) -> np.ndarray:
    """For each row, the first row that holds the same audio: itself, if none before it does."""
    first = np.arange(len(fingerprints))
    for start in range(0, len(fingerprints), _BLOCK_ROWS):
        end = start + _BLOCK_ROWS
        same = fingerprints[start:end] @ fingerprints[:end].T > _SAME_COSINE
        first[start:end] = np.where(same.any(axis=1), same.argmax(axis=1), first[start:end])
    for row in range(len(first)):  # a copy of a copy may be too far from the original to match it
        first[row] = first[first[row]]
    return first


@cache
def _signs() -> np.ndarray:
    return np.random.default_rng(0).choice(np.array([-1, 1], np.float32), _BINS)
