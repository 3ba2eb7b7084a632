import numpy as np
import pytest
import scipy.fft

from phonate.dsp.spectra import filterbanks


def test_scales_pass_their_landmarks_and_invert():
    assert filterbanks.mel(1000) == pytest.approx(1000, abs=0.1)
    # Zwicker's critical-band edges.
    np.testing.assert_allclose(filterbanks.bark([200, 1080, 3150, 7700]), [2, 9, 16, 21], atol=0.1)
    hertz = np.geomspace(20, 16_000, 50)
    np.testing.assert_allclose(filterbanks.mel_to_hertz(filterbanks.mel(hertz)), hertz)
    np.testing.assert_allclose(filterbanks.bark_to_hertz(filterbanks.bark(hertz)), hertz)


def test_triangles_share_out_each_position_between_the_outer_centres():
    positions = np.linspace(0, 12, 121)
    weights = filterbanks.triangles(positions, np.array([0.0, 1, 3, 7, 10]))
    np.testing.assert_allclose(weights.sum(axis=0)[10:71], 1)
    np.testing.assert_allclose(positions[weights.argmax(axis=1)], [1, 3, 7])
    assert not weights[:, 101:].any()


def test_band_edges_get_fractional_weights():
    hertz = np.arange(7) * 100.0
    np.testing.assert_allclose(filterbanks.band_weights(hertz, 125, 440), [0, 0.75, 1, 1, 0.4, 0, 0])
    np.testing.assert_allclose(filterbanks.band_weights(hertz, 400, 900), [0, 0, 0, 0, 1, 1, 1])


def test_cosine_basis_is_the_orthonormal_dct_above_order_zero():
    expected = scipy.fft.dct(np.eye(26), norm="ortho", axis=0)[1:5]
    np.testing.assert_allclose(filterbanks.cosine_basis([1, 2, 3, 4], 26), expected, atol=1e-12)
