"""How much of a recording is the room's echo.

In the direct sound, the harmonics keep their phases relative to each other while the pitch moves. A room turns
each harmonic's phase by its own amount, and by another as soon as the pitch changes a little. A rough or trembling
voice moves the phases too, but it moves the pitch far more, so the one is measured against the other.
"""

import ndonnx as ndx
import numpy as np
from ndonnx import Array

from phonate.graph.source import arrays
from phonate.graph.source.arrays import TINY, constant, real
from phonate.graph.source.contours import Contours
from phonate.graph.source.frames import BIN_HZ, HZ, Frames, hertz

_HARMONICS = np.arange(1.0, 10)
_HIGHEST_HZ = 3550.0
_LEAST_PHASE_NOISE = 0.1  # square radians
_PHASE_STEP, _PITCH_STEP = 12, 5  # frames
_LARGEST_PITCH_STEP_ST = 2.0
_USUAL_MOVEMENT_ST, _LEAST_MOVEMENT_ST, _USUAL_F0_HZ = 0.1, 0.03, 170.0
# The same room turns the phases further in a voice that moves more, or is higher, by these powers.
_MOVEMENT_POWER, _F0_POWER = 0.26, 0.2

Complex = tuple[Array, Array]


def echo(frames: Frames, vowel: Contours) -> Array:
    """From about 0.3 close to the mouth to over 1 across a room."""
    f0_hz = hertz(arrays.sliding_mean(vowel.pitch_st, 1))[:, None]
    bins = _bins(f0_hz * constant(_HARMONICS))
    cosines, sines = (ndx.take_along_axis(part, bins, axis=1) for part in (frames.cosines, frames.sines))
    power = cosines * cosines + sines * sines + TINY
    # The second difference across harmonics does not depend on where in the cycle the frame falls.
    x, y = _phase_steps(_phase_steps((cosines / ndx.sqrt(power), sines / ndx.sqrt(power))))
    dx, dy = arrays.later(x, _PHASE_STEP) - x, arrays.later(y, _PHASE_STEP) - y
    turns = arrays.weighted_mean(
        ndx.sqrt(dx * dx + dy * dy), vowel.weights * arrays.later(vowel.weights, _PHASE_STEP)
    )

    # Breath turns the phase of a weak harmonic as well, so each counts by how far it stands above the noise beside it.
    beside = ndx.take_along_axis(frames.power, _bins(f0_hz * constant(np.r_[0, _HARMONICS] + 0.5)), axis=1)
    beside = arrays.weighted_mean(ndx.log(beside + TINY), vowel.weights)
    noise = ndx.exp((beside[1:] + beside[:-1]) / 2 - arrays.weighted_mean(ndx.log(power), vowel.weights))
    doubt = _LEAST_PHASE_NOISE + noise[2:] + 4 * noise[1:-1] + noise[:-2]
    typical_hz = hertz(arrays.weighted_mean(vowel.pitch_st, vowel.weights))
    turn = arrays.weighted_mean(
        turns, real(typical_hz * constant(_HARMONICS[2:]) < _HIGHEST_HZ) / (doubt * doubt)
    )

    steps = ndx.minimum(
        ndx.abs(arrays.later(vowel.pitch_st, _PITCH_STEP) - vowel.pitch_st), _LARGEST_PITCH_STEP_ST
    )
    movement = arrays.weighted_mean(steps, vowel.weights * arrays.later(vowel.weights, _PITCH_STEP))
    movement = ndx.maximum(movement, _LEAST_MOVEMENT_ST) / _USUAL_MOVEMENT_ST
    return turn / (movement**_MOVEMENT_POWER * (typical_hz / _USUAL_F0_HZ) ** _F0_POWER)


def _bins(hz: Array) -> Array:
    return arrays.whole(ndx.clip((hz - float(HZ[0])) / BIN_HZ + 0.5, 0.0, len(HZ) - 1.0))


def _phase_steps(phasors: Complex) -> Complex:
    """Each column's phase less that of the column before it."""
    x, y = phasors
    return x[:, 1:] * x[:, :-1] + y[:, 1:] * y[:, :-1], y[:, 1:] * x[:, :-1] - x[:, 1:] * y[:, :-1]
