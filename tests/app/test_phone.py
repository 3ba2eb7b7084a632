"""The exported site's own gate and graph, in Chromium, against Python."""

import base64

import numpy as np
import pytest
from tests.audio.test_quality import NOT_VOICES, VOICES

import phonate
from phonate.app.export import export_site
from phonate.audio.encode import encode
from phonate.audio.signal import Audio
from tests.app.driving import Visit, hosted, wav
from tests.voices import RATE, between_silences, louder, mixed, noise, vowel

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
        if (ours["result"], ours["reason"]) != (theirs.result, theirs.reason):
            found[name] = ours["reason"], theirs.reason
        elif theirs.score is not None:
            assert ours["score"] == pytest.approx(theirs.score, abs=1e-3)
    return found


def test_the_gate_gives_pythons_verdicts(phone, model, voice):
    def clipped(share):
        rail = np.quantile(np.abs(voice.samples), 1 - share)
        return voice.with_samples(np.clip(voice.samples, -rail, rail))

    level_dbfs = phonate.measure(voice).recording["level_dbfs"]
    sounds = {
        **{name: Audio(samples + noise(3, -80), RATE) for name, samples in NOT_VOICES.items()},
        **{f"{kind} at {hz}": vowel(f0_hz=hz, **VOICES[kind]) for kind in VOICES for hz in (70, 120, 350)},
        **{f"{seconds} s": between_silences(vowel(seconds)) for seconds in (0.1, 0.9, 1.1)},
        **{f"{share} clipped": clipped(share) for share in (0.1, 0.14)},
        **{f"{gain} dB": louder(voice, gain) for gain in (0, -40, -70)},
        **{f"through {rate}": voice.resampled(rate).resampled(RATE) for rate in (4000, 8000, 14000)},
        **{f"pauses at {db}": mixed(between_silences(vowel()), noise(5, db)) for db in (-45, -30)},
        "a late start": between_silences(voice),
        "syllables": vowel(breaks=tuple((start_s, 0.1) for start_s in np.arange(0.1, 3, 0.25))),
        "zeros": Audio(np.zeros(RATE), RATE),
        "a blink": Audio(np.ones(3) / 2, RATE),
    }
    cases = {name: (audio, None) for name, audio in sounds.items()}
    cases |= {f"{name}, 48 kHz": (audio.resampled(48000), None) for name, audio in sounds.items()}
    for below_db in (14, 16):
        room = Audio(noise(3, level_dbfs - below_db, band_hz=(200, 3000)), RATE)
        cases[f"room {below_db} dB below"] = voice.resampled(44100), room.resampled(44100)
    for db in (-32.9, -33.1):  # above the voice's band, so that only the mPower rule can object
        cases[f"meter at {db}"] = voice, Audio(np.tile([1.0, -1.0], RATE) * 10 ** (db / 20), RATE)
    assert disagreements(phone, model, cases) == {}
    reasons = {model.screen(audio, room=room).reason for audio, room in cases.values()}
    assert len(reasons) == 8  # none, six refusals and an unfamiliar voice


def test_real_patients_get_pythons_verdict_and_score(browser, publish, data):
    names = {"person": "Sample ID", "file": "Sample ID"}
    cohort = phonate.read_cohort(
        data / "uams/Demographics_age_sex.csv", target="Label", positive="PwPD", **names
    )
    model = phonate.run_study(cohort, "mfcc-l1-svm", folds=2, repeats=1, jobs=1).model
    paths = [*data.glob("uams/PD_AH/*.wav"), *data.glob("vowels/*"), *data.glob("iphone/*.m*")]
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
        return score({ file }).then(({ screening }) => screening.score, (error) => error.code);
    }"""
    ours = [phone.page.evaluate(score, base64.b64encode(file).decode()) for file in files]
    assert ours == pytest.approx([model.screen(file).score for file in files], abs=0.01)
    odd = {
        "not-audio": b"some text",
        "damaged": wav(voice)[:30],
        "unsupported-rate": wav(voice.resampled(12000)),
    }
    assert [phone.page.evaluate(score, base64.b64encode(file).decode()) for file in odd.values()] == list(odd)


def test_the_quiet_around_a_short_breath_is_cut_but_its_breaks_are_kept(phone):
    cut = """async (bytes) => {
        const { withoutQuietEnds } = await import("./room.js");
        const sound = { samples: new Float32Array(Uint8Array.fromBase64(bytes).buffer), rate: 16000 };
        const { samples } = withoutQuietEnds(sound, -60);
        return [samples.byteOffset / 4 / 16000, samples.length / 16000];
    }"""
    held = between_silences(vowel(4, breaks=((2, 1),), hnr_db=60), 2, 4)
    knock = np.pad(noise(0.05, -10), (9 * RATE, RATE - 800))
    sounds = [mixed(held, noise(10, -60) + knock), Audio(noise(10, -60), RATE)]
    found = [phone.page.evaluate(cut, base64.b64encode(one.samples).decode()) for one in sounds]
    np.testing.assert_allclose(found, [[1.8, 4.2], [0, 10]], atol=0.06)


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
