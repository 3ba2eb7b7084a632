import numpy as np
import pytest

from phonate.audio import trim as trimming
from phonate.audio.decode import load_audio
from phonate.audio.ends import find_voice
from phonate.audio.signal import Audio
from phonate.core.errors import AudioError
from tests.voices import RATE, between_silences, buzz, louder, mixed, noise, vowel


def trim(audio, mode):
    return trimming.trim(audio, mode, trimming.voice_ends(audio))


def edges_s(audio):
    voice = find_voice(audio)
    return voice.start / audio.rate, voice.stop / audio.rate


@pytest.mark.parametrize(
    "background",
    [
        noise(5, -37),
        noise(5, -70),
        noise(5, -45, slope=1),
        buzz(5, 50, -40),
        buzz(5, 60, -40),
        buzz(5, 120, -40),
    ],
    ids=["loud hiss", "faint hiss", "pink", "50 Hz", "60 Hz", "120 Hz"],
)
@pytest.mark.parametrize("f0_hz", [70, 210])
def test_the_ends_are_found_in_any_background(f0_hz, background):
    assert edges_s(mixed(between_silences(vowel(f0_hz=f0_hz)), background)) == pytest.approx((1, 4), abs=0.04)


@pytest.mark.parametrize("rate", [8000, 11025, 44100])
def test_gain_and_digital_silence_leave_the_same_samples(rate):
    audio = vowel(rate=rate, ramp_s=0.4, hnr_db=12)
    kept = trim(audio, "ends").samples
    assert np.array_equal(trim(between_silences(audio, 1.0037, 0.5), "ends").samples, kept)
    assert edges_s(louder(audio, 12)) == edges_s(louder(audio, -12)) == edges_s(audio)


def test_inner_pauses_stay_but_do_not_count_as_voice():
    audio = vowel(4, breaks=((1.0, 0.1), (2.0, 1.0)), hnr_db=40)
    assert trim(audio, "ends").duration == pytest.approx(4, abs=0.03)
    assert find_voice(audio).seconds == pytest.approx(3, abs=0.06)


def test_a_knock_is_cut_off_and_loud_aperiodic_voice_is_not():
    samples = between_silences(vowel(breaks=((2.0, 1.0),), hnr_db=3)).samples + noise(5, -70)
    samples[3000:3800] += noise(0.05, -10)
    assert edges_s(Audio(samples, RATE)) == pytest.approx((1, 4), abs=0.04)


@pytest.mark.parametrize("mode", ["ends", "sohn"])
@pytest.mark.parametrize(
    "samples", [np.zeros(RATE), np.full(RATE, 0.3), np.ones(1), noise(2), noise(2, slope=2)]
)
def test_without_a_voice_there_is_nothing_to_keep(samples, mode):
    audio = Audio(samples, RATE)
    with pytest.raises(AudioError) as refusal:
        trim(audio, mode)
    assert refusal.value.reason == "no-voice"


@pytest.mark.parametrize(("seconds", "warns"), [(1, False), (8, True)])
def test_sohn_warns_when_it_drops_most_of_the_vowel(seconds, warns, caplog):
    audio = mixed(between_silences(vowel(seconds)), noise(seconds + 2, -67))
    assert (trim(audio, "sohn").duration < seconds / 2) == warns
    assert ("steady sound" in caplog.text) == warns


def test_real_voices_are_trimmed_alike_at_any_gain_and_after_any_silence(data):
    for path in sorted(data.glob("uams/*/*.wav")):
        audio = load_audio(path)
        kept = trim(audio, "ends")
        assert kept.duration > 0.85 * audio.duration
        assert np.array_equal(trim(between_silences(audio), "ends").samples, kept.samples)
        assert edges_s(louder(audio, -12)) == edges_s(audio)
