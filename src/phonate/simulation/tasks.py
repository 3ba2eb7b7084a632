"""Simulated people doing each task. As for the vowel, the sizes of all effects are invented."""

from dataclasses import replace

import numpy as np

from phonate.audio.signal import Audio
from phonate.simulation.utterances import Rhythm, repeat_syllables, speak
from phonate.simulation.voices import Person, illness_of, record, record_room, vowel_of

TASKS = ("vowel", "a", "i", "u", "syllables", "speech")
# How far a typical case moves each trait. People differ in these independently of their vowel.
_ILLNESS = {"pace": -0.6, "unevenness": 0.9, "haste": 0.3, "melody": -1.0, "pausing": 0.6, "fluency": -0.2}


def with_rhythm(person: Person, random: np.random.Generator, effect: float) -> Person:
    """With the traits that only syllables and speech show."""
    illness = illness_of(person.severity, person.parkinsons, effect)
    traits = {name: random.normal() + illness * push for name, push in _ILLNESS.items()}
    return replace(person, traits=person.traits | traits)


def record_task(
    task: str, person: Person, random: np.random.Generator, *, seconds: float, rate: int
) -> Audio:
    """One take of one of `TASKS`, by a person `with_rhythm`."""
    if task not in ("syllables", "speech"):
        return record(person, random, seconds=seconds, rate=rate, vowel="a" if task == "vowel" else task)
    voice = vowel_of(person, random)
    z = {name: 3 * np.tanh((person.traits[name] + person.spread * random.normal()) / 3) for name in _ILLNESS}
    if task == "syllables":
        make = repeat_syllables
        rhythm = Rhythm(
            6 * np.exp(0.12 * z["pace"]), 0.05 * np.exp(0.4 * z["unevenness"]), 0.008 * z["haste"]
        )
    else:
        make, voice = speak, replace(voice, drift_st=2 * np.exp(0.25 * z["melody"]))
        rhythm = Rhythm(4.8 * np.exp(0.1 * z["fluency"]), 0.25, pause_s=0.5 * np.exp(0.2 * z["pausing"]))
    said = make(voice, rhythm, seconds=seconds, rate=rate, seed=int(random.integers(2**31))).samples
    return Audio(np.clip(said + record_room(person, random, seconds=seconds, rate=rate).samples, -1, 1), rate)
