"""An uploaded take, made into lossless files and judged by its task's gate."""

import io
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import soundfile

from phonate.app.advice_names import named_advice
from phonate.app.collection.protocol import TaskPlan
from phonate.app.upload import RequestError, Upload
from phonate.audio.decode import load_audio
from phonate.audio.encode import encode
from phonate.audio.signal import Audio
from phonate.core.errors import AudioError
from phonate.features.jobs import Inspect, Recording, attempt

ACCEPTED = "accepted"
MAX_ROOM_S = 5
MAX_RATE_HZ = 96_000
_SLACK_S = 1
_FULL_SCALE = 2**23


@dataclass(frozen=True)
class JudgedTake:
    voice: bytes
    room: bytes
    verdict: str
    """`ACCEPTED`, or the gate's reason."""
    message: str


def judged(upload: Upload, task: TaskPlan) -> JudgedTake:
    """The gate hears the very samples that are stored. Raises `RequestError` for what the page cannot have made."""
    if upload.room is None:
        raise RequestError(422, "unusable", "Send the recording of the room as the file `room`.")
    voice, voice_file = _stored(upload.audio, task.seconds + _SLACK_S)
    room, room_file = _stored(upload.room, MAX_ROOM_S)
    outcome = attempt(Inspect(task.name, fingerprint=False), Recording(voice, room))
    return JudgedTake(voice_file, room_file, outcome.reason or ACCEPTED, outcome.message or "")


def refusal_named(verdict: str, message: str) -> str | None:
    return None if verdict == ACCEPTED else named_advice(verdict, message, []).refusal


def warm_up(tasks: Iterable[TaskPlan]) -> None:
    """Load each gate now, so that the first person waits no longer than the rest."""
    sound = encode(Audio(np.zeros(48_000), 48_000))
    for task in tasks:
        judged(Upload(sound, room=sound), task)


def _stored(upload: bytes, max_duration_s: int) -> tuple[Audio, bytes]:
    """As 24-bit FLAC, which holds all that a phone's converter resolves."""
    try:
        audio = load_audio(upload, max_duration_s=max_duration_s)
    except AudioError as error:
        raise RequestError(422, "unusable", error.message) from error
    # As FLAC, a lossy recording would pass for a lossless one.
    if not audio.codec.startswith(("pcm", "flac")) or audio.rate > MAX_RATE_HZ:
        raise RequestError(422, "unusable", f"Send WAV or FLAC at up to {MAX_RATE_HZ} Hz.")
    steps = np.rint(audio.samples * _FULL_SCALE).clip(-_FULL_SCALE, _FULL_SCALE - 1).astype(np.int32)
    file = io.BytesIO()
    soundfile.write(file, steps << 8, audio.rate, "PCM_24", format="FLAC")
    return audio.with_samples(steps.astype(np.float32) / _FULL_SCALE), file.getvalue()
