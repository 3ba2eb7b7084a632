"""Opening recordings, judged by content and never by name."""

import io
import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, cast

import av
import numpy as np
from av.container import InputContainer

from phonate.audio.signal import MAX_DURATION_S, Audio, check_duration, checked_rate
from phonate.core.errors import AudioError
from phonate.core.files import PathLike

AudioSource = Audio | PathLike | bytes

# Containers that hold their own audio. Playlists and scripts (hls, concat, dash, sdp) are left out,
# and so is every protocol, so a file can never make the decoder open another file or an address.
_DEMUXERS = "wav,w64,aiff,caf,au,nistsphere,flac,mov,aac,mp3,ogg,matroska,amr,asf,avi,mpegts,wv"
_OPEN_OPTIONS = {"format_whitelist": _DEMUXERS, "protocol_whitelist": "none"}
# Four channels at 48 kHz. Silence compresses so well that a small file of many channels could fill the memory.
_VALUES_PER_S = 192_000
_FRAME_OVERHEAD_VALUES = 256  # however small a frame is, it costs about this much to decode and hold
_LOSSLESS = ("alac", "flac")
_LARGEST_GAP_S = 0.005  # containers round their timestamps to the millisecond


def load_audio(source: AudioSource, *, max_duration_s: int = MAX_DURATION_S) -> Audio:
    """Decode a recording from a path or from a file's bytes, at its own rate, mixed to mono.

    Raises `AudioError` when the file is missing, empty, damaged, not audio or longer than `max_duration_s`.
    """
    if isinstance(source, Audio):
        return source
    if isinstance(source, bytes | bytearray | memoryview):
        return _decode(io.BytesIO(source), max_duration_s)
    if isinstance(source, np.ndarray):
        raise AudioError("not-audio", "An array needs its sample rate: pass phonate.Audio(samples, rate).")
    if not isinstance(source, str | os.PathLike):
        raise AudioError(
            "not-audio", f"Give a path, a file's bytes or phonate.Audio, not {type(source).__name__}."
        )
    path = Path(source)
    try:
        if not path.is_file():
            raise AudioError("missing", f"{path} is not a file. Check the path.")
        with path.open("rb") as file:
            return _decode(file, max_duration_s)
    except OSError as error:
        raise AudioError("unreadable", f"{path} cannot be read: {error.strerror}.") from error


def stated_length(path: Path) -> tuple[int, float] | None:
    """The rate and duration without decoding, for the lossless codecs whose headers are exact."""
    if not path.is_file():
        return None
    try:
        with path.open("rb") as file, _open(file, _OPEN_OPTIONS) as container:
            stream = container.streams.audio[0]
            if duration_s := _exact_duration_s(stream):
                return checked_rate(stream.rate), duration_s
    except (OSError, AudioError):
        pass
    return None


class _Nameless(io.RawIOBase):
    """Hides a file's name, which FFmpeg would otherwise take as a hint of its format."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        return self._file.read(size)

    def tell(self) -> int:
        return self._file.tell()

    def seek(self, offset: int, whence: int = 0) -> int:
        try:
            return self._file.seek(offset, whence)
        except (OSError, ValueError, OverflowError):
            return -1  # FFmpeg's sign of failure; damaged headers ask for impossible offsets


def _open(file: BinaryIO, options: dict[str, str]) -> InputContainer:
    """A container that has a sound track."""
    try:
        container = av.open(_Nameless(file), "r", container_options=options, metadata_errors="ignore")
    except av.FFmpegError as error:
        raise AudioError(
            "not-audio",
            "The file is not audio, or its header is damaged. Use WAV, FLAC, m4a, mp3, Ogg or WebM.",
        ) from error
    if not container.streams.audio or container.streams.audio[0].codec_context is None:
        container.close()
        raise AudioError("not-audio", "The file has no sound track that can be read. Save it as WAV or m4a.")
    return container


def _decode(file: BinaryIO, max_duration_s: int) -> Audio:
    if not file.read(1):
        raise AudioError("empty", "The file is empty. Record or copy it again.")
    file.seek(0)
    options = _OPEN_OPTIONS | ({"ignore_length": "1"} if _wav_length_is_wrong(file) else {})
    with _open(file, options) as container:
        stream = container.streams.audio[0]
        codec, stated_s = stream.codec_context.codec.canonical_name, _exact_duration_s(stream)
        if codec in _LOSSLESS:
            stream.codec_context.options = {"err_detect": "crccheck+explode"}
        try:
            audio = _gather(_frames(container), codec, max_duration_s)
            if stated_s and audio.duration < stated_s - _LARGEST_GAP_S:
                raise ValueError("the end is missing")
        except (av.FFmpegError, ValueError) as error:
            raise AudioError("damaged", "The audio is damaged part-way. Record or copy it again.") from error
    return audio


def _exact_duration_s(stream: av.AudioStream) -> float | None:
    if stream.codec_context.name in _LOSSLESS and stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return None


def _frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    """Tags and cut-off recordings leave junk at either end, which is passed over. A hole in the sound is not."""
    started, fault = False, None
    for packet in container.demux(container.streams.audio[0]):
        try:
            frames = packet.decode()
        except av.InvalidDataError as error:
            fault = error if started else None
            continue
        if frames and fault:
            raise fault
        started |= bool(frames)
        yield from frames


def _gather(frames: Iterator[av.AudioFrame], codec: str, max_duration_s: int) -> Audio:
    to_float = av.AudioResampler(format="flt")
    blocks: list[np.ndarray] = []
    count = rate = values = 0
    due_s = math.inf
    for frame in frames:
        rate = checked_rate(frame.sample_rate)
        # FLAC's reader steps over frames that it cannot parse, and only their numbering shows the hole.
        if codec == "flac" and (frame.time or 0) > due_s + _LARGEST_GAP_S:
            raise ValueError("frames are missing")
        due_s = (frame.time or 0) + frame.samples / rate
        count += frame.samples
        check_duration(count, rate, max_duration_s)
        channels = frame.layout.nb_channels
        values += max(frame.samples * channels, _FRAME_OVERHEAD_VALUES)
        if values > max_duration_s * _VALUES_PER_S:
            raise AudioError("too-long", "The recording holds too many samples. Export it as mono at 48 kHz.")
        for block in to_float.resample(frame):
            samples = np.frombuffer(cast(bytes, block.planes[0]), np.float32, block.samples * channels)
            blocks.append(samples.reshape(-1, channels))
    if not count:
        raise AudioError("empty", "The file holds no sound. Record again.")
    return Audio(np.concatenate(blocks), rate, codec=codec)


def _wav_length_is_wrong(file: BinaryIO) -> bool:
    """Whether samples go on past a WAV's stated length, as a recorder that was cut off leaves them."""
    try:
        if file.read(4) != b"RIFF" or file.read(8)[4:] != b"WAVE":
            return False
        for _ in range(64):
            name, size = file.read(4), int.from_bytes(file.read(4), "little")
            file.seek(size + size % 2, io.SEEK_CUR)
            if name == b"data":
                after = file.read(8)
                end_of_chunk = file.tell() + int.from_bytes(after[4:], "little")
                is_chunk = (
                    after[:4].replace(b" ", b"x").isalnum() and end_of_chunk <= file.seek(0, io.SEEK_END) + 1
                )
                return len(after) == 8 and not is_chunk and not after.startswith((b"ID3", b"TAG"))
        return False
    finally:
        file.seek(0)
