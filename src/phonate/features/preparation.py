"""From a recording to the pieces of sound that a feature set is given: cut, resampled, levelled and windowed."""

import math
from typing import NamedTuple

import numpy as np

from phonate.audio.gate import analyse, without_hum
from phonate.audio.signal import MIN_RATE_HZ, Audio
from phonate.audio.trim import Trim, trim, voice_ends
from phonate.core.errors import AudioError
from phonate.features.analysis import Analysis
from phonate.graph.run import Voice

SHORTEST_S = 0.06
LEVELLED_RMS = 0.05  # −26 dBFS leaves room for a voice's peaks
# The top of the band shows the resampler or codec that a recording went through, more than the voice.
_SHARED_BAND = 0.9
_EDGE_S = 0.04  # how far two ways of finding the same edge may differ


class Cutting(NamedTuple):
    """The fields of a `Recipe` that decide which samples are kept."""

    trim: Trim
    takes: bool
    least_voiced_share: float
    window_s: float | None


def voice_of(analysis: Analysis) -> Voice:
    return analyse(analysis.audio)


def prepared(
    analysis: Analysis, cutting: Cutting, rate: int, levelled: bool, window: int, with_pitch: bool
) -> list[Analysis]:
    """One piece for each take, or one for the whole recording."""
    pieces = analysis.of(_cut, cutting, rate)
    pitches = (
        analysis.of(voice_of).take_f0_hz.tolist() if cutting.takes and with_pitch else [None] * len(pieces)
    )
    return [
        Analysis(_windowed(_levelled(piece) if levelled else piece, window), f0_hz)
        for piece, f0_hz in zip(pieces, pitches, strict=True)
    ]


def voiced_share(start_s: float, stop_s: float, duration_s: float, window_s: float | None) -> float:
    """How much of what an untrimmed set is given lies between the voice's start and its stop."""
    given_s = min(window_s or math.inf, duration_s)
    return max(0.0, min(stop_s, given_s) - start_s) / given_s


def _cut(analysis: Analysis, cutting: Cutting, rate: int) -> list[Audio]:
    audio = analysis.audio
    if cutting.takes:
        voice = analysis.of(voice_of)
        clean = without_hum(audio, voice)
        places = zip(voice.takes.tolist(), voice.surroundings.tolist(), strict=True)
        pieces = [_cut_take(clean, cutting, take, around) for take, around in places]
    elif cutting.trim == "ends" or cutting.trim == "sohn":
        pieces = [trim(audio, cutting.trim, voice_ends(audio))]
    else:
        pieces = [audio]
    if min(piece.duration for piece in pieces) < SHORTEST_S:
        raise AudioError("too-short", f"The recording is under {SHORTEST_S} s long. Record ten seconds.")
    return [piece.resampled(rate) for piece in pieces]


def _cut_take(audio: Audio, cutting: Cutting, take: list[int], around: list[int]) -> Audio:
    """Trimming by `ends`, `sohn` or `none` is given the quiet `around` the take too, as if it were recorded alone."""
    if cutting.trim == "ends" and around != [0, len(audio.samples)] and (ends := _ends_of_take(audio, take)):
        return trim(audio, "ends", ends)
    region = audio.with_samples(audio.samples[slice(*around)])
    start, stop = take[0] - around[0], take[1] - around[0]
    if cutting.trim == "ends" or cutting.trim == "sohn":
        return trim(region, cutting.trim, voice_ends(region) or slice(start, stop))
    if cutting.trim == "none":
        share = voiced_share(start / audio.rate, stop / audio.rate, region.duration, cutting.window_s)
        if share >= cutting.least_voiced_share:
            return region
        # The model learnt from recordings with some quiet at the start, so half of what it allows stays.
        given = min((cutting.window_s or math.inf) * audio.rate, stop - start)
        start = max(0, start - int((1 - cutting.least_voiced_share) * given / 2))
    return region.with_samples(region.samples[max(0, start) : stop])


def _ends_of_take(audio: Audio, take: list[int]) -> slice | None:
    """The voice's ends in the whole recording, if they hold this take and nothing else.

    Models of format 1 were given exactly these samples. Ends sought in a part of the recording can lie a few
    samples away, which would change such a model's score.
    """
    if (ends := voice_ends(audio)) is None:
        return None
    overshoot = max(take[0] - ends.start, ends.stop - take[1])
    return (
        ends
        if overshoot < _EDGE_S * audio.rate and ends.stop - ends.start > (take[1] - take[0]) / 2
        else None
    )


def _levelled(audio: Audio) -> Audio:
    audio = audio.resampled(max(MIN_RATE_HZ, round(_SHARED_BAND * audio.rate))).resampled(audio.rate)
    rms = float(np.std(audio.samples))
    gain = min(LEVELLED_RMS / rms, 1 / float(np.abs(audio.samples).max())) if rms > 0 else 1.0
    return audio.with_samples(audio.samples * np.float32(gain))


def _windowed(audio: Audio, window: int) -> Audio:
    """A short clip is repeated, since silence would tell a model its duration."""
    if not window:
        return audio
    return audio.with_samples(
        audio.samples[:window] if len(audio.samples) >= window else np.resize(audio.samples, window)
    )
