"""What the decoders share: the file as they see it, their result, and their limits."""

import io
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from phonate.core.errors import AudioError

NOT_AUDIO = "The file is not audio, or its header is damaged. Use WAV, FLAC, m4a, mp3, Ogg or WebM."
DAMAGED = "The audio is damaged part-way. Record or copy it again."

# Four channels at 48 kHz. Silence compresses so well that a small file of many channels could fill the memory.
_VALUES_PER_S = 192_000
_MAX_CHUNKS = 64


class Decoded(NamedTuple):
    """Every channel of a file, as `samples` of shape (frames, channels)."""

    samples: np.ndarray
    rate: int
    codec: str


def check_size(values: int, max_duration_s: int) -> None:
    if values > max_duration_s * _VALUES_PER_S:
        raise AudioError("too-long", "The recording holds too many samples. Export it as mono at 48 kHz.")


def chunks(file: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """The name and stated size of each chunk of a WAV or NSP file, with the file at that chunk's content."""
    start = 12
    for _ in range(_MAX_CHUNKS):
        file.seek(start)
        header = file.read(8)
        if len(header) < 8:
            return
        size = int.from_bytes(header[4:], "little")
        yield header[:4], size
        start += 8 + size + size % 2


class Nameless(io.RawIOBase):
    """Hides a file's name, which a decoder would otherwise take as a hint of its format."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        return self._file.read(size)

    def readinto(self, buffer: Any) -> int:
        content = self._file.read(len(buffer))
        buffer[: len(content)] = content
        return len(content)

    def tell(self) -> int:
        return self._file.tell()

    def seek(self, offset: int, whence: int = 0) -> int:
        try:
            return self._file.seek(offset, whence)
        except (OSError, ValueError, OverflowError):
            return -1  # the decoders' sign of failure; damaged headers ask for impossible offsets
