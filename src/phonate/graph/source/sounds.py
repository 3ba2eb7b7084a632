"""Cutting a recording into separate sounds, and describing each."""

from typing import NamedTuple

import ndonnx as ndx
import numpy as np
from ndonnx import Array

from phonate.graph.limits import FRAME_RATE_HZ, SILENCE_DBFS
from phonate.graph.source import arrays
from phonate.graph.source.arrays import TINY, constant, real
from phonate.graph.source.frames import PITCHES_ST, Frames

MAX_TIMBRE_CHANGE_DB = 3.0
"""Most frames of a held vowel change less than this, and most frames of speech change more."""
CALM_TIMBRE_CHANGE_DB = 2.0

_HALF_SECOND = FRAME_RATE_HZ // 2
_DB_PER_STEADINESS = 60.0  # a voice that is steady two thirds of the time outranks a hum 20 dB below it
_VOICE_RANGE_DB = 25.0
_LEAST_RANGE_DB = 10.0
_LEAST_PAUSE_DEPTH_DB = 13.0
_MAINS_ST, _MAINS_TOLERANCE_ST = 12 * np.log2([100, 120, 150, 180]), 0.3
_OVER_BACKGROUND_DB = 6.0
_QUIETEST_FRAMES = 12
_SAME_PITCH_ST = 2.5
_SHORTEST_SOUND = 8  # frames; a click is shorter


class Sounds(NamedTuple):
    """The stretches that stand above the background. There is always at least one."""

    sounding: Array
    """For each frame, whether it stands above the background. The other fields have a row for each sound."""
    starts: Array
    stops: Array
    seconds: Array
    level_db: Array
    pitch_st: Array
    envelope_db: Array
    voiced_share: Array
    changing_share: Array
    """The share of its frames whose timbre changes as speech does."""
    calm_share: Array


def find_sounds(frames: Frames) -> Sounds:
    sounding = _sounding(frames)
    starts, stops = arrays.runs(sounding)
    long_enough = stops - starts >= _SHORTEST_SOUND
    starts, stops = starts[long_enough], stops[long_enough]

    # Unvoiced frames count a little, so that a sound with no voice in it is still described.
    weights = real(frames.voiced) + 0.01
    change = frames.timbre_change_db
    plain = [real(frames.voiced), real(change > MAX_TIMBRE_CHANGE_DB), real(change < CALM_TIMBRE_CHANGE_DB)]
    sums = arrays.sums_between(ndx.stack([*plain, weights, weights * frames.level_db], axis=1), starts, stops)
    counts, weight = real(stops - starts), sums[:, 3]
    envelope = arrays.sums_between(frames.envelope_db * weights[:, None], starts, stops)
    # Its pitch is that of its loud frames, since a machine's drone can run on under the voice and beyond it.
    power = ndx.exp((frames.level_db - arrays.largest(frames.level_db)) * float(np.log(10) / 10))
    salience = arrays.sums_between(frames.salience * (weights * power)[:, None], starts, stops)
    return Sounds(
        sounding=sounding,
        starts=starts,
        stops=stops,
        seconds=counts / FRAME_RATE_HZ,
        level_db=sums[:, 4] / weight,
        pitch_st=arrays.gather(PITCHES_ST, ndx.argmax(salience, axis=1)),
        envelope_db=envelope / weight[:, None],
        voiced_share=sums[:, 0] / counts,
        changing_share=sums[:, 1] / counts,
        calm_share=sums[:, 2] / counts,
    )


def _sounding(frames: Frames) -> Array:
    """Judged against the steadiest loud second of voice, since a cough or a word may be far louder than the vowel."""
    level = frames.level_db
    steady = real(frames.voiced & (frames.timbre_change_db < MAX_TIMBRE_CHANGE_DB)) + 1e-3
    steadiness = arrays.sliding_mean(steady, _HALF_SECOND)
    local_db = arrays.sliding_mean(steady * level, _HALF_SECOND) / (steadiness + TINY)
    centre = ndx.argmax(steadiness + local_db / _DB_PER_STEADINESS, axis=0)
    distance = ndx.abs(frames.places - centre)
    voice_db = arrays.gather(local_db, centre)
    voice_st = arrays.quantile(frames.pitch_st, frames.voiced & (distance <= _HALF_SECOND), 0.5)

    in_range = level > voice_db - _VOICE_RANGE_DB
    at_mains = arrays.smallest(ndx.abs(frames.pitch_st[:, None] - constant(_MAINS_ST))) < _MAINS_TOLERANCE_ST
    at_pitch = frames.voiced & (ndx.abs(frames.pitch_st - voice_st) < _SAME_PITCH_ST)
    surely_voice = at_pitch & in_range & ~(at_mains & (level < voice_db - _LEAST_RANGE_DB))
    # A phone's noise suppressor can push the middle of a vowel far down, and the pitch goes on all the same.
    lately = arrays.widened(surely_voice, _HALF_SECOND)
    suppressed = at_pitch & arrays.later(lately, _HALF_SECOND) & arrays.later(lately, -_HALF_SECOND)

    background_db = ndx.sort(ndx.where(surely_voice | (level <= SILENCE_DBFS), 0.0, level))[_QUIETEST_FRAMES]
    over_background = level > ndx.minimum(background_db + _OVER_BACKGROUND_DB, voice_db - _LEAST_RANGE_DB)
    # With no pause in the recording, its quietest frames are rough voice and not background.
    no_pause = background_db > voice_db - _LEAST_PAUSE_DEPTH_DB
    return (
        surely_voice | suppressed | (in_range & (over_background | no_pause)) | (distance < _SHORTEST_SOUND)
    )
