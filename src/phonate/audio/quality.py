"""Whether a recording is a usable held vowel, and what to do if it is not."""

import math
from dataclasses import dataclass

import numpy as np

from phonate.audio import limits, vowel
from phonate.audio.channel import bandwidth_hz, clipped_share
from phonate.audio.signal import Audio
from phonate.audio.trim import NO_VOICE, Voice, find_voice, is_mains_pitch
from phonate.dsp.pitch.track import FRAME_RATE_HZ, SILENCE_DBFS
from phonate.dsp.statistics.runs import runs, widened

_NOT_A_VOICE = (
    "The recording holds a hum, a tone or noise, but no voice. "
    "Move away from machines and wind, then hold a steady “aaah”."
)
_REMEDIES = {
    "too-short": (
        f"The voice lasts less than {limits.MIN_VOICE_S:g} s. "
        "Take a breath and hold “aaah” for as long as is comfortable."
    ),
    "clipped": "The sound is so loud that it distorts. Hold the microphone further away and try again.",
    "not-a-vowel": "This sounds like speech or syllables. Hold one steady “aaah”, with no words.",
    "noisy": "The background is too loud. Try again in a quieter place, or closer to the microphone.",
    "narrow-band": (
        "The high frequencies are missing. Uncover the microphone, or record at a higher quality setting."
    ),
}
_FULL_SCALE_16_BIT = 32767
_PAUSE_REACH = 10  # frames beside the voice, which hold its breath and its echo
_PAUSE_PERCENTILE = 25
# Background nearly as loud as the voice is told from aperiodic voice by having no period, or the mains'.
_FORMLESS_PERIODICITY = 0.25
_PAUSE_MARGIN_DB = 2.0


@dataclass(frozen=True)
class Quality:
    """The verdict on one recording. A figure that cannot be known is NaN."""

    reason: str | None
    """None if usable, or no-voice, too-short, clipped, not-a-vowel, noisy or narrow-band."""
    message: str | None
    """What the person should do about a refusal."""
    notes: tuple[str, ...] = ()
    """Faults too slight to refuse it for."""
    voice_s: float = 0.0
    level_dbfs: float = math.nan
    """The voice's median level between 50 Hz and 4 kHz."""
    noise_dbfs: float = math.nan
    """The background's level in the same band, from real pauses or from a recording of the room."""
    bandwidth_hz: float = math.nan
    """Where the channel cuts off."""
    clipped_share: float = math.nan


def assess(audio: Audio, *, room: Audio | None = None, voice: Voice | None = None) -> Quality:
    """Judge `audio` as it was decoded: resampling hides clipping, and trimming hides the background.

    `room` is a recording of the same place with nobody speaking. `voice` spares finding the voice again.

    >>> assess(Audio(np.zeros(8000), 8000)).reason
    'no-voice'
    """
    voice = voice or find_voice(audio)
    if not voice.found:
        return Quality("no-voice", NO_VOICE)
    spectra = vowel.loud_spectra(voice)
    if vowel.is_noise(voice, spectra) or vowel.is_tone(spectra) or vowel.is_hum(voice):
        return Quality("no-voice", _NOT_A_VOICE)

    samples = audio.samples[voice.start : voice.stop]
    noise_dbfs = float(np.fmax(_pause_dbfs(voice), math.nan if room is None else _room_dbfs(room)))
    over_noise_db = voice.level_dbfs - noise_dbfs
    clipped, bandwidth = clipped_share(samples), bandwidth_hz(samples, audio.rate)
    faults = {
        "too-short": voice.seconds < limits.MIN_VOICE_S,
        "clipped": clipped > limits.MAX_CLIPPED_SHARE,
        "not-a-vowel": vowel.is_speech(voice, spectra),
        "noisy": over_noise_db < limits.MIN_VOICE_OVER_NOISE_DB or (room and room_is_too_loud(room)),
        "narrow-band": bandwidth < limits.MIN_BANDWIDTH_HZ,
    }
    reason = next((name for name, present in faults.items() if present), None)
    return Quality(
        reason=reason,
        message=reason and _REMEDIES[reason],
        notes=() if reason else _notes(voice, clipped, over_noise_db),
        voice_s=voice.seconds,
        level_dbfs=voice.level_dbfs,
        noise_dbfs=noise_dbfs,
        bandwidth_hz=bandwidth,
        clipped_share=clipped,
    )


def room_is_too_loud(room: Audio) -> bool:
    """The mPower app's rule: the mean reading of a 60 dB meter, over the non-zero 16-bit samples."""
    magnitudes = np.abs(np.rint(room.samples * _FULL_SCALE_16_BIT))
    level_db = 20 * np.log10(magnitudes[magnitudes > 0] / _FULL_SCALE_16_BIT)
    meter = np.maximum(level_db / limits.ROOM_METER_RANGE_DB, -1) + 1
    return bool(len(meter) and meter.mean() > limits.MAX_ROOM_METER)


def _room_dbfs(room: Audio) -> float:
    """A high percentile, so that talking counts and a single knock does not."""
    level = find_voice(room).track.level_dbfs
    level = level[level > SILENCE_DBFS]
    return float(np.percentile(level, limits.ROOM_PERCENTILE)) if len(level) else math.nan


def _pause_dbfs(voice: Voice) -> float:
    """The level before and after the voice. Quiet or aperiodic frames within it may be the illness."""
    level, seeded = voice.track.level_dbfs, runs(voice.seeds)
    pause = (voice.track.periodicity < _FORMLESS_PERIODICITY) | is_mains_pitch(voice.track.f0_hz)
    pause &= level < voice.level_dbfs - _PAUSE_MARGIN_DB
    pause[max(0, seeded[0, 0] - _PAUSE_REACH) : seeded[-1, 1] + _PAUSE_REACH] = False
    outside = ~widened(voice.kept, _PAUSE_REACH)
    outside[voice.span] = False
    pauses = level[(pause | outside) & (level > SILENCE_DBFS)]
    if len(pauses) < limits.MIN_PAUSE_S * FRAME_RATE_HZ:
        return math.nan
    return float(np.percentile(pauses, _PAUSE_PERCENTILE))


def _notes(voice: Voice, clipped: float, over_noise_db: float) -> tuple[str, ...]:
    notes = []
    if voice.seconds < limits.SHORT_VOICE_S:
        notes.append(f"The voice lasts only {voice.seconds:.1f} s, so its measures are less certain.")
    if len(runs(voice.kept)) > 1:
        notes.append("The voice stops and starts again. The pauses count as voice breaks.")
    if clipped > limits.NOTED_CLIPPED_SHARE:
        notes.append(f"{clipped:.0%} of the samples are clipped, which distorts shimmer and the spectrum.")
    if over_noise_db < limits.NOTED_VOICE_OVER_NOISE_DB:
        notes.append(f"The voice is only {over_noise_db:.0f} dB above the background, so it seems rougher.")
    return tuple(notes)
