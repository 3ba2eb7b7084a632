"""Writing recordings, for simulated cohorts."""

import io

import numpy as np

from phonate.audio.signal import Audio


def encode(
    audio: Audio, *, container: str = "flac", codec: str = "flac", bit_rate: int | None = None
) -> bytes:
    """The bytes of a mono file made from 16-bit samples, by FFmpeg's names (``"ipod"``, ``"alac"``)."""
    import av  # slow to load, and a cached run encodes nothing

    pcm = np.clip(np.rint(audio.samples * 32768), -32768, 32767).astype(np.int16)
    frame = av.AudioFrame.from_ndarray(pcm[np.newaxis], format="s16", layout="mono")
    frame.sample_rate = audio.rate
    frame.pts = 0
    file = io.BytesIO()
    with av.open(file, "w", format=container, container_options={"fflags": "bitexact"}) as output:
        stream = output.add_stream(codec, rate=audio.rate, layout="mono")
        assert isinstance(stream, av.AudioStream)
        if bit_rate:
            stream.codec_context.bit_rate = bit_rate
        output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return file.getvalue()
