"""The voice graph: from a recording's samples to its takes, the gate's verdict and the default features."""

import ndonnx as ndx
import numpy as np
from ndonnx import Array

from phonate.graph import limits, names
from phonate.graph.limits import FRAME_RATE_HZ, RATE_HZ
from phonate.graph.source import arrays, chain, vowel
from phonate.graph.source.arrays import constant, count, real, whole
from phonate.graph.source.contours import follow_vowel
from phonate.graph.source.echo import echo
from phonate.graph.source.features import features, timbre
from phonate.graph.source.frames import HOP, Frames, analyse_frames, hertz
from phonate.graph.source.hum import find_hum
from phonate.graph.source.room import has_drone, pause_dbfs
from phonate.graph.source.sounds import MAX_TIMBRE_CHANGE_DB, find_sounds
from phonate.graph.source.takes import Takes, find_takes

# Frames of silence are put at both ends, so that a vowel is measured alike whether or not it fills the recording.
_MARGIN = 30
_LONGEST_SPAN_S = 60  # in which clipping and repeated blocks are sought; more would only cost memory
_LEAST_VOICED_S = 0.2
_MAX_HUM_SHARE = 0.75
_NOTED_OFFSET = 0.05  # of the voice's root mean square
# Among this many words, a take so short is more likely a drawn-out syllable.
_BRIEF_TAKE_S, _MANY_WORDS_S = 1.3, 1.5
_LONGEST_SYLLABLE_S, _MANY_SYLLABLES = 0.5, 4
_SHORTEST_BREAK = 20  # frames; shorter ones are not worth a note


def voice(
    samples: Array, rate: Array, band: Array, room_dbfs: Array, room_too_loud: Array
) -> dict[str, Array]:
    """`samples` are at `rate`, and `band` is the same sound at RATE_HZ. Without a room, its inputs are NaN and 0."""
    offset = arrays.mean(band)
    centred = arrays.padded(band - offset, 0, ndx.maximum(RATE_HZ - arrays.length(band), 0))
    hum = find_hum(centred)
    frames = analyse_frames(arrays.padded(centred - hum.samples, _MARGIN * HOP, _MARGIN * HOP))
    sounds = find_sounds(frames)
    takes = find_takes(frames, sounds)
    contours = follow_vowel(frames, takes)
    inside = count(takes.inside, 0) > 0

    def sample_at(frame: Array) -> Array:
        place = ndx.astype(frame - _MARGIN, ndx.float64) * ndx.astype(rate, ndx.float64) / FRAME_RATE_HZ
        return ndx.minimum(ndx.maximum(whole(place), 0), arrays.length(samples))

    voiced = frames.voiced & inside
    level_dbfs = arrays.quantile(frames.level_db, voiced, 0.5)
    has_offset = arrays.decibels(offset * offset / _NOTED_OFFSET**2) > level_dbfs
    offset = ndx.where(has_offset, offset, 0.0)

    sampled = arrays.spread_over(contours.weights + 1e-6 * real(inside))
    start, stop = sample_at(takes.starts[0]), sample_at(takes.stops[-1])
    stop = ndx.minimum(stop, start + _LONGEST_SPAN_S * rate)
    spanned = arrays.padded(samples[start:stop] - offset, 0, ndx.maximum(RATE_HZ // 2 - (stop - start), 0))
    clipped = chain.clipped_share(spanned)
    bandwidth_hz = chain.bandwidth_hz(samples, rate, sample_at(sampled))

    silent = inside & (frames.level_db < level_dbfs - 25) & ~frames.voiced
    pauses = arrays.widened(arrays.narrowed(silent, _SHORTEST_BREAK // 2 - 3), _SHORTEST_BREAK // 2 - 1)
    voice_s = ndx.maximum(count(inside & ~pauses) - 2 * count(takes.starts >= 0), 0.0) / FRAME_RATE_HZ
    words_s = (
        count(takes.foreign & frames.voiced & (frames.timbre_change_db > MAX_TIMBRE_CHANGE_DB))
        / FRAME_RATE_HZ
    )
    noise_dbfs = arrays.greater_known(pause_dbfs(frames, inside, takes.foreign), room_dbfs)
    over_noise_db = level_dbfs - noise_dbfs
    hum_power = arrays.mean(hum.samples * hum.samples)
    dropped, faded = vowel.fades(frames, inside, contours.typical_st[-1])
    room_echo = echo(frames, contours)
    longest_s = arrays.largest(
        sounds.seconds * real(arrays.gather(inside, sounds.starts) | arrays.gather(inside, sounds.stops - 1))
    )

    syllables = (sounds.seconds < _LONGEST_SYLLABLE_S) & (sounds.voiced_share > 0.8)
    many_syllables = count(syllables & ~arrays.gather(inside, sounds.starts)) >= _MANY_SYLLABLES

    faults = {
        "silence": count(frames.voiced) < _LEAST_VOICED_S * FRAME_RATE_HZ,
        "not-a-voice": hum.is_all
        | (hum_power > _MAX_HUM_SHARE * arrays.mean(centred * centred))
        | vowel.is_not_a_voice(frames, contours, inside, sampled),
        "speech": ~takes.other_vowel
        & (voice_s < _BRIEF_TAKE_S)
        & ((words_s > _MANY_WORDS_S) | many_syllables),
        "too-short": voice_s < limits.MIN_VOICE_S,
        "clipped": clipped > limits.MAX_CLIPPED_SHARE,
        "not-a-vowel": vowel.is_speech(frames, inside)
        | ((longest_s > 0) & (longest_s < _LONGEST_SYLLABLE_S)),
        "several-voices": takes.ambiguous,
        "noisy": (over_noise_db < limits.MIN_VOICE_OVER_NOISE_DB)
        | (room_too_loud > 0)
        | has_drone(frames, contours.pitch_st, inside),
        "narrow-band": bandwidth_hz < limits.MIN_BANDWIDTH_HZ,
        "glitches": chain.has_glitches(spanned),
        "faded": faded,
    }
    take_count, foreign_s = count(takes.starts >= 0), count(takes.foreign) / FRAME_RATE_HZ
    notes = {
        "takes": (take_count > 1, take_count),
        "other-vowel": (takes.other_vowel, foreign_s),
        "other-sounds": (~takes.other_vowel & (foreign_s > 0), ndx.maximum(foreign_s, 0.1)),
        "hum": (hum_power > 0, level_dbfs - arrays.decibels(hum_power)),
        "offset": (has_offset, 100 * ndx.abs(offset)),
        "short": (voice_s < limits.SHORT_VOICE_S, voice_s),
        "breaks": (count(pauses) > 0, count(pauses) / FRAME_RATE_HZ),
        "uneven-level": (dropped, voice_s),
        "clipped": (clipped > limits.NOTED_CLIPPED_SHARE, 100 * clipped),
        "background": (over_noise_db < limits.NOTED_VOICE_OVER_NOISE_DB, over_noise_db),
        "echo": (room_echo > limits.MAX_ECHO, room_echo),
    }
    return {
        "fault": arrays.first_true([faults[name] for name in names.FAULTS]),
        "notes": ndx.stack([ndx.where(*notes[name], float("nan")) for name in names.NOTES]),
        "takes": sample_at(ndx.stack([takes.starts + 1, takes.stops - 1], axis=1)),
        "surroundings": sample_at(_surroundings(frames, takes)),
        "take_f0_hz": hertz(contours.typical_st),
        "offset": offset,
        "hum": hum.samples,
        "voice_s": voice_s,
        "level_dbfs": level_dbfs,
        "noise_dbfs": noise_dbfs,
        "bandwidth_hz": bandwidth_hz,
        "clipped_share": clipped,
        "echo": room_echo,
        "timbre": timbre(frames, takes),
        "features": features(frames, takes, contours),
        "f0_hz": ndx.where(voiced, hertz(contours.pitch_st), float("nan"))[_MARGIN:-_MARGIN],
        "weights": contours.weights[_MARGIN:-_MARGIN],
    }


def voice_features(band: Array) -> dict[str, Array]:
    """The features alone, for a study's copies of its recordings. What only the gate needs is left out of the graph."""
    no_room = constant(np.float32("nan")), constant(np.float32(0))
    return {"features": voice(band, ndx.asarray(RATE_HZ), band, *no_room)["features"]}


def _surroundings(frames: Frames, takes: Takes) -> Array:
    """Each take with the quiet beside it, on each side where nothing else sounds. Shape (takes, 2)."""
    total = arrays.length(frames.places)
    earlier_stops, later_starts = (
        arrays.padded(takes.stops[:-1], 1, 0),
        ndx.concat([takes.starts[1:], total[None]]),
    )
    busy_before = (
        arrays.sums_between(real(takes.foreign), earlier_stops, takes.starts) + real(earlier_stops) > 0
    )
    busy_after = (arrays.sums_between(real(takes.foreign), takes.stops, later_starts) > 0) | (
        later_starts < total
    )
    return ndx.stack(
        [ndx.where(busy_before, takes.starts, 0), ndx.where(busy_after, takes.stops, total)], axis=1
    )
