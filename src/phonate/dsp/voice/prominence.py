"""Smoothed cepstral peak prominence (CPPS): how far the harmonics stand out, with no need for a pitch."""

import math

import numpy as np

from phonate.dsp.framing import sample_count
from phonate.dsp.spectra.short_time import gaussian, power_spectra
from phonate.dsp.statistics.runs import centred

_FRAME_S = 0.064
_WINDOW_SIGMA = 0.16
# Outside this band lie the slopes of filters, whose ripple in the cepstrum could be mistaken for a peak.
_BAND_HZ = (60.0, 3500.0)
_FRAMES_SMOOTHED = 2
_QUEFRENCY_REACH_S = 0.00025
_TREND_FROM_S = 0.001
_FLOOR = 1e-10  # of a frame's strongest bin


def cepstral_prominence_db(
    samples: np.ndarray, rate: int, hop: int, min_f0_hz: float, max_f0_hz: float
) -> np.ndarray:
    """For each whole hop, the height of the power cepstrum's peak above the cepstrum's straight trend."""
    window = gaussian(sample_count(_FRAME_S, rate), _WINDOW_SIGMA)
    lowest, highest = (round(hz * len(window) / rate) for hz in _BAND_HZ)
    steps_per_s = 2 * highest * rate // len(window)
    reach, first = sample_count(_QUEFRENCY_REACH_S, steps_per_s), sample_count(_TREND_FROM_S, steps_per_s)
    search = slice(
        math.floor(steps_per_s / max_f0_hz) - first, math.ceil(steps_per_s / min_f0_hz) - first + 1
    )
    emphasised = np.diff(samples, prepend=np.float32(0))
    padded = centred(emphasised, len(window) + (_FRAMES_SMOOTHED - 1) * hop, hop)
    prominences = [np.zeros(0)]
    carried: np.ndarray = np.zeros((0, highest), np.float32)
    for spectra in power_spectra(padded, window, hop, len(window)):
        power = spectra[:, : highest + 1]
        power[:, :lowest] = power[:, lowest, None]
        top = np.maximum(power.max(axis=1, keepdims=True), np.float32(1e-30))
        cepstra = np.fft.irfft(np.log(power / top + np.float32(_FLOOR)))[:, :highest] ** 2
        cepstra = np.concatenate([carried, cepstra])
        carried = cepstra[len(cepstra) - _FRAMES_SMOOTHED + 1 :]
        smooth = _moving_sum(_moving_sum(cepstra, _FRAMES_SMOOTHED).T[first - reach :], 2 * reach + 1).T
        prominences.append(_above_trend(10 * np.log10(smooth + np.float32(1e-20)), search))
    return np.concatenate(prominences)


def _moving_sum(rows: np.ndarray, count: int) -> np.ndarray:
    kept = len(rows) - count + 1
    return sum((rows[start : start + kept] for start in range(1, count)), rows[:kept])


def _above_trend(cepstra_db: np.ndarray, search: slice) -> np.ndarray:
    places = np.arange(cepstra_db.shape[1], dtype=np.float32)
    places -= places.mean()
    slopes = np.einsum("tq,q->t", cepstra_db, places) / (places**2).sum()
    peaks = search.start + cepstra_db[:, search].argmax(axis=1)
    return cepstra_db[np.arange(len(peaks)), peaks] - cepstra_db.mean(axis=1) - slopes * places[peaks]
