"""The graph for syllable repetition: its rate, rhythm and fading."""

import ndonnx as ndx
from ndonnx import Array

from phonate.graph.limits import FRAME_RATE_HZ
from phonate.graph.source import arrays
from phonate.graph.source.arrays import count, real
from phonate.graph.source.utterances import series
from phonate.graph.source.utterances.gate import outputs, segment
from phonate.graph.utterance import MIN_PAUSE_S

_PAUSE_INTERVALS = 1.8  # a breath is that much longer than the usual interval, and no measure of the rhythm


def syllables(
    samples: Array, rate: Array, band: Array, room_dbfs: Array, room_too_loud: Array
) -> dict[str, Array]:
    """The inputs are those of the voice graph."""
    segmented = segment("syllables", band)
    said = segmented.syllables
    # A vowel starts more sharply than it peaks or ends, and an echo does not move its start.
    starts_s, stops_s = said.starts / FRAME_RATE_HZ, said.stops / FRAME_RATE_HZ
    next_s, has_next = arrays.later(starts_s, 1), said.places < said.places[-1]
    intervals_s, gaps_s = next_s - starts_s, next_s - stops_s
    long = intervals_s > _PAUSE_INTERVALS * arrays.quantile(intervals_s, has_next, 0.5)
    paused = has_next & long & (gaps_s >= MIN_PAUSE_S)
    running = has_next & ~paused
    usual_s = series.mean(intervals_s, running)
    measures = {
        "syllable_count": count(said.found),
        "syllable_rate_hz": 1 / series.mean(intervals_s, has_next),
        "articulation_rate_hz": 1 / usual_s,
        "irregularity_pct": 100 * series.deviation(intervals_s, running) / usual_s,
        "acceleration_pct_per_s": -100 * series.slope(intervals_s, starts_s, running) / usual_s,
        "loudness_decay_db_per_s": -series.slope(said.level_db, starts_s, said.found),
        "loudness_sd_db": series.deviation(said.level_db, said.found),
        "vowel_ms": 1000 * series.mean(stops_s - starts_s, said.found),
        "gap_ms": 1000 * series.mean(gaps_s, running),
        "pause_count": count(paused),
        "pause_pct": 100 * ndx.sum(gaps_s * real(paused)) / (stops_s[-1] - starts_s[0]),
    }
    span = ndx.stack([said.starts[0], said.stops[-1]])
    pauses = ndx.stack([said.stops, arrays.later(said.starts, 1)], axis=1)[paused]
    return outputs(segmented, samples, rate, (room_dbfs, room_too_loud), span, pauses, measures)
