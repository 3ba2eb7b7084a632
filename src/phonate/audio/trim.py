"""Finding the voice in a recording, by level and periodicity, and cutting away the rest."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from phonate.audio import limits
from phonate.audio.signal import Audio
from phonate.core.errors import AudioError, UsageError
from phonate.core.progress import log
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
from phonate.dsp.voice.sohn import speech_samples

Trim = Literal["ends", "sohn", "none"]

NO_VOICE = "No voice was found. Check the microphone, then hold a steady “aaah” about 10 cm from it."

_HOP = PITCH_RATE_HZ // FRAME_RATE_HZ
# Lower than any voice, so that mains hum shows its own pitch and not a harmonic's.
_LOWEST_TRACKED_HZ = 48.0
_LOUDEST_FRAMES = 50
_CHANCE_REACH = 7
# How far under the voice a hum is sought, in dB, and how much its pitch may then vary, as a fraction:
# the nearer it is to the voice, the more exactly it must keep the pitch of the mains.
_HUM_SEARCHES = ((10.0, 0.006), (2.0, 0.003))
_HUM_SPREAD_DB = 2.0


@dataclass(frozen=True)
class Voice:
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


def find_voice(audio: Audio) -> Voice:
    """Locate the voice. Gain does not change the answer, and added digital silence only shifts it."""
    sounding = audio.samples != 0
    first, last = int(sounding.argmax()), len(sounding) - int(sounding[::-1].argmax())
    band = voice_band(audio.samples[first:last], audio.rate)
    track = track_pitch(band, _LOWEST_TRACKED_HZ, limits.MAX_F0_HZ)
    seeds = _seeds(band, track)
    kept = _grow(seeds, track.level_dbfs)
    start = stop = 0
    if kept.any():
        edges = runs(kept)
        start = first + int(edges[0, 0]) * audio.rate // FRAME_RATE_HZ
        stop = last if kept[-1] else first + int(edges[-1, 1]) * audio.rate // FRAME_RATE_HZ
    return Voice(start, stop, band, track, seeds & kept, kept)


def trim(audio: Audio, mode: Trim, voice: Voice | None = None) -> Audio:
    """Cut to the voice: its two ``ends`` only, every frame that ``sohn``'s detector rejects, or ``none``.

    `voice` spares finding it again. Raises `AudioError` when nothing would be left.
    """
    if mode not in get_args(Trim):
        raise UsageError(f"trim must be one of {', '.join(get_args(Trim))}, not {mode!r}.")
    if mode == "none":
        return audio
    voice = voice or find_voice(audio)
    if not voice.found:
        raise AudioError("no-voice", NO_VOICE)
    if mode == "ends":
        return audio.with_samples(audio.samples[voice.start : voice.stop])
    speech = audio.samples[speech_samples(audio.samples, audio.rate)]
    if not len(speech):
        raise AudioError("no-voice", "Sohn's detector took the whole vowel for noise. Trim the ends instead.")
    if len(speech) < (voice.stop - voice.start) / 2:
        log.warning(
            "Sohn's detector kept %.1f s of a %.1f s voice, because it takes a steady sound for noise. "
            "Trimming the ends keeps all of it.",
            len(speech) / audio.rate,
            (voice.stop - voice.start) / audio.rate,
        )
    return audio.with_samples(speech)


def is_mains_pitch(f0_hz: ArrayLike) -> np.ndarray:
    return (np.abs(np.divide.outer(f0_hz, limits.MAINS_PITCHES_HZ) - 1) < limits.MAINS_TOLERANCE).any(axis=-1)


def _seeds(band: np.ndarray, track: PitchTrack) -> np.ndarray:
    level = track.level_dbfs
    seeds = (track.periodicity >= limits.MIN_PERIODICITY) & (track.f0_hz >= limits.MIN_F0_HZ)
    seeds &= level >= limits.MIN_LEVEL_DBFS
    if seeds.any():
        seeds &= _beyond_chance(band, track)
    if not seeds.any():
        return seeds
    # The loudest half second, and not a percentile, which would move with the amount of silence.
    top = np.median(np.sort(level[seeds])[-_LOUDEST_FRAMES:])
    seeds &= level >= top - limits.VOICE_RANGE_DB
    mains = seeds & is_mains_pitch(track.f0_hz)
    hum = max(_hum_level(track, mains, top - below_db, spread) for below_db, spread in _HUM_SEARCHES)
    return seeds & (level > hum)


def _beyond_chance(band: np.ndarray, track: PitchTrack) -> np.ndarray:
    """Rumble often repeats by chance, but never clearly, nor with a smooth pitch, nor over a broad band."""
    bends_st = np.full(len(track.f0_hz), np.inf)
    bends_st[2:-1] = np.fmin(np.abs(np.diff(12 * np.log2(track.f0_hz), 3)), np.inf)
    is_smooth = running_median(bends_st, _CHANCE_REACH) <= limits.MAX_PITCH_BEND_ST
    upper = frames(high_passed(band, PITCH_RATE_HZ, limits.BROAD_ABOVE_HZ), _HOP, _HOP)
    upper_share = np.einsum("tn,tn->t", upper, upper) / _HOP / 10 ** (track.level_dbfs / 10)
    is_broad = neighbourhoods(upper_share, _CHANCE_REACH).mean(axis=1) >= limits.MIN_BROAD_SHARE
    needed = np.where(is_broad, limits.MIN_PERIODICITY, limits.CLEAR_PERIODICITY)
    return is_smooth | (running_median(track.periodicity, _CHANCE_REACH) >= needed)


def _hum_level(track: PitchTrack, mains: np.ndarray, ceiling_dbfs: float, pitch_spread: float) -> float:
    """A level just above the `mains`-pitched frames under the ceiling if they are a hum, or else -∞."""
    quiet = mains & (track.level_dbfs < ceiling_dbfs)
    if quiet.sum() < limits.MIN_PAUSE_S * FRAME_RATE_HZ:
        return -np.inf
    low, high = np.percentile(track.level_dbfs[quiet], [25, 75])
    # A fading voice would reach up to the ceiling; a hum is a plateau clear of it.
    is_plateau = high - low < _HUM_SPREAD_DB < ceiling_dbfs - high
    flat_hz, f0_hz, sharp_hz = np.percentile(track.f0_hz[quiet], [25, 50, 75])
    is_hum = is_plateau and sharp_hz - flat_hz < pitch_spread * f0_hz
    return min(high + limits.BACKGROUND_MARGIN_DB, ceiling_dbfs) if is_hum else -np.inf


def _grow(seeds: np.ndarray, level: np.ndarray) -> np.ndarray:
    """Add what is loud enough to be aperiodic voice, then keep the stretches with enough seeds."""
    if seeds.sum() < limits.MIN_SEEDS_S * FRAME_RATE_HZ:
        return np.zeros_like(seeds)
    reference = np.median(level[seeds])
    threshold = reference - limits.VOICE_RANGE_DB
    # Fainter frames could not raise the threshold, and leaving them out makes added quiet harmless.
    background = level[~seeds & (level > threshold - limits.BACKGROUND_MARGIN_DB)]
    if len(background) >= limits.MIN_RUN_SEEDS_S * FRAME_RATE_HZ:
        threshold = min(
            np.percentile(background, 10) + limits.BACKGROUND_MARGIN_DB,
            reference - limits.BACKGROUND_MARGIN_DB,
        )
    kept = without_gaps(seeds | (level >= threshold), round(limits.MAX_GAP_S * FRAME_RATE_HZ))
    for start, stop in runs(kept):
        kept[start:stop] = seeds[start:stop].sum() >= limits.MIN_RUN_SEEDS_S * FRAME_RATE_HZ
    return kept
