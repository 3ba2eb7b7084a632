"""Syllables and speech: counts against the truth, agreement with Praat, and CPU time beside Parselmouth."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from praat import praat_speech
from timing import CLIPS, cpu_milliseconds, data_folder, print_table

import phonate
from phonate.audio.signal import Audio
from phonate.audio.surroundings import in_room, through_microphone, with_noise
from phonate.dsp.voice.synthesis import Vowel
from phonate.simulation.utterances import Rhythm, repeat_syllables, speak

RATE = 16_000
# The direct sound over the echo, and the voice over the noise, in dB.
ROOMS = {"close by": None, "echo 10 dB down, noise 25": (10, 25), "echo 3 dB down, noise 15": (3, 15)}


def synthetic(task, number):
    random = np.random.default_rng([1, number])
    voice = Vowel(f0_hz=random.uniform(85, 250), hnr_db=random.uniform(8, 25), drift_db=1.5, level_dbfs=-28)
    rhythm = Rhythm(2 + number % 8, random.uniform(0.02, 0.15), burst_db=random.uniform(-15, 0))
    if task == "speech":
        voice, rhythm = replace(voice, drift_st=random.uniform(0.5, 3)), replace(rhythm, irregularity=0.25)
    truth = (speak if task == "speech" else repeat_syllables)(
        voice, rhythm, seconds=8, rate=RATE, seed=number
    )
    return with_noise(Audio(truth.samples, RATE), random, below_db=45), len(truth.vowels_s)


def in_the_room(audio, room, seed):
    if room is None:
        return audio
    random = np.random.default_rng([2, seed])
    audio = in_room(audio, random, rt60_s=random.uniform(0.3, 0.7), direct_db=room[0])
    return with_noise(through_microphone(audio, random, ripple_db=2, cutoff_hz=150), random, below_db=room[1])


def counted(task, recordings, room):
    answers = [
        phonate.measure(in_the_room(audio, room, seed), task=task)
        for seed, (audio, _) in enumerate(recordings)
    ]
    truths = np.array([truth for _, truth in recordings])
    errors = np.array([answer.measures.get("syllable_count", np.nan) for answer in answers]) - truths
    right, refused = (
        (np.abs(errors) <= (1 if task == "syllables" else 0.15 * truths)).sum(),
        np.isnan(errors).sum(),
    )
    return f"{right} of {len(truths)}" + f" ({refused} refused)" * bool(refused)


def agreement(recordings):
    ours = pd.DataFrame([phonate.measure(audio, task="speech").measures for audio in recordings])
    praat = pd.DataFrame([praat_speech(audio) for audio in recordings])
    return (ours - praat).dropna(axis=1, how="all").abs().agg(["median", "max"]).T


def speed(task, audio, seconds, rate):
    clip = audio.with_samples(np.resize(audio.samples, seconds * audio.rate)).resampled(rate)
    calls = partial(phonate.measure, clip, task=task), partial(praat_speech, clip, cpps=task == "speech")
    own_ms, praat_ms = cpu_milliseconds(*calls, rounds=3)
    return [
        task,
        f"{seconds} s at {rate / 1000:g} kHz",
        f"{own_ms:.1f}",
        f"{praat_ms:.0f}",
        f"{praat_ms / own_ms:.0f}×",
    ]


if __name__ == "__main__":
    folder = data_folder() / "tasks"
    groups = {
        (task, "real"): [(phonate.load_audio(folder / row.file), row.syllables) for row in rows.itertuples()]
        for task, rows in pd.read_csv(folder / "truth.csv").groupby("task")
    } | {
        (task, "synthetic"): [synthetic(task, number) for number in range(64)]
        for task in ("syllables", "speech")
    }
    print_table(
        ["task", "recordings", *ROOMS],
        ([*key, *(counted(key[0], groups[key], room) for room in ROOMS.values())] for key in sorted(groups)),
    )
    # Each real sentence is said twice, so that it has a pause.
    twice = [audio.with_samples(np.tile(audio.samples, 2)) for audio, _ in groups["speech", "real"]]
    for name, recordings in (
        ("real", twice),
        ("synthetic", [one for one, _ in groups["speech", "synthetic"][:8]]),
    ):
        print(f"\nDistance from Praat, {name}:\n{agreement(recordings).round(2)}\n")
    print_table(
        ["task", "clip", "phonate, ms", "Parselmouth, ms", "speed-up"],
        (
            speed(task, groups[task, "real"][1][0], *clip)
            for task in ("speech", "syllables")
            for clip in CLIPS
        ),
    )
