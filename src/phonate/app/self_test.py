"""A synthetic vowel with Python's figures for it. A phone that gets other figures scores nobody."""

import json

import numpy as np

from phonate.audio.signal import Audio
from phonate.dsp.voice.synthesis import Vowel, synthesise
from phonate.features.analysis import Analysis
from phonate.features.preparation import voice_of
from phonate.model.model import Model

_RATE_HZ = 48_000
_VOWEL = Vowel(f0_hz=137, jitter=0.008, shimmer=0.04, hnr_db=18)


def self_test_files(model: Model) -> dict[str, bytes]:
    samples = synthesise(_VOWEL, seconds=2, rate=_RATE_HZ, seed=0)
    analysis, severity = Analysis(Audio(samples, _RATE_HZ)), model.card.severity
    totals = [(severity.low + severity.high) / 2] if severity else []
    row = np.concatenate([*(recipe.compute(analysis) for recipe in model.card.recipes), totals])
    voice = analysis.of(voice_of)
    expected = {
        "rate": _RATE_HZ,
        "row": row.tolist(),
        "margins": model.margins(row[np.newaxis]).ravel().tolist(),
        "gate": [voice.voice_s, voice.level_dbfs, voice.echo, *voice.timbre.tolist()],
    }
    return {
        "self-test.bin": analysis.audio.samples.astype("<f4").tobytes(),
        "self-test.json": json.dumps(expected).encode(),
    }
