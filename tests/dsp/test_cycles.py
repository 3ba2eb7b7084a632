import numpy as np
import pytest

from phonate.dsp.jit import kernel
from phonate.dsp.pitch.cycles import correlation_room, period_correlations
from phonate.dsp.voice.frame_perturbation import LOG_HNR_FLOOR_DB, frame_perturbation

RATE, HOP = 16_000, 160


@kernel
def correlate(samples, shortest, longest, excerpt, sums, out):
    period_correlations(samples, shortest, longest, excerpt, sums, out)


def correlations(samples, shortest, longest):
    room = correlation_room(longest)
    correlate(samples, shortest, longest, *room)
    return room[-1][: longest - shortest + 1]


@pytest.mark.parametrize(("shortest", "longest"), [(3, 4), (17, 33), (270, 461)])
@pytest.mark.parametrize("offset", [0, 500])
def test_correlations_match_numpy_whatever_the_offset(shortest, longest, offset):
    y = (np.random.default_rng(0).normal(size=1000) + offset).astype(np.float32)
    expected = [np.corrcoef(y[7 : 7 + 2 * lag].reshape(2, lag))[0, 1] for lag in range(shortest, longest + 1)]
    np.testing.assert_allclose(correlations(y[7:], shortest, longest), expected, atol=1e-5)


def test_a_constant_correlates_with_nothing():
    assert not correlations(np.full(200, 0.3, np.float32), 20, 60).any()


def pulse_train(periods, amplitudes):
    """Each pulse dies away well before the next, so its waveform matches exactly."""
    n = np.arange(max(periods)) - 20.0
    pulse = np.exp(-((n / 4) ** 2)) * np.sin(n / 2)
    cycles = [amplitude * pulse[:period] for period, amplitude in zip(periods, amplitudes, strict=True)]
    return np.concatenate(cycles).astype(np.float32)


def test_known_jitter_and_shimmer_are_recovered():
    samples = pulse_train([78, 80, 82, 80] * 50, [0.95, 1.05] * 100)
    found = frame_perturbation(samples, RATE, HOP, np.full(90, 200, np.float32), 0.25)
    np.testing.assert_allclose(found.jitter[3:], 2 / 80, rtol=0.02)
    np.testing.assert_allclose(found.jitter_ddp[3:], 0, atol=1e-4)
    np.testing.assert_allclose(found.shimmer, 0.1, rtol=1e-3)


def test_unvoiced_frames_break_the_chain_of_cycles():
    samples = pulse_train([80] * 60 + [96] * 60, [1] * 120)
    f0 = np.repeat(np.float32([200, 0, RATE / 96]), [24, 6, 24])
    found = frame_perturbation(samples, RATE, HOP, f0, 0.1)
    assert found.jitter.max() < 1e-4
    np.testing.assert_array_equal(found.log_hnr == LOG_HNR_FLOOR_DB, f0 == 0)


def test_log_hnr_follows_the_noise():
    clean = pulse_train([80] * 200, [1] * 200)
    noise = np.random.default_rng(0).normal(size=len(clean)).astype(np.float32)
    quiet, loud = (
        frame_perturbation(clean + level * noise, RATE, HOP, np.full(90, 200, np.float32), 0.25).log_hnr
        for level in (0.001, 0.01)
    )
    assert np.mean(quiet - loud) == pytest.approx(20, abs=0.2)
