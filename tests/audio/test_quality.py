import json
import math
from dataclasses import asdict

import numpy as np
import pytest
from scipy import signal

from phonate.audio.decode import load_audio
from phonate.audio.quality import assess, room_is_too_loud
from phonate.audio.signal import Audio
from phonate.dsp.voice.synthesis import FORMANTS_HZ
from tests.voices import RATE, between_silences, buzz, louder, mixed, noise, vowel

VOICES = {
    "typical": {},
    "tremor": {"pitch_tremor_st": 1.5, "loudness_tremor_db": 6},
    "rough": {"jitter": 0.025, "shimmer": 0.12, "hnr_db": 8},
    "weak": {"tilt_db": 22, "hnr_db": 12, "level_dbfs": -45, "decay_db_per_s": 4},
    "broken": {"breaks": ((0.5, 0.15), (1.2, 0.3), (2.2, 0.1))},
}
NOT_VOICES = {
    "silence": np.zeros(3 * RATE),
    **{name: noise(3, slope=slope) for slope, name in enumerate(["white", "pink", "brown"])},
    **{
        f"noise in {band}": noise(3, band_hz=band)
        for band in [(20, 100), (60, 120), (80, 120), (100, 300), (900, 1200)]
    },
    **{f"tone at {hz}": buzz(3, hz, harmonics=[1]) for hz in (50, 60, 150, 220, 440, 1000)},
    **{f"buzz at {hz}": buzz(3, hz) for hz in (50, 60, 49.9, 100, 120, 120.1)},
    "flat buzz": buzz(3, 100, slope=0),
    "odd buzz": buzz(3, 60, harmonics=range(3, 40, 2)),
    "sweep": 0.1 * signal.chirp(np.arange(3 * RATE) / RATE, 150, 3, 500),
}


@pytest.mark.parametrize("f0_hz", [70, 100, 120, 220, 350])
@pytest.mark.parametrize("kind", VOICES)
def test_ill_voices_pass(kind, f0_hz):
    for formants_hz in FORMANTS_HZ.values():
        quality = assess(vowel(f0_hz=f0_hz, formants_hz=formants_hz, **VOICES[kind]))
        assert (quality.reason, quality.message) == (None, None)


@pytest.mark.parametrize("hiss_dbfs", [-200, -46])
@pytest.mark.parametrize("name", NOT_VOICES)
def test_other_sounds_are_no_voice(name, hiss_dbfs):
    quality = assess(Audio(NOT_VOICES[name] + noise(3, hiss_dbfs, seed=1), RATE))
    assert quality.reason == "no-voice"
    assert "aaah" in quality.message


def test_the_figures_are_true_and_fit_in_json():
    quality = assess(mixed(between_silences(vowel(level_dbfs=-20)), noise(5, -50, band_hz=(200, 3000))))
    assert json.loads(json.dumps(asdict(quality), allow_nan=False)) == {
        "reason": None,
        "message": None,
        "notes": [],
        "voice_s": pytest.approx(3, abs=0.05),
        "level_dbfs": pytest.approx(-20, abs=0.5),
        "noise_dbfs": pytest.approx(-50, abs=1),
        "bandwidth_hz": pytest.approx(8000, rel=0.05),
        "clipped_share": pytest.approx(0, abs=0.001),
    }


def test_under_a_second_of_voice_is_too_short_and_under_two_is_noted():
    assert assess(between_silences(vowel(0.9))).reason == "too-short"
    short = assess(between_silences(vowel(1.2)))
    assert short.reason is None
    assert "1.2 s" in short.notes[0]


@pytest.mark.parametrize("per_second", [2.5, 6])
def test_repeated_syllables_are_not_a_vowel(per_second):
    stops = tuple((start_s, 0.4 / per_second) for start_s in np.arange(0.1, 3, 1 / per_second))
    assert assess(vowel(breaks=stops)).reason == "not-a-vowel"


def test_changing_vowels_with_no_stop_are_not_a_vowel():
    sounds = [vowel(formants_hz=formants_hz).samples.reshape(15, -1) for formants_hz in FORMANTS_HZ.values()]
    assert assess(Audio(np.concatenate([sounds[n % 3][n] for n in range(15)]), RATE)).reason == "not-a-vowel"


@pytest.mark.parametrize(("share", "reason"), [(0.05, None), (0.2, "clipped")])
def test_clipping_is_noted_and_then_refused(share, reason):
    samples = vowel().samples
    rail = np.quantile(np.abs(samples), 1 - share)
    quality = assess(between_silences(Audio(np.clip(samples, -rail, rail), RATE)))
    assert quality.clipped_share == pytest.approx(share, abs=0.01)
    assert quality.reason == reason
    assert reason or "clipped" in quality.notes[0]


@pytest.mark.parametrize("level_dbfs", [-26, -32])
def test_a_loud_background_in_the_pauses_is_refused(level_dbfs):
    for background in (
        noise(5, level_dbfs),
        noise(5, level_dbfs, band_hz=(50, 200)),
        buzz(5, 100, level_dbfs),
    ):
        assert assess(mixed(between_silences(vowel(f0_hz=190)), background)).reason == "noisy"


@pytest.mark.parametrize("kind", VOICES)
def test_the_voice_itself_is_never_taken_for_background(kind):
    assert math.isnan(assess(between_silences(vowel(**VOICES[kind]))).noise_dbfs)


def test_the_room_counts_by_its_level_under_the_vowel():
    quiet = Audio(noise(4, -60, band_hz=(200, 3000)), RATE)
    talk = mixed(quiet, vowel(4, level_dbfs=-30, breaks=((0.5, 1), (2.5, 1)), hnr_db=40).samples)
    knock = mixed(quiet, np.pad(noise(0.05, -10), (RATE, 3 * RATE - 800)))
    assert not room_is_too_loud(talk)
    assert [assess(vowel(), room=room).reason for room in (quiet, knock, talk)] == [None, None, "noisy"]
    assert assess(vowel(), room=quiet).noise_dbfs == pytest.approx(-60, abs=1)
    assert math.isnan(assess(vowel(), room=Audio(np.zeros(RATE), RATE)).noise_dbfs)


@pytest.mark.parametrize(("level_dbfs", "too_loud"), [(-32.9, True), (-33.1, False), (-200, False)])
def test_the_mpower_meter_trips_at_minus_33_db_whatever_the_zeros(level_dbfs, too_loud):
    square = np.tile([1, 0, -1, 0], 1000) * 10 ** (level_dbfs / 20)
    assert room_is_too_loud(Audio(square, RATE)) == too_loud


@pytest.mark.parametrize("channel_rate", [8000, 16000, 44100])
def test_bandwidth_is_the_channels_and_not_the_voices(channel_rate):
    for f0_hz in (90, 300):
        for voice in ({"tilt_db": 0}, {"tilt_db": 24, "hnr_db": 30}, VOICES["weak"], VOICES["rough"]):
            audio = vowel(1.5, 44100, f0_hz=f0_hz, **voice).resampled(channel_rate).resampled(44100)
            assert assess(audio).bandwidth_hz == pytest.approx(channel_rate / 2, rel=0.07)


def test_a_muffled_channel_is_refused():
    audio = vowel()
    muffled = signal.sosfilt(signal.butter(8, 1000, fs=RATE, output="sos"), audio.samples)
    for narrow in (audio.resampled(4000), audio.resampled(4000).resampled(48000), Audio(muffled, RATE)):
        assert assess(narrow).reason == "narrow-band"


@pytest.mark.parametrize(
    ("pattern", "count", "share"), [("uams/*/*.wav", 81, 1), ("voiced/audio/*", 208, 0.97)]
)
def test_real_patients_pass(data, pattern, count, share):
    usable = [assess(load_audio(path)).reason is None for path in data.glob(pattern)]
    assert len(usable) == count
    assert np.mean(usable) >= share


@pytest.mark.parametrize(
    "name", ["iphone/Aaaaa.m4a", "iphone/Aaaaa.mp3", "iphone/Aahh.m4a", "vowels/i.flac", "vowels/u.flac"]
)
def test_real_phone_vowels_pass_until_overdriven(data, name):
    audio = load_audio(data / name)
    assert assess(audio).reason is assess(louder(audio, -12)).reason is None
    assert 15000 < assess(audio).bandwidth_hz < 16500
    overdriven = np.clip(4 * audio.samples / np.abs(audio.samples).max(), -1, 1)
    assert assess(audio.with_samples(overdriven)).reason == "clipped"


@pytest.mark.parametrize("name", ["iphone/Pa ta ka-1.m4a", "vowels/pataka.flac"])
def test_real_pa_ta_ka_is_not_a_vowel(data, name):
    assert assess(load_audio(data / name)).reason == "not-a-vowel"
