"""A recording every 10 ms: its spectrum, level, pitch and timbre."""

from typing import NamedTuple

import ndonnx as ndx
import numpy as np
from ndonnx import Array

from phonate.dsp.spectra.filterbanks import mel, mel_to_hertz, triangles
from phonate.graph import limits
from phonate.graph.limits import FRAME_RATE_HZ, RATE_HZ
from phonate.graph.source import arrays
from phonate.graph.source.arrays import TINY, constant, product, real

HOP = RATE_HZ // FRAME_RATE_HZ
_HOPS = 5  # three periods of the deepest voice
WINDOW = np.sin(np.pi * (np.arange(_HOPS * HOP) + 0.5) / (_HOPS * HOP)) ** 2
BIN_HZ = RATE_HZ / 512
# Below lie wind and handling noise. Above, resamplers and codecs differ more than voices do.
HZ = np.arange(4, 244) * BIN_HZ

LAG_STEP = 0.5  # samples
LAGS = np.arange(np.floor(RATE_HZ / limits.MAX_F0_HZ) - 2, RATE_HZ / limits.MIN_F0_HZ + 4, LAG_STEP)
_PITCH_STEP_ST = 1 / 3
PITCHES_ST = np.arange(12 * np.log2(limits.MIN_F0_HZ), 12 * np.log2(limits.MAX_F0_HZ), _PITCH_STEP_ST)
"""The pitches that are tried, in semitones above 1 Hz."""
_LAG_OF_EACH_PITCH = np.rint((RATE_HZ / 2 ** (PITCHES_ST / 12) - LAGS[2]) / LAG_STEP).astype(np.int64)
_SALIENT_BINS = int((HZ < 2600).sum())
# A formant rings by itself at high pitches, so that much correlation there is no evidence.
_RINGING = np.interp(2 ** (PITCHES_ST / 12), [230, 600], [0, 0.45])
_PRIMES = (1, 2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41)

_MIN_PERIODICITY = 0.45
_MAX_PITCH_STEP_ST = 2.5
MEL_BANDS = 12
_MEL_BANDS = triangles(HZ, mel_to_hertz(np.linspace(mel(150), mel(3600), MEL_BANDS + 2)))
_BROAD_BANDS = triangles(HZ, np.array([100.0, 400, 800, 1250, 1800, 2500, 3400]))
# Shares of a frame's power. Fainter bands hold the background.
_ENVELOPE_FLOOR, _BROAD_FLOOR = 3e-4, 3e-3
_SYLLABLE = 16  # frames


class Frames(NamedTuple):
    """Every field has one row for each 10 ms."""

    places: Array
    cosines: Array
    sines: Array
    """The spectrum at `HZ`, with its phase taken at the frame's centre."""
    power: Array
    """Its square, which sums to the frame's mean square."""
    level_db: Array
    correlation: Array
    """The normalised autocorrelation at `LAGS`."""
    salience: Array
    """How well each of `PITCHES_ST` explains the spectrum."""
    pitch_st: Array
    """The most salient pitch, which is coarse and can slip by an octave."""
    periodicity: Array
    """The correlation at that pitch."""
    voiced: Array
    """Whether the frame is periodic, at about the pitch of a frame that it does not overlap."""
    envelope_db: Array
    """The shares of the mel bands in the power, less their mean."""
    timbre_change_db: Array
    """How much the balance of six broad bands changes over a syllable's length."""


def analyse_frames(samples: Array) -> Frames:
    """`samples` are at RATE_HZ."""
    cosines, sines = _spectrum(samples)
    power = cosines * cosines + sines * sines
    total = ndx.sum(power, axis=1)
    level_db = ndx.maximum(arrays.decibels(total), limits.SILENCE_DBFS)
    shares = power / (total + TINY)[:, None]
    correlation = autocorrelation(shares)

    # A formant can pass the sieve and a subharmonic can correlate, but only the pitch does both.
    repetition = ndx.clip(arrays.gather(_nearby_peaks(correlation.mT), _LAG_OF_EACH_PITCH).mT, 0.0, 1.0)
    sieved = product(ndx.sqrt(ndx.sqrt(shares[:, :_SALIENT_BINS])), _harmonic_sieves())
    telling = ndx.maximum(repetition - constant(_RINGING), 0.0) / constant(1 - _RINGING)
    salience = sieved * telling * ndx.sqrt(telling)
    best = ndx.argmax(salience + arrays.later(salience, 1) + arrays.later(salience, -1), axis=1)
    pitch_st = arrays.gather(PITCHES_ST, best)
    periodicity = arrays.each_row(repetition, best)

    goes_on = ndx.abs(arrays.later(pitch_st, _HOPS) - pitch_st) < _MAX_PITCH_STEP_ST
    voiced = (goes_on | arrays.later(goes_on, -_HOPS)) & (
        arrays.sliding_mean(periodicity, 1) > _MIN_PERIODICITY
    )
    voiced = voiced & (level_db > limits.MIN_LEVEL_DBFS)
    envelope_db = _centred(arrays.decibels(product(shares, _MEL_BANDS.T) + _ENVELOPE_FLOOR))
    broad_db = _centred(
        arrays.decibels(arrays.sliding_mean(product(shares, _BROAD_BANDS.T), 2) + _BROAD_FLOOR)
    )
    change = arrays.later(broad_db, _SYLLABLE // 2) - arrays.later(broad_db, -_SYLLABLE // 2)
    return Frames(
        places=ndx.arange(arrays.length(total)),
        cosines=cosines,
        sines=sines,
        power=power,
        level_db=level_db,
        correlation=correlation,
        salience=salience,
        pitch_st=pitch_st,
        periodicity=periodicity,
        voiced=voiced,
        envelope_db=envelope_db,
        timbre_change_db=ndx.sqrt(arrays.mean(change * change)),
    )


def autocorrelation(shares: Array) -> Array:
    """From spectra that sum to 1. Dividing by the window's own autocorrelation undoes its taper."""
    own = np.correlate(WINDOW, WINDOW, "full")[len(WINDOW) - 1 :]
    taper = np.interp(LAGS, np.arange(len(own)), own / own[0])
    return product(shares, np.cos(2 * np.pi * np.outer(HZ, LAGS) / RATE_HZ) / taper)


def hertz(pitch_st: Array) -> Array:
    return ndx.exp(pitch_st * float(np.log(2) / 12))


def semitones(hz: Array) -> Array:
    return ndx.log(hz) * float(12 / np.log(2))


def _centred(rows: Array) -> Array:
    return rows - arrays.mean(rows)[:, None]


def _spectrum(samples: Array) -> tuple[Array, Array]:
    hops = arrays.whole(real(arrays.length(samples)) / HOP)
    blocks = arrays.padded(ndx.reshape(samples[: hops * HOP], (-1, HOP)), _HOPS // 2, _HOPS // 2)
    # The window is symmetric, so folding each frame about its centre halves the matrix products.
    reversed_blocks = ndx.flip(blocks, axis=1)
    half = HOP // 2
    after = ndx.concat([blocks[2:-2, half:], blocks[3:-1, :], blocks[4:, :]], axis=1)
    before = ndx.concat(
        [reversed_blocks[2:-2, half:], reversed_blocks[1:-3, :], reversed_blocks[:-4, :]], axis=1
    )
    phases = 2 * np.pi * np.outer(np.arange(len(WINDOW) // 2) + 0.5, HZ) / RATE_HZ
    weights = WINDOW[len(WINDOW) // 2 :, None] * np.sqrt(2 * BIN_HZ / RATE_HZ / np.sum(WINDOW**2))
    return product(after + before, weights * np.cos(phases)), product(
        before - after, weights * np.sin(phases)
    )


def _harmonic_sieves() -> np.ndarray:
    """For each pitch, a weight on its first and prime harmonics and a penalty between them, as in Camacho's SWIPE′.

    Leaving out the other harmonics is what keeps half the pitch from scoring as well, even in diplophonia.
    """
    hz = HZ[:_SALIENT_BINS, None]
    multiples = hz / 2 ** (PITCHES_ST / 12)
    distances = np.abs(multiples - np.array(_PRIMES)[:, None, None])
    lobes = np.select([distances < 0.25, distances < 0.75], [1, 0.5]).sum(axis=0)
    sieves = lobes * np.cos(2 * np.pi * multiples) / np.sqrt(hz)
    # The window blurs the close harmonics of a deep voice, which would otherwise score low.
    return sieves / np.linalg.norm(np.maximum(sieves, 0), axis=0) * (1 + (75 / 2 ** (PITCHES_ST / 12)) ** 2)


def _nearby_peaks(by_lag: Array) -> Array:
    """The highest value within a sample of each lag, since the pitches that are tried lie that far apart."""
    pairs = ndx.maximum(by_lag[:-2, :], by_lag[2:, :])
    return ndx.maximum(ndx.maximum(pairs[:-2, :], pairs[2:, :]), pairs[1:-1, :])
