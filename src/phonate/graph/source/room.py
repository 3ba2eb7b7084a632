"""The background: from a recording of the room, or from the pauses around the takes."""

import ndonnx as ndx
from ndonnx import Array

from phonate.graph import limits
from phonate.graph.limits import FRAME_RATE_HZ, RATE_HZ, SILENCE_DBFS
from phonate.graph.source import arrays
from phonate.graph.source.arrays import TINY, count, real
from phonate.graph.source.frames import Frames, analyse_frames

_FULL_SCALE_16_BIT = 32767
_ROOM_SHARE = 0.8  # so that talking counts and a single knock does not
_PAUSE_REACH = 10  # frames beside a take, which hold its breath and its echo
_STEADY_REACH, _STEADY_DB = 20, 10.0
_LEAST_NOISE_S = 0.8
_LEAST_PAUSE_S = 0.3
_PAUSE_SHARE, _QUIET_FRAMES = 0.25, 20.0
# Over twice this many frames, a machine keeps both its pitch and its level within these ranges. A voice does not.
_DRONE_REACH, _DRONE_RANGE_ST, _DRONE_RANGE_DB = 30, 0.08, 0.5
_OVER_DRONE_DB = 1.5


def room(samples: Array, band: Array) -> dict[str, Array]:
    """A recording of the room, at its own rate and at RATE_HZ, to its level and whether it is too loud."""
    level = analyse_frames(arrays.padded(band - arrays.mean(band), 0, RATE_HZ // 10)).level_db
    heard = level > SILENCE_DBFS
    magnitudes = ndx.abs(ndx.round(samples * _FULL_SCALE_16_BIT)) / _FULL_SCALE_16_BIT
    meter = ndx.maximum(arrays.decibels(magnitudes * magnitudes) / limits.ROOM_METER_RANGE_DB + 1, 0.0)
    return {
        "room_dbfs": ndx.where(count(heard) > 0, arrays.quantile(level, heard, _ROOM_SHARE), float("nan")),
        "room_too_loud": real(ndx.sum(meter) / (count(magnitudes > 0) + TINY) > limits.MAX_ROOM_METER),
    }


def has_drone(frames: Frames, pitch_st: Array, inside: Array) -> Array:
    """Whether a machine's drone was taken for part of the vowel: the voice then rises out of it, within the take."""

    def spread(values: Array) -> Array:
        smooth = arrays.sliding_mean(values, 2)
        return arrays.sliding_max(smooth, _DRONE_REACH) + arrays.sliding_max(-smooth, _DRONE_REACH)

    drone = (
        inside
        & frames.voiced
        & (spread(pitch_st) < _DRONE_RANGE_ST)
        & (spread(frames.level_db) < _DRONE_RANGE_DB)
    )
    louder = inside & (frames.level_db > arrays.quantile(frames.level_db, drone, 0.0) + _OVER_DRONE_DB)
    return (count(drone) > 0) & (count(louder) >= limits.MIN_VOICE_S * FRAME_RATE_HZ)


def pause_dbfs(frames: Frames, inside: Array, foreign: Array) -> Array:
    """The level outside the takes, or NaN if there is too little of that. Quiet within one may be the illness."""
    heard = real(frames.level_db > SILENCE_DBFS)
    # Digital silence at either end says nothing of the room. Between two sounds, it says that there was no noise.
    so_far = ndx.cumulative_sum(heard)
    pause = (so_far > 3) & (so_far < ndx.sum(heard) - 3) & ~arrays.widened(inside, _PAUSE_REACH)
    level = arrays.sliding_mean(frames.level_db, 5)
    steady = arrays.sliding_max(level, _STEADY_REACH) + arrays.sliding_max(-level, _STEADY_REACH) < _STEADY_DB
    # A loud sound that was left out may be the examiner. It is background if it surrounds the takes, or is long noise.
    loud, taken = pause & steady & foreign, ndx.cumulative_sum(real(inside))
    surrounds = (count(loud & (taken == 0)) > 0) & (count(loud & (taken == count(inside))) > 0)
    is_background = surrounds | (count(loud & ~frames.voiced) >= _LEAST_NOISE_S * FRAME_RATE_HZ)
    pause = pause & ((loud & is_background) | ~arrays.widened(foreign, 5))
    # Much of a long pause may be talk, so its quietest moments are the background.
    share = ndx.minimum(_QUIET_FRAMES / (count(pause) + 1), _PAUSE_SHARE)
    level = arrays.quantile(frames.level_db, pause, share)
    return ndx.where(
        (count(pause) >= _LEAST_PAUSE_S * FRAME_RATE_HZ) & (level > SILENCE_DBFS), level, float("nan")
    )
