"""Telling a held vowel from other sounds with a pitch: tones, rumble, speech, and a voice that the phone has faded."""

import ndonnx as ndx
import numpy as np
from ndonnx import Array

from phonate.graph.limits import FRAME_RATE_HZ
from phonate.graph.source import arrays
from phonate.graph.source.arrays import constant, count, gather, real
from phonate.graph.source.contours import Contours
from phonate.graph.source.frames import HZ, Frames, hertz
from phonate.graph.source.sounds import CALM_TIMBRE_CHANGE_DB, MAX_TIMBRE_CHANGE_DB

_MAIN_LOBE_HZ = 70.0
# Of a frame's power. A clean /i/ has nearly all of it in one harmonic, but never quite all.
_LEAST_OVERTONES = 2e-4
_CHANCE_OVERTONES, _DOUBTFUL_OVERTONES = 0.1, 0.45  # of the power outside the main peak
_PITCH_STEP, _STEADY_PITCH_ST, _LEAST_STEADY_SHARE = 5, 0.5, 0.28
_SURELY_STEADY_SHARE = 0.75
_LEAST_VOICED_SHARE = 0.2
_CLEAR_PERIODICITY, _LEAST_CLEAR_SHARE = 0.75, 0.07

_DIP_REACH = 15  # frames; a dip wider than twice this is a pause
_SYLLABLE_DIP_DB, _STOP_DIP_DB = 8.0, 13.0
_STOP_PERIODICITY = 0.6
_LEAST_SYLLABLES, _MAX_DIPS_PER_S = 3.0, 1.7

_FADE_DB = 15.0
_FADE_REACH = 25
_PLATEAU_DB = 3.0
_PLATEAU_FRAMES = 5


def is_not_a_voice(frames: Frames, vowel: Contours, inside: Array, sampled: Array) -> Array:
    """A tone, rumble or noise in a narrow band can repeat itself, but has no overtones."""
    power = gather(frames.power, sampled)
    shares = arrays.shares_of(power)
    main_hz = gather(HZ, ndx.argmax(shares, axis=1))
    rest = shares * real(ndx.abs(constant(HZ) - main_hz[:, None]) > _MAIN_LOBE_HZ)
    comb = ndx.cos(constant(2 * np.pi * HZ) / hertz(gather(vowel.pitch_st, sampled))[:, None])
    overtones, rest_share = arrays.mean(ndx.sum(rest * comb, axis=1)), arrays.mean(ndx.sum(rest, axis=1))
    keeps_pitch = inside & (
        ndx.abs(arrays.later(vowel.pitch_st, _PITCH_STEP) - vowel.pitch_st) < _STEADY_PITCH_ST
    )
    voiced, frames_inside = frames.voiced & inside, count(inside)
    steady_share = count(keeps_pitch) / frames_inside
    clear_share = count(voiced & (vowel.correlation > _CLEAR_PERIODICITY)) / frames_inside
    return (
        (overtones < _LEAST_OVERTONES + _CHANCE_OVERTONES * rest_share)
        | ((overtones < _DOUBTFUL_OVERTONES * rest_share) & (steady_share < _LEAST_STEADY_SHARE))
        | (count(voiced) < _LEAST_VOICED_SHARE * frames_inside)
        # A diplophonic voice never repeats clearly from one cycle to the next, but it keeps its pitch.
        | ((clear_share < _LEAST_CLEAR_SHARE) & (steady_share < _SURELY_STEADY_SHARE))
    )


def is_speech(frames: Frames, inside: Array) -> Array:
    """Syllables show as stops in the voice or as a changing timbre. Tremor dips in level, with neither."""
    depth = (
        -arrays.sliding_max(-arrays.sliding_max(frames.level_db, _DIP_REACH), _DIP_REACH) - frames.level_db
    )
    stopped = arrays.widened(frames.periodicity < _STOP_PERIODICITY, 2)
    dips, stops = (
        _onsets(mask & inside) for mask in (depth > _SYLLABLE_DIP_DB, (depth > _STOP_DIP_DB) & stopped)
    )
    many = ndx.maximum(count(inside) * (_MAX_DIPS_PER_S / FRAME_RATE_HZ), _LEAST_SYLLABLES)
    limit_db = ndx.where(dips >= many, constant(CALM_TIMBRE_CHANGE_DB), constant(MAX_TIMBRE_CHANGE_DB))
    loud = inside & (depth < _STOP_DIP_DB)
    return (stops >= many) | (2 * count(loud & (frames.timbre_change_db > limit_db)) > count(loud))


def _onsets(mask: Array) -> Array:
    """The number of stretches of True, counting those that nearly touch as one."""
    joined = arrays.widened(mask, 2)
    return count(joined[1:] & ~joined[:-1])


def fades(frames: Frames, inside: Array, pitch_st: Array) -> tuple[Array, Array]:
    """Whether the voice drops far and goes on steadily down there; and whether it then never comes back.

    A noise suppressor does that to a steady sound. A voice that runs out of breath, and its echo, keep falling.
    """
    level = frames.level_db
    flat = (
        arrays.sliding_max(level, _PLATEAU_FRAMES) + arrays.sliding_max(-level, _PLATEAU_FRAMES) < _PLATEAU_DB
    )
    # The faded voice may have been taken for a hum and left out, so the half second after a take counts too.
    goes_on = arrays.later(arrays.widened(inside, _FADE_REACH), -_FADE_REACH) & (
        ndx.abs(frames.pitch_st - pitch_st) < 1
    )
    inside = inside | goes_on
    in_take = ndx.where(inside, arrays.sliding_mean(level, _PLATEAU_FRAMES), -200.0)
    crests = arrays.sliding_max(in_take, FRAME_RATE_HZ // 2)
    before, after = arrays.later(crests, -FRAME_RATE_HZ // 2), arrays.later(crests, FRAME_RATE_HZ // 2)
    dropped = inside & frames.voiced & flat & (before - level > _FADE_DB)
    return count(dropped) >= _PLATEAU_FRAMES, count(
        dropped & (after - level < _PLATEAU_DB)
    ) >= _PLATEAU_FRAMES
