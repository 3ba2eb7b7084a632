"""Praat's clinical measures, through Parselmouth: pitch from 75 to 600 Hz, and CPPS with a straight trend."""

import numpy as np
import parselmouth
from parselmouth.praat import call
from scipy.signal import find_peaks

PERIODS = (0, 0, 0.0001, 0.02, 1.3)
CPPS = ("no", 0.02, 0.0005, 60, 330, 0.05, "parabolic", 0.001, 0, "Straight", "Robust")


def _sound(audio):
    return parselmouth.Sound(audio.samples.astype(np.float64), audio.rate)


def praat_measures(audio, *, cpps=True):
    """Pitch, jitter, shimmer, HNR and CPPS under phonate's names. CPPS takes most of the time."""
    sound = _sound(audio)
    pitch = sound.to_pitch()
    pulses = call([sound, pitch], "To PointProcess (cc)")
    measures = {
        "f0_hz": call(pitch, "Get quantile", 0, 0, 0.5, "Hertz"),
        "f0_sd_st": call(pitch, "Get standard deviation", 0, 0, "semitones"),
        "hnr_db": call(sound.to_harmonicity_cc(), "Get mean", 0, 0),
    }
    for kind in ("local", "rap", "ppq5"):
        measures[f"jitter_{kind}_pct"] = 100 * call(pulses, f"Get jitter ({kind})", *PERIODS)
    for kind in ("local", "apq3", "apq5", "apq11"):
        measures[f"shimmer_{kind}_pct"] = 100 * call([sound, pulses], f"Get shimmer ({kind})", *PERIODS, 1.6)
    measures["shimmer_db"] = call([sound, pulses], "Get shimmer (local_dB)", *PERIODS, 1.6)
    if cpps:
        measures["cpps_db"] = call(call(sound, "To PowerCepstrogram", 60, 0.002, 5000, 50), "Get CPPS", *CPPS)
    return measures


def praat_formants(audio):
    count, ceiling_hz = (4, audio.rate / 2) if audio.rate < 11000 else (5, 5500)
    formants = _sound(audio).to_formant_burg(max_number_of_formants=count, maximum_formant=ceiling_hz)
    return {f"f{n}_hz": call(formants, "Get quantile", n, 0, 0, "hertz", 0.5) for n in (1, 2, 3)}


def praat_speech(audio, *, cpps=True):
    """Syllables as de Jong & Wempe (2009) describe them, pauses of 0.25 s at 25 dB down, pitch from 75 to 500 Hz."""
    sound = _sound(audio)
    intensity, pitch = sound.to_intensity(100), sound.to_pitch_ac(0.01, 75, pitch_ceiling=500)
    level_db = intensity.values[0]
    silence_db = np.quantile(level_db, 0.99) - 25
    grid = call(
        intensity, "To TextGrid (silences)", silence_db - level_db.max(), 0.25, 0.05, "silent", "sounding"
    )
    spans = np.array(
        [
            (call(grid, "Get start time of interval", 1, n), call(grid, "Get end time of interval", 1, n))
            for n in range(1, call(grid, "Get number of intervals", 1) + 1)
            if call(grid, "Get label of interval", 1, n) == "sounding"
        ]
    )
    pauses_s, seconds = spans[1:, 0] - spans[:-1, 1], spans[-1, 1] - spans[0, 0]
    peaks_s = intensity.xs()[find_peaks(level_db, height=silence_db, prominence=2)[0]]
    count = sum(np.isfinite(pitch.get_value_at_time(time_s)) for time_s in peaks_s)

    f0_hz = pitch.selected_array["frequency"]
    pitch_st = 12 * np.log2(f0_hz[f0_hz > 0])
    # Praat's pitch has octave errors and creak, which users edit out.
    tidy_st = pitch_st[(pitch_st > np.median(pitch_st) - 8) & (pitch_st < np.median(pitch_st) + 11)]
    measures = {
        "syllable_count": count,
        "syllable_rate_hz": count / seconds,
        "pause_count": len(pauses_s),
        "pause_mean_s": pauses_s.mean() if len(pauses_s) else np.nan,
        "pause_pct": 100 * pauses_s.sum() / seconds,
        "f0_hz": 2 ** (np.median(tidy_st) / 12),
        "f0_sd_st": tidy_st.std(ddof=1),
        "f0_range_st": np.ptp(np.quantile(tidy_st, [0.05, 0.95])),
        "loudness_sd_db": level_db[level_db > silence_db].std(ddof=1),
    }
    if cpps:
        cepstrogram = call(
            sound.extract_part(spans[0, 0], spans[-1, 1]), "To PowerCepstrogram", 60, 0.002, 5000, 50
        )
        measures["cpps_db"] = call(cepstrogram, "Get CPPS", *CPPS)
    return measures
