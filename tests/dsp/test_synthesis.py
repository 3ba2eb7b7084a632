import math
from dataclasses import replace

import numpy as np
import pytest
import soxr
from scipy import signal

from phonate.dsp.voice.synthesis import FORMANTS_HZ, Vowel, synthesise

EVEN = Vowel(jitter=0, shimmer=0, hnr_db=math.inf)


def level_db(samples):
    return 10 * np.log10(np.mean(samples.astype(np.float64) ** 2))


def test_a_seed_fixes_the_sound():
    first, again, other = (synthesise(Vowel(), seconds=0.5, rate=8000, seed=seed) for seed in (1, 1, 2))
    assert first.dtype == np.float32
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("f0_hz", [70, 173, 350])
@pytest.mark.parametrize("letter", "aiu")
def test_level_and_noise_are_as_asked(letter, f0_hz):
    vowel = replace(EVEN, f0_hz=f0_hz, formants_hz=FORMANTS_HZ[letter], level_dbfs=-30)
    clean, breathy = (
        synthesise(v, seconds=1, rate=16000, seed=0)[800:-800] for v in (vowel, replace(vowel, hnr_db=12))
    )
    assert level_db(clean) == pytest.approx(-30, abs=0.1)
    assert level_db(clean) - level_db(breathy - clean) == pytest.approx(12, abs=0.2)


def test_nothing_lies_between_the_harmonics_when_the_period_is_no_whole_number_of_samples():
    samples = synthesise(replace(EVEN, f0_hz=333.3), seconds=2, rate=8000, seed=0)[800:-800]
    hz, power = signal.periodogram(samples, 8000, window="blackmanharris")
    between = np.abs((hz / 333.3 + 0.5) % 1 - 0.5) > 0.02
    assert power[between].sum() < 1e-6 * power.sum()


def test_every_rate_gives_the_same_cycles():
    vowel = replace(EVEN, jitter=0.02, shimmer=0.1)
    low, high = (soxr.resample(synthesise(vowel, seconds=1, rate=r, seed=3), r, 8000) for r in (16000, 44100))
    assert level_db(low - high) < level_db(low) - 40


@pytest.mark.parametrize("letter", "aiu")
def test_the_spectrum_peaks_at_the_formants(letter):
    vowel = replace(EVEN, f0_hz=20, formants_hz=FORMANTS_HZ[letter])
    samples = np.diff(synthesise(vowel, seconds=1.2, rate=16000, seed=0))[1600:17600]
    harmonics_db = 20 * np.log10(np.abs(np.fft.rfft(samples))[20:4000:20])
    peaks_hz = 20 * (1 + signal.find_peaks(harmonics_db, prominence=2)[0])
    assert peaks_hz == pytest.approx(FORMANTS_HZ[letter], abs=25)


def test_decay_and_breaks_shape_the_level():
    vowel = replace(EVEN, f0_hz=100, decay_db_per_s=3, breaks=((1.0, 0.2),))
    tenths = synthesise(vowel, seconds=3, rate=8000, seed=0).reshape(30, -1)
    assert level_db(tenths[5]) - level_db(tenths[25]) == pytest.approx(6, abs=0.1)
    assert not tenths[10:12].ravel()[80:-80].any()


@pytest.mark.slow
@pytest.mark.parametrize("f0_hz", [80, 130, 220, 350])
def test_praat_measures_what_was_asked_for(f0_hz):
    from benchmarks.praat import praat_measures
    from phonate.audio.signal import Audio

    for change, name, truth in [
        ({"jitter": 0.01}, "jitter_local_pct", 1),
        ({"shimmer": 0.05}, "shimmer_local_pct", 5),
        ({"hnr_db": 15}, "hnr_db", 15),
    ]:
        samples = synthesise(replace(EVEN, f0_hz=f0_hz, **change), seconds=4, rate=16000, seed=0)
        measured = praat_measures(Audio(samples, 16000), cpps=False)
        assert measured["f0_hz"] == pytest.approx(f0_hz, rel=0.003)
        assert measured[name] == pytest.approx(truth, rel=0.2)
