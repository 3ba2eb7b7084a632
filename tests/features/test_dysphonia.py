import math
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from phonate.audio.decode import load_audio
from phonate.audio.encode import encode
from phonate.audio.signal import Audio
from phonate.audio.trim import trim, voice_ends
from phonate.dsp.voice.synthesis import FORMANTS_HZ
from phonate.features.analysis import Analysis
from phonate.features.clinical import dysphonia
from phonate.features.clinical.glossary import GLOSSARY
from tests.voices import RATE, between_silences, louder, mixed, noise, vowel

EVEN = {"jitter": 0, "shimmer": 0, "hnr_db": math.inf}
LIFELIKE = {
    "f0_hz": 170,
    "jitter": 0.008,
    "shimmer": 0.05,
    "hnr_db": 20,
    "pitch_tremor_st": 0.3,
    "drift_st": 0.3,
}
at_every_pitch = pytest.mark.parametrize("f0_hz", [70, 105, 160, 245, 350])


def measure(audio):
    return pd.Series(dysphonia.compute(Analysis(audio)), dysphonia.NAMES)


def even(f0_hz, seconds=4, **settings):
    return measure(vowel(seconds, f0_hz=f0_hz, **EVEN | settings))


@at_every_pitch
def test_an_even_voice_has_no_faults(f0_hz):
    values = even(f0_hz)
    assert values.f0_hz == pytest.approx(f0_hz, rel=1e-3)
    assert values.jitter_local_pct < 0.02
    assert values.shimmer_local_pct < 0.25
    assert values.hnr_db > 45
    assert max(values.f0_sd_st, values.pitch_tremor_st, values.loudness_tremor_db, values.voice_breaks) < 0.01
    assert np.isnan(values.pitch_tremor_hz)


@at_every_pitch
@pytest.mark.parametrize("letter", "aiu")
def test_pitch_keeps_its_octave_in_a_rough_voice(letter, f0_hz):
    audio = vowel(2, f0_hz=f0_hz, formants_hz=FORMANTS_HZ[letter], jitter=0.02, shimmer=0.1, hnr_db=10)
    tracked_hz = dysphonia.contours(Analysis(audio))["f0_hz"]
    assert np.nanmedian(tracked_hz) == pytest.approx(f0_hz, rel=0.01)
    assert np.nanmax(np.abs(np.log2(tracked_hz / f0_hz))) < 0.3


@at_every_pitch
def test_jitter_and_shimmer_are_recovered_together(f0_hz):
    values = even(f0_hz, 8, jitter=0.01, shimmer=0.05)
    # For independent normal errors, a quotient over n points is √((n − 1) / 2n) of the local measure.
    quotient = lambda n: math.sqrt((n - 1) / (2 * n))  # noqa: E731
    expected = {
        "jitter_local_pct": 1,
        "jitter_rap_pct": quotient(3),
        "jitter_ppq5_pct": quotient(5),
        "shimmer_local_pct": 5,
        "shimmer_db": 0.05 * 20 / math.log(10),
        **{f"shimmer_apq{n}_pct": 5 * quotient(n) for n in (3, 5, 11)},
    }
    assert values[list(expected)].to_dict() == pytest.approx(expected, rel=0.15)


@at_every_pitch
def test_noise_is_recovered_and_moves_cpps_and_rpde(f0_hz):
    table = pd.DataFrame([even(f0_hz, 2, hnr_db=hnr_db) for hnr_db in (5, 15, 30)])
    assert table.hnr_db.tolist() == pytest.approx([5, 15, 30], abs=1.2)
    assert table.cpps_db.is_monotonic_increasing
    assert table.rpde.is_monotonic_decreasing


@at_every_pitch
def test_formants_are_recovered(f0_hz):
    formants_hz = np.array(FORMANTS_HZ["a"]) * (1.15 if f0_hz > 150 else 1)
    values = measure(vowel(2, f0_hz=f0_hz, formants_hz=tuple(formants_hz)))
    assert values[["f1_hz", "f2_hz", "f3_hz"]].tolist() == pytest.approx(formants_hz[:3], rel=0.09)
    assert values[["f1_spread_pct", "f2_spread_pct", "f3_spread_pct"]].max() < 2


def test_a_moving_tongue_makes_its_formant_unsteady():
    parts = [
        vowel(0.5, formants_hz=(730, f2_hz, 2500, 3500), ramp_s=0).samples for f2_hz in range(1100, 1700, 100)
    ]
    values = measure(Audio(np.concatenate(parts), RATE))
    assert values.f2_spread_pct > 10 > 3 > values.f1_spread_pct


@at_every_pitch
@pytest.mark.parametrize(("tremor_hz", "band"), [(4.5, "slow"), (9, "fast")])
def test_tremor_and_decay_are_recovered(f0_hz, tremor_hz, band):
    values = even(f0_hz, tremor_hz=tremor_hz, pitch_tremor_st=0.4, loudness_tremor_db=2, decay_db_per_s=1.5)
    assert [values.pitch_tremor_hz, values.loudness_tremor_hz] == pytest.approx([tremor_hz] * 2, abs=0.06)
    assert [values.pitch_tremor_st, values.loudness_tremor_db] == pytest.approx([0.4, 2], rel=0.07)
    assert values[f"pitch_{band}_db"] == pytest.approx(10 * math.log10(0.4**2 / 2), abs=0.6)
    assert values[f"loudness_{band}_db"] == pytest.approx(10 * math.log10(2**2 / 2), abs=0.6)
    assert values.pitch_wander_db < values[f"pitch_{band}_db"] - 20
    assert values.loudness_decay_db_per_s == pytest.approx(1.5, abs=0.1)


def test_variability_is_that_of_the_drift():
    values = even(150, 10, drift_st=0.7, drift_db=2)
    assert [values.f0_sd_st, values.loudness_sd_db] == pytest.approx([0.7, 2], rel=0.05)


@at_every_pitch
def test_breaks_are_counted_and_mistaken_for_nothing_else(f0_hz):
    values = even(f0_hz, hnr_db=30, breaks=((1, 0.1), (2, 0.5)))
    assert values.voice_breaks == 2
    assert values.voice_breaks_pct == pytest.approx(15, abs=2)
    assert values.loudness_tremor_db < 0.15
    assert values.jitter_local_pct < 1.1 * even(f0_hz, hnr_db=30).jitter_local_pct + 0.05


def test_gain_and_silence_change_nothing():
    audio = vowel(**LIFELIKE, loudness_tremor_db=1)
    values = measure(audio)
    assert not values.isna().any()
    for changed in (louder(audio, 12), louder(audio, -30), between_silences(audio, 0.7231)):
        assert measure(changed).to_dict() == pytest.approx(values.to_dict(), rel=2e-3, abs=1e-3)


def test_the_channel_and_a_quiet_room_change_little():
    audio = vowel(rate=44100, **LIFELIKE)
    names = [
        "f0_hz",
        "f0_sd_st",
        "jitter_local_pct",
        "shimmer_local_pct",
        "hnr_db",
        "cpps_db",
        "f1_hz",
        "pitch_tremor_st",
    ]
    expected = measure(audio)[names].to_dict()
    aac = load_audio(encode(audio, container="ipod", codec="aac", bit_rate=96000))
    room = mixed(between_silences(audio.resampled(RATE)), noise(5, -65))
    for changed in (audio.resampled(8000), aac, room):
        assert measure(changed)[names].to_dict() == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("audio", [Audio(np.zeros(RATE), RATE), Audio(noise(2), RATE), vowel(0.05)])
def test_without_a_voice_everything_is_nan(audio):
    assert measure(audio).isna().all()


def test_half_a_second_has_a_pitch_but_no_tremor():
    values = measure(vowel(0.5, pitch_tremor_st=1))
    assert values.filter(regex="tremor|wander|slow|fast|flutter").isna().all()
    assert values.filter(regex="f0|jitter|shimmer|hnr|cpps").notna().all()


def test_contours_keep_the_recordings_clock():
    contours = pd.DataFrame(dysphonia.contours(Analysis(between_silences(vowel(2, breaks=((1, 0.3),))))))
    assert len(contours) == 400
    assert np.flatnonzero(np.diff(contours.f0_hz.notna())) == pytest.approx([100, 200, 230, 300], abs=3)
    assert contours.f0_hz[110:190].mean() == pytest.approx(120, abs=0.5)
    assert contours.level_dbfs[110:190].mean() == pytest.approx(-22, abs=0.3)


def test_the_manual_holds_the_glossary(pytestconfig):
    manual = (pytestconfig.rootpath / "docs" / "dysphonia.md").read_text(encoding="utf-8")
    for name, (label, unit, definition) in GLOSSARY.items():
        assert f"| `{name}` | {label} | {unit} | {definition} |" in manual


def test_measuring_imports_no_heavy_library():
    script = "import sys, phonate.features.clinical.dysphonia, phonate.audio.gate; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert not {"pandas", "scipy.signal", "scipy.stats"} & set(modules.split())


@pytest.mark.slow
def test_every_telephone_voice_has_nearly_every_measure(data):
    table = pd.DataFrame([measure(load_audio(path)) for path in data.glob("uams/*/*.wav")])
    assert table.notna().mean().min() > 0.97


@pytest.mark.slow
def test_real_voices_are_ranked_as_praat_ranks_them(data):
    from benchmarks.praat import praat_measures

    paths = [*sorted(data.glob("uams/*/*.wav")), *sorted(data.glob("voiced/audio/*"))][::5]
    vowels = [trim(audio, "ends", ends) for audio in map(load_audio, paths) if (ends := voice_ends(audio))]
    ours, theirs = (
        pd.DataFrame([function(audio) for audio in vowels]) for function in (measure, praat_measures)
    )
    names = theirs.columns.drop("f0_sd_st")  # Praat's counts its octave errors
    assert ours[names].corrwith(theirs[names], method="spearman").min() >= 0.9
