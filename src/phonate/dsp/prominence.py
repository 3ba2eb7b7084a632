"""Smoothed cepstral peak prominence (CPPS): how far the harmonics stand out, with no need for a pitch."""

import math

import numpy as np

from phonate.dsp.framing import sample_count
from phonate.dsp.runs import centred
from phonate.dsp.spectra import gaussian, power_spectra

_FRAME_S = 0.064
_WINDOW_SIGMA = 0.16
_FRAMES_SMOOTHED = 2
_QUEFRENCY_REACH_S = 0.00025
_TREND_FROM_S = 0.001
_FLOOR = 1e-10  # of a frame's strongest bin


def cepstral_prominence_db(
    samples: np.ndarray, rate: int, hop: int, min_f0_hz: float, max_f0_hz: float
) -> np.ndarray:
    """For each whole hop, the height of the power cepstrum's peak above the cepstrum's straight trend."""
    window = gaussian(sample_count(_FRAME_S, rate), _WINDOW_SIGMA)
    reach = sample_count(_QUEFRENCY_REACH_S, rate)
    first = sample_count(_TREND_FROM_S, rate)
    search = slice(math.floor(rate / max_f0_hz) - first, math.ceil(rate / min_f0_hz) - first + 1)
    emphasised = np.diff(samples, prepend=np.float32(0))
    padded = centred(emphasised, len(window) + (_FRAMES_SMOOTHED - 1) * hop, hop)
    prominences, carried = [np.zeros(0)], np.zeros((0, len(window) // 2), np.float32)
    for power in power_spectra(padded, window, hop, len(window)):
        top = np.maximum(power.max(axis=1, keepdims=True), np.float32(1e-30))
        cepstra = np.fft.irfft(np.log(power / top + np.float32(_FLOOR)))[:, : len(window) // 2] ** 2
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
