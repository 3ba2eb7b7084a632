"""Opening recordings, judged by content and never by name."""

import io
import os
from pathlib import Path
from typing import BinaryIO

import numpy as np

from phonate.audio import nsp, sndfile
from phonate.audio.signal import MAX_AMPLITUDE, MAX_DURATION_S, Audio
from phonate.core.errors import AudioError
from phonate.core.files import PathLike

AudioSource = Audio | PathLike | bytes | BinaryIO

_INT16_SCALE = 32768


def load_audio(
    source: AudioSource, *, max_duration_s: int = MAX_DURATION_S, channel: int | None = None
) -> Audio:
    """Decode a recording at its own sample rate.

    Parameters
    ----------
    source : recording
        A path, a file's bytes, an open binary file or an `Audio`. An open file is read from its start, and left
        open where it was.
    max_duration_s : int
        The longest recording to accept, in seconds.
    channel : int
        The channel to use, counting from 1. By default it is the one that sounds most like a microphone.

    Returns
    -------
    Audio
        One channel of the recording.

    Raises
    ------
    AudioError
        If the file is missing, empty, damaged, not audio or too long.

    Examples
    --------
    >>> audio = phonate.load_audio("aaah.wav")
    >>> audio.rate, audio.duration
    (16000, 2.5)
    """
    if isinstance(source, Audio):
        if channel not in (None, source.channel or 1):
            raise AudioError(
                "no-channel", "An Audio holds one channel. Choose it with Audio(..., channel=N)."
            )
        return source
    if isinstance(source, bytes | bytearray | memoryview):
        return _decode(io.BytesIO(source), max_duration_s, channel)
    if isinstance(source, np.ndarray):
        raise AudioError("not-audio", "An array needs its sample rate: pass phonate.Audio(samples, rate).")
    if hasattr(source, "read") and not isinstance(source, str | os.PathLike):
        return _decode_open_file(source, max_duration_s, channel)
    if not isinstance(source, str | os.PathLike):
        raise AudioError(
            "not-audio",
            f"Give a path, a file's bytes, an open file or phonate.Audio, not {type(source).__name__}.",
        )
    path = Path(source)
    try:
        if not path.is_file():
            raise AudioError("missing", f"{path} is not a file. Check the path.")
        with path.open("rb") as file:
            return _decode(file, max_duration_s, channel)
    except OSError as error:
        raise AudioError("unreadable", f"{path} cannot be read: {error.strerror}.") from error


def stated_length(path: Path) -> tuple[int, float] | None:
    """The rate and duration without decoding, for the lossless codecs whose headers are exact."""
    from phonate.audio import ffmpeg

    if not path.is_file():
        return None
    try:
        with path.open("rb") as file:
            return ffmpeg.stated_length(file)
    except (OSError, AudioError):
        return None


def _decode_open_file(file: BinaryIO, max_duration_s: int, channel: int | None) -> Audio:
    try:
        if isinstance(file.read(0), str):
            raise AudioError("not-audio", 'The file was opened as text. Open it with "rb".')
        if not (hasattr(file, "seekable") and file.seekable()):
            return _decode(io.BytesIO(file.read()), max_duration_s, channel)
        position = file.tell()
        try:
            return _decode(file, max_duration_s, channel)
        finally:
            file.seek(position)
    except (OSError, ValueError) as error:
        raise AudioError("unreadable", f"The open file cannot be read: {error}") from error


def _decode(file: BinaryIO, max_duration_s: int, channel: int | None) -> Audio:
    """The one place where a file's channels, from whichever decoder, become `Audio`."""
    from phonate.audio import ffmpeg  # slow to load, and a cached run decodes nothing

    file.seek(0)
    if not file.read(1):
        raise AudioError("empty", "The file is empty. Record or copy it again.")
    decode = (
        nsp.decode if nsp.is_needed(file) else sndfile.decode if sndfile.is_needed(file) else ffmpeg.decode
    )
    channels, rate, codec = decode(file, max_duration_s)
    if not channels.size:
        raise AudioError("empty", "The file holds no sound. Record again.")
    # Some programs store 16-bit values as floats without scaling them.
    if channels.dtype.kind == "f" and MAX_AMPLITUDE < max(channels.max(), -channels.min()) <= _INT16_SCALE:
        channels = channels / np.float32(_INT16_SCALE)
    return Audio(channels, rate, codec=codec, channel=channel)
