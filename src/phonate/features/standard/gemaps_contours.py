"""The unsmoothed contours behind GeMAPS and eGeMAPS, as float32 arrays under their standard names."""

import functools
from typing import NamedTuple

import numpy as np

from phonate.dsp.framing import Framing
from phonate.dsp.lanes import LANES, from_blocks, new_block
from phonate.dsp.spectra import filterbanks, lpc
from phonate.dsp.spectra.block_fft import BlockFft
from phonate.dsp.spectra.shape import BinWeights, spectral_flux
from phonate.dsp.spectra.short_time import hamming
from phonate.dsp.voice.frame_perturbation import frame_perturbation
from phonate.dsp.voice.harmonics import UNDEFINED_DB, autocorrelation_hnr, harmonic_levels
from phonate.features.analysis import Analysis
from phonate.features.standard import steps
from phonate.features.standard.names.egemaps import FORMANTS, MFCCS

SHORT_FRAME_MS = 20
PITCH = steps.PitchSettings(
    axis_start_hz=25, range_hz=(55, 1000), decision_lag_frames=40, gate_rms=0.001, keeps_spectra=True
)

_SEMITONE_BASE_HZ = 27.5
_CYCLE_SEARCH_WIDTH = 0.10
_POWER_FLOOR = 1e-14
_ALPHA_SPLIT_HZ = 1000
_HAMMARBERG_SPLIT_HZ = 2000
_UPPER_LIMIT_HZ = 5000
_SLOPE_BANDS_HZ = ((0, 500), (500, 1500))
_FORMANT_RATE_HZ = 11_000
_FORMANT_RANGE_HZ = (50, 5450)
_LPC_ORDER = 11


class _Weights(NamedTuple):
    bands: BinWeights  # of power: the mel bands, then the alpha ratio's low and high band
    centres_hz: np.ndarray
    slopes: np.ndarray  # of the levels of the lowest bins
    resampling: BinWeights  # of the complex spectrum


@functools.lru_cache(maxsize=8)
def _weights(rate: int) -> _Weights:
    hertz = steps.bin_frequencies(rate, SHORT_FRAME_MS)
    mel, centres_hz = steps.band_filters(hertz, filterbanks.mel, filterbanks.mel_to_hertz)
    alpha = [hertz < _ALPHA_SPLIT_HZ, (hertz >= _ALPHA_SPLIT_HZ) & (hertz <= _UPPER_LIMIT_HZ)]
    slopes = np.array([_slope_weights(hertz, *band) for band in _SLOPE_BANDS_HZ])
    return _Weights(
        BinWeights(np.vstack([mel, *alpha])),
        centres_hz,
        slopes[:, hertz <= _SLOPE_BANDS_HZ[-1][1]].astype(np.float32),
        BinWeights(_resampling_weights(steps.framing(rate, SHORT_FRAME_MS), rate)),
    )


def _slope_weights(hertz: np.ndarray, low_hz: float, high_hz: float) -> np.ndarray:
    """The standard's slope in dB/Hz. It counts one bin too few for a least-squares fit, so level moves it."""
    weights = filterbanks.band_weights(hertz, low_hz, high_hz)
    weighted = weights * hertz
    count = np.count_nonzero(hertz <= high_hz) - np.count_nonzero(hertz <= low_hz)
    return (count * weighted - weighted.sum() * weights) / (count * np.sum(weighted**2) - weighted.sum() ** 2)


def _resampling_weights(frame: Framing, rate: int) -> np.ndarray:
    """An inverse DFT of the lowest bins at 11 kHz. As in the standard, it starts in the frame's padding."""
    samples = int(frame.length * _FORMANT_RATE_HZ / rate + 0.5)
    bins = min(frame.size, samples) // 2
    angles = 2 * np.pi * np.outer(np.arange(samples), np.arange(bins)) * frame.length / (frame.size * samples)
    return np.stack([np.cos(angles), -np.sin(angles)], axis=2).reshape(samples, -1) * (2 / frame.size)


def spectral_contours(analysis: Analysis) -> dict[str, np.ndarray]:
    """Everything that is measured on the short frames, voiced or not."""
    rate, samples = analysis.audio.rate, analysis.of(steps.quantised)
    frame, weights = steps.framing(rate, SHORT_FRAME_MS), _weights(rate)
    hertz = steps.bin_frequencies(rate, SHORT_FRAME_MS)
    split, flux_bins = np.searchsorted(hertz, [_HAMMARBERG_SPLIT_HZ, _UPPER_LIMIT_HZ])
    peak_bins = int(np.count_nonzero(hertz <= _UPPER_LIMIT_HZ))

    fft = BlockFft(samples, frame, hamming(frame.length))
    power, resampled = new_block(max(weights.bands.bins, peak_bins)), new_block(weights.resampling.outputs)
    precise, previous = new_block(len(resampled), np.float64), np.zeros(flux_bins, np.float32)
    bands, flux = (np.empty((fft.blocks, rows, LANES), np.float32) for rows in (weights.bands.outputs, 1))
    lowest = np.empty((peak_bins, fft.blocks, LANES), np.float32)
    correlations = np.empty((fft.blocks, _LPC_ORDER + 1, LANES))
    for block, magnitudes in enumerate(fft):
        np.square(magnitudes[: len(power)], out=power)
        weights.bands.apply(power, bands[block])
        lowest[:, block] = power[:peak_bins]
        spectral_flux(magnitudes[:flux_bins], previous, flux[block])
        weights.resampling.apply(fft.spectrum, resampled)
        precise[:] = resampled
        lpc.lagged_products(precise, correlations[block])

    count = frame.count(len(samples))
    bands, flux, correlations = (from_blocks(blocks, count) for blocks in (bands, flux, correlations))
    lowest = lowest.reshape(peak_bins, -1)[:, :count]
    peaks = [part.max(axis=0, initial=0) for part in (lowest[:split], lowest[split:])]
    levels = _decibels(np.maximum(lowest[: weights.slopes.shape[1]], _POWER_FLOOR))
    slopes = np.einsum("sk,kt->st", weights.slopes, levels)
    flux[0, 0] = 0
    mel, (low, high) = bands[: steps.BANDS], bands[steps.BANDS :]
    return {
        "loudness": steps.loudness(mel, weights.centres_hz),
        "alphaRatio": _ratio_db(high, low),
        "hammarbergIndex": _ratio_db(*peaks),
        "slope0-500": slopes[0],
        "slope500-1500": slopes[1],
        "spectralFlux": flux[0],
        **{f"mfcc{i}": values for i, values in enumerate(steps.cepstra(mel, MFCCS), 1)},
        **_formant_contours(correlations.T),
    }


def _decibels(power: np.ndarray) -> np.ndarray:
    return np.float32(10 / np.log(10)) * np.log(power)  # NumPy vectorises this logarithm, but not log10


def _ratio_db(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    floored = np.maximum(numerator, _POWER_FLOOR)
    return _decibels(np.divide(floored, denominator, out=np.ones_like(floored), where=denominator > 0))


def _formant_contours(correlations: np.ndarray) -> dict[str, np.ndarray]:
    """The standard takes the roots of 1 − Σ aₖ·z⁻ᵏ, not of the predictor: these are not phonetic formants."""
    polynomials = lpc.levinson(correlations)[0]
    polynomials[:, 1:] *= -1
    found = lpc.resonances(lpc.polynomial_roots(polynomials), _FORMANT_RATE_HZ, *_FORMANT_RANGE_HZ)
    frequencies, bandwidths = np.fmax(np.array(found, np.float32), 0)  # a missing one is 0
    return {
        f"F{n + 1}{quantity}": values[:, n]
        for n in range(FORMANTS)
        for quantity, values in (("frequency", frequencies), ("bandwidth", bandwidths))
    }


def voice_contours(analysis: Analysis) -> dict[str, np.ndarray]:
    """Everything that needs the pitch. In unvoiced frames the amplitudes are −201 and the rest 0."""
    rate, samples = analysis.audio.rate, analysis.of(steps.quantised)
    frame = steps.framing(rate, steps.LONG_FRAME_MS)
    f0 = analysis.of(steps.pitch, PITCH).hertz
    voiced = f0 > 0
    cycles = frame_perturbation(samples, rate, frame.hop, f0, _CYCLE_SEARCH_WIDTH, with_hnr=False)
    lags = np.divide(rate, f0, out=np.zeros(len(f0)), where=voiced).astype(np.int64)

    spectral = analysis.of(spectral_contours)
    formants = np.column_stack([spectral[f"F{n + 1}frequency"][: len(f0)] for n in range(FORMANTS)])
    bin_hz = steps.bin_frequencies(rate, steps.LONG_FRAME_MS)[1]
    second, third, *near_formants = harmonic_levels(
        analysis.of(steps.long_spectra).read(keeping=False), f0 / bin_hz, formants / bin_hz
    ).T

    def difference(level: np.ndarray) -> np.ndarray:
        return np.where(voiced, np.clip(second - level, UNDEFINED_DB, -UNDEFINED_DB), 0)

    def known(levels: np.ndarray, otherwise: float) -> np.ndarray:
        return np.where(np.isnan(levels), otherwise, levels)

    return {
        "F0semitoneFrom27.5Hz": 12 * np.log2(np.maximum(f0 / _SEMITONE_BASE_HZ, 1)),
        "jitterLocal": cycles.jitter,
        "shimmerLocaldB": 20 * np.log10(1 + cycles.shimmer),
        "HNRdBACF": autocorrelation_hnr(samples, frame, analysis.of(steps.long_window), lags),
        # The standard counts harmonics from 0, so its "H1" is at twice the pitch.
        "logRelF0-H1-H2": difference(third),
        "logRelF0-H1-A3": difference(known(near_formants[2], -UNDEFINED_DB)),
        **{
            f"F{n}amplitudeLogRelF0": np.where(voiced, known(levels, 0), UNDEFINED_DB)
            for n, levels in enumerate(near_formants, 1)
        },
    }
