"""Finding syllables as peaks of loudness that are voiced and stand clear of the dips beside them.

That is the idea of de Jong & Wempe (2009). Here the loudness is that of the first two formants, which dips in nasals
and liquids as well as in stops, and which hum, wind and hiss hardly reach.
"""

from typing import NamedTuple

import ndonnx as ndx
import numpy as np
from ndonnx import Array

from phonate.graph.limits import FRAME_RATE_HZ, MIN_LEVEL_DBFS, SILENCE_DBFS
from phonate.graph.source import arrays
from phonate.graph.source.arrays import TINY, constant, count, gather, product, real
from phonate.graph.source.frames import HZ, Frames

# The mean of two levels in decibels falls when either does, so a burst or a murmur in one band makes no peak.
_BANDS = np.array([(low < HZ) & (high > HZ) for low, high in ((250, 1000), (500, 3000))], float)
_CLOSEST = 5  # frames; a lower peak this near is a burst or a ripple of the same syllable
_REACH = 40  # frames in which the dip on each side is sought
_MIN_PERIODICITY = 0.45
_VOICED_RANGE_DB, _UNVOICED_RANGE_DB = 25.0, 15.0
_LASTING_REACH, _LASTING_DB = 3, 6.0  # a creaky or whispered vowel lasts, and a click does not
_UNVOICED_DIP_DB = 6.0  # steady noise ripples less
_BACKGROUND_SHARE, _OVER_BACKGROUND_DB = 0.03, 4.0
_EDGE_DB = 7.0

_SPOKEN_RANGE_DB = 15.0
# Fast speech has shallow dips, and a slow vowel has time to ripple, so the dip that counts grows with the interval.
_LEAST_DIP_DB, _DIP_DB_PER_FRAME, _MOST_DIP_DB = 1.1, 0.095, 3.5
# In repetition all syllables are alike, so each is held to the dips and the level of its neighbours.
_REPEATED_DIP_SHARE, _REPEATED_DIP_DB, _REPEATED_RANGE_DB = 0.27, 8.0, 8.0
_SHALLOWEST_REPEATED_DB, _CLEAR_DIP_DB = 2.0, 10.0


class Peaks(NamedTuple):
    """The peaks of loudness. There is always at least one."""

    loudness_db: Array
    """For each frame. The other fields have a value for each peak."""
    places: Array
    dip_db: Array
    """How far the loudness falls before it rises higher, on the side where it falls less."""
    starts: Array
    stops: Array
    """The edges of its vowel, in frames and fractions of one."""
    envelope_db: Array
    spoken: Array
    """Whether it is a syllable if this is speech."""
    repeated: Array
    """Whether it is one if this is repetition."""


class Syllables(NamedTuple):
    """Some of the peaks. Empty arrays break many operators, so where there are none, one peak stands in."""

    found: Array
    """False for that one."""
    places: Array
    level_db: Array
    dip_db: Array
    starts: Array
    stops: Array
    envelope_db: Array


def chosen(frames: Frames, peaks: Peaks, mask: Array) -> Syllables:
    kept = ndx.nonzero(mask | ((count(mask) == 0) & (peaks.places == peaks.places[0])))[0]
    found, places, dip, starts, stops, envelope = (
        gather(values, kept)
        for values in (mask, peaks.places, peaks.dip_db, peaks.starts, peaks.stops, peaks.envelope_db)
    )
    # Each edge was found from its own peak, so two vowels could overlap.
    between = real(places + arrays.later(places, 1)) / 2
    overlaps = (stops > arrays.later(starts, 1)) & (places < places[-1])
    stops = ndx.where(overlaps, between, stops)
    starts = ndx.maximum(starts, arrays.padded(stops, 1, 0)[:-1])
    return Syllables(found, places, gather(frames.level_db, places), dip, starts, stops, envelope)


def find_peaks(frames: Frames) -> Peaks:
    power = product(frames.power, _BANDS.T)
    power = (2 * power + arrays.later(power, 1) + arrays.later(power, -1)) / 4
    loudness = ndx.maximum(arrays.mean(arrays.decibels(power)), MIN_LEVEL_DBFS - 20)
    is_peak = (loudness >= arrays.sliding_max(loudness, _CLOSEST)) & (loudness > arrays.later(loudness, -1))
    places = ndx.nonzero(is_peak | (frames.places == ndx.argmax(loudness, axis=0)))[0]
    height = gather(loudness, places)

    around = arrays.padded(loudness, _REACH, _REACH, "edge")
    steps = np.arange(_REACH + 1)
    dip_before, rise = _side(height[:, None] - gather(around, places[:, None] + constant(_REACH - steps)))
    dip_after, fall = _side(height[:, None] - gather(around, places[:, None] + constant(_REACH + steps)))
    dip = ndx.minimum(dip_before, dip_after)

    periodic = arrays.sliding_max(arrays.sliding_mean(frames.periodicity, 1), 2) > _MIN_PERIODICITY
    voiced = gather(periodic & (frames.level_db > MIN_LEVEL_DBFS), places)
    below = arrays.quantile(height, voiced & _near_the_loudest(height, voiced), 0.8) - height
    lasting = height + gather(arrays.sliding_max(-loudness, _LASTING_REACH), places) < _LASTING_DB
    vowel = (voiced & (below < _VOICED_RANGE_DB)) | (
        lasting & (below < _UNVOICED_RANGE_DB) & (dip > _UNVOICED_DIP_DB)
    )
    background = arrays.quantile(loudness, frames.level_db > SILENCE_DBFS, _BACKGROUND_SHARE)
    vowel = vowel & (height > background + _OVER_BACKGROUND_DB)

    def overshadowed_db(reach: int) -> Array:
        return gather(arrays.sliding_max(loudness, reach), places) - height

    vowel = vowel & (dip > _LEAST_DIP_DB) & (overshadowed_db(10) < _SPOKEN_RANGE_DB)
    strong = vowel & (dip > _SHALLOWEST_REPEATED_DB) & (overshadowed_db(15) < _REPEATED_RANGE_DB)
    repeated = strong & (
        dip > ndx.minimum(_REPEATED_DIP_SHARE * _usual_dip(places, dip, strong), _REPEATED_DIP_DB)
    )
    spoken = vowel & (dip > ndx.minimum(_DIP_DB_PER_FRAME * _short_interval(places, repeated), _MOST_DIP_DB))
    starts, stops = real(places) - rise, real(places) + fall
    envelope = gather(arrays.sliding_mean(frames.envelope_db, 2), places)
    return Peaks(loudness, places, dip, starts, stops, envelope, spoken, repeated)


def _side(falls: Array) -> tuple[Array, Array]:
    """From how far each frame on one side lies below the peak: the dip, and the frames to the vowel's edge."""
    before_higher = ndx.cumulative_sum(real(falls < 0), axis=1) == 0
    dip = arrays.largest(falls * real(before_higher))
    edge_db = ndx.minimum(dip / 2, _EDGE_DB)
    beyond = ndx.maximum(ndx.argmax(real(falls > edge_db[:, None]), axis=1), 1)
    outer, inner = arrays.each_row(falls, beyond), arrays.each_row(falls, beyond - 1)
    return dip, real(beyond) - ndx.clip((outer - edge_db) / (outer - inner + TINY), 0.0, 1.0)


def _near_the_loudest(height: Array, voiced: Array) -> Array:
    """Leaves out the peaks of a periodic background, which in a long silence outnumber the syllables."""
    third = ndx.maximum(count(voiced) - 3, 0.0) / ndx.maximum(count(voiced) - 1, 1.0)
    return height > arrays.quantile(height, voiced, third) - _VOICED_RANGE_DB


def _short_interval(places: Array, among: Array) -> Array:
    """The lower quartile of the frames between these peaks, which pauses and missed syllables do not move."""
    kept = real(arrays.padded(places[among], 1, 1))
    return arrays.quantile(kept[1:] - kept[:-1], kept[1:] > kept[:-1], 0.25)


def _usual_dip(places: Array, dip: Array, among: Array) -> Array:
    """The mean dip of the clear peaks within a second, since articulation can blur as the task goes on."""
    weights = ndx.minimum(dip, _CLEAR_DIP_DB) ** 2 * real(among)
    first, last = (ndx.searchsorted(places, places + shift) for shift in (-FRAME_RATE_HZ, FRAME_RATE_HZ))
    return arrays.sums_between(weights * dip, first, last) / (
        arrays.sums_between(weights, first, last) + TINY
    )
