"""Synthetic syllable repetition and speech, whose syllables and pauses are known. The speech has no words."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from phonate.dsp.framing import sample_count
from phonate.dsp.voice.synthesis import FORMANTS_HZ, Vowel, synthesise

_QUIET_S = 0.3  # before the first syllable and after the last
_ONSET_S, _ENDING_S = 0.012, 0.03
_BURST_S, _RELEASE_S = 0.012, 0.035  # a burst's length, and how long before the vowel it comes
_BURST_BANDS_HZ = ((300, 1500), (2200, 3800), (1200, 2600))  # p, t, k
_FRICATIVE_BAND_HZ, _FRICATIVE_DB = (2400, 3900), -14.0
_TOP_OF_BAND = 0.99  # of half the rate; under 8 kHz a consonant's band moves down to fit
_MURMUR_DB = -14.0
_SYLLABLES_IN_PHRASE = (5, 12)
_STRESS_DB = 2.5


@dataclass(frozen=True)
class Rhythm:
    """How a person times their syllables."""

    rate_hz: float = 6.0
    irregularity: float = 0.05
    """The standard deviation of the intervals over their mean."""
    acceleration: float = 0.0
    """The share by which the rate grows each second."""
    vowel_share: float = 0.55
    burst_db: float = -10.0
    """The level of the release of a stop, against the vowel's."""
    pause_s: float = 0.45
    """The usual pause between two phrases of speech."""


class Utterance(NamedTuple):
    samples: np.ndarray
    vowels_s: np.ndarray
    """The start and the end of each syllable's vowel, shape (syllables, 2)."""
    pauses_s: np.ndarray
    """The same for the pauses between phrases."""


def repeat_syllables(voice: Vowel, rhythm: Rhythm, *, seconds: float, rate: int, seed: int) -> Utterance:
    """“Pa-ta-ka”, over and over.

    >>> len(repeat_syllables(Vowel(), Rhythm(5, irregularity=0), seconds=3, rate=8000, seed=0).vowels_s)
    12
    """
    random = np.random.default_rng(seed)
    vowels_s = _timed(rhythm, random, _QUIET_S, seconds, syllables=np.inf)
    times_s = np.arange(sample_count(seconds, rate)) / rate
    samples = synthesise(voice, seconds=seconds, rate=rate, seed=seed) * _envelope(vowels_s, times_s)
    for place, band_hz in enumerate(_BURST_BANDS_HZ):
        bursts_s = vowels_s[place::3, :1] - min(_RELEASE_S, 0.22 / rhythm.rate_hz) + [0, _BURST_S]
        noise = _noise(random, band_hz, voice.level_dbfs + rhythm.burst_db, len(samples), rate)
        samples += noise * _envelope(bursts_s, times_s, 0.001, _BURST_S / 2)
    return Utterance(samples.astype(np.float32), vowels_s, np.zeros((0, 2)))


def speak(voice: Vowel, rhythm: Rhythm, *, seconds: float, rate: int, seed: int) -> Utterance:
    """Phrases of stops, fricatives and nasals with /a/, /i/ and /u/. The voice's `drift_st` is its intonation."""
    random = np.random.default_rng(seed)
    phrases, start_s = [], _QUIET_S
    while len(
        phrase := _timed(rhythm, random, start_s, seconds, int(random.integers(*_SYLLABLES_IN_PHRASE)))
    ):
        phrases.append(phrase)
        start_s = phrase[-1, 1] + rhythm.pause_s * random.uniform(0.8, 1.2)
    vowels_s = np.concatenate(phrases)
    times_s = np.arange(sample_count(seconds, rate)) / rate

    # One seed gives every vowel the same cycles, so the pitch runs on from one to the next.
    tract = np.divide(voice.formants_hz, FORMANTS_HZ["a"])
    held = {
        name: synthesise(
            replace(voice, formants_hz=tuple(tract * formants_hz)), seconds=seconds, rate=rate, seed=seed
        )
        for name, formants_hz in FORMANTS_HZ.items()
    }
    names = random.choice(list(held), len(vowels_s))
    stress = np.interp(times_s, vowels_s.ravel(), np.repeat(random.normal(0, _STRESS_DB, len(vowels_s)), 2))
    samples = 10 ** (stress / 20) * sum(
        held[name] * _envelope(vowels_s[names == name], times_s) for name in held
    )

    gaps_s = np.concatenate([np.c_[phrase[:-1, 1], phrase[1:, 0]] for phrase in phrases])
    consonants = random.choice(["stop", "fricative", "nasal"], len(gaps_s))
    hiss = _noise(random, _FRICATIVE_BAND_HZ, voice.level_dbfs + _FRICATIVE_DB, len(samples), rate)
    samples += hiss * _envelope(gaps_s[consonants == "fricative"], times_s)
    samples += held["u"] * 10 ** (_MURMUR_DB / 20) * _envelope(gaps_s[consonants == "nasal"], times_s)
    edges_s = np.array([(phrase[0, 0], phrase[-1, 1]) for phrase in phrases])
    return Utterance(samples.astype(np.float32), vowels_s, np.c_[edges_s[:-1, 1], edges_s[1:, 0]])


def _timed(
    rhythm: Rhythm, random: np.random.Generator, start_s: float, seconds: float, syllables: float
) -> np.ndarray:
    """The vowels of so many `syllables`, or of as many as fit."""
    vowels_s: list[tuple[float, float]] = []
    while len(vowels_s) < syllables:
        stretch = np.exp(rhythm.irregularity * np.clip(random.normal(), -2, 2))
        interval_s = stretch * np.exp(-rhythm.acceleration * (start_s - seconds / 2)) / rhythm.rate_hz
        if start_s + rhythm.vowel_share * interval_s > seconds - _QUIET_S:
            break
        vowels_s.append((start_s, start_s + rhythm.vowel_share * interval_s))
        start_s += interval_s
    return np.reshape(vowels_s, (-1, 2))


def _envelope(
    spans_s: np.ndarray, times_s: np.ndarray, onset_s: float = _ONSET_S, ending_s: float = _ENDING_S
) -> np.ndarray:
    """1 within the spans, passing through a half at their edges."""
    envelope = np.zeros(len(times_s))
    for start_s, stop_s in spans_s:
        near = slice(*np.searchsorted(times_s, [start_s - onset_s, stop_s + ending_s]))
        inside = np.minimum((times_s[near] - start_s) / onset_s, (stop_s - times_s[near]) / ending_s)
        envelope[near] = np.maximum(envelope[near], np.sin(np.pi / 2 * np.clip(inside + 0.5, 0, 1)) ** 2)
    return envelope


def _noise(
    random: np.random.Generator, band_hz: tuple[int, int], level_dbfs: float, count: int, rate: int
) -> np.ndarray:
    from scipy import signal  # slow to load, and a cohort of vowels has no need of it

    below_nyquist = min(1, _TOP_OF_BAND * rate / 2 / band_hz[1])
    band = signal.butter(2, np.multiply(band_hz, below_nyquist), "bandpass", fs=rate, output="sos")
    noise = signal.sosfilt(band, random.standard_normal(count))
    return noise * (10 ** (level_dbfs / 20) / noise.std())
