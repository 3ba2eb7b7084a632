"""The tables of docs/dysphonia.md and docs/recordings.md.

They show what the gate passes, how `dysphonia` agrees with Praat and with the synthesiser, and what lossy
coding or a short clip does to it.
"""

import math
from collections import Counter
from dataclasses import replace

import pandas as pd
from praat import praat_formants, praat_measures
from timing import data_folder, print_table

from phonate import Audio, extract, load_audio
from phonate.audio.advice import REFUSALS
from phonate.audio.encode import encode
from phonate.audio.gate import analyse
from phonate.audio.trim import trim, voice_ends
from phonate.dsp.voice.synthesis import Vowel, synthesise

SOURCES = {"uams": ["uams/*/*.wav"], "voiced": ["voiced/audio/*"], "phone": ["iphone/A*", "vowels/[aiu]*"]}
PITCHES_HZ = (70, 100, 150, 220, 280, 350)
EVEN = Vowel(jitter=0, shimmer=0, hnr_db=math.inf, tremor_hz=6)
TRUTHS = [
    ("jitter_local_pct", 1, {"jitter": 0.01}),
    ("jitter_local_pct", 3, {"jitter": 0.03}),
    ("shimmer_local_pct", 5, {"shimmer": 0.05}),
    ("hnr_db", 5, {"hnr_db": 5}),
    ("hnr_db", 30, {"hnr_db": 30}),
    ("f1_hz", EVEN.formants_hz[0], {"hnr_db": 25}),
    ("f2_hz", EVEN.formants_hz[1], {"hnr_db": 25}),
    ("f3_hz", EVEN.formants_hz[2], {"hnr_db": 25}),
    ("pitch_tremor_hz", 6, {"pitch_tremor_st": 0.5}),
    ("pitch_tremor_st", 0.5, {"pitch_tremor_st": 0.5}),
    ("loudness_tremor_db", 2, {"loudness_tremor_db": 2}),
    ("loudness_decay_db_per_s", 1, {"decay_db_per_s": 1}),
    ("voice_breaks_pct", 10, {"breaks": ((2, 0.3), (6, 0.7)), "hnr_db": 25}),
]


def gate_rows(recordings):
    for source, clips in recordings.items():
        verdicts = [analyse(audio) for audio in clips]
        reasons = Counter(verdict.fault and REFUSALS[verdict.fault].reason for verdict in verdicts)
        known = sum(not math.isnan(verdict.noise_dbfs) for verdict in verdicts)
        yield [source, len(clips), reasons.pop(None, 0), dict(reasons), known]


def synthesiser_rows():
    for name, truth, change in TRUTHS:
        sounds = (
            synthesise(replace(EVEN, f0_hz=f0, **change), seconds=10, rate=16000, seed=f0)
            for f0 in PITCHES_HZ
        )
        values = (extract(Audio(samples, 16000), "dysphonia")[name] for samples in sounds)
        yield [f"`{name}`", f"{truth:g}", *(f"{value:.{0 if truth > 100 else 2}f}" for value in values)]


def praat_rows(vowels, ours):
    theirs = pd.DataFrame([praat_measures(audio) | praat_formants(audio) for audio in vowels], ours.index)
    for name in ours.columns.intersection(theirs.columns):
        groups = ("uams", "voiced", slice(None))
        ranks = (ours[name][group].corr(theirs[name][group], "spearman") for group in groups)
        yield [f"`{name}`", *(f"{rank:.3f}" for rank in ranks), f"{(ours[name] / theirs[name]).median():.2f}"]


def as_aac(audio):
    headroom = audio.with_samples(audio.samples / 2).resampled(44100)
    return load_audio(encode(headroom, container="ipod", codec="aac", bit_rate=64000))


def first_part(audio):
    return audio.with_samples(audio.samples[: round(1.5 * audio.rate)])


def robustness_rows(vowels, ours):
    changed = [measured(map(change, vowels), ours.index) for change in (as_aac, first_part)]
    for name in ours.columns:
        ranks = (ours[name].corr(table[name], "spearman") for table in changed)
        yield [f"`{name}`", ours[name].isna().sum(), *(f"{rank:.2f}" for rank in ranks)]


def measured(vowels, index):
    return pd.DataFrame([extract(audio, "dysphonia", trim="none") for audio in vowels]).set_axis(index)


def main():
    folder = data_folder()
    recordings = {
        source: [load_audio(path) for pattern in patterns for path in sorted(folder.glob(pattern))]
        for source, patterns in SOURCES.items()
    }
    print_table(["source", "files", "usable", "refused", "background known"], gate_rows(recordings))
    print()
    print_table(["measure", "true", *(f"{f0} Hz" for f0 in PITCHES_HZ)], synthesiser_rows())
    voiced = [(source, a) for source, clips in recordings.items() for a in clips if voice_ends(a)]
    vowels = [trim(audio, "ends", voice_ends(audio)) for _, audio in voiced]
    ours = measured(vowels, pd.MultiIndex.from_tuples((source, n) for n, (source, _) in enumerate(voiced)))
    print(f"\n{len(vowels)} recordings with a voice\n")
    print_table(["measure", "uams", "voiced", "all", "median ratio"], praat_rows(vowels, ours))
    print()
    print_table(["measure", "NaN", "after AAC", "first 1.5 s"], robustness_rows(vowels, ours))


if __name__ == "__main__":
    main()
