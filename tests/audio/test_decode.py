import io
import re
import socket
import struct
import wave

import av
import numpy as np
import pytest

import phonate
from phonate.audio.decode import stated_length
from phonate.audio.encode import encode
from phonate.audio.signal import MAX_DURATION_S
from phonate.dsp.voice.synthesis import Vowel, synthesise
from tests.mutation import mutated

RATE = 48_000
PCM = np.rint(synthesise(Vowel(), seconds=2, rate=RATE, seed=0) * 32768).astype(np.int16)
VOWEL = phonate.Audio(PCM, RATE)


def wav(samples=PCM, channels=1, rate=RATE):
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((channels, 2, rate, 0, "NONE", ""))
        writer.writeframes(samples.tobytes())
    return file.getvalue()


def reason(source):
    with pytest.raises(phonate.AudioError) as refusal:
        phonate.load_audio(source)
    return refusal.value.reason


@pytest.mark.parametrize(
    ("container", "codec"),
    [
        *(("wav", f"pcm_{kind}le") for kind in ("s16", "s24", "s32", "f32", "f64")),
        *(("w64", "pcm_s16le"), ("aiff", "pcm_s16be"), ("caf", "pcm_s16le")),
        *(("flac", "flac"), ("ogg", "flac"), ("ipod", "alac")),
    ],
)
def test_lossless_copies_hold_the_same_samples_whatever_their_name(container, codec, tmp_path):
    (tmp_path / "wrong.mp3").write_bytes(encode(VOWEL, container=container, codec=codec))
    audio = phonate.load_audio(tmp_path / "wrong.mp3")
    assert audio.rate == RATE
    np.testing.assert_array_equal(audio.samples, PCM / 32768)
    assert stated_length(tmp_path / "wrong.mp3") in (None, (RATE, 2.0))


@pytest.mark.parametrize(
    ("container", "codec", "rate"),
    [
        *(("wav", codec, RATE) for codec in ("pcm_u8", "pcm_mulaw", "adpcm_ima_wav")),
        *((container, "aac", RATE) for container in ("ipod", "adts", "3gp")),
        *(("mp3", "libmp3lame", RATE), ("ogg", "libopus", RATE), ("webm", "libopus", RATE)),
        ("3gp", "aac", 8_000),
    ],
)
def test_lossy_copies_keep_pitch_and_length(container, codec, rate):
    audio = phonate.load_audio(encode(VOWEL.resampled(rate), container=container, codec=codec))
    assert audio.duration == pytest.approx(2, abs=0.1)
    assert phonate.extract(audio, "dysphonia")["f0_hz"] == pytest.approx(120, abs=1)


def muxed(container, codec, *, video=False, **options):
    file = io.BytesIO()
    with av.open(file, "w", format=container, container_options=options) as output:
        picture = output.add_stream("mpeg4", rate=5, width=32, height=32) if video else None
        if codec:
            sound = output.add_stream(codec, rate=RATE, layout="mono")
            frame = av.AudioFrame.from_ndarray(PCM[np.newaxis], format="s16", layout="mono")
            frame.sample_rate, frame.pts = RATE, 0
            output.mux(sound.encode(frame) + sound.encode(None))
        if picture:
            output.mux(picture.encode(av.VideoFrame(32, 32, "yuv420p")) + picture.encode(None))
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        lambda: muxed("webm", "libopus", live="1"),
        lambda: muxed("mp4", "aac", movflags="frag_keyframe+empty_moov"),
        lambda: muxed("mov", "aac", video=True),
        lambda: muxed("wav", "pcm_s16le", rf64="always"),
    ],
    ids=["webm-without-duration", "fragmented-mp4", "video", "rf64"],
)
def test_what_browsers_and_cameras_save(content):
    assert phonate.load_audio(content()).duration == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize("stated", [0, 1000, 2**31 - 1, 2**32 - 1])
def test_a_wrong_length_field_loses_no_sample(stated):
    content = bytearray(wav())
    content[40:44] = struct.pack("<I", stated)
    content[4:8] = struct.pack("<I", min(stated + 36, 2**32 - 1))
    np.testing.assert_array_equal(phonate.load_audio(bytes(content)).samples, VOWEL.samples)


def test_a_chunk_after_the_samples_is_not_heard():
    assert len(phonate.load_audio(wav() + b"LIST" + struct.pack("<I", 4) + b"INFO").samples) == len(PCM)


@pytest.mark.parametrize("other", [PCM, -PCM, 0 * PCM], ids=["same", "inverted", "dead"])
def test_stereo(other):
    np.testing.assert_allclose(
        phonate.load_audio(wav(np.c_[PCM, other], 2)).samples, VOWEL.samples, atol=1e-7
    )
    assert np.abs(phonate.Audio([other, PCM], RATE).samples).max() == pytest.approx(
        np.abs(VOWEL.samples).max()
    )


def test_each_bad_file_gets_its_reason(tmp_path):
    assert reason(b"") == reason(wav(PCM[:0])) == "empty"
    assert reason(b"person,age\n" * 100) == reason(muxed("mp4", None, video=True)) == "not-audio"
    assert reason(encode(VOWEL, container="ipod", codec="alac")[:20_000]) == "not-audio"
    assert reason(tmp_path / "absent.wav") == reason(tmp_path) == "missing"
    assert reason(wav(rate=1000)) == "unsupported-rate"


def test_a_hole_in_lossless_audio_is_never_joined_over():
    content = encode(VOWEL)
    for start in range(12_000, len(content) - 20_000, 9_000):
        assert reason(content[:start] + bytes(3000) + content[start + 3000 :]) == "damaged"


@pytest.mark.parametrize("codec", ["libopus", "flac"])
def test_one_wrong_byte_in_any_page_of_an_ogg_file_is_damage(codec):
    content = encode(VOWEL, container="ogg", codec=codec)
    pages = [found.start() for found in re.finditer(b"OggS", content)][2:]  # the first two are headers
    assert len(pages) > 1
    for place in (*(start + 1 for start in pages[:-1]), *(start + 30 for start in pages[:-1]), -1):
        changed = bytearray(content)
        changed[place] ^= 1
        assert reason(bytes(changed)) == "damaged"


def test_an_ogg_file_that_was_cut_off_or_tagged_opens():
    content = encode(VOWEL, container="ogg", codec="libopus")
    assert phonate.load_audio(content + b"TAG" + bytes(125)).duration == pytest.approx(2, abs=0.02)
    assert phonate.load_audio(content[:-5]).duration > 0.9


@pytest.mark.parametrize(
    "content",
    [lambda: muxed("webm", "libopus", cluster_time_limit="500"), lambda: muxed("wv", "wavpack")],
    ids=["webm", "wavpack"],
)
def test_a_hole_is_found_where_the_reader_steps_over_it(content):
    whole = content()
    assert phonate.load_audio(whole).duration == pytest.approx(2, abs=0.02)
    start = len(whole) * 3 // 10
    assert reason(whole[:start] + bytes(1000) + whole[start + 1000 :]) == "damaged"


def test_frames_timed_by_a_wavering_clock_are_no_hole():
    file = io.BytesIO()
    with av.open(io.BytesIO(muxed("webm", "libopus"))) as source, av.open(file, "w", "webm") as output:
        stream = output.add_stream_from_template(source.streams.audio[0])
        for number, packet in enumerate(one for one in source.demux() if one.size):
            late_ms = 300 * (number > 1) + 60 * (number // 25)
            packet.stream, packet.pts, packet.dts = stream, packet.pts + late_ms, packet.dts + late_ms
            output.mux(packet)
    assert phonate.load_audio(file.getvalue()).duration == pytest.approx(2, abs=0.02)


def test_a_lossless_file_cut_short_is_damaged():
    assert reason(encode(VOWEL)[:-9000]) == "damaged"


@pytest.mark.parametrize(
    ("container", "codec"), [("mp3", "libmp3lame"), ("adts", "aac"), ("wav", "pcm_s24le")]
)
def test_a_recording_that_was_cut_off_or_tagged_opens(container, codec):
    content = encode(VOWEL, container=container, codec=codec)
    for changed in (content[:-50], content + b"APETAGEX" + bytes(range(200))):
        assert phonate.load_audio(changed).duration == pytest.approx(2, abs=0.1)


def test_amr_from_an_android_recorder():
    """A hundred frames at 12.2 kbit/s; any bits are valid speech parameters."""
    audio = phonate.load_audio(b"#!AMR\n" + (b"\x3c" + bytes(range(31))) * 100)
    assert (audio.rate, audio.duration) == (8000, 2)


def test_mutated_files_open_or_get_a_reason():
    random, short, outcomes = np.random.default_rng(0), VOWEL.with_samples(VOWEL.samples[:4800]), set()
    for container, codec in [
        ("wav", "pcm_s16le"),
        ("flac", "flac"),
        ("ipod", "alac"),
        ("ipod", "aac"),
        ("webm", "libopus"),
    ]:
        content = encode(short, container=container, codec=codec)
        for _ in range(80):
            try:
                outcomes.add(np.isfinite(phonate.load_audio(mutated(content, random)).samples).all())
            except phonate.AudioError as error:
                outcomes.add(error.reason)
    assert {True, "damaged", "not-audio"} <= outcomes and False not in outcomes


def test_the_limit_on_duration_holds_while_decoding():
    longest = phonate.Audio(np.zeros(MAX_DURATION_S * 8000, np.int16), 8000)
    assert phonate.load_audio(encode(longest)).duration == MAX_DURATION_S
    assert reason(wav(np.zeros((MAX_DURATION_S + 1) * 4000, np.int16), rate=4000)) == "too-long"


@pytest.mark.parametrize(
    "samples", [[0.1, np.nan], [np.inf, 0.0], [20_000.0, -3.0], np.zeros((2, 2, 2)), ["a"]]
)
def test_arrays_that_are_no_audio(samples):
    with pytest.raises(phonate.AudioError):
        phonate.Audio(samples, RATE)


def test_a_playlist_opens_no_other_file_or_address(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "real.wav").write_bytes(wav())
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/real.aac"
        lists = {
            "a.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{address}\n#EXT-X-ENDLIST\n",
            "b.wav": "ffconcat version 1.0\nfile real.wav\n",
        }
        for name, text in lists.items():
            (tmp_path / name).write_text(text)
            assert reason(name) == "not-audio"
        assert reason("concat:real.wav|real.wav") == reason(address) == "missing"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_real_phone_files(data):
    memo, mp3 = (phonate.load_audio(data / "iphone" / name) for name in ("Aaaaa.m4a", "Aaaaa.mp3"))
    assert (memo.rate, memo.codec, mp3.codec) == (48_000, "aac", "mp3")
    assert memo.duration == pytest.approx(mp3.duration, abs=0.01)
