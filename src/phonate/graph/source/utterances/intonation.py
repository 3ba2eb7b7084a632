"""The pitch of a voice that moves, frame by frame."""

import ndonnx as ndx
import numpy as np
from ndonnx import Array

from phonate.graph.limits import RATE_HZ
from phonate.graph.source import arrays
from phonate.graph.source.arrays import constant, gather
from phonate.graph.source.contours import Contours
from phonate.graph.source.frames import LAG_STEP, LAGS, PITCHES_ST, Frames, semitones

_USUAL_RANGE_ST = 12.0  # a pitch this far from the speaker's usual one needs 1.6 times the evidence
_NEARBY_LAGS = np.arange(-6, 7)
_MIN_CORRELATION = 0.5
_MAX_STEP_ST = 1.5
_LOWEST_ST, _HIGHEST_ST = -8.0, 13.0  # against the usual pitch; beyond lie creak and octave errors


def follow_pitch(frames: Frames, audible: Array) -> Contours:
    """Its `weights` are 1 where the pitch is sure, among the `audible` frames, and 0 elsewhere."""
    typical = arrays.quantile(frames.pitch_st, frames.voiced & audible, 0.5)
    away = (constant(PITCHES_ST) - typical) / _USUAL_RANGE_ST
    salience = frames.salience * ndx.exp(-away * away / 2)
    best = ndx.argmax(salience, axis=1)

    nearest = np.rint((RATE_HZ / 2 ** (PITCHES_ST / 12) - LAGS[0]) / LAG_STEP).astype(np.int64)
    nearby = gather(np.clip(nearest[:, None] + _NEARBY_LAGS, 1, len(LAGS) - 2), best)
    peak = arrays.each_row(
        nearby, ndx.argmax(ndx.take_along_axis(frames.correlation, nearby, axis=1), axis=1)
    )
    left, middle, right = (arrays.each_row(frames.correlation, peak + step) for step in (-1, 0, 1))
    shift, _ = arrays.refined_peak(left, middle, right)
    pitch_st = semitones(RATE_HZ / (gather(LAGS, peak) + shift * LAG_STEP))

    clear = audible & (middle > _MIN_CORRELATION)
    clear = clear & (pitch_st > typical + _LOWEST_ST) & (pitch_st < typical + _HIGHEST_ST)
    goes_on = clear & arrays.later(clear, 1) & (ndx.abs(arrays.later(pitch_st, 1) - pitch_st) < _MAX_STEP_ST)
    lasting = arrays.widened(arrays.narrowed(goes_on, 1), 1)
    return Contours(typical, pitch_st, middle, arrays.real(lasting | arrays.later(lasting, -1)))
