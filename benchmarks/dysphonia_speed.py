"""CPU time of `dysphonia` beside Parselmouth, and of the quality gate: one core, warm, from decoded audio.

Parselmouth measures pitch, jitter, shimmer, HNR and CPPS; phonate measures the whole set.
"""

from functools import partial

import numpy as np
from praat import praat_measures
from timing import CLIPS, cpu_milliseconds, data_folder, peak_megabytes, print_table

from phonate.audio.decode import load_audio
from phonate.audio.gate import analyse
from phonate.features.analysis import Analysis
from phonate.features.clinical import dysphonia


def measure(audio):
    return dysphonia.compute(Analysis(audio))


def row(vowel, seconds, rate):
    audio = vowel.with_samples(np.resize(vowel.samples, seconds * vowel.rate)).resampled(rate)
    ours, praat, gate = (partial(call, audio) for call in (measure, praat_measures, analyse))
    own_ms, praat_ms, gate_ms = cpu_milliseconds(ours, praat, gate, rounds=3 if seconds > 10 else 5)
    clip = f"{seconds} s at {rate / 1000:g} kHz"
    figures = f"{own_ms:.1f}", f"{praat_ms:.0f}", f"{praat_ms / own_ms:.0f}×", f"{peak_megabytes(ours):.1f}"
    return [clip, *figures, f"{gate_ms:.1f}"]


if __name__ == "__main__":
    vowel = load_audio(data_folder() / "vowels" / "a1.flac")
    print_table(
        ["clip", "dysphonia, ms", "Parselmouth, ms", "speed-up", "peak memory, MB", "quality gate, ms"],
        [row(vowel, seconds, rate) for seconds, rate in CLIPS],
    )
