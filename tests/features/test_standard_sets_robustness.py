"""No signal may crash a kernel, hang it or make it read outside its arrays."""

import os
import subprocess
import sys

import numpy as np
import pytest

from phonate.audio.signal import Audio
from phonate.core.errors import AudioError
from phonate.features.analysis import Analysis
from phonate.features.standard import avec2013, egemaps

RATES = [4_000, 4_049, 8_000, 11_025, 16_000, 17_075, 22_050, 44_100, 48_000, 96_000, 384_000]
SIGNALS = {
    "silence": lambda phase, random: 0 * phase,
    "constant": lambda phase, random: 0 * phase + random.uniform(-1, 1),
    "noise": lambda phase, random: random.uniform(-1, 1, len(phase)),
    "last bit": lambda phase, random: random.integers(-1, 2, len(phase)) / 32768,
    "nyquist": lambda phase, random: (-1.0) ** np.arange(len(phase)),
    "sine": lambda phase, random: np.sin(2 * np.pi * phase),
    "square": lambda phase, random: np.sign(np.sin(2 * np.pi * phase)),
    "overdriven saw": lambda phase, random: 8 * (phase % 1 - 0.5),
    "pulses": lambda phase, random: np.diff(np.floor(phase), prepend=0),
    "click": lambda phase, random: np.eye(1, len(phase), random.integers(len(phase)))[0],
    "gated saw": lambda phase, random: (phase % 1 - 0.5) * (np.sin(phase * random.uniform(0.1, 3)) > 0),
}


def hostile_audio(kind, seed):
    """Of any rate and length, with a pitch that holds or glides anywhere up to and past the search range."""
    random = np.random.default_rng(seed)
    rate = int(random.choice(RATES))
    count = round(rate * random.choice([0.05, random.uniform(0.055, 0.15), *random.uniform(0.15, 1.2, 3)]))
    start_hz = random.choice([42, 55, 620, 1000, *np.exp(random.uniform(np.log(30), np.log(1200), 4))])
    hertz = np.geomspace(start_hz, start_hz * random.choice([1, 1, 0.3, 3]), count)
    return Audio(SIGNALS[kind](np.cumsum(hertz) / rate, random), rate), random


def outcomes(audio):
    analysis = Analysis(audio)
    for feature_set in (egemaps, avec2013):
        try:
            yield feature_set.compute(analysis)
        except AudioError as refusal:
            assert refusal.reason == "too-short"
            assert audio.duration < 1  # the longest that a pitch decision can wait


@pytest.mark.parametrize("kind", SIGNALS)
def test_any_signal_gives_finite_values_or_is_too_short(kind):
    found = [values for seed in range(20) for values in outcomes(hostile_audio(kind, seed)[0])]
    assert found
    assert all(np.isfinite(values).all() for values in found)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("poison", [np.nan, np.inf, -np.inf])
def test_non_finite_samples_are_refused_and_would_not_crash_a_kernel(poison):
    for seed in range(12):
        audio, random = hostile_audio("gated saw", seed)
        audio.samples[random.integers(len(audio.samples), size=3)] = poison
        with pytest.raises(AudioError, match="not numbers"):
            Audio(audio.samples, audio.rate)
        assert all(len(values) in (88, 2268) for values in outcomes(audio))


@pytest.mark.slow
def test_all_of_this_holds_under_bounds_checking():
    command = [sys.executable, "-m", "pytest", __file__, "-q", "-m", "not slow", "-p", "no:cacheprovider"]
    run = subprocess.run(
        command, env=os.environ | {"NUMBA_BOUNDSCHECK": "1"}, capture_output=True, text=True, timeout=600
    )
    assert run.returncode == 0, run.stdout
