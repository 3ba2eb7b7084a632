"""The graph for reading or free speech: its rate, pauses, intonation and clarity."""

import ndonnx as ndx
import numpy as np
from ndonnx import Array

from phonate.graph import limits
from phonate.graph.limits import FRAME_RATE_HZ
from phonate.graph.source import arrays
from phonate.graph.source.arrays import TINY, constant, count, gather, product, real
from phonate.graph.source.frames import BIN_HZ, HZ, Frames, hertz
from phonate.graph.source.utterances import series
from phonate.graph.source.utterances.gate import MARGIN, Segmented, outputs, segment
from phonate.graph.utterance import MIN_PAUSE_S, PAUSE_DEPTH_DB

_OVER_NOISE_DB = 6.0
_HISS_SHARE, _OVER_HISS_DB = 0.3, 8.0
_CONSONANT = 30  # frames; a sound further than this from any vowel is a breath or a click

_CEPSTRUM_BINS = int((HZ <= 3500).sum())
_QUEFRENCIES_S = np.arange(7, 224) / 7000
_FLOOR = 1e-10


def speech(
    samples: Array, rate: Array, band: Array, room_dbfs: Array, room_too_loud: Array
) -> dict[str, Array]:
    """The inputs are those of the voice graph."""
    segmented = segment("speech", band)
    frames, pitch_st, voiced = segmented.frames, segmented.pitch.pitch_st, segmented.pitch.weights > 0
    level_db, high_db = frames.level_db, _high_level_db(segmented, samples, rate, band)
    sounding = _sounding(segmented, high_db)
    starts, stops = arrays.runs(sounding)
    gaps = ndx.stack([stops, arrays.later(starts, 1)], axis=1)
    gaps_s = real(gaps[:, 1] - gaps[:, 0]) / FRAME_RATE_HZ
    paused = gaps_s >= MIN_PAUSE_S
    seconds, paused_s = real(stops[-1] - starts[0]) / FRAME_RATE_HZ, ndx.sum(gaps_s * real(paused))
    said = count(segmented.syllables.found)
    low, middle, high = (arrays.quantile(pitch_st, voiced, share) for share in (0.05, 0.5, 0.95))
    measures = {
        "syllable_count": said,
        "syllable_rate_hz": said / seconds,
        "articulation_rate_hz": said / (seconds - paused_s),
        "pause_count": count(paused),
        "pauses_per_min": 60 * count(paused) / seconds,
        "pause_mean_s": series.mean(gaps_s, paused),
        "pause_pct": 100 * paused_s / seconds,
        "f0_hz": hertz(middle),
        "f0_sd_st": series.deviation(pitch_st, voiced),
        "f0_range_st": high - low,
        "loudness_sd_db": series.deviation(arrays.decibels(_power(level_db) + _power(high_db)), sounding),
        "cpps_db": _prominence_db(frames, voiced),
    }
    span, pauses = real(ndx.stack([starts[0], stops[-1]])) - 0.5, real(gaps[paused]) - 0.5
    return outputs(segmented, samples, rate, (room_dbfs, room_too_loud), span, pauses, measures)


def _power(level_db: Array) -> Array:
    return ndx.exp(level_db * float(np.log(10) / 10))


def _high_level_db(segmented: Segmented, samples: Array, rate: Array, band: Array) -> Array:
    """The level above the graph's band, where an /s/ lies that would otherwise pass for a pause."""

    def power(wave: Array, wave_rate: Array | int) -> Array:
        centres = (segmented.frames.places - MARGIN) * wave_rate
        starts, stops = (
            ndx.minimum(ndx.maximum((centres + step * wave_rate) // FRAME_RATE_HZ, 0), arrays.length(wave))
            for step in (-1, 2)
        )
        return arrays.sums_between(wave * wave, starts, stops) / (real(stops - starts) + 1e-3)

    return arrays.decibels(ndx.maximum(power(samples, rate) - power(band, limits.RATE_HZ), 0.0))


def _sounding(segmented: Segmented, high_db: Array) -> Array:
    """The frames of speech. There is always one."""
    level, said, places = segmented.frames.level_db, segmented.syllables, segmented.frames.places
    least_db = arrays.quantile(level, segmented.near, 0.99) - PAUSE_DEPTH_DB
    over_noise_db = segmented.noise_dbfs + _OVER_NOISE_DB
    loud = level > ndx.where(over_noise_db > least_db, over_noise_db, least_db)
    hiss_db = arrays.quantile(high_db, segmented.near, _HISS_SHARE) + _OVER_HISS_DB
    loud = loud | (high_db > ndx.maximum(least_db, hiss_db))
    following = ndx.minimum(ndx.searchsorted(said.places, places), arrays.length(said.places) - 1)
    before, after = gather(said.stops, ndx.maximum(following - 1, 0)), gather(said.starts, following)
    distance = ndx.minimum(ndx.maximum(real(places) - before, 0.0), ndx.maximum(after - real(places), 0.0))
    distance = ndx.where(places < said.places[0], said.starts[0] - real(places), distance)
    distance = ndx.where(places > said.places[-1], real(places) - said.stops[-1], distance)
    voiced = arrays.widened(segmented.pitch.weights > 0, _CONSONANT // 3)
    return (loud & (voiced | (distance < _CONSONANT))) | (gather(said.places, following) == places)


def _prominence_db(frames: Frames, voiced: Array) -> Array:
    """CPPS as for a held vowel, over the voiced frames. Every other one is enough, since they overlap."""
    counted = (voiced & (frames.places % 2 == 0)) | (frames.places == 0)
    places = ndx.nonzero(counted)[0]
    hz = HZ[:_CEPSTRUM_BINS]
    emphasis = np.sin(np.pi * hz / limits.RATE_HZ) ** 2
    both = gather(frames.power, ndx.stack([places, ndx.maximum(places - 1, 0)]))[:, :, :_CEPSTRUM_BINS]
    both = both * constant(emphasis)
    spectra = ndx.log(both / (arrays.largest(both) + TINY)[:, :, None] + _FLOOR)
    # The lowest bin stands for those below it, and the highest lies at the edge of the band.
    every_hz = np.arange(0, hz[-1] + 1, BIN_HZ)
    waves = np.cos(2 * np.pi * np.outer(every_hz, _QUEFRENCIES_S))
    waves[[0, -1]] /= 2
    below = len(every_hz) - len(hz)
    cepstra = product(spectra, np.vstack([waves[: below + 1].sum(axis=0), waves[below + 1 :]]))
    smooth = arrays.filtered(arrays.mean(cepstra * cepstra, 0), np.ones((1, 5)))[:, 0, :]
    cepstra_db = arrays.decibels(smooth)

    centred = _QUEFRENCIES_S - _QUEFRENCIES_S.mean()
    pitched = (_QUEFRENCIES_S >= 1 / limits.MAX_F0_HZ) & (_QUEFRENCIES_S <= 1 / limits.MIN_F0_HZ)
    peaks = ndx.argmax(cepstra_db + constant(np.where(pitched, 0.0, -1e3)), axis=1)
    trend = arrays.mean(cepstra_db) + product(cepstra_db, centred / (centred @ centred)) * gather(
        centred, peaks
    )
    return series.mean(arrays.each_row(cepstra_db, peaks) - trend, places > 0)
