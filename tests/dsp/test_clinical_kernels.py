"""The kernels behind the clinical measures, on signals with known answers and on hostile ones."""

import os
import subprocess
import sys

import numpy as np
import pytest
from scipy import signal

from phonate.audio.gate import analyse
from phonate.audio.signal import Audio
from phonate.dsp.pitch.periodicity import autocorrelation_peaks
from phonate.dsp.pitch.track import high_passed, track_pitch
from phonate.dsp.voice import nonlinear, perturbation
from phonate.dsp.voice.modulation import modulation
from phonate.dsp.voice.prominence import cepstral_prominence_db
from phonate.dsp.voice.sohn import speech_samples
from phonate.features.analysis import Analysis
from phonate.features.clinical import dysphonia
from tests.voices import RATE, buzz, noise, vowel


def test_autocorrelation_finds_a_period_between_samples():
    peaks = autocorrelation_peaks(buzz(1, RATE / 101.37).astype(np.float32), 160, 3, 30, 150)
    assert peaks.lags[5:-5, 0] == pytest.approx(101.37, abs=0.01)
    assert peaks.strengths[5:-5, 0].min() > 0.9995


@pytest.mark.parametrize("hops", [1, 2, 3])
def test_autocorrelation_equals_its_definition(hops):
    samples = (buzz(1, 200, harmonics=[1, 2]) + noise(1, -30, band_hz=(100, 900))).astype(np.float32)
    peaks = autocorrelation_peaks(samples, 160, hops, 60, 100)
    for frame in range(5, 90, 7):
        own, *later = (
            samples[(frame - hops // 2) * 160 + lag :][: hops * 160] for lag in (0, *range(60, 101))
        )
        best = max(own @ other / np.sqrt((own @ own) * (other @ other)) for other in later)
        assert peaks.strengths[frame, 0] == pytest.approx(best, abs=0.005)
        assert peaks.power[frame] == pytest.approx(np.mean(own**2), rel=1e-4)


def test_the_high_pass_is_a_butterworth_filter():
    samples = np.r_[0, noise(0.5)].astype(np.float32)
    expected = signal.lfilter(*signal.butter(2, 50, "highpass", fs=RATE), samples)
    assert high_passed(samples, RATE) == pytest.approx(expected, abs=1e-6)


def test_perturbation_of_alternating_cycles_is_as_worked_by_hand():
    values = np.r_[np.tile([99.0, 101.0], 20), np.nan, 300, np.tile([99.0, 101.0], 20)]
    assert perturbation.local_perturbation(values, 1.3) == pytest.approx(0.02)
    assert perturbation.local_perturbation_db(values, 1.3) == pytest.approx(20 * np.log10(101 / 99))
    for points, expected in [(3, 4 / 3), (5, 4 / 5), (11, 12 / 11)]:
        assert perturbation.perturbation_quotient(values, points, 1.3) == pytest.approx(expected / 100)
    assert np.isnan(perturbation.local_perturbation(values[:3], 1.3))


def test_modulation_splits_the_variance_by_rate_past_a_trend_and_a_gap():
    times = np.arange(800) / 100
    contour = 3 * times + 0.5 * np.sin(2 * np.pi * 5.3 * times) + 0.2 * np.sin(2 * np.pi * 18 * times)
    contour[400:403] = np.nan
    spectrum = modulation(contour, 100, blur_s=0)
    assert spectrum.strongest(3, 12) == pytest.approx((5.3, 0.5), abs=0.03)
    assert spectrum.band_power(12, 25) == pytest.approx(0.2**2 / 2, rel=0.05)


@pytest.mark.parametrize(("slope", "exponent"), [(0, 0.5), (2, 1.5)])
def test_dfa_knows_white_and_brown_noise(slope, exponent):
    samples = np.random.default_rng(0).normal(size=5 * RATE)
    samples = (samples.cumsum() if slope else samples).astype(np.float32)
    assert nonlinear.fluctuation_exponent(samples, RATE) == pytest.approx(exponent, abs=0.05)


def test_recurrence_entropy_runs_from_a_sine_to_noise():
    assert nonlinear.recurrence_entropy(buzz(1, 200, harmonics=[1]).astype(np.float32), RATE) < 0.12
    assert nonlinear.recurrence_entropy(noise(1).astype(np.float32), RATE) > 0.9


def test_pitch_period_entropy_is_that_of_the_surprises_and_ignores_a_smooth_vibrato():
    surprises = np.random.default_rng(0).normal(0, 0.1, 5000)
    gaussian = np.log(0.1 * np.sqrt(2 * np.pi * np.e) / (3 / 121)) / np.log(121)
    wandering = signal.lfilter([1], [1, -1.2, 0.3], surprises)
    assert nonlinear.pitch_period_entropy(90 + wandering) == pytest.approx(gaussian, abs=0.01)
    assert nonlinear.pitch_period_entropy(90 + np.sin(np.arange(500) * 0.3)) < 0.05


def hostile(seed):
    """Pieces of voice, silence, noise, full scale and faintness, from one sample to over a second."""
    random = np.random.default_rng(seed)
    pieces = []
    for _ in range(random.integers(1, 5)):
        count = random.choice([1, 79, 160, 800, random.integers(2, 2 * RATE), RATE // 4])
        voice = vowel(2, seed=seed, f0_hz=random.uniform(45, 700), jitter=random.uniform(0, 0.2) ** 2).samples
        hiss = random.uniform(-1, 1, count)
        kinds = [
            voice,
            voice,
            np.sign(voice),
            0 * hiss,
            np.ones(count),
            hiss,
            1e-25 * hiss,
            1.0 * (hiss > 0.99),
        ]
        pieces.append(kinds[random.integers(len(kinds))][:count])
    return np.concatenate(pieces).astype(np.float32)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(80))
def test_any_recording_gets_a_verdict_and_measures(seed):
    audio = Audio(hostile(seed), (4000, 8000, 16000, 22050)[seed % 4])
    analysis, quality = Analysis(audio), analyse(audio)
    values = dict(zip(dysphonia.NAMES, dysphonia.compute(analysis), strict=True))
    assert not np.isinf(list(values.values())).any()
    assert quality.fault or np.isfinite(values["f0_hz"])
    assert {len(c) for c in dysphonia.contours(analysis).values()} == {len(audio.samples) * 100 // audio.rate}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("seed", range(40))
def test_kernels_survive_samples_that_are_not_numbers(seed):
    random, samples = np.random.default_rng(seed), hostile(seed)
    samples[random.integers(len(samples), size=seed % 4)] = random.choice([np.nan, np.inf, -np.inf, 3e38])
    count = len(samples) // 80
    assert (
        len(track_pitch(samples, 48, 600).f0_hz)
        == len(cepstral_prominence_db(samples, 8000, 80, 60, 600))
        == count
    )
    assert len(speech_samples(samples, 8000)) == len(high_passed(samples, 8000)) == len(samples)
    expected = random.choice([np.nan, np.inf, -5, 0, 8, 30, 130, 130, 130, 300, 1e12], count + 3)
    periods, _ = perturbation.find_cycles(samples, expected, 80)
    assert not (periods <= 0).any()
    assert not nonlinear.recurrence_entropy(samples, 8000) > 1
    assert not np.isinf(nonlinear.fluctuation_exponent(samples, 8000))


@pytest.mark.slow
def test_no_kernel_reads_out_of_bounds(pytestconfig):
    command = [sys.executable, "-m", "pytest", "-q", "-m", "not slow", "-p", "no:cacheprovider", __file__]
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    result = subprocess.run(
        command, env=environment, cwd=pytestconfig.rootpath, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout[-3000:]
