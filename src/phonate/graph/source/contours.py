"""The vowel's fine pitch and clarity, frame by frame, and the frames that are fit to measure."""

from typing import NamedTuple

import ndonnx as ndx
import numpy as np
from ndonnx import Array

from phonate.graph.limits import RATE_HZ
from phonate.graph.source import arrays
from phonate.graph.source.arrays import constant, product, real
from phonate.graph.source.frames import LAG_STEP, LAGS, PITCHES_ST, Frames, semitones
from phonate.graph.source.takes import Takes

_PITCH_RANGE_ST = 4.0
_PULL_TO_TYPICAL = 0.1  # correlation lost at the edge of that range
_EDGE = 7  # frames beside an onset, an ending or a break, which swing far more than any tremor
_CREST_REACH = 12  # frames; twice this holds a whole cycle of tremor
_STEP_DB, _DIP_DB = (5.0, 10.0), (12.0, 18.0)


class Contours(NamedTuple):
    typical_st: Array
    """Each take's pitch, to a third of a semitone. The other fields have a value for each frame."""
    pitch_st: Array
    correlation: Array
    """At that pitch."""
    weights: Array
    """How much the frame counts, from 0 to 1. They change smoothly, so that a shift in time changes little."""


def follow_vowel(frames: Frames, takes: Takes) -> Contours:
    inside = real(takes.inside)
    vowel = inside * real(takes.vowel)
    typical = ndx.argmax(product(vowel * (real(frames.voiced) + 0.01), frames.salience), axis=1)

    # A held vowel stays near one pitch, so the best peak near it needs no search for a path.
    away = np.abs(12 * np.log2(RATE_HZ / LAGS[1:-1]) - PITCHES_ST[:, None]) / _PITCH_RANGE_ST
    costs = arrays.gather(np.where(away > 1, 10, _PULL_TO_TYPICAL * away**2), typical)
    costs = arrays.gather(costs, ndx.argmax(inside, axis=0))
    peak = ndx.argmax(frames.correlation[:, 1:-1] - costs, axis=1)
    around = ndx.take_along_axis(frames.correlation, peak[:, None] + constant(np.arange(3)), axis=1)
    left, middle, right = around[:, 0], around[:, 1], around[:, 2]
    shift, height = arrays.refined_peak(left, middle, right)
    lag = arrays.gather(LAGS[1:-1], peak) + shift * LAG_STEP

    return Contours(
        typical_st=arrays.gather(PITCHES_ST, typical),
        pitch_st=semitones(RATE_HZ / lag),
        correlation=height,
        weights=_weights(frames, takes),
    )


def _weights(frames: Frames, takes: Takes) -> Array:
    """Onsets, endings, their echo, fades and breaks count for nothing. Tremor does, since its crests stay level."""
    crests = arrays.sliding_max(frames.level_db, _CREST_REACH)
    before, after = arrays.later(crests, -_CREST_REACH), arrays.later(crests, _CREST_REACH)
    level = _falling(ndx.abs(before - after), *_STEP_DB) * _falling(
        ndx.minimum(before, after) - frames.level_db, *_DIP_DB
    )
    level = level * real(
        (arrays.count(takes.inside, 0) > 0) & (arrays.sliding_mean(takes.vowel, _EDGE) > 0.3)
    )
    eroded = -arrays.sliding_max(-arrays.padded(level, 1, 1), _EDGE)[1:-1]
    return arrays.sliding_mean(eroded, 2) + 1e-3 * real(takes.vowel)


def _falling(values: Array, whole_at: float, none_at: float) -> Array:
    return ndx.clip((none_at - values) / (none_at - whole_at), 0.0, 1.0)
