"""Sounds for the tests of trimming, quality and the clinical measures."""

import numpy as np
from scipy import signal

from phonate.audio.signal import Audio
from phonate.dsp.voice.synthesis import Vowel, synthesise

RATE = 16000


def vowel(seconds=3.0, rate=RATE, seed=0, **settings):
    return Audio(synthesise(Vowel(**settings), seconds=seconds, rate=rate, seed=seed), rate)


def at_level(samples, level_dbfs):
    return samples / np.sqrt(np.mean(samples**2)) * 10 ** (level_dbfs / 20)


def noise(seconds, level_dbfs=-26, *, slope=0.0, band_hz=None, seed=0):
    """Its power falls as frequency to the `slope`: 0 is white, 1 pink and 2 brown."""
    samples = np.random.default_rng(seed).normal(size=round(seconds * RATE))
    spectrum = np.fft.rfft(samples)
    samples = np.fft.irfft(spectrum / np.arange(1, len(spectrum) + 1) ** (slope / 2), len(samples))
    if band_hz:
        samples = signal.sosfilt(signal.butter(4, band_hz, "bandpass", fs=RATE, output="sos"), samples)
    return at_level(samples, level_dbfs)


def buzz(seconds, f0_hz, level_dbfs=-26, harmonics=range(1, 25), slope=1.0):
    times = np.arange(round(seconds * RATE)) / RATE
    return at_level(sum(np.sin(2 * np.pi * k * f0_hz * times) / k**slope for k in harmonics), level_dbfs)


def between_silences(audio, before_s=1.0, after_s=1.0):
    return audio.with_samples(
        np.pad(audio.samples, (round(before_s * audio.rate), round(after_s * audio.rate)))
    )


def mixed(audio, background):
    return audio.with_samples(audio.samples + background)


def louder(audio, gain_db):
    return audio.with_samples(audio.samples * 10 ** (gain_db / 20))
