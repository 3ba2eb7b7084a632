"""Synthetic syllables and speech, as recorded close by or across a noisy room."""

from dataclasses import replace

import numpy as np

from phonate.audio.signal import Audio
from phonate.audio.surroundings import in_room, with_noise
from phonate.dsp.voice.synthesis import Vowel
from phonate.simulation.utterances import Rhythm, repeat_syllables, speak

RATE = 16000


def said(task, rhythm=None, *, seconds=5.0, seed=0, **voice):
    """The recording, and the truth about it."""
    make, rhythm = (
        (repeat_syllables, rhythm or Rhythm())
        if task == "syllables"
        else (speak, rhythm or Rhythm(4.5, 0.25))
    )
    speaker = replace(Vowel(drift_st=0.3 if task == "syllables" else 2, level_dbfs=-28), **voice)
    truth = make(speaker, rhythm, seconds=seconds, rate=RATE, seed=seed)
    return with_noise(Audio(truth.samples, RATE), np.random.default_rng(seed), below_db=45), truth


def across_a_room(audio, seed=0):
    random = np.random.default_rng(seed)
    return with_noise(in_room(audio, random, rt60_s=0.5, direct_db=6), random, below_db=20)
