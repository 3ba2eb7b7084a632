import numpy as np
import pytest
import scipy.stats

from phonate.dsp.statistics import smoothing
from phonate.dsp.statistics.functionals import (
    functionals,
    length_statistics,
    prediction_functionals,
    run_lengths,
)

HOP_S = 0.01


def describe(values, skip_zeros=False):
    found = functionals(np.array([values], np.float32), HOP_S, skip_zeros=skip_zeros)
    return {name: column[0] for name, column in found.items()}


def assert_includes(found, expected):
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-5, abs=1e-7)


@pytest.mark.parametrize("count", [3, 15, 16, 17, 1000])
def test_statistics_match_numpy_and_scipy(count):
    x = np.random.default_rng(count).normal(3, 40, count).astype(np.float32).astype(float)
    time, extent = np.linspace(0, 1, count), np.ptp(x)
    line, parabola = np.polyfit(time, x, 1), np.polyfit(time, x, 2)
    expected = {
        "amean": x.mean(),
        "stddev": x.std(),
        "stddevNorm": x.std() / x.mean(),
        "skewness": scipy.stats.skew(x),
        "kurtosis": scipy.stats.kurtosis(x, fisher=False),
        "rqmean": np.sqrt(np.mean(x**2)),
        "posamean": x[x > 0].mean(),
        "flatness": scipy.stats.gmean(abs(x)) / abs(x).mean(),
        "quartile2": np.median(x),
        "iqr1-3": scipy.stats.iqr(x),
        "pctlrange0-1": scipy.stats.iqr(x, rng=(1, 99)),
        "pctlrange0-2": scipy.stats.iqr(x, rng=(20, 80)),
        "upleveltime90": np.mean(x > x.min() + 0.9 * extent),
        "risetime": np.mean(np.diff(x) > 0),
        "linregc1": line[0] / extent,
        "linregerrA": abs(x - np.polyval(line, time)).mean() / extent,
        "qregc1": parabola[0] / extent,
        "qregerrA": abs(x - np.polyval(parabola, time)).mean() / extent,
    }
    assert_includes(describe(x), expected)


def test_peaks_and_slopes_of_a_zigzag():
    zigzag = np.interp(np.arange(61), [0, 10, 15, 35, 40, 60], [0, 10, 0, 8, 3, 7])
    zigzag[25] += 0.5  # a ripple, too small to count
    expected = {
        "peaks": 2,
        "meanPeakDist": 0.25,
        "peakDistStddev": 0.05,
        "peakRangeRel": 0.2,
        "minRangeRel": 0.3,
        "peakMeanRel": 9 / zigzag.mean(),
        "meanRisingSlope": (100 + 40 + 20) / 3,
        "meanFallingSlope": 150,
        "stddevFallingSlope": 50,
    }
    assert_includes(describe(zigzag), expected)


def test_level_segments_run_from_crossing_to_crossing():
    found = describe(np.repeat([0, 1, 0, 1], [9, 20, 30, 5]))
    assert_includes(found, {"minSegLen": 0.1, "meanSegLen": 0.2, "maxSegLen": 0.3})


def test_zeros_can_be_left_out_and_nothing_left_gives_zeros():
    assert describe([0, 3, 0, 0, 1, 4, 0, 2], skip_zeros=True) == describe([3, 1, 4, 2])
    assert set(describe([0, 0], skip_zeros=True).values()) == set(describe([]).values()) == {0}


def test_a_constant_has_no_spread():
    assert_includes(describe([0.1] * 99), dict.fromkeys(["stddev", "skewness", "kurtosis", "linregc1"], 0))


def test_prediction_finds_a_known_decay():
    found = prediction_functionals(0.8 ** np.arange(200.0)[None])
    assert_includes(
        {name: column[0] for name, column in found.items()}, {"lpgain": 1 / 200, "lpc0": -0.8, "lpc1": 0}
    )


def test_runs_bridge_single_gaps_and_need_three_frames():
    marked = np.array([mark == "x" for mark in "xx.xx..xx..x.x..xxx"])
    np.testing.assert_array_equal(run_lengths(marked), [4, 2])
    assert list(length_statistics(run_lengths(marked)).values()) == [3, 4, 2, 1]
    assert set(length_statistics(run_lengths(marked & False)).values()) == {0}


def test_smoothing_repeats_the_ends_and_can_keep_gaps():
    contour = np.float32([[3, 6, 0, 9, 3]])
    np.testing.assert_allclose(smoothing.moving_average(contour), [[4, 3, 5, 4, 5]])
    np.testing.assert_allclose(smoothing.nonzero_moving_average(contour), [[4, 4.5, 0, 6, 5]])


def test_deltas_of_a_ramp_are_its_slope_unless_they_shrink():
    ramp = np.arange(1, 21, dtype=np.float32)[None] * 2
    np.testing.assert_allclose(smoothing.deltas(ramp)[0, 2:-2], 2)
    np.testing.assert_allclose(smoothing.shrinking_deltas(ramp)[0, 2:-2], 20 / (15 + 5 * np.arange(2, 18)))
