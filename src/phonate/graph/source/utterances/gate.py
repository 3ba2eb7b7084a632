"""What the two graphs share: the syllables of a recording, and the verdict on it."""

from typing import NamedTuple

import ndonnx as ndx
import numpy as np
from ndonnx import Array

from phonate.graph import limits, utterance
from phonate.graph.limits import FRAME_RATE_HZ, RATE_HZ
from phonate.graph.source import arrays, chain
from phonate.graph.source.arrays import constant, count, gather, real, whole
from phonate.graph.source.contours import Contours
from phonate.graph.source.frames import HOP, HZ, Frames, analyse_frames, hertz
from phonate.graph.source.hum import Hum, find_hum
from phonate.graph.source.room import pause_dbfs
from phonate.graph.source.utterances.intonation import follow_pitch
from phonate.graph.source.utterances.kind import kind_of
from phonate.graph.source.utterances.nuclei import Peaks, Syllables, chosen, find_peaks
from phonate.graph.source.utterances.speaker import own_syllables

MARGIN = 10  # frames of silence at both ends, so that a syllable at the very edge has a dip beside it
_LEAST_VOICED_S = 0.2
_AUDIBLE_DB, _CREST_DB = 30.0, 4.0
_CONSONANT = 15  # frames beside a vowel that may hold the rest of its syllable
_MAIN_LOBE_HZ, _LEAST_OVERTONES, _CHANCE_OVERTONES = 70.0, 2e-4, 0.1


class Segmented(NamedTuple):
    """What both graphs find in a recording before they measure it."""

    task: str
    hum: Hum
    frames: Frames
    peaks: Peaks
    syllables: Syllables
    """The participant's."""
    left_out: Array
    """For each peak, whether it is a syllable of someone else's."""
    near: Array
    """For each frame, whether it lies between the participant's first and last syllable."""
    pitch: Contours
    level_dbfs: Array
    noise_dbfs: Array


def segment(task: str, band: Array) -> Segmented:
    centred = arrays.padded(band - arrays.mean(band), 0, ndx.maximum(RATE_HZ - arrays.length(band), 0))
    hum = find_hum(centred)
    frames = analyse_frames(arrays.padded(centred - hum.samples, MARGIN * HOP, MARGIN * HOP))
    peaks = find_peaks(frames)
    every = peaks.repeated if task == "syllables" else peaks.spoken
    own = own_syllables(frames, peaks, every, alike=task == "syllables")
    syllables = chosen(frames, peaks, own)
    places = real(frames.places)
    near = (places > syllables.starts[0] - _CONSONANT) & (places < syllables.stops[-1] + _CONSONANT)
    level_dbfs = arrays.quantile(syllables.level_db, ndx.ones_like(syllables.found), 0.5)
    pitch = follow_pitch(frames, near & (frames.level_db > level_dbfs - _AUDIBLE_DB))
    sounding = arrays.widened(_marked(frames, peaks.places, peaks.spoken), _CONSONANT)
    noise_dbfs = pause_dbfs(frames, sounding, ndx.zeros_like(sounding))
    return Segmented(task, hum, frames, peaks, syllables, every & ~own, near, pitch, level_dbfs, noise_dbfs)


def outputs(
    segmented: Segmented,
    samples: Array,
    rate: Array,
    room: tuple[Array, Array],
    span: Array,
    pauses: Array,
    measures: dict[str, Array],
) -> dict[str, Array]:
    """The fields of `Utterance`. `span` and `pauses` are in frames, and `room` is its level and whether too loud."""
    frames, peaks, syllables = segmented.frames, segmented.peaks, segmented.syllables
    duration_s = real(arrays.length(samples)) / real(rate)

    def seconds(frame: Array) -> Array:
        return ndx.minimum(ndx.maximum((real(frame) - MARGIN + 0.5) / FRAME_RATE_HZ, 0.0), duration_s)

    def sample_at(frame: Array) -> Array:
        return ndx.minimum(whole(seconds(frame) * real(rate)), arrays.length(samples))

    loud = frames.level_db > arrays.sliding_max(frames.level_db, _CONSONANT) - _CREST_DB
    sampled = arrays.spread_over(real(loud & frames.voiced) * (segmented.pitch.weights + 1e-3) + 1e-7)
    start, stop = sample_at(span[0]), sample_at(span[1])
    spanned = arrays.padded(samples[start:stop], 0, ndx.maximum(RATE_HZ // 2 - (stop - start), 0))
    clipped = chain.clipped_share(spanned)
    bandwidth_hz = chain.bandwidth_hz(samples, rate, sample_at(sampled - 1))
    room_dbfs, room_too_loud = room
    noise_dbfs = arrays.greater_known(segmented.noise_dbfs, room_dbfs)
    over_noise_db = segmented.level_dbfs - noise_dbfs

    found = count(syllables.found)
    too_few = found < utterance.MIN_SYLLABLES
    kind = kind_of(frames, peaks, syllables)
    other = "speech" if segmented.task == "syllables" else "syllables"
    noisy = (over_noise_db < utterance.MIN_VOICE_OVER_NOISE_DB) | (room_too_loud > 0)
    # Loud noise makes all syllables sound alike.
    is_other = ~too_few & ~noisy & (kind.speech if other == "speech" else kind.repetition)
    seems = {"vowel": kind.vowel, other: is_other, segmented.task: ~kind.vowel & ~is_other}
    faults = {
        "silence": count(frames.voiced) < _LEAST_VOICED_S * FRAME_RATE_HZ,
        "not-a-voice": segmented.hum.is_all | _has_no_overtones(segmented, sampled),
        "wrong-task": ~seems[segmented.task],
        "too-short": too_few,
        "clipped": clipped > limits.MAX_CLIPPED_SHARE,
        "noisy": noisy,
        "narrow-band": bandwidth_hz < limits.MIN_BANDWIDTH_HZ,
        "glitches": chain.has_glitches(spanned),
    }
    left_out_s = ndx.sum((peaks.stops - peaks.starts) * real(segmented.left_out)) / FRAME_RATE_HZ
    hum_power = arrays.mean(segmented.hum.samples * segmented.hum.samples)
    notes = {
        "other-sounds": (left_out_s > 0, ndx.maximum(left_out_s, 0.1)),
        "hum": (hum_power > 0, segmented.level_dbfs - arrays.decibels(hum_power)),
        "few-syllables": (found < utterance.FEW_SYLLABLES, found),
        "clipped": (clipped > limits.NOTED_CLIPPED_SHARE, 100 * clipped),
        "background": (over_noise_db < limits.NOTED_VOICE_OVER_NOISE_DB, over_noise_db),
    }
    f0_hz = ndx.where(segmented.pitch.weights > 0, hertz(segmented.pitch.pitch_st), float("nan"))
    return {
        "fault": arrays.first_true([faults[name] for name in utterance.FAULTS]),
        "heard": arrays.first_true([seems[name] for name in utterance.TASKS]),
        "notes": ndx.stack([ndx.where(*notes[name], float("nan")) for name in utterance.NOTES]),
        "span_s": seconds(span),
        "nuclei_s": seconds(syllables.places)[syllables.found],
        "vowels_s": seconds(ndx.stack([syllables.starts, syllables.stops], axis=1))[syllables.found],
        "pauses_s": seconds(pauses),
        "level_dbfs": segmented.level_dbfs,
        "noise_dbfs": noise_dbfs,
        "bandwidth_hz": bandwidth_hz,
        "clipped_share": clipped,
        "measures": ndx.stack([measures[name] for name in utterance.MEASURES[segmented.task]]),
        "features": ndx.stack([_feature(name, measures) for name in utterance.FEATURES[segmented.task]]),
        "loudness_db": peaks.loudness_db[MARGIN:-MARGIN],
        "f0_hz": f0_hz[MARGIN:-MARGIN],
    }


def _feature(name: str, measures: dict[str, Array]) -> Array:
    return ndx.log(measures[name.removeprefix("log_")] + 0.01) if name.startswith("log_") else measures[name]


def _marked(frames: Frames, places: Array, mask: Array) -> Array:
    """For each frame, whether it is one of the rising `places` that the mask keeps."""
    nearest = ndx.minimum(ndx.searchsorted(places, frames.places), arrays.length(places) - 1)
    return gather(mask, nearest) & (gather(places, nearest) == frames.places)


def _has_no_overtones(segmented: Segmented, sampled: Array) -> Array:
    """Beeps and rumble have a pitch, but little power at its multiples."""
    power = gather(segmented.frames.power, sampled)
    shares = arrays.shares_of(power)
    rest = shares * real(
        ndx.abs(constant(HZ) - gather(HZ, ndx.argmax(power, axis=1))[:, None]) > _MAIN_LOBE_HZ
    )
    comb = ndx.cos(constant(2 * np.pi * HZ) / hertz(gather(segmented.pitch.pitch_st, sampled))[:, None])
    overtones = ndx.sum(rest * comb, axis=1) > _LEAST_OVERTONES + _CHANCE_OVERTONES * ndx.sum(rest, axis=1)
    return arrays.mean(real(overtones)) < 0.4
