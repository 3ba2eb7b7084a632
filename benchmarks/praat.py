"""Praat's clinical measures, through Parselmouth: pitch from 75 to 600 Hz, and CPPS with a straight trend."""

import numpy as np
import parselmouth
from parselmouth.praat import call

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
