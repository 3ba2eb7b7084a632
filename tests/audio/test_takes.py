"""Only the participant's held vowel is measured, whatever else the file holds."""

import numpy as np
import pytest
from scipy import signal

import phonate
from phonate.audio.gate import analyse, without_hum
from phonate.audio.signal import Audio
from phonate.dsp.voice.synthesis import FORMANTS_HZ
from tests.additions import ADDITIONS, behind, cough, glottograph, joined, like, three_takes, with_hum, word
from tests.voices import RATE, vowel

VOICE = vowel(3, f0_hz=132, drift_st=0.1, hnr_db=20)
REFUSED = {"one block in 12 repeated": "glitches", "a 20 dB fade after 1 s": "faded"}
TOLERANCES = {
    "f0_hz": 0.3,
    "f0_sd_st": 0.02,
    "jitter_local_pct": 0.05,
    "shimmer_local_pct": 0.3,
    "hnr_db": 0.5,
}


def takes_s(audio):
    return analyse(audio).takes / audio.rate


def examiner(seconds, gain_db=0):
    return like(VOICE, vowel(seconds, f0_hz=210, formants_hz=(850, 1350, 2900, 3900)).samples, gain_db)


@pytest.mark.parametrize("addition", ADDITIONS)
def test_an_addition_is_noted_and_changes_no_measure_or_else_is_refused(addition):
    clean, got = phonate.measure(VOICE), phonate.measure(ADDITIONS[addition](VOICE))
    assert (clean.notes, got.reason) == ((), REFUSED.get(addition))
    if not got.reason:
        assert len(got.notes) == 1
        assert got.measures["voice_breaks"] == 0
        for name, tolerance in TOLERANCES.items():
            assert got.measures[name] == pytest.approx(clean.measures[name], abs=tolerance), name


@pytest.mark.parametrize("gap_s", [0, 0.15, 1])
@pytest.mark.parametrize("sound", [word(VOICE, 0), cough(VOICE)], ids=["word", "cough"])
def test_the_take_ends_where_another_sound_begins(sound, gap_s):
    start_s = len(sound) / RATE + gap_s
    found = takes_s(joined(VOICE, sound, gap_s, VOICE.samples, gap_s, sound))
    assert found == pytest.approx(np.array([[start_s, start_s + 3]]), abs=0.06)


def test_takes_are_measured_apart_and_count_by_their_length():
    low, high = vowel(2, f0_hz=126), vowel(4, f0_hz=138)
    both = joined(low, low.samples, 1, high.samples)
    assert takes_s(both) == pytest.approx(np.array([[0, 2], [3, 7]]), abs=0.03)
    measures = phonate.measure(both).measures
    assert measures["f0_hz"] == pytest.approx(134, abs=0.3)
    assert measures["f0_sd_st"] < 0.1  # across both, it would be 0.7


def test_a_voice_break_stays_inside_its_take_and_counts():
    got = phonate.measure(vowel(4, f0_hz=132, hnr_db=40, breaks=((1.0, 0.1), (2.2, 0.4))))
    assert (got.recording["takes"], got.measures["voice_breaks"]) == (1, 2)
    assert got.measures["voice_breaks_pct"] == pytest.approx(12.5, abs=2)


@pytest.mark.parametrize("gap_s", [0, 0.8])
@pytest.mark.parametrize("shown", [examiner(1.5), examiner(3, -10)], ids=["briefly", "from further away"])
def test_a_vowel_that_the_examiner_shows_first_is_left_out(shown, gap_s):
    got = phonate.measure(joined(VOICE, shown, gap_s, VOICE.samples))
    assert got.measures["f0_hz"] == pytest.approx(132, abs=2)
    assert "examiner" in got.notes[0]


@pytest.mark.parametrize(
    "parts",
    [
        (examiner(3), 0.8, VOICE.samples),
        (examiner(6, 10), 0.8, VOICE.samples),
        (VOICE.samples, 0.8, examiner(1.5)),
        (VOICE.samples, 1, vowel(3, f0_hz=132, formants_hz=FORMANTS_HZ["i"]).samples),
    ],
    ids=["alike in length", "a long loud examiner", "another voice after", "another vowel"],
)
def test_it_refuses_where_it_cannot_tell_whose_vowel_to_measure(parts):
    assert phonate.measure(joined(VOICE, *parts)).reason == "several-voices"


@pytest.mark.parametrize(("hz", "harmonics"), [(60, 1), (50, 1), (49.9, 3), (60.1, 7)])
def test_hum_is_subtracted_and_the_voice_is_not(hz, harmonics):
    humming = with_hum(VOICE, hz, -10, harmonics)
    left = without_hum(humming, analyse(humming)).samples - VOICE.samples
    assert left.std() < 0.2 * (humming.samples - VOICE.samples).std()


@pytest.mark.parametrize("f0_hz", [100, 120, 150, 180])
def test_a_steady_voice_at_a_pitch_of_the_mains_is_no_hum(f0_hz):
    assert not analyse(vowel(f0_hz=f0_hz)).hum.any()


def test_the_channel_can_be_chosen_by_number():
    both = np.c_[glottograph(VOICE), VOICE.samples]
    assert [Audio(both, RATE).channel, Audio(both[:, ::-1], RATE).channel] == [2, 1]
    assert Audio(both, RATE, channel=1).samples == pytest.approx(both[:, 0])
    assert behind(VOICE, VOICE.samples).channel is None
    with pytest.raises(phonate.AudioError, match="channels 1 to 2, so it has no channel 3"):
        Audio(both, RATE, channel=3)


@pytest.mark.parametrize(("f0_hz", "swing"), [(110, 0.01), (130, 0.02), (220, 0.015)])
def test_alternating_periods_are_jitter_and_not_a_lower_pitch(f0_hz, swing):
    periods_s = (1 + swing * (-1) ** np.arange(3 * f0_hz) + 0.01 * np.sin(np.arange(3 * f0_hz) / 30)) / f0_hz
    pulses = np.zeros(4 * 10 * RATE)
    pulses[np.rint(np.cumsum(periods_s) * 10 * RATE).astype(int)] = 1
    samples = signal.lfilter([1], [1, -0.95], signal.resample_poly(pulses, 1, 10))[: 3 * RATE]
    for formant_hz in FORMANTS_HZ["a"]:
        pole = 0.98 * np.exp(2j * np.pi * formant_hz / RATE)
        samples = signal.lfilter([1], np.poly([pole, pole.conjugate()]).real, samples)
    measures = phonate.measure(Audio(like(VOICE, samples - samples.mean()), RATE)).measures
    assert measures["f0_hz"] == pytest.approx(f0_hz, rel=0.03)
    assert measures["jitter_local_pct"] == pytest.approx(200 * swing, rel=0.25)


def test_a_set_for_vowels_refuses_syllables_and_a_standard_set_takes_them(data):
    syllables = data / "vowels" / "pataka.flac"
    with pytest.raises(phonate.AudioError) as refusal:
        phonate.extract(syllables, "dysphonia")
    assert refusal.value.reason == "not-a-vowel"
    assert phonate.extract(syllables, "gemaps").notna().all()


def test_real_speech_is_no_vowel(data):
    reasons = {phonate.measure(path).reason for path in data.glob("tasks/*.flac")}
    assert reasons == {"not-a-vowel"}


def test_real_voices_keep_their_default_features_across_takes(data):
    sounds = [phonate.load_audio(path) for path in sorted(data.glob("uams/*/*.wav"))[::4]]
    once, thrice = (
        np.array([analyse(add(one)).features for one in sounds]) for add in (lambda one: one, three_takes)
    )
    assert np.median(np.abs(thrice - once) / once.std(axis=0)) < 0.03
