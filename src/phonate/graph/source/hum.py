"""Finding mains hum, so that it can be subtracted. Unlike a voice's harmonics, its lines keep their phase."""

from typing import NamedTuple

import ndonnx as ndx
import numpy as np
from ndonnx import Array

from phonate.graph.limits import RATE_HZ
from phonate.graph.source import arrays
from phonate.graph.source.arrays import TINY, constant, product, real

_BLOCK = RATE_HZ // 10  # a whole number of cycles at both 50 and 60 Hz
_LINES_HZ = np.union1d(np.arange(50, 701, 50), np.arange(60, 701, 60))
_FUNDAMENTALS_HZ = np.array([50, 60])
_LOW_HARMONICS = 3
_MAX_OVER_LOW = 3.0  # in power
_COHERENCE_STEP = 5  # blocks
_MIN_COHERENCE = 0.85
_MAX_DETUNING = 0.008
_FAINTEST_SHARE = 3e-4  # of the recording's power; fainter hum lies under the noise of most voices
_SMOOTHING_REACH = 3  # blocks
_VOICE_PITCHES_HZ = _LINES_HZ[(_LINES_HZ >= 100) & (_LINES_HZ <= 400)]
_MIN_REPETITION = 0.6
_MAX_BUZZ_ERROR = 3e-4


class Hum(NamedTuple):
    samples: Array
    """The hum by itself: zeros if there is none."""
    is_all: Array
    """Whether the recording's main sound is itself a buzz at a pitch of the mains."""


def find_hum(samples: Array) -> Hum:
    """`samples` are at RATE_HZ, with no offset."""
    size = arrays.length(samples)
    blocks = ndx.reshape(arrays.padded(samples, 0, (-size) % _BLOCK), (-1, _BLOCK))
    times = np.arange(_BLOCK) / RATE_HZ
    phases = 2 * np.pi * np.outer(times, _LINES_HZ)
    waves = np.hstack([np.cos(phases), np.sin(phases)])
    rising = np.sin(np.pi / 2 * (np.arange(_BLOCK) + 0.5) / _BLOCK) ** 2

    # Each line's cosine and sine amplitudes under a Hann window over each two whole blocks.
    inner = blocks[:-1, :]
    amplitudes = product((inner * constant(rising))[:-1, :] + (inner * constant(1 - rising))[1:, :], waves)
    amplitudes = amplitudes * (2 / _BLOCK)
    coherence, _, power = _rotation(amplitudes, _COHERENCE_STEP)
    step_coherence, turn, _ = _rotation(amplitudes, 1)
    least_turn = np.cos(np.minimum(2 * np.pi * _LINES_HZ * _MAX_DETUNING * _BLOCK / RATE_HZ, np.pi))
    steady = (coherence > _MIN_COHERENCE) & (turn > constant(least_turn))
    share = power / (2 * arrays.mean(samples * samples) + TINY)
    strong = real(steady & (share > _FAINTEST_SHARE))

    # A high harmonic of a voice can rest on a line by chance, so those lines count only with a strong low one.
    # A low line beside a harmonic of the voice does not look steady, but its fundamental gives it away.
    multiples = _LINES_HZ / _FUNDAMENTALS_HZ[:, None]
    series = multiples % 1 == 0
    low = series & (multiples <= _LOW_HARMONICS)
    backed = _MAX_OVER_LOW * product(power * strong, 1.0 * low.T @ series) > power
    present = (steady & backed) | (product(strong, 1.0 * (multiples == 1).T @ low) > 0)

    own = _lines_of_main_sound(samples)
    removed = real(present & ~own)
    smooth = arrays.sliding_mean(arrays.sliding_mean(amplitudes, _SMOOTHING_REACH), _SMOOTHING_REACH - 1)
    at_edges = arrays.padded(smooth * ndx.concat([removed, removed]), 1, 2, "edge")
    tones = product(at_edges, waves.T)
    hum = tones[:-1, :] * constant(1 - rising) + tones[1:, :] * constant(rising)

    own_power = power * real(own)
    is_all = ndx.sum(own_power * step_coherence) > (1 - _MAX_BUZZ_ERROR) * ndx.sum(own_power) + TINY
    return Hum(ndx.reshape(hum, (-1,))[:size], is_all)


def _rotation(amplitudes: Array, step: int) -> tuple[Array, Array, Array]:
    """How evenly each line turns in `step` blocks (0 to 1), the cosine of that turn, and its squared amplitude."""
    cosines, sines = amplitudes[:, : len(_LINES_HZ)], amplitudes[:, len(_LINES_HZ) :]
    now, then = (cosines[step:, :], sines[step:, :]), (cosines[:-step, :], sines[:-step, :])
    along = arrays.mean(now[0] * then[0] + now[1] * then[1], 0)
    across = arrays.mean(now[0] * then[1] - now[1] * then[0], 0)
    squares = cosines * cosines + sines * sines
    power = arrays.mean(squares[step:, :] + squares[:-step, :], 0) / 2
    size = ndx.sqrt(along * along + across * across)
    return size / (power + TINY), along / (size + TINY), power


def _lines_of_main_sound(samples: Array) -> Array:
    """The lines that are harmonics of a pitch at which the whole recording repeats. A steady voice must keep them."""
    size = arrays.length(samples)
    places = arrays.whole(constant(np.linspace(0, 1, 2048) ** 1.1) * real(size - RATE_HZ // 50))
    lags = np.r_[0, np.rint(RATE_HZ / _VOICE_PITCHES_HZ).astype(int)]
    lagged = arrays.gather(samples, places + constant(lags[:, None]))
    products = product(lagged, lagged[0, :])
    repeats = real(products[1:] > _MIN_REPETITION * products[0])
    return product(repeats, (_LINES_HZ % _VOICE_PITCHES_HZ[:, None] == 0).astype(float)) > 0
