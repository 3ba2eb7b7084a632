"""The smoothed contours behind AVEC 2013, as float32 arrays of shape (contours, frames)."""

import functools
from typing import NamedTuple

import numpy as np

from phonate.dsp.lanes import LANES, from_blocks, new_block
from phonate.dsp.spectra import filterbanks
from phonate.dsp.spectra.block_fft import BlockFft
from phonate.dsp.spectra.shape import SHAPE_ROWS, BinWeights, describe_shape, spectral_flux
from phonate.dsp.spectra.short_time import hamming
from phonate.dsp.statistics.frame_sums import zero_crossing_rates
from phonate.dsp.statistics.smoothing import moving_average, nonzero_moving_average
from phonate.dsp.voice.frame_perturbation import frame_perturbation
from phonate.features.analysis import Analysis
from phonate.features.standard import steps
from phonate.features.standard.names.avec2013 import ENERGY_BANDS_HZ, MFCCS

PITCH = steps.PitchSettings(axis_start_hz=20, range_hz=(42, 620), decision_lag_frames=90, gate_rms=0.0008)

_SHORT_FRAME_MS = 25
_CYCLE_SEARCH_WIDTH = 0.25


class _Weights(NamedTuple):
    bands: BinWeights  # the Bark bands, the mel bands, then the energy bands
    bark_centres_hz: np.ndarray
    sharpness: np.ndarray


@functools.lru_cache(maxsize=8)
def _weights(rate: int) -> _Weights:
    hertz = steps.bin_frequencies(rate, _SHORT_FRAME_MS)
    bark, centres_hz = steps.band_filters(hertz, filterbanks.bark, filterbanks.bark_to_hertz)
    mel, _ = steps.band_filters(hertz, filterbanks.mel, filterbanks.mel_to_hertz)
    energy = [filterbanks.band_weights(hertz, *band) / (len(hertz) - 1) for band in ENERGY_BANDS_HZ]
    z = filterbanks.bark(hertz)
    sharpness = 0.11 * z * (1 + (np.maximum(z - 16, 0) / 4) ** np.log2(3))
    return _Weights(BinWeights(np.vstack([bark, mel, *energy])), centres_hz, sharpness.astype(np.float32))


def spectral_contours(analysis: Analysis) -> np.ndarray:
    """The rows of SPECTRAL, over all short frames."""
    rate, samples = analysis.audio.rate, analysis.of(steps.quantised)
    frame, weights = steps.framing(rate, _SHORT_FRAME_MS), _weights(rate)
    fft = BlockFft(samples, frame, hamming(frame.length))
    power, previous = new_block(fft.bins), np.zeros(fft.bins - 1, np.float32)
    bands, shape, flux = (
        np.empty((fft.blocks, rows, LANES), np.float32)
        for rows in (weights.bands.outputs, len(SHAPE_ROWS), 1)
    )
    for block, magnitudes in enumerate(fft):
        np.square(magnitudes, out=power)
        weights.bands.apply(power, bands[block])
        describe_shape(power, weights.sharpness, shape[block])
        spectral_flux(magnitudes[1:], previous, flux[block])

    bands, shape, flux = (from_blocks(blocks, frame.count(len(samples))) for blocks in (bands, shape, flux))
    flux[0, 0] = 0
    bark, mel, energies = np.split(bands, [steps.BANDS, 2 * steps.BANDS])
    *roll_offs, entropy, variance, skewness, kurtosis, sharpness, harmonicity, log2_flatness = shape
    bin_hz = steps.bin_frequencies(rate, _SHORT_FRAME_MS)[1]
    rows = [
        steps.loudness(bark, weights.bark_centres_hz),
        zero_crossing_rates(samples, frame),
        energies,
        np.array(roll_offs) * bin_hz,
        *(flux, entropy, variance * bin_hz**2, skewness, kurtosis, sharpness, harmonicity),
        np.exp2(log2_flatness),
        steps.cepstra(mel, MFCCS),
    ]
    return moving_average(np.vstack(rows, dtype=np.float32))


def voicing_contours(analysis: Analysis) -> np.ndarray:
    """The rows of VOICING, over the frames whose pitch is decided."""
    rate = analysis.audio.rate
    f0, voicing, decided = analysis.of(steps.pitch, PITCH)
    hop = steps.framing(rate, steps.LONG_FRAME_MS).hop
    cycles = frame_perturbation(analysis.of(steps.quantised), rate, hop, f0[:decided], _CYCLE_SEARCH_WIDTH)
    pitch = nonzero_moving_average(np.array([f0, voicing]))[:, :decided]
    return np.vstack([pitch, nonzero_moving_average(np.array(cycles))])
