"""Simulated rooms, microphones, noise and codecs: the same voice as it would have been recorded elsewhere."""

from __future__ import annotations  # so that screening does not load numpy.random

import numpy as np

from phonate.audio.decode import load_audio
from phonate.audio.encode import encode
from phonate.audio.signal import Audio

_FIRST_REFLECTION_S = 0.003
_OPUS_RATES_HZ = (8_000, 12_000, 16_000, 24_000, 48_000)
_EQUALISER_HZ = (60, 250, 500, 1000, 2000, 4000, 8000, 16000)


def in_room(audio: Audio, random: np.random.Generator, *, rt60_s: float, direct_db: float) -> Audio:
    """With an echo of decaying noise that dies by 60 dB in `rt60_s`, and lies `direct_db` below the direct sound."""
    times_s = np.arange(round(rt60_s * audio.rate)) / audio.rate
    response = (
        random.standard_normal(len(times_s)) * 10 ** (-3 * times_s / rt60_s) * (times_s > _FIRST_REFLECTION_S)
    )
    response *= 10 ** (-direct_db / 20) / np.linalg.norm(response)
    response[0] = 1
    size = _fft_size(len(audio.samples) + len(response))
    return _filtered(audio, np.fft.rfft(response, size), size)


def through_microphone(
    audio: Audio, random: np.random.Generator, *, ripple_db: float, cutoff_hz: float
) -> Audio:
    """With a response that strays at random by about `ripple_db` in each octave, and falls away below `cutoff_hz`."""
    size = _fft_size(len(audio.samples) + audio.rate // 10)
    hz = np.maximum(np.fft.rfftfreq(size, 1 / audio.rate), 1)
    gains_db = np.interp(np.log(hz), np.log(_EQUALISER_HZ), random.normal(0, ripple_db, len(_EQUALISER_HZ)))
    return _filtered(audio, 10 ** (gains_db / 20) / np.sqrt(1 + (cutoff_hz / hz) ** 4), size)


def with_noise(audio: Audio, random: np.random.Generator, *, below_db: float) -> Audio:
    """With pink noise this far below the recording's level."""
    size = _fft_size(len(audio.samples))
    hz = np.maximum(np.fft.rfftfreq(size, 1 / audio.rate), 100)
    noise = np.fft.irfft(np.fft.rfft(random.standard_normal(size, np.float32)) / np.sqrt(hz))[
        : len(audio.samples)
    ]
    return audio.with_samples(
        audio.samples + noise * (audio.samples.std() / noise.std() * 10 ** (-below_db / 20))
    )


def through_codec(audio: Audio, *, bit_rate: int) -> Audio:
    """After Opus, which browsers and messaging apps record with, at the level that it had."""
    # The encoder takes 16 bits, and overshoots peaks.
    gain = 0.5 / max(float(np.abs(audio.samples).max()), 1e-9)
    rate = audio.rate if audio.rate in _OPUS_RATES_HZ else _OPUS_RATES_HZ[-1]
    scaled = audio.with_samples(audio.samples * gain).resampled(rate)
    decoded = load_audio(encode(scaled, container="ogg", codec="libopus", bit_rate=bit_rate)).resampled(
        audio.rate
    )
    return decoded.with_samples(decoded.samples / gain)


def _filtered(audio: Audio, response: np.ndarray, size: int) -> Audio:
    """At the same peak, so that nothing clips."""
    samples = np.fft.irfft(np.fft.rfft(audio.samples, size) * response, size)[: len(audio.samples)]
    return audio.with_samples(samples * (np.abs(audio.samples).max() / max(np.abs(samples).max(), 1e-12)))


def _fft_size(count: int) -> int:
    """A size of few prime factors, at most an eighth larger."""
    step = 1 << max(1, count.bit_length() - 4)
    return -(-count // step) * step
