"""A held vowel frame by frame: the contours that the `dysphonia` measures summarise."""

import math
from dataclasses import dataclass

import numpy as np

from phonate.audio.ends import MAX_F0_HZ, MIN_F0_HZ, TrackedVoice, find_voice
from phonate.dsp.framing import frames, sample_count
from phonate.dsp.pitch.periodicity import autocorrelation_peaks
from phonate.dsp.pitch.track import FRAME_RATE_HZ, PITCH_RATE_HZ, SILENCE_DBFS, high_passed
from phonate.dsp.spectra import lpc
from phonate.dsp.spectra.short_time import hann
from phonate.dsp.statistics.runs import centred, running_median, runs, without_gaps
from phonate.dsp.voice.prominence import cepstral_prominence_db
from phonate.features.analysis import Analysis
from phonate.features.clinical.glossary import FORMANTS

# Cycles and noise are measured at one rate, so that the recording's own rate matters as little as it can.
WAVE_RATE_HZ = 16000
WAVE_HOP = WAVE_RATE_HZ // FRAME_RATE_HZ
_HOP = PITCH_RATE_HZ // FRAME_RATE_HZ

_VOICED_PERIODICITY = 0.45
_VOICED_RANGE_DB = 30.0
_SHORTEST_RUN = 3  # frames, voiced or unvoiced
_STRAY_REACH = 25  # frames
_STRAY_ST = 7.0

# Three periods of the deepest voice. A shorter window ripples at F0, which would alias into a false tremor.
_LEVEL_WINDOW = hann(sample_count(0.05, PITCH_RATE_HZ))
LEVEL_BLUR_S = 0.05 * math.sqrt(1 / 12 - 0.5 / math.pi**2)

_HNR_HOPS = 2
_HNR_LAG_TOLERANCE = 0.1
_MAX_HNR_DB = 60.0

_FORMANT_WINDOW = hann(sample_count(0.04, PITCH_RATE_HZ))
_FORMANT_ORDER = 8  # four resonances below 4 kHz; spare poles would settle on the harmonics of high voices
_FORMANT_BAND_HZ = (150.0, 3850.0)
_MAX_FORMANT_BANDWIDTH_HZ = 900.0
_PRE_EMPHASIS = np.float32(0.97)
_FRAMES_AT_ONCE = 256


@dataclass(frozen=True)
class Phonation:
    """The stretch from the voice's start to its end. Contours have a value every 10 ms."""

    first_frame: int
    wave: np.ndarray
    """At WAVE_RATE_HZ."""
    band: np.ndarray
    """At PITCH_RATE_HZ."""
    sounding: np.ndarray
    """False in pauses."""
    f0_hz: np.ndarray
    """NaN where there is no voicing."""

    @property
    def voiced(self) -> np.ndarray:
        return ~np.isnan(self.f0_hz)


def phonation(analysis: Analysis) -> Phonation | None:
    """None if the recording holds no voice."""
    audio = analysis.audio
    voice = find_voice(audio, analysis.f0_hz)
    voiced = _voiced(voice)
    if not voiced.any():
        return None
    wave = audio.with_samples(audio.samples[voice.start : voice.stop]).resampled(WAVE_RATE_HZ).samples
    return Phonation(
        first_frame=round(voice.start * FRAME_RATE_HZ / audio.rate),
        wave=high_passed(np.pad(wave, (0, WAVE_HOP))[: len(voiced) * WAVE_HOP], WAVE_RATE_HZ),
        band=voice.trimmed_band,
        sounding=voice.kept[voice.span],
        f0_hz=_pitch_hz(voice.track.f0_hz[voice.span], voiced),
    )


def _voiced(voice: TrackedVoice) -> np.ndarray:
    track = voice.track
    voiced = voice.kept & (track.periodicity >= _VOICED_PERIODICITY)
    voiced &= track.level_dbfs >= voice.level_dbfs - _VOICED_RANGE_DB
    for start, stop in runs(voiced):
        voiced[start:stop] = stop - start >= _SHORTEST_RUN
    return without_gaps(voiced, _SHORTEST_RUN)[voice.span]


def _pitch_hz(tracked_hz: np.ndarray, voiced: np.ndarray) -> np.ndarray:
    known = np.flatnonzero(voiced & ~np.isnan(tracked_hz))
    return np.where(voiced, np.interp(np.arange(len(voiced)), known, tracked_hz[known]), np.nan)


def pitch_st(held: Phonation) -> np.ndarray:
    """F0 in semitones above 1 Hz, without brief leaps: one slip of an octave would swamp its variability."""
    pitch = 12 * np.log2(held.f0_hz)
    known = pitch[held.voiced]
    pitch[held.voiced] = np.where(
        np.abs(known - running_median(known, _STRAY_REACH)) < _STRAY_ST, known, np.nan
    )
    return pitch


def level_dbfs(band: np.ndarray) -> np.ndarray:
    squares = frames(centred(band**2, len(_LEVEL_WINDOW), _HOP), len(_LEVEL_WINDOW), _HOP)
    power = np.einsum("tn,n->t", squares, _LEVEL_WINDOW / _LEVEL_WINDOW.sum()).astype(np.float64)
    return 10 * np.log10(np.maximum(power, 10 ** (SILENCE_DBFS / 10)))


def hnr_db(held: Phonation) -> np.ndarray:
    periods = WAVE_RATE_HZ / held.f0_hz
    shortest, longest = np.nanmin(periods), np.nanmax(periods)
    peaks = autocorrelation_peaks(
        held.wave,
        WAVE_HOP,
        _HNR_HOPS,
        int(shortest * (1 - _HNR_LAG_TOLERANCE)),
        int(longest * (1 + _HNR_LAG_TOLERANCE)) + 1,
    )
    at_period = np.abs(peaks.lags / periods[:, None] - 1) <= _HNR_LAG_TOLERANCE
    harmonic = np.where(at_period, peaks.strengths, 0).max(axis=1).astype(np.float64)
    harmonic[harmonic == 0] = np.nan
    return 10 * np.log10(harmonic / np.maximum(1 - harmonic, 10 ** (-_MAX_HNR_DB / 10)))


def cpps_db(held: Phonation) -> np.ndarray:
    """Unvoiced frames count too: measuring them is what CPPS is for."""
    prominence = cepstral_prominence_db(held.band, PITCH_RATE_HZ, _HOP, MIN_F0_HZ, MAX_F0_HZ)
    return np.where(held.sounding, prominence, np.nan)


def formants_hz(held: Phonation) -> np.ndarray:
    """Shape (frames, formants), by linear prediction."""
    emphasised = held.band.copy()
    emphasised[1:] -= _PRE_EMPHASIS * held.band[:-1]
    all_frames = frames(centred(emphasised, len(_FORMANT_WINDOW), _HOP), len(_FORMANT_WINDOW), _HOP)
    correlations = [
        lpc.autocorrelation(all_frames[start : start + _FRAMES_AT_ONCE] * _FORMANT_WINDOW, _FORMANT_ORDER)
        for start in range(0, len(all_frames), _FRAMES_AT_ONCE)
    ]
    roots = lpc.polynomial_roots(lpc.levinson(np.concatenate(correlations))[0])
    frequencies, bandwidths = lpc.resonances(roots, PITCH_RATE_HZ, *_FORMANT_BAND_HZ)
    frequencies[(bandwidths > _MAX_FORMANT_BANDWIDTH_HZ) | ~held.voiced[:, None]] = np.nan
    return np.sort(frequencies, axis=1)[:, : len(FORMANTS)]
