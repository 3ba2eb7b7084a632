"""The NSP files of Kay's Computerized Speech Lab. FFmpeg would play a second channel after the first."""

from typing import BinaryIO

import numpy as np

from phonate.audio.reading import DAMAGED, NOT_AUDIO, Decoded, check_size, chunks
from phonate.audio.signal import check_duration, checked_rate
from phonate.core.errors import AudioError

_DATE_BYTES = 20


def is_needed(file: BinaryIO) -> bool:
    file.seek(0)
    return file.read(8) == b"FORMDS16"


def decode(file: BinaryIO, max_duration_s: int) -> Decoded:
    """A header chunk gives the rate. Each channel has a chunk of 16-bit samples, or A and B share one."""
    rate = values = 0
    channels: list[np.ndarray] = []
    for name, size in chunks(file):
        if name in (b"HEDR", b"HDR8"):
            rate = checked_rate(int.from_bytes(file.read(_DATE_BYTES + 4)[_DATE_BYTES:], "little"))
        elif name.startswith(b"SD") and rate and size:
            width = 2 if name == b"SDAB" else 1
            values += size // 2
            check_duration(size // (2 * width), rate, max_duration_s)
            check_size(values, max_duration_s)
            content = file.read(size)
            if len(content) < size or size % (2 * width):
                raise AudioError("damaged", DAMAGED)
            channels.extend(np.frombuffer(content, "<i2").reshape(-1, width).T)
    if not channels:
        raise AudioError("not-audio", NOT_AUDIO)
    if len(set(map(len, channels))) > 1:
        raise AudioError("damaged", "The channels differ in length. Save the microphone's channel alone.")
    return Decoded(np.column_stack(channels), rate, "pcm_s16le")
