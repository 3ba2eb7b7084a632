import numpy as np
import scipy.linalg
import scipy.signal

from phonate.dsp.lanes import LANES
from phonate.dsp.spectra import lpc


def test_levinson_solves_the_normal_equations():
    frames = np.random.default_rng(0).normal(size=(5, 200)).cumsum(axis=1)
    correlations = lpc.autocorrelation(frames, 8)
    for frame, r, predictor, error in zip(frames, correlations, *lpc.levinson(correlations), strict=True):
        np.testing.assert_allclose(r, np.correlate(frame, frame, "full")[199:208])
        np.testing.assert_allclose(predictor[1:], scipy.linalg.solve_toeplitz(r[:-1], -r[1:]), atol=1e-9)
        np.testing.assert_allclose(error, predictor @ r)


def test_roots_match_numpy():
    polynomials = np.random.default_rng(1).normal(size=(300, 12)) * np.geomspace(0.01, 30, 300)[:, None]
    polynomials[:, 0] = 1
    for polynomial, roots in zip(polynomials, lpc.polynomial_roots(polynomials), strict=True):
        assert np.abs(np.roots(polynomial)[:, None] - roots).min(axis=1).max() < 1e-9


def test_known_resonances_are_recovered_and_silence_has_none():
    rate, hertz, bandwidths = 10_000, np.array([700, 1200, 2600]), np.array([80, 100, 150])
    poles = np.exp((2j * hertz - bandwidths) * np.pi / rate)
    response = scipy.signal.lfilter([1], np.poly([*poles, *poles.conj()]).real, np.eye(1, 2000)[0])
    predictors, _ = lpc.levinson(lpc.autocorrelation(np.array([response, 0 * response]), 6))
    found = np.array(lpc.resonances(lpc.polynomial_roots(predictors), rate, 50, 4950))
    np.testing.assert_allclose(found[:, 0], [hertz, bandwidths], rtol=1e-6)
    assert np.isnan(found[:, 1]).all()


def test_roots_do_not_depend_on_the_frames_before():
    polynomials = np.random.default_rng(2).normal(size=(LANES, 12))
    polynomials[:, 0] = 1
    silent, loud = np.tile(np.eye(1, 12), (LANES, 1)), polynomials * [1, *[1000] * 11]
    for before in (silent, loud):
        found = lpc.polynomial_roots(np.vstack([before, polynomials]))[LANES:]
        for polynomial, roots in zip(polynomials, found, strict=True):
            assert np.abs(np.roots(polynomial)[:, None] - roots).min(axis=1).max() < 1e-9
