"""The voice graph on a recording: its takes, whether they can be used, and the sound without hum."""

import numpy as np
import soxr

from phonate.audio.advice import NOTES, REFUSALS, worded_notes
from phonate.audio.signal import Audio
from phonate.graph.limits import RATE_HZ
from phonate.graph.run import Room, Voice, analyse_room, analyse_voice

_NO_VOICE = ("silence", "not-a-voice")
_NO_VOWEL = (*_NO_VOICE, "speech", "not-a-vowel", "several-voices")


def analyse(audio: Audio, room: Audio | Room | None = None) -> Voice:
    """Give `audio` as it was decoded: resampling hides clipping, and trimming hides the background.

    `room` is a recording of the same place with nobody speaking, or what `room_of` found in one.

    >>> analyse(Audio(np.zeros(8000), 8000)).fault
    'silence'
    """
    return analyse_voice(audio.samples, audio.rate, graph_band(audio), room_of(room))


def require_usable(voice: Voice) -> None:
    """Raises `AudioError`, with what to do about it, for a recording that the gate refuses."""
    if voice.fault:
        raise REFUSALS[voice.fault].error()


def require_vowel(voice: Voice, *, speech_too: bool = False) -> None:
    """Like `require_usable`, but only for a recording in which there is nothing to measure."""
    if voice.fault in (_NO_VOICE if speech_too else _NO_VOWEL):
        require_usable(voice)


def notes_on(audio: Audio, voice: Voice) -> list[str]:
    """What was left out, and the faults too slight to refuse the recording for."""
    return worded_notes(NOTES, voice.notes, audio.channel)


def without_hum(audio: Audio, voice: Voice) -> Audio:
    """Less any offset too. A recording with neither comes back as it is."""
    if not (voice.offset or voice.hum.any()):
        return audio
    samples = audio.samples - np.float32(voice.offset)
    hum = soxr.resample(voice.hum, RATE_HZ, audio.rate)[: len(samples)]
    samples[: len(hum)] -= hum
    return audio.with_samples(samples)


def room_of(room: Audio | Room | None) -> Room:
    if not isinstance(room, Audio):
        return room or Room()
    return analyse_room(room.samples, graph_band(room))


def graph_band(audio: Audio) -> np.ndarray:
    band = audio.samples if audio.rate == RATE_HZ else soxr.resample(audio.samples, audio.rate, RATE_HZ)
    return band if len(band) else np.zeros(1, np.float32)
