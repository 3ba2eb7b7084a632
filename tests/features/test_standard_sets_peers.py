"""Agreement with openSMILE. benchmarks/standard_sets_agreement.py does the same on every recording."""

import numpy as np
import pandas as pd
import pytest

from phonate.audio.decode import load_audio
from phonate.audio.signal import Audio
from phonate.dsp.statistics.smoothing import nonzero_moving_average
from phonate.dsp.voice.frame_perturbation import frame_perturbation
from phonate.dsp.voice.synthesis import Vowel, synthesise
from phonate.features.analysis import Analysis
from phonate.features.standard import egemaps, gemaps, steps

pytestmark = pytest.mark.slow


def reference(feature_set, recordings, level="Functionals"):
    import opensmile

    smile = opensmile.Smile(opensmile.FeatureSet[feature_set], opensmile.FeatureLevel[level])
    tables = [smile.process_signal(audio.samples.clip(-1, 32767 / 32768), audio.rate) for audio in recordings]
    return pd.concat(tables, ignore_index=True)


def ours(feature_set, recordings):
    return pd.DataFrame(
        [feature_set.compute(Analysis(audio)) for audio in recordings], columns=feature_set.NAMES
    )


def simulated(rate, count):
    for i, f0_hz in enumerate(np.geomspace(70, 350, count)):
        vowel = Vowel(
            f0_hz=f0_hz, hnr_db=10 + 7 * (i % 3), pitch_tremor_st=0.3, breaks=((0.8, 0.2),) * (i % 2)
        )
        yield Audio(synthesise(vowel, seconds=2, rate=rate, seed=i), rate)


def assert_agrees(found, expected):
    assert list(found) == list(expected)
    close = pd.DataFrame(np.isclose(found, expected, rtol=0.01, atol=0), columns=found.columns)
    assert close.mean(axis=None) >= 0.95
    assert close.filter(regex=r"^(?!F[123]|logRelF0-H1-A3)").mean(axis=None) >= 0.99


def test_egemaps_agrees_on_real_recordings(data):
    files = sorted([*data.glob("uams/*/*.wav"), *data.glob("vowels/*.flac")])
    recordings = [load_audio(file) for file in files]
    found, expected = ours(egemaps, recordings), reference("eGeMAPSv02", recordings)
    assert_agrees(found, expected)
    assert sum(found.corrwith(expected, method="spearman") >= 0.99) >= 80


@pytest.mark.parametrize("rate", [16_000, 22_050, 48_000])
@pytest.mark.parametrize(("feature_set", "peer"), [(gemaps, "GeMAPSv01b"), (egemaps, "eGeMAPSv02")])
def test_sets_agree_on_simulated_vowels(feature_set, peer, rate):
    recordings = list(simulated(rate, 12))
    assert_agrees(ours(feature_set, recordings), reference(peer, recordings))


def test_contours_agree_frame_by_frame():
    (audio,) = simulated(48_000, 1)
    found = pd.DataFrame(egemaps.contours(Analysis(audio))).dropna()[:-1]
    expected = reference("eGeMAPSv02", [audio], "LowLevelDescriptors")[: len(found)]
    expected = expected.rename(columns={"Loudness_sma3": "loudness_sma3"})
    assert list(found) == list(expected)
    for name in found:
        counted = found[name] != 0  # openSMILE gates its formants later
        assert np.isclose(found[name], expected[name], rtol=0.01, atol=0)[counted].mean() > 0.9, name


def test_avec_cycle_measures_agree_with_compare_2016_which_accepts_cycles_by_the_same_rule(data):
    settings = steps.PitchSettings(25, (52, 620), 30, 0.001)
    names = ["jitterLocal_sma", "jitterDDP_sma", "shimmerLocal_sma", "logHNR_sma"]
    close = []
    for audio in map(load_audio, sorted(data.glob("voiced/audio/*.flac"))[::10]):
        analysis = Analysis(audio)
        f0, _, decided = analysis.of(steps.pitch, settings)
        cycles = frame_perturbation(analysis.of(steps.quantised), audio.rate, audio.rate // 100, f0, 0.25)
        expected = reference("ComParE_2016", [audio], "LowLevelDescriptors")[names][: decided - 1]
        close.append(
            np.isclose(nonzero_moving_average(np.array(cycles)).T[: decided - 1], expected, rtol=0.01)
        )
    assert np.concatenate(close).mean(axis=0).min() > 0.99
