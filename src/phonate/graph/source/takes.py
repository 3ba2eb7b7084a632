"""Deciding which sounds are the participant's held vowel, and joining them into takes."""

from typing import NamedTuple

import ndonnx as ndx
from ndonnx import Array

from phonate.graph.limits import FRAME_RATE_HZ, MIN_VOICE_S
from phonate.graph.source import arrays
from phonate.graph.source.arrays import constant, count, gather, product, real
from phonate.graph.source.frames import MEL_BANDS, Frames
from phonate.graph.source.sounds import CALM_TIMBRE_CHANGE_DB, Sounds

# Two sounds are one person's same vowel while their differences, in these units, add up to under 1 in square.
_ENVELOPE_DB, _PITCH_ST, _LEVEL_DB = 4.5, 3.5, 12.0
_OCTAVE_STRICTNESS = 2.5
_MIN_VOICED_SHARE = 0.25
_MAX_SOUNDS = 64  # the longest sounds that may be the vowel
_DB_PER_DOUBLING = 12.0  # a sound this much louder counts as twice as long

# A gap is a voice break, and not a breath between takes, up to a length that grows with the sounds beside it.
_BREAK_S, _BREAK_PER_S, _LONGEST_BREAK_S = 0.25, 0.4, 0.65
_BESIDE_BREAK_DISTANCE = 2.0
_FALTER_S = 0.1  # across a gap this short, even a sound with no pitch is the same breath
_SHORTEST_TAKE_S = 0.8
_MAX_TAKES = 20

# A frame at the end of a take is some other sound beyond these differences from the vowel.
_FRAME_ENVELOPE_DB, _FRAME_PITCH_ST, _FRAME_OVER_LEVEL_DB = 7.5, 4.5, 8.0
_CLEAR_PERIODICITY = 0.8  # a rough voice's pitch can read as anything
_FORMLESS_PERIODICITY, _FORMLESS_ENVELOPE_DB = 0.22, 4.5  # noise, unless it has the vowel's own formants
_FRAME_REACH = 10
_NATURAL_EDGE = 25  # frames; an onset or a creaky ending is unlike the vowel, and yet belongs to it

_RIVAL_S, _RIVAL_VOICED_SHARE, _RIVAL_CALM_SHARE = 0.7, 0.6, 0.65
_CLEARLY_LONGER, _NOT_SHORTER, _CLEARLY_LOUDER_DB = 1.5, 0.7, 6.0


class Takes(NamedTuple):
    """There is always at least one take. Whether it is a vowel at all is for the gate to say."""

    starts: Array
    stops: Array
    """In frames."""
    inside: Array
    """Shape (takes, frames)."""
    vowel: Array
    """For each frame, whether it lies in a take and sounds like the vowel. Breaks do not."""
    foreign: Array
    """For each frame, whether it holds a sound that was left out."""
    other_vowel: Array
    """Whether another held vowel was left out."""
    ambiguous: Array
    """Whether that vowel could as well be the participant's."""


class _OtherVowels(NamedTuple):
    """One row for each sound that may be someone else's held vowel."""

    present: Array
    seconds: Array
    level_db: Array
    follows: Array
    """Whether it comes after the start of the first take."""


def find_takes(frames: Frames, sounds: Sounds) -> Takes:
    held = (sounds.voiced_share > _MIN_VOICED_SHARE) & (sounds.changing_share < 0.5)
    main = _main_sound(sounds, held)
    own = _own_sounds(sounds, held, main)
    starts, stops = _joined(sounds.starts[own], sounds.stops[own])
    joined = arrays.between(frames.places, starts, stops)

    like = _like_the_vowel(frames, sounds, main)
    kept = real(joined & (arrays.sliding_mean(like, _FRAME_REACH) > 0.5))
    first = ndx.argmax(kept, axis=1)
    last = arrays.length(like) - ndx.argmax(ndx.flip(kept, axis=1), axis=1)
    starts = ndx.where(first - starts > _NATURAL_EDGE, first, starts)
    stops = ndx.where(stops - last > _NATURAL_EDGE, last, stops)
    inside = arrays.between(frames.places, starts, stops)
    in_any = count(inside, 0) > 0

    apart = count(arrays.between(sounds.starts, starts - _NATURAL_EDGE, stops), 0) == 0
    rivals = apart & ~own & (sounds.seconds >= _RIVAL_S) & (sounds.voiced_share > _RIVAL_VOICED_SHARE)
    rivals = rivals & (sounds.calm_share > _RIVAL_CALM_SHARE)
    # A vowel that runs straight into the take is part of the same sound, and was cut off its end.
    cut_off = (
        (count(joined, 0) > 0) & ~in_any & frames.voiced & (frames.timbre_change_db < CALM_TIMBRE_CHANGE_DB)
    )
    cut_off_s = count(cut_off) / FRAME_RATE_HZ
    others = _OtherVowels(
        present=ndx.concat([rivals, (cut_off_s >= _RIVAL_S)[None]]),
        seconds=ndx.concat([sounds.seconds, cut_off_s[None]]),
        level_db=ndx.concat([sounds.level_db, arrays.weighted_mean(frames.level_db, real(cut_off))[None]]),
        follows=ndx.concat(
            [
                sounds.starts > starts[0],
                (count(cut_off & (frames.places > starts[0])) > count(cut_off) / 2)[None],
            ]
        ),
    )
    other_vowel = count(others.present) > 0
    certain = _is_certain(
        others, count(in_any) / FRAME_RATE_HZ, arrays.weighted_mean(frames.level_db, real(in_any & like))
    )
    foreign = sounds.sounding & ~in_any
    return Takes(starts, stops, inside, in_any & like, foreign, other_vowel, other_vowel & ~certain)


def _coordinates(sounds: Sounds) -> Array:
    """A point for each sound, such that a distance of 1 parts two voices."""
    columns = [sounds.pitch_st[:, None] / _PITCH_ST, sounds.level_db[:, None] / _LEVEL_DB]
    return ndx.concat([*columns, sounds.envelope_db / (_ENVELOPE_DB * MEL_BANDS**0.5)], axis=1)


def _main_sound(sounds: Sounds, held: Array) -> Array:
    """The place of the longest sound of the voice that holds its vowel longest and nearest to the microphone."""
    weights = sounds.seconds * (real(held) + 0.01) * ndx.exp(sounds.level_db * (0.693 / _DB_PER_DOUBLING))
    likeliest = ndx.argsort(-weights)[:_MAX_SOUNDS]
    points, weights = gather(_coordinates(sounds), likeliest), gather(weights, likeliest)
    differences = points[:, None, :] - points
    alike = real(ndx.sum(differences * differences, axis=2) < 1)
    return gather(likeliest, ndx.argmax(product(alike, weights) + weights, axis=0))


def _own_sounds(sounds: Sounds, held: Array, main: Array) -> Array:
    points = _coordinates(sounds)
    differences = points - gather(points, main)
    others = ndx.sum(differences[:, 1:] * differences[:, 1:], axis=1)
    is_main = ndx.arange(arrays.length(held)) == main
    own = is_main | (held & (others + differences[:, 0] * differences[:, 0] < 1))

    # A voice often comes back from a break changed, or an octave away.
    pitch = _pitch_distance(sounds.pitch_st - gather(sounds.pitch_st, main)) / _PITCH_ST
    akin = others + pitch * pitch < _BESIDE_BREAK_DISTANCE**2
    gaps_s = real(sounds.starts[1:] - sounds.stops[:-1]) / FRAME_RATE_HZ
    after_own = arrays.padded(ndx.where(own[:-1], 1 / gaps_s, 0.0), 1, 0)
    before_own = arrays.padded(ndx.where(own[1:], 1 / gaps_s, 0.0), 0, 1)
    closeness = ndx.maximum(after_own, before_own)
    return (
        own
        | (akin & held & (closeness > 1 / _BREAK_S))
        | ((others < _BESIDE_BREAK_DISTANCE**2) & (closeness > 1 / _FALTER_S))
    )


def _joined(starts: Array, stops: Array) -> tuple[Array, Array]:
    """The takes that the sounds make once their breaks are bridged, less any too short to be one."""
    lengths = real(stops - starts)
    allowed = _BREAK_S * FRAME_RATE_HZ + _BREAK_PER_S * ndx.minimum(lengths[:-1], lengths[1:])
    bridged = real(starts[1:] - stops[:-1]) < ndx.minimum(allowed, _LONGEST_BREAK_S * FRAME_RATE_HZ)
    starts, stops = starts[~arrays.padded(bridged, 1, 0)], stops[~arrays.padded(bridged, 0, 1)]
    lengths = real(stops - starts)
    kept = lengths >= ndx.minimum(arrays.largest(lengths), _SHORTEST_TAKE_S * FRAME_RATE_HZ)
    return starts[kept][:_MAX_TAKES], stops[kept][:_MAX_TAKES]


def _like_the_vowel(frames: Frames, sounds: Sounds, main: Array) -> Array:
    envelope = frames.envelope_db - gather(sounds.envelope_db, main)
    pitch = _pitch_distance(frames.pitch_st - gather(sounds.pitch_st, main))
    formless = arrays.sliding_mean(frames.periodicity, _FRAME_REACH) < _FORMLESS_PERIODICITY
    allowed_db = ndx.where(formless, constant(_FORMLESS_ENVELOPE_DB), constant(_FRAME_ENVELOPE_DB))
    return (
        sounds.sounding
        & (arrays.mean(envelope * envelope) < allowed_db * allowed_db)
        & ~(frames.voiced & (frames.periodicity > _CLEAR_PERIODICITY) & (pitch > _FRAME_PITCH_ST))
        & (frames.voiced | (frames.level_db < gather(sounds.level_db, main) + _FRAME_OVER_LEVEL_DB))
    )


def _pitch_distance(semitones: Array) -> Array:
    """A voice can slip by an octave and still be the same voice, if it lands close to it."""
    size = ndx.abs(semitones)
    return ndx.minimum(size, _OCTAVE_STRICTNESS * ndx.abs(size - 12))


def _is_certain(others: _OtherVowels, own_s: Array, own_db: Array) -> Array:
    """An examiner shows the vowel first, and either briefly or from further away. Nothing else settles whose it is."""
    others_s = ndx.sum(others.seconds * real(others.present))
    over_db = own_db - arrays.largest(ndx.where(others.present, others.level_db, -200.0))
    could_be_the_take = count(others.present & others.follows & (others.seconds >= MIN_VOICE_S)) > 0
    longer = (own_s >= _CLEARLY_LONGER * others_s) & (over_db > -_CLEARLY_LOUDER_DB)
    louder = (own_s >= _NOT_SHORTER * others_s) & (over_db >= _CLEARLY_LOUDER_DB)
    return ~could_be_the_take & (longer | louder)
