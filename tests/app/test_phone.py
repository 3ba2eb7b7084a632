"""The exported site's own gate and graph, in Chromium, against Python."""

import base64
import io
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile

import phonate
from phonate.audio.advice import NOTES
from phonate.audio.encode import encode
from phonate.audio.signal import Audio
from phonate.audio.surroundings import in_room
from phonate.dsp.voice.synthesis import FORMANTS_HZ
from phonate.model.model import Model
from tests.app.driving import Visit, wav
from tests.voices import RATE, between_silences, buzz, mixed, noise, vowel

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("page")]


def opened(browser, link):
    visit = Visit(browser, link)
    visit.reaches("welcome")
    return visit


@pytest.fixture(scope="module")
def phone(browser, export_link):
    return opened(browser, export_link)


def disagreements(phone, model, cases):
    """Each case is a sound and its room."""
    found = {}
    for name, (audio, room) in cases.items():
        ours, theirs = phone.scored(audio, room), model.screen(audio, room=room)
        notes = tuple(NOTES[note["name"]].worded(note["number"]) for note in ours["notes"])
        if (ours["result"], ours["reason"], notes) != (theirs.result, theirs.reason, theirs.notes):
            found[name] = ours, theirs
        elif theirs.score is not None:
            assert ours["score"] == pytest.approx(theirs.score, abs=0.005), name
    return found


def untidy(voice):
    """One voice as people really record it."""
    sounds = {
        "as it is": voice,
        "a late start": between_silences(voice, 1.5, 4),
        "two takes": voice.with_samples(np.r_[voice.samples[: 2 * RATE], np.zeros(RATE), voice.samples]),
        "hum": mixed(voice, buzz(voice.duration, 60, -42, harmonics=[1, 3])),
        "an offset": mixed(voice, 0.1),
    }
    return {
        f"{name} at {rate}": (mixed(audio, noise(audio.duration, -70)).resampled(rate), None)
        for (name, audio), rate in zip(sounds.items(), (16000, 48000, 22050, 44100, 96000), strict=True)
    }


def test_the_default_model_gives_pythons_answers(phone, model, voice):
    rail = np.quantile(np.abs(voice.samples), 0.8)
    sounds = {
        "noise": Audio(noise(3), RATE),
        "short": between_silences(vowel(0.7)),
        "clipped": voice.with_samples(np.clip(voice.samples, -rail, rail)),
        "a headset": voice.resampled(4800).resampled(RATE),
        "syllables": vowel(breaks=tuple((start_s, 0.1) for start_s in np.arange(0.1, 3, 0.25))),
        "another vowel": vowel(formants_hz=FORMANTS_HZ["i"]),
        "echo": in_room(voice, np.random.default_rng(0), rt60_s=0.9, direct_db=-15),
        "a blink": Audio(np.ones(1) / 2, 48000),
    }
    cases = untidy(voice) | {name: (audio, None) for name, audio in sounds.items()}
    level_dbfs = phonate.measure(voice).recording["level_dbfs"]
    for below_db in (12, 20):
        room = Audio(noise(3, level_dbfs - below_db, band_hz=(200, 3000)), RATE)
        cases[f"room {below_db} dB below"] = voice.resampled(44100), room.resampled(44100)
    assert disagreements(phone, model, cases) == {}
    reasons = {model.screen(audio, room=room).reason for audio, room in cases.values()}
    assert reasons >= {
        None,
        "no-voice",
        "too-short",
        "clipped",
        "noisy",
        "narrow-band",
        "echo",
        "unfamiliar-voice",
    }


@pytest.mark.parametrize("stored", [False, True])
def test_an_mfcc_model_cuts_to_the_take_as_python_does(browser, publish, mfcc_model, voice, stored):
    if stored:
        folder = Path(__file__).parents[1] / "fixtures/format-1"
        mfcc_model = phonate.load_model(folder / "mfcc-l1-svm.phonate")
        voice = phonate.load_audio(folder / "voice1.flac").resampled(RATE)
    cases = untidy(voice)
    assert disagreements(opened(browser, publish(mfcc_model)), mfcc_model, cases) == {}
    assert all(mfcc_model.screen(audio).score is not None for audio, _ in cases.values())


def test_real_patients_get_pythons_answers(browser, publish, model, data):
    """The model's limits are lifted, so that it scores voices unlike its simulated ones."""
    limits = model.card.input_limits
    lifted = replace(limits, bandwidth_hz=0, timbre=replace(limits.timbre, limit=1e9))
    model = Model(replace(model.card, input_limits=lifted), model.graph)
    paths = [*sorted(data.glob("uams/PD_AH/*.wav"))[::4], *data.glob("vowels/*"), *data.glob("iphone/*.m*")]
    cases = {path.name: (phonate.load_audio(path).resampled(48000), None) for path in paths}
    assert disagreements(opened(browser, publish(model)), model, cases) == {}


def answer_for(phone, file):
    """The score, or the reason for none."""
    score = """async (bytes) => {
        const file = new Blob([Uint8Array.fromBase64(bytes)]);
        const { score } = await import("./scorer.js");
        const told = ({ screening }) => screening.score ?? screening.reason;
        return score({ file }, {}).then(told, (error) => error.code ?? error.stack);
    }"""
    return phone.page.evaluate(score, base64.b64encode(file).decode())


def written(samples, rate=RATE, subtype="PCM_16", container="WAV"):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, subtype, format=container)
    return file.getvalue()


@pytest.fixture(scope="module")
def compressed(voice):
    return {
        "flac": encode(voice.resampled(44100)),
        "alac": encode(voice.resampled(48000), container="ipod", codec="alac"),
        "aac": encode(voice.resampled(48000), container="ipod", codec="aac"),
        "mp3": encode(voice, container="mp3", codec="libmp3lame", bit_rate=128_000),
        "opus": encode(voice.resampled(48000), container="ogg", codec="libopus", bit_rate=128_000),
    }


def test_a_saved_recording_gets_pythons_score(phone, model, voice, compressed):
    tag = b"ID3\x03\0\0\0\0\x01\0" + bytes(128)
    pair = np.column_stack([noise(voice.duration, -30), voice.samples])
    files = compressed | {
        "float": wav(voice),
        "unscaled floats": written(voice.samples * 32768, subtype="FLOAT"),
        "24 bits": written(voice.samples, subtype="PCM_24", container="WAVEX"),
        "rf64": written(voice.samples, container="RF64"),
        "hiss on the left": written(pair),
        "tagged flac": tag + compressed["flac"],
        "mp3 tagged twice": tag + tag + compressed["mp3"] + b"TAG" + bytes(125),
    }
    expected = {name: model.screen(file).score for name, file in files.items()}
    assert {name: answer_for(phone, file) for name, file in files.items()} == pytest.approx(
        expected, abs=0.01
    )


@pytest.mark.parametrize(
    ("layout", "sample_format"), [("mono", "s16p"), ("stereo", "s16p"), ("stereo", "s32p")]
)
def test_apple_lossless_is_decoded_exactly(phone, voice, layout, sample_format):
    held = np.r_[np.zeros(5000), voice.samples[:16000], np.random.default_rng(0).uniform(-1, 1, 9000)]
    channels = np.array([held, 0.7 * np.roll(held, 1)][: 1 + (layout == "stereo")])
    whole, shift = (np.int16, 0) if sample_format == "s16p" else (np.int32, 8)
    samples = (channels * np.iinfo(whole).max).astype(whole) >> shift << shift
    file = io.BytesIO()
    with av.open(file, "w", format="ipod") as container:
        stream = container.add_stream("alac", RATE, layout=layout, format=sample_format)
        frame = av.AudioFrame.from_ndarray(samples, sample_format, layout)
        frame.sample_rate = RATE
        container.mux([*stream.encode(frame), *stream.encode()])
    decode = """async (bytes) => {
        const { channels } = await (await import("./decode.js")).decode(new Blob([Uint8Array.fromBase64(bytes)]));
        return channels.map((channel) => new Uint8Array(channel.buffer).toBase64());
    }"""
    found = phone.page.evaluate(decode, base64.b64encode(file.getvalue()).decode())
    decoded = [np.frombuffer(base64.b64decode(channel), np.float32) for channel in found]
    np.testing.assert_array_equal(decoded, samples / -float(np.iinfo(whole).min))


def test_a_damaged_or_odd_file_gets_no_score(phone, voice, compressed):
    for name, file in compressed.items():
        start, size = len(file) * 2 // 5, len(file) // 20
        holed = file[:start] + bytes(size) + file[start + size :]
        assert answer_for(phone, holed) in ("damaged", "undecodable"), name
    pages = compressed["opus"].split(b"OggS")
    odd = [
        (b"OggS".join(pages[:4] + pages[5:]), "damaged"),
        (b"some text", "not-audio"),
        (wav(voice)[:30], "not-audio"),
        (written(voice.samples * 1e7, subtype="FLOAT"), "damaged"),
        (written(np.r_[voice.samples, np.nan], subtype="FLOAT"), "damaged"),
        (wav(voice.resampled(12000)), "unsupported-rate"),
        (written(np.zeros(61 * 8000), 8000), "too-long"),
    ]
    assert [answer_for(phone, file) for file, _ in odd] == [reason for _, reason in odd]


def test_gain_control_is_heard_in_the_room_after_the_voice(phone, voice):
    judge = """async () => (await import("./room.js")).gainWasTurnedDown(heard.room, heard.take)"""
    take = mixed(between_silences(voice, 1, 2), noise(voice.duration + 3, -60))
    times_s = np.arange(len(take.samples)) / RATE
    # Quick to turn down, and slow to come back.
    gain_db = np.interp(times_s, [1, 1.1, 1 + voice.duration, 4 + voice.duration], [0, -12, -12, 0])
    found = []
    for sound in (take, take.with_samples(take.samples * 10 ** (gain_db / 20))):
        phone.holds(sound, Audio(noise(3, -60, seed=1), RATE))
        found.append(phone.page.evaluate(judge))
    assert found == [False, True]
