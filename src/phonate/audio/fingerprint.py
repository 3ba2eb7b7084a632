"""Recognising one recording under two names, whatever its gain, format or sample rate."""

from functools import cache

import numpy as np

from phonate.audio.signal import MIN_RATE_HZ, Audio

FINGERPRINT_SIZE = 64
_SPAN_SAMPLES = 8 * MIN_RATE_HZ
# Unrelated waveforms give cosines of 0 ± 1/8; a lossy copy gives about 0.999.
_SAME_COSINE = 0.98
_BLOCK_ROWS = 512


def fingerprint(audio: Audio) -> np.ndarray:
    """A unit vector: the waveform's first seconds, folded with fixed random signs (a count sketch)."""
    start = audio.with_samples(audio.samples[: audio.rate * _SPAN_SAMPLES // MIN_RATE_HZ])
    samples = start.resampled(MIN_RATE_HZ).samples[:_SPAN_SAMPLES]
    signed = np.zeros(_SPAN_SAMPLES, np.float32)
    signed[: len(samples)] = (samples - samples.mean()) * _signs()[: len(samples)]
    sketch = signed.reshape(-1, FINGERPRINT_SIZE).sum(axis=0)
    return sketch / max(float(np.linalg.norm(sketch)), 1e-30)


def first_copies(fingerprints: np.ndarray) -> np.ndarray:
    """For each row, the first row that holds the same audio: itself, if none before it does."""
    first = np.arange(len(fingerprints))
    for start in range(0, len(fingerprints), _BLOCK_ROWS):
        end = start + _BLOCK_ROWS
        same = np.abs(fingerprints[start:end] @ fingerprints[:end].T) > _SAME_COSINE
        first[start:end] = np.where(same.any(axis=1), same.argmax(axis=1), first[start:end])
    return first


@cache
def _signs() -> np.ndarray:
    return np.random.default_rng(0).choice(np.array([-1, 1], np.float32), _SPAN_SAMPLES)
