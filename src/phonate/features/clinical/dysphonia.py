"""The clinical measures of a held vowel. `glossary` defines them."""

import math

import numpy as np

from phonate.dsp.pitch.track import FRAME_RATE_HZ, PITCH_BLUR_S, voice_band
from phonate.dsp.statistics.runs import runs, widened
from phonate.dsp.voice.modulation import modulation, slope
from phonate.dsp.voice.nonlinear import fluctuation_exponent, pitch_period_entropy, recurrence_entropy
from phonate.dsp.voice.perturbation import (
    MAX_AMPLITUDE_RATIO,
    MAX_PERIOD_RATIO,
    find_cycles,
    local_perturbation,
    local_perturbation_db,
    perturbation_quotient,
)
from phonate.features.analysis import Analysis
from phonate.features.clinical import phonation
from phonate.features.clinical.glossary import FORMANTS, MODULATION_BANDS_HZ, NAMES, TREMOR_BAND_HZ
from phonate.features.clinical.phonation import WAVE_HOP, WAVE_RATE_HZ, Phonation

# Frames beside a break, and at the onset and the ending, swing far more than any tremor.
_BREAK_MARGIN = 3
_END_MARGIN = 10
_CYCLE_MARGIN = 2
_MIN_STEADY_FRAMES = 10
_MIN_MODULATION_FRAMES = 60  # two cycles of a slow tremor
_MIN_TREMOR_DEPTH = 0.005  # st or dB; a smaller swing is rounding, and has no rate
_MIN_MODULATION_POWER = 1e-8
_MAD_TO_SD = 1.4826


def compute(analysis: Analysis) -> np.ndarray:
    """One float64 for each of `NAMES`; NaN for what cannot be measured, so all NaN without a voice."""
    held = analysis.of(phonation.phonation)
    values: dict[str, float] = {}
    if held is not None:
        steady, level_dbfs = _steady(held.voiced), phonation.level_dbfs(held.band)
        values = (
            _pitch(held, steady)
            | _perturbation(held)
            | _noise(held)
            | _formants(held, steady)
            | _loudness(np.where(steady, level_dbfs, np.nan))
            | _breaks(held.voiced)
        )
    return np.array([values.get(name, math.nan) for name in NAMES], np.float64)


def contours(analysis: Analysis) -> dict[str, np.ndarray]:
    """A value for each whole 10 ms of the audio. Only the level is known outside the voice."""
    audio, held = analysis.audio, analysis.of(phonation.phonation)
    count = len(audio.samples) * FRAME_RATE_HZ // audio.rate
    names = ("f0_hz", "hnr_db", "cpps_db", *(f"f{n}_hz" for n in FORMANTS))
    table = np.full((len(names), count), np.nan)
    if held is not None:
        known = np.vstack(
            [held.f0_hz, phonation.hnr_db(held), phonation.cpps_db(held), phonation.formants_hz(held).T]
        )
        place = table[:, held.first_frame : held.first_frame + known.shape[1]]
        place[:] = known[:, : place.shape[1]]
    level_dbfs = phonation.level_dbfs(voice_band(audio.samples, audio.rate))[:count]
    return dict(zip(names, table, strict=True)) | {"level_dbfs": level_dbfs}


def _steady(voiced: np.ndarray) -> np.ndarray:
    """The voiced frames away from all edges, or all of them if a broken voice has too few."""
    steady = ~widened(~voiced, _BREAK_MARGIN)
    edges = runs(voiced)
    steady[: edges[0, 0] + _END_MARGIN] = steady[max(0, edges[-1, 1] - _END_MARGIN) :] = False
    return steady if steady.sum() >= _MIN_STEADY_FRAMES else voiced


def _pitch(held: Phonation, steady: np.ndarray) -> dict[str, float]:
    pitch_st = np.where(steady, phonation.pitch_st(held), np.nan)
    known = pitch_st[~np.isnan(pitch_st)]
    values = {"f0_hz": float(np.median(held.f0_hz[held.voiced]))}
    if len(known) < _MIN_STEADY_FRAMES:
        return values
    low, high = np.percentile(known, [5, 95])
    values |= {"f0_sd_st": known.std(), "f0_range_st": high - low, "ppe": pitch_period_entropy(pitch_st)}
    return values | _swings("pitch", "st", pitch_st, PITCH_BLUR_S)


def _loudness(level_db: np.ndarray) -> dict[str, float]:
    if np.count_nonzero(~np.isnan(level_db)) < _MIN_STEADY_FRAMES:
        return {}
    values = {
        "loudness_sd_db": float(np.nanstd(level_db)),
        "loudness_decay_db_per_s": -slope(level_db) * FRAME_RATE_HZ,
    }
    return values | _swings("loudness", "db", level_db, phonation.LEVEL_BLUR_S)


def _swings(name: str, unit: str, contour: np.ndarray, blur_s: float) -> dict[str, float]:
    if np.count_nonzero(~np.isnan(contour)) < _MIN_MODULATION_FRAMES:
        return {}
    spectrum = modulation(contour, FRAME_RATE_HZ, blur_s)
    rate_hz, depth = spectrum.strongest(*TREMOR_BAND_HZ)
    return {
        f"{name}_tremor_hz": rate_hz if depth >= _MIN_TREMOR_DEPTH else math.nan,
        f"{name}_tremor_{unit}": depth,
    } | {
        f"{name}_{band}_db": 10 * math.log10(max(spectrum.band_power(*edges_hz), _MIN_MODULATION_POWER))
        for band, edges_hz in MODULATION_BANDS_HZ.items()
    }


def _perturbation(held: Phonation) -> dict[str, float]:
    # A frame at the edge of a break is partly breath, whose chance matches would count as cycles.
    f0_hz = np.where(widened(~held.voiced, _CYCLE_MARGIN), np.nan, held.f0_hz)
    periods, amplitudes = find_cycles(held.wave, WAVE_RATE_HZ / f0_hz, WAVE_HOP)
    return {
        "jitter_local_pct": 100 * local_perturbation(periods, MAX_PERIOD_RATIO),
        "jitter_rap_pct": 100 * perturbation_quotient(periods, 3, MAX_PERIOD_RATIO),
        "jitter_ppq5_pct": 100 * perturbation_quotient(periods, 5, MAX_PERIOD_RATIO),
        "shimmer_local_pct": 100 * local_perturbation(amplitudes, MAX_AMPLITUDE_RATIO),
        "shimmer_db": local_perturbation_db(amplitudes, MAX_AMPLITUDE_RATIO),
    } | {
        f"shimmer_apq{points}_pct": 100 * perturbation_quotient(amplitudes, points, MAX_AMPLITUDE_RATIO)
        for points in (3, 5, 11)
    }


def _noise(held: Phonation) -> dict[str, float]:
    sound = held.wave.reshape(-1, WAVE_HOP)[held.sounding].ravel()
    return {
        "hnr_db": _mean(phonation.hnr_db(held)),
        "cpps_db": _mean(phonation.cpps_db(held)),
        "rpde": recurrence_entropy(sound, WAVE_RATE_HZ),
        "dfa": 1 / (1 + math.exp(-fluctuation_exponent(sound, WAVE_RATE_HZ))),
    }


def _formants(held: Phonation, steady: np.ndarray) -> dict[str, float]:
    values = {}
    for n, track_hz in zip(FORMANTS, phonation.formants_hz(held)[steady].T, strict=True):
        known = track_hz[~np.isnan(track_hz)]
        if len(known) >= _MIN_STEADY_FRAMES:
            median = float(np.median(known))
            values[f"f{n}_hz"] = median
            values[f"f{n}_spread_pct"] = 100 * _MAD_TO_SD * float(np.median(np.abs(known - median))) / median
    return values


def _breaks(voiced: np.ndarray) -> dict[str, float]:
    edges = runs(voiced)
    return {
        "voice_breaks": len(edges) - 1,
        "voice_breaks_pct": 100 * (1 - voiced[edges[0, 0] : edges[-1, 1]].mean()),
    }


def _mean(contour: np.ndarray) -> float:
    known = contour[~np.isnan(contour)]
    return float(known.mean()) if len(known) else math.nan
