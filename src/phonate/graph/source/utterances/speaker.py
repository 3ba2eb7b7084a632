"""Which syllables are the participant's."""

import ndonnx as ndx
from ndonnx import Array

from phonate.graph.source import arrays
from phonate.graph.source.arrays import TINY, count, gather, real
from phonate.graph.source.frames import Frames
from phonate.graph.source.utterances.nuclei import Peaks

_PHRASE_GAP = 35  # frames between two vowels
# A phrase at either end is someone else's beyond these differences from the usual syllable.
_QUIETER_DB, _PITCH_ST = 12.0, 6.0
_ENVELOPE_DB, _ENVELOPE_SPREADS = 4.0, 2.0


def own_syllables(frames: Frames, peaks: Peaks, syllables: Array, *, alike: bool) -> Array:
    """The `syllables` less the phrases at either end that are a cough, a bystander's or an examiner's.

    Where the participant's are all `alike`, words in their own voice are left out too.
    """
    weights = real(syllables)
    first, last = _phrases(peaks, syllables)

    def in_phrase(values: Array, among: Array) -> Array:
        return arrays.sums_between(values * among, first, last) / (
            arrays.sums_between(among, first, last) + TINY
        )

    def from_usual(values: Array, among: Array) -> Array:
        at_peaks = gather(values, peaks.places)
        return at_peaks - arrays.quantile(at_peaks, among, 0.5)

    voiced = syllables & gather(arrays.widened(frames.voiced, 2), peaks.places)
    pitch = from_usual(frames.pitch_st, voiced)
    # Each phrase is judged by most of its syllables, so that one slip of an octave decides nothing.
    other = (in_phrase(real(pitch > _PITCH_ST), real(voiced)) > 0.7) | (
        in_phrase(real(pitch < -_PITCH_ST), real(voiced)) > 0.7
    )
    quieter = in_phrase(from_usual(peaks.loudness_db, syllables), weights) < -_QUIETER_DB
    lone = (arrays.sums_between(weights, first, last) < 3) & (in_phrase(real(voiced), weights) == 0)
    other = other | quieter | lone
    if alike:
        distance = _unlikeness_db(peaks, syllables)
        limit = ndx.maximum(_ENVELOPE_SPREADS * arrays.quantile(distance, syllables, 0.5), _ENVELOPE_DB)
        other = other | (in_phrase(distance, weights) > limit)
    sure = real(syllables & ~other)
    so_far = ndx.cumulative_sum(sure)
    return syllables & (((so_far > 0) & (so_far - sure < ndx.sum(sure))) | (ndx.sum(sure) == 0))


def _unlikeness_db(peaks: Peaks, syllables: Array) -> Array:
    """How far each peak's spectrum lies from that of the usual syllable."""
    ordered = ndx.sort(ndx.where(syllables[:, None], peaks.envelope_db, 1e9), axis=0)
    differences = peaks.envelope_db - gather(
        ordered, arrays.whole(ndx.maximum(count(syllables) - 1, 0.0) / 2)
    )
    return ndx.sqrt(arrays.mean(differences * differences))


def _phrases(peaks: Peaks, syllables: Array) -> tuple[Array, Array]:
    """For each peak, the first peak of its phrase and the one after its last."""
    so_far = arrays.whole(ndx.cumulative_sum(real(syllables)))
    stops = arrays.padded(peaks.stops[syllables], 1, 0)
    begins = syllables & (peaks.starts - gather(stops, ndx.maximum(so_far - 1, 0)) > _PHRASE_GAP)
    phrase = arrays.whole(ndx.cumulative_sum(real(begins)))
    return ndx.searchsorted(phrase, phrase), ndx.searchsorted(phrase, phrase + 1)
