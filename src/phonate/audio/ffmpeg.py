"""Decoding with FFmpeg, which reads most formats."""

import io
import math
from collections.abc import Iterator
from typing import Any, BinaryIO, cast

import av
import numpy as np
from av.container import InputContainer

from phonate.audio.ogg import has_damaged_page
from phonate.audio.reading import DAMAGED, NOT_AUDIO, Decoded, Nameless, check_size, chunks
from phonate.audio.signal import check_duration, checked_rate
from phonate.core.errors import AudioError

# Containers that hold their own audio. Playlists and scripts (hls, concat, dash, sdp) are left out,
# and so is every protocol, so a file can never make the decoder open another file or an address.
_DEMUXERS = "wav,w64,aiff,caf,au,nistsphere,flac,mov,aac,mp3,ogg,matroska,amr,asf,avi,mpegts,wv"
_OPEN_OPTIONS = {"format_whitelist": _DEMUXERS, "protocol_whitelist": "none"}
# Before version 19, PyAV refuses a file whose tags are not UTF-8 unless told otherwise. From 19 it has no such option.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
_FRAME_OVERHEAD_VALUES = 256  # however small a frame is, it costs about this much to decode and hold
_SAMPLE_TYPES = {"s16": np.int16, "s32": np.int32, "flt": np.float32}
_LOSSLESS = ("alac", "flac", "wavpack")
_ALAC_PACKET = 4096
_LARGEST_GAP_S = 0.005  # containers round their timestamps to the millisecond
# Browsers and phones time their lossy frames by the clock, which wavers, and most of all as recording starts.
_LARGEST_LOSSY_GAP_S, _UNSTEADY_START_S = 0.1, 0.25


def decode(file: BinaryIO, max_duration_s: int) -> Decoded:
    options = _OPEN_OPTIONS | ({"ignore_length": "1"} if _wav_length_is_wrong(file) else {})
    with _open(file, options) as container:
        stream = container.streams.audio[0]
        codec, stated_s = stream.codec_context.codec.canonical_name, _exact_duration_s(stream)
        # Of ALAC in CAF, older FFmpeg overstates the last packet's length, and newer FFmpeg cuts it short.
        is_caf = container.format.name == "caf"
        if codec in _LOSSLESS:
            uncut = {"flags2": "+skip_manual"} if is_caf else {}
            stream.codec_context.options = {"err_detect": "crccheck+explode", **uncut}
        try:
            decoded = _gather(_frames(container), codec, max_duration_s)
            slack = _ALAC_PACKET if is_caf else _LARGEST_GAP_S * decoded.rate
            if stated_s and len(decoded.samples) + slack < stated_s * decoded.rate:
                raise ValueError("the end is missing")
            file.seek(0)
            if container.format.name == "ogg" and has_damaged_page(file.read()):
                raise ValueError("a page is missing")
        except (av.FFmpegError, ValueError) as error:
            raise AudioError("damaged", DAMAGED) from error
    return decoded


def stated_length(file: BinaryIO) -> tuple[int, float] | None:
    """The rate and duration without decoding, for the lossless codecs whose headers are exact."""
    with _open(file, _OPEN_OPTIONS) as container:
        stream = container.streams.audio[0]
        duration_s = container.format.name != "caf" and _exact_duration_s(stream)
        return (checked_rate(stream.codec_context.sample_rate), duration_s) if duration_s else None


def _open(file: BinaryIO, options: dict[str, str]) -> InputContainer:
    """A container that has a sound track."""
    file.seek(0)
    try:
        container = av.open(Nameless(file), "r", container_options=options, **_ANY_TAGS)
    except av.FFmpegError as error:
        raise AudioError("not-audio", NOT_AUDIO) from error
    if not container.streams.audio or container.streams.audio[0].codec_context is None:
        container.close()
        raise AudioError("not-audio", "The file has no sound track that can be read. Save it as WAV or m4a.")
    return container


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


def _gather(frames: Iterator[av.AudioFrame], codec: str, max_duration_s: int) -> Decoded:
    to_float = av.AudioResampler(format="flt")
    blocks: list[np.ndarray] = []
    count = rate = values = 0
    due_s, forms = math.inf, set()
    for frame in frames:
        rate = checked_rate(frame.sample_rate)
        # Several readers step over what they cannot parse, and only the frames' times show the hole.
        if _is_hole((frame.time or 0) - due_s, codec, count / rate):
            raise ValueError("frames are missing")
        due_s = math.inf if frame.time is None else frame.time + frame.samples / rate
        count += frame.samples
        check_duration(count, rate, max_duration_s)
        channels = frame.layout.nb_channels
        values += max(frame.samples * channels, _FRAME_OVERHEAD_VALUES)
        check_size(values, max_duration_s)
        sample_type = frame.format.packed.name
        forms.add((rate, channels, sample_type))
        if len(forms) > 1:
            raise ValueError("the form of the samples changes")
        # The converter takes a fifth of the time of decoding, and most recordings can do without it.
        is_plain = channels == 1 and sample_type in _SAMPLE_TYPES
        for block in [frame] if is_plain else to_float.resample(frame):
            dtype = _SAMPLE_TYPES[sample_type] if is_plain else np.float32
            samples = np.frombuffer(cast(bytes, block.planes[0]), dtype, block.samples * channels)
            blocks.append(samples.reshape(-1, channels).copy())
    return Decoded(np.concatenate(blocks or [np.empty((0, 1), np.float32)]), rate, codec)


def _is_hole(gap_s: float, codec: str, decoded_s: float) -> bool:
    if codec == "flac":
        return gap_s > _LARGEST_GAP_S
    return gap_s > _LARGEST_LOSSY_GAP_S and decoded_s > _UNSTEADY_START_S


def _wav_length_is_wrong(file: BinaryIO) -> bool:
    """Whether samples go on past a WAV's stated length, as a recorder that was cut off leaves them."""
    file.seek(0)
    if file.read(4) != b"RIFF" or file.read(8)[4:] != b"WAVE":
        return False
    for name, size in chunks(file):
        if name == b"data":
            file.seek(size + size % 2, io.SEEK_CUR)
            after = file.read(8)
            end_of_chunk = file.tell() + int.from_bytes(after[4:], "little")
            is_chunk = (
                after[:4].replace(b" ", b"x").isalnum() and end_of_chunk <= file.seek(0, io.SEEK_END) + 1
            )
            return len(after) == 8 and not is_chunk and not after.startswith((b"ID3", b"TAG"))
    return False
