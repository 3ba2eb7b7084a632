import re
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from phonate.audio.decode import load_audio
from phonate.audio.signal import Audio
from phonate.core.errors import AudioError
from phonate.dsp.voice.synthesis import Vowel, synthesise
from phonate.features.analysis import Analysis
from phonate.features.standard import avec2013, egemaps, gemaps

SETS = [gemaps, egemaps, avec2013]
RATE = 16_000


@pytest.fixture(scope="module")
def vowel():
    return Audio(synthesise(Vowel(f0_hz=220, breaks=((1.2, 0.4),)), seconds=3, rate=RATE, seed=0), RATE)


def values(feature_set, audio):
    return pd.Series(feature_set.compute(Analysis(audio)), feature_set.NAMES)


@pytest.mark.parametrize(
    ("feature_set", "count", "contours"), [(gemaps, 62, 18), (egemaps, 88, 25), (avec2013, 2268, 38)]
)
def test_contract(feature_set, count, contours, vowel):
    found = values(feature_set, vowel)
    assert found.dtype == np.float64
    assert len(set(feature_set.NAMES)) == count
    assert np.isfinite(found).all()

    frames = pd.DataFrame(feature_set.contours(Analysis(vowel)))
    assert frames.shape[1] == contours
    assert 297 <= len(frames) <= 299
    assert frames[:280].notna().all(axis=None)
    assert frames.iloc[-1].isna().any()
    means = {name: frames[name].replace(0, np.nan).mean() for name in frames if f"{name}_amean" in found}
    assert len(means) >= contours - 4
    assert means == pytest.approx({name: found[f"{name}_amean"] for name in means})


def test_a_simulated_voice_gives_back_its_pitch_break_and_level(vowel):
    extended, avec = values(egemaps, vowel), values(avec2013, vowel)
    assert extended["F0semitoneFrom27.5Hz_sma3nz_percentile50.0"] == pytest.approx(36, abs=0.1)
    assert avec["F0final_sma_quartile2"] == pytest.approx(220, rel=0.005)
    assert avec["F0final_sma_f0p_maxSegLen"] == pytest.approx(0.4, abs=0.08)
    assert extended["VoicedSegmentsPerSec"] == pytest.approx(2 / 3, abs=0.03)
    assert extended["equivalentSoundLevel_dBp"] == pytest.approx(
        10 * np.log10(np.mean(vowel.samples**2)), abs=0.1
    )


def test_gain_moves_only_what_it_should(vowel):
    steps = np.round(vowel.samples * 16384) / 32768  # so that doubling rounds nothing
    quiet, loud = (values(egemaps, Audio(gain * steps, RATE)) for gain in (1, 2))
    assert loud["loudness_sma3_amean"] / quiet["loudness_sma3_amean"] == pytest.approx(2**0.66, rel=1e-4)
    assert loud["spectralFlux_sma3_amean"] / quiet["spectralFlux_sma3_amean"] == pytest.approx(2)
    unmoved = quiet.filter(regex=r"^(F\d|jitter|shimmer|HNR|logRel|alphaRatioV|hammarbergIndexV)")
    np.testing.assert_allclose(loud[unmoved.index], unmoved, rtol=1e-4)


def test_digital_silence_gives_the_standards_constants():
    found = values(egemaps, Audio(np.zeros(44_100), 44_100))
    assert found["loudness_sma3_amean"] == pytest.approx(0.00103397, rel=1e-4)
    assert found["slopeUV0-500_sma3nz_amean"] == pytest.approx(0.132697, rel=1e-4)
    assert found["MeanUnvoicedSegmentLength"] == pytest.approx(0.93)
    assert found["F1amplitudeLogRelF0_sma3nz_amean"] == -201
    assert found["equivalentSoundLevel_dBp"] == -120
    assert not found.filter(regex="^(F0|jitter|shimmer|HNR|Voiced)|frequency|bandwidth").any()


@pytest.mark.parametrize("feature_set", SETS)
@pytest.mark.parametrize("seconds", [0.001, 0.05, 0.06])
def test_a_clip_too_short_for_pitch_is_refused(feature_set, seconds, vowel):
    clip = vowel.with_samples(vowel.samples[RATE // 2 :][: round(seconds * RATE)])
    for call in (feature_set.compute, feature_set.contours):
        with pytest.raises(AudioError, match="too short") as refusal:
            call(Analysis(clip))
        assert refusal.value.reason == "too-short"


def test_sharing_an_analysis_or_a_process_changes_no_value(vowel):
    alone = [feature_set.compute(Analysis(vowel)) for feature_set in SETS]
    shared = Analysis(vowel)
    for feature_set in reversed(SETS):
        feature_set.compute(shared)[:] = 0
    with ThreadPoolExecutor(3) as pool:
        threaded = list(pool.map(lambda feature_set: feature_set.compute(Analysis(vowel)), SETS * 3))
    np.testing.assert_array_equal(np.concatenate([s.compute(shared) for s in SETS]), np.concatenate(alone))
    np.testing.assert_array_equal(np.concatenate(threaded), np.concatenate(alone * 3))


def test_memory_grows_only_with_the_audio_and_its_contours(vowel):
    def peak_bytes(seconds):
        analysis = Analysis(Audio(np.resize(vowel.resampled(48_000).samples, seconds * 48_000), 48_000))
        tracemalloc.start()
        for feature_set in SETS:
            feature_set.compute(analysis)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    peak_bytes(1)  # loads the kernels
    audio_bytes = 30 * 48_000 * 4
    assert peak_bytes(60) - peak_bytes(30) < 2 * audio_bytes  # one more spectrogram would be over 4


def test_avec2013_agrees_with_the_reference_on_real_recordings(data):
    reference = pd.read_csv(data / "avec2013-reference.csv", index_col="file")
    assert tuple(reference.columns) == avec2013.NAMES
    found = np.array([values(avec2013, load_audio(data / file)) for file in reference.index])
    stable = [not re.search("jitter|shimmer|logHNR|_lpc|_lpgain", name) for name in avec2013.NAMES]
    close = np.isclose(found, reference, rtol=0.01, atol=0)[:, stable]
    assert close.shape[1] == 1872
    assert close.mean() > 0.99
    assert close.mean(axis=1).min() > 0.95
