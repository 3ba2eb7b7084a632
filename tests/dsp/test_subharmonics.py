import numpy as np
import pytest

from phonate.dsp.framing import Framing, frames
from phonate.dsp.pitch.path import cheapest_path
from phonate.dsp.pitch.subharmonics import CANDIDATES, pitch_candidates
from phonate.dsp.spectra.block_fft import BlockFft
from phonate.dsp.spectra.short_time import gaussian
from phonate.dsp.voice.harmonics import autocorrelation_hnr, harmonic_levels

RATE, FRAMING, FRAMES = 16_000, Framing(960, 160), 45
HERTZ = np.fft.rfftfreq(FRAMING.size, 1 / RATE)
WINDOW = gaussian(FRAMING.length)


def tone(f0, amplitudes):
    phase = 2 * np.pi * f0 * np.arange(RATE // 2) / RATE
    return sum(a * np.sin(h * phase) for h, a in enumerate(amplitudes, 1)).astype(np.float32)


@pytest.mark.parametrize("f0", [70, 123.4, 350, 600])
@pytest.mark.parametrize("fundamental", [1, 0])
def test_the_first_candidate_is_the_pitch_even_without_a_fundamental(f0, fundamental):
    spectra = BlockFft(tone(f0, [fundamental, *np.ones(9)]), FRAMING, WINDOW)
    hertz, voicing = pitch_candidates(spectra, FRAMES, HERTZ, 25, (55, 1000))
    np.testing.assert_allclose(hertz[:, 0], f0, rtol=0.02)
    assert voicing[:, 0].min() > 0.6
    assert np.all((hertz == 0) | ((hertz >= 55) & (hertz <= 1000)))


def two_candidates(first_hz, second_hz, voicing):
    hertz = np.zeros((len(first_hz), CANDIDATES))
    hertz[:, 0], hertz[:, 1] = first_hz, second_hz
    return hertz, (hertz > 0) * np.reshape(voicing, (-1, 1))


def test_the_path_ignores_a_brief_octave_jump():
    first = np.repeat([150, 300, 150], [20, 2, 20])
    hertz, voicing = two_candidates(first, 450 - first, 0.9)
    voicing[:, 1] = 0.8
    path, decided = cheapest_path(hertz, voicing, 40)
    assert np.all(hertz[np.arange(42), path] == 150)
    assert 2 <= decided < 42


def test_the_path_goes_unvoiced_for_a_long_gap_but_not_a_short_one():
    voicing = np.repeat([0.9, 0.3, 0.9, 0.3, 0.9], [20, 1, 20, 20, 20])
    path, _ = cheapest_path(*two_candidates(np.full(81, 150), 0, voicing), 40)
    np.testing.assert_array_equal(path, np.repeat([0, CANDIDATES, 0], [41, 20, 20]))


def test_paths_that_never_agree_are_decided_after_the_lag():
    # Following this wobble costs 20·|ln ratio| = 9 a frame, exactly what staying unvoiced does.
    wobble = np.resize([150, 150 * np.exp(9 / 20)], 100)
    _, decided = cheapest_path(*two_candidates(wobble, 0, 1.0), 40)
    assert decided == 100 - 39


def test_harmonic_levels_are_relative_to_the_fundamental():
    f0_bins = np.full(FRAMES, 250 / HERTZ[1])
    f0_bins[7] = 0
    spectra = BlockFft(tone(250, [1, 0.5, 0.1, 0.1, 0.2, 2, 0.3]), FRAMING, WINDOW)
    levels = harmonic_levels(spectra, f0_bins, np.tile([260, 1400, 0], (FRAMES, 1)) / HERTZ[1])
    assert np.isnan(levels[7]).all()
    expected = 20 * np.log10(np.tile([0.5, 0.1, 1, 2, np.nan], (FRAMES - 1, 1)))
    np.testing.assert_allclose(levels[f0_bins > 0], expected, atol=0.1)


def test_hnr_matches_the_inverse_fft_of_the_power_spectrum():
    samples = tone(160, [1, 0.5]) + np.random.default_rng(0).normal(0, 0.02, RATE // 2).astype(np.float32)
    lags = np.arange(FRAMES) * 7 + 60
    hnr = autocorrelation_hnr(samples, FRAMING, WINDOW, lags)
    power = (
        np.abs(np.fft.rfft(frames(samples.astype(float), FRAMING.length, FRAMING.hop) * WINDOW, FRAMING.size))
        ** 2
    )
    for r, lag, found in zip(np.abs(np.fft.irfft(power)), lags, hnr, strict=True):
        peaks = 1 + np.flatnonzero((r[1:-1] > r[:-2]) & (r[1:-1] > r[2:]))
        height = r[peaks[np.abs(peaks - lag).argmin()]]
        assert found == pytest.approx(10 * np.log10(height / (r[0] - height)), abs=1e-3)


def test_a_strong_high_tone_outranks_the_low_peaks_found_before_it():
    """The search up the axis ends early only where nothing higher can follow."""
    spectra = BlockFft(tone(100, 0.01 * np.ones(5)) + tone(6000, [1]), FRAMING, WINDOW)
    hertz, _ = pitch_candidates(spectra, FRAMES, HERTZ, 25, (25, 8000))
    np.testing.assert_allclose(hertz, np.tile(6000 / np.arange(1, CANDIDATES + 1), (FRAMES, 1)), rtol=0.02)
