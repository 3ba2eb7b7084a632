"""The exported site's own gate and graph, in Chromium, against Python."""

import base64
from pathlib import Path

import numpy as np
import pytest

import phonate
from phonate.app.export import export_site
from phonate.audio.advice import NOTES
from phonate.audio.encode import encode
from phonate.audio.signal import Audio
from phonate.audio.surroundings import in_room
from phonate.dsp.voice.synthesis import FORMANTS_HZ
from tests.app.driving import Visit, hosted, wav
from tests.voices import RATE, between_silences, buzz, mixed, noise, vowel

pytestmark = pytest.mark.slow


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


def test_real_patients_get_pythons_answers(browser, publish, data):
    names = {"person": "Sample ID", "file": "Sample ID"}
    cohort = phonate.read_cohort(
        data / "uams/Demographics_age_sex.csv", target="Label", positive="PwPD", **names
    )
    model = phonate.run_study(cohort, folds=2, repeats=1, jobs=1).model
    paths = [*sorted(data.glob("uams/PD_AH/*.wav"))[::4], *data.glob("vowels/*"), *data.glob("iphone/*.m*")]
    cases = {path.name: (phonate.load_audio(path).resampled(48000), None) for path in paths}
    assert disagreements(opened(browser, publish(model)), model, cases) == {}


def test_a_saved_recording_is_scored_at_its_own_rate(phone, model, voice):
    files = [
        wav(voice),
        encode(voice.resampled(44100)),
        encode(voice.resampled(48000), container="ipod", codec="aac"),
        encode(voice, container="mp3", codec="libmp3lame", bit_rate=128_000),
        encode(voice.resampled(48000), container="ogg", codec="libopus", bit_rate=128_000),
    ]
    score = """async (bytes) => {
        const file = new Blob([Uint8Array.fromBase64(bytes)]);
        const { score } = await import("./scorer.js");
        return score({ file }, {}).then(({ screening }) => screening.score, (error) => error.code);
    }"""
    ours = [phone.page.evaluate(score, base64.b64encode(file).decode()) for file in files]
    assert ours == pytest.approx([model.screen(file).score for file in files], abs=0.01)
    odd = {
        "not-audio": b"some text",
        "damaged": wav(voice)[:30],
        "unsupported-rate": wav(voice.resampled(12000)),
    }
    assert [phone.page.evaluate(score, base64.b64encode(file).decode()) for file in odd.values()] == list(odd)


def test_it_works_offline_after_one_visit(browser, model, runtime_folder, voice, tmp_path):
    export_site(model, tmp_path, runtime=runtime_folder)
    with hosted(tmp_path) as link:
        visit = opened(browser, link)
        visit.page.evaluate("navigator.serviceWorker.ready.then(() => true)")
    visit.context.set_offline(True)
    visit.page.goto(f"{link}?from=home")
    visit.press("I agree")
    assert visit.upload(wav(voice)).lower() == model.screen(voice).result.replace("-", " ")
    assert visit.errors == []
