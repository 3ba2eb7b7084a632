"""A synthetic sound for each task, with Python's figures. A phone that gets other figures scores nobody."""

import json
from dataclasses import replace

import numpy as np

from phonate.audio.signal import Audio
from phonate.dsp.voice.synthesis import Vowel, synthesise
from phonate.features.analysis import Analysis
from phonate.features.preparation import voice_of
from phonate.graph.limits import RATE_HZ
from phonate.model.model import Model
from phonate.simulation.utterances import Rhythm, repeat_syllables, speak

_RATE_HZ = 48_000
_VOWEL = Vowel(f0_hz=137, jitter=0.008, shimmer=0.04, hnr_db=18)


def self_test_files(model: Model) -> dict[str, bytes]:
    samples = synthesise(_VOWEL, seconds=2, rate=_RATE_HZ, seed=0)
    analysis, severity = Analysis(Audio(samples, _RATE_HZ)), model.card.severity
    totals = [(severity.low + severity.high) / 2] if severity else []
    sounds = {"vowel": analysis} | {
        str(task.kind): _utterance(str(task.kind)) for task in model.card.tasks if task.kind != "vowel"
    }
    values = [
        recipe.compute(sounds[str(task.kind)]) for task in model.card.visit_tasks for recipe in task.recipes
    ]
    row = np.concatenate([*values, totals])
    voice = analysis.of(voice_of)
    expected = {
        "rate": _RATE_HZ,
        "row": row.tolist(),
        "margins": model.margins(row[np.newaxis]).ravel().tolist(),
        "gate": [voice.voice_s, voice.level_dbfs, voice.echo, *voice.timbre.tolist()],
    }
    files = {
        f"self-test-{kind}.bin": one.audio.samples.astype("<f4").tobytes() for kind, one in sounds.items()
    }
    return files | {"self-test.json": json.dumps(expected).encode()}


def _utterance(kind: str) -> Analysis:
    make, voice = speak if kind == "speech" else repeat_syllables, replace(_VOWEL, drift_st=2)
    return Analysis(Audio(make(voice, Rhythm(5, 0.1), seconds=3, rate=RATE_HZ, seed=0).samples, RATE_HZ))
