import numpy as np
import pytest

import phonate
from phonate.audio.signal import Audio
from tests.utterances import said
from tests.voices import between_silences, vowel

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", ["fox", "man", "cat"])
def test_pitch_and_pauses_of_real_speech_agree_with_praat(data, name):
    from benchmarks.praat import praat_speech

    sentence = phonate.load_audio(data / "tasks" / f"{name}.flac")
    twice = Audio(np.tile(sentence.samples, 2), sentence.rate)
    ours, praat = phonate.measure(twice, task="speech").measures, praat_speech(twice, cpps=False)
    assert ours["pause_count"] == praat["pause_count"] == 1
    assert ours["pause_mean_s"] == pytest.approx(praat["pause_mean_s"], abs=0.1)
    assert ours["f0_hz"] == pytest.approx(praat["f0_hz"], rel=0.02)
    assert ours["f0_sd_st"] == pytest.approx(praat["f0_sd_st"], abs=0.4)


def test_praat_reads_the_textgrids(tmp_path):
    import parselmouth
    from parselmouth.praat import call

    def opened(audio, task):
        (tmp_path / "a.TextGrid").write_text(phonate.textgrid_of(audio, task=task))
        return parselmouth.read(str(tmp_path / "a.TextGrid"))

    audio, truth = said("speech")
    grid = opened(audio, "speech")
    for tier, label, spans_s in ((2, "pause", truth.pauses_s), (3, "vowel", truth.vowels_s)):
        places = {call(grid, "Get interval at time", tier, time_s) for time_s in spans_s.mean(axis=1)}
        assert [call(grid, "Get label of interval", tier, place) for place in places] == [label] * len(
            spans_s
        )
    grid = opened(between_silences(vowel(3)), "vowel")
    assert call(grid, "Get start time of interval", 1, 2) == pytest.approx(1, abs=0.05)
    assert call(grid, "Get end time of interval", 1, 2) == pytest.approx(4, abs=0.05)
