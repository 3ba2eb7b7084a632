import numpy as np
import pytest
from scipy import signal, special

from phonate.dsp.voice.sohn import speech_samples
from phonate.dsp.voice.synthesis import Vowel, synthesise

RATE = 8000


def plain_noise_estimates(spectra, dt):
    """Martin's minimum statistics, written with whole arrays and none of the kernel's bookkeeping."""
    c = lambda seconds: np.exp(-dt / seconds)  # noqa: E731
    smooth = noise = floor = m1 = spectra[0]
    m2, correction = m1**2, 1.0
    least = low = np.full_like(m1, np.inf)
    stored, fell = [least] * 8, np.zeros(len(m1), bool)
    for t, power in enumerate(spectra):
        agreement = 1 / (1 + (smooth.sum() / power.sum() - 1) ** 2)
        correction = c(0.0449) * correction + (1 - c(0.0449)) * max(c(0.0449), agreement)
        lowest = min(c(0.0133), (smooth.sum() / noise.sum()) ** (-dt / 0.064))
        alpha = np.maximum(c(0.392) * correction / (1 + (smooth / noise - 1) ** 2), lowest)
        smooth = alpha * smooth + (1 - alpha) * power
        beta = np.minimum(alpha**2, c(0.0717))
        m1, m2 = beta * m1 + (1 - beta) * smooth, beta * m2 + (1 - beta) * smooth**2
        q = np.clip((m2 - m1**2) / (2 * noise**2), 1 / (14 * (t + 1)), 0.5)
        whole, part = (
            smooth * (1 + 2.12 * np.sqrt(q.mean())) * (1 + 2 * (d - 1) * (1 - m) / (1 / q - 2 * m))
            for d, m in ((152, 0.9062), (19, 0.6988))
        )
        new = whole < least
        least, low = np.where(new, whole, least), np.where(new, part, low)
        if t % 19 >= 2:
            fell = fell | new
            noise = floor = np.minimum(floor, low)
        elif t % 19 == 0:
            stored = [*stored[1:], least]
            floor = np.min(stored, axis=0)
            db_per_s = (47, 31.4, 15.7, 4.1)[np.searchsorted([0.03, 0.05, 0.06], q.mean())]
            risen = fell & ~new & (floor < low) & (low < 10 ** (db_per_s * 19 * dt / 10) * floor)
            floor, *stored = (np.where(risen, low, old) for old in (floor, *stored))
            least, fell = np.full_like(m1, np.inf), np.zeros_like(fell)
        yield noise


def plain_decisions(samples):
    window = signal.get_window("hamming", 160)
    spectra = np.abs(np.fft.rfft(np.lib.stride_tricks.sliding_window_view(samples, 160)[::80] * window)) ** 2
    amplitude, odds, memory = 1.0, 0.0, np.exp(-0.01 / 0.396)
    for power, noise in zip(spectra, plain_noise_estimates(spectra, 0.01), strict=True):
        gamma = np.clip(power / noise, 1e-4, 1000)
        xi = memory * amplitude + (1 - memory) * np.maximum(gamma - 1, 0)
        v = gamma * xi / (1 + xi)
        exact = np.pi / 4 * v * ((1 + v) * special.i0e(v / 2) + v * special.i1e(v / 2)) ** 2
        amplitude = np.where(v < 1, exact, (0.277 + v) ** 2) / gamma
        chain = np.logaddexp(np.log(0.2), np.log(0.9) + odds) - np.logaddexp(np.log(0.8), np.log(0.1) + odds)
        odds = (v - np.log1p(xi))[1:].mean() + np.log(0.5) + chain
        yield special.expit(odds) > 0.7


def hiss(seconds, seed=0):
    return np.random.default_rng(seed).normal(0, 5e-4, seconds * RATE).astype(np.float32)


@pytest.mark.parametrize("seed", range(3))
def test_decisions_equal_those_of_the_published_equations(seed):
    vowel = Vowel(drift_st=1, breaks=((1.0, 0.4), (3.0, 0.5)))
    samples = np.pad(synthesise(vowel, seconds=4, rate=RATE, seed=seed), RATE) + hiss(6, seed) * np.linspace(
        1, 6, 6 * RATE, dtype=np.float32
    )
    expected = np.array(list(plain_decisions(samples)))
    assert 0.1 < expected.mean() < 0.9
    assert np.array_equal(speech_samples(samples, RATE)[80::80], expected)


def test_short_bursts_are_kept_and_the_quiet_between_them_is_not():
    samples, burst = hiss(8), synthesise(Vowel(), seconds=0.5, rate=RATE, seed=0)
    for second in (3, 5, 7):
        samples[second * RATE :][: len(burst)] += burst
    tenths = speech_samples(samples, RATE).reshape(8, 10, -1).mean(axis=2)
    assert tenths[[3, 5, 7], 1:4].min() == 1
    assert tenths[[4, 6]].mean() < 0.05


def test_a_held_vowel_turns_into_noise_after_about_a_second_and_a_half():
    kept = speech_samples(np.pad(synthesise(Vowel(), seconds=8, rate=RATE, seed=0), RATE) + hiss(10), RATE)
    assert kept[round(1.1 * RATE) : round(2.3 * RATE)].all()
    assert kept[4 * RATE :].mean() < 0.02
