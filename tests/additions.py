"""Things that get into a recording besides the vowel. Each takes and returns `Audio`."""

import numpy as np
from scipy import signal

from phonate.audio.signal import Audio
from phonate.dsp.voice.synthesis import FORMANTS_HZ
from tests.voices import vowel


def like(audio, samples, gain_db=0.0):
    """`samples` at the level of `audio`, plus `gain_db`."""
    return samples * (audio.samples.std() / samples.std() * 10 ** (gain_db / 20))


def hiss(audio, seconds, gain_db=-55, seed=0):
    noise = np.random.default_rng(seed).standard_normal(round(seconds * audio.rate))
    return noise * (audio.samples.std() * 10 ** (gain_db / 20))


def joined(audio, *parts):
    """Numbers stand for that many seconds of quiet."""
    parts = [hiss(audio, part) if np.isscalar(part) else part for part in parts]
    return audio.with_samples(np.concatenate(parts))


def word(audio, gain_db=-10):
    """Two quick vowels of a falling voice."""
    halves = [
        vowel(0.22, audio.rate, f0_hz=f0, formants_hz=FORMANTS_HZ[name])
        for f0, name in [(190, "a"), (160, "i")]
    ]
    return like(audio, np.concatenate([half.samples for half in halves]), gain_db)


def cough(audio):
    times = np.arange(round(0.3 * audio.rate)) / audio.rate
    band = signal.butter(2, (250, 2500), "bandpass", fs=audio.rate, output="sos")
    return like(audio, signal.sosfilt(band, hiss(audio, 0.3, seed=2)) * np.exp(-times / 0.08), 6)


def clicks(audio, times_s):
    samples = hiss(audio, 0.6)
    for time_s in times_s:
        samples[round(time_s * audio.rate) :][: audio.rate // 4000] = 0.9
    return samples


def three_takes(audio):
    return joined(audio, audio.samples, 1.233, 0.7 * audio.samples, 0.917, 1.2 * audio.samples)


def with_hum(audio, hz=60.0, gain_db=-10, harmonics=1):
    phases = 2 * np.pi * hz * np.arange(len(audio.samples)) / audio.rate
    hum = sum(np.sin(k * phases + k) / k for k in range(1, harmonics + 1))
    return audio.with_samples(audio.samples + like(audio, hum, gain_db))


def faded(audio, after_s=1.0, over_s=0.3, depth_db=20):
    progress = np.clip((np.arange(len(audio.samples)) / audio.rate - after_s) / over_s, 0, 1)
    return audio.with_samples(audio.samples * 10 ** (-depth_db * progress / 20))


def with_repeated_blocks(audio, size=128, every=12):
    samples = audio.resampled(44_100).samples
    blocks = samples[: len(samples) // size * size].reshape(-1, size)
    return Audio(blocks.repeat(np.where(np.arange(len(blocks)) % every, 1, 2), axis=0).ravel(), 44_100)


def glottograph(audio):
    """Loud, clean, and with little but the lowest harmonics of the same voice."""
    low = signal.butter(3, 250, fs=audio.rate, output="sos")
    return like(audio, signal.sosfilt(low, audio.samples), 10)


def behind(audio, other):
    """The microphone as the second channel."""
    return Audio(np.c_[other[: len(audio.samples)], audio.samples], audio.rate)


ADDITIONS = {
    "a word 1 s after": lambda audio: joined(audio, audio.samples, 1, word(audio)),
    "a loud word 0.3 s before": lambda audio: joined(audio, word(audio, 3), 0.303, audio.samples),
    "a cough 0.3 s before": lambda audio: joined(audio, 0.2, cough(audio), 0.305, audio.samples),
    "a click 0.15 s before": lambda audio: joined(audio, clicks(audio, [0.45]), audio.samples),
    "five clicks before": lambda audio: joined(
        audio, clicks(audio, np.arange(0.05, 0.5, 0.1)), audio.samples
    ),
    "three takes": three_takes,
    "a glottograph on the other channel": lambda audio: behind(audio, glottograph(audio)),
    "hiss on the other channel": lambda audio: behind(audio, hiss(audio, audio.duration + 0.1, -10)),
    "a second microphone 1 ms later": lambda audio: behind(
        audio, np.pad(audio.samples, (audio.rate // 1000, 0))
    ),
    "an offset of 0.2": lambda audio: audio.with_samples(audio.samples + 0.2),
    "60 Hz hum, 10 dB down": with_hum,
    "50.1 Hz buzz, 15 dB down": lambda audio: with_hum(audio, 50.1, -15, harmonics=5),
    "one block in 12 repeated": with_repeated_blocks,
    "a 20 dB fade after 1 s": faded,
}
