"""The default features: the mean, the spread and the swings of a few contours of the vowel."""

import ndonnx as ndx
import numpy as np
from ndonnx import Array
from scipy.signal import firwin

from phonate.dsp.spectra.filterbanks import cosine_basis, mel, mel_to_hertz, triangles
from phonate.graph import names
from phonate.graph.limits import FRAME_RATE_HZ
from phonate.graph.source import arrays
from phonate.graph.source.arrays import TINY, constant, product, real
from phonate.graph.source.contours import Contours
from phonate.graph.source.frames import HZ, Frames, hertz
from phonate.graph.source.takes import Takes

_MEL_BANDS = 20
_FLOOR = 1e-6  # of a frame's power; fainter parts of the spectrum hold the recorder's noise
_LEAST_NOISE_SHARE = 0.002
_PROMINENCE_BINS = int((HZ < 2500).sum())
_TREND_REACH = 30  # frames; what changes more slowly is a drift or a fade, and no swing
_SWING_TAPS = 41
_SMALLEST_SWING = 1e-3
_ALL = [f"{contour}_{summary}" for contour in names.CONTOURS for summary in names.SUMMARIES]


def features(frames: Frames, takes: Takes, vowel: Contours) -> Array:
    """The values of `names.FEATURES`. Takes are measured apart, and count by their length."""
    shares = arrays.shares_of(frames.power)
    values = ndx.concat(
        [
            ndx.stack(
                [vowel.pitch_st, hnr_db(vowel), _prominence_db(shares, vowel), frames.level_db], axis=1
            ),
            _cepstra(shares),
        ],
        axis=1,
    )
    weights = real(takes.inside) * vowel.weights
    total = ndx.sum(weights, axis=1) + TINY
    weights = weights / total[:, None]
    means = product(weights, values)
    centred = values - product(real(takes.inside).mT, means)
    spreads = product(weights, ndx.abs(centred))

    swings = product(weights, _swings(centred, vowel.weights))
    swings = ndx.reshape(swings, (-1, len(names.CONTOURS), len(names.MODULATION_BANDS_HZ)))
    sizes = ndx.log(ndx.concat([spreads[:, :, None], swings], axis=2) + _SMALLEST_SWING)
    each_take = ndx.reshape(ndx.concat([means[:, :, None], sizes], axis=2), (-1, len(_ALL)))
    return arrays.gather(
        arrays.weighted_mean(each_take, total), np.array([_ALL.index(name) for name in names.FEATURES])
    )


def timbre(frames: Frames, takes: Takes) -> Array:
    """The log shares of `names.TIMBRE_BANDS_HZ`, with each frame's energy as its weight."""
    bands = np.array([(low <= HZ) & (high > HZ) for low, high in names.TIMBRE_BANDS_HZ], float)
    energies = product(frames.power, bands.T) + TINY
    total = ndx.sum(energies, axis=1)
    return arrays.weighted_mean(ndx.log(energies / total[:, None]), total * arrays.count(takes.inside, 0))


def hnr_db(vowel: Contours) -> Array:
    harmonic = ndx.clip(vowel.correlation, 0.1, 1.0)
    return arrays.decibels(harmonic / (1 + _LEAST_NOISE_SHARE - harmonic))


def _prominence_db(shares: Array, vowel: Contours) -> Array:
    """The depth of the harmonic ripple in the log spectrum, which is the cepstrum at the pitch."""
    spectrum_db = arrays.decibels(shares[:, :_PROMINENCE_BINS] + _FLOOR)
    ripple = ndx.cos(constant(2 * np.pi * HZ[:_PROMINENCE_BINS]) / hertz(vowel.pitch_st)[:, None])
    taper = np.hanning(_PROMINENCE_BINS + 2)[1:-1]
    return product((spectrum_db - arrays.mean(spectrum_db)[:, None]) * ripple, 2 * taper / taper.sum())


def _cepstra(shares: Array) -> Array:
    bands = triangles(HZ, mel_to_hertz(np.linspace(mel(80), mel(3600), _MEL_BANDS + 2)))
    bands_db = arrays.decibels(product(shares, bands.T) + 10 * _FLOOR)
    return product(bands_db, cosine_basis(range(1, names.CEPSTRA + 1), _MEL_BANDS).T)


def _swings(centred: Array, weights: Array) -> Array:
    """The size of each contour's swing in each band, shape (frames, contours × bands)."""
    rows = centred.mT
    bell = np.hanning(2 * _TREND_REACH + 3)[None, 1:-1]
    sums = arrays.filtered(ndx.concat([rows * weights, weights[None, :]]), bell)[:, 0, :]
    residue = (rows - sums[:-1, :] / (sums[-1, :] + TINY)) * weights
    bands = [
        firwin(_SWING_TAPS, band, pass_zero=False, fs=FRAME_RATE_HZ, window="hann")
        for band in names.MODULATION_BANDS_HZ
    ]
    swings = ndx.abs(arrays.filtered(residue, np.array(bands)))
    return ndx.reshape(swings, (len(names.CONTOURS) * len(bands), -1)).mT
