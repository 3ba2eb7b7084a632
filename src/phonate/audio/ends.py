"""Following a voice's pitch to find its two ends.

This defines the trimming `ends` and the contours of `dysphonia`, so stored models depend on every number here.
Which sounds are the participant's vowel is decided before it, by the voice graph.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from phonate.audio.signal import Audio
from phonate.dsp.framing import frames
from phonate.dsp.pitch.track import (
    FRAME_RATE_HZ,
    PITCH_RATE_HZ,
    PitchTrack,
    high_passed,
    track_pitch,
    voice_band,
)
from phonate.dsp.statistics.runs import neighbourhoods, running_median, runs, without_gaps

# Frames that are surely voice ("seeds")
MIN_F0_HZ = 62.0  # just above mains hum
MAX_F0_HZ = 600.0
MIN_PERIODICITY = 0.5
CLEAR_PERIODICITY = 0.9
# The median third difference of pitch from one 10 ms to the next: small in a voice, even in tremor.
MAX_PITCH_BEND_ST = 0.6
BROAD_ABOVE_HZ = 500.0
MIN_BROAD_SHARE = 0.35
MIN_LEVEL_DBFS = -85.0
VOICE_RANGE_DB = 25.0

# From seeds to stretches of voice
MIN_SEEDS_S = 0.2
MIN_RUN_SEEDS_S = 0.1
MAX_GAP_S = 0.2
BACKGROUND_MARGIN_DB = 6.0

MAINS_PITCHES_HZ = (50.0, 60.0, 100.0, 120.0, 150.0, 180.0)
MAINS_TOLERANCE = 0.008
MIN_PAUSE_S = 0.3

_HOP = PITCH_RATE_HZ // FRAME_RATE_HZ
# Lower than any voice, so that mains hum shows its own pitch and not a harmonic's.
_LOWEST_TRACKED_HZ = 48.0
_SUBHARMONIC_TOLERANCE, _PITCH_RANGE = 0.06, 1.5
_LOUDEST_FRAMES = 50
_CHANCE_REACH = 7
# How far under the voice a hum is sought, in dB, and how much its pitch may then vary, as a fraction:
# the nearer it is to the voice, the more exactly it must keep the pitch of the mains.
_HUM_SEARCHES = ((10.0, 0.006), (2.0, 0.003))
_HUM_SPREAD_DB = 2.0


@dataclass(frozen=True)
class TrackedVoice:
    """Where the voice is. The arrays leave out any digital silence at the recording's ends."""

    start: int
    stop: int
    """The voice lies within ``audio.samples[start:stop]``; both are 0 when there is none."""
    band: np.ndarray
    """The recording at PITCH_RATE_HZ, without rumble."""
    track: PitchTrack
    seeds: np.ndarray
    """The 10 ms frames that are surely voice."""
    kept: np.ndarray
    """The seeds, the loud aperiodic frames beside them, and short gaps."""

    @property
    def found(self) -> bool:
        return self.stop > self.start

    @property
    def seconds(self) -> float:
        """How long the voice sounds, without its longer pauses."""
        return int(self.kept.sum()) / FRAME_RATE_HZ

    @property
    def level_dbfs(self) -> float:
        return float(np.median(self.track.level_dbfs[self.seeds])) if self.found else np.nan

    @property
    def span(self) -> slice:
        """From the first kept frame to the last."""
        edges = runs(self.kept)
        return slice(edges[0, 0], edges[-1, 1]) if len(edges) else slice(0, 0)

    @property
    def trimmed_band(self) -> np.ndarray:
        return self.band[self.span.start * _HOP : self.span.stop * _HOP]


def find_voice(audio: Audio, f0_hz: float | None = None) -> TrackedVoice:
    """Locate the voice. Gain does not change the answer, and added digital silence only shifts it.

    `f0_hz` is the take's pitch. It overrules a track that has settled on a subharmonic, as in diplophonia.
    """
    sounding = audio.samples != 0
    first, last = int(sounding.argmax()), len(sounding) - int(sounding[::-1].argmax())
    band = voice_band(audio.samples[first:last], audio.rate)
    track = track_pitch(band, _LOWEST_TRACKED_HZ, MAX_F0_HZ)
    if f0_hz and _is_subharmonic(track, f0_hz):
        track = track_pitch(band, f0_hz / _PITCH_RANGE, f0_hz * _PITCH_RANGE)
    seeds = _seeds(band, track)
    kept = _grow(seeds, track.level_dbfs)
    start = stop = 0
    if kept.any():
        edges = runs(kept)
        start = first + int(edges[0, 0]) * audio.rate // FRAME_RATE_HZ
        stop = last if kept[-1] else first + int(edges[-1, 1]) * audio.rate // FRAME_RATE_HZ
    return TrackedVoice(start, stop, band, track, seeds & kept, kept)


def _is_subharmonic(track: PitchTrack, f0_hz: float) -> bool:
    periodic = track.f0_hz[track.periodicity >= MIN_PERIODICITY]
    ratio = f0_hz / np.median(periodic) if len(periodic) else 1.0
    return bool(min(abs(ratio / multiple - 1) for multiple in (2, 3)) < _SUBHARMONIC_TOLERANCE)


def _is_mains_pitch(f0_hz: ArrayLike) -> np.ndarray:
    return (np.abs(np.divide.outer(f0_hz, MAINS_PITCHES_HZ) - 1) < MAINS_TOLERANCE).any(axis=-1)


def _seeds(band: np.ndarray, track: PitchTrack) -> np.ndarray:
    level = track.level_dbfs
    seeds = (track.periodicity >= MIN_PERIODICITY) & (track.f0_hz >= MIN_F0_HZ)
    seeds &= level >= MIN_LEVEL_DBFS
    if seeds.any():
        seeds &= _beyond_chance(band, track)
    if not seeds.any():
        return seeds
    # The loudest half second, and not a percentile, which would move with the amount of silence.
    top = np.median(np.sort(level[seeds])[-_LOUDEST_FRAMES:])
    seeds &= level >= top - VOICE_RANGE_DB
    mains = seeds & _is_mains_pitch(track.f0_hz)
    hum = max(_hum_level(track, mains, top - below_db, spread) for below_db, spread in _HUM_SEARCHES)
    return seeds & (level > hum)


def _beyond_chance(band: np.ndarray, track: PitchTrack) -> np.ndarray:
    """Rumble often repeats by chance, but never clearly, nor with a smooth pitch, nor over a broad band."""
    bends_st = np.full(len(track.f0_hz), np.inf)
    bends_st[2:-1] = np.fmin(np.abs(np.diff(12 * np.log2(track.f0_hz), 3)), np.inf)
    is_smooth = running_median(bends_st, _CHANCE_REACH) <= MAX_PITCH_BEND_ST
    upper = frames(high_passed(band, PITCH_RATE_HZ, BROAD_ABOVE_HZ), _HOP, _HOP)
    upper_share = np.einsum("tn,tn->t", upper, upper) / _HOP / 10 ** (track.level_dbfs / 10)
    is_broad = neighbourhoods(upper_share, _CHANCE_REACH).mean(axis=1) >= MIN_BROAD_SHARE
    needed = np.where(is_broad, MIN_PERIODICITY, CLEAR_PERIODICITY)
    return is_smooth | (running_median(track.periodicity, _CHANCE_REACH) >= needed)


def _hum_level(track: PitchTrack, mains: np.ndarray, ceiling_dbfs: float, pitch_spread: float) -> float:
    """A level just above the `mains`-pitched frames under the ceiling if they are a hum, or else -∞."""
    quiet = mains & (track.level_dbfs < ceiling_dbfs)
    if quiet.sum() < MIN_PAUSE_S * FRAME_RATE_HZ:
        return -np.inf
    low, high = np.percentile(track.level_dbfs[quiet], [25, 75])
    # A fading voice would reach up to the ceiling; a hum is a plateau clear of it.
    is_plateau = high - low < _HUM_SPREAD_DB < ceiling_dbfs - high
    flat_hz, f0_hz, sharp_hz = np.percentile(track.f0_hz[quiet], [25, 50, 75])
    is_hum = is_plateau and sharp_hz - flat_hz < pitch_spread * f0_hz
    return min(high + BACKGROUND_MARGIN_DB, ceiling_dbfs) if is_hum else -np.inf


def _grow(seeds: np.ndarray, level: np.ndarray) -> np.ndarray:
    """Add what is loud enough to be aperiodic voice, then keep the stretches with enough seeds."""
    if seeds.sum() < MIN_SEEDS_S * FRAME_RATE_HZ:
        return np.zeros_like(seeds)
    reference = np.median(level[seeds])
    threshold = reference - VOICE_RANGE_DB
    # Fainter frames could not raise the threshold, and leaving them out makes added quiet harmless.
    background = level[~seeds & (level > threshold - BACKGROUND_MARGIN_DB)]
    if len(background) >= MIN_RUN_SEEDS_S * FRAME_RATE_HZ:
        threshold = min(
            np.percentile(background, 10) + BACKGROUND_MARGIN_DB,
            reference - BACKGROUND_MARGIN_DB,
        )
    kept = without_gaps(seeds | (level >= threshold), round(MAX_GAP_S * FRAME_RATE_HZ))
    for start, stop in runs(kept):
        kept[start:stop] = seeds[start:stop].sum() >= MIN_RUN_SEEDS_S * FRAME_RATE_HZ
    return kept
