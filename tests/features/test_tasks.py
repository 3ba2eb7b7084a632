import json
import math

import numpy as np
import pandas as pd
import pytest

import phonate
from phonate.audio.encode import encode
from phonate.audio.signal import Audio
from phonate.audio.surroundings import in_room, with_noise
from phonate.dsp.voice.synthesis import FORMANTS_HZ
from phonate.features.tasks import TASKS
from phonate.graph.utterance import MEASURES
from phonate.simulation.utterances import Rhythm
from tests.utterances import RATE, across_a_room, said
from tests.voices import between_silences, buzz, mixed, noise, vowel

NAMED = {"vowel": "held vowel", "syllables": "repeated syllables", "speech": "speech"}


def measures(audio, task):
    measurement = phonate.measure(audio, task=task)
    assert (measurement.reason, measurement.task) == (None, task)
    return measurement.measures


def joined(*parts):
    return Audio(np.concatenate([part.samples for part in parts]), RATE)


@pytest.mark.parametrize("rate_hz", range(2, 10))
def test_syllables_are_counted_at_every_rate_in_noise_and_echo(rate_hz):
    voice = {"seed": rate_hz, "f0_hz": 90 + 15 * rate_hz}
    audio, truth = said("syllables", Rhythm(rate_hz, burst_db=-3), **voice)
    for recording in (audio, across_a_room(audio)):
        found = measures(recording, "syllables")
        assert abs(found["syllable_count"] - len(truth.vowels_s)) <= 1
        assert found["syllable_rate_hz"] == pytest.approx(rate_hz, rel=0.05)
    audio, truth = said("speech", Rhythm(rate_hz, 0.25), seconds=7, **voice)
    for recording in (audio, across_a_room(audio)):
        assert measures(recording, "speech")["syllable_count"] == pytest.approx(len(truth.vowels_s), rel=0.15)


def test_fast_syllables_whose_dips_an_echo_fills_are_no_vowel():
    audio, truth = said("syllables", Rhythm(9, burst_db=-8), hnr_db=15)
    random = np.random.default_rng(0)
    echoing = with_noise(in_room(audio, random, rt60_s=0.6, direct_db=3), random, below_db=15)
    assert abs(measures(echoing, "syllables")["syllable_count"] - len(truth.vowels_s)) <= 1


def test_real_recordings_are_counted_and_told_apart(data):
    for row in pd.read_csv(data / "tasks" / "truth.csv").itertuples():
        path = data / "tasks" / row.file
        allowed = 1 if row.task == "syllables" else 0.15 * row.syllables
        assert abs(measures(path, row.task)["syllable_count"] - row.syllables) <= allowed, row.file
        for other in set(TASKS) - {row.task}:
            assert NAMED[row.task] in phonate.measure(path, task=other).message, (row.file, other)


@pytest.mark.parametrize("name", ["voice113", "voice141"])
def test_a_broken_vowel_is_not_called_speech(data, name):
    assert phonate.measure(next(data.glob(f"voiced/**/{name}.flac"))).reason != "not-a-vowel"


def test_the_rhythm_is_the_one_that_was_planted():
    audio, truth = said("syllables", Rhythm(5, 0.12), seconds=8, decay_db_per_s=1.5)
    found, intervals_s = measures(audio, "syllables"), np.diff(truth.vowels_s[:, 0])
    assert found["irregularity_pct"] == pytest.approx(100 * intervals_s.std() / intervals_s.mean(), abs=1)
    assert found["loudness_decay_db_per_s"] == pytest.approx(1.5, abs=0.15)
    assert found["vowel_ms"] == pytest.approx(1000 * np.diff(truth.vowels_s).mean(), abs=15)
    assert found["vowel_ms"] + found["gap_ms"] == pytest.approx(1000 * intervals_s.mean(), abs=3)
    hastening = measures(said("syllables", Rhythm(5, 0, acceleration=0.04))[0], "syllables")
    assert hastening["acceleration_pct_per_s"] == pytest.approx(4, abs=0.4)


def test_a_breath_is_a_pause_and_no_irregularity():
    steady = said("syllables", Rhythm(6, 0), seconds=3)[0]
    found = measures(joined(steady, steady), "syllables")
    assert found["pause_count"] == 1
    assert found["irregularity_pct"] < 2
    assert found["syllable_rate_hz"] < 5.5 < 5.9 < found["articulation_rate_hz"] < 6.1


def test_pauses_and_monopitch_are_those_that_were_planted():
    audio, truth = said("speech", Rhythm(4.5, 0.25, pause_s=0.7), seconds=10, f0_hz=180, drift_st=2.5)
    found = measures(audio, "speech")
    assert found["pause_count"] == len(truth.pauses_s) > 1
    assert found["pause_mean_s"] == pytest.approx(np.diff(truth.pauses_s).mean(), abs=0.05)
    assert found["f0_sd_st"] == pytest.approx(2.5, rel=0.2)
    flat = measures(said("speech", drift_st=0.5, hnr_db=8)[0], "speech")
    assert flat["f0_sd_st"] == pytest.approx(0.5, rel=0.25)
    assert flat["cpps_db"] < measures(said("speech", drift_st=0.5)[0], "speech")["cpps_db"] - 2


def test_a_hiss_above_the_band_is_no_pause():
    audio, truth = said("speech", Rhythm(4.5, 0.25, pause_s=0.4), seconds=8)
    hiss = np.zeros(len(audio.samples))
    start, stop = (truth.pauses_s[0] * RATE).astype(int)
    hiss[start:stop] = noise(1, -35, band_hz=(5000, 7500))[: stop - start]
    assert measures(mixed(audio, hiss), "speech")["pause_count"] == len(truth.pauses_s) - 1


@pytest.mark.parametrize("task", ["syllables", "speech"])
def test_an_examiners_words_are_left_out(task):
    audio = said(task, seconds=6, f0_hz=110)[0]
    measurement = phonate.measure(joined(said("speech", seconds=2, seed=5, f0_hz=220)[0], audio), task=task)
    assert measurement.measures["syllable_count"] == measures(audio, task)["syllable_count"]
    assert "another voice" in measurement.notes[0]


def test_a_recording_of_another_task_is_refused_by_name():
    tremor = vowel(loudness_tremor_db=5, pitch_tremor_st=1, level_dbfs=-30)
    recordings = {"vowel": tremor, "syllables": said("syllables")[0], "speech": said("speech")[0]}
    for wanted in TASKS:
        for task, audio in recordings.items():
            measurement = phonate.measure(audio, task=wanted)
            if task == wanted:
                assert measurement.reason is None
            else:
                assert measurement.reason == ("not-a-vowel" if wanted == "vowel" else "wrong-task")
                assert NAMED[task] in measurement.message


@pytest.mark.parametrize("task", ["syllables", "speech"])
def test_what_cannot_be_measured_is_refused(task):
    audio, pulses = said(task)[0], np.arange(4 * RATE) / RATE * 4 % 1 < 0.5
    faulty = [
        ("no-voice", np.zeros(1)),
        ("no-voice", np.zeros(RATE)),
        ("no-voice", noise(4) * pulses),
        ("no-voice", buzz(4, 440, harmonics=[1]) * pulses),
        ("too-short", audio.samples[: int(0.95 * RATE)]),
        ("clipped", np.clip(40 * audio.samples, -1, 1)),
        ("noisy", np.pad(audio.samples, RATE) + noise(7, -31, slope=1)),
        ("narrow-band", audio.resampled(4000).resampled(RATE).samples),
    ]
    reasons = [phonate.measure(Audio(samples, RATE), task=task).reason for _, samples in faulty]
    assert reasons == [reason for reason, _ in faulty]


@pytest.mark.parametrize("task", ["syllables", "speech"])
def test_gain_rate_hum_and_silence_change_nothing(task):
    audio = said(task)[0]
    plain = measures(audio, task)
    assert list(plain) == list(MEASURES[task])
    quiet, humming = audio.with_samples(audio.samples / 20), mixed(audio, buzz(5, 50, -50, range(1, 4)))
    for changed in (quiet, audio.resampled(44100), between_silences(audio, 3, 3), humming):
        assert measures(changed, task) == pytest.approx(plain, rel=0.06, abs=0.1)


def test_phonation_time_needs_both_ends_of_the_vowel():
    assert measures(between_silences(vowel(4)), "vowel")["max_phonation_s"] == pytest.approx(4, abs=0.1)
    assert math.isnan(measures(between_silences(vowel(4), 1, 0), "vowel")["max_phonation_s"])


def test_the_vowel_space_is_that_of_the_formants():
    a, i, u = (vowel(formants_hz=FORMANTS_HZ[name], f0_hz=100) for name in "aiu")
    space = phonate.vowel_space(a, i, u)
    assert space["vowel_articulation_index"] == pytest.approx(
        (2250 + 730) / (280 + 310 + 850 + 1150), rel=0.04
    )
    assert space["vowel_space_area_hz2"] == pytest.approx(298_500, rel=0.12)
    with pytest.raises(phonate.UsageError, match="in that order"):
        phonate.vowel_space(i, a, u)


def test_the_command_gives_the_measures_a_plot_and_a_textgrid(cli, tmp_path):
    path = tmp_path / "pa.flac"
    path.write_bytes(encode(said("syllables")[0]))
    assert "--task syllables" in cli("measure", path)[1]
    command = ("measure", path, "--task", "Syllables", "--textgrid", tmp_path)
    answer = json.loads(cli(*command, "--json", "--plot", tmp_path / "pa.svg")[1])
    count = int(answer["measures"]["syllable_count"])
    assert answer["task"] == "syllables"
    assert f"syllables: {count}" in (tmp_path / "pa.svg").read_text()
    assert f"points: size = {count}" in (tmp_path / "pa.TextGrid").read_text()
    (tmp_path / "pa.TextGrid").write_text("corrected")
    assert cli(*command)[0] == 2
    assert (tmp_path / "pa.TextGrid").read_text() == "corrected"
