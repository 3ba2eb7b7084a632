"""Telling a held vowel from other periodic sounds: hum, tones, rumble and speech."""

import numpy as np

from phonate.audio import limits
from phonate.audio.trim import Voice, is_mains_pitch
from phonate.dsp.pitch.periodicity import autocorrelation_peaks
from phonate.dsp.pitch.track import FRAME_RATE_HZ, PITCH_RATE_HZ
from phonate.dsp.spectra.filterbanks import triangles
from phonate.dsp.spectra.short_time import hann, power_spectra
from phonate.dsp.statistics.runs import neighbourhoods, runs

_WINDOW = hann(256)
_HOP = 160
_HZ = np.fft.rfftfreq(len(_WINDOW), 1 / PITCH_RATE_HZ)
_LOUD_RANGE_DB = 20.0
_MAIN_LOBE_BINS = 2
_TIMBRE_BANDS = triangles(_HZ, np.array([100.0, 400, 800, 1250, 1800, 2500, 3400])).astype(np.float32)
_TIMBRE_FLOOR = 0.003  # of a frame's power; fainter bands hold the background
_TIMBRE_STEP = 8  # frames: 160 ms, about a syllable
_DIP_REACH = 15  # pitch frames: a dip wider than 0.3 s is a pause


def loud_spectra(voice: Voice) -> np.ndarray:
    """The power spectrum of every loud 20 ms of the voice, as shares of each frame's power."""
    power = np.concatenate(list(power_spectra(voice.trimmed_band, _WINDOW, _HOP)))
    total = power.sum(axis=1)
    loud = total > np.percentile(total[total > 0], 90) * 10 ** (-_LOUD_RANGE_DB / 10)
    return power[loud] / total[loud, None]


def is_noise(voice: Voice, spectra: np.ndarray) -> bool:
    """Rumble, or noise in a band so narrow that it seems to have a pitch."""
    if spectra[:, _HZ < limits.RUMBLE_BELOW_HZ].sum(axis=1).mean() > limits.MAX_RUMBLE_SHARE:
        return True
    periodic = voice.kept & (voice.track.periodicity >= limits.MIN_PERIODICITY)
    best = np.percentile(voice.track.periodicity[voice.seeds], 90)
    return bool(
        voice.seeds.sum() < limits.MIN_SEED_SHARE * periodic.sum() or best < limits.MIN_BEST_PERIODICITY
    )


def is_tone(spectra: np.ndarray) -> bool:
    """One peak holds nearly all the power that stands above the hiss."""
    in_peak = np.abs(np.arange(len(_HZ)) - spectra.argmax(axis=1)[:, None]) <= _MAIN_LOBE_BINS
    peak = (spectra * in_peak).sum(axis=1)
    # A bin of noise has its median at ln 2 of its mean.
    hiss = np.sort(spectra, axis=1)[:, len(_HZ) // 2] / np.log(2) * (~in_peak).sum(axis=1)
    return bool(np.median(peak + np.minimum(hiss, 0.2)) > limits.MAX_TONE_SHARE)


def is_hum(voice: Voice) -> bool:
    """At a pitch of the mains, and as like itself half a second later as one period later. No voice is."""
    if not is_mains_pitch(np.median(voice.track.f0_hz[voice.seeds])):
        return False
    lag = round(limits.MAINS_LOCK_S * PITCH_RATE_HZ)
    reach = round(lag * limits.MAINS_TOLERANCE)
    peaks = autocorrelation_peaks(voice.trimmed_band, lag // 2, 1, lag - reach, lag + reach)
    locks, lags = peaks.strengths[:-2, 0], peaks.lags[:-2, 0]  # the last frames look past the end
    if len(locks) < 2:
        return False
    is_locked = np.median(locks) > limits.MAX_MAINS_LOCK * np.median(voice.track.periodicity[voice.seeds])
    return bool(is_locked and np.median(np.abs(np.diff(lags))) < limits.MIN_PITCH_WANDER * lag)


def is_speech(voice: Voice, spectra: np.ndarray) -> bool:
    """Syllables show as stops in the voice or as a changing timbre. Tremor dips in level, with neither."""
    level, periodicity = voice.track.level_dbfs[voice.span], voice.track.periodicity[voice.span]
    crests = neighbourhoods(neighbourhoods(level, _DIP_REACH).max(axis=1), _DIP_REACH).min(axis=1)
    depth = crests - level
    dips = [slice(*edges) for edges in runs(depth > limits.SYLLABLE_DIP_DB)]
    stops = sum(
        depth[dip].max() > limits.STOP_DIP_DB and periodicity[dip].min() < limits.MIN_PERIODICITY
        for dip in dips
    )
    many = max(limits.MIN_SYLLABLES, limits.MAX_DIPS_PER_S * len(level) / FRAME_RATE_HZ)
    limit_db = limits.MAX_TIMBRE_CHANGE_WITH_DIPS_DB if len(dips) >= many else limits.MAX_TIMBRE_CHANGE_DB
    return bool(stops >= many or _timbre_change_db(spectra) > limit_db)


def _timbre_change_db(spectra: np.ndarray) -> float:
    """The median change, over a syllable's length, in the balance of six bands."""
    if len(spectra) <= _TIMBRE_STEP + 2:
        return 0.0
    bands = np.einsum("tk,bk->tb", spectra, _TIMBRE_BANDS)
    balance_db = 10 * np.log10((bands[:-2] + bands[1:-1] + bands[2:]) / 3 + _TIMBRE_FLOOR)
    return float(np.median((balance_db[_TIMBRE_STEP:] - balance_db[:-_TIMBRE_STEP]).std(axis=1)))
