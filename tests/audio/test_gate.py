import math

import numpy as np
import pytest
from scipy import signal

from phonate.audio.advice import NOTES, REFUSALS
from phonate.audio.decode import load_audio
from phonate.audio.gate import analyse, notes_on
from phonate.audio.signal import Audio
from phonate.audio.surroundings import in_room
from phonate.dsp.voice.synthesis import FORMANTS_HZ
from phonate.graph import names
from phonate.graph.limits import MAX_ECHO
from tests.additions import faded, with_repeated_blocks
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


def reason(audio, room=None):
    fault = analyse(audio, room).fault
    return fault and REFUSALS[fault].reason


def room_is_too_loud(room):
    return reason(vowel(level_dbfs=-12, tilt_db=20), room) == "noisy"


def test_every_fault_and_note_has_words():
    assert set(REFUSALS) == {*names.FAULTS, "echo"}
    assert set(NOTES) == {*names.NOTES, "channel"}


@pytest.mark.parametrize("f0_hz", [70, 100, 120, 220, 350])
@pytest.mark.parametrize("kind", VOICES)
def test_ill_voices_pass(kind, f0_hz):
    for formants_hz in FORMANTS_HZ.values():
        voice = analyse(vowel(f0_hz=f0_hz, formants_hz=formants_hz, **VOICES[kind]))
        assert voice.fault is None
        assert voice.take_f0_hz == pytest.approx([f0_hz], rel=0.1)
        assert voice.echo < MAX_ECHO


@pytest.mark.parametrize("hiss_dbfs", [-200, -46])
@pytest.mark.parametrize("name", NOT_VOICES)
def test_other_sounds_are_no_voice(name, hiss_dbfs):
    assert reason(Audio(NOT_VOICES[name] + noise(3, hiss_dbfs, seed=1), RATE)) == "no-voice"


def test_the_figures_are_true():
    voice = analyse(mixed(between_silences(vowel(level_dbfs=-20)), noise(5, -50, band_hz=(200, 3000))))
    assert (voice.fault, voice.notes) == (None, {})
    assert voice.takes / RATE == pytest.approx(np.array([[1, 4]]), abs=0.03)
    assert voice.voice_s == pytest.approx(3, abs=0.05)
    assert voice.level_dbfs == pytest.approx(-20, abs=0.5)
    assert voice.noise_dbfs == pytest.approx(-50, abs=1)
    assert voice.bandwidth_hz == pytest.approx(8000, rel=0.05)
    assert voice.clipped_share == pytest.approx(0, abs=0.001)


def test_under_a_second_of_voice_is_too_short_and_under_two_is_noted():
    assert reason(between_silences(vowel(0.9))) == "too-short"
    short = between_silences(vowel(1.2))
    assert reason(short) is None
    assert "1.2 s" in notes_on(short, analyse(short))[0]


@pytest.mark.parametrize("per_second", [2.5, 6])
def test_repeated_syllables_are_not_a_vowel(per_second):
    stops = tuple((start_s, 0.4 / per_second) for start_s in np.arange(0.1, 3, 1 / per_second))
    assert reason(vowel(breaks=stops)) == "not-a-vowel"


def test_changing_vowels_with_no_stop_are_not_a_vowel():
    sounds = [vowel(formants_hz=formants_hz).samples.reshape(15, -1) for formants_hz in FORMANTS_HZ.values()]
    assert reason(Audio(np.concatenate([sounds[n % 3][n] for n in range(15)]), RATE)) == "not-a-vowel"


@pytest.mark.parametrize(("share", "fault"), [(0.05, None), (0.2, "clipped")])
def test_clipping_is_noted_and_then_refused(share, fault):
    samples = vowel().samples
    rail = np.quantile(np.abs(samples), 1 - share)
    voice = analyse(between_silences(Audio(np.clip(samples, -rail, rail), RATE)))
    assert voice.notes["clipped"] == pytest.approx(100 * share, abs=1)
    assert voice.fault == fault


@pytest.mark.parametrize("size", [128, 256, 480])
def test_repeated_blocks_are_refused(size):
    assert reason(with_repeated_blocks(vowel(), size, every=20)) == "glitches"


def test_a_suppressors_fade_is_refused_and_running_out_of_breath_is_not():
    assert reason(faded(vowel())) == "faded"
    assert reason(vowel(6, decay_db_per_s=5)) is None


@pytest.mark.parametrize("f0_hz", [260, 280])
def test_a_clean_high_vowel_with_nearly_all_its_power_in_one_harmonic_is_a_voice(f0_hz):
    audio = vowel(
        f0_hz=f0_hz,
        formants_hz=(f0_hz, 2900, 3400, 3900),
        tilt_db=32,
        hnr_db=32,
        jitter=0.001,
        shimmer=0.01,
        drift_st=0.1,
    )
    power = np.abs(np.fft.rfft(audio.samples)) ** 2
    assert power[np.fft.rfftfreq(len(audio.samples), 1 / RATE) < 1.5 * f0_hz].sum() > 0.985 * power.sum()
    assert reason(audio) is None


def test_echo_grows_with_the_distance_from_the_mouth():
    audio, random = vowel(4, f0_hz=190, drift_st=0.2), np.random.default_rng(0)
    echoes = [analyse(in_room(audio, random, rt60_s=0.6, direct_db=db)).echo for db in (40, 15, 5, -5)]
    assert echoes == sorted(echoes)
    assert echoes[1] < MAX_ECHO < echoes[3]


@pytest.mark.parametrize("rate", [4000, 44100])
@pytest.mark.parametrize("count", [1, 799, 5000])
def test_scraps_of_sound_are_refused_and_break_nothing(count, rate):
    for samples in (
        np.zeros(count),
        np.full(count, 0.3),
        np.random.default_rng(0).choice([-16.0, 16], count),
    ):
        assert reason(Audio(samples, rate), Audio(samples, rate)) in ("no-voice", "too-short")


@pytest.mark.parametrize("level_dbfs", [-26, -32])
def test_a_loud_background_in_the_pauses_is_refused(level_dbfs):
    for background in (
        noise(5, level_dbfs),
        noise(5, level_dbfs, band_hz=(50, 200)),
        buzz(5, 83, -32),
    ):
        assert reason(mixed(between_silences(vowel(f0_hz=190)), background)) == "noisy"


@pytest.mark.parametrize("kind", VOICES)
def test_the_voice_itself_is_never_taken_for_background(kind):
    assert math.isnan(analyse(between_silences(vowel(**VOICES[kind]))).noise_dbfs)


def test_the_room_counts_by_its_level_under_the_vowel():
    quiet = Audio(noise(4, -60, band_hz=(200, 3000)), RATE)
    talk = mixed(quiet, vowel(4, level_dbfs=-30, breaks=((0.5, 1), (2.5, 1)), hnr_db=40).samples)
    knock = mixed(quiet, np.pad(noise(0.05, -10), (RATE, 3 * RATE - 800)))
    assert not room_is_too_loud(talk)
    assert [reason(vowel(), room) for room in (quiet, knock, talk)] == [None, None, "noisy"]
    assert analyse(vowel(), room=quiet).noise_dbfs == pytest.approx(-60, abs=1)
    assert math.isnan(analyse(vowel(), room=Audio(np.zeros(RATE), RATE)).noise_dbfs)


@pytest.mark.parametrize(("level_dbfs", "too_loud"), [(-32.9, True), (-33.1, False), (-200, False)])
def test_the_mpower_meter_trips_at_minus_33_db_whatever_the_zeros(level_dbfs, too_loud):
    square = np.tile([1, 0, -1, 0], 1000) * 10 ** (level_dbfs / 20)
    assert room_is_too_loud(Audio(square, RATE)) == too_loud


@pytest.mark.parametrize("channel_rate", [8000, 16000, 44100])
def test_bandwidth_is_the_channels_and_not_the_voices(channel_rate):
    for f0_hz in (90, 300):
        for voice in ({"tilt_db": 0}, {"tilt_db": 24, "hnr_db": 30}, VOICES["weak"], VOICES["rough"]):
            audio = vowel(1.5, 44100, f0_hz=f0_hz, **voice).resampled(channel_rate).resampled(44100)
            assert analyse(audio).bandwidth_hz == pytest.approx(channel_rate / 2, rel=0.07)


def test_a_muffled_channel_is_refused():
    audio = vowel()
    muffled = signal.sosfilt(signal.butter(8, 1000, fs=RATE, output="sos"), audio.samples)
    for narrow in (audio.resampled(4000), audio.resampled(4000).resampled(48000), Audio(muffled, RATE)):
        assert reason(narrow) == "narrow-band"


@pytest.mark.parametrize(
    ("pattern", "count", "share"), [("uams/*/*.wav", 81, 1), ("voiced/audio/*", 208, 0.97)]
)
@pytest.mark.slow
def test_real_patients_pass(data, pattern, count, share):
    usable = [reason(load_audio(path)) is None for path in data.glob(pattern)]
    assert len(usable) == count
    assert np.mean(usable) >= share


@pytest.mark.parametrize(
    "name", ["iphone/Aaaaa.m4a", "iphone/Aaaaa.mp3", "iphone/Aahh.m4a", "vowels/i.flac", "vowels/u.flac"]
)
def test_real_phone_vowels_pass_until_overdriven(data, name):
    audio = load_audio(data / name)
    assert reason(audio) is reason(louder(audio, -12)) is None
    assert 15000 < analyse(audio).bandwidth_hz < 16500
    overdriven = np.clip(4 * audio.samples / np.abs(audio.samples).max(), -1, 1)
    assert reason(audio.with_samples(overdriven)) == "clipped"


@pytest.mark.parametrize("name", ["iphone/Pa ta ka-1.m4a", "vowels/pataka.flac"])
def test_real_pa_ta_ka_is_not_a_vowel(data, name):
    assert reason(load_audio(data / name)) == "not-a-vowel"


@pytest.mark.parametrize(("f0_hz", "drone_hz", "below_db"), [(115, 83, 3), (115, 140, 12), (205, 140, 3)])
def test_a_drone_around_the_vowel_is_not_measured_as_the_voice(f0_hz, drone_hz, below_db):
    level_dbfs = -26 - below_db
    drone = buzz(7, drone_hz, level_dbfs, harmonics=range(1, 9)) + noise(7, level_dbfs - 20, slope=1)
    voice = between_silences(vowel(4, f0_hz=f0_hz, level_dbfs=-26), 1.5, 1.5)
    assert reason(mixed(voice, drone)) == "noisy"
