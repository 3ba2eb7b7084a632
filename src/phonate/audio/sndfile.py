"""Decoding with libsndfile, for the few formats that FFmpeg refuses or turns into the wrong samples."""

from typing import BinaryIO

from phonate.audio.reading import DAMAGED, NOT_AUDIO, Decoded, Nameless, check_size, chunks
from phonate.audio.signal import check_duration, checked_rate
from phonate.core.errors import AudioError

_WAV_TAGS = (0x38, 0x40)  # NMS ADPCM and G.721
_AU_ENCODINGS = (23, 25, 26)  # G.721 and the two G.723


def is_needed(file: BinaryIO) -> bool:
    """Big-endian WAV, little-endian AU, and the telephone codecs of both."""
    file.seek(0)
    header = file.read(16)
    match header[:4]:
        case b"RIFX" | b"dns.":
            return True
        case b"RIFF":
            tags = (int.from_bytes(file.read(2), "little") for name, _ in chunks(file) if name == b"fmt ")
            return next(tags, None) in _WAV_TAGS
        case b".snd":
            return int.from_bytes(header[12:], "big") in _AU_ENCODINGS
    return False


def decode(file: BinaryIO, max_duration_s: int) -> Decoded:
    import soundfile

    file.seek(0)
    try:
        sound = soundfile.SoundFile(Nameless(file))
    except soundfile.SoundFileError as error:
        raise AudioError("not-audio", NOT_AUDIO) from error
    with sound:
        rate = checked_rate(sound.samplerate)
        check_duration(sound.frames, rate, max_duration_s)
        check_size(sound.frames * sound.channels, max_duration_s)
        try:
            samples = sound.read(sound.frames, "float32", always_2d=True)
        except soundfile.SoundFileError as error:
            raise AudioError("damaged", DAMAGED) from error
        if len(samples) < sound.frames:
            raise AudioError("damaged", DAMAGED)
        return Decoded(samples, rate, sound.subtype.lower())
