"""The analyses that GeMAPS, eGeMAPS and AVEC 2013 have in common."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from phonate.core.errors import AudioError
from phonate.dsp.framing import Framing, sample_count
from phonate.dsp.pitch.path import cheapest_path
from phonate.dsp.pitch.subharmonics import CANDIDATES, pitch_candidates
from phonate.dsp.quantising import FULL_SCALE, sixteen_bit
from phonate.dsp.spectra import filterbanks
from phonate.dsp.spectra.block_fft import BlockFft, Spectrogram
from phonate.dsp.spectra.short_time import gaussian
from phonate.dsp.statistics.frame_sums import mean_squares
from phonate.features.analysis import Analysis

HOP_S = 0.01
LONG_FRAME_MS = 60
BANDS = 26

_BAND_RANGE_HZ = (20, 8000)
_LOUDNESS_FLOOR = 9.3e-10
_LOUDNESS_EXPONENT = 0.33
_LIFTER = 22
# The long spectra are read up to three times. This keeps 20 s of them at 44.1 kHz; the rest is recomputed.
_KEPT_SPECTRA_BYTES = 16 << 20


def quantised(analysis: Analysis) -> np.ndarray:
    """The samples as the standard sees them."""
    return sixteen_bit(analysis.audio.samples)


def framing(rate: int, frame_ms: int) -> Framing:
    return Framing(sample_count(frame_ms / 1000, rate), sample_count(HOP_S, rate))


def bin_frequencies(rate: int, frame_ms: int) -> np.ndarray:
    """In Hz. The standard takes a frame to last exactly `frame_ms`, however its length was rounded."""
    frame = framing(rate, frame_ms)
    return np.arange(frame.size // 2 + 1) * (1000 * frame.length / (frame_ms * frame.size))


def long_window(analysis: Analysis) -> np.ndarray:
    return gaussian(framing(analysis.audio.rate, LONG_FRAME_MS).length)


def long_spectra(analysis: Analysis) -> Spectrogram:
    frame = framing(analysis.audio.rate, LONG_FRAME_MS)
    return Spectrogram(BlockFft(analysis.of(quantised), frame, analysis.of(long_window)), _KEPT_SPECTRA_BYTES)


def long_frame_rms(analysis: Analysis) -> np.ndarray:
    """Of the windowed frames."""
    frame = framing(analysis.audio.rate, LONG_FRAME_MS)
    return np.sqrt(mean_squares(analysis.of(quantised), analysis.of(long_window), frame.hop))


class PitchSettings(NamedTuple):
    axis_start_hz: float
    range_hz: tuple[float, float]
    decision_lag_frames: int
    gate_rms: float
    keeps_spectra: bool = False
    """Whether its set reads the long spectra again."""


class PitchContours(NamedTuple):
    """Unsmoothed float32 contours, of which statistics see only the first `decided` frames."""

    hertz: np.ndarray  # 0 where unvoiced
    voicing: np.ndarray
    decided: int


def pitch(analysis: Analysis, settings: PitchSettings) -> PitchContours:
    """Raises `AudioError` if the recording ends before any frame is decided."""
    audio = analysis.audio
    frames = framing(audio.rate, LONG_FRAME_MS).count(len(audio.samples))
    if frames:
        frequencies = bin_frequencies(audio.rate, LONG_FRAME_MS)
        spectra = analysis.of(long_spectra).read(keeping=settings.keeps_spectra)
        hertz, voicing = pitch_candidates(
            spectra, frames, frequencies, settings.axis_start_hz, settings.range_hz
        )
        path, decided = cheapest_path(hertz, voicing, settings.decision_lag_frames)
        if decided:
            chosen = np.arange(frames), path % CANDIDATES  # unvoiced frames report slot 0's voicing
            audible = analysis.of(long_frame_rms) > settings.gate_rms
            return PitchContours(
                hertz[chosen] * (audible & (path < CANDIDATES)), voicing[chosen] * audible, decided
            )
    raise AudioError(
        "too-short",
        f"The recording lasts {audio.duration:.2f} s, too short to track its pitch. Record a second or more.",
    )


def band_filters(
    frequencies: np.ndarray, scale: Callable, to_hertz: Callable
) -> tuple[np.ndarray, np.ndarray]:
    """BANDS triangles spaced evenly on a frequency scale, shape (BANDS, bins), and their centres in Hz."""
    low_hz, high_hz = _BAND_RANGE_HZ[0], min(_BAND_RANGE_HZ[1], frequencies[-1])
    corners = np.linspace(scale(low_hz), scale(high_hz), BANDS + 2)
    weights = filterbanks.triangles(scale(frequencies), corners)
    first, last = (math.floor(hertz / frequencies[1] + 0.5) for hertz in (low_hz, high_hz))
    weights[:, : first + 1] = weights[:, last:] = 0
    return weights, to_hertz(corners[1:-1])


def loudness(energies: np.ndarray, centres_hz: np.ndarray) -> np.ndarray:
    """From band energies of shape (BANDS, frames)."""
    sensitivity = filterbanks.equal_loudness(centres_hz).astype(np.float32)[:, None]
    logs = np.log(sensitivity * np.maximum(energies, _LOUDNESS_FLOOR))
    return np.exp(_LOUDNESS_EXPONENT * logs).mean(axis=0)  # NumPy vectorises these two, but not a power


def cepstra(energies: np.ndarray, count: int) -> np.ndarray:
    """Liftered MFCCs 1..count, from mel band energies of shape (BANDS, frames)."""
    orders = np.arange(1, count + 1)
    lifter = 1 + _LIFTER / 2 * np.sin(np.pi * orders / _LIFTER)
    basis = (lifter[:, None] * filterbanks.cosine_basis(orders, BANDS)).astype(np.float32)
    return np.einsum("im,mt->it", basis, np.log(np.maximum(FULL_SCALE**2 * energies, 1)))


def padded_contours(contours: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """As float64 and all of one length, with NaN after the end of the shorter ones."""
    length = max(map(len, contours.values()))
    return {
        name: np.append(values, np.full(length - len(values), np.nan)) for name, values in contours.items()
    }
