"""The formats that FFmpeg's defaults get wrong, and files that are already open."""

import io
import os
import struct
import zipfile

import numpy as np
import pytest
import soundfile

import phonate
from phonate.audio.encode import encode
from phonate.dsp.voice.synthesis import Vowel, synthesise
from tests.mutation import mutated

RATE = 8000
PCM = np.rint(synthesise(Vowel(), seconds=1, rate=RATE, seed=0) * 32768).astype(np.int16)
SAMPLES = PCM / 32768


def written(samples, container, subtype, endian="FILE"):
    file = io.BytesIO()
    soundfile.write(file, samples, RATE, subtype, endian, container)
    return file.getvalue()


def nsp(**parts):
    header = b"Mar 03 10:00:00 2016" + struct.pack("<IIhh", RATE, len(PCM), PCM.max(), -1)
    body = b"".join(
        name.encode() + struct.pack("<I", len(content)) + content + bytes(len(content) % 2)
        for name, content in ({"HEDR": header} | parts).items()
    )
    return b"FORMDS16" + struct.pack("<I", len(body)) + body


def reason(source, **options):
    with pytest.raises(phonate.AudioError) as refusal:
        phonate.load_audio(source, **options)
    return refusal.value.reason


LOSSLESS = {
    **{f"big-endian {kind}": written(SAMPLES, "WAV", kind, "BIG") for kind in ("PCM_24", "FLOAT", "DOUBLE")},
    "big-endian": written(PCM, "WAV", "PCM_16", "BIG"),
    "big-endian stereo": written(np.c_[0 * PCM, PCM], "WAV", "PCM_16", "BIG"),
    "little-endian AU": written(PCM, "AU", "PCM_16", "LITTLE"),
    "libsndfile's ALAC": written(PCM, "CAF", "ALAC_16"),
    "24-bit stereo ALAC": written(np.c_[PCM, PCM], "CAF", "ALAC_24"),
    "FFmpeg's ALAC": encode(phonate.Audio(PCM, RATE), container="caf", codec="alac"),
    "unscaled floats": written(PCM.astype(np.float32), "WAV", "FLOAT"),
    "NSP": nsp(NOTE=b"odd", SDA_=PCM.tobytes()),
    "NSP with a note last": nsp(SD_B=PCM.tobytes(), NOTE=b"after the sound"),
    "NSP with two chunks": nsp(SDA_=(0 * PCM).tobytes(), SD_B=PCM.tobytes()),
    "NSP interleaved": nsp(SDAB=np.c_[PCM, 0 * PCM].tobytes()),
}


@pytest.mark.parametrize("name", LOSSLESS)
def test_lossless_files_hold_the_samples_that_were_written(name):
    audio = phonate.load_audio(LOSSLESS[name])
    assert audio.rate == RATE
    np.testing.assert_allclose(audio.samples, SAMPLES, atol=1e-6)


@pytest.mark.parametrize(
    ("container", "subtype"),
    [("WAV", "G721_32"), ("WAV", "NMS_ADPCM_32"), ("AU", "G721_32"), ("AU", "G723_24"), ("AU", "G723_40")],
)
def test_telephone_codecs_give_the_waveform_back(container, subtype):
    samples = phonate.load_audio(written(PCM, container, subtype)).samples[: len(PCM)]
    assert np.std(samples - SAMPLES) < 0.15 * np.std(SAMPLES)


def test_these_formats_keep_the_limits_and_are_never_read_in_part():
    twice = np.tile(PCM, 2)
    for content in (written(twice, "WAV", "PCM_16", "BIG"), nsp(SDA_=twice.tobytes())):
        assert reason(content, max_duration_s=1) == "too-long"
    assert reason(LOSSLESS["NSP"][:-100]) == "damaged"
    assert reason(written(twice, "CAF", "ALAC_16")[:-12_000]) == "damaged"
    assert reason(written(PCM * 1e4, "WAV", "FLOAT")) == "damaged"


def test_mutated_files_open_or_get_a_reason():
    random, outcomes = np.random.default_rng(0), set()
    for name in ("big-endian", "libsndfile's ALAC", "NSP"):
        for _ in range(80):
            try:
                outcomes.add(np.isfinite(phonate.load_audio(mutated(LOSSLESS[name], random)).samples).all())
            except phonate.AudioError as error:
                outcomes.add(error.reason)
    assert {True, "not-audio"} <= outcomes and False not in outcomes


def test_tags_that_are_not_utf_8_do_not_matter():
    content = written(PCM, "WAV", "PCM_16")
    tags = b"LIST" + struct.pack("<I", 16) + b"INFOIART" + struct.pack("<I", 4) + "Zoë\0".encode("cp1252")
    np.testing.assert_array_equal(phonate.load_audio(content[:36] + tags + content[36:]).samples, SAMPLES)


@pytest.mark.parametrize("name", ["unscaled floats", "big-endian", "NSP"])
def test_open_files(name, tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("one.raw", LOSSLESS[name])
    just_written = io.BytesIO()
    end = just_written.write(LOSSLESS[name])
    with zipfile.ZipFile(tmp_path / "all.zip") as archive, archive.open("one.raw") as member:
        for file in (member, just_written, just_written):
            np.testing.assert_array_equal(phonate.load_audio(file).samples, SAMPLES)
    assert just_written.tell() == end


def test_a_pipe_is_read_and_an_unusable_open_file_gets_a_reason():
    reader, writer = os.pipe()
    os.write(writer, nsp(SDA_=PCM[:1000].tobytes()))
    os.close(writer)
    with os.fdopen(reader, "rb") as pipe:
        np.testing.assert_array_equal(phonate.load_audio(pipe).samples, SAMPLES[:1000])
    assert (reason(pipe), reason(io.StringIO("RIFF"))) == ("unreadable", "not-audio")
