import numpy as np
import pytest
from scipy.fft import dct

import phonate
from phonate.dsp.voice.synthesis import Vowel, synthesise
from phonate.features.analysis import Analysis
from phonate.features.recipe import Recipe, common_rate, common_window


def vowel(seconds, rate):
    return phonate.Audio(synthesise(Vowel(), seconds=seconds, rate=rate, seed=0), rate)


def textbook_mfcc(samples, rate):
    length, hop = round(0.02 * rate), round(0.01 * rate)
    corners = 700 * (10 ** (np.linspace(0, 2595 * np.log10(1 + rate / 1400), 42) / 2595) - 1)
    hertz = np.arange(513) * rate / 1024
    bank = np.array([np.interp(hertz, corners[band : band + 3], [0, 1, 0]) for band in range(40)])
    rows = []
    for start in range(0, len(samples), hop):
        frame = np.pad(samples[start : start + length].astype(float), (0, length))[:length]
        power = np.abs(np.fft.rfft(frame * np.hamming(length), 1024)) ** 2 / 1024
        rows.append(dct(np.log(np.maximum(bank @ power, 1e-12)), norm="ortho")[:13])
    return np.array(rows)


@pytest.mark.parametrize("rate", [8000, 16_000, 44_100])
def test_agrees_with_the_formulas(rate):
    audio = vowel(1, rate)
    np.testing.assert_allclose(phonate.contours(audio, "mfcc"), textbook_mfcc(audio.samples, rate), atol=2e-3)


@pytest.mark.slow
def test_agrees_with_librosa(data):
    import librosa

    audio = phonate.load_audio(data / "vowels" / "a1.flac")
    # librosa centres the 882-sample window in its 1,024-point frame.
    power = librosa.feature.melspectrogram(
        y=np.pad(audio.samples, (71, 512)), sr=44_100, n_fft=1024, hop_length=441, win_length=882,
        window=np.hamming(882), center=False, n_mels=40, htk=True, norm=None,
    )  # fmt: skip
    theirs = librosa.feature.mfcc(S=np.log(np.maximum(power / 1024, 1e-12)), n_mfcc=13).T
    np.testing.assert_allclose(phonate.contours(audio, "mfcc"), theirs, atol=5e-3)


@pytest.mark.parametrize(("stride_s", "frames"), [(0.01, 1000), (0.02, 500), (0.03, 334)])
@pytest.mark.parametrize("frame_s", [0.01, 0.03])
def test_the_papers_dimensions(frame_s, stride_s, frames):
    recipe = Recipe("mfcc", 44_100, "none", 10, frame_s=frame_s, stride_s=stride_s)
    assert len(recipe.compute(Analysis(vowel(10.09, 44_100)))) == len(recipe.names()) == frames * 13


def test_a_short_clip_is_repeated_and_not_padded():
    audio = vowel(1, 8000)
    values = Recipe("samples", 8000, "none", 2.5).compute(Analysis(audio))
    np.testing.assert_array_equal(values, np.tile(audio.samples, 3)[:20_000])


def test_the_image_draws_the_waveform_on_fixed_axes():
    tone = np.sin(np.arange(59_200) * np.pi / 10) * np.repeat([0, 0.5], 29_600)
    image = phonate.extract(phonate.Audio(tone, 8000), "waveform-image").to_numpy().reshape(192, 592)
    np.testing.assert_allclose(image.sum(axis=0), np.repeat([1, 1 + 191 / 2], 296), atol=1e-3)


def test_a_few_odd_recordings_set_neither_rate_nor_window():
    assert common_rate([8000] * 2 + [44_100] * 60 + [48_000] * 38) == 44_100
    assert common_rate([16_000] * 10 + [48_000] * 90) == 16_000
    assert common_window([0.8] * 5 + [6.257] * 50 + [9] * 45) == 6.25
    assert common_window([10.04] * 9) == 10


def test_several_sets_give_the_same_values_under_prefixed_names():
    audio = vowel(2, 16_000)
    both = phonate.extract(audio, ["gemaps", "avec2013"])
    for name in ("gemaps", "avec2013"):
        alone = phonate.extract(audio, name).add_prefix(f"{name}.")
        np.testing.assert_array_equal(both[alone.index], alone)
