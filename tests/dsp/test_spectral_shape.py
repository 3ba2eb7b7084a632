import numpy as np
import pytest
import scipy.stats

from phonate.dsp.framing import Framing, frames
from phonate.dsp.lanes import LANES, new_block, to_blocks
from phonate.dsp.spectra.shape import ROLL_OFF_SHARES, SHAPE_ROWS, BinWeights, describe_shape, spectral_flux
from phonate.dsp.statistics.frame_sums import mean_squares, zero_crossing_rates

BINS = np.arange(129)
POWER = np.random.default_rng(0).lognormal(-BINS[:, None] / 20, 2, (len(BINS), LANES)).astype(np.float32)


def shape_of(power):
    out = new_block(len(SHAPE_ROWS))
    describe_shape(power, BINS.astype(np.float32), out)
    return dict(zip(SHAPE_ROWS, out, strict=True))


def test_shape_matches_scipy():
    found = shape_of(POWER)
    for t, power in enumerate(POWER[1:].T.astype(float)):
        distribution = scipy.stats.rv_discrete(values=(BINS[1:], power / power.sum()))
        mean, variance, skewness, excess = distribution.stats(moments="mvsk")
        expected = {
            **{f"roll_off_{share}": distribution.ppf(share) for share in ROLL_OFF_SHARES},
            **{"variance": variance, "skewness": skewness, "kurtosis": excess + 3, "sharpness": mean},
            "entropy": scipy.stats.entropy(power, base=2),
            "log2_flatness": np.log2(scipy.stats.gmean(power) / power.mean()),
        }
        assert {name: found[name][t] for name in expected} == pytest.approx(expected, rel=1e-4)


def test_harmonicity_adds_the_steps_between_peaks_and_valleys():
    power = np.tile(np.resize(np.float32([1, 2, 4, 9, 4, 2]), len(BINS))[:, None], LANES)
    extremes = len(range(3, len(BINS) - 2, 3))
    np.testing.assert_allclose(shape_of(power)["harmonicity"], (extremes - 1) * 8 / (2 * 128))


def test_silence_has_no_shape():
    found = {name: values[0] for name, values in shape_of(0 * POWER).items()}
    assert list(found.values()) == [1, 1, 1, 1, 0, 0, 0, 0, 0, 0, -np.inf]


def test_bin_weights_are_a_matrix_product():
    matrix = np.triu(np.random.default_rng(1).normal(size=(7, len(BINS))), 40)
    matrix[:, 100:] = matrix[5] = 0
    out = new_block(7)
    BinWeights(matrix).apply(POWER, out)
    np.testing.assert_allclose(out, matrix @ POWER, atol=1e-4)
    with pytest.raises(ValueError, match="do not fit"):
        BinWeights(matrix).apply(POWER[:50], out)


def test_flux_carries_across_blocks():
    magnitudes = np.random.default_rng(2).random((50, 3 * LANES), np.float32)
    previous, flux = np.zeros(50, np.float32), new_block(3)
    for block, out in zip(to_blocks(magnitudes), flux, strict=True):
        spectral_flux(block, previous, out[None])
    np.testing.assert_allclose(
        flux.ravel()[1:], np.sqrt(np.mean(np.diff(magnitudes) ** 2, axis=0)), rtol=1e-5
    )


def test_frame_sums_of_a_sine():
    sine = np.sin(2 * np.pi * 500 * np.arange(8000) / 8000 + 0.1).astype(np.float32)
    np.testing.assert_allclose(zero_crossing_rates(sine, Framing(200, 80)), 2 * 500 / 8000, atol=1 / 199)
    window = np.hanning(200)
    expected = np.mean((frames(sine, 200, 80) * window) ** 2, axis=1)
    np.testing.assert_allclose(mean_squares(sine, window, 80), expected, rtol=1e-5)
